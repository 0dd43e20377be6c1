"""Functions of a word's spelling: its normal form, letter case and kind of number."""

import re

from patternner.formats.unicode import normalise
from patternner.kernels.engine import fold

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


def normal_lower(form: str) -> str:
    """The spelling under which a word is compared in any letter case."""
    return fold(normal(form))


def first_case(shape: str) -> str:
    """The letter case that a shape starts with, if it starts with a letter."""
    return _CASES.get(shape[:1], "")


def number_kind(form: str) -> str:
    """The first of NUMBER_KINDS that fits, or the empty string."""
    if form.isalpha() and form[0] not in "IVX":  # this spares most words the expression
        return ""
    number = _NUMBER.fullmatch(form)
    return (number and number.lastgroup) or ""
