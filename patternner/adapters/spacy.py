"""A rule book as a component of a spaCy pipeline.

spaCy imports this module whenever it builds any pipeline, so the engine is imported on first use.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example
from spacy.util import filter_spans, minibatch

import patternner

if TYPE_CHECKING:
    from patternner import Document, Entity, RuleBook


@Language.factory(
    "patternner",
    assigns=["doc.ents", "doc.spans", "token.ent_type", "token.ent_iob"],
    default_config={
        "book": None,
        "min_score": 0.0,
        "overwrite_ents": False,
        "spans_key": "patternner",
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    book: str | None,
    min_score: float,
    overwrite_ents: bool,
    spans_key: str,
) -> "EntityComponent":
    """`book` is a folder or a language. It defaults to the book that ships for the pipeline's."""
    return EntityComponent(book or nlp.lang, min_score, overwrite_ents, spans_key)


class EntityComponent:
    """Adds the outermost entities to `doc.ents`, and puts all in `doc.spans[spans_key]`."""

    def __init__(self, source: str, min_score: float, overwrite_ents: bool, spans_key: str) -> None:
        self.source, self.min_score = source, min_score
        self.overwrite_ents, self.spans_key = overwrite_ents, spans_key

    @cached_property
    def book(self) -> "RuleBook":
        """It can be assigned. It is opened late, as a saved pipeline brings its own copy."""
        return patternner.load(self.source)

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until the book is open: `spacy.load` asks before it hands over the saved copy."""
        if "book" not in vars(self):
            return ()
        return tuple(filter(None, self.book.annotator.plan.entities.types))

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            given = list(map(self._document, batch))
            found = self.book.pipe(given, min_score=self.min_score)
            for doc, before, after in zip(batch, given, found, strict=True):
                kept = set(before.entities)
                self._mark(doc, [entity for entity in after.entities if entity not in kept])
                yield doc

    def _kept(self, doc: Doc) -> tuple[Span, ...]:
        """The entities of earlier components that stay."""
        return () if self.overwrite_ents else doc.ents

    def _document(self, doc: Doc) -> "Document":
        """A book splits the text as it did when it learned, unless it learned from given tags."""
        from patternner.formats.tools.docbin import tokens_of

        tokens = tokens_of(doc) if self.book.settings.given_tags else None
        if tokens and len(tokens.starts) and not (tokens.lemmas and tokens.tags):
            raise patternner.PatternnerError(
                "this book was mined with --given-tags, so it needs `token.lemma_` and "
                "`token.pos_`. Add it to the pipeline after the components that set them."
            )
        kept = (patternner.Entity(e.start_char, e.end_char, e.label_) for e in self._kept(doc))
        return patternner.Document(doc.text, tuple(kept), tokens=tokens)

    def _mark(self, doc: Doc, entities: list["Entity"]) -> None:
        spans = [
            doc.char_span(e.start, e.end, e.type, e.ref or 0, alignment_mode="expand")
            for e in entities
        ]
        scores = {"scores": [entity.score for entity in entities]}
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=scores, spans=spans)
        doc.ents = [*self._kept(doc), *filter_spans(spans)]

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        self.book.save(path)

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        self.book = patternner.load(Path(path).absolute())
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from patternner.adapters.archive import zip_book

        return zip_book(self.book)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        from patternner.adapters.archive import unzip_book

        self.book = unzip_book(data)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"book": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.from_bytes(state["book"])
