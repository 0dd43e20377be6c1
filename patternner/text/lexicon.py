"""From words to the numbers of the items that they have wherever they stand.

`WordColumns` says which values a word has. Mining gives every value a number (`number_items`).
A `Lexicon` looks up only the values that some rules test. It serves several vocabularies at once,
such as those of the tagger, the grammars and the book, and remembers words from batch to batch.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from operator import add
from struct import Struct
from typing import Any, NamedTuple

from patternner.arrays.itemise import Share
from patternner.arrays.ragged import Ragged
from patternner.kernels.engine import (
    ANY,
    END,
    NEXT_WORD,
    OUTLINE_WIDTH,
    START,
    RowMap,
    WordItemFinder,
)
from patternner.lazy import np
from patternner.text.casing import spellings_in
from patternner.text.classes import ClassTable
from patternner.text.expressions import Expressions
from patternner.text.kinds import (
    AFFIX,
    CLASS_TABLE,
    COLUMN,
    EXPRESSION,
    OF_SEGMENT,
    SEGMENT,
    SPELLING,
    TABLE_KINDS,
    is_column,
    kind_named,
    kinds_from,
)
from patternner.text.learned_lists import (
    UNITS,
    WORDS,
    WordTable,
    knows_words,
    lists_in_row,
    unit_of,
)
from patternner.text.memo import BoundedCache, Memo
from patternner.text.simplified import by_compared_form
from patternner.text.vocabulary import Vocabulary
from patternner.text.words import Words, WordValues

_WORD_KINDS = kinds_from(SPELLING, SEGMENT, AFFIX, EXPRESSION, CLASS_TABLE)
_pack = Struct("i").pack
_ItemsOfEach = Callable[[Iterable[str]], Iterable[bytes]]


def affix(kind: str, length: int) -> slice:
    """The part of a form that is its `prefix` or its `suffix`."""
    return slice(length) if kind == "prefix" else slice(-length, None)


class WordColumns:
    """A table with a row for each word, in which a cell is one value or the empty string.

    Most kinds have one column. An affix has one for each length, and a class one for each of its
    columns in the class table. Those are named like `suffix 3` and `class 0`.
    """

    def __init__(
        self,
        kinds: Collection[str],
        affixes: Mapping[str, Sequence[int]],
        classes: ClassTable | None,
    ) -> None:
        """`affixes` has the lengths of prefix and of suffix."""
        single = (SPELLING, SEGMENT, COLUMN)
        self._single = [kind for kind in kinds if kind_named(kind).source in single]
        self._affixes = [(kind, length) for kind in affixes for length in affixes[kind]]
        self._classes = classes
        self._classed: list[str] = []
        """The kinds of value that are looked up in the class table: forms, and Chinese words."""
        numbered = list(self._affixes)
        for source, prefix in (("form", ""), ("word", OF_SEGMENT)):
            if classes and any(prefix + kind in kinds for kind in classes.kinds):
                self._classed.append(source)
                numbered += [(prefix + kind, rank) for kind, rank in classes.columns]
        self.kinds = [*self._single, *(kind for kind, _ in numbered)]
        self.names = [*self._single, *(f"{kind} {number}" for kind, number in numbered)]

    def columns(self, words: WordValues) -> list[list[str] | int]:
        """Each word's value, or for an affix its length, which is negative for a suffix."""
        columns: list[list[str] | int] = list(map(words.__getitem__, self._single))
        columns += [length if kind == "prefix" else -length for kind, length in self._affixes]
        for source in self._classed:
            assert self._classes
            by_column = zip(*map(self._classes.cells, words[source]), strict=True)
            columns += list(map(list, by_column)) or [[]] * len(self._classes.kinds)
        return columns

    def values(self, words: WordValues) -> Iterator[list[str]]:
        """The columns, with the affixes cut. A form has none that is longer than it."""
        for kind, column in zip(self.kinds, self.columns(words), strict=True):
            if isinstance(column, int):
                length, part = abs(column), affix(kind, abs(column))
                yield [form[part] if len(form) >= length else "" for form in words["form"]]
            else:
                yield column


def number_items(
    words: Words, vocabulary: Vocabulary, kinds: Iterable[str], classes: ClassTable | None = None
) -> dict[str, np.ndarray]:
    """Add the words' items to an open vocabulary: those of `kinds`, of the input's columns, of the
    vocabulary's affixes and of `classes`. Returns, by column, each word's item or -1."""
    class_kinds = kinds_from(CLASS_TABLE) if words.segments else TABLE_KINDS
    kinds = [*kinds, *filter(is_column, words.given), *class_kinds]
    table = WordColumns(kinds, vocabulary.affixes, classes)
    columns = table.values(words.by_kind)
    return dict(zip(table.names, map(vocabulary.numbers, table.kinds, columns), strict=True))


