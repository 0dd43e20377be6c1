"""Fit weights to whole sequences: AdaGrad on the softmax-margin loss, with dropout."""

from typing import Any

import cython
from cython.cimports.libc.math import sqrt, sqrtf

from patternner.kernels.common.bits import noise_of
from patternner.kernels.common.buffers import flat, zeros
from patternner.kernels.common.types import Bytes, Flag, Float, Floats, Index, Ints, Long
from patternner.kernels.engine.forward_backward import ForwardBackward
from patternner.kernels.engine.lattice import Transitions
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.score import ScoreSheet
from patternner.kernels.engine.spans import SpanList

SETTLED = 0.003
"""A gap whose probabilities are all this close to the truth changes no weight."""
LANES = 8
"""Rows are padded to a multiple of this, so that the compiler makes vector instructions of them."""


@cython.cfunc
def _is_kept(feature: Index, dropout: float, seed: Long) -> Flag:
    return noise_of(feature + seed) >> 40 & 65535 >= cython.cast(Index, dropout * 65536)


@cython.cfunc
def _sample(features: Rows, gap: Index, dropout: float, seed: Long, kept: Rows) -> Index:
    """Add a row with those of a gap's features that are not dropped."""
    kept.reserve(1, features.offsets[gap + 1] - features.offsets[gap])
    size = kept.size
    for i in range(features.offsets[gap], features.offsets[gap + 1]):
        kept.values[size] = features.values[i]
        size += _is_kept(i, dropout, seed)
    kept.size = size
    return kept.end_row()


@cython.cfunc
def _step_row(row: cython.p_float, slope: cython.p_float, width: Index) -> Index:
    """`row` has the weights, and then their sums of squares."""
    gradient = cython.declare(cython.float[8])
    squares = cython.declare(cython.float[8])
    for lane in range(0, width, LANES):
        for k in range(LANES):
            gradient[k] = slope[lane + k]
            squares[k] = row[width + lane + k] + gradient[k] * gradient[k]
        for k in range(LANES):
            row[lane + k] -= gradient[k] / sqrtf(squares[k])
        for k in range(LANES):
            row[width + lane + k] = squares[k]
    return 0


