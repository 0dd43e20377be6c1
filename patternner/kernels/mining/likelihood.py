"""Move weights and gradients between rules and their matches."""

from typing import Any

import cython

from patternner.kernels.common.buffers import flat
from patternner.kernels.common.types import Doubles, Floats, FloatTable, Index, Ints, Longs
from patternner.kernels.mining.rule_forms import WHOLE
from patternner.kernels.mining.tables import table_of

OUTSIDE_ROW = -1
"""The last row, which is for `<no entity>`."""
_BLOCK = 512


@cython.cfunc
def _row_of(by_row: FloatTable, row: Index) -> cython.p_float:
    return cython.address(by_row[row + by_row.shape[0] * (row < 0), 0])


def spread_weights(cells: Any, weights: Any, by_row: FloatTable, by_gap: FloatTable) -> None:
    """Add the weights to their rows, and from those give the lattice's columns their scores."""
    values: Floats = flat(weights[cells.rule], "f")
    rows: Ints = flat(cells.row, "i")
    offsets: Longs = flat(cells.offsets, "q")
    gaps: Ints = flat(cells.gaps, "i")
    for i in range(len(rows)):
        row, weight = _row_of(by_row, rows[i]), values[i]
        for j in range(offsets[i], offsets[i + 1]):
            row[gaps[j]] += weight
    types, outside = (by_gap.shape[1] - 1) // WHOLE, _row_of(by_row, OUTSIDE_ROW)
    for first in range(0, by_gap.shape[0], _BLOCK):
        past = min(first + _BLOCK, by_gap.shape[0])
        for gap in range(first, past):
            by_gap[gap, 0] = outside[gap]
        for column in range(1, by_gap.shape[1]):
            kind = (column - 1) // types
            typed, shared = _row_of(by_row, column + kind), _row_of(by_row, kind * (types + 1))
            for gap in range(first, past):
                by_gap[gap, column] = typed[gap] + shared[gap]


def gather_gradient(cells: Any, values: Any, by_row: FloatTable, sums: Doubles) -> None:
    """The reverse of `spread_weights`: add to each rule's sum the values of its cells."""
    by_gap: FloatTable = table_of(values, "f")
    types, outside = (by_gap.shape[1] - 1) // WHOLE, _row_of(by_row, OUTSIDE_ROW)
    for first in range(0, by_gap.shape[0], _BLOCK):
        past = min(first + _BLOCK, by_gap.shape[0])
        for gap in range(first, past):
            outside[gap] = by_gap[gap, 0]
        for column in range(1, by_gap.shape[1]):
            kind, is_first = (column - 1) // types, (column - 1) % types == 0
            typed, shared = _row_of(by_row, column + kind), _row_of(by_row, kind * (types + 1))
            for gap in range(first, past):
                typed[gap] = by_gap[gap, column]
                shared[gap] = by_gap[gap, column] + (0 if is_first else shared[gap])
    rules: Ints = flat(cells.rule, "i")
    rows: Ints = flat(cells.row, "i")
    offsets: Longs = flat(cells.offsets, "q")
    gaps: Ints = flat(cells.gaps, "i")
    for i in range(len(rows)):
        row, total, other = _row_of(by_row, rows[i]), 0.0, 0.0
        for j in range(offsets[i], offsets[i + 1] - 1, 2):  # two sums need not wait for each other
            total, other = total + row[gaps[j]], other + row[gaps[j + 1]]
        if (offsets[i + 1] - offsets[i]) % 2:
            total += row[gaps[offsets[i + 1] - 1]]
        sums[rules[i]] += total + other
