"""All the word lists that are learned from a corpus, layer by layer."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.book.word_lists import list_text
from patternner.errors import PatternnerError
from patternner.kernels.engine import ENDING, SHAPE
from patternner.layers.gold import LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.evidence import Evidence
from patternner.learn.layer_methods import LayerMethod
from patternner.learn.lists.names import NameListLearner
from patternner.learn.lists.pairs import PairListLearner
from patternner.learn.lists.roles import lists_for
from patternner.learn.lists.words import CorpusWords, ListEntries, WordListLearner
from patternner.settings import Progress
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import CHARACTERS, SPELLINGS, UNITS, WORDS, first_line
from patternner.text.wordlists import entries

FOLDS = 5
"""The corpus is cut into so many parts, and each is read with lists learned from the others."""


class LearnedLists:
    """The lists as evidence while rules are learned, and then as the texts of a book."""

    def __init__(self, corpus: Corpus, methods: Sequence[LayerMethod], progress: Progress) -> None:
        progress("Learning word lists")
        self._corpus, self._part = corpus, _parts(corpus)
        self._shipped = [set(entries(text)) for text in corpus.inputs.lists.values()]
        self._learners = {
            method.gold.layer: list(self._learn(method.gold))
            for method in methods
            if method.has_lists
        }
        self.by_name = {
            learned.name: learned
            for learner in chain.from_iterable(self._learners.values())
            for learned in learner.lists
        }
        if taken := {*self.by_name, USUAL_SPELLING} & corpus.inputs.lists.keys():
            raise PatternnerError(f"mining learns a word list named @{min(taken)}. Rename yours.")

    def add_to(self, evidence: Evidence, layers: Collection[str]) -> Evidence:
        """The evidence with the items for the lists of some layers."""
        learners = (learner for layer in layers for learner in self._learners.get(layer, ()))
        items = chain.from_iterable(learner.evidence(evidence.vocabulary) for learner in learners)
        of_words = {name for name, learned in self.by_name.items() if learned.unit in UNITS}
        return replace(evidence, items=evidence.items.adding(items), lists_of_words=of_words)

    def texts(self, wanted: Container[str]) -> dict[str, str]:
        """Those of the lists that are wanted, and of the lists that these depend on."""
        found: dict[str, ListEntries] = {}
        for learner in chain.from_iterable(self._learners.values()):
            found |= learner.entries(wanted)
        texts = {
            name: list_text(self.by_name[name].header(), *self._hide_endings(found[name]))
            for name in sorted(found)
        }
        if spellings := self._corpus.spellings:
            meaning = "is read so in a sentence that is all in capitals or all in lower case"
            texts[USUAL_SPELLING] = list_text([first_line(SPELLINGS, meaning)], *spellings)
        return texts

    def _learn(self, gold: LayerGold) -> Iterator[WordListLearner | NameListLearner]:
        corpus, names = self._corpus, self._corpus.inputs.settings.names
        spans, columns = gold.levels[0]
        for unit, words in _words_by_unit(corpus, self._part):
            if gold.spec.is_link:
                yield PairListLearner(words, gold, unit, corpus.vectors, self._shipped, names=names)
            else:
                lists = lists_for(columns.types, gold.spec.noun, unit)
                yield WordListLearner(
                    words,
                    gold.frames.outward(spans),
                    lists,
                    corpus.vectors,
                    self._shipped,
                    names=names,
                )
        if names and not gold.spec.in_frames:
            yield NameListLearner(corpus.analysis, *_spans_of_all_levels(gold), self._part)

    def _hide_endings(self, entries: ListEntries) -> ListEntries:
        """An ending that several words share may still be all of a name or a number. Such endings
        go from the end of the public entries to the private ones."""
        public, private = entries
        first = len(public)
        while first and public[first - 1].startswith(SHAPE):
            first -= 1
        hidden = ListEntries(public[:first], list(private))
        for key in public[first:]:
            if not self._corpus.privacy.is_telling(key.partition(ENDING)[2]):
                hidden.public.append(key)
            elif self._corpus.inputs.settings.names:
                hidden.private.append(key)
        return hidden


def _parts(corpus: Corpus) -> np.ndarray:
    """The part that each position is in. A document is cut only if it is longer than a part."""
    batch = corpus.analysis.batch
    size, firsts = len(batch.words), batch.edges[:-1]
    document = batch.document_numbers(firsts + 1)
    starts = firsts[np.searchsorted(document, document)]
    ends = batch.edges[np.searchsorted(document, document, "right")]
    place = np.where((ends - starts) * FOLDS > size, firsts, (starts + ends) // 2)
    return np.append(0, np.repeat(place.astype(np.int64) * FOLDS // size, np.diff(batch.edges)))


def _words_by_unit(corpus: Corpus, part: np.ndarray) -> Iterator[tuple[str, CorpusWords]]:
    """The corpus as words and, if it is Chinese, as characters too."""
    words = corpus.analysis.words
    units = {WORDS: words.forms}
    if words.segments:
        units = {WORDS: words.segments.words, CHARACTERS: words.forms}
    for unit, spellings in units.items():
        numbers: dict[str, int] = {}
        form = ints([numbers.setdefault(spelling, len(numbers)) for spelling in spellings])
        hidden = np.bincount(form, corpus.private_words)
        # A character of some ordinary word gives no name away, but `412` is one token too.
        is_piece = np.array([unit == CHARACTERS and len(spelling) == 1 for spelling in numbers])
        is_private = np.where(is_piece, hidden == np.bincount(form), hidden > 0)
        if words.segments and corpus.vectors:
            # jieba takes any lone character for a word, but one that the pack lacks is rare.
            known = corpus.vectors.rows
            is_private |= [len(w) == 1 and w.isalpha() and w not in known for w in numbers]
        yield unit, CorpusWords(list(numbers), form[words.at], part, is_private)


def _spans_of_all_levels(gold: LayerGold) -> tuple[Spans, list[str]]:
    """With the types that their states now stand for."""
    types = sorted({name for level in gold.levels for name in level.columns.types})
    parts = []
    for spans, columns in gold.levels:
        new_states = ints([0, *(types.index(name) + 1 for name in columns.types)])
        parts.append(spans._replace(state=new_states[spans.state]))
    return Spans.joined(parts), types
