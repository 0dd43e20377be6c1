"""Read documents again under a small change to their book, without compiling the book.

A change is other items, as after an edit of a word list, or weights that are added where some
rules fire. Only the sentences that it touches are decoded again; and then, since a book reads a
document twice, those for which the first reading now gives other evidence.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from patternner.arrays.bonuses import Bonuses, added, collected
from patternner.arrays.decode import best_spans
from patternner.arrays.items import Items, extended
from patternner.arrays.layout import Layout, evidence_from_findings
from patternner.arrays.nesting import Decoded, Decoder, Interior
from patternner.arrays.ragged import Ragged, group, ints, ranges
from patternner.arrays.score import Scorer, score
from patternner.arrays.spans import Spans
from patternner.kernels.engine import FORCED
from patternner.layers.entities.find import Draft, EntityFinder
from patternner.rules.columns import Columns
from patternner.rules.compile import weights_of
from patternner.rules.rule import Rule, tests_findings

Place = tuple[int, int, int, str]
"""An entity among several documents: its document's number, its offsets and its type."""


def bonuses_of(table: np.ndarray) -> Bonuses:
    """From rows of starts, ends, states and values."""
    start, end, state, value = table
    return collected(ints(start), ints(end), ints(state), np.ascontiguousarray(value, float))[0]


class Shift(NamedTuple):
    """Weights to add: to some columns at some gaps, and to whole spans."""

    gap: np.ndarray
    column: np.ndarray
    value: np.ndarray
    spans: Bonuses
    is_late: bool = False
    """Whether they count only in the second reading."""

    @classmethod
    def of(cls, fired: Iterable[tuple[Rule, np.ndarray, int]], columns: Columns) -> "Shift":
        """Each rule comes with the gap of each marker of each match, and a sign."""
        cells, spans, is_late = [np.empty((3, 0))], [np.empty((4, 0))], False
        for rule, gaps, sign in fired:
            steps, ones = [mark.step for mark in rule.marks], np.ones(len(gaps))
            is_late = rule.level == 1 and tests_findings(rule)
            for step, number, weight in weights_of(rule, columns):
                at = gaps.T if rule.whole else [gaps[:, steps.index(step)]]
                rows = np.array([*at, number * ones, sign * weight * ones])
                (spans if rule.whole else cells).append(rows)
        gap, column, value = np.hstack(cells)
        return cls(ints(gap), ints(column), value, bonuses_of(np.hstack(spans)), is_late)

    @property
    def gaps(self) -> np.ndarray:
        return np.append(self.gap, self.spans.start)

    def times(self, factor: float) -> "Shift":
        spans = self.spans._replace(value=self.spans.value * factor)
        return self._replace(value=self.value * factor, spans=spans)


NO_SHIFT = Shift.of((), Columns([]))


class Change(NamedTuple):
    """What a candidate repair does to the documents of one trial."""

    gaps: np.ndarray
    """At least one in each sentence that it touches."""
    items: Items
    shift: Shift = NO_SHIFT


class Rereading(NamedTuple):
    """The entities that go under a change, and those that come."""

    gone: set[Place]
    new: set[Place]


