"""The reading that the decoder chose, beside the best other one, in a section of any layer.

The other reading comes from decoding a copy of the sentence, with one span barred or forced. The
copies for many spans are decoded together.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from patternner.arrays.bonuses import BARRED, Bonuses, added
from patternner.arrays.decode import best_spans
from patternner.arrays.ragged import from_rows, ints, ranges
from patternner.arrays.spans import Spans
from patternner.document import Entity
from patternner.explain.entries import EntryReader, SectionEntries
from patternner.explain.explanation import Gap, Reading
from patternner.explain.reasons import ReasonIndex, sentences_at
from patternner.kernels.engine import FORCED
from patternner.layers.context import Decoding
from patternner.layers.findings import Anchors, FrameReader
from patternner.text.batch import Batch

_MOST_POSITIONS = 200_000
"""In the copies that are decoded at once, unless one sentence has more."""

Comparison = tuple[Reading, Reading] | None
"""The chosen reading, and the best that differs from it on a span. None if no reading can have
the span."""


class StateSpan(NamedTuple):
    """A span as the decoder has it: two positions, and the state that stands for its type."""

    start: int
    end: int
    state: int


class _Marking(NamedTuple):
    """The decoder's result for some copies of sentences."""

    spans: Spans
    table: np.ndarray
    """For each gap, the end and the state of the span that opens there, or zeros; and then the
    columns of its markers, padded with -1."""

    def has(self, spans: Spans) -> np.ndarray:
        end, state = self.table[spans.start, :2].T
        return (end == spans.end) & (state == spans.state)


