"""Set what the decoder chose in one section beside the best other reading, for any layer."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import Entity
from patternner.explain.explanation import Gap, Reading
from patternner.explain.lines import Lines
from patternner.kernels.bonuses import BARRED, FORCED, with_bonus
from patternner.kernels.decode import Spans, best_spans
from patternner.kernels.ragged import ints
from patternner.layers.context import Decoding
from patternner.layers.findings import Anchors, FrameReader
from patternner.rules.rule import GapClass
from patternner.text.batch import Batch


class Place(NamedTuple):
    """A span of a stage."""

    start: int
    end: int
    state: int


class Stage:
    """One decoding of one document, with the lines that gave its scores."""

    def __init__(self, step: Decoding, lines: Lines, batch: Batch) -> None:
        self.step, self.level, self.types, self._lines = step, lines.level, lines.types, lines
        self.framing, self._latest = FrameReader(step.frames, batch), dict[int, _Sentence]()

    def places(self, anchors: Anchors, start: int, end: int, name: str) -> Iterator[Place]:
        """A span of the batch as one of this stage, in each state that has the type, if any."""
        if anchors:
            if (frame := self.framing.numbers.get(anchors)) is None:
                return
            left, right = self.step.frames.edges[frame : frame + 2].tolist()
            opens = np.flatnonzero(self.framing.first[left:right] == start)
            closes = np.flatnonzero(self.step.frames.source[left:right] == end - 1)
            if not len(opens) or not len(closes):
                return
            start, end = left + int(opens[0]), left + int(closes[-1]) + 1
        tokens, copied = self._tokens
        first, past = copied.searchsorted(np.array((start, end), copied.dtype)).tolist()
        size = end - start
        # At a nested level, the span must lie within one outer span.
        if past - first == size > 0 and tokens[past - 1] - tokens[first] == size - 1:
            for state, own in enumerate(self.types, 1):
                if own and name in ("", own):
                    yield Place(int(tokens[first]), int(tokens[first]) + size, state)

    def chose(self, place: Place) -> bool:
        return place in self._found

    def contrast(self, place: Place) -> tuple[Reading, Reading] | None:
        """The chosen reading, and the best that differs from it on a span. None if no reading
        can have the span."""
        sentence = self._sentence(
            int(self.step.items.edges.searchsorted(np.int32(place.start))) - 1
        )
        start, end, state = place
        return sentence.contrast(Place(start - sentence.left, end - sentence.left, state))

    def link(self, frame: int, column: int) -> Reading:
        """One answer for a pair."""
        markers = (self.level.columns.markers[column],)
        offset = min(anchor.start for anchor in self.framing.anchors(frame))
        reasons = self._lines.reasons(self._sentence(frame).fired, 1, markers)
        return Reading([], [Gap(offset, markers, reasons)])

    def _sentence(self, number: int) -> "_Sentence":
        """Questions come in the order of the text, so only the latest is kept."""
        if not (sentence := self._latest.get(number)):
            sentence = _Sentence(self.step, self._lines, self.framing, number)
            self._latest = {number: sentence}
        return sentence

    @cached_property
    def _found(self) -> set[Place]:
        return set(_listed(self.step.found))

    @cached_property
    def _tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions that are no edges, and those of the frames that they copy."""
        tokens = np.flatnonzero(self.step.items.words)
        return tokens, self.step.source[tokens]


class _Sentence:
    """Its places and gaps are counted from its first edge."""

    def __init__(self, step: Decoding, lines: Lines, framing: FrameReader, number: int) -> None:
        self._step, self._lines, self._framing = step, lines, framing
        self.left, self._right = step.items.edges[number : number + 2].tolist()
        items = step.items.sentence(number)
        self.fired, self._edges = lines.fired(items), items.edges
        self._gaps: dict[tuple[int, GapClass, Place | None], Gap] = {}

    def contrast(self, place: Place) -> tuple[Reading, Reading] | None:
        (_, columns, lattice), (chosen, ours) = self._lines.level, self._chosen
        scores = self._step.scores[self.left : self._right + 2]
        given = self._step.bonuses.between(self.left, self._right)
        is_forced = given.value > FORCED / 2
        forced = Spans(*given[:3]).take(is_forced)
        if ((forced.start < place.end) & (place.start < forced.end)).any():
            return None
        start, end, state = (ints([value]) for value in place)
        bonuses = with_bonus(given, start, end, state, BARRED if place in chosen else FORCED)
        found = best_spans(lattice, scores, bonuses, self._edges)
        rival, theirs = _listed(found), columns.gold(found, self._edges).tolist()
        if place not in chosen and place not in rival:
            return None
        differing = {span.start for span in set(chosen) ^ set(rival)}
        gaps = [
            gap
            for gap, (one, other) in enumerate(zip(ours, theirs, strict=True))
            if one != other or gap in differing or place.start <= gap <= place.end
        ]
        return self._reading(chosen, ours, gaps), self._reading(rival, theirs, gaps)

    @cached_property
    def _chosen(self) -> tuple[list[Place], list[list[int]]]:
        """The decoder's spans, those of the input included, and the columns of each gap."""
        lattice, bonuses = self._lines.level.lattice, self._step.bonuses
        scores = self._step.scores[self.left : self._right + 2]
        own = best_spans(lattice, scores, bonuses.between(self.left, self._right), self._edges)
        return _listed(own), self._lines.level.columns.gold(own, self._edges).tolist()

    def _reading(self, places: list[Place], way: list[list[int]], gaps: list[int]) -> Reading:
        offset, types, markers = self._offset, self._lines.types, self._lines.level.columns.markers
        entities = [
            Entity(offset(start, closes=False), offset(end, closes=True), types[state - 1])
            for start, end, state in places
            if any(start <= gap <= end for gap in gaps)
        ]
        marked = (tuple(markers[k] for k in way[gap] if k >= 0) for gap in gaps)
        opened = {place.start: place for place in places}
        return Reading(entities, list(map(self._gap, gaps, marked, map(opened.get, gaps))))

    def _gap(self, gap: int, markers: GapClass, opened: Place | None) -> Gap:
        """The rules about a whole span are reasons at the gap where it is `opened`."""
        if not (own := self._gaps.get((gap, markers, opened))):
            offset = self._offset(gap, closes=markers[-1].kind == "close")
            own = Gap(offset, markers, self._lines.reasons(self.fired, gap, markers, opened))
            self._gaps[gap, markers, opened] = own
        return own

    def _offset(self, gap: int, *, closes: bool) -> int:
        gap, source = self.left + gap, self._step.source
        if closes or gap == self._right:
            return self._framing.offset(source[gap - 1] + 1, closes=True)
        return self._framing.offset(source[gap], closes=False)


def _listed(spans: Spans) -> list[Place]:
    return list(map(Place, *(column.tolist() for column in spans)))
