"""The word lists that a corpus teaches, for each of its layers."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain

import numpy as np

from patternner.book.word_lists import list_text
from patternner.errors import PatternnerError
from patternner.kernels.decode import Spans
from patternner.kernels.ragged import ints
from patternner.layers.gold import LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.evidence import Evidence
from patternner.learn.lists.names import NameListLearner
from patternner.learn.lists.pair_roles import pair_counts
from patternner.learn.lists.pairs import PairListLearner
from patternner.learn.lists.roles import LearnedList, lists_for
from patternner.learn.lists.words import CorpusWords, ListEntries, WordListLearner
from patternner.rules.layers import ENTITIES, RELATIONS, spec_of
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import (
    CHARACTERS,
    ENDING,
    SHAPE,
    SPELLINGS,
    UNITS,
    WORDS,
    first_line,
)
from patternner.text.vectors import Vectors
from patternner.text.wordlists import entries

FOLDS = 5
"""The corpus is cut into so many parts, and each is read with lists learned from the others."""


class LearnedLists:
    def __init__(self, corpus: Corpus, lessons: Mapping[str, LayerGold], *, names: bool) -> None:
        self._words, self._names = dict[str, list[WordListLearner]](), list[NameListLearner]()
        part, self._spellings = _parts(corpus), corpus.spellings
        self._privacy, self._has_names = corpus.privacy, names
        shipped = [set(entries(text)) for text in corpus.lists.values()]
        for layer, lesson in lessons.items():
            self._words[layer] = [
                _learner(lesson, unit, tokens, corpus.vectors, shipped, names=names)
                for unit, tokens in _units(corpus, part)
            ]
            if names and layer == ENTITIES:
                self._names.append(NameListLearner(corpus.analysis, *_of_all_levels(lesson), part))
        self.by_name: dict[str, LearnedList] = {
            each.name: each for learner in self._of(lessons) for each in learner.lists
        }
        for name in sorted({*self.by_name, USUAL_SPELLING} & corpus.lists.keys()):
            raise PatternnerError(f"mining learns a word list named @{name}. Rename your own.")

    def added_to(self, evidence: Evidence, layers: Collection[str]) -> Evidence:
        """With the lists of some layers."""
        pairs = (pairs for each in self._of(layers) for pairs in each.evidence(evidence.vocabulary))
        of_words = {name for name, each in self.by_name.items() if each.unit in UNITS}
        return replace(evidence.adding(pairs), lists_of_words=of_words)

    def _of(self, layers: Collection[str]) -> list[WordListLearner | NameListLearner]:
        of_words = [each for layer in layers for each in self._words.get(layer, ())]
        return [*of_words, *self._names * (ENTITIES in layers)]

    def texts(self, wanted: Container[str]) -> dict[str, str]:
        """Of the lists that are wanted, and of those that say which words are known."""
        found: dict[str, ListEntries] = {}
        for learner in chain.from_iterable(self._words.values()):
            if any(each.name in wanted for each in learner.lists):
                names = {
                    each.name for each in learner.lists if each.name in wanted or each.knows_words
                }
                found |= {
                    name: self._guarded(each) for name, each in learner.entries(names).items()
                }
        for each in self._names:
            found |= {
                name: ListEntries([], names)
                for name, names in each.entries().items()
                if name in wanted
            }
        texts = {
            name: list_text(self.by_name[name].header(), *found[name]) for name in sorted(found)
        }
        if self._spellings:
            meaning = "is read so in a sentence that is all in capitals or all in lower case"
            texts[USUAL_SPELLING] = list_text([first_line(SPELLINGS, meaning)], *self._spellings)
        return texts

    def _guarded(self, entries: ListEntries) -> ListEntries:
        """An ending that several words share may still be all of a name or a number."""
        public, private = entries
        first = len(public)
        while first and public[first - 1].startswith(SHAPE):
            first -= 1
        telling = [
            key for key in public[first:] if self._privacy.is_telling(key.partition(ENDING)[2])
        ]
        endings = (key for key in public[first:] if key not in telling)
        return ListEntries([*public[:first], *endings], private + telling * self._has_names)


def _learner(
    lesson: LayerGold,
    unit: str,
    tokens: CorpusWords,
    vectors: Vectors | None,
    shipped: Sequence[Set[str]],
    *,
    names: bool,
) -> WordListLearner:
    layer, frames, ((spans, columns), *_) = lesson
    if layer == RELATIONS:
        counts = pair_counts(lesson, len(tokens.at))
        return PairListLearner(tokens, *counts, columns.types, unit, vectors, shipped, names=names)
    lists = lists_for(columns.types, spec_of(layer).noun, unit)
    return WordListLearner(tokens, frames.outward(spans), lists, vectors, shipped, names=names)


def _parts(corpus: Corpus) -> np.ndarray:
    """That of each position. A document is cut only if it is longer than a part."""
    batch = corpus.analysis.batch
    size, firsts = len(batch.words), batch.edges[:-1]
    document = batch.document_numbers(firsts + 1)
    starts = firsts[np.searchsorted(document, document)]
    ends = batch.edges[np.searchsorted(document, document, "right")]
    place = np.where((ends - starts) * FOLDS > size, firsts, (starts + ends) // 2)
    return np.append(0, np.repeat(place.astype(np.int64) * FOLDS // size, np.diff(batch.edges)))


def _units(corpus: Corpus, part: np.ndarray) -> Iterator[tuple[str, CorpusWords]]:
    words = corpus.analysis.words
    units = (
        {WORDS: words.segments.words, CHARACTERS: words.forms}
        if words.segments
        else {WORDS: words.forms}
    )
    for unit, spellings in units.items():
        numbers: dict[str, int] = {}
        form = ints([numbers.setdefault(spelling, len(numbers)) for spelling in spellings])
        hidden = np.bincount(form, corpus.private_words)
        # A character of some ordinary word gives no name away, but `412` is one token too.
        is_piece = np.array([unit == CHARACTERS and len(spelling) == 1 for spelling in numbers])
        is_private = np.where(is_piece, hidden == np.bincount(form), hidden > 0)
        if words.segments and corpus.vectors:
            # jieba takes any lone character for a word, but one that the pack lacks is rare.
            rows = corpus.vectors.rows
            is_private |= [
                len(each) == 1 and each.isalpha() and each not in rows for each in numbers
            ]
        yield unit, CorpusWords(list(numbers), form[words.at], part, is_private)


def _of_all_levels(lesson: LayerGold) -> tuple[Spans, list[str]]:
    types = sorted({name for level in lesson.levels for name in level.columns.types})
    parts = [
        spans._replace(
            state=ints([0, *(types.index(name) + 1 for name in columns.types)])[spans.state]
        )
        for spans, columns in lesson.levels
    ]
    return Spans.joined(parts), types
