"""The price that a rule pays for each entity that it speaks for, to keep explanations short."""

from collections.abc import Iterable, Sequence

import numpy as np

from patternner.arrays.spans import Spans, painted
from patternner.kernels.mining import ANY_TYPE, CLOSE, INSIDE, OPEN, WHOLE
from patternner.learn.matches import Places
from patternner.learn.search import Proposal
from patternner.learn.spans.candidates import Candidate

MOST_REASONS = 5
LOWEST_PRICE, HIGHEST_PRICE, PACE = 0.04, 0.08, 2.0
"""In the unit of a rule's gain. The price rises while most entities have more than MOST_REASONS."""


class Brevity:
    def __init__(self, gold: Spans, size: int, states: int) -> None:
        self._gold, self._states, self._price = gold, states, LOWEST_PRICE
        self._entity = painted(gold._replace(state=np.arange(len(gold.start))), size)
        # A rule for the gaps inside an entity is one reason, however many of them it matches.
        gaps = gold.end - gold.start - 1
        self._per_gap = np.count_nonzero(gaps) / max(gaps.sum(), 1)

    def prices(self, proposals: Sequence[Proposal[Candidate]]) -> np.ndarray:
        entities = [
            support * (sign > 0) * (self._per_gap if candidate.form.kind == INSIDE else 1)
            for candidate, sign, support, _ in proposals
        ]
        return self._price * np.array(entities)

    def adjust(self, speaking: Iterable[Places]) -> None:
        """Set the price, given the places of the rules that speak for entities."""
        gold, reasons = self._gold, np.zeros(len(self._gold.start), np.int32)
        for row, start, end in speaking:
            kind, state = divmod(row, self._states)
            near = self._entity[start - (kind == CLOSE)]
            opens, closes = gold.start[near] == start, gold.end[near] == end
            fits = {INSIDE: ~opens, OPEN: opens, CLOSE: closes, WHOLE: opens & closes}[kind]
            fits &= (near >= 0) & ((gold.state[near] == state) | (state == ANY_TYPE))
            reasons[near[fits]] += 1
        excess = np.mean(reasons > MOST_REASONS) - 0.45
        self._price = np.clip(self._price * np.exp(PACE * excess), LOWEST_PRICE, HIGHEST_PRICE)
