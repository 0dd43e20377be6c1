"""A copy of a text with some stretches replaced, and the mapping of offsets between the two."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import NamedTuple

from patternner.kernels.engine import shift_to_original
from patternner.lazy import np

Offsets = tuple["np.ndarray", "np.ndarray"]


class Edit(NamedTuple):
    """A stretch of the original text, and what stands in its place."""

    start: int
    end: int
    replacement: str = ""
    """At most one character, in place of at least one."""
    joins_lines: bool = False


class EditedText:
    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        """Of edits that overlap, the first counts."""
        self.original = self.text = original
        self.edits: list[Edit] = []
        pieces, at = list[str](), 0
        joints, starts, ends, shifts = array("i"), array("i"), array("i"), array("i", [0])
        for edit in sorted(edits):
            if edit.start >= at:
                pieces += original[at : edit.start], edit.replacement
                self.edits.append(edit)
                at = edit.end
                starts.append(edit.start - shifts[-1])
                ends.append(starts[-1] + len(edit.replacement))
                shifts.append(at - ends[-1])
                if edit.joins_lines:
                    joints.append(ends[-1])
        if pieces:
            self.text = "".join([*pieces, original[at:]])
        self.joints = memoryview(joints)
        """Where in `text` two lines were joined."""
        self.new_starts, self.new_ends = memoryview(starts), memoryview(ends)
        self.shifts = memoryview(shifts)
        """How much shorter the text is after each number of edits."""

    def to_original(self, starts: np.ndarray, ends: np.ndarray) -> Offsets:
        """Spans of `text`, which are in order, as spans of the original. What was deleted at their
        edges stays out."""
        if self.edits:
            starts, ends = starts.astype("i"), ends.astype("i")
            shift_to_original(starts, ends, self)
        return starts, ends

    def from_original(self, starts: np.ndarray, ends: np.ndarray) -> Offsets:
        """Spans of the original as spans of `text`. They lose any edit that they hold in part."""
        if not self.edits:
            return starts, ends
        shifts = np.asarray(self.shifts)
        begun = np.add(self.new_starts, shifts[:-1]).searchsorted(starts)
        done = np.add(self.new_ends, shifts[1:]).searchsorted(ends, "right")
        starts = np.maximum(starts - shifts[begun], np.append(0, self.new_ends)[begun])
        ends = np.minimum(ends - shifts[done], np.append(self.new_starts, len(self.text))[done])
        return starts.astype("i"), np.maximum(starts, ends).astype("i")
