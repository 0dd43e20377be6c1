"""Caches of what has been worked out for each word, in bounded memory."""

from collections.abc import Callable, Mapping, Sized
from typing import TypeVar

K = TypeVar("K", bound=Sized)
V = TypeVar("V")

# An entry counts as its key's length and this much more. That is about 100,000 words in all.
_ENTRY, ROOM = 40, 5_000_000


class BoundedCache(dict[K, V]):
    """A dictionary that, when full, starts again from the entries that were `known`. Threads may
    share it: at worst they work one value out twice."""

    def __init__(self, known: Mapping[K, V] | None = None) -> None:
        self._known, self._room = known or {}, ROOM
        super().__init__(self._known)

    def keep(self, key: K, value: V) -> V:
        self[key] = value
        self._room -= _ENTRY + len(key)
        if self._room < 0:
            self._room = ROOM
            self.clear()
            self.update(self._known)
        return value


class Memo(BoundedCache[K, V]):
    """A function's results, at the price of a plain look-up."""

    def __init__(self, function: Callable[[K], V], known: Mapping[K, V] | None = None) -> None:
        super().__init__(known)
        self._function = function

    def __missing__(self, key: K) -> V:
        return self.keep(key, self._function(key))
