"""The two loops that markup needs: finding where it may start, and mapping offsets back past it."""

from typing import Any

import cython

from patternner.kernels.common.buffers import flat, zeros
from patternner.kernels.common.types import Bytes, Index, Ints

_ALWAYS, _AT_LINE_END = 1, 2


@cython.final
@cython.cclass
class CharacterFinder:
    """Finds any of some characters, ten times as fast as a regular expression's class does."""

    wanted: Bytes

    def __init__(self, anywhere: str, at_line_end: str) -> None:
        """The second kind count only if blanks alone follow them on their line."""
        self.wanted = zeros(max(map(ord, anywhere + at_line_end)) + 1, "B")
        for character in anywhere:
            self.wanted[ord(character)] = _ALWAYS
        for character in at_line_end:
            self.wanted[ord(character)] = _AT_LINE_END

    def find(self, string: Any, start: Index) -> Index:
        """The offset of the first from `start` on, or -1."""
        text: str = str(string)
        size = len(text)
        for at in range(start, size):
            code: Index = ord(text[at])
            if code < len(self.wanted) and self.wanted[code]:
                if self.wanted[code] == _ALWAYS:
                    return at
                after = at + 1
                while after < size and text[after] in " \t":
                    after += 1
                if after < size and text[after] in "\r\n":
                    return at
        return -1


@cython.cfunc
def shift_spans(starts: Ints, ends: Ints, count: Index, edits: Any) -> None:
    """Turn spans of an edited text, which are in order, into spans of the original. What was
    deleted at their edges stays out. `edits` is an `EditedText`."""
    new_starts: Ints = flat(edits.new_starts, "i")
    new_ends: Ints = flat(edits.new_ends, "i")
    shifts: Ints = flat(edits.shifts, "i")
    done: Index = 0
    begun: Index = 0
    for i in range(count):
        while done < len(new_ends) and new_ends[done] <= starts[i]:
            done += 1
        while begun < len(new_starts) and new_starts[begun] < ends[i]:
            begun += 1
        starts[i] += shifts[done]
        ends[i] += shifts[begun]


def shift_to_original(starts: Ints, ends: Ints, edits: Any) -> None:
    """`shift_spans`, for int32 arrays."""
    shift_spans(starts, ends, len(starts), edits)
