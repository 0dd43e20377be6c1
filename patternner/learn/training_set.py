"""The training set of one section: sentences or frames as items, with their gold spans."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from patternner.arrays.automaton import Firings, Slots, fire
from patternner.arrays.items import Items, extended
from patternner.arrays.ragged import Ragged
from patternner.arrays.spans import Spans
from patternner.kernels.engine import scrambled
from patternner.rules.columns import Columns
from patternner.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class TrainingSet:
    items: Items
    attributes: Mapping[str, np.ndarray]
    """The items that cues are built from, by name, such as `tag`: one or -1 for each position."""
    vocabulary: Vocabulary
    spans: Spans
    columns: Columns
    source: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    """For each position, the one of the analysed corpus that it copies."""
    held_out: int = 0
    """The first of the sentences that are set aside to judge a book's size. The others are in
    random order."""

    @cached_property
    def edges(self) -> np.ndarray:
        """Those of the sentences that are decoded."""
        return self.items.edges

    @property
    def sentence_count(self) -> int:
        return len(self.edges) - 1

    def with_items(self, more: Ragged) -> Self:
        """With some more items at each position."""
        return replace(self, items=extended(self.items, more))

    @cached_property
    def gold(self) -> np.ndarray:
        """For each gap, the columns of its markers."""
        return self.columns.gold(self.spans, self.edges)

    def at_gaps(self, firings: Firings, slot_count: int) -> Firings:
        """The matcher's firings, at the gaps that are decoded."""
        return firings

    def fire_cues(self, steps: np.ndarray, slot: np.ndarray) -> Firings:
        slots = Slots(np.arange(len(slot)), slot)
        return self.at_gaps(fire(steps, slots, self.items, len(self.vocabulary)), len(slot))


def first_copies(edges: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """For each sentence, the first whose positions have the same `tokens`."""
    lengths = np.diff(edges)
    place = np.arange(edges[-1]) - np.repeat(edges[:-1], lengths)
    digests = np.add.reduceat(scrambled(tokens[:-1].astype(np.int64) << 24 ^ place), edges[:-1])
    _, first, which = np.unique(digests, return_index=True, return_inverse=True)
    return first[which]