class _Sentences:
    """Some sentences of a batch, as a batch."""

    def __init__(self, edges: np.ndarray, gaps: np.ndarray) -> None:
        self._edges, self.is_in = edges, np.zeros(len(edges), np.bool_)
        self.is_in[self._numbers(gaps)] = True
        after = np.flatnonzero(self.is_in)
        self.part = Interior.of(Spans(edges[after - 1] + 1, edges[after], ints(after)))
        self._moved_by = np.zeros(len(edges), np.int32)
        self._moved_by[after] = self.part.edges[1:] - edges[after]

    def hold(self, gaps: np.ndarray) -> np.ndarray:
        return self.is_in[self._numbers(gaps)]

    def scored(self, scorer: Scorer, items: Items) -> tuple[np.ndarray, Bonuses]:
        return score(scorer, self.part.items(items))

    def cut(self, scores: np.ndarray, bonuses: Bonuses) -> tuple[np.ndarray, Bonuses]:
        """Their share of the whole batch's scores."""
        gaps = np.append(self.part.source, 0)
        gaps[self.part.edges[1:]] = self.part.outer.end
        return scores.take(gaps, axis=0), self._inward(bonuses)

    def shifted(self, scores: np.ndarray, bonuses: Bonuses, shift: Shift) -> Bonuses:
        """Adds to the scores in place."""
        if len(shift.gap):
            kept = self.hold(shift.gap)
            gap = shift.gap[kept]
            cells = gap + self._moved_by[self._numbers(gap)], shift.column[kept]
            np.add.at(scores, cells, shift.value[kept])
        return added(bonuses, self._inward(shift.spans)) if len(shift.spans.start) else bonuses

    def decode(self, decoder: Decoder, scores: np.ndarray, bonuses: Bonuses) -> Spans:
        """The best spans, in the positions of the whole batch."""
        return self.part.outward(best_spans(decoder.lattice, scores, bonuses, self.part.edges))[0]

    def evidence(self, layout: Layout, found: Spans, wanted: np.ndarray) -> Ragged:
        """What the batch's findings give to their positions, if they are whole documents."""
        part, found = self.part, found.take(self.hold(found.start))
        source = part.source.copy()
        source[part.edges] = np.append(part.outer.start - 1, part.outer.end[-1])
        of_positions = ("words", "starts", "ends", "written")
        copied = {name: getattr(layout, name)[source] for name in of_positions}
        layout = layout._replace(edges=part.edges, **copied)
        return evidence_from_findings(layout, part.inward(found), wanted)

    def _inward(self, bonuses: Bonuses) -> Bonuses:
        outer = self.part.outer
        first, past = bonuses.start.searchsorted(outer.start), bonuses.start.searchsorted(outer.end)
        kept = ranges(first, past - first)
        move = np.repeat(self._moved_by[outer.state], past - first)
        start, end, state, value = (column[kept] for column in bonuses)
        return Bonuses(start + move, end + move, state, value)

    def _numbers(self, gaps: np.ndarray) -> np.ndarray:
        """A sentence goes by the number of the edge that ends it."""
        return self._edges.searchsorted(ints(gaps))


