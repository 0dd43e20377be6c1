"""Rows of integers of unequal length, stored flat."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from patternner.kernels import engine
from patternner.lazy import np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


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

    def take(self, rows: np.ndarray) -> Ragged:
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return Ragged(offsets_of(lengths), self.values[ranges(self.offsets[rows], lengths)])

    def renumbered(self, numbers: np.ndarray) -> Ragged:
        """Replace each value `v` by `numbers[v]`, and drop it where that is negative."""
        return Ragged(*engine.renumber_rows(self, numbers))


def ints(values: ArrayLike) -> np.ndarray:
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
    return Ragged(*engine.group_rows(rows, values, row_count))


def side_by_side(left: Ragged, right: Ragged) -> Ragged:
    """Each row of one, followed by the same row of the other."""
    return Ragged(*engine.join_rows(left, right))


def distinct(rows: Ragged, size: int) -> Ragged:
    """Each row without its repeats. All values are below `size`."""
    return Ragged(*engine.distinct_rows(rows, size))
