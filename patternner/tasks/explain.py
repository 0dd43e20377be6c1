"""Why a book found an entity, or why it did not find another.

An explanation sets two *readings* of a sentence side by side, over the gaps where they differ.
A reading's score is the sum of the weights of the lines that fire for its markers, no more.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.display import Displayed
from patternner.document import Document, Entity, Span
from patternner.engine.decode import Lattice, Spans
from patternner.engine.ragged import Ragged, group, ints
from patternner.engine.spans import decode
from patternner.errors import PatternnerError
from patternner.rules.columns import Columns
from patternner.rules.compile import weights_of
from patternner.rules.locate import Locator
from patternner.rules.rule import Marker, Rule
from patternner.rules.scanner import did_you_mean
from patternner.tasks.find_entities import Decoding, EntityFinder, Trace


class Reason(NamedTuple):
    rule: Rule
    weight: float


class Gap(NamedTuple):
    offset: int
    """Where the next token starts; at a closing or a sentence's end, where the last one ends."""
    markers: tuple[Marker, ...]
    reasons: list[Reason]
    """The strongest for the markers first, and the strongest against them last."""

    @property
    def score(self) -> float:
        return round(math.fsum(reason.weight for reason in self.reasons), 6)


class Reading(NamedTuple):
    entities: list[Entity]
    gaps: list[Gap]

    @property
    def score(self) -> float:
        return round(math.fsum(gap.score for gap in self.gaps), 6)


class Explanation(NamedTuple):
    entity: Entity
    found: bool
    chosen: Reading | None = None
    """What the decoder chose."""
    rival: Reading | None = None
    """The best reading without the entity if it was found, and the best with it if it was not."""
    remark: str = ""
    """What decided, where it was not the weights."""
    rule: Rule | None = None
    """The grammar's rule that decided."""
    losers: tuple[Rule, ...] = ()
    """Other rules of a grammar that matched at the same place."""

    @property
    def margin(self) -> float:
        """By how much the chosen reading beats its rival."""
        return round(self.chosen.score - self.rival.score, 6) if self.chosen and self.rival else 0.0


class Explainer:
    def __init__(self, finder: EntityFinder) -> None:
        self.finder = finder

    @cached_property
    def locators(self) -> list[Locator]:
        """For each level."""
        compiled, rules = self.finder.compiled, self.finder.rules
        depths = range(1, len(compiled.levels) + 1) if compiled else ()
        vocabulary = compiled.vocabulary if compiled else None
        return [Locator([r for r in rules if r.level == depth], vocabulary) for depth in depths]

    @cached_property
    def reasons(self) -> list[list[dict[int, list[Reason]]]]:
        """For each level and column, what each of the locator's slots adds to it."""
        levels = self.finder.compiled.levels if self.finder.compiled else []
        return [
            _reasons_by_column(locator, level.columns)
            for locator, level in zip(self.locators, levels, strict=True)
        ]

    def read(self, document: Document, min_score: float = 0.0) -> "Account":
        trace = Trace()
        (annotated,) = self.finder.annotate([document], min_score, trace)
        return Account(annotated, document.entities, trace, self)


