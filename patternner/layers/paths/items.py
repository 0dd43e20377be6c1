"""Paths between two entities, as items that their pair's frame carries.

A document's relations join the known facts for that document alone, so no result depends on
which other documents are annotated with it.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from patternner.arrays.ragged import ints
from patternner.document import Document
from patternner.layers.frames import Frames, Label, PairKey
from patternner.layers.paths.fact_graph import Chain, FactGraph, facts_of, name_of
from patternner.text.vocabulary import Item


class Paths:
    """The paths between the entities of some documents."""

    def __init__(
        self, known: FactGraph, documents: Sequence[Document], min_score: float = 0.0
    ) -> None:
        """A relation of a document is a fact unless it scores less than `min_score`."""
        self._documents = documents
        # Pairs come document by document, so one graph is kept at a time.
        self._graph = lru_cache(maxsize=1)(
            lambda number: FactGraph(facts_of(documents[number], min_score), known)
        )

    def of_pair(self, number: int, head: int, tail: int) -> dict[Item, Chain]:
        """For two entities of a document, each path with the facts of one example."""
        document = self._documents[number]
        names = (name_of(document.entities[i], document) for i in (head, tail))
        return self._graph(number).paths(*names)

    def add_to(self, frames: Frames, pairs: Sequence[PairKey]) -> Frames:
        """The frames of some pairs, in which both entities have the pair's paths."""
        numbers = dict[Item, int]()
        held = [
            (frame, numbers.setdefault(path, len(numbers)))
            for frame, key in enumerate(pairs)
            for path in self.of_pair(*key)
        ]
        frame, path = ints(held).reshape(-1, 2).T
        anchors = np.flatnonzero(frames.is_anchor).reshape(-1, 2)
        return frames._replace(more=[(anchors[frame].ravel(), Label([*numbers], path.repeat(2)))])
