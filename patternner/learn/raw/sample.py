"""A seeded sample of a large text, in passages that keep each name among its neighbours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document

PASSAGE = 10_000
"""Characters. A longer document is cut at the next line end, if there is one soon."""


class Passage(NamedTuple):
    document: Document
    start: int
    """Where it starts in the document that it was cut from."""


def sample(documents: Sequence[Document], characters: int) -> list[Passage]:
    """All the documents if they are small enough, or else passages of them, in their order."""
    if sum(len(document.text) for document in documents) <= characters:
        return [Passage(document, 0) for document in documents]
    parts = passages_of(documents)
    order = np.random.default_rng(0).permutation(len(parts))
    sizes = np.array([len(part.document.text) for part in parts])[order]
    return [
        parts[number] for number in sorted(order[: sizes.cumsum().searchsorted(characters) + 1])
    ]


def passages_of(documents: Sequence[Document]) -> list[Passage]:
    return [
        Passage(document.excerpt(start, end), start)
        for document in documents
        for start, end in _extents(document.text)
    ]


def _extents(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > 2 * PASSAGE:
        window = start + PASSAGE, start + 2 * PASSAGE
        cuts = (
            text.find(mark, *window) + len(mark) for mark in ("\n\n", ".\n", ". ", "。", "\n", " ")
        )
        end = next((cut for cut in cuts if cut > window[0]), window[1])
        yield start, end
        start = end
    yield start, len(text)
