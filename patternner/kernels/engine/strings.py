"""Hash tables of strings that are a few flat arrays, so that a stored one is ready as it is read.

Decoding a Python dictionary of 200,000 words takes longer than all the rest of a start.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4, PyUnicode_DecodeUTF8
from cython.cimports.libc.string import memcmp, memcpy

from patternner.kernels.common.bits import bit, noise_of
from patternner.kernels.common.buffers import IntList, enlarged, flat, trimmed, zeros
from patternner.kernels.common.types import Bits, Bytes, Flag, Index, Ints, Long, Longs
from patternner.kernels.engine.rows import Rows

_LONGEST_PACKED = 9
_AT_ONCE = 32
_HASH_START = 0x4BF29CE484222325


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
def _hashed(digest: Bits, code: Index) -> Bits:
    prime: Bits = 0x100000001B3
    return (digest ^ cython.cast(Bits, code)) * prime


@cython.cfunc
def _key_of(codes: cython.p_int, size: Index) -> Long:
    """A short string of ASCII, as most words are, has a key of its own, which is positive. Any
    other has a hash, which is negative. Unlike Python's, it is the same in every process."""
    packed: Bits = 0
    digest: Bits = _HASH_START
    is_other = size > _LONGEST_PACKED
    for i in range(size):
        packed = packed << 7 | cython.cast(Bits, codes[i])
        digest = _hashed(digest, codes[i])
        is_other |= cython.cast(cython.uint, codes[i] - 1) >= 126
    return cython.cast(Long, digest | bit(63) if is_other else packed + 1)


