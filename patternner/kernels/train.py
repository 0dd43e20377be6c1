"""Fit weights to whole sequences: AdaGrad on the softmax-margin loss, with dropout."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses, first_from
from patternner.kernels.decode import Lattice
from patternner.kernels.kernel import inlined, kernel
from patternner.kernels.lanes import (
    LANES,
    adagrad_lanes,
    aligned_zeros,
    padded,
    plus_lanes,
    store_lanes,
    zero_lanes,
)
from patternner.kernels.marginals import forward_backward, room_for
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import Ragged

# A gap whose probabilities are all this close to the truth changes no weight.
SETTLED = 0.003


class Examples(NamedTuple):
    edges: np.ndarray
    gold: np.ndarray
    """(gaps, 2 or 3): the columns of the right way across each gap, padded with -1. A third tells
    pairs of the first two apart. Such pairs are then common, so they share one margin: with two,
    spans would be cut too often."""
    rows: Ragged
    """For each gap, the features that have a weight in every column."""
    singles: Ragged
    """For each gap, the features that have one weight in one column."""
    single_weight: np.ndarray
    single_column: np.ndarray
    """For each such feature. Several may share a weight."""
    spans: Bonuses
    """Those that have features of their own. Their values are scratch space."""
    span_weights: Ragged
    is_gold: np.ndarray
    """For each such span: the single weights that it adds up, and whether it is right."""


class Parameters(NamedTuple):
    """Weights in units of their learning rate, each with its sum of squared gradients.

    A weight whose sum is infinite no longer moves, which is how one is frozen or pruned.
    """

    rows: np.ndarray
    """(rows, 2, padded columns): weights, then sums, side by side to share cache lines."""
    singles: np.ndarray
    """(weights, 2)"""
    intercepts: np.ndarray
    """(2, padded columns). They are never dropped, and learn at the rate of the singles."""


class Regime(NamedTuple):
    row_rate: float
    single_rate: float
    row_dropout: float
    single_dropout: float
    margin: float
    """How far the right way across a gap should win."""
    miss_margin: float
    """How much further, where the wrong way is column 0."""


def untrained(rows: int, columns: int, singles: int, damping: float) -> Parameters:
    """`damping` keeps the first steps of a rare feature small."""
    shapes = (rows, 2, padded(columns)), (singles, 2), (2, padded(columns))
    parameters = Parameters(*map(aligned_zeros, shapes))
    parameters.rows[:, 1] = parameters.singles[:, 1] = parameters.intercepts[1] = damping
    return parameters


@inlined
def _unsigned(indexes: np.ndarray) -> np.ndarray:
    """Numba tests each signed index for counting from the end, which shows in these short loops."""
    return indexes.astype(np.uint32)


@inlined
def _is_kept(feature: int, dropout: float, seed: int) -> bool:
    return (scrambled(feature + seed) >> 40) & 65535 >= int(dropout * 65536)


@inlined
def _step(singles: np.ndarray, weight: int, gradient: float) -> None:
    singles[weight, 1] += gradient * gradient
    stepped = singles[weight, 0] - gradient / np.sqrt(singles[weight, 1])
    # A rule argues for its marker, unless it started as an exception.
    singles[weight, 0] = max(stepped, 0.0) if singles[weight, 0] >= 0 else min(stepped, -1e-9)


@inlined
def _sample(
    features: Ragged, gap: int, dropout: float, seed: int, kept: np.ndarray, top: int
) -> int:
    """Append to `kept[:top]` the gap's features that are not dropped; return the new top."""
    for i in range(features.offsets[gap], features.offsets[gap + 1]):
        kept[np.uint64(top)] = features.values[np.uint64(i)]
        top += _is_kept(i, dropout, seed)
    return top


@kernel
def _most_in_a_sentence(features: Ragged, edges: np.ndarray) -> int:
    most = 0
    for i in range(len(edges) - 1):
        most = max(most, features.offsets[edges[i + 1] + 1] - features.offsets[edges[i] + 1])
    return most


