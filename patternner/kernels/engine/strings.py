"""Hash tables of strings that are a few flat arrays, so that a stored one is ready as it is read.

Decoding a Python dictionary of 200,000 words takes longer than all the rest of a start.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4, PyUnicode_DecodeUTF8

from patternner.kernels.common.bits import noise_of
from patternner.kernels.common.buffers import IntList, enlarged, flat, trimmed, zeros
from patternner.kernels.common.types import Bits, Bytes, Flag, Index, Int, Ints, Long
from patternner.kernels.engine.rows import Rows


@cython.cfunc
def read_codes(text: Any, codes: IntList) -> Index:
    """Put a text's code points in `codes`. A 0 follows them, which does not count."""
    if not isinstance(text, str):
        raise TypeError(f"expected a string, not {type(text).__name__}")
    size: Index = len(text)
    codes.resize(size + 1)
    buffer = cython.cast(cython.pointer[cython.Py_UCS4], cython.address(codes.values[0]))
    PyUnicode_AsUCS4(text, buffer, size + 1, 1)
    codes.size = size
    return size


@cython.cfunc
def digest_of(codes: IntList, start: Index, end: Index) -> Long:
    """A hash that, unlike Python's, is the same in every process."""
    prime: Bits = 0x100000001B3
    digest: Bits = 0xCBF29CE484222325
    for i in range(start, end):
        digest = (digest ^ cython.cast(Bits, codes.values[i])) * prime
    return noise_of(cython.cast(Long, digest))


