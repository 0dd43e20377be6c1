"""Find where a model errs or hesitates."""

from typing import Any

import cython
import numpy as np

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import (
    Doubles,
    Floats,
    FloatTable,
    Index,
    Ints,
    IntTable,
    Longs,
)
from patternner.kernels.mining.rule_forms import ANY_TYPE, CLOSE, INSIDE, OPEN, WHOLE


def marks_of(spans: Any, states: Index) -> Any:
    """The sites of some spans: where each span's begin, and each site's row, gap and end."""
    starts: Ints = flat(spans.start, "i")
    ends: Ints = flat(spans.end, "i")
    types: Ints = flat(spans.state, "i")
    offsets = np.append(0, np.cumsum(2 * (spans.end - spans.start + 2), dtype=np.int64))
    result, count = np.empty((3, offsets[len(starts)]), "i"), 0
    table: IntTable = result
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        for is_typed in range(2):
            state = types[i] if is_typed else ANY_TYPE
            table[0, count], table[1, count], table[2, count] = WHOLE * states + state, start, end
            count += 1
            for gap in range(start, end + 1):
                kind = OPEN if gap == start else CLOSE if gap == end else INSIDE
                table[0, count], table[1, count], table[2, count] = kind * states + state, gap, gap
                count += 1
    return offsets, *result


@cython.final
@cython.cclass
class SiteIndex:
    """Numbers the distinct sites. Those with one row and gap form a chain."""

    first: IntTable
    later: IntList
    rows: IntList
    gaps: IntList
    ends: IntList

    def __init__(self, row_count: Index, gap_count: Index) -> None:
        self.first = np.full((row_count, gap_count), -1, "i")
        self.later, self.rows, self.gaps, self.ends = IntList(), IntList(), IntList(), IntList()

    def add(self, of_rows: Any, of_gaps: Any, of_ends: Any) -> Any:
        """The number of each site, and by number, the row and the gap."""
        rows: Ints = flat(of_rows, "i")
        gaps: Ints = flat(of_gaps, "i")
        ends: Ints = flat(of_ends, "i")
        numbers = IntList()
        for i in range(len(rows)):
            site = self._site(rows[i], gaps[i], ends[i])
            if site < 0:
                site = self.later.size
                self.later.append(self.first[rows[i], gaps[i]])
                self.first[rows[i], gaps[i]] = site
                self.rows.append(rows[i])
                self.gaps.append(gaps[i])
                self.ends.append(ends[i])
            numbers.append(site)
        return numbers.array(), self.rows.array(), self.gaps.array()

    def find(self, of_rules: Any, bounds: Any, start: Any, end: Any) -> Any:
        """The site of each match, or -1. Each rule has a row, and its matches within `bounds`."""
        rows: Ints = flat(of_rules, "i")
        offsets: Longs = flat(bounds, "q")
        starts: Ints = flat(start, "i")
        ends: Ints = flat(end, "i")
        result = np.empty(len(starts), "i")
        sites: Ints = result
        for rule in range(len(rows)):
            for i in range(offsets[rule], offsets[rule + 1]):
                sites[i] = self._site(rows[rule], starts[i], ends[i])
        return result

    @cython.cfunc
    def _site(self, row: Index, gap: Index, end: Index) -> Index:
        site: Index = self.first[row, gap] if gap < self.first.shape[1] else -1
        while site >= 0 and self.ends.values[site] != end:
            site = self.later.values[site]
        return site


def add_squares(columns: Any, upper: FloatTable) -> None:
    """Add the upper half of a sparse matrix, which is stored by columns, times its transpose."""
    offsets: Longs = flat(columns.indptr, "q")
    rows: Ints = flat(columns.indices, "i")
    values: Floats = flat(columns.data, "f")
    for column in range(len(offsets) - 1):
        for i in range(offsets[column], offsets[column + 1]):
            sums, value = cython.address(upper[rows[i], 0]), values[i]
            for j in range(i, offsets[column + 1]):
                sums[rows[j]] += value * values[j]


def drawn_sites(spans: Any, chances: Any, of_spans: Any) -> Any:
    """Whether one annotation has each span, given a lot for each. They are in the order of their
    starts."""
    starts: Ints = flat(spans.start, "i")
    ends: Ints = flat(spans.end, "i")
    chance: Doubles = flat(chances, "d")
    lots: Doubles = flat(of_spans, "d")
    drawn, free, lot = IntList(), 0, 0.0
    drawn.fill(len(chance), False)
    for i in range(len(chance)):
        if i == 0 or starts[i] != starts[i - 1]:
            lot = lots[i]
        lot -= chance[i]
        if lot < 0 and starts[i] >= free:
            drawn.values[i], free = True, ends[i]
    return drawn.array() > 0
