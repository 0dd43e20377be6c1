"""Arrays, strings and named tuples as bytes that load quickly. Loading them runs no code."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

_ALIGNMENT = _SIZE_BYTES = 8


class LazyTable(Mapping[str, str]):
    """A large table of words, packed by their first letters. A short text opens few shelves."""

    def __init__(self, shelves: dict[str, bytes]) -> None:
        self.shelves, self._open = shelves, _OpenShelves(shelves)

    @classmethod
    def of(cls, table: Mapping[str, str]) -> "LazyTable":
        shelves = defaultdict[str, dict[str, str]](dict)
        for word, value in table.items():
            shelves[word[:1]][word] = value
        return cls({letter: serialise(own) for letter, own in shelves.items()})

    def get(self, word: str, default: Any = None) -> Any:
        return self._open[word[:1]].get(word, default)

    def __contains__(self, word: Any) -> bool:
        return word in self._open[word[:1]]

    def __getitem__(self, word: str) -> str:
        return self._open[word[:1]][word]

    def __iter__(self) -> Iterator[str]:
        return (word for letter in self.shelves for word in self._open[letter])

    def __len__(self) -> int:
        return sum(len(self._open[letter]) for letter in self.shelves)


class _OpenShelves(dict[str, dict[str, str]]):
    def __init__(self, shelves: dict[str, bytes]) -> None:
        self._shelves = shelves

    def __missing__(self, letter: str) -> dict[str, str]:
        data = self._shelves.get(letter)
        return self.setdefault(letter, deserialise(memoryview(data)) if data else {})


def serialise(value: Any) -> bytes:
    """A description in JSON, then the bulk that it points into."""
    bulk = bytearray()

    def stored(data: bytes) -> list[int]:
        bulk.extend(bytes(-len(bulk) % _ALIGNMENT) + data)
        return [len(bulk) - len(data), len(bulk)]

    def described(value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case bytes():
                return ["data", stored(value)]
            case np.ndarray():
                return ["array", stored(value.tobytes()), value.dtype.str, value.shape]
            case LazyTable():
                return ["shelved", described(value.shelves)]
            case dict():
                return ["dict", described(list(value)), described(list(value.values()))]
            case tuple():
                return ["tuple", type(value).__module__, type(value).__name__, listed(value)]
            case [str(), *_] if (lines := "\n".join(value)).count("\n") == len(value) - 1:
                return ["lines", stored(lines.encode(errors="surrogatepass"))]
            case [bytes(), *_]:
                return ["bytes", stored(b"".join(value)), described(_bounds(value))]
            case list():
                return ["list", listed(value)]
        raise TypeError(f"{type(value)} cannot be packed")

    def listed(values: Any) -> list[Any]:
        return list(map(described, values))

    head = json.dumps(described(value)).encode()
    head += b" " * (-len(head) % _ALIGNMENT)
    return b"".join([len(head).to_bytes(_SIZE_BYTES), head, bulk])


def deserialise(data: memoryview) -> Any:
    size = _SIZE_BYTES + int.from_bytes(data[:_SIZE_BYTES])
    bulk = data[size:]

    def built(description: Any) -> Any:
        match description:
            case ["array", [first, past], dtype, shape]:
                return np.frombuffer(bulk[first:past], dtype).reshape(shape).copy()
            case ["data", [first, past]]:
                return bytes(bulk[first:past])
            case ["shelved", shelves]:
                return LazyTable(built(shelves))
            case ["dict", keys, values]:
                return dict(zip(built(keys), built(values), strict=True))
            case ["tuple", module, name, members]:
                home = import_module(module) if module.startswith("patternner.") else None
                return tuple.__new__(getattr(home, name, tuple), map(built, members))
            case ["lines", [first, past]]:
                return str(bulk[first:past], "utf-8", "surrogatepass").split("\n")
            case ["bytes", [first, past], bounds]:
                joined = bytes(bulk[first:past])
                return [joined[start:end] for start, end in pairwise(built(bounds).tolist())]
            case ["list", members]:
                return list(map(built, members))
        return description

    return built(json.loads(bytes(data[_SIZE_BYTES:size])))


def _bounds(parts: list[bytes]) -> np.ndarray:
    return np.fromiter(accumulate(map(len, parts), initial=0), np.int64)
