"""Rows of integers of unequal length, stored flat. They are a `Ragged` on the kernels' side."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, enlarged, flat, to_numpy, zeros
from patternner.kernels.common.types import Index, Int, Ints, Longs


@cython.final
@cython.cclass
class Rows:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`. Rows are built one after the other."""

    offsets: Longs
    values: Ints
    count: Index
    size: Index
    """How many rows are ended, and how many values there are."""

    def __init__(self, ragged: Any = None) -> None:
        """A view of a caller's rows must not be cleared. Adding to it copies them first."""
        if ragged is None:
            self.offsets, self.values = zeros(16, "q"), zeros(16, "i")
        else:
            self.offsets, self.values = flat(ragged.offsets, "q"), flat(ragged.values, "i")
            self.count = len(self.offsets) - 1
            self.size = self.offsets[self.count]

    @cython.cfunc
    def clear(self) -> Index:
        self.count = self.size = 0
        return 0

    @cython.cfunc
    def reserve(self, rows: Index, values: Index) -> Index:
        """Make room for so many more."""
        if self.count + rows >= len(self.offsets) or self.size + values > len(self.values):
            self._grow(rows, values)
        return 0

    @cython.cfunc
    def _grow(self, rows: Index, values: Index) -> None:
        if self.count + rows >= len(self.offsets):
            self.offsets = enlarged(self.offsets, self.count + rows + 1)
        if self.size + values > len(self.values):
            self.values = enlarged(self.values, self.size + values)

    @cython.cfunc
    def add(self, value: Int) -> Index:
        if self.size == len(self.values):
            self._grow(0, 1)
        self.values[self.size] = value
        self.size += 1
        return 0

    @cython.cfunc
    def add_row(self, source: "Rows", row: Index) -> Index:
        """Add the values of another's row to the one that is being built."""
        for i in range(source.offsets[row], source.offsets[row + 1]):
            self.add(source.values[i])
        return 0

    @cython.cfunc
    def end_row(self) -> Index:
        if self.count + 1 == len(self.offsets):
            self._grow(1, 0)
        self.count += 1
        self.offsets[self.count] = self.size
        return 0

    @cython.cfunc
    def group(self, rows: Ints, values: Ints, size: Index, count: Index) -> None:
        """Become `count` rows, with each of `size` values in its row, in their order."""
        self.clear()
        self.reserve(count + 1, size)
        for row in range(count + 2):
            self.offsets[row] = 0
        for i in range(size):
            self.offsets[rows[i] + 2] += 1
        for row in range(count):
            self.offsets[row + 2] += self.offsets[row + 1]
        for i in range(size):
            self.values[self.offsets[rows[i] + 1]] = values[i]
            self.offsets[rows[i] + 1] += 1
        self.count, self.size = count, size

    @cython.cfunc
    def join(self, left: "Rows", right: "Rows") -> None:
        """Become each row of one, followed by the same row of the other."""
        self.clear()
        self.reserve(left.count, left.size + right.size)
        for row in range(left.count):
            self.add_row(left, row)
            self.add_row(right, row)
            self.end_row()

    @cython.cfunc
    def arrays(self) -> Any:
        return to_numpy(self.offsets, self.count + 1), to_numpy(self.values, self.size)


def group_rows(rows: Any, values: Any, count: Index) -> Any:
    """The offsets and the values of `count` rows, with each value in its row, in their order."""
    numbers: Ints = flat(rows, "i")
    for i in range(len(numbers)):
        if not 0 <= numbers[i] < count:
            raise IndexError(f"row {numbers[i]} of {count}")
    grouped = Rows()
    grouped.group(numbers, flat(values, "i"), len(numbers), count)
    return grouped.arrays()


def join_rows(left: Any, right: Any) -> Any:
    joined = Rows()
    joined.join(Rows(left), Rows(right))
    return joined.arrays()


def renumber_rows(ragged: Any, new_numbers: Any) -> Any:
    """Replace each value `v` by `new_numbers[v]`, and drop it where that is negative. As in NumPy,
    a negative value counts from the end."""
    rows, kept = Rows(ragged), Rows()
    numbers: Ints = flat(new_numbers, "i")
    kept.reserve(rows.count, rows.size + 1)
    for row in range(rows.count):
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            kept.values[kept.size] = numbers[rows.values[i] + len(numbers) * (rows.values[i] < 0)]
            kept.size += kept.values[kept.size] >= 0
        kept.end_row()
    return kept.arrays()


def distinct_rows(ragged: Any, size: Index) -> Any:
    """Each row without its repeats. All values are below `size`."""
    rows, kept, seen_in = Rows(ragged), Rows(), IntList()
    seen_in.fill(size, -1)
    for row in range(rows.count):
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            if seen_in.values[rows.values[i]] != row:
                seen_in.values[rows.values[i]] = row
                kept.add(rows.values[i])
        kept.end_row()
    return kept.arrays()
