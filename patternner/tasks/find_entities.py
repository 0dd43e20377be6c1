"""Annotate documents with the entities that a book and its grammars find.

Precedence: tags already in the input, `never`, `must`, an unweighed grammar, the book, and last
the types that only the book's own grammar knows.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity
from patternner.engine.decode import Spans
from patternner.engine.items import Items, derive
from patternner.engine.nesting import Interior
from patternner.engine.ragged import ints
from patternner.engine.score import gap_scores
from patternner.engine.spans import among, covered, decode, overlapping, same_extent
from patternner.model.book import Book
from patternner.rules.compile import Level, compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.rule import ENTITIES, kinds_in, lists_in
from patternner.tasks.cascade import Cascade, Matches
from patternner.text.analysis import Analyser, Analysis
from patternner.text.itemise import itemise
from patternner.text.wordlists import WordLists


class Found(NamedTuple):
    """Entities, whose states index the finder's types."""

    spans: Spans
    scores: np.ndarray | None = None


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


class EntityFinder:
    def __init__(self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str]) -> None:
        self.analyser = Analyser(book.language, book.pack, book.settings)
        self._classes = book.classes
        grammars = [grammar for grammar in (book.grammar, unweighed) if grammar]
        self.rules = rules = [
            rule
            for own in (book.rules, *(grammar.weighted for grammar in grammars))
            for rule in own
            if rule.layer == ENTITIES
        ]
        self.compiled = compile_rules(rules) if rules else None
        lists = dict(book.lists)
        for grammar in grammars:
            names = set(lists_in(step for rule in grammar.weighted for step in rule.steps))
            lists |= {name: grammar.lists[name] for name in sorted(names - lists.keys())}
        tokeniser = self.analyser.splitter.tokeniser
        self.lists = WordLists(lists, tokeniser)
        own_renames = {name: renames.get(to, to) for name, to in book.settings.renames.items()}
        # The book's rules were mined with the new names; its grammar's weighted lines were not.
        unlearned = {
            old: new for old, new in own_renames.items() if old not in book.summary.entities
        }
        self._renames = {**renames, **unlearned}
        self._weighed = self._unweighed = None
        steps = (step for rule in (unweighed.weighted if unweighed else ()) for step in rule.steps)
        self._weighs_unweighed = "entity" in kinds_in(steps)
        if book.grammar:
            self._weighed = Cascade(book.grammar, tokeniser, None, {**renames, **own_renames})
        if unweighed:
            self._unweighed = Cascade(unweighed, tokeniser, book.classes, renames)
        self._learned = [renames.get(name, name) for name in book.summary.entities]
        types = [self._types_of(level) for level in self.compiled.levels] if self.compiled else []
        types += [cascade.types for cascade in (self._weighed, self._unweighed) if cascade]
        self.types = sorted({"", *self._learned}.union(*types))

    def annotate(
        self, documents: Sequence[Document], min_score: float = 0.0, trace: Trace | None = None
    ) -> list[Document]:
        """Entities that the documents already have stay, and no new one overlaps them."""
        trace = trace or Trace()
        trace.analysis = analysis = self.analyser.analyse(documents)
        # If an earlier run's tags bound the decoder, each run could find more than the last.
        given = analysis.batch.locate([own.without_automatic().entities for own in documents])
        refs: dict[tuple[int, int, str], str] = {}
        entities: list[list[Entity]] = [[] for _ in documents]
        for spans, scores in self._find(
            analysis, covered(*given, len(analysis.words.at)), refs, trace
        ):
            kept = (
                spans.state > 0
                if scores is None
                else (spans.state > 0) & (scores.round(4) >= min_score)
            )
            spans = spans.take(kept)
            types = [self.types[state] for state in spans.state.tolist()]
            columns: list[list] = [column.tolist() for column in analysis.batch.offsets(spans)]
            columns += [
                types,
                [None] * len(types) if scores is None else scores[kept].round(4).tolist(),
            ]
            keys = zip(spans.start.tolist(), spans.end.tolist(), types, strict=True)
            for number, *entity in zip(*columns, map(refs.get, keys), strict=True):
                entities[number].append(Entity._make(entity))
        return [document.extended(own) for document, own in zip(documents, entities, strict=True)]

    def _find(
        self,
        analysis: Analysis,
        taken: np.ndarray,
        refs: dict[tuple[int, int, str], str],
        trace: Trace,
    ) -> Iterator[Found]:
        """Adds to `refs` the ids that the grammars give."""
        size, barred = len(taken), Spans.joined([])
        weighed = self._weighed.run(analysis) if self._weighed else None
        if self._weighed and weighed:
            refs |= weighed.refs
            barred = self._named(weighed.barred, self._weighed.types)
        unweighed = self._unweighed.run(analysis, taken) if self._unweighed else None
        if self._unweighed and unweighed:
            refs |= unweighed.refs
            barred = Spans.joined([barred, self._named(unweighed.barred, self._unweighed.types)])
        given, fixed = taken, Spans.joined([])
        for cascade, matches in ((self._weighed, weighed), (self._unweighed, unweighed)):
            if cascade and matches:
                trace.cascades.append((cascade, matches))
                spans = self._shown(cascade, matches, only_must=cascade is self._weighed)
                spans = spans.take(
                    ~among(spans, barred) & ~overlapping(spans.start, spans.end, taken)
                )
                taken, fixed = (
                    taken | covered(spans.start, spans.end, size),
                    Spans.joined([fixed, spans]),
                )
        yield Found(fixed)
        seen = [(self._weighed, weighed), *[(self._unweighed, unweighed)] * self._weighs_unweighed]
        evidence = [(cascade, own) for cascade, own in seen if cascade and own]
        decoded = list(self._levels(analysis, evidence, taken, fixed, barred, trace))
        yield from decoded
        if self._weighed and weighed:
            spans = self._shown(self._weighed, weighed, only_must=False)
            outer = (
                Spans.joined([fixed, decoded[0].spans.take(decoded[0].spans.state > 0)])
                if decoded
                else fixed
            )
            inside = covered(outer.start + 1, outer.end, size + 1)  # by gap
            passes = ~np.isin(spans.state, list(map(self.types.index, self._learned)))
            passes &= (
                ~inside[spans.start]
                & ~inside[spans.end]
                & ~overlapping(spans.start, spans.end, given)
            )
            passes &= ~among(spans, barred) & ~same_extent(spans, outer)
            yield Found(spans.take(passes))

    def _levels(
        self,
        analysis: Analysis,
        evidence: Sequence[tuple[Cascade, Matches]],
        taken: np.ndarray,
        fixed: Spans,
        barred: Spans,
        trace: Trace,
    ) -> Iterator[Found]:
        """The book's outermost entities, then those inside them, and so on."""
        if not self.compiled:
            if trace.choose:
                trace.choose(analysis, fixed, self.types, None)
            return
        vocabulary, (outermost, *nested) = self.compiled.vocabulary, self.compiled.levels
        items = itemise(analysis, vocabulary, self.lists, self._classes).items
        for cascade, matches in evidence:
            items = items.adding(cascade.evidence(matches, vocabulary))
        whole = np.arange(len(taken))
        found, scores = self._decode(outermost, items, whole, np.flatnonzero(taken), barred, trace)
        if trace.choose:
            found, scores = trace.choose(analysis, fixed, self.types, (trace.decodings[0], scores))
        above, around = outermost, Spans.joined([])
        for level in [*nested, None]:
            named = self._named(found, ["", *self._types_of(above)])
            new = ~among(named, Spans.joined([around, barred]))
            found, scores, around = found.take(new), scores[new], Spans.joined([around, named])
            yield Found(named.take(new), scores)
            if level is None or not len(scores):
                return
            interior = Interior.of(found)
            within = vocabulary.numbers("within", above.columns.types)
            own = interior.items(items, within[found.state - 1])
            inner, inner_scores = self._decode(
                level, own, interior.source, ints([]), Spans.joined([]), trace
            )
            found, parent = interior.outward(inner)
            scores, above = inner_scores * scores[parent], level

    def _decode(
        self,
        level: Level,
        items: Items,
        source: np.ndarray,
        taken: np.ndarray,
        barred: Spans,
        trace: Trace,
    ) -> tuple[Spans, np.ndarray]:
        assert self.compiled
        scores = gap_scores(level.scorer, derive(items, self.compiled.clauses))
        scores[taken[:, None], level.columns.entering] = -np.inf
        states = enumerate(map(self.types.index, self._types_of(level)), 1)
        own = [
            barred.take(barred.state == number).typed(state)
            for state, number in states
            if len(barred.start)
        ]
        barred = Spans.joined(own)
        found, probabilities = decode(level.lattice, scores, items.edges, barred)
        depth, types = len(trace.decodings), self._types_of(level)
        trace.decodings.append(Decoding(depth, level, types, items, source, scores, barred, found))
        return found, probabilities

    def _types_of(self, level: Level) -> list[str]:
        return [self._renames.get(name, name) for name in level.columns.types]

    def _named(self, spans: Spans, types: Sequence[str]) -> Spans:
        """Spans whose states index `types`, with the finder's own numbers for them."""
        return spans._replace(state=ints(list(map(self.types.index, types)))[spans.state])

    def _shown(self, cascade: Cascade, matches: Matches, *, only_must: bool) -> Spans:
        wanted = cascade.shown[matches.entities.state] & (
            cascade.is_must[matches.rule] | (not only_must)
        )
        return self._named(matches.entities.take(wanted), cascade.types)
