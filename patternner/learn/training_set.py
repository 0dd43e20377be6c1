"""What one level of a book is learned from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.firing import fire_cues
from patternner.kernels.items import Items
from patternner.kernels.match import Firings
from patternner.kernels.noise import scrambled
from patternner.rules.columns import Columns
from patternner.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class TrainingSet:
    items: Items
    attributes: Mapping[str, np.ndarray]
    """The kinds of item that the miner can climb. By name, an item or -1 for each position."""
    vocabulary: Vocabulary
    spans: Spans
    columns: Columns
    source: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    """For each position, the one that it copies."""
    held_out: int = 0
    """The first of the sentences that are set aside to judge a book's size. The others are in
    random order."""

    @cached_property
    def edges(self) -> np.ndarray:
        """Those of the sentences that are decoded."""
        return self.items.edges

    @cached_property
    def gold(self) -> np.ndarray:
        return self.columns.gold(self.spans, self.edges)

    def at_gaps(self, firings: Firings, slot_count: int) -> Firings:
        """The matcher's firings, at the gaps that are decoded."""
        return firings

    def fire_cues(self, steps: np.ndarray, slot: np.ndarray) -> Firings:
        return self.at_gaps(fire_cues(steps, slot, self.items, len(self.vocabulary)), len(slot))


def first_copies(edges: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """For each sentence, the first whose positions have the same `tokens`."""
    lengths = np.diff(edges)
    place = np.arange(edges[-1]) - np.repeat(edges[:-1], lengths)
    digests = np.add.reduceat(scrambled(tokens[:-1].astype(np.int64) << 24 ^ place), edges[:-1])
    _, first, which = np.unique(digests, return_index=True, return_inverse=True)
    return first[which]