class Trial:
    """One level of entities in some documents, ready to be read again."""

    def __init__(
        self,
        finder: EntityFinder,
        draft: Draft,
        level: int,
        decoded: Decoded,
        source: np.ndarray,
    ) -> None:
        self.analysis, self.source = draft.analysis, source
        """For each position of the level's `items`, `source` has that of the analysis."""
        self._book, self._types = finder.plan.book, finder.plan.types
        self._decoder = [self._book.decoder, *finder.plan.inner][level - 1]
        self._decoded, self._first = decoded, draft.workings.first_pass
        self._reads_twice = level == 1 and len(self._book.from_findings) > 0
        self.items = decoded.items
        """With the evidence from the first reading."""
        self.handicap = NO_SHIFT
        """Added to every reading, so that a change has to win by a margin."""

    @classmethod
    def of(cls, finder: EntityFinder, draft: Draft, level: int) -> "Trial | None":
        """None if the level reads nothing in these documents."""
        if level == 1:
            decoded = draft.workings.decoded
            return cls(finder, draft, 1, decoded, np.arange(len(decoded.items.words)))
        inner = next(islice(finder.inner_levels(draft), level - 2, None), None)
        return cls(finder, draft, level, inner.decoded, inner.source) if inner else None

    def prepare(self) -> None:
        """Work out now what the first change would need."""
        _ = self._found, self._constraints, self._scores
        _ = self._reads_twice and (self._plain, self._evidence, self._documents)

    def reading(self, change: Change) -> set[Place]:
        """All that the level finds under a change. For a few short documents."""
        gaps = np.append(change.gaps, self.handicap.gaps)
        gone, new = self.outcome(change._replace(gaps=gaps))
        return (self.places - gone) | new

    def outcome(self, change: Change) -> Rereading:
        gaps, items, shift = change
        if not len(gaps):
            return Rereading(set(), set())
        book, sentences = self._book, _Sentences(items.edges, gaps)
        scores, bonuses = self._first_scores(sentences, change)
        if self._reads_twice and not shift.is_late:
            first = sentences.decode(self._decoder, scores, bonuses)
            items, affected = self._with_evidence(items, sentences, first)
            if not sentences.hold(affected).all():
                sentences = _Sentences(items.edges, np.append(gaps, affected))
                scores, bonuses = self._first_scores(sentences, change)
        if self._reads_twice:
            more, more_bonuses = sentences.scored(book.second_scorer, items)
            scores, bonuses = scores + more, added(bonuses, more_bonuses)
        for last in (shift if shift.is_late else NO_SHIFT, self._constraints, self.handicap):
            bonuses = sentences.shifted(scores, bonuses, last)
        before = self._found.take(sentences.hold(self._found.start))
        after = sentences.decode(self._decoder, scores, bonuses)
        ours, theirs = self._keys(before), self._keys(after)
        return Rereading(
            self.as_places(before.take(_lacks(theirs, ours))),
            self.as_places(after.take(_lacks(ours, theirs))),
        )

    def _first_scores(self, sentences: _Sentences, change: Change) -> tuple[np.ndarray, Bonuses]:
        if change.items is self.items:
            scores, bonuses = sentences.cut(*self._scores)
        else:
            scores, bonuses = sentences.scored(self._decoder.scorer, change.items)
        shift = NO_SHIFT if change.shift.is_late else change.shift
        return scores, sentences.shifted(scores, bonuses, shift)

    def _with_evidence(
        self, items: Items, sentences: _Sentences, first: Spans
    ) -> tuple[Items, np.ndarray]:
        """The items once some sentences have another first reading, and where they differ. They
        are right only in the documents of those sentences, since evidence reaches no further."""
        is_replaced = sentences.hold(self._first.start)
        if np.array_equal(self._keys(self._first.take(is_replaced)), self._keys(first)):
            return items, ints([])
        first = Spans.joined([self._first.take(~is_replaced), first])
        first = first.take(np.argsort(first.start, kind="stable"))
        is_touched = np.isin(self._documents, self._documents[sentences.is_in])
        near = _Sentences(items.edges, items.edges[1:][is_touched[1:]])
        evidence = near.evidence(self.analysis.layout, first, self._book.from_findings)
        source = near.part.source
        in_batch = group(source[evidence.row_numbers()], evidence.values, len(items.words))
        plain = self._plain if items is self.items else self._without_evidence(items)
        return extended(plain, in_batch), source[row_digests(evidence) != self._evidence[source]]

    def _without_evidence(self, items: Items) -> Items:
        table = self._book.from_findings
        numbers = np.arange(max(table.max(), items.of_position.values.max(initial=0)) + 1)
        numbers[table[table >= 0]] = -1
        return items._replace(of_position=items.of_position.renumbered(numbers))

    @cached_property
    def _scores(self) -> tuple[np.ndarray, Bonuses]:
        """Those of the first reading."""
        return score(self._decoder.scorer, self.items)

    @cached_property
    def _documents(self) -> np.ndarray:
        """For each edge, the document of the sentence that it ends."""
        return np.append(-1, self.analysis.batch.document_numbers(self.items.edges[1:] - 1))

    @cached_property
    def _plain(self) -> Items:
        return self._without_evidence(self.items)

    @cached_property
    def _evidence(self) -> np.ndarray:
        layout = self.analysis.layout
        return row_digests(evidence_from_findings(layout, self._first, self._book.from_findings))

    @cached_property
    def _constraints(self) -> Shift:
        """What a grammar's `must` and `never` rules force and bar."""
        scores, bonuses = self._decoded.scores, self._decoded.bonuses
        gap, column = np.nonzero(np.isneginf(scores))
        is_fixed = np.abs(bonuses.value) > FORCED / 2
        spans = Bonuses(*(values[is_fixed] for values in bonuses))
        return Shift(gap, column, np.full(len(gap), -np.inf), spans)

    @cached_property
    def _found(self) -> Spans:
        """With the spans that a grammar forces."""
        _, scores, bonuses, *_ = self._decoded
        return best_spans(self._decoder.lattice, scores, bonuses, self.items.edges)

    @cached_property
    def places(self) -> set[Place]:
        """What the level finds as the book is."""
        return self.as_places(self._found)

    def _keys(self, spans: Spans) -> np.ndarray:
        """A number for each span. Spans in the order of the text have rising numbers."""
        place = spans.start.astype(np.int64) * len(self.source) + spans.end
        return place * len(self._decoder.types) + spans.state

    def as_places(self, spans: Spans) -> set[Place]:
        if not len(spans.start):
            return set()
        whole = Spans(self.source[spans.start], self.source[spans.end - 1] + 1, spans.state)
        columns = self.analysis.batch.offsets(whole)
        names = map(self._types.__getitem__, self._decoder.types[spans.state].tolist())
        rows = zip(*(column.tolist() for column in columns), names, strict=True)
        return {place for place in rows if place[3]}


def _lacks(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.append(ordered, -1)[ordered.searchsorted(keys)] != keys


def row_digests(rows: Ragged) -> np.ndarray:
    """For each row, a number that changes with its values."""
    mixed = (rows.values.astype(np.int64) + 1) ** 3 * 2_654_435_761 % (1 << 31)
    return np.diff(np.append(0, np.cumsum(mixed))[rows.offsets])
