"""A hidden Markov model, NLTK's, to set beside a rule book."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from patternner.document import Document, Entity, overlap_test
from patternner.errors import PatternnerError
from patternner.formats.columns.tags import parse_tag, spans
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.columns.word_labels import attach_arguments
from patternner.kernels.engine import short_shape
from patternner.text.batch import Splitter
from patternner.text.language import language_code
from patternner.text.pack import Pack

if TYPE_CHECKING:
    from nltk.tag.hmm import HiddenMarkovModelTagger

SMOOTHING = 0.01


SpansOf = Callable[[Document], Sequence[Entity]]
"""Gives the spans that one model learns."""


def _entities(document: Document) -> Sequence[Entity]:
    return document.entities


def _triggers(document: Document) -> list[Entity]:
    return [Entity(*event.trigger, event.type) for event in document.events]


def _arguments(document: Document) -> list[Entity]:
    return [Entity(a.start, a.end, a.role) for event in document.events for a in event.arguments]


class HiddenMarkovBaseline:
    """One first-order model over words for entities, one for triggers and one for arguments.

    A word that the corpus has once or never stands for its shape, and counts are smoothed by
    Lidstone's rule. An argument goes to a neighbouring trigger. It finds no relations.
    """

    def __init__(self, corpus: Sequence[Document], language: str) -> None:
        if not any(document.entities or document.events for document in corpus):
            raise PatternnerError(
                "the baseline's corpus has no entities or events to learn from. "
                "`patternner check` shows how it is read."
            )
        # Unlike a rule book's splitter, this keeps the given words of Chinese too.
        self._splitter = Splitter(Pack.of(code := language_code(language)).conventions(), code)
        texts = self._split(corpus)
        counts = Counter(word for text in texts for word in text.words)
        self._known = {word for word, count in counts.items() if count > 1}
        self._symbols = {self._symbol(word) for word in counts} | {""}
        self._taggers = {
            spans_of: self._train(texts, spans_of)
            for spans_of in (_entities, _triggers, _arguments)
            if any(map(spans_of, corpus))
        }

    def predict(self, gold: Sequence[Document]) -> list[Document]:
        """Annotate documents as if they had no annotation."""
        bare = list(map(Document.unannotated, gold))
        predicted = []
        for document, text in zip(bare, self._split(bare), strict=True):
            entities, triggers, arguments = list[Entity](), list[Entity](), list[Entity]()
            for first, stop in text.sentences():
                entities += self._find(_entities, text, first, stop)
                if found := self._find(_triggers, text, first, stop):
                    triggers += found
                    arguments += self._find(_arguments, text, first, stop)
            events = attach_arguments(document.text, triggers, arguments)
            predicted.append(replace(document, entities=tuple(entities), events=events))
        return predicted

    def _split(self, documents: Sequence[Document]) -> list[TokenisedDocument]:
        return [
            TokenisedDocument(split, lambda *_: None)
            for split in self._splitter.with_tokens(documents)
        ]

    def _symbol(self, word: str) -> str:
        return word if word in self._known else f"shape {short_shape(word)}"

    def _observations(self, words: Sequence[str]) -> list[str]:
        """The empty symbol is a shape that the corpus lacks."""
        return [symbol if symbol in self._symbols else "" for symbol in map(self._symbol, words)]

    def _train(
        self, texts: Sequence[TokenisedDocument], spans_of: SpansOf
    ) -> "HiddenMarkovModelTagger":
        from nltk.probability import LidstoneProbDist
        from nltk.tag.hmm import HiddenMarkovModelTrainer

        sentences = []
        for text in texts:
            marked = replace(text.document, entities=tuple(spans_of(text.document)))
            tags = TokenisedDocument(marked, text.remark).iob2()
            pairs = list(zip(self._observations(text.words), tags, strict=True))
            is_unannotated = overlap_test(text.document.unannotated_passages)
            sentences += [
                pairs[first:stop]
                for first, stop in text.sentences()
                if not is_unannotated(text.starts[first], text.ends[stop - 1])
            ]
        states = sorted({tag for sentence in sentences for _, tag in sentence})
        trainer = HiddenMarkovModelTrainer(states, sorted(self._symbols))
        return trainer.train_supervised(
            sentences, lambda counts, bins: LidstoneProbDist(counts, SMOOTHING, bins)
        )

    def _find(
        self, spans_of: SpansOf, text: TokenisedDocument, first: int, stop: int
    ) -> list[Entity]:
        if spans_of not in self._taggers:
            return []
        tags = self._taggers[spans_of].best_path(self._observations(text.words[first:stop]))
        marked = ((token, parse_tag(tag)) for token, tag in enumerate(tags, first) if tag != "O")
        return [Entity(text.starts[i], text.ends[j], name) for i, j, name in spans(marked, set())]
