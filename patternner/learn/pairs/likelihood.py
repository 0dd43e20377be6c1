"""The loss for pairs: how unlikely the corpus's relations are under some weighted rules.

Each pair has one answer: a relation, or none. As for spans, the loss is softmax-margin, so a wrong
answer must lose by a margin.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from patternner.arrays.ragged import ints, offsets_of
from patternner.learn.matches import Places
from patternner.learn.pairs.pair_set import PairSet

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Chosen on dev splits.
FALSE_MARGIN, MISS_MARGIN = 1.0, 3.0
_NEVER = -1e4


class PairErrors(NamedTuple):
    """Both are (answers, pairs)."""

    error: np.ndarray
    """1 for the gold answer and 0 for any other, less the answer's probability."""
    variance: np.ndarray


class PairLikelihood:
    def __init__(self, corpus: PairSet) -> None:
        relation = corpus.relation
        self._is_gold = np.arange(len(corpus.columns))[:, None] == relation
        # As when annotating, a relation is tried only on the types that it has in the corpus.
        signature = np.unique(corpus.ends, axis=0, return_inverse=True)[1].ravel()
        is_tried = np.zeros((len(corpus.columns), signature.max() + 1), np.bool_)
        is_tried[relation, signature] = is_tried[0] = True
        self._barred = np.where(is_tried[:, signature], 0, _NEVER).astype(np.float32)
        margin = np.where(relation > 0, MISS_MARGIN, FALSE_MARGIN) * ~self._is_gold
        self._with_margins = self._barred + margin.astype(np.float32)

    def cells(self, rules: Sequence[Places]) -> "csr_matrix":
        """(rules, answers * pairs): 1 where a rule adds its weight. The other methods take this."""
        from scipy.sparse import csr_matrix

        count = self._is_gold.shape[1]
        cells = np.concatenate([ints([]), *(rule.row * count + rule.start for rule in rules)])
        offsets = offsets_of([len(rule.start) for rule in rules])
        shape = len(rules), self._is_gold.size
        return csr_matrix((np.ones(len(cells), np.float32), cells, offsets), shape)

    def loss(self, cells: "csr_matrix", weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and its gradient."""
        loss, probability = self._softmax(self._scores(cells, weights) + self._with_margins)
        return loss, cells @ (probability - self._is_gold).ravel()

    def errors(self, cells: "csr_matrix", weights: np.ndarray) -> PairErrors:
        _, probability = self._softmax(self._scores(cells, weights) + self._with_margins)
        return PairErrors(self._is_gold - probability, probability * (1 - probability))

    def slopes(self, cells: "csr_matrix", error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the likelihood, and the Hessian of the loss."""
        from scipy.sparse import csr_matrix

        probability = (self._is_gold - error).ravel()[cells.indices].astype(float)

        def gram(values: np.ndarray, places: np.ndarray) -> np.ndarray:
            # An answer that has no chance bends the loss by nothing worth the time.
            values = values * (probability > 1e-3)
            matrix = csr_matrix((values, places.copy(), cells.indptr.copy()), cells.shape)
            matrix.eliminate_zeros()
            return (matrix @ matrix.T).toarray()

        # The covariance of the rules' counts: the mean of products, less the product of means.
        pairs = cells.indices % error.shape[1]
        hessian = gram(np.sqrt(probability), cells.indices) - gram(probability, pairs)
        return (cells @ error.ravel()).astype(float), hessian

    def calibration(self, cells: "csr_matrix", weights: np.ndarray) -> float:
        """The factor on the weights, at most 1, that makes scores the best probabilities."""
        scores = self._scores(cells, weights)
        factors = np.arange(0.4, 1.01, 0.1)
        losses = [self._softmax(factor * scores + self._barred)[0] for factor in factors]
        return float(factors[np.argmin(losses)])

    def _scores(self, cells: "csr_matrix", weights: np.ndarray) -> np.ndarray:
        return (cells.T @ weights.astype(np.float32)).reshape(self._is_gold.shape)

    def _softmax(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and each answer's probability."""
        scores = scores - scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -50))
        totals = odds.sum(axis=0)
        loss = np.log(totals).sum(dtype=float) - scores.sum(where=self._is_gold, dtype=float)
        return float(loss), odds / totals