@kernel
def train_pass(
    lattice: Lattice,
    examples: Examples,
    parameters: Parameters,
    regime: Regime,
    order: np.ndarray,
    seed: int,
) -> None:
    """Update the parameters after each sentence of `order`."""
    edges, gold, row_features, single_features, _, _, spans, span_weights, is_gold = examples
    single_weight, single_column = (
        _unsigned(examples.single_weight),
        _unsigned(examples.single_column),
    )
    rows, singles, intercepts = parameters
    column, columns, width = _unsigned(lattice.column), lattice.column.max() + 1, rows.shape[2]
    sums = room_for(lattice, columns, edges)
    scores, of_spans = np.empty(sums.odds.shape, np.float32), np.empty(len(is_gold))
    is_kept = np.empty(len(span_weights.values), np.bool_)
    slope = np.empty(width, np.float32)
    kept_rows = np.empty(_most_in_a_sentence(row_features, edges) + 1, np.uint32)
    kept_singles = np.empty(_most_in_a_sentence(single_features, edges) + 1, np.uint32)
    bounds = np.zeros((len(scores) + 1, 2), np.uint32)
    row_gain = np.float32(regime.row_rate / (1 - regime.row_dropout))
    single_gain = np.float32(regime.single_rate / (1 - regime.single_dropout))
    for sentence in order:
        first, gaps = edges[sentence] + 1, edges[sentence + 1] - edges[sentence]
        for gap in range(gaps):
            bounds[gap + 1, 0] = _sample(
                row_features, first + gap, regime.row_dropout, seed, kept_rows, bounds[gap, 0]
            )
            bounds[gap + 1, 1] = _sample(
                single_features,
                first + gap,
                regime.single_dropout,
                ~seed,
                kept_singles,
                bounds[gap, 1],
            )
        for gap in range(gaps):
            for lane in range(0, width, LANES):
                total = zero_lanes()
                for i in range(bounds[gap, 0], bounds[gap + 1, 0]):
                    total = plus_lanes(rows, 2 * width * kept_rows[i] + lane, total)
                store_lanes(slope, lane, total)  # borrowed to hold the sum
            for k in range(columns):
                scores[gap, k] = row_gain * slope[k] + regime.single_rate * intercepts[0, k]
            for i in range(bounds[gap, 1], bounds[gap + 1, 1]):
                feature = kept_singles[i]
                scores[gap, single_column[feature]] += (
                    single_gain * singles[single_weight[feature], 0]
                )
            scores[gap, 0] += regime.miss_margin * (gold[first + gap, 0] != 0)
            is_shared = gold.shape[1] > 2 and gold[first + gap, 1] >= 0
            for side in range(2):
                if gold[first + gap, side] >= 0:
                    scores[gap, gold[first + gap, side]] -= regime.margin / (1 + is_shared)
        lowest, past = first_from(spans, first), first_from(spans, first + gaps)
        for span in range(lowest, past):
            spans.value[span] = 0.0
            for i in range(span_weights.offsets[span], span_weights.offsets[span + 1]):
                is_kept[i] = _is_kept(i, regime.single_dropout, seed >> 1)
                spans.value[span] += is_kept[i] * single_gain * singles[span_weights.values[i], 0]
        forward_backward(lattice, scores[:gaps], first, spans, sums, of_spans)
        for span in range(lowest, past):
            error = of_spans[span] - is_gold[span]
            for i in range(span_weights.offsets[span], span_weights.offsets[span + 1]):
                if is_kept[i] and abs(error) >= SETTLED:
                    _step(singles, span_weights.values[i], error)
        for gap in range(gaps):
            for lane in range(0, width, LANES):
                store_lanes(slope, lane, zero_lanes())
            for arc in range(len(column)):
                slope[column[arc]] += sums.arcs[gap, arc]
            for side in range(gold.shape[1]):
                if gold[first + gap, side] >= 0:
                    slope[gold[first + gap, side]] -= 1.0
            settled = True
            for k in range(columns):
                settled &= abs(slope[k]) < SETTLED
            if settled:
                continue
            for k in range(columns):
                slope[k] *= abs(slope[k]) > 1e-9  # squares that underflow are very slow
            for lane in range(0, width, LANES):
                adagrad_lanes(intercepts, lane, intercepts, width + lane, slope, lane)
            for i in range(bounds[gap, 0], bounds[gap + 1, 0]):
                cell = 2 * width * kept_rows[i]
                for lane in range(0, width, LANES):
                    adagrad_lanes(rows, cell + lane, rows, cell + width + lane, slope, lane)
            for i in range(bounds[gap, 1], bounds[gap + 1, 1]):
                feature = kept_singles[i]
                _step(singles, single_weight[feature], slope[single_column[feature]])
