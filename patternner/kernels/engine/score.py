"""Add up the weights that fall on each gap, and on each whole span."""

from typing import Any

import cython

from patternner.kernels.common.bits import lowest_bit
from patternner.kernels.common.buffers import enlarged, flat, to_numpy, zeros
from patternner.kernels.common.types import Bits, Floats, Index, Ints
from patternner.kernels.engine.items import BatchItems, Windows
from patternner.kernels.engine.match import PatternMatcher
from patternner.kernels.engine.near import ROW_PADDING, NearWeights
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.spans import SpanList, SpanSums


@cython.final
@cython.cclass
class ScoreSheet:
    """The scores of a batch: of each column at each gap, and of some whole spans."""

    values: Floats
    width: Index
    edges: Ints
    sentence_count: Index
    sums: SpanSums
    bonuses: SpanList
    """The spans of `sums` in order, once they have been listed."""

    def __init__(self, scores: Any = None, bonuses: Any = None, edges: Any = None) -> None:
        self.values, self.sums, self.bonuses = zeros(0, "f"), SpanSums(), SpanList()
        if scores is not None:
            self.values, self.width = flat(scores, "f"), scores.shape[1]
            self.edges, self.sentence_count = flat(edges, "i"), len(edges) - 1
            self.bonuses = SpanList(bonuses, bonuses.value)

    @cython.cfunc
    def start(self, items: BatchItems, near: NearWeights) -> None:
        """With the intercepts, and the weights of the words near each gap."""
        width, size = near.width, (items.size + 1) * near.width + ROW_PADDING
        self.width, self.edges, self.sentence_count = width, items.edges, items.sentence_count
        if len(self.values) < size:
            self.values = enlarged(zeros(0, "f"), size)
        near.start(items.of_word)
        for sentence in range(items.sentence_count):
            left, right = items.edges[sentence], items.edges[sentence + 1]
            near.set_gaps(cython.address(self.values[(left + 1) * width]), items.words, left, right)
        for column in range(width):  # the two gaps that are in no sentence
            self.values[column] = self.values[items.size * width + column] = near.intercepts[column]
        self.sums.clear(items.size + 1)

    @cython.cfunc
    def gap_count(self) -> Index:
        return self.edges[self.sentence_count] + 2

    @cython.cfunc
    def list_bonuses(self) -> None:
        """A span that leaves its sentence cannot be chosen, and is left out."""
        self.bonuses.size = 0
        for sentence in range(self.sentence_count if self.sums.spans.size else 0):
            for start in range(self.edges[sentence] + 1, self.edges[sentence + 1]):
                self.sums.list_from(start, self.edges[sentence + 1], self.bonuses)

    @cython.cfunc
    def arrays(self) -> Any:
        scores = to_numpy(self.values, self.gap_count() * self.width).reshape(-1, self.width)
        return scores, (*self.bonuses.arrays(), self.bonuses.values())


@cython.final
@cython.cclass
class GapScorer:
    """Runs a `Scorer`."""

    near: NearWeights
    matcher: PatternMatcher
    by_slot: Rows
    slot_weights: Floats
    by_span: Rows
    span_weights: Floats

    def __init__(self, scorer: Any) -> None:
        self.near = NearWeights(scorer.near, flat(scorer.intercepts, "f"))
        self.matcher = PatternMatcher(scorer.automaton)
        self.by_slot, self.by_span = Rows(scorer.by_slot.columns), Rows(scorer.by_span.columns)
        self.slot_weights = flat(scorer.by_slot.values, "f")
        self.span_weights = flat(scorer.by_span.values, "f")

    @cython.cfunc
    def score(self, items: BatchItems, windows: Windows, scores: ScoreSheet) -> None:
        """Fill the sheet, and the windows too."""
        scores.start(items, self.near)
        self.near.add_positions(scores.values, items, items.of_position)
        windows.cut(items, self.matcher.bits)
        self._add_matches(windows, None, scores)

    @cython.cfunc
    def score_again(
        self, items: BatchItems, windows: Windows, more: Rows, scores: ScoreSheet
    ) -> None:
        """Add to another scorer's sheet. Each rule here tests one of the items in `more`."""
        self.near.add_positions(scores.values, items, more)
        self._add_matches(windows, more, scores)

    @cython.cfunc
    def _add_matches(self, windows: Windows, more: Rows | None, scores: ScoreSheet) -> None:
        """A window at a time, since a batch's firings would take more memory than its scores."""
        matcher = self.matcher
        for window in range(matcher.start(windows)):
            matcher.advance(windows, window, more, False)
            for hit in range(matcher.hits.size):
                base, pattern = windows.bases.values[window], matcher.hits.values[hit]
                self._add_fixed(scores, pattern, base, matcher.hit_starts[hit])
            self._add_firings(scores)
            matcher.gaps.size = matcher.fired.size = 0

    @cython.cfunc
    def _add_fixed(self, scores: ScoreSheet, pattern: Index, base: Index, starts: Bits) -> Index:
        """A weight at a time, for all of a pattern's matches in a window."""
        slots, by_slot, by_span = self.matcher.slots, self.by_slot, self.by_span
        for k in range(slots.offsets[pattern], slots.offsets[pattern + 1], 2):
            slot, gap = slots.values[k], base + slots.values[k + 1]
            for j in range(by_slot.offsets[slot], by_slot.offsets[slot + 1]):
                cells = cython.address(scores.values[gap * scores.width + by_slot.values[j]])
                weight, rest, width = self.slot_weights[j], starts, scores.width
                while rest:
                    cells[lowest_bit(rest) * width] += weight
                    rest &= rest - 1
            rest = starts if by_span.offsets[slot] < by_span.offsets[slot + 1] else 0
            while rest:  # the next slot is where the span closes
                offset = lowest_bit(rest)
                self._add_span(scores, slot, gap + offset, base + slots.values[k + 3] + offset)
                rest &= rest - 1
        return 0

    @cython.cfunc
    def _add_span(self, scores: ScoreSheet, slot: Index, start: Index, end: Index) -> Index:
        if start < end:
            for j in range(self.by_span.offsets[slot], self.by_span.offsets[slot + 1]):
                scores.sums.add(start, end, self.by_span.values[j], self.span_weights[j])
        return 0

    @cython.cfunc
    def _add_firings(self, scores: ScoreSheet) -> None:
        gaps, fired, by_slot, by_span = (
            self.matcher.gaps,
            self.matcher.fired,
            self.by_slot,
            self.by_span,
        )
        for i in range(gaps.size):
            gap, slot = gaps.values[i], fired.values[i]
            for j in range(by_slot.offsets[slot], by_slot.offsets[slot + 1]):
                scores.values[gap * scores.width + by_slot.values[j]] += self.slot_weights[j]
            if by_span.offsets[slot] < by_span.offsets[slot + 1]:
                self._add_span(scores, slot, gap, gaps.values[i + 1])


def score_items(scorer: Any, items: Any) -> Any:
    """The scores as (positions + 1, columns), and the fields of the bonuses."""
    scores = ScoreSheet()
    GapScorer(scorer).score(BatchItems(items), Windows(), scores)
    scores.list_bonuses()
    return scores.arrays()
