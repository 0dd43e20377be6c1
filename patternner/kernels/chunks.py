"""Shallow phrases, read off the parts of speech. They stand in for syntax."""

import numpy as np

from patternner.kernels.kernel import subkernel
from patternner.kernels.tagger import TAGS

_MEMBERS = {
    "NP": ("DET", "PRON", "NUM", "ADJ", "NOUN", "PROPN"),
    "VP": ("AUX", "VERB", "ADV", "PART"),
    "PP": ("ADP",),
}
PHRASES = tuple(_MEMBERS)
CHUNKS = tuple(name + part for part in ("", ".first", ".last") for name in PHRASES)
"""The values of `chunk:`."""
_PHRASE = np.array(
    [next((i for i, own in enumerate(_MEMBERS.values()) if tag in own), -1) for tag in (*TAGS, "")]
)
_LEADS = np.array([tag in ("DET", "PRON") for tag in (*TAGS, "")])


@subkernel
def phrase_of(tag: int) -> int:
    """An index into PHRASES, or -1."""
    return _PHRASE[tag]


@subkernel
def starts_phrase(before: int, tag: int) -> bool:
    return _PHRASE[tag] != _PHRASE[before] or (_LEADS[tag] and not _LEADS[before])
