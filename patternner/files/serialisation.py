"""Plain data, arrays and named tuples as bytes that load quickly. Loading them runs no code.

The bytes are the length of a MessagePack document, that document, and then the contents of all the
arrays. A loaded array is a view of those bytes, so it is neither parsed nor copied.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any

import msgpack
import numpy as np

FORMAT = 2
"""Raise it when bytes that were stored earlier can no longer be loaded."""
_LENGTH_BYTES = _ALIGNMENT = 16
_ARRAY, _TUPLE, _LAZY_TABLE = range(3)
"""The codes of our MessagePack extension types."""

_encode = partial(msgpack.packb, strict_types=True, unicode_errors="surrogatepass")
_decode = partial(msgpack.unpackb, strict_map_key=False, unicode_errors="surrogatepass")


class LazyTable(Mapping[str, str]):
    """A large table of words that is decoded one first letter at a time, as words are looked up.
    A short text needs only a few letters."""

    def __init__(self, bounds: dict[str, list[int]], data: np.ndarray) -> None:
        """`bounds` has the start and the end of each letter's words in the bytes of `data`."""
        self.bounds, self.data = bounds, data
        self._words_from = cache(partial(_decode_words, bounds, data))

    @classmethod
    def of(cls, table: Mapping[str, str]) -> "LazyTable":
        by_letter = defaultdict[str, dict[str, str]](dict)
        for word, value in table.items():
            by_letter[word[:1]][word] = value
        bounds, data = {}, bytearray()
        for letter, words in by_letter.items():
            start = len(data)
            data += _encode([list(words), list(words.values())])
            bounds[letter] = [start, len(data)]
        return cls(bounds, np.frombuffer(data, np.uint8))

    def get(self, word: str, default: Any = None) -> Any:
        return self._words_from(word[:1]).get(word, default)

    def __contains__(self, word: Any) -> bool:
        return word in self._words_from(word[:1])

    def __getitem__(self, word: str) -> str:
        return self._words_from(word[:1])[word]

    def __iter__(self) -> Iterator[str]:
        return (word for letter in self.bounds for word in self._words_from(letter))

    def __len__(self) -> int:
        return sum(len(self._words_from(letter)) for letter in self.bounds)


def _decode_words(bounds: dict[str, list[int]], data: np.ndarray, letter: str) -> dict[str, str]:
    if letter not in bounds:
        return {}
    start, end = bounds[letter]
    words, values = _decode(data[start:end])
    return dict(zip(words, values, strict=True))


def serialise(value: Any) -> bytes:
    arrays = bytearray()

    def extend(value: Any) -> Any:
        """What to store for a value whose type MessagePack lacks."""
        match value:
            case np.ndarray():
                arrays.extend(_padding(len(arrays)))
                code, fields = _ARRAY, [value.dtype.str, list(value.shape), value.size, len(arrays)]
                arrays.extend(value.tobytes())
            case tuple():
                code, fields = _TUPLE, [type(value).__module__, type(value).__name__, *value]
            case LazyTable():
                code, fields = _LAZY_TABLE, [value.bounds, value.data]
            case dict():  # such as a Counter
                return dict(value)
            case float():  # NumPy's
                return float(value)
            case _:
                raise TypeError(f"{type(value)} cannot be serialised")
        return msgpack.ExtType(code, _encode(fields, default=extend))

    document = _encode(value, default=extend)
    length = len(document).to_bytes(_LENGTH_BYTES)
    return b"".join([length, document, _padding(len(document)), arrays])


def deserialise(data: memoryview) -> Any:
    """The arrays share the memory of `data`, and are writable if it is."""
    end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES])
    arrays = data[end + len(_padding(end)) :]

    def restore(code: int, encoded: bytes) -> Any:
        fields = _decode(encoded, ext_hook=restore)
        if code == _ARRAY:
            dtype, shape, size, offset = fields
            return np.frombuffer(arrays, dtype, size, offset).reshape(shape)
        if code == _LAZY_TABLE:
            return LazyTable(*fields)
        module, name, *members = fields
        is_ours = module.startswith("patternner.")
        # This fills a tuple without calling its class, and refuses a class that is no tuple.
        return tuple.__new__(getattr(import_module(module), name) if is_ours else tuple, members)

    return _decode(data[_LENGTH_BYTES:end], ext_hook=restore)


def _padding(length: int) -> bytes:
    return bytes(-length % _ALIGNMENT)