class Tables(NamedTuple):
    """What a Lexicon looks words up in, as plain data that the cache can keep.

    Each vocabulary has its own range of numbers, its `Share`. Numbers are packed as int32, so that
    joining bytes lists them.
    """

    items: dict[str, RowMap]
    """By kind and value, the item's number in each vocabulary that has it."""
    affixes: dict[str, list[int]]
    """The lengths of the prefixes, and of the suffixes, among those."""
    token: bytes
    """What every word starts with: NEXT_WORD, and each vocabulary's number for any token."""
    classes: tuple[list[str], Mapping[str, str]] | None
    """The fields of a ClassTable."""
    lists: dict[str, tuple[list[bytes], Mapping[str, str]]]
    """The learned lists of each unit: the items of each list, and the rows of their WordTable."""
    spellings: Mapping[str, str] | None
    """The book's usual spellings, by their lower case."""
    edge: bytes
    """The items of a sentence's edge."""
    list_numbers: dict[str, dict[str, int]]
    """By unit and name, a learned list's number in its WordTable."""
    known: RowMap | None = None
    """The outlines and the items of the words that were looked up beforehand."""


class TableBuilder:
    def __init__(self) -> None:
        # In the order of the kinds' table, which is then the order of a word's items.
        self._items: dict[str, dict[str, bytes]] = {kind: {} for kind in _WORD_KINDS}
        self._firsts: list[int] = []
        self._size = 0
        self._items_of_list: dict[str, bytes] = {}

    def add(
        self,
        vocabulary: Vocabulary,
        lists: Mapping[str, str] | None = None,
        kinds: Collection[str] | None = None,
    ) -> Share:
        """Take in a vocabulary's items, or only those of some `kinds`, and its items for the
        learned lists among `lists`."""
        first, self._size = self._size, self._size + len(vocabulary)
        self._firsts.append(first)
        for kind in vocabulary.kinds() if kinds is None else kinds:
            if kind in self._items or is_column(kind):
                table, own = self._items.setdefault(kind, {}), vocabulary.of_kind(kind)
                packed = (np.fromiter(own.values(), np.int32) + first).view("V4").tolist()
                earlier = {value: table[value] for value in table.keys() & own.keys()}
                table.update(zip(own, packed, strict=True))
                table.update({value: cell + table[value] for value, cell in earlier.items()})
        for name, text in (lists or {}).items():
            if unit_of(text):
                numbers = vocabulary.parts("list", [name]).ravel().tolist()
                items = b"".join(_pack(first + number) for number in numbers if number >= 0)
                self._items_of_list[text] = self._items_of_list.get(text, b"") + items
        return Share(first, self._size)

    def finish(self, classes: ClassTable | None, lists: Mapping[str, str]) -> Tables:
        """`lists` are the book's, some of which say which words it knows."""
        learned = dict(self._learned_lists(lists))
        return Tables(
            {kind: RowMap.of(table) for kind, table in self._items.items() if table},
            {kind: sorted(set(map(len, self._items[kind]))) for kind in kinds_from(AFFIX)},
            self._word_with(ANY),
            (list(classes.kinds), classes.rows) if classes else None,
            {
                unit: (list(items.values()), WordTable.of(list(items)).rows)
                for unit, items in learned.items()
            },
            spellings_in(lists),
            self._word_with(START, END),
            {
                unit: {
                    name: list(items).index(text) for name, text in lists.items() if text in items
                }
                for unit, items in learned.items()
            },
        )

    def _word_with(self, *items: int) -> bytes:
        numbers = (first + item for first in self._firsts for item in items)
        return b"".join(map(_pack, (NEXT_WORD, *numbers)))

    def _learned_lists(self, lists: Mapping[str, str]) -> Iterator[tuple[str, dict[str, bytes]]]:
        """For each unit, the items of each list, by its text. A list that makes words known counts
        even if no rule tests it."""
        items = dict.fromkeys(filter(knows_words, lists.values()), b"")
        items |= {text: tested for text, tested in self._items_of_list.items() if tested}
        for unit in UNITS:
            of_unit = {text: tested for text, tested in items.items() if unit_of(text) == unit}
            if any(of_unit.values()):
                yield unit, of_unit


