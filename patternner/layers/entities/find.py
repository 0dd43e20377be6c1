"""The entity finder: it runs an EntityPlan on documents.

One kernel call chooses the outermost entities of a batch. Python objects are made only for them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity
from patternner.kernels.decode import Spans
from patternner.kernels.entities import (
    SCORE,
    SCORE_UNITS,
    UNSCORED,
    Workings,
    all_rows,
    entity_rows,
    find_outermost,
)
from patternner.kernels.held import hold
from patternner.kernels.nesting import Inner, inner_levels
from patternner.kernels.ragged import ints
from patternner.kernels.spans import covered
from patternner.layers.entities.plan import EntityPlan
from patternner.text.analysis import Analyser, Analysis
from patternner.text.excerpts import sure_part
from patternner.text.lexicon import Lexicon

EXCERPT_CHARACTERS = 600_000
"""A longer text is read in overlapping excerpts of this size, so that memory stays flat."""
_TEXT, _ENTITIES = attrgetter("text"), attrgetter("entities")
_NO_TAGS, _NONE_GIVEN = ints([]), (np.empty(0, np.bool_), np.empty((3, 0), np.int32))
# Entities share these, since there may be millions. The last is for UNSCORED.
_SCORES = [*(units / SCORE_UNITS for units in range(SCORE_UNITS + 1)), None]


class Draft(NamedTuple):
    """A batch whose outermost entities are chosen, with all that led to them."""

    documents: Sequence[Document]
    analysis: Analysis
    listed: np.ndarray
    """The items that the lexicon gave for its distinct words."""
    rows: np.ndarray
    """For each entity, its document, start, end, type and score."""
    workings: Workings
    found: Spans
    probabilities: np.ndarray
    """The entities that weights chose: the decoder's, unless the joint search chose others."""