class SectionReadings:
    """How one section of the book read one document."""

    def __init__(
        self, decoding: Decoding, reasons: ReasonIndex, batch: Batch, entries: EntryReader
    ) -> None:
        self.decoding, self.reasons, self.types = decoding, reasons, reasons.types
        self.reader = FrameReader(decoding.frames, batch)
        self._entries = SectionEntries(entries, decoding, reasons)
        self._compared: dict[StateSpan, Comparison] = {}

    def spans(self, anchors: Anchors, start: int, end: int, name: str) -> Iterator[StateSpan]:
        """Some positions of the batch as a span of this section, in each state that has the type
        `name`, or any type. There is none if the section does not read them."""
        if anchors:
            if (frame := self.reader.numbers.get(anchors)) is None:
                return
            left, right = self.decoding.frames.edges[frame : frame + 2].tolist()
            opens = np.flatnonzero(self.reader.first[left:right] == start)
            closes = np.flatnonzero(self.decoding.frames.source[left:right] == end - 1)
            if not len(opens) or not len(closes):
                return
            start, end = left + int(opens[0]), left + int(closes[-1]) + 1
        tokens, copied = self._tokens
        first, past, size = bisect_left(copied, start), bisect_left(copied, end), end - start
        # At a nested level, the span must lie within one outer span.
        if past - first == size > 0 and tokens[past - 1] - tokens[first] == size - 1:
            for state, state_type in enumerate(self.types, 1):
                if state_type and name in ("", state_type):
                    yield StateSpan(tokens[first], tokens[first] + size, state)

    def chose(self, span: StateSpan) -> bool:
        return span in self._found

    def prepare(self, spans: Iterable[StateSpan]) -> None:
        """Compare the readings of many spans now, which is far quicker than one by one."""
        self._compared = {}
        if not (asked := list(dict.fromkeys(spans))):
            return
        table, edges = ints(asked), self.decoding.items.edges
        sizes = np.diff(edges)[edges.searchsorted(table[:, 0]) - 1]
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _MOST_POSITIONS)) + 1
        for first, past in pairwise([0, *cuts.tolist(), len(asked)]):
            comparisons = self._compare(Spans(*ints(table[first:past].T)))
            self._compared.update(zip(asked[first:past], comparisons, strict=True))

    def compare(self, span: StateSpan) -> Comparison:
        if span not in self._compared:
            (self._compared[span],) = self._compare(Spans(*ints([span]).T))
        return self._compared[span]

    def links(self, frame: int, columns: Sequence[int]) -> list[Reading]:
        """Some answers for a pair."""
        markers, items = self.reasons.level.columns.markers, self.decoding.items
        offset = min(anchor.start for anchor in self.reader.anchors(frame))
        gap = int(items.edges[frame]) + 1
        opened = Spans(*ints([[gap, 0, 0]] * len(columns)).T)
        reasons = self.reasons.at_gaps(items, opened, from_rows(list(zip(columns))))
        return [
            Reading([], [Gap(offset, (markers[column],), weights, gap, gap)], self._entries)
            for column, weights in zip(columns, reasons, strict=True)
        ]

    def _compare(self, asked: Spans) -> list[Comparison]:
        copies, moved_by = sentences_at(self.decoding.items.edges, asked.start)
        edges, count = copies.edges, len(moved_by)
        asked = Spans(ints(asked.start + moved_by), ints(asked.end + moved_by), asked.state)
        source = np.r_[0, ranges(copies.outer.start, np.diff(edges)), 0]
        scores = self.decoding.scores.take(source, axis=0)
        bonuses, copy = self._bonuses_in(copies.outer, moved_by)

        chosen = self._decode(scores, bonuses, edges)
        is_chosen = chosen.has(asked)
        constraints = Bonuses(*asked, np.where(is_chosen, BARRED, FORCED))
        rival = self._decode(scores, added(bonuses, constraints), edges)
        is_possible = is_chosen | rival.has(asked)
        overlaps = (bonuses.start < asked.end[copy]) & (asked.start[copy] < bonuses.end)
        is_possible[copy[overlaps & (bonuses.value > FORCED / 2)]] = False

        is_shown = (chosen.table != rival.table).any(axis=1)
        is_shown[ranges(asked.start, asked.end - asked.start + 1)] = True
        shown = np.flatnonzero(is_shown)
        rows = np.vstack([chosen.table[shown], rival.table[shown]])
        gaps = self._gaps(np.tile(source[shown], 2), rows, np.tile(shown, 2))
        bounds = shown.searchsorted(edges, side="right")
        ours, theirs = (
            [
                Reading(entities, gaps[first:past], self._entries)
                for entities, (first, past) in zip(
                    self._entities(marking.spans, shown, source, edges),
                    pairwise((bounds + side * len(shown)).tolist()),
                    strict=True,
                )
            ]
            for side, marking in enumerate((chosen, rival))
        )
        return [(ours[k], theirs[k]) if is_possible[k] else None for k in range(count)]

    def _bonuses_in(self, sentences: Spans, moved_by: np.ndarray) -> tuple[Bonuses, np.ndarray]:
        """The scores of whole spans in copies of some sentences, and the copy of each. They force
        those of the input and bar the forbidden."""
        bonuses = self.decoding.bonuses
        first, past = (bonuses.start.searchsorted(side) for side in sentences[:2])
        kept, copy = ranges(first, past - first), np.repeat(np.arange(len(first)), past - first)
        start, end, state, value = (column[kept] for column in bonuses)
        return Bonuses(ints(start + moved_by[copy]), ints(end + moved_by[copy]), state, value), copy

    def _decode(self, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray) -> _Marking:
        level = self.reasons.level
        spans = best_spans(level.lattice, scores, bonuses, edges)
        columns = level.columns.gold(spans, edges)
        opened = np.zeros((len(columns), 2), np.int32)
        opened[spans.start, 0], opened[spans.start, 1] = spans.end, spans.state
        return _Marking(spans, np.hstack([opened, columns]))

    def _gaps(self, gaps: np.ndarray, rows: np.ndarray, in_copies: np.ndarray) -> list[Gap]:
        """From rows of a marking's table. The rules about a whole span are reasons at the gap where
        it opens."""
        columns, state = self.reasons.level.columns, rows[:, 1]
        ends = np.where(state > 0, rows[:, 0] - in_copies + gaps, gaps)
        keys = np.ravel_multi_index(rows[:, 2:].T + 1, [len(columns) + 1] * (rows.shape[1] - 2))
        _, firsts, kind = np.unique(keys, return_index=True, return_inverse=True)
        kinds = [
            tuple(columns.markers[column] for column in row if column >= 0)
            for row in rows[firsts, 2:].tolist()
        ]
        scored = from_rows(list(map(columns.scored, kinds))).take(kind)
        reasons = self.reasons.at_gaps(self.decoding.items, Spans(gaps, ends, state), scored)
        closes = np.array([markers[-1].kind == "close" for markers in kinds])[kind]
        closes |= self.decoding.items.words[gaps] == 0
        starts, stops = self._offsets
        offsets = np.where(closes, stops[gaps - 1], starts[gaps]).tolist()
        markers = map(kinds.__getitem__, kind.tolist())
        fields = zip(offsets, markers, reasons, gaps.tolist(), ends.tolist(), strict=True)
        return list(map(tuple.__new__, repeat(Gap), fields))

    def _entities(
        self, spans: Spans, shown: np.ndarray, source: np.ndarray, edges: np.ndarray
    ) -> list[list[Entity]]:
        """For each copy, those of its spans that have a gap among the `shown`."""
        is_shown = shown.searchsorted(spans.start) < shown.searchsorted(spans.end, side="right")
        (start, end, state), (starts, stops) = spans.take(is_shown), self._offsets
        names = (self.types[number - 1] for number in state.tolist())
        offsets = starts[source[start]].tolist(), stops[source[end - 1]].tolist()
        entities = list(map(Entity, *offsets, names))
        return [entities[a:b] for a, b in pairwise(start.searchsorted(edges).tolist())]

    @cached_property
    def _found(self) -> set[tuple[int, int, int]]:
        return set(zip(*(column.tolist() for column in self.decoding.found), strict=True))

    @cached_property
    def _tokens(self) -> tuple[list[int], list[int]]:
        """The positions that are no edges, and those of the frames that they copy."""
        tokens = np.flatnonzero(self.decoding.items.words)
        return tokens.tolist(), self.decoding.source[tokens].tolist()

    @cached_property
    def _offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each position starts and ends in the text."""
        starts, ends = self.reader.offsets
        return starts[self.decoding.source], ends[self.decoding.source]
