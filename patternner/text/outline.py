"""What kernels need to know of a word's spelling, as a row of int64."""

from struct import Struct

from patternner.text.spelling import fold, long_shape, normal

ROLE, TRAITS, KEY, WIDTH = range(4)
"""The columns. Words have the same KEY if they are the same in lower case."""

STOP, WIDE_STOP, ABBREVIATION, CLOSER, QUOTE, CONTINUER, STARTER, OTHER = range(8)
"""The roles in ending or starting a sentence."""

CAPITALISED, HAS_LOWER, SHOWS_CASE, IN_RUN, JOINS_RUN = (1 << bit for bit in range(5))
"""The traits. A word that is IN_RUN goes on with the run before it only if it JOINS_RUN."""

_ROLES = {
    **dict.fromkeys("。！？", WIDE_STOP),
    **dict.fromkeys(")]}»”」』）", CLOSER),
    **dict.fromkeys("\"'", QUOTE),
    **dict.fromkeys(",;:，；", CONTINUER),
}
_ROW = Struct(f"{WIDTH}q").pack


def outline(starters: frozenset[str], spelling: str) -> bytes:
    form = normal(spelling)
    if not form:
        return _ROW(OTHER, 0, 0)
    if form[-1] in ".!?…":
        role = ABBREVIATION if form.strip(".!?…") else STOP
    elif form[0].islower():
        role = CONTINUER
    else:
        role = STARTER if form in starters else _ROLES.get(form, OTHER)
    shape = long_shape(form)
    traits = HAS_LOWER if "x" in shape else 0
    if shape[0] == "X":
        # English transcripts keep the capital of "I" when they have no other.
        traits |= CAPITALISED | IN_RUN | JOINS_RUN | (0 if form == "I" else SHOWS_CASE)
    return _ROW(role, traits, hash(fold(form)))