class EntityFinder:
    """Finds the entities of a book and of its grammars."""

    def __init__(self, plan: EntityPlan, lexicon: Lexicon, analyser: Analyser) -> None:
        self.plan, self._lexicon, self.analyser = plan, lexicon, analyser
        self._parts = hold(plan.book), hold(plan.grammars[0]), hold(plan.grammars[1])
        self._needs_draft = bool(plan.inner or any(ids.lists for ids in plan.ids))
        self.extend: Callable[[Document, Iterable[Entity]], Document] = Document.extended
        """Adds what was found to a document. Verdicts on names, and ids, come in here."""

    def annotate(self, documents: Sequence[Document], min_score: float = 0.0) -> list[Document]:
        """Entities that the documents already have stay, and no new one overlaps them."""
        if sum(map(len, map(_TEXT, documents))) <= 2 * EXCERPT_CHARACTERS:
            found = self._find(documents, self._analyse(documents), min_score)
            return list(map(self.extend, documents, found))
        short = [document for document in documents if len(document.text) <= EXCERPT_CHARACTERS]
        rest = iter(self._find(short, self._analyse(short), min_score) if short else ())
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
        (book, weighed, _), workings = self._parts, draft.workings
        settled = draft.analysis.layout, workings.findings[0].entities, workings.ruling
        rows = all_rows(book, weighed, *settled, found, probabilities)
        return draft._replace(rows=rows, found=found, probabilities=probabilities)

    def finish(self, draft: Draft, min_score: float) -> list[Document]:
        """The second half of `annotate`."""
        return list(map(self.extend, draft.documents, self._all_entities(draft, min_score)))

    def inner_levels(self, draft: Draft) -> Iterator[Inner]:
        book, workings = self.plan.book, draft.workings
        return inner_levels(
            [book.decoder, *self.plan.inner],
            book.clauses,
            workings.decoded.items,
            draft.found,
            draft.probabilities,
            workings.ruling.barred,
        )

    def _analyse(self, documents: Sequence[Document]) -> Analysis:
        return self.analyser.analyse(documents).in_usual_case(self._lexicon.spellings)

    def _by_excerpts(self, document: Document, min_score: float) -> Iterator[Entity]:
        document = document.without_automatic()
        start, done, size, length = 0, 0, EXCERPT_CHARACTERS, len(document.text)
        while done < length:
            part = [document.excerpt(start, start + size)]
            analysis = self._analyse(part)
            sure, again = sure_part(analysis.batch) if start + size < length else (size, size)
            if 2 * again < size:  # its sentences are so long that most would be read again
                size *= 2
                continue
            for first, past, *rest in self._find(part, analysis, min_score)[0]:
                if done <= start + first < start + sure:
                    yield tuple.__new__(Entity, (start + first, start + past, *rest))
            start, done = start + again, start + sure

    def _find(
        self, documents: Sequence[Document], analysis: Analysis, min_score: float
    ) -> list[list[Entity]]:
        if self._needs_draft:
            return self._all_entities(self._draft(documents, analysis), min_score)
        listed = self._lexicon.items(analysis.words)
        rows, _ = self._outermost(documents, analysis, listed, False)
        return self._entities(rows, {}, len(documents), min_score)

    def _draft(self, documents: Sequence[Document], analysis: Analysis) -> Draft:
        listed = self._lexicon.items(analysis.words)
        rows, workings = self._outermost(documents, analysis, listed, True)
        assert workings
        if self.plan.book.tagger_words.past:
            analysis.known_tags = workings.tags
        *_, found, probabilities = workings.decoded
        return Draft(documents, analysis, listed, rows, workings, found, probabilities)

    def _outermost(
        self,
        documents: Sequence[Document],
        analysis: Analysis,
        listed: np.ndarray,
        keep_workings: bool,
    ) -> tuple[np.ndarray, Workings | None]:
        tags = _NO_TAGS if analysis.known_tags is None else analysis.known_tags
        layout, given = tuple(analysis.layout), self._given(documents, analysis)
        return find_outermost(*self._parts, layout, listed, tags, *given, keep_workings)

    def _given(
        self, documents: Sequence[Document], analysis: Analysis
    ) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the input's entities, and rows of their starts, ends and types. If an
        earlier run's tags bound the decoder, each run could find more than the last, so those do
        not count."""
        if not any(map(_ENTITIES, documents)):
            return _NONE_GIVEN
        entities = [document.without_automatic().entities for document in documents]
        start, end = analysis.batch.locate(entities)
        numbers = {name: number for number, name in enumerate(self.plan.types)}
        types = [numbers.get(entity.type, 0) for in_document in entities for entity in in_document]
        return covered(start, end, len(analysis.words.at)), ints([start, end, ints(types)])

    def _all_entities(self, draft: Draft, min_score: float) -> list[list[Entity]]:
        """The draft's entities and those nested in them, with any ids from word lists."""
        layout, rows = draft.analysis.layout, draft.rows
        inner = (entity_rows(layout, *level[:2], 0) for level in self.inner_levels(draft))
        is_scored = rows[:, SCORE] != UNSCORED  # of two on one span, the book's comes first
        rows = np.vstack([rows[is_scored], *inner, rows[~is_scored]])
        return self._entities(rows, self._refs(draft), len(draft.documents), min_score)

    def _entities(
        self, rows: np.ndarray, refs: Mapping[tuple[int, ...], str], count: int, min_score: float
    ) -> list[list[Entity]]:
        entities: list[list[Entity]] = [[] for _ in range(count)]
        types, new = self.plan.types, tuple.__new__
        for number, start, end, state, units in rows.tolist():
            score = _SCORES[units]
            if score is None or score >= min_score:
                ref = refs.get((number, start, end, state)) if refs else None
                entities[number].append(new(Entity, (start, end, types[state], score, ref)))
        return entities

    def _refs(self, draft: Draft) -> dict[tuple[int, ...], str]:
        """An entity that is one entry, of a list that its rule names, takes that entry's id. It
        is known by its document, offsets and type."""
        plan, workings, refs = self.plan, draft.workings, {}
        for (by_list, lists), part, findings, entries in zip(
            plan.ids, plan.grammars, workings.findings, workings.entries, strict=True
        ):
            if not lists:
                continue
            lines = dict(zip(_rows(*entries.spans), entries.line.tolist(), strict=True))
            start, end, state = findings.entities
            keys = _rows(*draft.analysis.batch.offsets(findings.entities), part.types[state])
            places = _rows(start, end, findings.rule)
            for key, (first, past, rule) in zip(keys, places, strict=True):
                named = (number for number in lists[rule] if (first, past, number) in lines)
                ids = (by_list[number][lines[first, past, number]] for number in named)
                if ref := next(filter(None, ids), ""):
                    refs[key] = ref
        return refs


def _rows(*columns: np.ndarray) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
