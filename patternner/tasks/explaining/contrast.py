"""Set what the decoder chose in one section beside the best other reading, for any layer."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from patternner.document import Entity
from patternner.engine.decode import Lattice, Spans
from patternner.engine.links import by_sentence
from patternner.engine.ragged import Ragged, group, ints
from patternner.engine.spans import decode
from patternner.rules.compile import Level, weights_of
from patternner.rules.locate import Locator
from patternner.rules.rule import RELATIONS, Marker
from patternner.tasks.explaining.claims import Anchors, Framing
from patternner.tasks.explaining.explanation import Gap, Reading, Reason
from patternner.tasks.layers.scene import Step
from patternner.text.batch import Batch


class Lines:
    """The weighted lines of one section."""

    def __init__(self, locator: Locator, level: Level, types: Sequence[str]) -> None:
        """`types` are the level's, as they are output."""
        self.locator, self.level, self.types = locator, level, types
        columns = self._columns = level.columns
        self._by_column: list[dict[int, list[Reason]]] = [{} for _ in range(len(columns))]
        first = 0
        # Two markers before one step fire together, so the first one's slot stands for both.
        for rule in locator.rules:
            steps = [mark.step for mark in rule.marks]
            for step, column, weight in weights_of(rule, columns):
                slot = first + steps.index(step)
                self._by_column[column].setdefault(slot, []).append(Reason(rule, weight))
            first += len(steps)

    def reasons(self, slots: Sequence[int], markers: tuple[Marker, ...]) -> list[Reason]:
        """What the slots that fire at a gap add to its markers."""
        reasons = [
            reason
            for column in self._columns.scored(markers)
            for own in filter(None, map(self._by_column[column].get, slots))
            for reason in own
        ]
        return sorted(reasons, key=lambda reason: -reason.weight)


class Stage:
    """One decoding of one document, with the lines that gave its scores."""

    def __init__(self, step: Step, lines: Lines, batch: Batch) -> None:
        self.step, self.level, self.types, self._lines = step, lines.level, lines.types, lines
        self.framing = Framing(step.frames, batch)

    def spans(self, anchors: Anchors, start: int, end: int, name: str) -> Iterator[Spans]:
        """A span of the batch as one of this stage, in each state that has the type, if any."""
        if anchors:
            if (frame := self.framing.numbers.get(anchors)) is None:
                return
            left, right = self.step.frames.edges[frame : frame + 2]
            opens = np.flatnonzero(self.framing.first[left:right] == start)
            closes = np.flatnonzero(self.step.frames.source[left:right] == end - 1)
            if not len(opens) or not len(closes):
                return
            start, end = left + opens[0], left + closes[-1] + 1
        tokens, copied = self._tokens
        first, past = np.searchsorted(copied, np.array((start, end), copied.dtype))
        size = end - start
        # At a nested level, the span must lie within one outer span.
        if past - first == size > 0 and tokens[past - 1] - tokens[first] == size - 1:
            for state, own in enumerate(self.types, 1):
                if own and name in ("", own):
                    yield Spans(ints([tokens[first]]), ints([tokens[first] + size]), ints([state]))

    def chose(self, span: Spans) -> bool:
        found = self.step.found
        at = np.searchsorted(found.start, span.start[0])
        return _listed(found.take(np.arange(at, min(at + 1, len(found.start))))) == _listed(span)

    def contrast(self, span: Spans) -> tuple[Reading, Reading] | None:
        """The chosen reading, and the best that differs from it on a span. None if no reading
        can have the span."""
        step, (_, columns, lattice), found = self.step, self.level, self.chose(span)
        sentence = np.searchsorted(step.items.edges, span.start[0])
        left, right = step.items.edges[sentence - 1 : sentence + 1].tolist()
        near = step.found.take(np.arange(*step.found.start.searchsorted(ints([left, right]))))
        span, chosen, barred = (_within(own, left, right) for own in (span, near, step.barred))
        scores = step.scores[left : right + 2]
        if found:
            barred = Spans.joined([barred, span])
        elif np.isfinite(scores[span.start[0] : span.end[0], columns.entering]).any(1).all():
            lattice, scores = _forced(lattice, scores, span)
        else:
            return None  # some of its tokens are taken
        rival, _ = decode(lattice, scores, ints([0, right - left]), barred)
        if not found and _listed(span)[0] not in _listed(rival):
            return None
        ours, theirs = (columns.gold(own, ints([0, right - left])) for own in (chosen, rival))
        gaps = np.union1d(
            np.flatnonzero((ours != theirs).any(axis=1)), np.arange(span.start[0], span.end[0] + 1)
        )
        return self._reading(chosen, ours, gaps, left), self._reading(rival, theirs, gaps, left)

    def link(self, frame: int, column: int) -> Reading:
        """One answer for a pair."""
        markers = (self.level.columns.markers[column],)
        offset = min(anchor.start for anchor in self.framing.anchors(frame))
        return Reading([], [Gap(offset, markers, self._reasons(frame + 1, markers))])

    def _reading(self, spans: Spans, way: np.ndarray, gaps: np.ndarray, left: int) -> Reading:
        entities = [
            Entity(
                self._offset(left + start, closes=False),
                self._offset(left + end, closes=True),
                self.types[state - 1],
            )
            for start, end, state in _listed(spans)
            if ((start <= gaps) & (gaps <= end)).any()
        ]
        accounts = []
        for gap in gaps.tolist():
            markers = tuple(self.level.columns.markers[k] for k in way[gap] if k >= 0)
            offset = self._offset(left + gap, closes=markers[-1].kind == "close")
            accounts.append(Gap(offset, markers, self._reasons(left + gap, markers)))
        return Reading(entities, accounts)

    def _offset(self, gap: int, *, closes: bool) -> int:
        if closes or not self.step.items.words[gap]:
            return self.framing.offset(self.step.source[gap - 1] + 1, closes=True)
        return self.framing.offset(self.step.source[gap], closes=False)

    def _reasons(self, gap: int, markers: tuple[Marker, ...]) -> list[Reason]:
        return self._lines.reasons(self._slots.row(gap).tolist(), markers)

    @cached_property
    def _slots(self) -> Ragged:
        """Those that fire at each gap."""
        items = self.step.items
        firings = self._lines.locator.fire(items)
        if self.step.section.layer == RELATIONS:
            firings = by_sentence(firings, items.edges, len(self._lines.locator.marks))
        return group(*firings, len(items.words) + 1)

    @cached_property
    def _tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions that are no edges, and those of the frames that they copy."""
        tokens = np.flatnonzero(self.step.items.words)
        return tokens, self.step.source[tokens]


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
