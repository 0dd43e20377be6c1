"""Flat arrays of C numbers: new ones, views of a caller's, and a list that grows.

NumPy is imported only when a caller gives or asks for its arrays, since plain text can be annotated
without it.
"""

from array import array as packed
from mmap import ACCESS_COPY, mmap
from typing import Any

import cython
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.libc.string import memcpy

from patternner.kernels.common.types import Index, Int, Ints

_LARGE = 500_000


@cython.cfunc
def zeros(count: Index, code: str) -> Any:
    """`code` is a type as the module `struct` writes it: B, i, q, Q, f or d."""
    size: Index = 1 if code == "B" else 4 if code in "if" else 8
    buffer: Any = memoryview(bytearray(count * size))
    return buffer.cast(code)


@cython.cfunc
def flat(array: Any, code: str) -> Any:
    """A caller's array in one dimension. It is copied only if its type or its layout is another."""
    if isinstance(array, memoryview):
        return array if array.format == code else memoryview(packed(code, array))
    if isinstance(array, list):
        return memoryview(packed(code, array))
    from numpy import ascontiguousarray

    array = ascontiguousarray(array, code).ravel()
    return array if array.flags.writeable else array.copy()


@cython.cfunc
def to_numpy(view: Any, count: Index) -> Any:
    """A copy of the first so many numbers."""
    from numpy import asarray

    return asarray(view)[:count].copy()


@cython.cfunc
def trimmed(view: Any, count: Index) -> Any:
    """As `to_numpy`, but a memoryview."""
    old: Any = memoryview(view)
    new: Any = memoryview(bytearray(old[:count]))
    return new.cast(old.format)


@cython.cfunc
def enlarged(view: Any, count: Index) -> Any:
    """The same numbers with room for at least `count`, and as many again. The rest is not set."""
    old: Any = memoryview(view)
    size: Index = 2 * count * old.itemsize
    if size < _LARGE:
        buffer: Any = memoryview(PyByteArray_FromStringAndSize(cython.NULL, size))
    else:  # malloc would keep the memory of each size that a buffer has outgrown
        buffer = memoryview(mmap(-1, size, access=ACCESS_COPY))
    buffer[: old.nbytes] = old.cast("B")
    return buffer.cast(old.format)


@cython.final
@cython.cclass
class IntList:
    values: Ints
    size: Index

    def __init__(self) -> None:
        self.values = zeros(16, "i")

    @cython.cfunc
    def reserve(self, count: Index) -> Index:
        """Make room for so many more values."""
        if self.size + count > len(self.values):
            self._grow(count)
        return 0

    @cython.cfunc
    def _grow(self, count: Index) -> None:
        """It stands apart, so that its callers are small enough to be inlined."""
        self.values = enlarged(self.values, self.size + count)

    @cython.cfunc
    def append(self, value: Int) -> Index:
        self.reserve(1)
        self.values[self.size] = value
        self.size += 1
        return 0

    @cython.cfunc
    def extend(self, values: Ints, start: Index, end: Index) -> Index:
        if start < end:
            self.reserve(end - start)
            memcpy(
                cython.address(self.values[self.size]),
                cython.address(values[start]),
                4 * (end - start),
            )
            self.size += end - start
        return 0

    @cython.cfunc
    def resize(self, size: Index) -> Index:
        """The values that are new are not set."""
        self.reserve(size - self.size)
        self.size = size
        return 0

    @cython.cfunc
    def fill(self, size: Index, value: Int) -> Index:
        self.resize(size)
        for i in range(size):
            self.values[i] = value
        return 0

    @cython.cfunc
    def array(self) -> Any:
        return to_numpy(self.values, self.size)


@cython.cfunc
def int_list(array: Any) -> Any:
    """A copy of a caller's array."""
    copied = IntList()
    values: Ints = flat(array, "i")
    copied.extend(values, 0, len(values))
    return copied
