"""Where rules fire in a corpus, as the matcher itself finds them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import Slots
from patternner.kernels.frequent_rules import NO_MARK
from patternner.kernels.match import Firings
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import ints
from patternner.learn.paper.search import Found

# Two rules are near-duplicates if they share this much of all the places where either fires.
OVERLAP = 0.85


class GapFirings(NamedTuple):
    firings: Firings
    rule: np.ndarray
    column: np.ndarray
    """For each slot: each marker of each rule has one."""

    @classmethod
    def by(cls, rules: Found, fire: Callable[[np.ndarray, Slots], Firings]) -> "GapFirings":
        rule, step, side = np.nonzero(rules.marks != NO_MARK)
        firings = fire(rules.steps, Slots(rule, step))
        return cls(firings, ints(rule), ints(rules.marks[rule, step, side]))

    def fingerprints(self, count: int) -> np.ndarray:
        """For each rule, a number that stands for the gaps at which it puts each marker."""
        (gap, slot), prints = self.firings, np.zeros(count, np.int64)
        np.add.at(prints, self.rule[slot], scrambled(gap) * marker_factors(self.column)[slot])
        return prints

    def novelty(self, rank: np.ndarray) -> np.ndarray:
        """For each rule, from 0 to 1: how little of its work is done by rules of a lower rank."""
        rule, places = self.rule[self.firings.slot], self._places()
        order = np.lexsort((rank[rule], places))
        earlier = np.arange(len(order)) - np.searchsorted(places[order], places[order])
        total = np.bincount(rule[order], 1 / (1 + earlier), len(rank))
        return total / np.maximum(np.bincount(rule, minlength=len(rank)), 1)

    def _places(self) -> np.ndarray:
        """A number for each firing's gap and marker."""
        gap, slot = self.firings
        return gap.astype(np.int64) * (self.column.max(initial=0) + 1) + self.column[slot]


def marker_factors(columns: np.ndarray) -> np.ndarray:
    return scrambled(~columns) | 1
