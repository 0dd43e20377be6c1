"""What has been worked out for each word, in bounded memory."""

from collections.abc import Callable, Mapping, Sized
from typing import TypeVar

K = TypeVar("K", bound=Sized)
V = TypeVar("V")

# An entry counts as its key's length and this much more. That is about 100,000 words in all.
_ENTRY, ROOM = 40, 5_000_000


class Memo(dict[K, V]):
    """A function's results, at the price of a plain look-up. When full, it starts again from the
    results that were `known`. Threads may share it: at worst they work one out twice."""

    def __init__(self, function: Callable[[K], V], known: Mapping[K, V] | None = None) -> None:
        self._function, self._known, self._room = function, known or {}, ROOM
        super().__init__(self._known)

    def __missing__(self, key: K) -> V:
        self[key] = value = self._function(key)
        self._room -= _ENTRY + len(key)
        if self._room < 0:
            self._room = ROOM
            self.clear()
            self.update(self._known)
        return value
