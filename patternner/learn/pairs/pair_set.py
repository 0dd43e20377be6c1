"""The training set for relations: a frame for each pair of entities, with its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patternner.arrays.automaton import Firings, by_sentence
from patternner.arrays.ragged import ints
from patternner.learn.training_set import TrainingSet
from patternner.rules.layers import HEAD
from patternner.text.kinds import ELSEWHERE


@dataclass(frozen=True)
class PairSet(TrainingSet):
    """Its items are those of the pairs' frames. For decoding, each pair counts as one gap."""

    lone_tests: Sequence[int] = ()
    """Items that speak of the whole pair, so that each is a cue by itself."""

    @cached_property
    def edges(self) -> np.ndarray:
        return ints(np.arange(len(self.items.edges)))

    def at_gaps(self, firings: Firings, slot_count: int) -> Firings:
        return by_sentence(firings, self.items.edges, slot_count)

    @cached_property
    def anchors(self) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the position of the entity that comes first, and of the second."""
        first, second = np.flatnonzero(self.attributes["anchor"] >= 0).reshape(-1, 2).T
        return first, second

    @cached_property
    def relation(self) -> np.ndarray:
        """For each pair, the column of its relation, or 0."""
        return self.gold[1:-1, 0]

    @cached_property
    def ends(self) -> np.ndarray:
        """(pairs, 2): the items, such as `ARG1:pers`, for the types of the head and the tail."""
        typed = self.attributes["typed anchor"][np.transpose(self.anchors)]
        is_head = self.attributes["anchor"][self.anchors[0]] == self.vocabulary.of_kind(HEAD)[""]
        return np.where(is_head[:, None], typed, typed[:, ::-1])

    @cached_property
    def apart(self) -> np.ndarray:
        """For each pair, whether its first entity is a subject from another sentence."""
        elsewhere = self.vocabulary.of_kind(ELSEWHERE.kind).get(ELSEWHERE.value)
        return self.attributes["distance"][self.anchors[0]] == elsewhere

    @cached_property
    def anchor_attributes(self) -> tuple[str, ...]:
        """Those that rules may test. They name the entities' types only if the corpus relates more
        than one pair of types."""
        typed = np.unique(self.attributes["typed anchor"][np.append(*self.anchors)])
        return ("anchor", "typed anchor")[: 1 + (len(typed) > 2)]
