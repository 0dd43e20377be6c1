"""The reading that the decoder chose, beside the best other one, in a section of any layer.

The other reading comes from decoding the sentence again, with one span barred or forced.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.arrays.bonuses import BARRED, Bonuses, with_bonus
from patternner.arrays.decode import best_spans
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Entity
from patternner.explain.explanation import Gap, Reading
from patternner.explain.reasons import ReasonIndex, StateSpan
from patternner.kernels.engine import FORCED
from patternner.layers.context import Decoding
from patternner.layers.findings import Anchors, FrameReader
from patternner.rules.rule import GapClass
from patternner.text.batch import Batch


class SectionReadings:
    """How one section of the book read one document."""

    def __init__(self, decoding: Decoding, reasons: ReasonIndex, batch: Batch) -> None:
        self.decoding, self.reasons, self.types = decoding, reasons, reasons.types
        self.reader = FrameReader(decoding.frames, batch)
        self._latest: dict[int, _SentenceReadings] = {}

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
        first, past = copied.searchsorted(np.array((start, end), copied.dtype)).tolist()
        size = end - start
        # At a nested level, the span must lie within one outer span.
        if past - first == size > 0 and tokens[past - 1] - tokens[first] == size - 1:
            for state, state_type in enumerate(self.types, 1):
                if state_type and name in ("", state_type):
                    yield StateSpan(int(tokens[first]), int(tokens[first]) + size, state)

    def chose(self, span: StateSpan) -> bool:
        return span in self._found

    def compare(self, span: StateSpan) -> tuple[Reading, Reading] | None:
        """The chosen reading, and the best that differs from it on a span. None if no reading
        can have the span."""
        start, end, state = span
        sentence = self._sentence(int(self.decoding.items.edges.searchsorted(np.int32(start))) - 1)
        return sentence.compare(StateSpan(start - sentence.left, end - sentence.left, state))

    def link(self, frame: int, column: int) -> Reading:
        """One answer for a pair."""
        markers = (self.reasons.level.columns.markers[column],)
        offset = min(anchor.start for anchor in self.reader.anchors(frame))
        reasons = self.reasons.at_gap(self._sentence(frame).matched, 1, markers)
        return Reading([], [Gap(offset, markers, reasons)])

    def _sentence(self, number: int) -> "_SentenceReadings":
        """Questions come in the order of the text, so only the latest sentence is kept."""
        if number not in self._latest:
            sentence = _SentenceReadings(self.decoding, self.reasons, self.reader, number)
            self._latest = {number: sentence}
        return self._latest[number]

    @cached_property
    def _found(self) -> set[StateSpan]:
        return set(_as_list(self.decoding.found))

    @cached_property
    def _tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions that are no edges, and those of the frames that they copy."""
        tokens = np.flatnonzero(self.decoding.items.words)
        return tokens, self.decoding.source[tokens]


class _Marking(NamedTuple):
    """The decoder's result for a sentence."""

    spans: list[StateSpan]
    columns: list[list[int]]
    """For each gap, the columns of its markers, padded with -1."""


class _SentenceReadings:
    """The readings of one sentence. Its spans and gaps are counted from its first edge."""

    def __init__(
        self, decoding: Decoding, reasons: ReasonIndex, reader: FrameReader, number: int
    ) -> None:
        self._decoding, self._reasons, self._reader = decoding, reasons, reader
        self.left, self._right = decoding.items.edges[number : number + 2].tolist()
        items = decoding.items.sentence(number)
        self.matched, self._edges = reasons.match(items), items.edges
        self._gaps: dict[tuple[int, GapClass, StateSpan | None], Gap] = {}

    def compare(self, span: StateSpan) -> tuple[Reading, Reading] | None:
        forced = Spans(*self._bonuses[:3]).take(self._bonuses.value > FORCED / 2)
        if ((forced.start < span.end) & (span.start < forced.end)).any():
            return None
        chosen = self._chosen
        is_chosen = span in chosen.spans
        start, end, state = (ints([value]) for value in span)
        bonus = BARRED if is_chosen else FORCED
        rival = self._decode(with_bonus(self._bonuses, start, end, state, bonus))
        if not is_chosen and span not in rival.spans:
            return None
        openings = {differing.start for differing in set(chosen.spans) ^ set(rival.spans)}
        gaps = [
            gap
            for gap, (ours, theirs) in enumerate(zip(chosen.columns, rival.columns, strict=True))
            if ours != theirs or gap in openings or span.start <= gap <= span.end
        ]
        return self._reading(chosen, gaps), self._reading(rival, gaps)

    @cached_property
    def _bonuses(self) -> Bonuses:
        """The scores of whole spans. They force those of the input and bar the forbidden."""
        return self._decoding.bonuses.between(self.left, self._right)

    @cached_property
    def _chosen(self) -> _Marking:
        return self._decode(self._bonuses)

    def _decode(self, bonuses: Bonuses) -> _Marking:
        level, scores = self._reasons.level, self._decoding.scores[self.left : self._right + 2]
        spans = best_spans(level.lattice, scores, bonuses, self._edges)
        return _Marking(_as_list(spans), level.columns.gold(spans, self._edges).tolist())

    def _reading(self, marking: _Marking, gaps: list[int]) -> Reading:
        offset, types = self._offset, self._reasons.types
        entities = [
            Entity(offset(start, closes=False), offset(end, closes=True), types[state - 1])
            for start, end, state in marking.spans
            if any(start <= gap <= end for gap in gaps)
        ]
        opened = {span.start: span for span in marking.spans}
        shown = [self._gap(gap, marking.columns[gap], opened.get(gap)) for gap in gaps]
        return Reading(entities, shown)

    def _gap(self, gap: int, columns: list[int], opened: StateSpan | None) -> Gap:
        """The rules about a whole span are reasons at the gap where it is `opened`."""
        all_markers = self._reasons.level.columns.markers
        markers = tuple(all_markers[column] for column in columns if column >= 0)
        if (key := (gap, markers, opened)) not in self._gaps:
            offset = self._offset(gap, closes=markers[-1].kind == "close")
            self._gaps[key] = Gap(offset, markers, self._reasons.at_gap(self.matched, *key))
        return self._gaps[key]

    def _offset(self, gap: int, *, closes: bool) -> int:
        gap, source = self.left + gap, self._decoding.source
        if closes or gap == self._right:
            return self._reader.offset(source[gap - 1] + 1, closes=True)
        return self._reader.offset(source[gap], closes=False)


def _as_list(spans: Spans) -> list[StateSpan]:
    return list(map(StateSpan, *(column.tolist() for column in spans)))
