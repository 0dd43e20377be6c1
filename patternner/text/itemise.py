"""From an analysed batch to the items that rules test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patternner.kernels import findings
from patternner.kernels.context import (
    RELATIVE_COUNT,
    RELATIVES,
    Layout,
    context_of,
)
from patternner.kernels.itemise import FIXED_ITEMS, Reader, Wanted, in_context
from patternner.kernels.items import Items
from patternner.kernels.ragged import ints, side_by_side
from patternner.text import chinese
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.kinds import TABLE_KINDS
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.wordlists import WordLists
from patternner.text.words import AFFIX_KINDS, SPELLING_KINDS

WORD_KINDS = (*SPELLING_KINDS, *chinese.KINDS)
CONTEXT_KINDS = ("run", "doc", *RELATIVES)
ITEM_KINDS = (
    *WORD_KINDS,
    *AFFIX_KINDS,
    *TABLE_KINDS,
    *(f"word.{kind}" for kind in TABLE_KINDS),
    *("run", "doc", "sentence", "within", "inner", "by", "chunk"),
    *findings.KINDS,
)
"""The tests that are written `kind:value`."""


def wanted_by(vocabulary: Vocabulary, lists: WordLists, *, chunks: bool = True) -> Wanted:
    in_list = vocabulary.parts("list", list(lists.texts))
    fixed = np.full((len(FIXED_ITEMS), max(map(len, FIXED_ITEMS.values())) + 1), -1, np.int32)
    for row, (name, values) in zip(fixed, FIXED_ITEMS.items(), strict=True):
        if chunks or not name.startswith("chunk"):
            row[: len(values)] = vocabulary.numbers(name.split()[0], values)
    links = np.empty((0, RELATIVE_COUNT), np.int32)
    if any(map(vocabulary.wants, CONTEXT_KINDS)):
        links = vocabulary.link_table(RELATIVES)
    return Wanted(fixed, in_list, lists.trie, links)


def reader_of(vocabulary: Vocabulary, lists: WordLists, tables: TableBuilder) -> Reader:
    return Reader(
        tables.add(vocabulary, lists.texts),
        tables.add(lists.vocabulary),
        wanted_by(vocabulary, lists),
    )


@dataclass(frozen=True)
class Itemised:
    items: Items
    by_word: dict[str, np.ndarray]
    by_position: dict[str, np.ndarray]
    """The kinds of which a token has at most one item, as columns that the miner can climb."""


def itemise(
    analysis: Analysis,
    vocabulary: Vocabulary,
    lists: WordLists,
    classes: ClassTable | None,
    kinds: tuple[str, ...] = WORD_KINDS,
    lent_columns: Sequence[str] = (),
) -> Itemised:
    """A closed vocabulary gets the items that it knows. An open one gets those of `kinds`, and
    takes from related tokens the `lent_columns` of `by_word`."""
    words, layout = analysis.words, analysis.layout
    by_word = words.columns(vocabulary, kinds)
    if classes:
        by_word |= classes.columns(words, vocabulary)
    chunks = vocabulary.closed or "chunk" in kinds
    wanted = wanted_by(vocabulary, lists, chunks=chunks)
    if lent := [column for name, column in by_word.items() if name in lent_columns]:
        _lend(np.array(lent), layout, vocabulary)
        wanted = wanted._replace(links=vocabulary.link_table(RELATIVES))
    tags = analysis.tags if needs_tags(vocabulary) else np.full_like(words.at, -1)
    of_word = item_rows(list(by_word.values()), len(words))
    if lists_of_words(lists.texts):
        of_word = side_by_side(of_word, lists.learned(words, vocabulary))
    items, columns, _ = in_context(layout, tags, of_word, lists.listed(words), wanted)
    named = zip(FIXED_ITEMS, columns, strict=False)
    by_position = {name: own for name, own in named if chunks or not name.startswith("chunk")}
    return Itemised(items, by_word, by_position)


def needs_tags(vocabulary: Vocabulary) -> bool:
    return vocabulary.wants("tag") or vocabulary.wants("chunk")


def _lend(lent: np.ndarray, layout: Layout, vocabulary: Vocabulary) -> None:
    """Number the items that some token can borrow. `lent` has a column for each word."""
    sources, relatives = np.divmod(context_of(layout, True).related.values, RELATIVE_COUNT)
    for number, relative in enumerate(RELATIVES):
        offered = np.unique(lent[:, np.unique(layout.words[sources[relatives == number]])])
        vocabulary.numbers(relative, [vocabulary.items[i] for i in ints(offered) if i >= 0])
