"""What the kernel that fits cues to whole sequences learns from, and what it changes."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from patternner.arrays.bonuses import Bonuses
from patternner.arrays.ragged import Ragged
from patternner.kernels.engine import LANES
from patternner.lazy import np

_CACHE_LINE = 64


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
    shapes = (rows, 2, _padded(columns)), (singles, 2), (2, _padded(columns))
    parameters = Parameters(*map(aligned_zeros, shapes))
    parameters.rows[:, 1] = parameters.singles[:, 1] = parameters.intercepts[1] = damping
    return parameters


def _padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32 that start on a cache line. NumPy's start within one, so every row would span two."""
    room = np.zeros(prod(shape) + _CACHE_LINE // 4, np.float32)
    return room[-room.ctypes.data % _CACHE_LINE // 4 :][: prod(shape)].reshape(shape)
