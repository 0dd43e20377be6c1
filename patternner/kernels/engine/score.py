"""Add up the weights that fall on each gap, and on each whole span."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, enlarged, flat, to_numpy, zeros
from patternner.kernels.common.types import Floats, Index, Ints
from patternner.kernels.engine.items import BatchItems, Windows
from patternner.kernels.engine.match import PatternMatcher
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.spans import SpanList, SpanSums

NEAR_BEFORE, NEAR_AFTER = 2, 3
"""A lone test is near if its token is at most this far before its gap, or after it."""
_NEAR = NEAR_BEFORE + NEAR_AFTER
_SPARSE = 6
"""An item's weights are added one by one if they fill at most one cell in so many."""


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
    def start(self, items: BatchItems, intercepts: Floats) -> None:
        width, size = len(intercepts), (items.size + 1) * len(intercepts)
        self.width, self.edges, self.sentence_count = width, items.edges, items.sentence_count
        if len(self.values) < size:
            self.values = enlarged(zeros(0, "f"), size)
        for gap in range(items.size + 1):
            for column in range(width):
                self.values[gap * width + column] = intercepts[column]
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
class NearWeights:
    """The weights of patterns with one test, by its item. They are summed once for each distinct
    word, and what a token gives to the gaps near it is then one stretch of the scores."""

    columns: Rows
    values: Floats
    width: Index
    places: IntList
    """For each column of the table, its place in that stretch."""
    by_word: Floats
    dense_row: IntList
    dense: Floats
    dense_count: Index
    """An item with many weights gets a whole stretch of them when it is first met, which is added
    with vector instructions. For each item, the number of that stretch, or -1."""

    def __init__(self, weights: Any, width: Index) -> None:
        self.columns, self.values = Rows(weights.columns), flat(weights.values, "f")
        self.width, self.places, self.by_word = width, IntList(), zeros(0, "f")
        self.dense_row, self.dense = IntList(), zeros(0, "f")
        self.dense_row.fill(self.columns.count, -1)
        for column in range(_NEAR * width):
            self.places.append((_NEAR - 1 - column // width) * width + column % width)

    @cython.cfunc
    def add_words(self, scores: ScoreSheet, words: Ints, of_word: Rows) -> None:
        self._sum_words(of_word)
        width, stretch = self.width, self.places.size
        for sentence in range(scores.sentence_count):
            left, right = scores.edges[sentence], scores.edges[sentence + 1]
            for position in range(left, right + 1):
                origin = (position - NEAR_AFTER + 1) * width
                first = max((left + 1) * width - origin, 0)
                past = min((right + 1) * width - origin, stretch)
                target = cython.address(scores.values[origin + first])
                source = cython.address(self.by_word[words[position] * stretch + first])
                for cell in range(past - first):
                    target[cell] += source[cell]

    @cython.cfunc
    def add_positions(self, scores: ScoreSheet, rows: Rows) -> None:
        columns, width = self.columns, self.width
        for sentence in range(scores.sentence_count if columns.size and rows.size else 0):
            left, right = scores.edges[sentence], scores.edges[sentence + 1]
            first, past = (left + 1) * width, (right + 1) * width
            for position in range(left, right + 1):
                origin = (position - NEAR_AFTER + 1) * width
                for i in range(rows.offsets[position], rows.offsets[position + 1]):
                    item = rows.values[i]
                    for j in range(columns.offsets[item], columns.offsets[item + 1]):
                        cell = origin + self.places.values[columns.values[j]]
                        if first <= cell < past:
                            scores.values[cell] += self.values[j]

    @cython.cfunc
    def _sum_words(self, of_word: Rows) -> None:
        columns, stretch = self.columns, self.places.size
        if len(self.by_word) < stretch * of_word.count:
            self.by_word = enlarged(zeros(0, "f"), stretch * of_word.count)
        for word in range(of_word.count):
            sums = cython.address(self.by_word[word * stretch])
            for cell in range(stretch):
                sums[cell] = 0
            for i in range(of_word.offsets[word], of_word.offsets[word + 1]):
                item = of_word.values[i]
                if _SPARSE * (columns.offsets[item + 1] - columns.offsets[item]) <= stretch:
                    self._add_sparse(sums, item)
                    continue
                if self.dense_row.values[item] < 0:
                    self._make_dense(item)
                dense = cython.address(self.dense[self.dense_row.values[item] * stretch])
                for cell in range(stretch):
                    sums[cell] += dense[cell]

    @cython.cfunc
    def _add_sparse(self, sums: cython.p_float, item: Index) -> Index:
        for j in range(self.columns.offsets[item], self.columns.offsets[item + 1]):
            sums[self.places.values[self.columns.values[j]]] += self.values[j]
        return 0

    @cython.cfunc
    def _make_dense(self, item: Index) -> None:
        first, past = self.dense_count * self.places.size, (self.dense_count + 1) * self.places.size
        if len(self.dense) < past:
            self.dense = enlarged(self.dense, past)
        for cell in range(first, past):
            self.dense[cell] = 0
        self._add_sparse(cython.address(self.dense[first]), item)
        self.dense_row.values[item] = self.dense_count
        self.dense_count += 1


@cython.final
@cython.cclass
class GapScorer:
    """Runs a `Scorer`."""

    intercepts: Floats
    near: NearWeights
    matcher: PatternMatcher
    by_slot: Rows
    slot_weights: Floats
    by_span: Rows
    span_weights: Floats

    def __init__(self, scorer: Any) -> None:
        self.intercepts = flat(scorer.intercepts, "f")
        self.near = NearWeights(scorer.near, len(self.intercepts))
        self.matcher = PatternMatcher(scorer.automaton)
        self.by_slot, self.by_span = Rows(scorer.by_slot.columns), Rows(scorer.by_span.columns)
        self.slot_weights = flat(scorer.by_slot.values, "f")
        self.span_weights = flat(scorer.by_span.values, "f")

    @cython.cfunc
    def score(self, items: BatchItems, windows: Windows, scores: ScoreSheet) -> None:
        """Fill the sheet, and the windows too."""
        scores.start(items, self.intercepts)
        self.near.add_words(scores, items.words, items.of_word)
        self.near.add_positions(scores, items.of_position)
        windows.cut(items, self.matcher.bits)
        self._add_matches(windows, None, scores)

    @cython.cfunc
    def score_again(self, windows: Windows, more: Rows, scores: ScoreSheet) -> None:
        """Add to another scorer's sheet. Each rule here tests one of the items in `more`."""
        self.near.add_positions(scores, more)
        self._add_matches(windows, more, scores)

    @cython.cfunc
    def _add_matches(self, windows: Windows, more: Rows | None, scores: ScoreSheet) -> None:
        """A window at a time, since a batch's firings would take more memory than its scores."""
        matcher = self.matcher
        for window in range(matcher.start(windows)):
            matcher.advance(windows, window, more, False)
            self._add_firings(scores)
            matcher.gaps.size = matcher.fired.size = 0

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
            for j in range(by_span.offsets[slot], by_span.offsets[slot + 1]):
                if gap < gaps.values[i + 1]:  # the next firing is where the span closes
                    scores.sums.add(
                        gap, gaps.values[i + 1], by_span.values[j], self.span_weights[j]
                    )


@cython.final
@cython.cclass
class TagChooser:
    """Chooses parts of speech. A token's tag is scored at the gap before it."""

    near: NearWeights
    no_intercepts: Floats
    scores: ScoreSheet

    def __init__(self, weights: Any, tag_count: Index) -> None:
        self.near, self.scores = NearWeights(weights, tag_count), ScoreSheet()
        self.no_intercepts = zeros(tag_count, "f")

    @cython.cfunc
    def choose(self, items: BatchItems, tags: IntList) -> None:
        """Only the words' own items count. An edge gets -1."""
        scores, width = self.scores, self.near.width
        scores.start(items, self.no_intercepts)
        self.near.add_words(scores, items.words, items.of_word)
        tags.resize(items.size)
        for position in range(items.size):
            row = cython.address(scores.values[position * width])
            best, highest = 0, row[0]
            for tag in range(1, width):
                best = tag if row[tag] > highest else best
                highest = max(highest, row[tag])
            tags.values[position] = best if items.words[position] else -1


def score_items(scorer: Any, items: Any) -> Any:
    """The scores as (positions + 1, columns), and the fields of the bonuses."""
    scores = ScoreSheet()
    GapScorer(scorer).score(BatchItems(items), Windows(), scores)
    scores.list_bonuses()
    return scores.arrays()


def choose_tags(weights: Any, tag_count: Index, items: Any) -> Any:
    tags = IntList()
    TagChooser(weights, tag_count).choose(BatchItems(items), tags)
    return tags.array()