class Lexicon:
    """Gives words the items of its tables. It works out only the kinds that those have."""

    def __init__(self, tables: Tables, language: str) -> None:
        self.tables, self._language, self.spellings = tables, language, tables.spellings
        self._met = BoundedCache[Any, bytes]({"": tables.edge})

    def items(self, words: Words) -> np.ndarray:
        """The items of a batch's words, end to end."""
        keys = words.keys
        rows = list(map(self._met.get, keys, repeat(b"")))
        if self.tables.known and not words.given:
            known = self.tables.known.get
            rows = [
                row or known(form)[4 * OUTLINE_WIDTH :]
                for row, form in zip(rows, words.forms, strict=True)
            ]
        if not all(rows):
            new = [word for word, row in enumerate(rows) if not row]
            given = {kind: [words.by_kind[kind][i] for i in new] for kind in ("form", *words.given)}
            found = self.look_up(WordValues(self._language, given))
            for word, row in zip(new, found, strict=True):
                rows[word] = self._met.keep(keys[word], row)
        return np.frombuffer(b"".join(rows), np.int32)

    def look_up(self, words: WordValues) -> list[bytes]:
        """For each word, NEXT_WORD and the numbers of its items. Nothing is remembered. For plain
        words, `words` is `WordValues(language, {"form": forms})`."""
        columns, finder = self._columns
        rows = finder.of(words["form"], columns.columns(words))
        for source, items_of in self._many_valued:
            rows = list(map(add, rows, items_of(words[source])))
        return rows

    @cached_property
    def _items(self) -> dict[str, RowMap]:
        """Chinese words are simplified, so the values that rules spell must be too."""
        items = dict(self.tables.items)
        for kind, table in items.items():
            if self._language == "zh" and kind_named(kind).quotes_spelling:
                spelled = by_compared_form(table).items()
                items[kind] = RowMap.of(
                    {value: b"".join(map(table.get, ways)) for value, ways in spelled}
                )
        return items

    @cached_property
    def _columns(self) -> tuple[WordColumns, WordItemFinder]:
        """The columns that hold any of the items, and what looks them up."""
        items, classes = self._items, self.tables.classes
        columns = WordColumns(items, self.tables.affixes, ClassTable(*classes) if classes else None)
        tables = [items.get(kind) or RowMap.of({}) for kind in columns.kinds]
        return columns, WordItemFinder(self.tables.token, tables)

    @cached_property
    def _many_valued(self) -> list[tuple[str, _ItemsOfEach]]:
        """A word may match any number of expressions, and be in any number of learned lists. For
        each such group, the kind of value that it reads, and what gives those values' items."""
        groups = []
        if by_source := self._items.get("regex"):
            groups.append(("form", _expression_items(by_source)))
        for unit, (by_list, rows) in self.tables.lists.items():
            source = "word" if self._language == "zh" and unit == WORDS else "form"
            groups.append((source, _list_items(by_list, WordTable(rows))))
        return groups


def _expression_items(by_source: RowMap) -> _ItemsOfEach:
    matching = Expressions({source: by_source.get(source) for source in by_source}).matching
    return lambda forms: map(b"".join, map(matching, forms))


def _list_items(by_list: Sequence[bytes], table: WordTable) -> _ItemsOfEach:
    items_of = Memo[str, bytes](lambda row: b"".join(map(by_list.__getitem__, lists_in_row(row))))
    return lambda forms: map(items_of.__getitem__, map(table.finder.row_of, forms))


class WordItems:
    """The lexicon of a single vocabulary, for mining and other work on one batch."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        lists: Mapping[str, str] | None = None,
        classes: ClassTable | None = None,
        kinds: Collection[str] | None = None,
    ) -> None:
        """The arguments are as for `TableBuilder.add`."""
        learned = {name: text for name, text in (lists or {}).items() if unit_of(text)}
        builder = TableBuilder()
        builder.add(vocabulary, learned, kinds)
        self._tables = builder.finish(classes, learned)

    def of(self, words: Words) -> Ragged:
        """Each word's items. The values that the words have worked out stay with them."""
        _, *rows = Lexicon(self._tables, words.language).look_up(words.by_kind)
        numbers = np.frombuffer(b"".join([self._tables.edge, *rows]), np.int32)
        starts = np.append(np.flatnonzero(numbers == NEXT_WORD), len(numbers))
        return Ragged(starts - np.arange(len(starts)), numbers[numbers != NEXT_WORD])
