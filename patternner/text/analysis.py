"""Analyse documents into sentences, tokens, distinct words and parts of speech."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from patternner.arrays.layout import Layout
from patternner.arrays.ragged import ints, ranges
from patternner.document import Document
from patternner.kernels.engine import caseless_sentences
from patternner.lazy import np
from patternner.settings import Settings
from patternner.text.batch import Batch, Splitter
from patternner.text.casing import Respeller
from patternner.text.cells import given_values
from patternner.text.pack import TAGGER, Pack
from patternner.text.places import TAGS
from patternner.text.words import Words

if TYPE_CHECKING:
    from patternner.text.tagger import Tagger


@dataclass
class Analysis:
    """A batch of documents and its words. Tags and lemmas are worked out when first needed."""

    batch: Batch
    words: Words
    analyser: Analyser
    known_tags: np.ndarray | None = None
    """The input's or jieba's, or the tagger's once it has run."""

    @property
    def tags(self) -> np.ndarray:
        """An index into TAGS for each position; -1 at edges, and where there is no tagger."""
        if self.known_tags is None:
            tagger, edges = self.analyser.tagger, self.batch.edges
            untagged = np.full(len(self.words.at), -1, np.int32)
            self.known_tags = tagger.tag(self.words, edges) if tagger else untagged
        return self.known_tags

    @property
    def layout(self) -> Layout:
        batch, words = self.batch, self.words
        written = words.at if words.written is None else words.written
        return Layout(
            batch.edges, words.at, words.outlines, batch.starts, batch.ends, batch.origins, written
        )

    @property
    def has_plain_words(self) -> bool:
        """Whether a word is only its form: not Chinese, and with no given lemma or cell."""
        return not self.words.given

    def in_usual_case(self, spellings: Mapping[str, str] | None) -> Analysis:
        """With a book's usual `spellings` in the sentences that have only one case."""
        if spellings is None or not self.has_plain_words:
            return self
        if not len(caseless := caseless_sentences(self.layout)):
            return self
        respell, forms = Respeller(spellings, self.analyser.language).respell, self.words.forms
        firsts, pasts = self.batch.edges[caseless] + 1, self.batch.edges[caseless + 1]
        positions = ranges(firsts, pasts - firsts)
        sentences = map(self.words.at.__getitem__, map(slice, firsts, pasts))
        written = ([forms[word] for word in sentence.tolist()] for sentence in sentences)
        usual = list(chain.from_iterable(map(respell, written)))
        outlines = self.analyser.splitter.outlines
        return replace(self, words=self.words.with_spellings(positions, usual, outlines))

    def as_written(self) -> Analysis:
        """What a hand-written grammar sees. The tags stay those of the usual spellings."""
        if self.words.written is None:
            return self
        words = copy(self.words)
        words.at, words.written = self.words.written, None
        return replace(self, words=words, known_tags=self.tags)


class Analyser:
    """Analyses text in one language, as one book reads it."""

    def __init__(
        self, language: str, pack: Pack | None = None, settings: Settings | None = None
    ) -> None:
        """`pack` defaults to the one that ships for the language, which need not exist."""
        settings = settings or Settings()
        self.given_tags, self.settings = settings.given_tags, settings
        self.language, self.pack = language, pack or Pack.of(language)
        self.conventions = replace(
            self.pack.conventions(), split_hyphens=bool(settings.split_hyphens)
        )
        # A template counts rows, so under one even Chinese keeps the tokens that it came with.
        keep_tokens = language != "zh" or bool(settings.features)
        self.splitter = Splitter(self.conventions, language, keep_tokens=keep_tokens)

    @property
    def needs_only_forms(self) -> bool:
        """Whether all that a book reads of a word follows from its spelling."""
        return self.language != "zh" and not (
            self.given_tags or self.settings.features or self.settings.columns
        )

    @cached_property
    def tagger(self) -> Tagger | None:
        from patternner.text.tagger import Tagger  # a plan has its own copy of the weights

        return Tagger.load(self.pack) if TAGGER in self.pack.files else None

    def analyse(self, documents: Sequence[Document], *, around_entities: bool = False) -> Analysis:
        batch = self.splitter.split(documents, around_entities=around_entities)
        given = given_values(documents, batch, self.settings)
        tag_names = given.pop("tag", None)
        words, tags = Words(batch, self.language, given), None
        if tag_names:
            tags = _tag_numbers(tag_names)
        elif words.segments:
            tags = _tag_numbers(["", *words.segments.universal_tags()[1:]])[words.at]
        return Analysis(batch, words, self, tags)


def _tag_numbers(names: Sequence[str]) -> np.ndarray:
    numbers = {tag: number for number, tag in enumerate(TAGS)}
    return ints([numbers.get(name, -1) for name in names])
