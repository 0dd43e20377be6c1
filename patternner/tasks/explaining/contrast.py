"""Set what the decoder chose in one section beside the best other reading, for any layer."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import Entity
from patternner.engine.decode import Lattice, Spans
from patternner.engine.ragged import ints
from patternner.engine.spans import decode_without
from patternner.rules.rule import GapClass
from patternner.tasks.explaining.claims import Anchors, Framing
from patternner.tasks.explaining.explanation import Gap, Reading
from patternner.tasks.explaining.lines import Lines
from patternner.tasks.layers.scene import Step
from patternner.text.batch import Batch


class Place(NamedTuple):
    """A span of a stage."""

    start: int
    end: int
    state: int


class Stage:
    """One decoding of one document, with the lines that gave its scores."""

    def __init__(self, step: Step, lines: Lines, batch: Batch) -> None:
        self.step, self.level, self.types, self._lines = step, lines.level, lines.types, lines
        self.framing, self._latest = Framing(step.frames, batch), dict[int, _Sentence]()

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

    def __init__(self, step: Step, lines: Lines, framing: Framing, number: int) -> None:
        self._step, self._lines, self._framing = step, lines, framing
        self.left, self._right = step.items.edges[number : number + 2].tolist()
        items = step.items.sentence(number)
        self.fired, self._edges = lines.fired(items), items.edges
        self._gaps: dict[tuple[int, GapClass], Gap] = {}

    def contrast(self, place: Place) -> tuple[Reading, Reading] | None:
        (_, columns, lattice), (chosen, ours) = self._lines.level, self._chosen
        scores, barred = self._step.scores[self.left : self._right + 2], self._barred
        if place in chosen:
            barred = [*barred, place]
        elif np.isfinite(scores[place.start : place.end, columns.entering]).any(axis=1).all():
            lattice, scores = _forced(lattice, scores, place)
        else:
            return None  # some of its tokens are taken
        found, _ = decode_without(lattice, scores, self._edges, _spans(barred))
        rival, theirs = _listed(found), columns.gold(found, self._edges).tolist()
        if place not in chosen and place not in rival:
            return None
        gaps = [
            gap
            for gap, (one, other) in enumerate(zip(ours, theirs, strict=True))
            if one != other or place.start <= gap <= place.end
        ]
        return self._reading(chosen, ours, gaps), self._reading(rival, theirs, gaps)

    @cached_property
    def _chosen(self) -> tuple[list[Place], list[list[int]]]:
        """The decoder's spans, and the columns of each gap."""
        found = self._step.found
        near = found.take(np.arange(*found.start.searchsorted(ints([self.left, self._right]))))
        own = self._within(near)
        return _listed(own), self._lines.level.columns.gold(own, self._edges).tolist()

    @cached_property
    def _barred(self) -> list[Place]:
        return _listed(self._within(self._step.barred)) if len(self._step.barred.start) else []

    def _within(self, spans: Spans) -> Spans:
        start, end, state = spans.take((self.left < spans.start) & (spans.start < self._right))
        return Spans(start - self.left, end - self.left, state)

    def _reading(self, places: list[Place], way: list[list[int]], gaps: list[int]) -> Reading:
        offset, types, markers = self._offset, self._lines.types, self._lines.level.columns.markers
        entities = [
            Entity(offset(start, closes=False), offset(end, closes=True), types[state - 1])
            for start, end, state in places
            if any(start <= gap <= end for gap in gaps)
        ]
        marked = (tuple(markers[k] for k in way[gap] if k >= 0) for gap in gaps)
        return Reading(entities, list(map(self._gap, gaps, marked)))

    def _gap(self, gap: int, markers: GapClass) -> Gap:
        if not (own := self._gaps.get((gap, markers))):
            offset = self._offset(gap, closes=markers[-1].kind == "close")
            own = Gap(offset, markers, self._lines.reasons(self.fired, gap, markers))
            self._gaps[gap, markers] = own
        return own

    def _offset(self, gap: int, *, closes: bool) -> int:
        gap, source = self.left + gap, self._step.source
        if closes or gap == self._right:
            return self._framing.offset(source[gap - 1] + 1, closes=True)
        return self._framing.offset(source[gap], closes=False)


def _listed(spans: Spans) -> list[Place]:
    return list(map(Place, *(column.tolist() for column in spans)))


def _spans(places: Sequence[Place]) -> Spans:
    return Spans(*ints(ints(places).reshape(-1, 3).T))


def _forced(lattice: Lattice, scores: np.ndarray, place: Place) -> tuple[Lattice, np.ndarray]:
    """Leave only the sequences that have a span. Each arc gets a column of its own, because one
    closing marker scores both the arc that leaves an entity and the one that starts the next."""
    start, end, state = place
    arcs, after = np.arange(len(lattice.column)), lattice.target - (lattice.nodes - lattice.states)
    stays, scores = arcs < lattice.states, np.ascontiguousarray(scores[:, lattice.column])
    scores[start, stays | ((after >= 0) & (after != state))] = -np.inf
    scores[start + 1 : end, arcs != state] = -np.inf
    scores[end, stays] = -np.inf
    return lattice._replace(column=ints(arcs)), scores
