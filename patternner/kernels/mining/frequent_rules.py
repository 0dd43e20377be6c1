"""Exhaustive depth-first search for frequent rules, and the informative filter.

Of two rules that occur equally often, only the more specific is informative. Support can only fall
as a rule gets more specific. So if any more specific rule has the same support, one that differs by
a single change does too, and the rule's own occurrences show it.
"""

from typing import Any

import cython
import numpy as np

from patternner.kernels.common.bits import noise_of
from patternner.kernels.common.buffers import IntList, enlarged, flat, to_numpy, zeros
from patternner.kernels.common.symbols import END, NO_STEP, START
from patternner.kernels.common.types import Bits, BitSets, Flag, Index, Int, Ints, IntTable, Long
from patternner.kernels.mining.tables import table_of

NO_MARK = -1
MOST_FOUND = 400_000_000


@cython.final
@cython.cclass
class MarkerSets:
    """Counts, and stores, each set of markers that enough of a pattern's occurrences share.

    A *place* is `2 * step + side`, and sets grow by adding a marker at a later place.
    """

    steps: IntTable
    marks: IntTable
    longest: Index
    is_filtered: Flag
    pattern: Ints
    length: Index
    starts: cython.p_int
    count: Index
    """The pattern that is looked at, and where it occurs."""
    pool: Ints
    """The occurrences, by number, of the sets on the way to the present one."""
    tally: IntTable
    chosen: Ints
    marked: Ints
    seen: IntTable
    """By place: how many occurrences have a marker there, and for each, that marker plus one."""
    found: Long
    cells: IntList
    prints: BitSets
    stored: Index

    def __init__(self, ladder: Any, longest: Index, is_filtered: Flag) -> None:
        self.steps, self.marks = table_of(ladder.steps, "i"), table_of(ladder.marks, "i")
        self.longest, self.is_filtered, self.pattern = longest, is_filtered, zeros(longest, "i")
        size, places = len(ladder.starts), 2 * (longest + 1)
        self.pool = np.empty(size * (1 + places) + 1, "i")
        self.tally = np.zeros((places + 1, ladder.marks.max() + 2), "i")
        self.chosen, self.marked = np.full(places, NO_MARK, "i"), zeros(places, "i")
        self.seen = np.empty((places, size), "i")
        self.cells, self.prints = IntList(), zeros(16, "Q")

    @cython.cfunc
    def search(self, length: Index, starts: cython.p_int, count: Index, need: Index) -> None:
        self.length, self.starts, self.count = length, starts, count
        past = 2 * (length + (self.pattern[length - 1] != END))
        for place in range(past):
            marked = 0
            for i in range(count):
                self.seen[place, i] = self.marks[starts[i] + (place >> 1), place & 1] + 1
                marked += self.seen[place, i] > 0
            self.marked[place] = marked
        for i in range(count):
            self.pool[i] = i
        self._extend(2 * (self.pattern[0] == START), past, 0, count, need)

    @cython.cfunc
    def _extend(self, first: Index, past: Index, low: Index, high: Index, need: Index) -> None:
        """Add a marker, from a `first` place on, to the set that `pool[low:high]` share."""
        for place in range(past - 1, first - 1, -1):
            if self.marked[place] < need:
                continue
            for value in range(self.tally.shape[1]):
                self.tally[place, value] = 0
            for i in range(low, high):
                self.tally[place, self.seen[place, self.pool[i]]] += 1
            for value in range(self.tally.shape[1] - 1, 0, -1):
                if self.tally[place, value] < need:
                    continue
                top = high
                for i in range(low, high):
                    self.pool[top] = self.pool[i]
                    top += self.seen[place, self.pool[i]] == value
                self.chosen[place] = value - 1
                self.found += 1
                if not self.is_filtered or self._is_informative(high, top):
                    self._store(top - high)
                self._extend(place + 1, past, high, top, need)
            self.chosen[place] = NO_MARK

    @cython.cfunc
    def _is_informative(self, low: Index, high: Index) -> Flag:
        """`steps` is a strict hierarchy: each item lies under the one in the rung before it."""
        for place in range(2 * self.length + 2):
            is_free = self.chosen[place] == NO_MARK
            if is_free and self._share(self.marks, place & 1, place >> 1, low, high):
                return False
        for step in range(self.length):
            for rung in range(1, self.steps.shape[1]):
                above = self.steps[self.starts[self.pool[low]] + step, rung - 1]
                if above == self.pattern[step] and self._share(self.steps, rung, step, low, high):
                    return False
        return self.length == self.longest or not (
            self._share(self.steps, 0, -1, low, high)
            or self._share(self.steps, 0, self.length, low, high)
        )

    @cython.cfunc
    def _share(self, table: IntTable, column: Index, shift: Index, low: Index, high: Index) -> Flag:
        """Whether some occurrences share a value, not -1, in a column of a table by position."""
        shared: Int = -1
        for i in range(low, high):
            position = self.starts[self.pool[i]] + shift
            value = table[position, column] if 0 <= position < table.shape[0] else -1
            if value == -1 or (i > low and value != shared):
                return False
            shared = value
        return True

    @cython.cfunc
    def _store(self, support: Index) -> None:
        for step in range(self.longest):
            self.cells.append(self.pattern[step] if step < self.length else NO_STEP)
        fingerprint: Bits = 0
        for place in range(len(self.chosen)):
            self.cells.append(self.chosen[place])
            for i in range(0 if self.chosen[place] == NO_MARK else self.count):
                gap: Long = self.starts[i] + (place >> 1)
                fingerprint += cython.cast(Bits, noise_of(gap << 16 | self.chosen[place]))
        self.cells.append(support)
        self.cells.append(self.count)
        if self.stored == len(self.prints):
            self.prints = enlarged(self.prints, self.stored)
        self.prints[self.stored] = fingerprint
        self.stored += 1


