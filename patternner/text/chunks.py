"""Shallow phrases, read off the parts of speech. They stand in for syntax."""

from collections.abc import Iterator

import numpy as np

from patternner.text.tagger import TAGS
from patternner.text.vocabulary import Vocabulary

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


def chunk_columns(tags: np.ndarray, vocabulary: Vocabulary) -> Iterator[tuple[str, np.ndarray]]:
    """For each position, the item of its phrase; then those of a first word, and of a last."""
    phrase = _PHRASE[tags]
    is_leader = np.isin(tags, [TAGS.index("DET"), TAGS.index("PRON")])
    first = (phrase != np.roll(phrase, 1)) | (is_leader & ~np.roll(is_leader, 1))
    items = vocabulary.numbers("chunk", CHUNKS).reshape(-1, len(PHRASES))
    parts = {"chunk": True, "chunk start": first, "chunk end": np.roll(first, -1)}
    for (name, where), own in zip(parts.items(), items, strict=True):
        yield name, np.where(where & (phrase >= 0), own[phrase], -1)
