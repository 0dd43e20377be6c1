"""The sites where a book errs or hesitates, from which a new rule's gain is computed.

A *site* is something that a rule can weigh: a span, or one marker at one gap, of one type or of
any. Its *row* is its kind times the number of states, plus its state. A rule's gradient is the sum
of the errors at its sites. The loss's curvature is the covariance of the rules' counts, which is
estimated from the differences between pairs of annotations that are drawn from the model.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from patternner.arrays.ragged import Ragged, ints, offsets_of
from patternner.arrays.spans import Spans
from patternner.kernels.mining import (
    OUTSIDE_ROW,
    WHOLE,
    SiteIndex,
    add_squares,
    drawn_sites,
    marks_of,
)
from patternner.learn.matches import Places

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

DRAWS, TRUTH = 3, 0.3
"""How many pairs of annotations are drawn, and the weight of the pair that has the gold one."""


class Sites:
    def __init__(
        self,
        likely: Spans,
        probability: np.ndarray,
        gold: Spans,
        states: int,
        positions: int,
        random: np.random.Generator,
    ) -> None:
        """The sites are those of the `likely` spans and the `gold` ones, which lie in the first so
        many `positions` of the corpus."""
        self.positions = positions
        both = Spans.joined([likely, gold])
        size = int(both.end.max(initial=0)) + 1
        keys = (both.start.astype(np.int64) * size + both.end) * states + both.state
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        spans = both.take(first)
        probability = np.bincount(which[: len(probability)], probability, len(first))
        is_gold = np.bincount(which[len(likely.start) :], minlength=len(first))
        offsets, rows, gaps, ends = marks_of(spans, states)
        self._index = SiteIndex((WHOLE + 1) * states, size)
        site, self.row, self.gap = self._index.add(rows, gaps, ends)
        parts = _matrix(Ragged(offsets, site), len(self.row))
        expected = probability.astype(np.float32) @ parts
        self.is_gold = is_gold.astype(np.float32) @ parts
        self.error = self.is_gold - expected
        self.variance = np.maximum(expected * (1 - expected), 0)
        differences = _differences(spans, probability, is_gold > 0, size, random)
        self._differences = (differences @ parts).T.tocsr()

    def of(
        self, rows: np.ndarray, offsets: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """The site of each of some rules' matches, or -1. Each rule has one of the `rows`."""
        return self._index.find(rows, offsets, start, end)

    def among(self, rule: Iterable[Places]) -> list[int]:
        """The sites among one rule's places."""
        found: list[int] = []
        for row, start, end in rule:
            if row != OUTSIDE_ROW:
                sites = self.of(ints([row]), offsets_of([len(start)]), start, end)
                found += sites[sites >= 0].tolist()
        return found

    def slopes(self, matched: Ragged) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the Hessian of the likelihood, for rules that match these sites."""
        rules = _matrix(matched, len(self.row))
        changes = rules @ self._differences
        hessian = _gram(changes.tocsc())
        # The draws may miss the few places where a rare rule matters.
        hessian[np.diag_indices(len(hessian))] += 0.02 * (rules @ self.variance)
        return (rules @ self.error).astype(float), hessian


def _matrix(rows: Ragged, width: int) -> "csr_matrix":
    from scipy.sparse import csr_matrix

    ones = np.ones(len(rows.values), np.float32)
    return csr_matrix((ones, rows.values, rows.offsets), (len(rows.offsets) - 1, width))


def _gram(columns: "csr_matrix") -> np.ndarray:
    """The matrix times its transpose."""
    upper = np.zeros((columns.shape[0], columns.shape[0]), np.float32)
    add_squares(columns, upper)
    return (upper + np.triu(upper, 1).T).astype(float)


def _differences(
    spans: Spans,
    probability: np.ndarray,
    is_gold: np.ndarray,
    size: int,
    random: np.random.Generator,
) -> "csr_matrix":
    """A row for each stretch of text where two draws differ, with 1 or -1 for each span."""
    from scipy.sparse import csr_matrix

    crossing = np.bincount(spans.start + 1, probability, size + 1)
    crossing -= np.bincount(spans.end, probability, size + 1)
    # The chance of a span, given that none runs across its start.
    chance = probability / np.maximum(1 - np.cumsum(crossing)[spans.start], 1e-9)
    columns, signs, firsts = [], [], []
    draws = [drawn_sites(spans, chance, random.random(len(chance))) for _ in range(2 * DRAWS + 1)]
    # The truth stands in for one draw. Where the model is sure and wrong, the loss is flat, and
    # Newton's step would otherwise have no bound.
    shares = [(1 - TRUTH) / DRAWS] * DRAWS + [TRUTH]
    for first, second, share in zip(draws[::2], [*draws[1::2], is_gold], shares, strict=True):
        differ = np.flatnonzero(first != second)
        reached = np.maximum.accumulate(np.append(0, spans.end[differ]))[:-1]
        firsts.append(spans.start[differ] >= reached)
        columns.append(differ)
        signs.append(np.where(first[differ], 1, -1) * np.sqrt(share / 2))
    offsets = np.flatnonzero(np.concatenate([*firsts, [True]]))
    values = np.concatenate(signs).astype(np.float32), ints(np.concatenate(columns)), offsets
    return csr_matrix(values, (len(offsets) - 1, len(chance)))
