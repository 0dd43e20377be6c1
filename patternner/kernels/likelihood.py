"""Move weights and gradients between rules and their matches."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import kernel
from patternner.kernels.rule_forms import WHOLE

OUTSIDE_ROW = -1


class Cells(NamedTuple):
    rule: np.ndarray
    row: np.ndarray
    offsets: np.ndarray
    gaps: np.ndarray


_BLOCK = 512


@kernel
def spread_weights(
    cells: Cells, weights: np.ndarray, by_row: np.ndarray, by_gap: np.ndarray
) -> None:
    """Add the weights to their rows, and from those give the lattice's columns their scores."""
    for i, rule in enumerate(cells.rule):
        row, weight = by_row[cells.row[i]], weights[rule]
        for gap in cells.gaps[cells.offsets[i] : cells.offsets[i + 1]]:
            row[np.uint32(gap)] += weight
    types = (by_gap.shape[1] - 1) // WHOLE
    for first in range(0, len(by_gap), _BLOCK):
        scores = by_gap[first : first + _BLOCK]
        scores[:, 0] = by_row[OUTSIDE_ROW, first : first + _BLOCK]
        for column in range(1, by_gap.shape[1]):
            kind = (column - 1) // types
            typed, shared = by_row[column + kind, first:], by_row[kind * (types + 1), first:]
            for gap in range(len(scores)):
                scores[gap, column] = typed[gap] + shared[gap]


@kernel
def gather_gradient(cells: Cells, by_gap: np.ndarray, by_row: np.ndarray, sums: np.ndarray) -> None:
    """The reverse of `spread_weights`: add to each rule's sum the values of its cells."""
    types = (by_gap.shape[1] - 1) // WHOLE
    for first in range(0, len(by_gap), _BLOCK):
        values = by_gap[first : first + _BLOCK]
        by_row[OUTSIDE_ROW, first : first + _BLOCK] = values[:, 0]
        for column in range(1, by_gap.shape[1]):
            kind, is_first = (column - 1) // types, (column - 1) % types == 0
            typed, shared = by_row[column + kind, first:], by_row[kind * (types + 1), first:]
            for gap in range(len(values)):
                typed[gap] = values[gap, column]
                shared[gap] = values[gap, column] + (0 if is_first else shared[gap])
    for i, rule in enumerate(cells.rule):
        row, total = by_row[cells.row[i]], 0.0
        for gap in cells.gaps[cells.offsets[i] : cells.offsets[i + 1]]:
            total += row[np.uint32(gap)]
        sums[rule] += total
