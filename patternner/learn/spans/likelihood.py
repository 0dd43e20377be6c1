"""The loss for spans: how unlikely the corpus's annotation is under some weighted rules.

The model is a semi-Markov conditional random field whose features are the rules. The loss is
softmax-margin: a wrong annotation must lose by a margin for each of its errors.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.bonuses import Bonuses, collected
from patternner.arrays.decode import best_spans, expectations
from patternner.arrays.ragged import ints, offsets_of
from patternner.arrays.spans import Spans
from patternner.kernels.mining import ANY_TYPE, OPEN, WHOLE, gather_gradient, spread_weights
from patternner.learn.matches import Places
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns

FALSE_MARGIN, MISS_MARGIN = 0.7, 3.0
"""For each span that is wrong, and for each that is missed. Chosen on dev splits."""
FLOOR = 0.015
"""Spans that are less probable are sampled."""
_NO_FLOOR = 2.0


class Cells(NamedTuple):
    """The markers that rules weigh: for each group of them, its rule, its row and its gaps."""

    rule: np.ndarray
    row: np.ndarray
    offsets: np.ndarray
    gaps: np.ndarray


class SpanLikelihood:
    def __init__(
        self, corpus: TrainingSet, rules: Sequence[Sequence[Places]], first: int, past: int
    ) -> None:
        """For the corpus's sentences from `first` up to `past`."""
        columns = Columns(corpus.columns.types)
        left, right = corpus.edges[[first, past]].tolist()
        self._lattice, self._states = columns.lattice(), len(columns.types) + 1
        self._edges = corpus.edges[first : past + 1] - np.int32(left)
        is_inside = (left < corpus.spans.start) & (corpus.spans.end <= right)
        start, end, state = corpus.spans.take(is_inside)
        self.gold = Spans(ints(start - left), ints(end - left), state)
        numbered = [
            (number, places.between(left, right))
            for number, rule in enumerate(rules)
            for places in rule
        ]
        self._cells = _marker_cells(numbered, self._states)
        # The gold spans count as one more rule, whose weight is the margin.
        whole = [*_whole_spans(numbered, self._states), (len(rules), self.gold)]
        self._owner = np.repeat([i for i, _ in whole], [len(spans.start) for _, spans in whole])
        spans = Spans.joined([spans for _, spans in whole])
        self._bonuses, self._into = collected(*spans, np.zeros(len(self._owner)))
        self._by_row = np.empty((WHOLE * self._states + 1, right - left + 2), np.float32)
        self._by_gap = np.zeros((right - left + 2, len(columns)), np.float32)
        gold = columns.gold(self.gold, self._edges)
        gaps, side = np.nonzero(gold[1:-1] >= 0)
        self._by_gap[gaps + 1, gold[gaps + 1, side]] = 1
        gold_bonuses = self._into[self._owner == len(rules)]
        is_gold = np.bincount(gold_bonuses, minlength=len(self._bonuses.start))
        self._gold_counts = self._counts(self._by_gap, is_gold, len(rules))

    def loss(
        self, weights: np.ndarray, margins: tuple[float, float] = (FALSE_MARGIN, MISS_MARGIN)
    ) -> tuple[float, np.ndarray]:
        """The loss and its gradient, which is each rule's expected count less its gold one."""
        scored = self._scores(weights, *margins)
        log_total, cells, of_bonuses, *_ = expectations(
            self._lattice, *scored, self._edges, _NO_FLOOR, 0
        )
        loss = log_total - self._gold_counts @ weights + margins[1] * len(self.gold.start)
        return loss, self._counts(cells, of_bonuses, len(weights)) - self._gold_counts

    def likely_spans(self, weights: np.ndarray, seed: int) -> tuple[Spans, np.ndarray]:
        """The spans that have some probability under the margins, and that probability."""
        scored = self._scores(weights, FALSE_MARGIN, MISS_MARGIN)
        return expectations(self._lattice, *scored, self._edges, FLOOR, seed)[3:]

    def decode(self, weights: np.ndarray) -> Spans:
        """What the decoder would find."""
        return best_spans(self._lattice, *self._scores(weights, 0, 0), self._edges)

    def _scores(self, weights: np.ndarray, false: float, miss: float) -> tuple[np.ndarray, Bonuses]:
        """The scores of markers at gaps and of whole spans, with these margins."""
        self._by_row[:] = 0
        self._by_row[OPEN * self._states + ANY_TYPE] = false
        spread_weights(self._cells, weights, self._by_row, self._by_gap)
        values = np.append(weights, -false - miss)[self._owner]
        values = np.bincount(self._into, values, len(self._bonuses.start)).astype(float)
        return self._by_gap, self._bonuses._replace(value=values)

    def _counts(self, of_cells: np.ndarray, of_bonuses: np.ndarray, count: int) -> np.ndarray:
        """For each rule, the sum of some values over the markers and spans that it weighs."""
        counts = np.bincount(self._owner, of_bonuses[self._into], count + 1)[:-1].astype(float)
        gather_gradient(self._cells, of_cells, self._by_row, counts)
        return counts


def _marker_cells(numbered: Sequence[tuple[int, Places]], states: int) -> Cells:
    """The places that are markers, each after the number of its rule."""
    markers = [(number, places) for number, places in numbered if places.row < WHOLE * states]
    return Cells(
        ints([number for number, _ in markers]),
        ints([places.row for _, places in markers]),
        offsets_of([len(places.start) for _, places in markers]),
        np.concatenate([ints([]), *(places.start for _, places in markers)]),
    )


def _whole_spans(
    numbered: Sequence[tuple[int, Places]], states: int
) -> Iterator[tuple[int, Spans]]:
    """The places that are spans. A rule for any type has them once for each."""
    for number, (row, start, end) in numbered:
        if row >= WHOLE * states:
            for state in range(1, states) if row % states == ANY_TYPE else [row % states]:
                yield number, Spans(start, end, np.full_like(start, state))