class Account(Displayed):
    """One annotated document, ready to be asked why."""

    def __init__(
        self, document: Document, given: Sequence[Entity], trace: Trace, explainer: Explainer
    ) -> None:
        self.document, self._trace, self._explainer = document, trace, explainer
        self._given = set(given)
        assert trace.analysis
        self._batch = trace.analysis.batch
        self._slots: dict[int, Ragged] = {}
        # Once for all entities, or a long text would take time in its length squared.
        starts, ends = (own.tolist() for own in self._batch.locate([document.entities]))
        self._places = dict(zip(document.entities, zip(starts, ends, strict=True), strict=True))
        tokens = [np.flatnonzero(own.items.words) for own in trace.decodings]
        self._tokens = [
            (at, own.source[at]) for at, own in zip(tokens, trace.decodings, strict=True)
        ]

    def explanations(self) -> list[Explanation]:
        return [self.why(entity) for entity in self.document.entities]

    def why(self, entity: Entity) -> Explanation:
        if entity in self._given:
            return Explanation(entity, True, remark="It was already in the input.")
        start, end = self._positions(entity)
        for decoding in self._trace.decodings if entity.score is not None else ():
            for span in self._spans(decoding, start, end, entity.type):
                if self._is_chosen(decoding, span):
                    return self._contrast(entity, decoding, span, True)
        rule, losers = self._grammar_rules(start, end, entity.type)
        return Explanation(
            entity, True, remark="A rule of the grammar marks it.", rule=rule, losers=losers
        )

    def why_not(self, start: int, end: int, name: str | None = None) -> Explanation:
        """For a span of the text. With no type named, the type that comes closest is taken."""
        same = [
            e for e in self.document.entities if e[:2] == (start, end) and name in (None, e.type)
        ]
        if same:
            return self.why(same[0])
        types = [own for own in self._explainer.finder.types if own]
        if name is not None and name not in types:
            raise PatternnerError(f"this book has no type {name}.{did_you_mean(name, types)}")
        entity = Entity(start, end, name or "")
        first, last = self._positions(entity)
        batch = self._batch
        if first >= last or (batch.starts[first], batch.ends[last - 1]) != (start, end):
            return Explanation(entity, False, remark="It does not start and end where tokens do.")
        if not batch.words[first:last].all():
            return Explanation(entity, False, remark="It runs over the end of a sentence.")
        rule, losers = self._grammar_rules(first, last, name)
        if rule and rule.force == "never":
            return Explanation(entity, False, remark="A never rule forbids it.", rule=rule)
        places = [
            (decoding, span)
            for decoding in self._trace.decodings
            for span in self._spans(decoding, first, last, name)
        ]
        if any(self._is_chosen(*place) for place in places):
            return Explanation(entity, False, remark="It was found, but scores below the minimum.")
        options = [
            self._contrast(entity._replace(type=own.types[span.state[0] - 1]), own, span, False)
            for own, span in places
        ]
        if possible := [own for own in options if own.rival]:
            best = min(possible, key=lambda own: own.margin)
            return best._replace(losers=losers)
        overlaps = any(e.start < end and start < e.end for e in self.document.entities)
        remark = (
            "It overlaps an entity of the input or of a grammar."
            if overlaps
            else "No rule marks it."
        )
        return Explanation(entity, False, remark=remark, losers=losers)

    def spans_of(self, words: str) -> list[Span]:
        """Each place where the text has some words, or the one that `START:END` names."""
        text = self.document.text
        pattern = r"\s+".join(map(re.escape, words.split()))
        spans = [Span(*found.span()) for found in re.finditer(pattern, text)] if pattern else []
        if not spans and (offsets := re.fullmatch(r"(\d{1,12}):(\d{1,12})", words)):
            start, end = map(int, offsets.groups())
            spans = [Span(start, end)] * (start < end <= len(text))
        if not spans:
            raise PatternnerError(
                f"the text does not have {words!r}. Quote its words exactly, or give START:END."
            )
        starts, ends = set(self._batch.starts.tolist()), set(self._batch.ends.tolist())
        return [span for span in spans if span.start in starts and span.end in ends] or spans

    def _positions(self, entity: Entity) -> tuple[int, int]:
        if entity in self._places:
            return self._places[entity]
        start, end = self._batch.locate([[entity]])
        return int(start[0]), int(end[0])

    def _spans(self, decoding: Decoding, start: int, end: int, name: str | None) -> Iterator[Spans]:
        """A span of the batch as one of a level, in each state that has the type."""
        tokens, sources = self._tokens[decoding.depth]
        first, past = np.searchsorted(sources, np.array((start, end), sources.dtype))
        size = end - start
        # At a nested level, the span must lie within one outer entity.
        if past - first == size > 0 and tokens[past - 1] - tokens[first] == size - 1:
            for state, own in enumerate(decoding.types, 1):
                if own and name in (None, own):
                    yield Spans(ints([tokens[first]]), ints([tokens[first] + size]), ints([state]))

    def _is_chosen(self, decoding: Decoding, span: Spans) -> bool:
        at = np.searchsorted(decoding.found.start, span.start[0])
        return _listed(
            decoding.found.take(np.arange(at, min(at + 1, len(decoding.found.start))))
        ) == _listed(span)

    def _contrast(
        self, entity: Entity, decoding: Decoding, span: Spans, found: bool
    ) -> Explanation:
        edges, (_, columns, lattice) = decoding.items.edges, decoding.level
        sentence = np.searchsorted(edges, span.start[0])
        left, right = edges[sentence - 1], edges[sentence]
        near = decoding.found.take(np.arange(*decoding.found.start.searchsorted((left, right))))
        span, chosen, barred = (_within(own, left, right) for own in (span, near, decoding.barred))
        scores = decoding.scores[left : right + 2]
        if found:
            barred = Spans.joined([barred, span])
        else:
            if not np.isfinite(scores[span.start[0] : span.end[0], columns.entering]).any(1).all():
                return Explanation(entity, False)  # some of its tokens are taken
            lattice, scores = _forced(lattice, scores, span)
        rival, _ = decode(lattice, scores, ints([0, right - left]), barred)
        if not found and _listed(span)[0] not in _listed(rival):
            return Explanation(entity, False)
        own_edges = ints([0, right - left])
        ours, theirs = columns.gold(chosen, own_edges), columns.gold(rival, own_edges)
        gaps = np.union1d(
            np.flatnonzero((ours != theirs).any(axis=1)), np.arange(span.start[0], span.end[0] + 1)
        )
        reading, other = (
            self._reading(decoding, own, way, gaps, left)
            for own, way in ((chosen, ours), (rival, theirs))
        )
        return Explanation(entity, found, reading, other)

    def _reading(
        self, decoding: Decoding, spans: Spans, way: np.ndarray, gaps: np.ndarray, left: int
    ) -> Reading:
        starts, ends, source = self._batch.starts, self._batch.ends, decoding.source
        entities = [
            Entity(
                int(starts[source[left + start]]),
                int(ends[source[left + end - 1]]),
                decoding.types[state - 1],
            )
            for start, end, state in _listed(spans)
            if ((start <= gaps) & (gaps <= end)).any()
        ]
        accounts = []
        for gap in gaps.tolist():
            markers = tuple(decoding.level.columns.markers[k] for k in way[gap] if k >= 0)
            closes = markers[-1].kind == "close" or not decoding.items.words[left + gap]
            offset = ends[source[left + gap - 1]] if closes else starts[source[left + gap]]
            accounts.append(Gap(int(offset), markers, self._reasons(decoding, left + gap, markers)))
        return Reading(entities, accounts)

    def _reasons(self, decoding: Decoding, gap: int, markers: tuple[Marker, ...]) -> list[Reason]:
        locator, columns = self._explainer.locators[decoding.depth], decoding.level.columns
        if decoding.depth not in self._slots:
            self._slots[decoding.depth] = group(*locator.fire(decoding.items), len(decoding.scores))
        slots = self._slots[decoding.depth].row(gap).tolist()
        by_column = self._explainer.reasons[decoding.depth]
        reasons = [
            reason
            for column in columns.scored(markers)
            for own in filter(None, map(by_column[column].get, slots))
            for reason in own
        ]
        return sorted(reasons, key=lambda reason: -reason.weight)

    def _grammar_rules(
        self, start: int, end: int, name: str | None
    ) -> tuple[Rule | None, tuple[Rule, ...]]:
        """The rule that marked or forbade a span, and those that overlapped it and lost."""
        decided, losers = None, []
        for cascade, matches in self._trace.cascades:
            for spans, numbers, _, winners in matches.proposals:
                for i in np.flatnonzero((spans.start < end) & (start < spans.end)):
                    rule, won = cascade.rules[numbers[i]], i in winners
                    exact = (spans.start[i], spans.end[i]) == (start, end)
                    exact &= name in (None, cascade.types[spans.state[i]])
                    if exact and (won or rule.force == "never"):
                        decided = decided if decided and decided.force == "never" else rule
                    elif not won and rule.force != "never":
                        losers.append(rule)
        return decided, tuple(dict.fromkeys(losers))


