"""The entity finder: it runs an EntityPlan on documents.

One kernel call chooses the outermost entities of a batch. Python objects are made only for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from patternner.arrays.entities import EntityPlan, Workings
from patternner.arrays.nesting import Inner, inner_levels
from patternner.arrays.spans import Spans
from patternner.document import Document, Entity
from patternner.files.serialisation import Deferred
from patternner.kernels.engine import EntityKernel, TextReader
from patternner.lazy import np
from patternner.text.analysis import Analyser, Analysis
from patternner.text.excerpts import sure_part
from patternner.text.lexicon import Lexicon
from patternner.text.markup import joined, may_have_markup
from patternner.text.reader import text_reader

if TYPE_CHECKING:
    from patternner.layers.entities.after_book import AfterBook

EXCERPT_CHARACTERS = 450_000
"""A longer text is read in overlapping excerpts of this size, so that memory stays flat."""
_TEXT, _ENTITIES, _TOKENS = attrgetter("text"), attrgetter("entities"), attrgetter("tokens")


class Draft(NamedTuple):
    """A batch whose outermost entities are chosen, with all that led to them."""

    documents: Sequence[Document]
    analysis: Analysis
    listed: np.ndarray
    """The items that the lexicon gave for its distinct words."""
    entities: list[list[Entity]]
    """Those of each document, at all levels."""
    workings: Workings
    found: Spans
    probabilities: np.ndarray
    """The entities that weights chose: the decoder's, unless the joint search chose others."""


