"""Annotate documents with the entities that a book and its grammars find."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity
from patternner.engine.decode import Spans
from patternner.engine.held import hold
from patternner.engine.items import Items, derive
from patternner.engine.nesting import Interior
from patternner.engine.ragged import ints
from patternner.engine.score import gap_scores
from patternner.engine.spans import among, covered, decode
from patternner.model.book import Book
from patternner.rules.compile import CompiledRules, Level
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.tasks.entities.cascade import Cascade, Matches
from patternner.tasks.entities.entity_kernel import (
    SCORE,
    SCORE_UNITS,
    UNSCORED,
    Decoded,
    Workings,
    all_rows,
    entity_rows,
    find_outermost,
)
from patternner.tasks.entities.entity_plan import EntityRules, Plan
from patternner.text.analysis import Analyser, Analysis
from patternner.text.excerpts import excerpt, sure_part
from patternner.text.lexicon import Lexicon
from patternner.text.wordlists import WordLists

EXCERPT_CHARACTERS = 600_000
_TEXT, _ENTITIES = attrgetter("text"), attrgetter("entities")
_NO_TAGS, _NONE_GIVEN = ints([]), np.empty(0, np.bool_)
# Entities share these, since there may be millions. The last is for UNSCORED.
_SCORES = [*(units / SCORE_UNITS for units in range(SCORE_UNITS + 1)), None]


class Decoding(NamedTuple):
    """All that the decoder saw and chose at one level."""

    depth: int
    level: Level
    types: list[str]
    items: Items
    source: np.ndarray
    """For each position, the one in the batch."""
    scores: np.ndarray
    barred: Spans
    found: Spans


@dataclass
class Trace:
    """How a batch was annotated, for explanations."""

    analysis: Analysis | None = None
    cascades: list[tuple[Cascade, Matches]] = field(default_factory=list)
    decodings: list[Decoding] = field(default_factory=list)
    choose: Callable[..., tuple[Spans, np.ndarray]] | None = None
    """`JointSearch.choose`, if that has the last word on the outermost entities."""


class _Inner(NamedTuple):
    """One nested level."""

    source: np.ndarray
    decoded: Decoded
    rows: np.ndarray


class EntityFinder:
    def __init__(
        self,
        book: Book | Callable[[], Book],
        unweighed: Grammar | None,
        renames: Mapping[str, str],
        ready: tuple[Analyser, Plan] | None = None,
    ) -> None:
        """With a plan that is `ready`, the book is needed only to explain."""
        self._book, self._unweighed, self._renames = book, unweighed, renames
        if ready:
            self.analyser, plan = ready
        else:
            assert isinstance(book, Book)
            self.analyser = Analyser(book.language, book.pack, book.settings)
            plan = self._sources.plan()
        self.use(plan)

    def use(self, plan: Plan) -> None:
        self.plan, self.types = plan, plan.types
        self._lexicon = Lexicon(self.plan.tables, self.analyser.language)
        self._parts = hold(plan.book), hold(plan.grammars[0]), hold(plan.grammars[1])
        self._needs_workings = bool(self.plan.inner or any(own.lists for own in self.plan.ids))

    @cached_property
    def _sources(self) -> EntityRules:
        book = self._book if isinstance(self._book, Book) else self._book()
        return EntityRules(book, self._unweighed, self._renames, self.analyser)

    @property
    def rules(self) -> list[Rule]:
        return self._sources.rules

    @property
    def lists(self) -> WordLists:
        return self._sources.lists

    @property
    def compiled(self) -> CompiledRules | None:
        return self._sources.compiled if self.rules else None

    def annotate(
        self, documents: Sequence[Document], min_score: float = 0.0, trace: Trace | None = None
    ) -> list[Document]:
        """Entities that the documents already have stay, and no new one overlaps them."""
        if trace or sum(map(len, map(_TEXT, documents))) <= 2 * EXCERPT_CHARACTERS:
            found = self._find(documents, self.analyser.analyse(documents), min_score, trace)
            return list(map(Document.extended, documents, found))
        short = [own for own in documents if len(own.text) <= EXCERPT_CHARACTERS]
        rest = iter(self._find(short, self.analyser.analyse(short), min_score) if short else ())
        return [
            own.extended(
                next(rest)
                if len(own.text) <= EXCERPT_CHARACTERS
                else self._by_excerpts(own, min_score)
            )
            for own in documents
        ]

    def _by_excerpts(self, document: Document, min_score: float) -> Iterator[Entity]:
        start, done, size, length = 0, 0, EXCERPT_CHARACTERS, len(document.text)
        while done < length:
            part = [excerpt(document, start, start + size)]
            analysis = self.analyser.analyse(part)
            sure, again = sure_part(analysis.batch) if start + size < length else (size, size)
            if 2 * again < size:  # its sentences are so long that most would be read again
                size *= 2
                continue
            for first, past, *rest in self._find(part, analysis, min_score)[0]:
                if done <= start + first < start + sure:
                    yield tuple.__new__(Entity, (start + first, start + past, *rest))
            start, done = start + again, start + sure

    def _find(
        self,
        documents: Sequence[Document],
        analysis: Analysis,
        min_score: float,
        trace: Trace | None = None,
    ) -> list[list[Entity]]:
        keep_workings = self._needs_workings or trace is not None
        rows, workings = find_outermost(
            *self._parts,
            tuple(analysis.layout),
            self._lexicon.items(analysis.words.distinct),
            _NO_TAGS if analysis.known_tags is None else analysis.known_tags,
            _given(documents, analysis),
            keep_workings,
        )
        refs = {}
        if workings:
            rows, refs = (
                self._completed(rows, analysis, workings, trace),
                self._refs(analysis, workings),
            )
        entities: list[list[Entity]] = [[] for _ in documents]
        types, new = self.types, tuple.__new__
        for number, start, end, own, units in rows.tolist():
            score = _SCORES[units]
            if score is None or score >= min_score:
                ref = refs.get((number, start, end, own)) if refs else None
                entities[number].append(new(Entity, (start, end, types[own], score, ref)))
        return entities

    def _completed(
        self, rows: np.ndarray, analysis: Analysis, workings: Workings, trace: Trace | None
    ) -> np.ndarray:
        """The rows with the nested levels' entities, and as the trace would have them chosen."""
        found, scores = workings.decoded.found, workings.decoded.probabilities
        if trace:
            self._begin(trace, analysis, workings)
        if trace and trace.choose:
            decoded = (trace.decodings[0], scores) if trace.decodings else None
            chosen, scores = trace.choose(analysis, workings.ruling.fixed, self.types, decoded)
            found, scores = Spans.joined([chosen]), scores.astype(np.float64)
            settled = analysis.layout, workings.findings[0].entities, workings.ruling
            book, weighed, _ = self._parts
            rows = all_rows(book, weighed, *settled, found, scores) if decoded else rows
        inner = list(self._inner_levels(analysis, workings, found, scores))
        if trace:
            trace.decodings += [self._decoding(i, *own[:2]) for i, own in enumerate(inner, 1)]
        is_scored = rows[:, SCORE] != UNSCORED  # of two on one span, the book's comes first
        return np.vstack([rows[is_scored], *(own.rows for own in inner), rows[~is_scored]])

    def _inner_levels(
        self, analysis: Analysis, workings: Workings, found: Spans, scores: np.ndarray
    ) -> Iterator[_Inner]:
        """The book's entities inside its outermost ones, then those inside them, and so on."""
        items, nothing = workings.decoded.items, Spans.joined([])
        around = Spans.joined([workings.ruling.barred, _named(found, self.plan.book.types)])
        for within, scorer, lattice, types in self.plan.inner:
            if not len(scores):
                return
            interior = Interior.of(found)
            own = interior.items(items, within[found.state])
            own_scores = gap_scores(scorer, derive(own, self.plan.book.clauses))
            inner, probabilities = decode(lattice, own_scores, own.edges)
            found, parent = interior.outward(inner)
            named = _named(found, types)
            new = ~among(named, around)
            found, scores = found.take(new), (probabilities * scores[parent])[new]
            around = Spans.joined([around, named])
            decoded = Decoded(own, own_scores, nothing, inner, probabilities)
            yield _Inner(
                interior.source, decoded, entity_rows(analysis.layout, named.take(new), scores, 0)
            )

    def _refs(self, analysis: Analysis, workings: Workings) -> dict[tuple[int, ...], str]:
        """An entity that is one entry, of a list that its rule names, takes that entry's id. It
        is known by its document, offsets and type."""
        plan, refs = self.plan, {}
        for (by_list, lists), part, findings, entries in zip(
            plan.ids, plan.grammars, workings.findings, workings.entries, strict=True
        ):
            if not lists:
                continue
            lines = dict(zip(_listed(*entries.spans), entries.line.tolist(), strict=True))
            start, end, state = findings.entities
            keys = _listed(*analysis.batch.offsets(findings.entities), part.types[state])
            for key, (first, past, rule) in zip(
                keys, _listed(start, end, findings.rule), strict=True
            ):
                named = (own for own in lists[rule] if (first, past, own) in lines)
                if ref := next(
                    filter(None, (by_list[i][lines[first, past, i]] for i in named)), ""
                ):
                    refs[key] = ref
        return refs

    def _begin(self, trace: Trace, analysis: Analysis, workings: Workings) -> None:
        trace.analysis, size = analysis, len(analysis.words.at)
        if self.plan.book.tagger_words.past:
            analysis.known_tags = workings.tags
        trace.cascades += [
            (cascade, cascade.matches(findings, size))
            for cascade, findings in zip(self._sources.cascades, workings.findings, strict=True)
            if cascade.rules
        ]
        if self.rules:
            trace.decodings.append(self._decoding(0, np.arange(size), workings.decoded))

    def _decoding(self, depth: int, source: np.ndarray, decoded: Decoded) -> Decoding:
        level, (items, scores, barred, found, _) = self._sources.compiled.levels[depth], decoded
        types = self._sources.types_of(level)
        return Decoding(depth, level, types, items, source, scores, barred, found)


def _given(documents: Sequence[Document], analysis: Analysis) -> np.ndarray:
    """If an earlier run's tags bound the decoder, each run could find more than the last."""
    if not any(map(_ENTITIES, documents)):
        return _NONE_GIVEN
    spans = analysis.batch.locate([own.without_automatic().entities for own in documents])
    return covered(*spans, len(analysis.words.at))


def _named(spans: Spans, types: np.ndarray) -> Spans:
    return spans._replace(state=types[spans.state])


def _listed(*columns: np.ndarray) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
