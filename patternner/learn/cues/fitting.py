"""Fitting many weights by AdaGrad: passes over the corpus, with pruning between them."""

import numpy as np

from patternner.arrays.bonuses import Bonuses
from patternner.arrays.ragged import Ragged, group, ints
from patternner.arrays.train import Examples, Regime, aligned_zeros, untrained
from patternner.kernels.engine import train_pass
from patternner.learn.matches import GapFirings
from patternner.learn.training_set import TrainingSet

DAMPING = 0.05


class Fit:
    """The weights of cues and rules while they are fitted.

    A cue has a row of weights, one per marker. A rule has one weight, which keeps its sign. Beside
    each weight stands the sum of its squared gradients; setting that to infinity freezes it.
    """

    def __init__(
        self,
        corpus: TrainingSet,
        regime: Regime,
        cues: Ragged,
        allowed: np.ndarray,
        rules: GapFirings,
        rule_count: int,
        spans: tuple[Bonuses, Ragged, np.ndarray],
    ) -> None:
        """`cues` are those at each gap, and `allowed` (cues, columns) the weights they may have.
        `spans` are as in Examples."""
        self.regime = regime
        self._lattice, self._width = corpus.columns.lattice(), len(corpus.columns)
        self._protected = ints([])
        self._random = np.random.default_rng(0)
        used = allowed.any(axis=1)
        self.cues = np.flatnonzero(used)
        """Which cue each remaining row is."""
        by_gap = group(*rules.firings, len(corpus.gold))
        rows = cues.renumbered(_numbers(used))
        self._examples = Examples(
            corpus.edges, corpus.gold, rows, by_gap, rules.rule, rules.column, *spans
        )
        self._parameters = untrained(len(self.cues), self._width, rule_count, DAMPING)
        self._parameters.rows[:, 1, : self._width][~allowed[used]] = np.inf

    @property
    def cue_weights(self) -> np.ndarray:
        return self._parameters.rows[:, 0, : self._width] * self.regime.row_rate

    @property
    def rule_weights(self) -> np.ndarray:
        return self._parameters.singles[:, 0] * self.regime.single_rate

    @property
    def intercepts(self) -> np.ndarray:
        return self._parameters.intercepts[0, : self._width] * self.regime.single_rate

    def start_from(self, rule_weights: np.ndarray) -> None:
        self._parameters.singles[:, 0] = rule_weights / self.regime.single_rate

    def protect(self, rules: np.ndarray, learned: np.ndarray) -> None:
        """Some rules are never pruned. Those that are not `learned` keep their weights."""
        self._protected = rules
        self._parameters.singles[rules[~learned], 1] = np.inf

    def freeze_intercepts(self, columns: list[int]) -> None:
        self._parameters.intercepts[1, columns] = np.inf

    def train(self, passes: int, averaged: int = 1) -> None:
        """End on the mean of the last `averaged` passes."""
        rows, singles, intercepts = self._parameters
        weights = rows[:, 0], singles[:, 0], intercepts[0]
        sums = [np.zeros_like(part) for part in weights] if averaged > 1 else []
        for remaining in reversed(range(passes)):
            order = ints(self._random.permutation(len(self._examples.edges) - 1))
            seed = int(self._random.integers(1 << 60))
            train_pass(self._lattice, self._examples, self._parameters, self.regime, order, seed)
            for total, part in zip(sums if remaining < averaged else (), weights, strict=False):
                total += part
        for total, part in zip(sums, weights, strict=False):
            np.divide(total, averaged, out=part)

    def usefulness(self, power: float) -> tuple[np.ndarray, np.ndarray]:
        """Of each cue weight and each rule: its square, times a power of its squared gradients,
        which stand for how sharply the loss depends on it."""
        rows, singles, _ = self._parameters
        curvatures = rows[:, 1, : self._width], singles[:, 1]
        of_cues, of_rules = (
            np.square(weights) * np.minimum(curvature, 1e9) ** np.float32(power)
            for weights, curvature in zip(
                (self.cue_weights, self.rule_weights), curvatures, strict=True
            )
        )
        return of_cues, of_rules

    def shrink(self, size: int, power: float, start: int, factor: float) -> None:
        """Prune to `start` weights, then by `factor` per pass, so that those that stay can take
        over from those that go."""
        target = self._prune(max(start, size), power)
        while target > size:
            self.train(1)
            target = self._prune(max(int(target / factor), size), power)

    def _prune(self, size: int, power: float) -> int:
        """Keep at most the `size` most useful weights, and count them."""
        of_cues, of_rules = self.usefulness(power)
        of_rules[self._protected] = np.inf
        values = np.concatenate((of_cues[of_cues > 0], of_rules[of_rules > 0]))
        bound = np.partition(values, -size - 1)[-size - 1] if len(values) > size else 0
        bound = min(bound, np.finfo(np.float32).max)
        alive = of_cues > bound
        kept = alive.any(axis=1)
        dead = ~alive[kept]
        rows = aligned_zeros((len(dead), *self._parameters.rows.shape[1:]))
        rows[:] = self._parameters.rows[kept]
        rows[:, 0, : self._width][dead], rows[:, 1, : self._width][dead] = 0, np.inf
        self._parameters.singles[of_rules <= bound] = 0, np.inf
        self._parameters, self.cues = self._parameters._replace(rows=rows), self.cues[kept]
        examples = self._examples
        slots = np.where(
            of_rules[examples.single_weight] > bound, np.arange(len(examples.single_weight)), -1
        )
        self._examples = examples._replace(
            rows=examples.rows.renumbered(_numbers(kept)),
            singles=examples.singles.renumbered(slots),
        )
        return min(size, len(values))


def _numbers(kept: np.ndarray | np.bool_) -> np.ndarray:
    """New numbers for the rows that are kept, and -1 for the others."""
    return np.where(kept, np.cumsum(kept) - 1, -1)
