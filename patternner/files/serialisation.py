"""Plain data, arrays and named tuples as bytes that load quickly. Loading them runs no code.

The bytes are the length of a MessagePack document, that document, and then the contents of all the
arrays. A loaded array is a view of those bytes, so it is neither parsed nor copied.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from typing import Any, Generic, TypeVar

import msgpack

from patternner.kernels.engine import RowMap, StringMap
from patternner.lazy import np

T = TypeVar("T")

FORMAT = 4
"""Raise it when bytes that were stored earlier can no longer be loaded."""
_LENGTH_BYTES = _ALIGNMENT = 16
_ARRAY, _TUPLE, _STRING_MAP, _ROW_MAP, _DEFERRED = range(5)
"""The codes of our MessagePack extension types."""
_STRUCT_CODES = {"b1": "?", "u1": "B", "i4": "i", "i8": "q", "f4": "f", "f8": "d"}

_encode = partial(msgpack.packb, strict_types=True, unicode_errors="surrogatepass")
_decode = partial(msgpack.unpackb, strict_map_key=False, unicode_errors="surrogatepass")


class Deferred(Generic[T]):
    """A part of a value that is decoded only if it is used."""

    def __init__(self, load: Callable[[bool], T]) -> None:
        self._load = load

    @staticmethod
    def of(value: T) -> Deferred[T]:
        return Deferred(lambda as_views: value)

    @cached_property
    def value(self) -> T:
        return self._load(False)

    @cached_property
    def views(self) -> T:
        """For kernels alone. Its arrays may be flat memoryviews, which need no NumPy."""
        return self._load(True)


def serialise(value: Any) -> bytes:
    arrays = bytearray()

    def extend(value: Any) -> Any:
        """What to store for a value whose type MessagePack lacks."""
        match value:
            case np.ndarray():
                arrays.extend(_padding(len(arrays)))
                place = [len(arrays), len(arrays) + value.nbytes]
                code, fields = _ARRAY, [value.dtype.str, list(value.shape), *place]
                arrays.extend(value.tobytes())
            case tuple():
                code, fields = _TUPLE, [type(value).__module__, type(value).__name__, *value]
            case StringMap() | RowMap():
                code = _STRING_MAP if isinstance(value, StringMap) else _ROW_MAP
                fields = _as_arrays(value.arrays())
            case Deferred():
                code, fields = _DEFERRED, value.value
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
    """The arrays share the memory of `data`, which must be writable if kernels are to read them."""
    end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES])
    return _load(data[end + len(_padding(end)) :], data[_LENGTH_BYTES:end], False)


def _load(arrays: memoryview, document: bytes | memoryview, as_views: bool) -> Any:
    def restore(code: int, encoded: bytes) -> Any:
        if code == _DEFERRED:
            return Deferred(partial(_load, arrays, encoded))
        if code in (_STRING_MAP, _ROW_MAP):
            return (StringMap if code == _STRING_MAP else RowMap)(_load(arrays, encoded, True))
        fields = _load(arrays, encoded, as_views)
        if code == _ARRAY:
            dtype, shape, start, past = fields
            if as_views:
                struct_code: Any = _STRUCT_CODES[dtype[1:]]
                return arrays[start:past].cast(struct_code)
            return np.frombuffer(arrays[start:past], dtype).reshape(shape)
        module, name, *members = fields
        is_ours = module.startswith("patternner.")
        # This fills a tuple without calling its class, and refuses a class that is no tuple.
        return tuple.__new__(getattr(import_module(module), name) if is_ours else tuple, members)

    return _decode(document, ext_hook=restore)


def _as_arrays(views: Any) -> Any:
    return list(map(_as_arrays, views)) if isinstance(views, list) else np.asarray(views)


def _padding(length: int) -> bytes:
    return bytes(-length % _ALIGNMENT)
