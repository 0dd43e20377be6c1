"""Unicode helpers: normalisation in linear time, numeric escapes, and UTF-16 offsets."""

import re
import sys
import unicodedata
from bisect import bisect_left
from typing import Literal

_SHORT = 200
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def normalise(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """`unicodedata` sorts each run of accents in quadratic time. So a run is cut after 30, which
    no language exceeds (the Stream-Safe Text Format of Unicode's annex 15)."""
    if len(text) <= _SHORT or text.isascii():
        return unicodedata.normalize(form, text)
    import regex

    pieces = regex.split(r"([\p{M}\uff9e\uff9f]{30})", text)
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def character_of(code: int) -> str | None:
    """The character that a numeric escape names. None if UTF-8 has none with that number."""
    return None if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF else chr(code)


class Utf16:
    """Converts one text's offsets to and from UTF-16 units, which Java and JavaScript count. An
    emoji, or a rare Chinese character, is two units."""

    def __init__(self, text: str) -> None:
        self._wide = [found.start() for found in _TWO_UNITS.finditer(text)]
        self._wide_in_units = [offset + count for count, offset in enumerate(self._wide)]

    def to_units(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_units(self, offset: int) -> int:
        return offset - bisect_left(self._wide_in_units, offset)
