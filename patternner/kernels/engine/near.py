"""The weights of patterns that test one item near their gap, as the tagger and most cues do."""

from typing import Any

import cython
from cython.cimports.libc.string import memset

from patternner.kernels.common.buffers import IntList, enlarged, flat, zeros
from patternner.kernels.common.types import Floats, Index, Ints
from patternner.kernels.engine.items import BatchItems
from patternner.kernels.engine.rows import Rows

NEAR_BEFORE, NEAR_AFTER = 2, 3
"""A lone test is near if its token is at most this far before its gap, or after it."""
ROW_PADDING = 4
"""Rows of weights are padded to a multiple of this, for vector instructions."""
_NEAR = NEAR_BEFORE + NEAR_AFTER
_SPARSE = 6
"""An item's weights are added one by one if they fill at most one cell in so many."""
_MOST_SUMS = 4_000_000


@cython.final
@cython.cclass
class NearWeights:
    """A word's weights are summed when it is first met, into a *stretch*: a row of columns for each
    place at which it may stand from a gap."""

    columns: Rows
    values: Floats
    width: Index
    padded: Index
    stretch: Index
    cells: IntList
    places: IntList
    """For each column of the table: its cell in a stretch, and how far its score lies from those of
    the gap before the token."""
    intercepts: Floats
    of_word: Rows
    sums: Floats
    sum_at: IntList
    used: Index
    """For each of those words, where its stretch starts, or 0. That first stretch is all zeros."""
    starts: IntList
    dense: Floats
    dense_at: IntList
    dense_size: Index
    """An item with many weights gets a stretch too. For each item, where that starts, or -1."""

    def __init__(self, weights: Any, intercepts: Floats) -> None:
        self.columns, self.values = Rows(weights.columns), flat(weights.values, "f")
        width = self.width = len(intercepts)
        self.padded = (width + ROW_PADDING - 1) // ROW_PADDING * ROW_PADDING
        self.stretch, self.intercepts = _NEAR * self.padded, zeros(self.padded, "f")
        self.intercepts[:width] = intercepts
        self.sums, self.dense = zeros(self.stretch, "f"), zeros(0, "f")
        self.cells, self.places, self.starts = IntList(), IntList(), IntList()
        self.sum_at, self.dense_at = IntList(), IntList()
        self.dense_at.fill(self.columns.count, -1)
        for column in range(_NEAR * width):
            self.cells.append(column // width * self.padded + column % width)
            self.places.append((NEAR_BEFORE - column // width) * width + column % width)

    @cython.cfunc
    def start(self, of_word: Rows) -> None:
        """Get ready for sentences of these words."""
        if of_word is not self.of_word or self.used > _MOST_SUMS:
            self.of_word, self.sum_at.size, self.used = of_word, 0, self.stretch
        while self.sum_at.size < of_word.count:
            self.sum_at.append(0)

    @cython.cfunc
    def set_gaps(self, scores: cython.p_float, words: Ints, left: Index, right: Index) -> Index:
        """Give the gaps between two edges their intercepts and their words' weights. `scores` are
        those of the first, and have ROW_PADDING cells to spare after the last."""
        self.starts.resize(right - left + _NEAR)
        starts, padded = cython.address(self.starts.values[0]), self.padded
        starts[0] = starts[right - left + 2] = starts[right - left + 3] = 0
        for position in range(left, right + 1):
            word = words[position]
            starts[position - left + 1] = self.sum_at.values[word] or self._sum(word)
        sums, base = cython.address(self.sums[0]), cython.address(self.intercepts[0])
        for gap in range(right - left):
            a, b = sums + starts[gap], sums + starts[gap + 1] + padded
            c, d = sums + starts[gap + 2] + 2 * padded, sums + starts[gap + 3] + 3 * padded
            e, row = sums + starts[gap + 4] + 4 * padded, scores + gap * self.width
            for i in range(
                0, padded, ROW_PADDING
            ):  # read before any is written, so they make a vector
                w = base[i] + a[i] + b[i] + c[i] + d[i] + e[i]
                x = base[i + 1] + a[i + 1] + b[i + 1] + c[i + 1] + d[i + 1] + e[i + 1]
                y = base[i + 2] + a[i + 2] + b[i + 2] + c[i + 2] + d[i + 2] + e[i + 2]
                z = base[i + 3] + a[i + 3] + b[i + 3] + c[i + 3] + d[i + 3] + e[i + 3]
                row[i], row[i + 1], row[i + 2], row[i + 3] = w, x, y, z
        return 0

    @cython.cfunc
    def add_positions(self, scores: Floats, items: BatchItems, rows: Rows) -> None:
        """Add the weights of some items of each position."""
        columns, width = self.columns, self.width
        for sentence in range(items.sentence_count if columns.size and rows.size else 0):
            left, right = items.edges[sentence], items.edges[sentence + 1]
            first, past = (left + 1) * width, (right + 1) * width
            for position in range(left, right + 1):
                for i in range(rows.offsets[position], rows.offsets[position + 1]):
                    item = rows.values[i]
                    for j in range(columns.offsets[item], columns.offsets[item + 1]):
                        cell = position * width + self.places.values[columns.values[j]]
                        if first <= cell < past:
                            scores[cell] += self.values[j]

    @cython.cfunc
    def _sum(self, word: Index) -> Index:
        columns, of_word, stretch, at = self.columns, self.of_word, self.stretch, self.used
        if len(self.sums) < at + stretch:
            self.sums = enlarged(self.sums, at + stretch)
        sums = cython.address(self.sums[at])
        memset(sums, 0, 4 * stretch)
        for i in range(of_word.offsets[word], of_word.offsets[word + 1]):
            item = of_word.values[i]
            if _SPARSE * (columns.offsets[item + 1] - columns.offsets[item]) <= stretch:
                self._add_sparse(sums, item)
                continue
            if self.dense_at.values[item] < 0:
                self._make_dense(item)
            dense = cython.address(self.dense[self.dense_at.values[item]])
            for cell in range(stretch):
                sums[cell] += dense[cell]
        self.sum_at.values[word], self.used = at, at + stretch
        return at

    @cython.cfunc
    def _add_sparse(self, sums: cython.p_float, item: Index) -> Index:
        for j in range(self.columns.offsets[item], self.columns.offsets[item + 1]):
            sums[self.cells.values[self.columns.values[j]]] += self.values[j]
        return 0

    @cython.cfunc
    def _make_dense(self, item: Index) -> None:
        at = self.dense_at.values[item] = self.dense_size
        self.dense_size += self.stretch
        if len(self.dense) < self.dense_size:
            self.dense = enlarged(self.dense, self.dense_size)
        memset(cython.address(self.dense[at]), 0, 4 * self.stretch)
        self._add_sparse(cython.address(self.dense[at]), item)


@cython.final
@cython.cclass
class TagChooser:
    """Chooses parts of speech. A token's tag is scored at the gap before it."""

    near: NearWeights
    scores: Floats

    def __init__(self, weights: Any, tag_count: Index) -> None:
        self.near, self.scores = NearWeights(weights, zeros(tag_count, "f")), zeros(0, "f")

    @cython.cfunc
    def choose(self, items: BatchItems, tags: IntList) -> None:
        """Only the words' own items count. An edge gets -1."""
        width = self.near.width
        self.near.start(items.of_word)
        tags.fill(items.size, -1)
        for sentence in range(items.sentence_count):
            left, right = items.edges[sentence], items.edges[sentence + 1]
            if len(self.scores) < (right - left) * width + ROW_PADDING:
                self.scores = zeros(2 * (right - left) * width + ROW_PADDING, "f")
            row = cython.address(self.scores[0])
            self.near.set_gaps(row, items.words, left, right)
            for position in range(left + 1, right):
                best, highest = 0, row[0]
                for tag in range(1, width):
                    best = tag if row[tag] > highest else best
                    highest = max(highest, row[tag])
                tags.values[position], row = best, row + width


def choose_tags(weights: Any, tag_count: Index, items: Any) -> Any:
    tags = IntList()
    TagChooser(weights, tag_count).choose(BatchItems(items), tags)
    return tags.array()
