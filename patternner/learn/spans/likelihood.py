"""How likely a corpus's annotation is under some weighted rules, and the weights that make it most
likely. The loss is softmax-margin: a wrong annotation must lose by a margin for each error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses, collected
from patternner.kernels.decode import Spans, best_spans
from patternner.kernels.likelihood import Cells, gather_gradient, spread_weights
from patternner.kernels.marginals import expectations
from patternner.kernels.ragged import ints, offsets_of
from patternner.kernels.rule_forms import ANY_TYPE, OPEN, WHOLE
from patternner.kernels.rule_search import PENALTY
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns

FALSE_MARGIN, MISS_MARGIN = 0.7, 3.0
FLOOR = 0.015
"""Spans that are less probable are sampled."""
TOLERANCE = 3e-3
"""Fitting stops when a step promises less than this share of the loss."""
_NO_FLOOR = 2.0


class Places(NamedTuple):
    """Where a rule adds its weight: at some sites of one row, in the order of the text. A rule with
    several markers has several of these."""

    row: int
    start: np.ndarray
    end: np.ndarray

    def between(self, left: int, right: int) -> "Places":
        """Those of the sentences between two edges, with positions counted from the first."""
        part = slice(*self.start.searchsorted(ints([left, right]), "right"))
        start, end = self.start[part], self.end[part]
        return Places(self.row, start - left, end - left) if left else Places(self.row, start, end)


class SpanLikelihood:
    def __init__(
        self, corpus: TrainingSet, rules: Sequence[Sequence[Places]], first: int, past: int
    ) -> None:
        """Of the corpus's sentences from `first` up to `past`."""
        columns, (left, right) = Columns(corpus.columns.types), corpus.edges[[first, past]].tolist()
        self._lattice, self._edges = (
            columns.lattice(),
            corpus.edges[first : past + 1] - np.int32(left),
        )
        self._states = states = len(columns.types) + 1
        start, end, state = corpus.spans.take(
            (left < corpus.spans.start) & (corpus.spans.end <= right)
        )
        self.gold = Spans(ints(start - left), ints(end - left), state)
        places = [(i, each.between(left, right)) for i, rule in enumerate(rules) for each in rule]
        marked = [(i, each) for i, each in places if each.row < WHOLE * states]
        self._cells = Cells(
            ints([i for i, _ in marked]),
            ints([each.row for _, each in marked]),
            offsets_of([len(each.start) for _, each in marked]),
            np.concatenate([ints([]), *(each.start for _, each in marked)]),
        )
        whole = [
            (i, Spans(start, end, np.full_like(start, state)))
            for i, (row, start, end) in places
            for state in ([row % states] if row % states != ANY_TYPE else range(1, states))
            if row >= WHOLE * states
        ] + [(len(rules), self.gold)]
        self._owner = np.repeat([i for i, _ in whole], [len(spans.start) for _, spans in whole])
        spans = Spans.joined([spans for _, spans in whole])
        self._bonuses, self._into = collected(*spans, np.zeros(len(self._owner)))
        self._by_row = np.empty((WHOLE * states + 1, right - left + 2), np.float32)
        self._by_gap = np.zeros((right - left + 2, len(columns)), np.float32)
        gold = columns.gold(self.gold, self._edges)
        gaps, side = np.nonzero(gold[1:-1] >= 0)
        self._by_gap[gaps + 1, gold[gaps + 1, side]] = 1
        is_gold = np.bincount(
            self._into[self._owner == len(rules)], minlength=len(self._bonuses.start)
        )
        self._gold_counts = self._counts(self._by_gap, is_gold, len(rules))

    def loss(
        self, weights: np.ndarray, margins: tuple[float, float] = (FALSE_MARGIN, MISS_MARGIN)
    ) -> tuple[float, np.ndarray]:
        """With its gradient."""
        scored = self._scores(weights, *margins)
        log_total, cells, of_bonuses, *_ = expectations(
            self._lattice, *scored, self._edges, _NO_FLOOR, 0
        )
        loss = log_total - self._gold_counts @ weights + margins[1] * len(self.gold.start)
        return loss, self._counts(cells, of_bonuses, len(weights)) - self._gold_counts

    def likely(self, weights: np.ndarray, seed: int) -> tuple[Spans, np.ndarray]:
        """The spans that the loss still fears, or hopes for, and their probabilities."""
        scored = self._scores(weights, FALSE_MARGIN, MISS_MARGIN)
        return expectations(self._lattice, *scored, self._edges, FLOOR, seed)[3:]

    def fitted(
        self, weights: np.ndarray, hessian: np.ndarray, is_free: np.ndarray, steps: int
    ) -> np.ndarray:
        """By BFGS, from an estimate of the Hessian. Only the free weights move."""

        def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self.loss(weights)
            return loss + PENALTY * weights @ weights / 2, (gradient + PENALTY * weights)[is_free]

        inverse, (loss, gradient) = (
            np.linalg.inv(hessian[np.ix_(is_free, is_free)]),
            penalised(weights),
        )
        reach = 2.0
        for _ in range(steps):
            step = -inverse @ gradient
            is_close = -step @ gradient < TOLERANCE * loss
            step *= min(1, reach / np.abs(step).max(initial=1e-9))
            tried = weights.copy()
            tried[is_free] += step
            if is_close:
                return tried
            new_loss, new_gradient = penalised(tried)
            change = new_gradient - gradient
            image, slope = inverse @ change, step @ change
            inverse += np.outer(step, step) * (slope + change @ image) / slope**2
            inverse -= (np.outer(image, step) + np.outer(step, image)) / slope
            if new_loss < loss:
                weights, loss, gradient = tried, new_loss, new_gradient
            else:
                reach = np.abs(step).max() / 2
        return weights

    def found(self, weights: np.ndarray) -> Spans:
        """What the decoder would find."""
        return best_spans(self._lattice, *self._scores(weights, 0, 0), self._edges)

    def _scores(self, weights: np.ndarray, false: float, miss: float) -> tuple[np.ndarray, Bonuses]:
        self._by_row[:] = 0
        self._by_row[OPEN * self._states + ANY_TYPE] = false
        spread_weights(self._cells, weights.astype(np.float32), self._by_row, self._by_gap)
        values = np.append(weights, -false - miss)[self._owner]
        values = np.bincount(self._into, values, len(self._bonuses.start)).astype(float)
        return self._by_gap, self._bonuses._replace(value=values)

    def _counts(self, of_cells: np.ndarray, of_bonuses: np.ndarray, count: int) -> np.ndarray:
        counts = np.bincount(self._owner, of_bonuses[self._into], count + 1)[:-1].astype(float)
        gather_gradient(self._cells, of_cells, self._by_row, counts)
        return counts
