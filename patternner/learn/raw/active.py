"""`ActiveLearner`, which asks about raw text and mines a book from the answers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from patternner.document import Document
from patternner.learn.api import CorpusSource, documents_of, language_of, mine
from patternner.learn.raw.labelling import Labelling
from patternner.learn.raw.questions import (
    NameSuggestion,
    doubtful_names,
    doubtful_sentences,
    tagged_sentences,
)
from patternner.learn.raw.seeds import Seeds, seeds_of
from patternner.learn.raw.text import RawText, name_key
from patternner.learn.raw.training import are_enough, raw_passages
from patternner.rulebook import RuleBook
from patternner.text.analysis import Analyser
from patternner.text.pack import Pack, pack_language


class ActiveLearner:
    """It keeps no answers: each call is given the `seeds` and the `annotated` sentences so far, and
    threads may share it. A `book` is optional, and adds its own doubts to the suggestions."""

    def __init__(
        self, texts: CorpusSource, language: str | None = None, pack: Path | str | None = None
    ) -> None:
        language = language or pack_language(pack)
        self.documents = documents_of(texts, language)
        self.language = language_of(self.documents, language, ())
        self._pack_folder, self.pack = pack, Pack.chosen(pack, self.language)
        self._passages = raw_passages(self.documents)
        self._analysed: tuple[list[Document], RawText] | None = None

    def suggest_names(
        self,
        count: int,
        seeds: Seeds | None = None,
        annotated: Iterable[Document] = (),
        *,
        skip: Iterable[str] = (),
        book: RuleBook | None = None,
    ) -> list[NameSuggestion]:
        """The names most worth asking about. None is among the seeds or in `skip`."""
        seeds = seeds_of(seeds, self.language)
        asked = set(map(name_key, (*seeds, *skip)))
        return list(islice(doubtful_names(self._labels(seeds, annotated, book), asked), count))

    def suggest_sentences(
        self,
        count: int,
        seeds: Seeds | None = None,
        annotated: Iterable[Document] = (),
        *,
        skip: Iterable[Document] = (),
        book: RuleBook | None = None,
    ) -> list[Document]:
        """The sentences most worth annotating, already tagged. None is annotated or in `skip`."""
        labels = self._labels(seeds, annotated, book)
        return list(islice(self._sentences(labels, doubtful_sentences(labels), skip), count))

    def random_sentences(
        self,
        count: int,
        seeds: Seeds | None = None,
        annotated: Iterable[Document] = (),
        *,
        skip: Iterable[Document] = (),
        book: RuleBook | None = None,
    ) -> list[Document]:
        """Sentences drawn evenly, in a fixed order. Once corrected, they measure a book fairly."""
        labels = self._labels(seeds, annotated, book)
        text = labels.text
        total = int(np.count_nonzero(text.document[text.edges[:-1] + 1] < labels.raw_count))
        order = np.random.default_rng(0).permutation(total).tolist()
        return list(islice(self._sentences(labels, order, skip), count))

    def first_book(self, annotated: Iterable[Document]) -> RuleBook | None:
        """A book with cues from the annotated sentences alone, if they are enough. It takes some
        seconds, and is the best `book` for choosing sentences: it errs where the seeds do not."""
        if not are_enough(annotated := list(annotated)):
            return None
        return mine(annotated, language=self.language, preset="cues", nested=False)

    def mine(
        self, seeds: Seeds | None = None, annotated: Iterable[Document] = (), **options: Any
    ) -> RuleBook:
        """Learn a book from the text and the answers. `options` are those of `patternner.mine`."""
        options.setdefault("language", self.language)
        options.setdefault("pack", self._pack_folder)
        return mine(list(annotated), raw=self.documents, seeds=seeds, **options)

    def _labels(
        self, seeds: Seeds | None, annotated: Iterable[Document], book: RuleBook | None
    ) -> Labelling:
        raw, annotated = [passage.document for passage in self._passages], list(annotated)
        if not (latest := self._analysed) or latest[0] != annotated:
            text = RawText([*raw, *annotated], Analyser(self.language, self.pack))
            self._analysed = latest = annotated, text
        findings = list(book.pipe(raw)) if book else []
        return Labelling(latest[1], len(raw), seeds_of(seeds, self.language), findings)

    def _sentences(
        self, labels: Labelling, order: Iterable[int], skip: Iterable[Document]
    ) -> Iterator[Document]:
        annotated: Sequence[Document] = labels.text.documents[labels.raw_count :]
        asked = {name_key(document.text) for document in (*annotated, *skip)}
        return tagged_sentences(labels, order, [passage.start for passage in self._passages], asked)