@cython.final
@cython.cclass
class PatternSearch:
    """Occurrences are start positions. A pattern's children are laid out after it and after the
    siblings that still wait, so the pool is a stack."""

    sets: MarkerSets
    is_token: Ints
    next_marker: Ints
    support: Long
    numerator: Long
    denominator: Long
    pool: Ints
    stack: list
    total: Ints
    promising: Ints
    cursor: cython.Py_ssize_t[::1]
    """By item, for the next step: its occurrences, those that may get a marker, and its place."""
    touched: IntList

    def __init__(self, sets: MarkerSets, ladder: Any, next_marker: Any, bounds: Any) -> None:
        self.sets, self.is_token = sets, flat(ladder.is_token, "i")
        self.next_marker, self.touched = flat(next_marker, "i"), IntList()
        self.support, self.numerator, self.denominator = bounds
        size, items = len(ladder.starts), max(ladder.steps.max(), END) + 1
        pool = np.empty(size * (1 + sets.steps.shape[1] * sets.longest) + 1, "i")
        pool[:size] = ladder.starts
        self.pool, self.stack = pool, [(0, NO_STEP, 0, size)]
        self.total, self.promising = zeros(items, "i"), zeros(items, "i")
        self.cursor = np.empty(items, np.intp)

    @cython.cfunc
    def visit(self, depth: Index, step: Index, low: Index, high: Index) -> None:
        sets, marked = self.sets, 0
        if depth:
            sets.pattern[depth - 1] = step
        for i in range(low, high):
            marked += self.next_marker[self.pool[i]] <= self.pool[i] + depth
        confident = ((high - low) * self.numerator + self.denominator - 1) // self.denominator
        need = max(self.support, confident)
        if depth > (sets.pattern[0] == START) and marked >= need:
            sets.search(depth, cython.address(self.pool[low]), high - low, need)
        if depth < sets.longest and step != END:
            self._count_children(depth, low, high)
            if self._place_children(depth, high):
                self._fill_children(depth, low, high)

    @cython.cfunc
    def _item(self, depth: Index, at: Index, rung: Index) -> Int:
        item = self.sets.steps[at, rung]
        return END if item != NO_STEP and depth and not self.is_token[at] else item

    @cython.cfunc
    def _count_children(self, depth: Index, low: Index, high: Index) -> None:
        steps = self.sets.steps
        self.touched.size = 0
        for i in range(low, high):
            start = self.pool[i]
            may_mark = self.next_marker[start] <= min(start + self.sets.longest, steps.shape[0])
            for rung in range(steps.shape[1]):
                item = self._item(depth, start + depth, rung)
                if item != NO_STEP:
                    if not self.total[item]:
                        self.touched.append(item)
                    self.total[item] += 1
                    self.promising[item] += may_mark

    @cython.cfunc
    def _place_children(self, depth: Index, high: Index) -> Index:
        """Returns the number of their occurrences."""
        top = high
        for k in range(self.touched.size):
            item = self.touched.values[k]
            total, promising = self.total[item], self.promising[item]
            # A pattern that cannot grow must also meet the confidence.
            is_last = depth + 1 == self.sets.longest
            is_hopeless = is_last and promising * self.denominator < total * self.numerator
            self.cursor[item] = -1
            if promising >= self.support and not is_hopeless:
                self.cursor[item] = top
                self.stack.append((depth + 1, item, top, top + total))
                top += total
            self.total[item] = self.promising[item] = 0
        return top - high

    @cython.cfunc
    def _fill_children(self, depth: Index, low: Index, high: Index) -> None:
        for i in range(low, high):
            for rung in range(self.sets.steps.shape[1]):
                item = self._item(depth, self.pool[i] + depth, rung)
                if item != NO_STEP and self.cursor[item] >= 0:
                    self.pool[self.cursor[item]] = self.pool[i]
                    self.cursor[item] += 1


def search_patterns(
    ladder: Any, next_marker: Any, bounds: Any, informative: Flag, most_cells: Index
) -> Any:
    """The cells of the rules that are stored, their fingerprints, and how many rules were found.
    `bounds` are the support, the confidence's numerator and denominator, and the length."""
    sets = MarkerSets(ladder, bounds[3], informative)
    search = PatternSearch(sets, ladder, next_marker, bounds[:3])
    while search.stack and sets.cells.size <= most_cells and sets.found <= MOST_FOUND:
        depth, step, low, high = search.stack.pop()
        search.visit(depth, step, low, high)
    cells = np.asarray(sets.cells.values)[: sets.cells.size]
    return cells, to_numpy(sets.prints, sets.stored).view(np.int64), sets.found