def _reasons_by_column(locator: Locator, columns: Columns) -> list[dict[int, list[Reason]]]:
    """Two markers before one step fire together, so the first one's slot stands for both."""
    reasons: list[dict[int, list[Reason]]] = [{} for _ in range(len(columns))]
    first = 0
    for rule in locator.rules:
        steps = [mark.step for mark in rule.marks]
        for step, column, weight in weights_of(rule, columns):
            reasons[column].setdefault(first + steps.index(step), []).append(Reason(rule, weight))
        first += len(steps)
    return reasons


def _listed(spans: Spans) -> list[tuple[int, int, int]]:
    return list(zip(*(column.tolist() for column in spans), strict=True))


def _within(spans: Spans, left: int, right: int) -> Spans:
    """Those of one sentence, counted from its first edge."""
    start, end, state = spans.take((left < spans.start) & (spans.start < right))
    return Spans(ints(start - left), ints(end - left), state)


def _forced(lattice: Lattice, scores: np.ndarray, span: Spans) -> tuple[Lattice, np.ndarray]:
    """Leave only the sequences that have a span. Each arc gets a column of its own, because one
    closing marker scores both the arc that leaves an entity and the one that starts the next."""
    ((start, end, state),) = _listed(span)
    arcs, after = np.arange(len(lattice.column)), lattice.target - (lattice.nodes - lattice.states)
    stays, scores = arcs < lattice.states, np.ascontiguousarray(scores[:, lattice.column])
    scores[start, stays | ((after >= 0) & (after != state))] = -np.inf
    scores[start + 1 : end, arcs != state] = -np.inf
    scores[end, stays] = -np.inf
    return lattice._replace(column=ints(arcs)), scores
