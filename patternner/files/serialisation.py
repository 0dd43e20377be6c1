"""Plain data, arrays and named tuples as bytes that load quickly. Loading them runs no code.

The bytes are the length of a MessagePack document, that document, and then the contents of all the
arrays. A loaded array is a view of those bytes, so it is neither parsed nor copied.
"""

from functools import partial
from importlib import import_module
from typing import Any

import msgpack
import numpy as np

from patternner.kernels.engine import RowMap, StringMap

FORMAT = 3
"""Raise it when bytes that were stored earlier can no longer be loaded."""
_LENGTH_BYTES = _ALIGNMENT = 16
_ARRAY, _TUPLE, _STRING_MAP, _ROW_MAP = range(4)
"""The codes of our MessagePack extension types."""

_encode = partial(msgpack.packb, strict_types=True, unicode_errors="surrogatepass")
_decode = partial(msgpack.unpackb, strict_map_key=False, unicode_errors="surrogatepass")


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
            case StringMap() | RowMap():
                code = _STRING_MAP if isinstance(value, StringMap) else _ROW_MAP
                fields = value.arrays()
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
        if code != _TUPLE:
            return (StringMap if code == _STRING_MAP else RowMap)(fields)
        module, name, *members = fields
        is_ours = module.startswith("patternner.")
        # This fills a tuple without calling its class, and refuses a class that is no tuple.
        return tuple.__new__(getattr(import_module(module), name) if is_ours else tuple, members)

    return _decode(data[_LENGTH_BYTES:end], ext_hook=restore)


def _padding(length: int) -> bytes:
    return bytes(-length % _ALIGNMENT)
