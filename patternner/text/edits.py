"""A copy of a text with some stretches replaced, and the mapping of offsets between the two."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from patternner.kernels.ragged import ints

_NO_OFFSETS = ints([])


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
        self.joints = _NO_OFFSETS
        """Where in `text` two lines were joined."""
        pieces, at = list[str](), 0
        for edit in sorted(edits):
            if edit.start >= at:
                pieces += original[at : edit.start], edit.replacement
                self.edits.append(edit)
                at = edit.end
        if not self.edits:
            return
        self.text = "".join([*pieces, original[at:]])
        starts, ends, replacements, joins_lines = zip(*self.edits, strict=True)
        self._starts, self._ends, lengths = ints(starts), ints(ends), list(map(len, replacements))
        # How much shorter the text is after each number of edits.
        self._shifts = ints(np.append(0, np.cumsum(self._ends - self._starts - lengths)))
        self._new_starts = self._starts - self._shifts[:-1]
        self._new_ends = self._ends - self._shifts[1:]
        self.joints = self._new_ends[np.array(joins_lines)]

    def to_original(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Spans of `text` as spans of the original. What was deleted at their edges stays out."""
        if not self.edits:
            return starts, ends
        return (
            starts + self._shifts[np.searchsorted(self._new_ends, starts, side="right")],
            ends + self._shifts[np.searchsorted(self._new_starts, ends)],
        )

    def from_original(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Spans of the original as spans of `text`. They lose any edit that they hold in part."""
        if not self.edits:
            return starts, ends
        begun, done = np.searchsorted(self._starts, starts), self._ends.searchsorted(ends, "right")
        starts = np.maximum(starts - self._shifts[begun], np.append(0, self._new_ends)[begun])
        limits = np.append(self._new_starts, len(self.text))
        ends = np.minimum(ends - self._shifts[done], limits[done])
        return ints(starts), ints(np.maximum(starts, ends))
