"""Work out a word's outline from its spelling."""

import re
from typing import Any

import cython

from patternner.kernels.common.buffers import IntList
from patternner.kernels.common.types import Flag, Index, Int, Long
from patternner.kernels.engine.outline import (
    ABBREVIATION,
    BRACKET,
    BULLET,
    CAPITALISED,
    CLOSER,
    COLON,
    CONTINUER,
    COUNTER,
    FIGURES,
    HAS_LOWER,
    IN_RUN,
    IS_WORD,
    JOINS_RUN,
    LOWER_WORD,
    OTHER,
    QUOTE,
    SHORT_DATE,
    SHOWS_CASE,
    STAMP,
    STARTER,
    STOP,
    WIDE_STOP,
)
from patternner.kernels.engine.spelling import (
    CAPITAL_SHAPE,
    DIGIT_SHAPE,
    LOWER_SHAPE,
    fold,
    shape_of,
)
from patternner.kernels.engine.strings import text_digest

_LONGEST_COUNTER = 4
"""In letters."""


@cython.final
@cython.cclass
class Outliner:
    """Outlines the words of one language. They come in their normal spelling."""

    starters: Any
    short_dates: Any
    is_counter: Any
    is_stamp: Any

    def __init__(self, conventions: Any) -> None:
        self.starters, self.short_dates = conventions.starters, conventions.short_dates
        self.is_counter = re.compile(r"\d{1,3}(\.\d\d?){0,3}|[a-z]|[ivx]{2,4}|[IVX]{2,4}").fullmatch
        self.is_stamp = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d\d|\d\d?:\d\d").match

    def outlines(self, forms: Any) -> Any:
        """Their rows, end to end."""
        cells = IntList()
        for form in forms:
            self.add(str(form), cells)
        return cells.array()

    def before(self, forms: list, rests: list) -> list:
        """For each word, its row as bytes, with the rest after it."""
        cells, rows = IntList(), []
        for word in range(len(forms)):
            cells.size = 0
            self.add(str(forms[word]), cells)
            as_bytes = cython.cast(cython.p_char, cython.address(cells.values[0]))
            rows.append(as_bytes[: 4 * cells.size] + rests[word])
        return rows

    @cython.cfunc
    def add(self, form: str, cells: IntList) -> Index:
        key: Long = text_digest(fold(form)) if form else 0
        cells.append(self._role(form) if form else OTHER)
        cells.append(self._traits(form) if form else 0)
        return cells.append(cython.cast(Int, key)) + cells.append(cython.cast(Int, key >> 32))

    @cython.cfunc
    def _role(self, form: str) -> Int:
        first = form[0]
        if form[len(form) - 1] in ".!?…":
            return ABBREVIATION if form.strip(".!?…") else STOP
        if first.islower():
            return CONTINUER
        if form in self.starters:
            return STARTER
        if len(form) > 1:
            return OTHER
        if first in "。！？":
            return WIDE_STOP
        if first in ")]}»”」』）":
            return CLOSER
        if first in "\"'“«":  # German closes a quotation with the last two
            return QUOTE
        return CONTINUER if first in ",;:，；" else OTHER

    @cython.cfunc
    def _traits(self, form: str) -> Int:
        first, traits = shape_of(form[0]), 0
        for character in form:
            traits |= HAS_LOWER if shape_of(character) == LOWER_SHAPE else 0
        if first == CAPITAL_SHAPE:
            # English transcripts keep the capital of "I" when they have no other.
            traits |= CAPITALISED | IN_RUN | JOINS_RUN | (0 if form == "I" else SHOWS_CASE)
        if form in self.short_dates or (form.isupper() and form.title() in self.short_dates):
            traits |= SHORT_DATE
        if first in (CAPITAL_SHAPE, LOWER_SHAPE, DIGIT_SHAPE):
            return traits | self._word_traits(form, first == DIGIT_SHAPE)
        if len(form) > 1:
            return traits
        if form[0] in "-–—*+•◦‣⁃·▪■□●○►➢✓☐☑|\uf0b7":
            return traits | BULLET
        return traits | (BRACKET if form[0] in "()（）" else COLON if form[0] in ":：" else 0)

    @cython.cfunc
    def _word_traits(self, form: str, is_figures: Flag) -> Int:
        traits = IS_WORD
        if (is_figures or len(form) <= _LONGEST_COUNTER) and self.is_counter(form):
            traits |= COUNTER
        if is_figures:
            return traits | FIGURES | (STAMP if self.is_stamp(form) else 0)
        is_lower_word = form.islower() and "@" not in form and form.find(".", 0, len(form) - 1) < 0
        return traits | (LOWER_WORD if is_lower_word else 0)
