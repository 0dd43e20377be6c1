"""Items, and the vocabulary that gives each the number by which kernels know it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from itertools import filterfalse, repeat
from typing import Any, NamedTuple

from patternner.arrays.ragged import Ragged, offsets_of
from patternner.kernels import engine
from patternner.lazy import np


class Item(NamedTuple):
    """Something that a token can have: a lemma, a tag, a shape, a word class."""

    kind: str
    value: Any = ""
    """A string, or for evidence about a related token, that token's Item."""


ANY, START, END = Item("any"), Item("start"), Item("end")

PARTS = (".word", ".first", ".last")
"""`@city.word` is any word of an entry, `@city.first` its first and `@city.last` its last."""


class Vocabulary:
    """Numbers items as they are met. Once closed, it knows only those that rules test."""

    def __init__(
        self,
        prefixes: Sequence[int] = (),
        suffixes: Sequence[int] = (),
        lists_of_words: Set[str] = frozenset(),
    ) -> None:
        """`prefixes` and `suffixes` are the lengths of affix to number while it is open. The word
        lists named in `lists_of_words` have no entry of several words."""
        self.lists_of_words = lists_of_words
        self.items: list[Item] = []
        self.closed = False
        self.affixes = {"prefix": prefixes, "suffix": suffixes}
        self._numbers: defaultdict[str, dict[Hashable, int]] = defaultdict(dict)
        for item in (ANY, START, END):  # kernels expect these first
            self.add(item)

    def __len__(self) -> int:
        return len(self.items)

    def add(self, item: Item) -> int:
        number = self._numbers[item.kind].setdefault(item.value, len(self.items))
        if number == len(self.items):
            self.items.append(item)
        return number

    def number(self, item: Item) -> int:
        """An item's number. A new one is added, or is -1 once the vocabulary is closed."""
        return self.of_kind(item.kind).get(item.value, -1) if self.closed else self.add(item)

    def close(self) -> None:
        self.closed = True

    def kinds(self) -> list[str]:
        return [kind for kind, numbers in self._numbers.items() if numbers]

    def of_kind(self, kind: str) -> dict[Any, int]:
        return self._numbers.get(kind, {})

    def link_table(self, relatives: Sequence[str]) -> np.ndarray:
        """(items, relatives): the number of the item `relative:item`, or -1."""
        links = np.full((len(self), len(relatives)), -1, np.int32)
        for column, relative in enumerate(relatives):
            for item, number in self.of_kind(relative).items():
                links[self._numbers[item.kind][item.value], column] = number
        return links

    def parts(self, kind: str, names: Sequence[str]) -> np.ndarray:
        """(names, PARTS): for each list or type, the items of its words: any, first and last."""
        values = [name + part for name in names for part in PARTS]
        return self.numbers(kind, values).reshape(-1, len(PARTS))

    def wants(self, kind: str) -> bool:
        return not self.closed or kind in self._numbers

    def numbers(self, kind: str, values: Sequence[Hashable]) -> np.ndarray:
        """The number of each value's item, or -1. An empty value has none."""
        if not self.closed:
            known = self._numbers[kind]
            new = list(filter(None, filterfalse(known.__contains__, dict.fromkeys(values))))
            known.update(zip(new, range(len(self), len(self) + len(new)), strict=True))
            self.items += map(tuple.__new__, repeat(Item), zip(repeat(kind), new))
        return np.fromiter(map(self.of_kind(kind).get, values, repeat(-1)), np.int32, len(values))


def item_rows(columns: Sequence[np.ndarray], count: int) -> Ragged:
    """The items of `count` words, from columns that have one or -1 for each. Word 0 is the edge."""
    table = np.full((count, len(columns) + 2), -1, np.int32)
    table[:, 0] = engine.ANY
    for i, column in enumerate(columns):
        table[1:, i + 2] = column[1:]
    table[0, :2] = engine.START, engine.END
    return Ragged(offsets_of((table >= 0).sum(axis=1)), table[table >= 0])


def without_part(value: str) -> str:
    """`city.first` is `city`."""
    return value.rpartition(".")[0]
