"""The items that a word has wherever it stands, for several vocabularies at once, kept from one
batch to the next. The tagger, the word lists, the grammars and the book each take their share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

import numpy as np

from patternner.kernels.itemise import NEXT_WORD, Share
from patternner.kernels.items import ANY, END, START
from patternner.text import chinese
from patternner.text.casing import spellings_in
from patternner.text.classes import ClassTable
from patternner.text.expressions import Expressions
from patternner.text.kinds import TABLE_KINDS, is_column
from patternner.text.learned_lists import UNITS, WORDS, WordTable, knows_words, unit_of
from patternner.text.memo import Memo
from patternner.text.simplified import COMPARED_KINDS, by_compared
from patternner.text.vocabulary import Vocabulary
from patternner.text.words import AFFIX_KINDS, DESCRIBED, Word, affix, describer

_KINDS = (*DESCRIBED, *AFFIX_KINDS, "regex", *TABLE_KINDS, *(f"word.{k}" for k in TABLE_KINDS))
_CELL = Struct("i").pack


class Tables(NamedTuple):
    """Items are runs of int32, so that joining bytes lists them."""

    items: dict[str, dict[str, bytes]]
    """By kind and value: the number that each vocabulary with the item has for it."""
    affixes: dict[str, list[int]]
    token: bytes
    classes: tuple[list[str], Mapping[str, str]] | None
    lists: dict[str, tuple[list[bytes], Mapping[str, str]]]
    """The learned lists of each unit: the items of each list, and the rows of their WordTable."""
    spellings: Mapping[str, str] | None
    """The book's usual ones."""
    known: dict[str, bytes]
    """The items of some words."""


class TableBuilder:
    def __init__(self) -> None:
        self._items: dict[str, dict[str, bytes]] = {kind: {} for kind in _KINDS}
        self._affixes = {kind: set[int]() for kind in AFFIX_KINDS}
        self._shares = [Share(0, 0)]
        self._learned: dict[str, bytes] = {}

    def add(self, vocabulary: Vocabulary, lists: Mapping[str, str] | None = None) -> Share:
        """The vocabulary must be closed. `lists` are those that it may test."""
        first = self._shares[-1].past
        for name, text in (lists or {}).items():
            if unit_of(text):
                numbers = vocabulary.parts("list", [name]).ravel().tolist()
                cells = b"".join(_CELL(first + number) for number in numbers if number >= 0)
                self._learned[text] = self._learned.get(text, b"") + cells
        for kind in filter(is_column, vocabulary.kinds()):
            self._items.setdefault(kind, {})
        for kind, table in self._items.items():
            for value, number in vocabulary.of_kind(kind).items():
                table[value] = table.get(value, b"") + _CELL(first + number)
        for kind, lengths in self._affixes.items():
            lengths.update(vocabulary.affix_lengths(kind))
        self._shares.append(Share(first, first + len(vocabulary)))
        return self._shares[-1]

    def finish(self, classes: ClassTable | None, lists: Mapping[str, str]) -> Tables:
        """`lists` are the book's, some of which say which words it knows."""

        def for_each(*items: int) -> bytes:
            return b"".join(_CELL(first + item) for first, _ in self._shares[1:] for item in items)

        affixes = {kind: sorted(lengths) for kind, lengths in self._affixes.items()}
        table = (list(classes.kinds), classes.rows) if classes else None
        edge = _CELL(NEXT_WORD) + for_each(START, END)
        learned = dict.fromkeys(filter(knows_words, lists.values()), b"")
        learned |= {text: cells for text, cells in self._learned.items() if cells}
        by_unit = {unit: [text for text in learned if unit_of(text) == unit] for unit in UNITS}
        tables = {
            unit: ([learned[text] for text in texts], WordTable.of(texts).rows)
            for unit, texts in by_unit.items()
            if any(learned[text] for text in texts)
        }
        token = _CELL(NEXT_WORD) + for_each(ANY)
        return Tables(self._items, affixes, token, table, tables, spellings_in(lists), {"": edge})


class Lexicon:
    def __init__(self, tables: Tables, language: str) -> None:
        self._tables, self._language, self.spellings = tables, language, tables.spellings
        self._words = Memo[Word, bytes](lambda word: self._look_up(word), tables.known)  # type: ignore[arg-type]

    def items(self, words: Sequence[Word]) -> np.ndarray:
        """For `share_of`. The first word is the edge."""
        rows = map(self._words.__getitem__, ["", *words[1:]])
        return np.frombuffer(b"".join(rows), np.int32)

    def knowing(self, forms: Iterable[str]) -> Tables:
        """The tables, with these words looked up beforehand."""
        known = {form: self._look_up(form) for form in forms} | self._tables.known
        return self._tables._replace(known=known)

    @cached_property
    def _look_up(self) -> Callable[[Word], bytes]:
        """Made when first needed, since it loads the dictionary."""
        items, lengths, token, table, lists, *_ = self._tables
        if self._language == "zh":
            items = items | {kind: _simplified(items[kind]) for kind in COMPARED_KINDS}
        describe, get, join = describer(self._language), dict.get, b"".join
        described = [items[kind] for kind in DESCRIBED]
        longest = max(max(own, default=0) for own in lengths.values())
        matching = Expressions(list(items["regex"])).matching if items["regex"] else None
        classes = ClassTable(*table) if table else None
        class_items, word_class_items = (
            [items[prefix + kind] for kind in (classes.kinds if classes else ())]
            for prefix in ("", "word.")
        )
        segment_word = DESCRIBED.index(chinese.KINDS[0])
        learned = [
            (cells, WordTable(rows), segment_word * (self._language == "zh" and unit == WORDS))
            for unit, (cells, rows) in lists.items()
        ]

        @cache
        def affixes(size: int) -> tuple[list[dict[str, bytes]], Callable[[str], Sequence[str]]]:
            """For a form of this size, the table of each affix, and what cuts them from it."""
            own = [(kind, n) for kind in AFFIX_KINDS for n in lengths[kind] if n <= size]
            parts = [affix(*pair) for pair in own] + [slice(0)] * 2  # so that it gives a tuple
            return [items[kind] for kind, _ in own], itemgetter(*parts)

        def look_up(word: Word) -> bytes:
            values = describe(word)
            form = values[0]
            tables, cut = affixes(min(len(form), longest))
            found = [token, *map(get, described, values), *map(get, tables, cut(form))]
            if not isinstance(word, str):
                found += (items[kind].get(value) for kind, value in word.cells if kind in items)
            if matching:
                found += map(items["regex"].get, matching(form))
            if classes:
                found += map(get, class_items, classes.cells(form))
                if len(values) > segment_word:
                    found += map(get, word_class_items, classes.cells(values[segment_word]))
            for cells, words, place in learned:
                found += map(cells.__getitem__, words.lists_of(values[place]))
            return join(filter(None, found))

        return look_up


def _simplified(table: Mapping[str, bytes]) -> dict[str, bytes]:
    groups = by_compared(table, "zh").items()
    return {spelling: b"".join(map(table.__getitem__, written)) for spelling, written in groups}
