"""The entries under which learned word lists look a word up.

`rows` are those of a `WordTable`, and text/learned_lists.py says what the entries mean.
"""

from typing import Any

import cython

from patternner.kernels.common.types import Flag, Index
from patternner.kernels.engine.spelling import other_spelling, short_shape

SHAPE, ENDING, LONGEST_ENDING = "shape:", "&*", 4
NOT, ALSO = MARKS = ("not:", "also:")
IS_KNOWN = "!"
"""In a row, after the letter of a list that makes the entry known."""


@cython.ccall
def escape_word(word: Any) -> str:
    """A word as an entry, which must not look like a comment, a shape or a marked line."""
    text: str = str(word)
    is_special = text.startswith(("#", "\\", SHAPE, NOT, ALSO))
    return "\\" + text if is_special else text


@cython.ccall
def ending_keys(word: Any) -> list:
    """The entries that could stand for a word which no list has, the most specific first."""
    form: str = str(word)
    shape: str = SHAPE + short_shape(form)
    start: Index = len(form)
    while start > max(len(form) - LONGEST_ENDING, 2) and form[start - 1].isalpha():
        start -= 1
    stem: str = shape + ENDING
    keys = [stem + form[first:] for first in range(start, len(form))]
    keys.append(shape)
    return keys


@cython.final
@cython.cclass
class ListRows:
    row_at: Any

    def __init__(self, rows: Any) -> None:
        self.row_at = rows.get

    def __contains__(self, entry: Any) -> Flag:
        """Whether it is known."""
        row: str = self.row_at(entry, "")
        return IS_KNOWN in row

    def keys_of(self, form: Any) -> list:
        """The entries that bear on a word, the most specific first."""
        keys: list = []
        self._look_up(form, keys)
        return keys

    def row_of(self, form: Any) -> str:
        """Their rows, end to end."""
        return self._look_up(form, [])

    @cython.cfunc
    def _look_up(self, form: Any, keys: list) -> str:
        """An unknown word has stand-ins, as far as the first that is known."""
        entry = escape_word(form)
        rows: str = self.row_at(entry, "")
        keys.append(entry)
        if IS_KNOWN in rows:
            return rows
        usual = other_spelling(self, entry)
        for key in [usual] if usual else ending_keys(form):
            row: str = self.row_at(key, "")
            if row:
                keys.append(key)
                rows += row
                if IS_KNOWN in row:
                    break
        return rows