@cython.final
@cython.cclass
class AdaGrad:
    """Its fields are those of `Examples`, `Parameters` and `Regime`, and room for one sentence."""

    edges: Ints
    gold: Ints
    sides: Index
    row_features: Rows
    single_features: Rows
    single_weight: Ints
    single_column: Ints
    span_weights: Rows
    is_gold: Ints
    rows: Floats
    singles: Floats
    intercepts: Floats
    width: Index
    row_gain: Float
    single_gain: Float
    single_rate: float
    row_dropout: float
    single_dropout: float
    margin: float
    miss_margin: float
    seed: Long

    scores: ScoreSheet
    sums: ForwardBackward
    kept_rows: Rows
    kept_singles: Rows
    kept_weights: Bytes
    slope: Floats

    def __init__(
        self, lattice: Any, examples: Any, parameters: Any, regime: Any, seed: Long
    ) -> None:
        self.edges, self.gold = flat(examples.edges, "i"), flat(examples.gold, "i")
        self.sides, self.is_gold = examples.gold.shape[1], flat(examples.is_gold, "i")
        self.row_features, self.single_features = Rows(examples.rows), Rows(examples.singles)
        self.single_weight = flat(examples.single_weight, "i")
        self.single_column = flat(examples.single_column, "i")
        self.span_weights, self.width = Rows(examples.span_weights), parameters.rows.shape[2]
        self.rows, self.singles, self.intercepts = [part.reshape(-1) for part in parameters]
        self.row_gain = regime.row_rate / (1 - regime.row_dropout)
        self.single_gain = regime.single_rate / (1 - regime.single_dropout)
        self.row_dropout, self.single_dropout = regime.row_dropout, regime.single_dropout
        self.single_rate, self.seed = regime.single_rate, seed
        self.margin, self.miss_margin = regime.margin, regime.miss_margin
        self.scores, self.sums = ScoreSheet(), ForwardBackward(Transitions(lattice))
        self.scores.width, self.scores.bonuses = lattice.columns, SpanList(examples.spans)
        self.kept_rows, self.kept_singles = Rows(), Rows()
        self.kept_weights, self.slope = zeros(self.span_weights.size, "B"), zeros(self.width, "f")

    @cython.cfunc
    def learn(self, sentence: Index) -> None:
        first, gaps = self.edges[sentence] + 1, self.edges[sentence + 1] - self.edges[sentence]
        scores, spans, weights = self.scores, self.scores.bonuses, self.span_weights
        if len(scores.values) < gaps * scores.width:
            scores.values = zeros(2 * gaps * scores.width, "f")
            self.sums.cells = zeros(2 * gaps * scores.width, "f")
        self.kept_rows.clear()
        self.kept_singles.clear()
        for gap in range(first, first + gaps):
            _sample(self.row_features, gap, self.row_dropout, self.seed, self.kept_rows)
            _sample(self.single_features, gap, self.single_dropout, ~self.seed, self.kept_singles)
        for gap in range(gaps):
            self._score(gap, (first + gap) * self.sides)
        lowest, past = spans.first_from(first), spans.first_from(first + gaps)
        for span in range(lowest, past):
            spans.value[span] = 0.0
            for i in range(weights.offsets[span], weights.offsets[span + 1]):
                self.kept_weights[i] = _is_kept(i, self.single_dropout, self.seed >> 1)
                weight = self.single_gain * self.singles[2 * weights.values[i]]
                spans.value[span] += self.kept_weights[i] * weight
        self.sums.run(scores, 0, first, gaps)
        for span in range(lowest, past):
            error = self.sums.of_bonuses[span] - self.is_gold[span]
            for i in range(weights.offsets[span], weights.offsets[span + 1]):
                if self.kept_weights[i] and abs(error) >= SETTLED:
                    self._step_single(weights.values[i], error)
        for gap in range(gaps):
            if self._find_slope(gap, (first + gap) * self.sides):
                self._step(gap)

    @cython.cfunc
    def _score(self, gap: Index, gold: Index) -> Index:
        """`gold` is the first of the gap's cells there."""
        rows, singles, width = self.kept_rows, self.kept_singles, self.width
        scores = cython.address(self.scores.values[gap * self.scores.width])
        total = cython.declare(cython.float[8])
        for lane in range(0, width, LANES):
            for k in range(LANES):
                total[k] = 0
            for i in range(rows.offsets[gap], rows.offsets[gap + 1]):
                row = cython.address(self.rows[2 * width * rows.values[i] + lane])
                for k in range(LANES):
                    total[k] += row[k]
            for k in range(LANES):
                self.slope[lane + k] = total[k]  # borrowed to hold the sum
        for column in range(self.scores.width):
            intercept = self.single_rate * self.intercepts[column]
            scores[column] = self.row_gain * self.slope[column] + intercept
        for i in range(singles.offsets[gap], singles.offsets[gap + 1]):
            weight = self.singles[2 * self.single_weight[singles.values[i]]]
            scores[self.single_column[singles.values[i]]] += self.single_gain * weight
        scores[0] += self.miss_margin * (self.gold[gold] != 0)
        is_shared = self.sides > 2 and self.gold[gold + 1] >= 0
        for side in range(gold, gold + 2):
            if self.gold[side] >= 0:
                scores[self.gold[side]] -= self.margin / (1 + is_shared)
        return 0

    @cython.cfunc
    def _find_slope(self, gap: Index, gold: Index) -> Flag:
        """Returns whether it is steep enough to follow."""
        columns, steep = self.scores.width, 0
        for column in range(self.width):
            self.slope[column] = self.sums.cells[gap * columns + column] if column < columns else 0
        for side in range(gold, gold + self.sides):
            if self.gold[side] >= 0:
                self.slope[self.gold[side]] -= 1.0
        for column in range(columns):
            steep |= abs(self.slope[column]) >= SETTLED
            self.slope[column] *= abs(self.slope[column]) > 1e-9  # squares that underflow are slow
        return steep

    @cython.cfunc
    def _step(self, gap: Index) -> Index:
        rows, singles, width = self.kept_rows, self.kept_singles, self.width
        slope = cython.address(self.slope[0])
        _step_row(cython.address(self.intercepts[0]), slope, width)
        for i in range(rows.offsets[gap], rows.offsets[gap + 1]):
            _step_row(cython.address(self.rows[2 * width * rows.values[i]]), slope, width)
        for i in range(singles.offsets[gap], singles.offsets[gap + 1]):
            feature = singles.values[i]
            self._step_single(self.single_weight[feature], slope[self.single_column[feature]])
        return 0

    @cython.cfunc
    def _step_single(self, weight: Index, gradient: float) -> Index:
        self.singles[2 * weight + 1] += gradient * gradient
        stepped = self.singles[2 * weight] - gradient / sqrt(self.singles[2 * weight + 1])
        # A rule argues for its marker, unless it started as an exception.
        is_positive = self.singles[2 * weight] >= 0
        self.singles[2 * weight] = max(stepped, 0.0) if is_positive else min(stepped, -1e-9)
        return 0


def train_pass(
    lattice: Any, examples: Any, parameters: Any, regime: Any, order: Any, seed: Long
) -> None:
    """Update the parameters after each sentence of `order`."""
    learner = AdaGrad(lattice, examples, parameters, regime, seed)
    sentences: Ints = flat(order, "i")
    for i in range(len(sentences)):
        learner.learn(sentences[i])
