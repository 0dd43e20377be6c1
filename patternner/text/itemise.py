"""Give each token of an analysed batch the items that rules test.

The lexicon gives the items of its word. Here those of its place are added: its tag, its word
lists' entries, and what its sentence and its document say of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patternner.arrays.itemise import Reader, Wanted, in_context
from patternner.arrays.items import Items
from patternner.arrays.layout import Layout, related_positions
from patternner.arrays.ragged import distinct, ints, side_by_side
from patternner.kernels.engine import RELATIVE_COUNT
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.kinds import KINDS, SEGMENT, SPELLING, kinds_from
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder, WordItems, number_items
from patternner.text.places import (
    FINDING_KINDS,
    FIXED_ITEMS,
    LEADING_TAGS,
    NOTHING,
    PHRASES,
    RELATIVES,
    TAGS,
)
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.wordlists import WordLists

WORD_KINDS = tuple(kind for kind in kinds_from(SPELLING, SEGMENT) if KINDS[kind].is_named)
"""The kinds that rules can test, and of which a word has at most one item."""
_NEED_CONTEXT = ("run", "doc", *RELATIVES)
_PHRASE_NUMBERS = {tag: number for number, tags in enumerate(PHRASES.values()) for tag in tags}
_PHRASE_OF_TAG = ints([_PHRASE_NUMBERS.get(tag, -1) for tag in ("", *TAGS)])
_LEADS = ints([tag in LEADING_TAGS for tag in ("", *TAGS)])


@dataclass(frozen=True)
class Itemised:
    """A batch's items. For the miner, the kinds of which a token has at most one item are also
    given as columns, with that item or -1."""

    items: Items
    by_word: dict[str, np.ndarray]
    """A closed vocabulary gets none of these."""
    by_position: dict[str, np.ndarray]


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
    by_word = {} if vocabulary.closed else number_items(words, vocabulary, kinds, classes)
    has_chunks = vocabulary.closed or "chunk" in kinds
    wanted = _wanted_by(vocabulary, lists, has_chunks=has_chunks)
    if lent := [column for name, column in by_word.items() if name in lent_columns]:
        _number_borrowed_items(np.array(lent), layout, vocabulary)
        wanted = wanted._replace(links=vocabulary.link_table(RELATIVES))
    if vocabulary.closed:
        of_word = WordItems(vocabulary, lists.texts, classes).of(words)
    else:
        of_word = item_rows(list(by_word.values()), len(words))
        if lists_of_words(lists.texts):
            in_lists = WordItems(vocabulary, lists.texts, kinds=()).of(words)
            of_word = distinct(side_by_side(of_word, in_lists), len(vocabulary))
    tags = analysis.tags if needs_tags(vocabulary) else np.full_like(words.at, -1)
    items, columns = in_context(layout, tags, of_word, lists.listed(words), wanted)
    by_position = {
        name: column
        for name, column in zip(FIXED_ITEMS, columns, strict=False)
        if has_chunks or not name.startswith("chunk")
    }
    return Itemised(items, by_word, by_position)


def reader_of(vocabulary: Vocabulary, lists: WordLists, tables: TableBuilder) -> Reader:
    """What lets a kernel do the work of `itemise` for a closed vocabulary, which joins `tables`."""
    words, entry_words = tables.add(vocabulary, lists.texts), tables.add(lists.vocabulary)
    return Reader(words, entry_words, _wanted_by(vocabulary, lists))


def needs_tags(vocabulary: Vocabulary) -> bool:
    return vocabulary.wants("tag") or vocabulary.wants("chunk")


def wanted_items(vocabulary: Vocabulary, types: Sequence[str]) -> np.ndarray:
    """(FINDING_KINDS, states): the vocabulary's tests of what a first pass found, or -1. There
    are no rows if it has none."""
    states = [NOTHING, *types]
    table = np.stack([vocabulary.numbers(kind, states) for kind in FINDING_KINDS])
    return table if (table >= 0).any() else table[:0]


def _wanted_by(vocabulary: Vocabulary, lists: WordLists, *, has_chunks: bool = True) -> Wanted:
    in_list = vocabulary.parts("list", list(lists.texts))
    fixed = np.full((len(FIXED_ITEMS), 1 + max(map(len, FIXED_ITEMS.values()))), -1, np.int32)
    for row, (name, values) in zip(fixed, FIXED_ITEMS.items(), strict=True):
        kind = name.split()[0]
        if has_chunks or kind != "chunk":
            row[1 : 1 + len(values)] = vocabulary.numbers(kind, values)
    links = np.empty((0, RELATIVE_COUNT), np.int32)
    if any(map(vocabulary.wants, _NEED_CONTEXT)):
        links = vocabulary.link_table(RELATIVES)
    return Wanted(fixed, _PHRASE_OF_TAG, _LEADS, in_list, lists.trie, links)


def _number_borrowed_items(lent: np.ndarray, layout: Layout, vocabulary: Vocabulary) -> None:
    """Number the items such as `doc.before:say` that some token has. `lent` has, in a column for
    each word, the items that related tokens may borrow."""
    sources, relatives = np.divmod(related_positions(layout).values, RELATIVE_COUNT)
    for number, relative in enumerate(RELATIVES):
        offered = np.unique(lent[:, np.unique(layout.words[sources[relatives == number]])])
        vocabulary.numbers(relative, [vocabulary.items[i] for i in ints(offered) if i >= 0])