class EntityFinder:
    """Finds the entities of a book and of its grammars."""

    def __init__(self, plan: Deferred[EntityPlan], lexicon: Lexicon, analyser: Analyser) -> None:
        self._plan, self._lexicon, self.analyser = plan, lexicon, analyser
        self._has_ids = any(ids.lists for ids in plan.views.ids)
        self._reads_forms = analyser.needs_only_forms and not self._has_ids
        self._idle: list[tuple[EntityKernel, TextReader]] = []
        self.extend: Callable[[Document, Iterable[Entity]], Document] = Document.extended
        """Adds what was found to a document. Verdicts on names, and ids, come in here."""
        self.after_book: AfterBook | None = None

    @property
    def plan(self) -> EntityPlan:
        return self._plan.value

    def annotate(self, documents: Sequence[Document], min_score: float = 0.0) -> list[Document]:
        """Entities that the documents already have stay, and no new one overlaps them."""
        if self.after_book:
            return self.finish(self.draft(documents), min_score)
        if sum(map(len, map(_TEXT, documents))) <= 2 * EXCERPT_CHARACTERS:
            found = self._find(documents, min_score)
            return list(map(self.extend, documents, found))
        short = [document for document in documents if len(document.text) <= EXCERPT_CHARACTERS]
        rest = iter(self._find(short, min_score) if short else ())
        return [
            self.extend(
                document,
                next(rest)
                if len(document.text) <= EXCERPT_CHARACTERS
                else self._by_excerpts(document, min_score),
            )
            for document in documents
        ]

    def draft(self, documents: Sequence[Document]) -> Draft:
        """The first half of `annotate`, for whatever needs more than the entities."""
        return self._draft(documents, self._analyse(documents))

    def first_pass(self, analysis: Analysis) -> Spans:
        """What the book finds before it tests what else it found. That may be its only pass."""
        draft = self._draft([], analysis)
        return draft.workings.first_pass if len(self.plan.book.from_findings) else draft.found

    def with_outermost(self, draft: Draft, found: Spans, probabilities: np.ndarray) -> Draft:
        """The draft with other outermost entities in place of the decoder's."""
        found, probabilities = Spans.joined([found]), probabilities.astype(np.float64)
        with self._kernel() as kernel:
            kernel.revise(draft.analysis.layout, draft.workings, found, probabilities)
            entities = kernel.entities(0.0)
        return draft._replace(entities=entities, found=found, probabilities=probabilities)

    def finish(self, draft: Draft, min_score: float) -> list[Document]:
        """The second half of `annotate`."""
        annotated = self.by_book(draft, min_score)
        if not self.after_book:
            return annotated
        revised = self.after_book.revise(draft.documents, annotated, draft.analysis)
        return [
            document if found is None else self.extend(given, found)
            for given, document, found in zip(draft.documents, annotated, revised, strict=True)
        ]

    def by_book(self, draft: Draft, min_score: float) -> list[Document]:
        """The documents as the passes after the book get them."""
        return list(map(self.extend, draft.documents, self._entities(draft, min_score)))

    def inner_levels(self, draft: Draft) -> Iterator[Inner]:
        decoders, workings = [self.plan.book.decoder, *self.plan.inner], draft.workings
        items, barred = workings.decoded.items, workings.ruling.barred
        return inner_levels(decoders, items, draft.found, draft.probabilities, barred)

    def _take_kernels(self) -> tuple[EntityKernel, TextReader]:
        """They keep their memory from call to call, so each thread needs its own. The caller puts
        them back among the idle ones, unless they raised an error."""
        try:
            return self._idle.pop()
        except IndexError:
            return EntityKernel(self._plan.views, Entity), text_reader(self._lexicon, self.analyser)

    @contextmanager
    def _kernel(self) -> Iterator[EntityKernel]:
        kernels = self._take_kernels()
        yield kernels[0]
        self._idle.append(kernels)

    def _analyse(self, documents: Sequence[Document]) -> Analysis:
        return self.analyser.analyse(documents).in_usual_case(self._lexicon.spellings)

    def _is_plain(self, documents: Sequence[Document]) -> bool:
        """Whether the kernel can go from their texts to their entities by itself."""
        return self._reads_forms and not (
            any(map(_TOKENS, documents)) or any(map(_ENTITIES, documents))
        )

    def _find(self, documents: Sequence[Document], min_score: float) -> list[list[Entity]]:
        """The new entities of each document."""
        if not self._is_plain(documents):
            return self._find_analysed(documents, self._analyse(documents), min_score)
        kernels = kernel, _ = self._read(documents)
        found = kernel.entities(min_score)
        self._idle.append(kernels)
        return found

    def _read(self, documents: Sequence[Document]) -> tuple[EntityKernel, TextReader]:
        kernels = kernel, reader = self._take_kernels()
        if len(documents) == 1 and not may_have_markup(documents[0].text):
            kernel.read(reader, documents[0].text, None, None)
        else:
            plain, origins = joined(list(map(_TEXT, documents)), self.analyser.language)
            kernel.read(reader, plain.text, origins, plain if plain.edits else None)
        return kernels

    def _find_analysed(
        self, documents: Sequence[Document], analysis: Analysis, min_score: float
    ) -> list[list[Entity]]:
        if self._has_ids:
            return self._entities(self._draft(documents, analysis), min_score)
        with self._kernel() as kernel:
            self._run(kernel, documents, analysis)
            return kernel.entities(min_score)

    def _by_excerpts(self, document: Document, min_score: float) -> list[Entity]:
        document, found = document.without_automatic(), list[Entity]()
        start, done, size, length = 0, 0, EXCERPT_CHARACTERS, len(document.text)
        while done < length:
            part = document.excerpt(start, start + size)
            entities, places = self._find_in_excerpt(part, min_score, start)
            sure, again = sure_part(*places) if start + size < length else (size, size)
            if 2 * again < size:  # its sentences are so long that most would be read again
                size *= 2
                continue
            found += (entity for entity in entities if done <= entity[0] < start + sure)
            start, done = start + again, start + sure
        return found

    def _find_in_excerpt(
        self, part: Document, min_score: float, origin: int
    ) -> tuple[list[Entity], tuple[list[int], list[int]]]:
        """Its entities, with their offsets in the whole text; and what `sure_part` takes."""
        if self._is_plain([part]):
            kernels = kernel, reader = self._read([part])
            found, places = kernel.entities(min_score, origin)[0], reader.sentence_places()
            self._idle.append(kernels)
            return found, places
        analysis = self._analyse([part])
        found = [
            entity._replace(start=origin + entity.start, end=origin + entity.end)
            for entity in self._find_analysed([part], analysis, min_score)[0]
        ]
        edges = analysis.batch.edges
        return found, (edges.tolist(), analysis.batch.starts[edges].tolist())

    def _draft(self, documents: Sequence[Document], analysis: Analysis) -> Draft:
        with self._kernel() as kernel:
            listed = self._run(kernel, documents, analysis)
            entities, workings = (
                kernel.entities(0.0),
                Workings.of(kernel.workings(), analysis.layout),
            )
        if self.plan.book.tagger_words.past:
            analysis.known_tags = workings.tags
        *_, found, probabilities = workings.decoded
        return Draft(documents, analysis, listed, entities, workings, found, probabilities)

    def _run(
        self, kernel: EntityKernel, documents: Sequence[Document], analysis: Analysis
    ) -> np.ndarray:
        """Returns the items that the lexicon gave."""
        listed = self._lexicon.items(analysis.words)
        kernel.find(analysis.layout, listed, analysis.known_tags, self._given(documents, analysis))
        return listed

    def _given(self, documents: Sequence[Document], analysis: Analysis) -> Spans:
        """The input's entities. If an earlier run's tags bound the decoder, each run could find
        more than the last, so those do not count."""
        if not any(map(_ENTITIES, documents)):
            return Spans.joined([])
        entities = [document.without_automatic().entities for document in documents]
        numbers = {name: number for number, name in enumerate(self.plan.types)}
        types = [numbers.get(entity.type, 0) for in_document in entities for entity in in_document]
        return Spans(*analysis.batch.locate(entities), np.array(types))

    def _entities(self, draft: Draft, min_score: float) -> list[list[Entity]]:
        """The draft's entities that score enough, with any ids from word lists."""
        refs = self._refs(draft)
        return [
            [
                entity._replace(ref=refs.get((number, *entity[:3]))) if refs else entity
                for entity in entities
                if entity.score is None or entity.score >= min_score
            ]
            for number, entities in enumerate(draft.entities)
        ]

    def _refs(self, draft: Draft) -> dict[tuple[object, ...], str]:
        """The ids from word lists, by their entities' documents, offsets and types."""
        plan, workings, refs = self.plan, draft.workings, dict[tuple[object, ...], str]()
        for ids, part, findings, entries in zip(
            plan.ids, plan.grammars, workings.findings, workings.entries, strict=True
        ):
            if ids.lists:
                types = np.array(plan.types)[part.types[findings.entities.state]]
                keys = _rows(*draft.analysis.batch.offsets(findings.entities), types)
                pairs = zip(keys, ids.for_entities(findings, entries), strict=True)
                refs |= {key: ref for key, ref in pairs if ref}
        return refs


def _rows(*columns: np.ndarray) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
