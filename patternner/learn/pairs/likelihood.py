"""How likely the relations of a corpus's pairs are under some weighted rules. As for spans, the
loss is softmax-margin: a wrong answer must lose by a margin."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from patternner.kernels.ragged import ints, offsets_of
from patternner.kernels.rule_search import PENALTY
from patternner.learn.pairs.cues import PairSet

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Chosen on dev splits.
FALSE_MARGIN, MISS_MARGIN = 1.0, 3.0
_NEVER = -1e4


class Votes(NamedTuple):
    """Where a rule adds its weight."""

    column: int
    pairs: np.ndarray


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
        self._handicaps = self._barred + margin.astype(np.float32)

    def errors(self, rules: Sequence[Votes], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each column for each pair: the error, and its variance."""
        shares = self._shares(self._scores(self._matrix(rules), weights) + self._handicaps)[1]
        return self._is_gold - shares, shares * (1 - shares)

    def slopes(self, rules: Sequence[Votes], error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the likelihood, and the Hessian of the penalised loss."""
        from scipy.sparse import csr_matrix

        cells, shares = self._matrix(rules), (self._is_gold - error).ravel()
        share, count = shares[cells.indices], error.shape[1]

        def gram(values: np.ndarray, places: np.ndarray) -> np.ndarray:
            # An answer that has no chance bends the loss by nothing worth the time.
            matrix = csr_matrix(
                (values * (share > 1e-3), places.copy(), cells.indptr.copy()), cells.shape
            )
            matrix.eliminate_zeros()
            return (matrix @ matrix.T).toarray()

        share = share.astype(float)
        hessian = gram(np.sqrt(share), cells.indices) - gram(share, cells.indices % count)
        return (cells @ error.ravel()).astype(float), hessian + PENALTY * np.eye(len(rules))

    def fitted(
        self, rules: Sequence[Votes], weights: np.ndarray, bounds: np.ndarray, steps: int
    ) -> np.ndarray:
        """The likeliest weights, each within its row of `bounds`."""
        from scipy.optimize import minimize

        cells = self._matrix(rules)
        # L-BFGS is much quicker where the loss bends alike in every direction.
        scale = (cells @ self.errors(rules, weights)[1].ravel() + 3 * PENALTY).astype(float) ** -0.5

        def penalised(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            tried = scaled * scale
            loss, shares = self._shares(self._scores(cells, tried) + self._handicaps)
            gradient = cells @ (shares - self._is_gold).ravel() + PENALTY * tried
            return loss + PENALTY * tried @ tried / 2, gradient * scale

        if (bounds[:, 0] == bounds[:, 1]).all():
            return weights
        limits, options = bounds / scale[:, None], {"maxiter": steps, "ftol": 1e-5}
        best = minimize(
            penalised, weights / scale, jac=True, method="L-BFGS-B", bounds=limits, options=options
        )
        return best.x * scale

    def calibration(self, rules: Sequence[Votes], weights: np.ndarray) -> float:
        """The factor on the weights, at most 1, that makes scores the best probabilities."""
        scores, factors = self._scores(self._matrix(rules), weights), np.arange(0.4, 1.01, 0.1)
        return float(min(factors, key=lambda f: self._shares(f * scores + self._barred)[0]))

    def _matrix(self, rules: Sequence[Votes]) -> "csr_matrix":
        """(rules, columns * pairs)"""
        from scipy.sparse import csr_matrix

        count = self._is_gold.shape[1]
        cells = np.concatenate([ints([]), *(column * count + pairs for column, pairs in rules)])
        offsets = offsets_of([len(pairs) for _, pairs in rules])
        shape = len(rules), self._is_gold.size
        return csr_matrix((np.ones(len(cells), np.float32), cells, offsets), shape)

    def _scores(self, cells: "csr_matrix", weights: np.ndarray) -> np.ndarray:
        return (cells.T @ weights.astype(np.float32)).reshape(self._is_gold.shape)

    def _shares(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and each answer's probability."""
        scores = scores - scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -50))
        totals = odds.sum(axis=0)
        loss = np.log(totals).sum(dtype=float) - scores.sum(where=self._is_gold, dtype=float)
        return float(loss), odds / totals
