"""One vocabulary's part of the items that a lexicon lists for all of them."""

import cython

from patternner.kernels.common.buffers import IntList
from patternner.kernels.common.types import Index
from patternner.kernels.engine.rows import Rows

NEXT_WORD = -1
"""In what a lexicon lists, this comes before each word's items."""


@cython.final
@cython.cclass
class WordShare:
    """A list of words only ever grows, and so do the rows that are taken from it. So whatever is
    worked out for a row holds for as long as the rows are the same object."""

    first: Index
    past: Index
    """The vocabulary's numbers in the lexicon."""
    listed: IntList
    done: Index
    rows: Rows

    def __init__(self, first: Index, past: Index) -> None:
        self.first, self.past = first, past

    @cython.cfunc
    def of(self, listed: IntList) -> Rows:
        """Each word's items."""
        if listed is not self.listed:
            self.listed, self.done, self.rows = listed, 0, Rows()
        rows, size = self.rows, cython.cast(cython.size_t, self.past - self.first)
        if self.done < listed.size:
            for i in range(self.done + 1, listed.size):
                number = listed.values[i]
                if number == NEXT_WORD:
                    rows.end_row()
                rows.reserve(0, 1)
                rows.values[rows.size] = number - self.first
                rows.size += cython.cast(cython.size_t, number - self.first) < size
            rows.end_row()
            self.done = listed.size
        return rows
