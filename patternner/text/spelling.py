"""Functions of a word's spelling: its normal form, letter case, shape and kind of number."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from patternner.formats.unicode import normalise

# Apostrophes, hyphens and fi have several spellings, and some characters only guide typesetting.
_PLAIN = {
    **str.maketrans("’ʼ‐‑", "''--", "\u00ad\u200b\u2060\ufeff"),
    **{ord(ligature): normalise("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}
_is_not_plain = re.compile(f"[{''.join(map(chr, _PLAIN))}]").search  # quicker than translating
_NUMBER = re.compile(
    r"(?P<year>1\d{3}|20\d\d)|(?P<day>0?[1-9]|[12]\d|3[01])|(?P<whole>\d+|\d{1,3}([.,]\d{3})+)"
    r"|(?P<decimal>\d[\d.,]*[.,]\d{1,2}|\d+[.,]\d+)|(?P<clock>[012]?\d(:\d\d|h(\d\d)?)(:\d\d)?)"
    r"|(?P<ordinal>\d+(st|nd|rd|th|er|re|ère|e|ème|[ºª]))|(?P<roman>[IVX]{2,7}e?)"
    r"|(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{2,4})|(?P<range>\d+[-/]\d+)"
)
NUMBER_KINDS = tuple(_NUMBER.groupindex)
_CASES = {"X": "capital", "x": "lower"}


def normal(form: str) -> str:
    """The spelling under which a word is compared."""
    if form.isascii():
        return form
    composed = normalise("NFC", form)
    return composed.translate(_PLAIN) or form if _is_not_plain(composed) else composed


def fold(form: str) -> str:
    """Lower case. The Turkish İ would otherwise leave a stray dot."""
    return form.replace("İ", "I").lower()


def normal_lower(form: str) -> str:
    """The spelling under which a word is compared in any letter case."""
    return fold(normal(form))


def has_letter(form: str) -> bool:
    return form.isalpha() or any(map(str.isalpha, form))


class _ShapeTable(dict[int, str]):
    """For `str.translate`. It is filled as characters are met, since Unicode has so many."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdigit():
            self[code] = "d"
        elif character.isalpha() or unicodedata.category(character)[0] == "M":
            self[code] = "X" if character.isupper() else "x"
        else:
            self[code] = character
        return self[code]


_SHAPES = _ShapeTable()


def long_shape(form: str) -> str:
    """`McDo-42` is `XxXx-dd`."""
    return form.translate(_SHAPES)


@lru_cache(maxsize=1 << 14)
def collapse(shape: str) -> str:
    """`Xxxx-dd` is `Xx-d`."""
    return "".join(
        character for previous, character in pairwise("\0" + shape) if character != previous
    )


def first_case(shape: str) -> str:
    """The letter case that a shape starts with, if it starts with a letter."""
    return _CASES.get(shape[:1], "")


def number_kind(form: str) -> str:
    """The first of NUMBER_KINDS that fits, or the empty string."""
    if form.isalpha() and form[0] not in "IVX":  # this spares most words the expression
        return ""
    number = _NUMBER.fullmatch(form)
    return (number and number.lastgroup) or ""
