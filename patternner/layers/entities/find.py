"""The entity finder: it runs an EntityPlan on documents.

One kernel call chooses the outermost entities of a batch. Python objects are made only for them.
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from patternner.arrays.entities import EntityPlan, Workings
from patternner.arrays.nesting import Inner, inner_levels
from patternner.arrays.spans import Spans
from patternner.document import Document, Entity, batches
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
_BATCH_CHARACTERS = 100_000
"""Shorter texts are read so many at a time, whose arrays then stay in the processor's cache."""
_LONG_ENOUGH_TO_FORGET = 10
"""After so many excerpts, meeting a text's words again costs little beside reading it."""
_Kernels = tuple[EntityKernel, TextReader]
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
        self._idle: list[_Kernels] = []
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
        if len(documents) == 1 and len(documents[0].text) <= EXCERPT_CHARACTERS:
            return self._annotate_at_once(documents, min_score)
        annotated = list[Document]()
        for is_long, group in groupby(documents, lambda own: len(own.text) > EXCERPT_CHARACTERS):
            if is_long:
                annotated += (self.extend(own, self._by_excerpts(own, min_score)) for own in group)
            else:
                for some in batches(group, _BATCH_CHARACTERS):
                    annotated += self._annotate_at_once(some, min_score)
        return annotated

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
        found = [
            [entity for entity in entities if entity.score is None or entity.score >= min_score]
            for entities in draft.entities
        ]
        found = self._with_ids(found, draft.workings, draft.analysis)
        return list(map(self.extend, draft.documents, found))

    def inner_levels(self, draft: Draft) -> Iterator[Inner]:
        decoders, workings = [self.plan.book.decoder, *self.plan.inner], draft.workings
        items, barred = workings.decoded.items, workings.ruling.barred
        return inner_levels(decoders, items, draft.found, draft.probabilities, barred)

    def _take_kernels(self) -> _Kernels:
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

    def _annotate_at_once(self, documents: Sequence[Document], min_score: float) -> list[Document]:
        kernels = self._take_kernels()
        found = self._find(kernels, documents, min_score)
        self._idle.append(kernels)
        return list(map(self.extend, documents, found))

    def _find(
        self, kernels: _Kernels, documents: Sequence[Document], min_score: float, origin: int = 0
    ) -> list[list[Entity]]:
        """The new entities of each document, with `origin` added to their offsets."""
        kernel, reader = kernels
        if not self._reads_forms or any(map(_TOKENS, documents)) or any(map(_ENTITIES, documents)):
            analysis = self._analyse(documents)
            self._run(kernel, documents, analysis)
            if self._has_ids:
                workings = Workings.of(kernel.workings(), analysis.layout)
                return self._with_ids(
                    kernel.entities(min_score, origin), workings, analysis, origin
                )
        elif len(documents) == 1 and not may_have_markup(documents[0].text):
            kernel.read(reader, documents[0].text, None, None)
        else:
            plain, origins = joined(list(map(_TEXT, documents)), self.analyser.language)
            kernel.read(reader, plain.text, origins, plain if plain.edits else None)
        return kernel.entities(min_score, origin)

    def _by_excerpts(self, document: Document, min_score: float) -> Iterator[Entity]:
        """The entities are kept as columns until the kernels have gone, so that the memory of the
        two does not add up."""
        document, kernels = document.without_automatic(), self._take_kernels()
        parts = deque[tuple[Sequence[Any], ...]]()
        start, done, size, length = 0, 0, EXCERPT_CHARACTERS, len(document.text)
        while done < length:
            (found,) = self._find(
                kernels, [document.excerpt(start, start + size)], min_score, start
            )
            is_last = start + size >= length
            sure, again = (size, size) if is_last else sure_part(*kernels[0].sentence_places())
            if 2 * again < size:  # its sentences are so long that most would be read again
                size *= 2
                continue
            if kept := [entity for entity in found if done <= entity[0] < start + sure]:
                starts, ends, *others = zip(*kept, strict=True)
                parts.append((array("q", starts), array("q", ends), *others))
            start, done = start + again, start + sure
        if length < _LONG_ENOUGH_TO_FORGET * EXCERPT_CHARACTERS:
            self._idle.append(kernels)
        del kernels
        while parts:
            yield from map(tuple.__new__, repeat(Entity), zip(*parts.popleft(), strict=True))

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

    def _with_ids(
        self, found: list[list[Entity]], workings: Workings, analysis: Analysis, origin: int = 0
    ) -> list[list[Entity]]:
        """Each document's entities, with any ids from word lists."""
        plan, refs = self.plan, dict[tuple[object, ...], str]()
        for ids, part, findings, entries in zip(
            plan.ids, plan.grammars, workings.findings, workings.entries, strict=True
        ):
            if ids.lists:
                types = np.array(plan.types)[part.types[findings.entities.state]]
                numbers, starts, ends = analysis.batch.offsets(findings.entities)
                keys = _rows(numbers, origin + starts, origin + ends, types)
                pairs = zip(keys, ids.for_entities(findings, entries), strict=True)
                refs |= {key: ref for key, ref in pairs if ref}
        if not refs:
            return found
        return [
            [entity._replace(ref=refs.get((number, *entity[:3]))) for entity in entities]
            for number, entities in enumerate(found)
        ]


def _rows(*columns: np.ndarray) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