@cython.final
@cython.cclass
class StringSet:
    """Distinct strings in UTF-8, numbered in the order in which they were added."""

    data: Bytes
    bounds: Ints
    room: Index
    """How many fit."""
    slot_keys: Longs
    slot_numbers: Ints
    """By slot, a string's key and its number. An empty slot has the key 0."""
    count: Index
    codes: IntList
    encoded: Bytes
    keys: cython.longlong[_AT_ONCE]
    read_ahead: Long

    def __init__(self, arrays: Any = None) -> None:
        """From the `arrays` of another. Adding to this one leaves them as they are."""
        self.codes, self.encoded = IntList(), zeros(64, "B")
        if arrays is None:
            arrays = zeros(1, "B"), zeros(1, "i"), zeros(1, "q"), zeros(1, "i")
        self.data, self.bounds = flat(arrays[0], "B"), flat(arrays[1], "i")
        self.slot_keys, self.slot_numbers = flat(arrays[2], "q"), flat(arrays[3], "i")
        self.count = self.room = len(self.bounds) - 1

    @cython.cfunc
    def number_of(self, text: Any, adds: Flag) -> Index:
        return self.number_in(self.codes, 0, read_codes(text, self.codes), adds)

    @cython.cfunc
    def number_in(self, codes: IntList, start: Index, end: Index, adds: Flag) -> Index:
        """The number of the string that some codes spell. A new one is added, or else is -1."""
        points, size = cython.address(codes.values[start]), end - start
        key = _key_of(points, size)
        number = self._find(key, points, size)
        return self._add(key, points, size) if adds and number < 0 else number

    @cython.cfunc
    def find_all(self, codes: IntList, starts: IntList, ends: IntList, numbers: IntList) -> None:
        """The number of the string that each of some spans spells, or -1."""
        points, total = cython.address(codes.values[0]), cython.cast(Long, 0)
        numbers.resize(starts.size)
        for first in range(0, starts.size, _AT_ONCE):
            count = min(starts.size - first, _AT_ONCE)
            lows, highs = cython.address(starts.values[first]), cython.address(ends.values[first])
            for i in range(count):
                self.keys[i] = _key_of(points + lows[i], highs[i] - lows[i])
            for i in range(count):  # with no branch between them, the waits for memory overlap
                slot = self._first_slot(self.keys[i])
                total += self.slot_keys[slot] + self.slot_numbers[slot]
            for i in range(count):
                size = highs[i] - lows[i]
                numbers.values[first + i] = self._find(self.keys[i], points + lows[i], size)
        self.read_ahead = total  # or the C compiler would leave those reads out

    @cython.cfunc
    def _find(self, key: Long, points: cython.p_int, size: Index) -> Index:
        slot = self._first_slot(key)
        while self.slot_keys[slot]:
            if self.slot_keys[slot] == key and (
                key > 0 or self._is_spelled(self.slot_numbers[slot], points, size)
            ):
                return self.slot_numbers[slot]
            slot = slot + 1 if slot + 1 < len(self.slot_keys) else 0
        return -1

    @cython.cfunc
    def text(self, number: Index) -> Any:
        start = cython.cast(cython.p_char, cython.address(self.data[self.bounds[number]]))
        size = self.bounds[number + 1] - self.bounds[number]
        return PyUnicode_DecodeUTF8(start, size, "surrogatepass")

    @cython.cfunc
    def arrays(self) -> Any:
        if self.count < self.room:
            self._rehash(self.count)
        # One byte more, so that an empty last string has an address.
        data = trimmed(self.data, self.bounds[self.count] + 1)
        data[len(data) - 1] = 0
        return [
            data,
            trimmed(self.bounds, self.count + 1),
            trimmed(self.slot_keys, len(self.slot_keys)),
            trimmed(self.slot_numbers, len(self.slot_numbers)),
        ]

    @cython.cfunc
    def _first_slot(self, key: Long) -> Index:
        factor: Bits = 0x1E3779B97F4A7C15
        noise = cython.cast(Bits, key ^ key >> 31) * factor
        return (noise >> 32) * cython.cast(Bits, len(self.slot_keys)) >> 32

    @cython.cfunc
    def _encode(self, points: cython.p_int, count: Index) -> Index:
        """Fill `encoded`. Returns how many bytes that took."""
        if len(self.encoded) <= 4 * count:
            self.encoded = zeros(8 * count, "B")
        key = cython.address(self.encoded[0])
        size: Index = 0
        for i in range(count):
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
    def _is_spelled(self, number: Index, points: cython.p_int, count: Index) -> Flag:
        start, size = self.bounds[number], self._encode(points, count)
        return self.bounds[number + 1] - start == size and not memcmp(
            cython.address(self.data[start]), cython.address(self.encoded[0]), size
        )

    @cython.cfunc
    def _add(self, key: Long, points: cython.p_int, count: Index) -> Index:
        number, start, size = self.count, self.bounds[self.count], self._encode(points, count)
        # The first time, all that was given is full, and so is copied.
        if start + size >= len(self.data) or number == self.room:
            self.data = enlarged(self.data, max(start + size, len(self.data) // 2) + 1)
        if number == self.room:
            self.bounds = enlarged(self.bounds, number + 2)
            self._rehash(2 * number + 2)
        memcpy(cython.address(self.data[start]), cython.address(self.encoded[0]), size)
        self.bounds[number + 1] = start + size
        self.count += 1
        return self._place(key, number)

    @cython.cfunc
    def _rehash(self, room: Index) -> None:
        keys, numbers, slots = self.slot_keys, self.slot_numbers, 1 + room + room * 2 // 3
        self.room, self.slot_keys, self.slot_numbers = room, zeros(slots, "q"), zeros(slots, "i")
        for slot in range(len(keys)):
            if keys[slot]:
                self._place(keys[slot], numbers[slot])

    @cython.cfunc
    def _place(self, key: Long, number: Index) -> Index:
        slot = self._first_slot(key)
        while self.slot_keys[slot]:
            slot = slot + 1 if slot + 1 < len(self.slot_keys) else 0
        self.slot_keys[slot], self.slot_numbers[slot] = key, number
        return number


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
        table = empty_row_map()
        for key, row in mapping.items():
            table.keys.number_of(key, True)
            table.add_row(row)
        return RowMap(table.arrays())

    def arrays(self) -> Any:
        offsets = trimmed(self.rows.offsets, self.rows.count + 1)
        return [self.keys.arrays(), offsets, trimmed(self.rows.values, self.rows.size)]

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


@cython.cfunc
def empty_row_map() -> RowMap:
    return RowMap([None, zeros(1, "q"), zeros(0, "i")])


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


@cython.ccall
def text_digest(text: Any) -> Long:
    """A hash that is the same in every process."""
    digest: Bits = _HASH_START
    spelled: str = str(text)
    for character in spelled:
        digest = _hashed(digest, ord(character))
    return noise_of(cython.cast(Long, digest))
