"""Rows of integers of unequal length, stored flat."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from patternner.kernels.kernel import inlined, kernel, subkernel


class Ragged(NamedTuple):
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`. Offsets are int64 and values int32."""

    offsets: np.ndarray
    values: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def row(self, index: int) -> np.ndarray:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def row_numbers(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), self.lengths)

    def take(self, rows: np.ndarray) -> "Ragged":
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return Ragged(offsets_of(lengths), self.values[ranges(self.offsets[rows], lengths)])

    def renumbered(self, numbers: np.ndarray) -> "Ragged":
        """Replace each value `v` by `numbers[v]`, and drop it where that is negative."""
        return renumbered(self, ints(numbers))


def ints(values: ArrayLike) -> np.ndarray:
    """Kernels are compiled for one layout of array, so give them no other."""
    return np.ascontiguousarray(values, dtype=np.int32)


def offsets_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def stacked(first: Ragged, second: Ragged) -> Ragged:
    """The rows of one, and then those of the other."""
    offsets = np.append(first.offsets, second.offsets[1:] + len(first.values))
    return Ragged(offsets, np.append(first.values, second.values))


def from_rows(rows: Sequence[Sequence[int]]) -> Ragged:
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    return Ragged(offsets, np.fromiter(chain.from_iterable(rows), np.int32, offsets[-1]))


def group(rows: np.ndarray, values: np.ndarray, row_count: int) -> Ragged:
    """Put each value in its row, keeping their order."""
    return grouped(ints(rows), ints(values), row_count)


@inlined
def int_list() -> list[np.int32]:
    """An empty list whose type Numba knows."""
    return [np.int32(value) for value in range(0)]


@subkernel
def grown(values: np.ndarray, size: int) -> np.ndarray:
    """The int32 values, with room for at least `size`."""
    if size <= len(values):
        return values
    longer = np.empty(2 * size, np.int32)
    for i in range(len(values)):
        longer[i] = values[i]
    return longer


@subkernel
def count_to(count: int) -> np.ndarray:
    numbers = np.empty(count, np.int32)
    for i in range(count):
        numbers[i] = i
    return numbers


@subkernel
def empty_rows(count: int) -> Ragged:
    return Ragged(np.zeros(count + 1, np.int64), np.empty(0, np.int32))


@kernel
def side_by_side(left: Ragged, right: Ragged) -> Ragged:
    """Each row of one, followed by the same row of the other."""
    offsets = np.zeros(len(left.offsets), np.int64)
    values = np.empty(len(left.values) + len(right.values), np.int32)
    count = 0
    for row in range(len(offsets) - 1):
        for i in range(left.offsets[row], left.offsets[row + 1]):
            values[count] = left.values[i]
            count += 1
        for i in range(right.offsets[row], right.offsets[row + 1]):
            values[count] = right.values[i]
            count += 1
        offsets[row + 1] = count
    return Ragged(offsets, values)


@kernel
def grouped(rows: np.ndarray, values: np.ndarray, row_count: int) -> Ragged:
    offsets = np.zeros(row_count + 2, np.int64)
    for row in rows:
        offsets[row + 2] += 1
    for row in range(row_count):
        offsets[row + 2] += offsets[row + 1]
    in_order = np.empty(len(values), np.int32)
    for i, row in enumerate(rows):
        in_order[offsets[row + 1]] = values[i]
        offsets[row + 1] += 1
    return Ragged(offsets[:-1], in_order)


@kernel
def renumbered(ragged: Ragged, numbers: np.ndarray) -> Ragged:
    offsets = np.zeros(len(ragged.offsets), np.int64)
    values = np.empty(len(ragged.values) + 1, np.int32)
    kept = 0
    for row in range(len(offsets) - 1):
        for i in range(ragged.offsets[row], ragged.offsets[row + 1]):
            values[kept] = numbers[ragged.values[i]]
            kept += values[kept] >= 0
        offsets[row + 1] = kept
    return Ragged(offsets, values[:kept])


@kernel
def distinct(rows: Ragged, size: int) -> Ragged:
    """Each row without its repeats. All values are below `size`."""
    offsets, values = np.zeros(len(rows.offsets), np.int64), np.empty(len(rows.values), np.int32)
    seen_in, count = np.full(size, -1, np.int32), 0
    for row in range(len(offsets) - 1):
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            if seen_in[rows.values[i]] != row:
                values[count], seen_in[rows.values[i]] = rows.values[i], row
                count += 1
        offsets[row + 1] = count
    return Ragged(offsets, values[:count])
