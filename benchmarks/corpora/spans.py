"""Offsets for annotation that takes in the blanks around it, or that counts in words."""

from collections.abc import Sequence
from itertools import accumulate

from patternner.arrays.ragged import ints
from patternner.document import Entity, Tokens


def trimmed(text: str, start: int, end: int, name: str) -> Entity:
    marked = text[start:end]
    return Entity(end - len(marked.lstrip()), start + len(marked.rstrip()), name)


def joined(words: Sequence[str]) -> tuple[str, Tokens]:
    """One sentence, with a blank between its words."""
    edges = ints([0, *accumulate(len(word) + 1 for word in words)])
    return " ".join(words), Tokens(edges[:-1], edges[1:] - 1, ints([0]))
