"""From an analysed batch to the items that rules test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patternner.engine.items import Items, word_items
from patternner.text import chinese
from patternner.text.analysis import Analysis
from patternner.text.chunks import chunk_columns
from patternner.text.classes import TABLE_KINDS, ClassTable
from patternner.text.context import RELATIONS, SENTENCE_CASES, Context, borrow
from patternner.text.tagger import TAGS
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.wordlists import Refs, WordLists
from patternner.text.words import AFFIX_KINDS, SPELLING_KINDS

WORD_KINDS = (*SPELLING_KINDS, *chinese.KINDS)
CONTEXT_KINDS = ("run", "doc", *RELATIONS)
ITEM_KINDS = (
    *WORD_KINDS,
    *AFFIX_KINDS,
    *TABLE_KINDS,
    *(f"word.{kind}" for kind in TABLE_KINDS),
    *("run", "doc", "sentence", "within", "inner", "by", "chunk"),
)
"""The tests that are written `kind:value`."""


@dataclass(frozen=True)
class Itemised:
    items: Items
    by_word: dict[str, np.ndarray]
    by_position: dict[str, np.ndarray]
    """The kinds of which a token has at most one item, as columns that the miner can climb."""
    refs: Refs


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
    words, edges = analysis.words, analysis.batch.edges
    by_word = words.columns(vocabulary, kinds)
    if classes:
        by_word |= classes.columns(words, vocabulary)
    of_word = item_rows(list(by_word.values()), len(words))
    by_position: dict[str, np.ndarray] = {}
    pairs, refs = lists.find(words, edges, vocabulary)
    if vocabulary.wants("tag"):
        by_position["tag"] = np.append(vocabulary.numbers("tag", TAGS), -1)[analysis.tags]
    if vocabulary.wants("chunk") and (vocabulary.closed or "chunk" in kinds):
        by_position.update(chunk_columns(analysis.tags, vocabulary))
    if vocabulary.wants("sentence"):
        cases = [words.in_uncased_sentence(edges), words.in_upper_case_sentence(edges)]
        items = vocabulary.numbers("sentence", SENTENCE_CASES).tolist()
        by_position["sentence"] = np.select(cases, items, -1)
    if any(map(vocabulary.wants, CONTEXT_KINDS)):
        context = Context(analysis)
        by_position["run"] = context.run_lengths(vocabulary)
        pairs += context.cases(vocabulary)
        lent = np.array([column for name, column in by_word.items() if name in lent_columns])
        for relation, related in context.related().items():
            if not vocabulary.closed:
                offered = np.unique(
                    lent.reshape(-1, len(words))[:, np.unique(words.at[related[1]])]
                )
                vocabulary.numbers(relation, [vocabulary.items[i] for i in offered if i >= 0])
            borrowed = of_word.renumbered(vocabulary.links(relation))
            pairs.append(borrow(related, words.at, borrowed, len(vocabulary)))
    pairs += [(np.flatnonzero(column >= 0), column[column >= 0]) for column in by_position.values()]
    return Itemised(word_items(edges, words.at, of_word).adding(pairs), by_word, by_position, refs)
