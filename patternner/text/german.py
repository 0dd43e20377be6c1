"""German gives every noun a capital, so there it is inflection that tells a noun from a name."""

import re
from collections.abc import Callable

GERMAN = "de"

_ENDINGS = ("e", "en", "n", "er", "es", "nen", "se")
_LAST_VOWEL = r"(?i)(au|[aou])(?=[^aouäöü]*$)"
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "au": "äu", "A": "Ä", "O": "Ö", "U": "Ü", "Au": "Äu"}
_SUFFIXES = ("ung", "heit", "keit", "schaft", "tum", "ismus", "tät", "tion")
"""Many nouns with these have no plural."""


def is_common_noun(lemma: str, look_up: Callable[[str], str | None]) -> bool:
    """Whether a capitalised lemma of the dictionary has a form other than itself with an s, which
    is all that a name takes."""
    mutated = re.sub(_LAST_VOWEL, lambda vowel: _UMLAUTS.get(vowel[0], vowel[0]), lemma)
    forms = {stem + ending for stem in (lemma, mutated) for ending in ("", *_ENDINGS)}
    forms |= {lemma[:-cut] + "en" for cut in (1, 2)}  # Firmen, Museen
    return lemma.endswith(_SUFFIXES) or any(look_up(form) == lemma for form in forms - {lemma})