@cython.final
@cython.cclass
class StringSet:
    """Distinct strings in UTF-8, numbered in the order in which they were added."""

    data: Bytes
    bounds: Ints
    digests: Ints
    slots: Ints
    """By digest, a string's number plus 1, or 0."""
    count: Index
    codes: IntList
    key: Bytes
    """The string that was last looked for."""

    def __init__(self, arrays: Any = None) -> None:
        """From the `arrays` of another. Adding to this one leaves them as they are."""
        self.codes, self.key = IntList(), zeros(64, "B")
        if arrays is None:
            self.data, self.bounds = zeros(1, "B"), zeros(1, "i")
            self.digests, self.slots = zeros(0, "i"), zeros(16, "i")
        else:
            self.data, self.bounds = flat(arrays[0], "B"), flat(arrays[1], "i")
            self.digests, self.slots = flat(arrays[2], "i"), flat(arrays[3], "i")
            self.count = len(self.digests)

    @cython.cfunc
    def number_of(self, text: Any, adds: Flag) -> Index:
        return self.number_in(self.codes, 0, read_codes(text, self.codes), adds)

    @cython.cfunc
    def number_in(self, codes: IntList, start: Index, end: Index, adds: Flag) -> Index:
        """The number of the string that some codes spell. A new one is added, or else is -1."""
        size, digest = (
            self._encode(codes, start, end),
            cython.cast(Int, digest_of(codes, start, end)),
        )
        slot = digest & (len(self.slots) - 1)
        while self.slots[slot]:
            number: Index = self.slots[slot] - 1
            if self.digests[number] == digest and self._is_key(number, size):
                return number
            slot = (slot + 1) & (len(self.slots) - 1)
        return self._add_key(size, digest) if adds else -1

    @cython.cfunc
    def text(self, number: Index) -> Any:
        start = cython.cast(cython.p_char, cython.address(self.data[self.bounds[number]]))
        size = self.bounds[number + 1] - self.bounds[number]
        return PyUnicode_DecodeUTF8(start, size, "surrogatepass")

    @cython.cfunc
    def arrays(self) -> Any:
        if self.count < len(self.digests):
            self.digests = trimmed(self.digests, self.count)
            self._rehash()
        # One byte more, so that an empty last string has an address.
        data = trimmed(self.data, self.bounds[self.count] + 1)
        data[len(data) - 1] = 0
        return [
            data,
            trimmed(self.bounds, self.count + 1),
            trimmed(self.digests, self.count),
            trimmed(self.slots, len(self.slots)),
        ]

    @cython.cfunc
    def _encode(self, codes: IntList, start: Index, end: Index) -> Index:
        """Write the key. Returns its size."""
        if len(self.key) <= 4 * (end - start):
            self.key = zeros(8 * (end - start), "B")
        key, points = cython.address(self.key[0]), cython.address(codes.values[0])
        size: Index = 0
        for i in range(start, end):
            code = points[i]
            if code < 0x80:
                key[size] = code
                size += 1
                continue
            more: Index = 1 + (code >= 0x800) + (code >= 0x10000)
            key[size] = 0xF80 >> more & 0xF0 | code >> 6 * more
            for k in range(1, more + 1):
                key[size + k] = 0x80 | code >> 6 * (more - k) & 0x3F
            size += more + 1
        return size

    @cython.cfunc
    def _is_key(self, number: Index, size: Index) -> Flag:
        start = self.bounds[number]
        if self.bounds[number + 1] - start != size:
            return False
        differences = 0
        for i in range(size):
            differences |= self.data[start + i] ^ self.key[i]
        return differences == 0

    @cython.cfunc
    def _add_key(self, size: Index, digest: Int) -> Index:
        number, start = self.count, self.bounds[self.count]
        if start + size >= len(self.data) or number == len(self.digests):
            self._grow(start + size + 1)
        for i in range(size):
            self.data[start + i] = self.key[i]
        self.bounds[number + 1], self.digests[number] = start + size, digest
        self.count += 1
        self._place(number)
        return number

    @cython.cfunc
    def _grow(self, size: Index) -> None:
        """Copy whatever is full. The first time, that is all of it."""
        if size >= len(self.data) or self.count == len(self.digests):
            self.data = enlarged(self.data, max(size, len(self.data) // 2 + 1))
        if self.count == len(self.digests):
            self.bounds = enlarged(self.bounds, self.count + 2)
            self.digests = enlarged(self.digests, self.count + 1)
            self._rehash()

    @cython.cfunc
    def _rehash(self) -> None:
        self.slots = zeros(table_size(len(self.digests)), "i")
        for number in range(self.count):
            self._place(number)

    @cython.cfunc
    def _place(self, number: Index) -> Index:
        slot = self.digests[number] & (len(self.slots) - 1)
        while self.slots[slot]:
            slot = (slot + 1) & (len(self.slots) - 1)
        self.slots[slot] = number + 1
        return slot


@cython.cfunc
def table_size(count: Index) -> Index:
    """A power of two at which so many entries leave a third of a hash table empty."""
    size: Index = 16
    while 2 * size < 3 * count:
        size *= 2
    return size


@cython.final
@cython.cclass
class StringMap:
    """A mapping of strings to strings that cannot be changed."""

    keys: StringSet
    texts: StringSet
    text_of: Ints

    def __init__(self, arrays: Any) -> None:
        self.keys, self.texts = StringSet(arrays[0]), StringSet(arrays[1])
        self.text_of = flat(arrays[2], "i")

    @staticmethod
    def of(mapping: Any) -> Any:
        keys, texts, text_of = StringSet(), StringSet(), IntList()
        for key, text in mapping.items():
            keys.number_of(key, True)
            text_of.append(texts.number_of(text, True))
        return StringMap([keys.arrays(), texts.arrays(), trimmed(text_of.values, text_of.size)])

    def arrays(self) -> Any:
        return [self.keys.arrays(), self.texts.arrays(), trimmed(self.text_of, self.keys.count)]

    @cython.ccall
    def get(self, key: Any, default: Any = None) -> Any:
        number = self.keys.number_of(key, False)
        return self.texts.text(self.text_of[number]) if number >= 0 else default

    def items(self) -> Iterator[Any]:
        return zip(self, map(self.get, self), strict=True)

    def __getitem__(self, key: Any) -> Any:
        if (text := self.get(key)) is None:
            raise KeyError(key)
        return text

    def __contains__(self, key: Any) -> bool:
        return self.keys.number_of(key, False) >= 0

    def __iter__(self) -> Iterator[Any]:
        return (self.keys.text(number) for number in range(self.keys.count))

    def __len__(self) -> int:
        return self.keys.count


@cython.final
@cython.cclass
class RowMap:
    """A mapping of strings to rows of int32, which Python gives and gets as bytes."""

    keys: StringSet
    rows: Rows

    def __init__(self, arrays: Any) -> None:
        """From the `arrays` of another. Adding to this one leaves them as they are."""
        self.keys = StringSet(arrays[0])
        self.rows = Rows(SimpleNamespace(offsets=arrays[1], values=arrays[2]))

    @staticmethod
    def of(mapping: Any) -> Any:
        table = RowMap([None, zeros(1, "q"), zeros(0, "i")])
        for key, row in mapping.items():
            table.keys.number_of(key, True)
            table.add_row(row)
        return RowMap(table.arrays())

    def arrays(self) -> Any:
        offsets = trimmed(self.rows.offsets, self.rows.count + 1)
        return [self.keys.arrays(), offsets, trimmed(self.rows.values, self.rows.size)]

    @cython.cfunc
    def copy(self) -> Any:
        """One that can be added to. This one must never have been."""
        keys = [self.keys.data, self.keys.bounds, self.keys.digests, self.keys.slots]
        rows = [self.rows.offsets, self.rows.values]
        return RowMap([[memoryview(part) for part in keys], *[memoryview(part) for part in rows]])

    @cython.cfunc
    def add_row(self, row: bytes) -> Index:
        """That of the first key that has none."""
        values = cython.cast(cython.p_int, cython.cast(cython.p_char, row))
        for i in range(len(row) // 4):
            self.rows.add(values[i])
        return self.rows.end_row()

    def get(self, key: Any) -> bytes:
        """A key that is not here has an empty row."""
        number = self.keys.number_of(key, False)
        if number < 0 or self.rows.offsets[number] == self.rows.offsets[number + 1]:
            return b""
        start, end = self.rows.offsets[number], self.rows.offsets[number + 1]
        return cython.cast(cython.p_char, cython.address(self.rows.values[start]))[
            : 4 * (end - start)
        ]

    def __iter__(self) -> Iterator[Any]:
        return (self.keys.text(number) for number in range(self.keys.count))

    def __len__(self) -> int:
        return self.keys.count


def items_of_words(start: bytes, tables: list, rows: Any) -> list:
    """For each word, `start` and then what the tables have for its cells. Each of the `rows` has a
    string for each table, or an empty one."""
    table: RowMap
    cells: tuple
    values, found = IntList(), []
    for cells in rows:
        values.size = 0
        for column in range(len(tables)):
            table = tables[column]
            number = table.keys.number_of(cells[column], False) if cells[column] else -1
            if number >= 0:
                first, past = table.rows.offsets[number], table.rows.offsets[number + 1]
                values.extend(table.rows.values, first, past)
        items = cython.cast(cython.p_char, cython.address(values.values[0]))
        found.append(start + items[: 4 * values.size])
    return found


def number_strings(text: Any, starts: Any, ends: Any) -> Any:
    """The empty string and then the distinct spans of a text, and which of them each span is."""
    codes, numbers, strings = IntList(), IntList(), StringSet()
    firsts: Ints = flat(starts, "i")
    pasts: Ints = flat(ends, "i")
    read_codes(text, codes)
    strings.number_of("", True)
    for i in range(len(firsts)):
        numbers.append(strings.number_in(codes, firsts[i], pasts[i], True))
    return [strings.text(number) for number in range(strings.count)], numbers.array()


def text_digest(text: Any) -> Long:
    codes = IntList()
    return digest_of(codes, 0, read_codes(text, codes))
