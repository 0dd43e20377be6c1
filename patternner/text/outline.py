"""A word's outline: the row of int32 that tells kernels of its case and its role in a sentence."""

import re
from functools import lru_cache
from struct import Struct

from patternner.kernels.engine import (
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
    OUTLINE_WIDTH,
    QUOTE,
    SHORT_DATE,
    SHOWS_CASE,
    STAMP,
    STARTER,
    STOP,
    WIDE_STOP,
    text_digest,
)
from patternner.text.spelling import collapse, fold, long_shape, normal

_SIGNS = {**dict.fromkeys("-–—*+•◦‣⁃·▪■□●○►➢✓☐☑|\uf0b7", BULLET), **dict.fromkeys(":：", COLON)}
_COUNTER = re.compile(r"\d{1,3}(\.\d\d?){0,3}|[a-z]|[ivx]{2,4}|[IVX]{2,4}")
_LONGEST_COUNTER = 4
"""In letters."""
_STAMP = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d\d|\d\d?:\d\d")
_ROLES = {
    **dict.fromkeys("。！？", WIDE_STOP),
    **dict.fromkeys(")]}»”」』）", CLOSER),
    **dict.fromkeys("\"'“«", QUOTE),  # German closes a quotation with the last two
    **dict.fromkeys(",;:，；", CONTINUER),
}
_ROW = Struct("2iq").pack
OUTLINE_BYTES = 4 * OUTLINE_WIDTH


def outline(starters: frozenset[str], short_dates: frozenset[str], spelling: str) -> bytes:
    form = normal(spelling)
    if not form:
        return _ROW(OTHER, 0, 0)
    is_listed = (
        form in starters,
        form in short_dates or (form.isupper() and form.title() in short_dates),
    )
    if len(form) > _LONGEST_COUNTER and form.isascii() and form.isalpha():  # as most new words are
        role, traits = _of_letters(collapse(long_shape(form)), *is_listed)
    else:
        role, traits = _role_and_traits(form, *is_listed)
    return _ROW(role, traits, text_digest(fold(form)))


@lru_cache(maxsize=1 << 10)
def _of_letters(shape: str, is_starter: bool, is_date: bool) -> tuple[int, int]:
    """Those of any long word of letters that has this shape."""
    return _role_and_traits(shape * (_LONGEST_COUNTER + 1), is_starter, is_date)


def _role_and_traits(form: str, is_starter: bool, is_date: bool) -> tuple[int, int]:
    if form[-1] in ".!?…":
        role = ABBREVIATION if form.strip(".!?…") else STOP
    elif form[0].islower():
        role = CONTINUER
    else:
        role = STARTER if is_starter else _ROLES.get(form, OTHER)
    shape = long_shape(form)
    traits = HAS_LOWER if "x" in shape else BRACKET * (form in ("(", ")", "（", "）"))
    if shape[0] == "X":
        # English transcripts keep the capital of "I" when they have no other.
        traits |= CAPITALISED | IN_RUN | JOINS_RUN | (0 if form == "I" else SHOWS_CASE)
    return role, traits | SHORT_DATE * is_date | _layout_traits(form, shape)


def _layout_traits(form: str, shape: str) -> int:
    if shape[0] not in "Xxd":
        return _SIGNS.get(form, 0)
    traits = IS_WORD | COUNTER * bool(_COUNTER.fullmatch(form))
    if shape[0] == "d":
        return traits | FIGURES | STAMP * bool(_STAMP.match(form))
    return traits | LOWER_WORD * (form.islower() and "@" not in form and "." not in form[:-1])
