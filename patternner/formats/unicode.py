"""Unicode normalisation in linear time."""

import unicodedata
from typing import Literal

_SHORT = 200


def normalise(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """`unicodedata` sorts each run of accents in quadratic time. So a run is cut after 30, which
    no language exceeds (the Stream-Safe Text Format of Unicode's annex 15)."""
    if len(text) <= _SHORT or text.isascii():
        return unicodedata.normalize(form, text)
    import regex

    pieces = regex.split(r"([\p{M}\uff9e\uff9f]{30})", text)
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)
