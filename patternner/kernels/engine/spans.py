"""Lists and sets of spans. A span is a run of positions with a state; its end is exclusive."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, enlarged, flat, to_numpy, zeros
from patternner.kernels.common.types import Doubles, Flag, Index, Int, Ints
from patternner.kernels.engine.rows import Rows


@cython.final
@cython.cclass
class SpanList:
    """Each span also has a value, such as its probability."""

    start: Ints
    end: Ints
    state: Ints
    value: Doubles
    size: Index

    def __init__(self, spans: Any = None, values: Any = None) -> None:
        """A view of a caller's spans must not be cleared or changed."""
        if spans is None:
            self.start, self.end, self.state = zeros(8, "i"), zeros(8, "i"), zeros(8, "i")
        else:
            self.start, self.end = flat(spans[0], "i"), flat(spans[1], "i")
            self.state, self.size = flat(spans[2], "i"), len(self.start)
        self.value = zeros(len(self.start), "d") if values is None else flat(values, "d")

    @cython.cfunc
    def add(self, start: Index, end: Index, state: Index, value: float) -> Index:
        at = self.size
        if at == len(self.start):
            self._grow(at + 1)
        self.start[at], self.end[at], self.state[at], self.value[at] = start, end, state, value
        self.size += 1
        return at

    @cython.cfunc
    def _grow(self, size: Index) -> None:
        self.start, self.end = enlarged(self.start, size), enlarged(self.end, size)
        self.state, self.value = enlarged(self.state, size), enlarged(self.value, size)

    @cython.cfunc
    def add_typed(self, spans: "SpanList", types: Ints) -> None:
        """Add other spans, with types for their states."""
        for i in range(spans.size):
            self.add(spans.start[i], spans.end[i], types[spans.state[i]], spans.value[i])

    @cython.cfunc
    def first_from(self, gap: Index) -> Index:
        """The number of the first span that starts at this gap or later, if they are in order."""
        low: Index = 0
        high = self.size
        while low < high:
            middle = (low + high) // 2
            if self.start[middle] < gap:
                low = middle + 1
            else:
                high = middle
        return low

    @cython.cfunc
    def past_group(self, first: Index) -> Index:
        """Past the spans that open as this one does: at the same gap, in the same state."""
        past = first + 1
        while (
            past < self.size
            and self.start[past] == self.start[first]
            and self.state[past] == self.state[first]
        ):
            past += 1
        return past

    @cython.cfunc
    def arrays(self) -> Any:
        size = self.size
        return to_numpy(self.start, size), to_numpy(self.end, size), to_numpy(self.state, size)

    @cython.cfunc
    def values(self) -> Any:
        return to_numpy(self.value, self.size)


@cython.final
@cython.cclass
class SpanSums:
    """Distinct spans, each with the sum of the values that were added to it. Those with one start
    form a chain, in the order of their states and then of their ends."""

    spans: SpanList
    first: IntList
    later: IntList

    def __init__(self) -> None:
        self.spans, self.first, self.later = SpanList(), IntList(), IntList()

    @cython.cfunc
    def clear(self, gaps: Index) -> None:
        """Get ready for spans that start at the first so many gaps."""
        for i in range(self.spans.size):
            self.first.values[self.spans.start[i]] = -1
        self.spans.size = self.later.size = 0
        if self.first.size < gaps:
            self.first.fill(gaps, -1)

    @cython.cfunc
    def add(self, start: Index, end: Index, state: Index, value: float) -> Index:
        """Returns the span's number."""
        spans = self.spans
        before: Index = -1
        number: Index = self.first.values[start]
        while number >= 0 and (
            spans.state[number] < state
            or (spans.state[number] == state and spans.end[number] < end)
        ):
            before, number = number, self.later.values[number]
        if number >= 0 and spans.state[number] == state and spans.end[number] == end:
            spans.value[number] += value
            return number
        self.later.append(number)
        number = spans.add(start, end, state, value)
        if before < 0:
            self.first.values[start] = number
        else:
            self.later.values[before] = number
        return number

    @cython.cfunc
    def add_all(self, spans: SpanList) -> None:
        for i in range(spans.size):
            self.add(spans.start[i], spans.end[i], spans.state[i], spans.value[i])

    @cython.cfunc
    def has(self, start: Index, end: Index, state: Index) -> Flag:
        number = self.first.values[start]
        while number >= 0 and (self.spans.state[number] != state or self.spans.end[number] != end):
            number = self.later.values[number]
        return number >= 0

    @cython.cfunc
    def list_from(self, start: Index, last_end: Index, listed: SpanList) -> Index:
        """Add to a list the spans with one start that end in time."""
        number, spans = self.first.values[start], self.spans
        while number >= 0:
            if spans.end[number] <= last_end:
                listed.add(start, spans.end[number], spans.state[number], spans.value[number])
            number = self.later.values[number]
        return 0


@cython.final
@cython.cclass
class SpanMarks:
    """The items that some spans give to their tokens."""

    positions: IntList
    items: IntList
    rows: Rows

    def __init__(self) -> None:
        self.positions, self.items, self.rows = IntList(), IntList(), Rows()

    @cython.cfunc
    def mark(self, spans: SpanList, parts: Ints, size: Index) -> None:
        """Fill `rows` for `size` positions. A span's state is a row of `parts`: the item of any of
        its tokens, of its first, and of its last, or -1."""
        self.positions.size = self.items.size = 0
        for i in range(spans.size):
            start, end, row = spans.start[i], spans.end[i], 3 * spans.state[i]
            for position in range(start, end):
                self._add(position, parts[row])
                self._add(position, parts[row + 1] if position == start else -1)
                self._add(position, parts[row + 2] if position == end - 1 else -1)
        self.rows.group(self.positions.values, self.items.values, self.items.size, size)

    @cython.cfunc
    def _add(self, position: Index, item: Int) -> Index:
        return self.positions.append(position) + self.items.append(item) if item >= 0 else 0


@cython.cfunc
def any_within(mask: IntList, start: Index, end: Index) -> Flag:
    found = 0
    for position in range(start, end):
        found |= mask.values[position]
    return found != 0


@cython.cfunc
def first_fit(spans: SpanList, size: Index, kept: IntList) -> None:
    """Choose spans that do not overlap: the leftmost, then the longest, then the one of least
    value. All start below `size`. Their numbers go in `kept`."""
    kept.fill(size if spans.size else 0, -1)
    for i in range(spans.size):
        rival = kept.values[spans.start[i]]
        if (
            rival < 0
            or spans.end[i] > spans.end[rival]
            or (spans.end[i] == spans.end[rival] and spans.value[i] < spans.value[rival])
        ):
            kept.values[spans.start[i]] = i
    count = free = 0
    for position in range(kept.size):
        if kept.values[position] >= 0 and position >= free:
            kept.values[count], free = kept.values[position], spans.end[kept.values[position]]
            count += 1
    kept.size = count


def leftmost_longest(start: Any, end: Any, rank: Any) -> Any:
    """Which spans to keep so that none overlap: the leftmost, then the longest, then by rank."""
    kept = IntList()
    first_fit(SpanList((start, end, start), rank), start.max(initial=0) + 1, kept)
    return kept.array()


def sum_spans(given: Any, values: Any) -> Any:
    """The distinct spans in the order of SpanSums, their sums, and which each given span is."""
    spans, sums, distinct = SpanList(given, values), SpanSums(), SpanList()
    into, places = IntList(), IntList()
    last_end: Index = 0
    for i in range(spans.size):
        last_end = max(last_end, spans.start[i], spans.end[i])
    sums.clear(last_end + 1)
    for i in range(spans.size):
        into.append(sums.add(spans.start[i], spans.end[i], spans.state[i], spans.value[i]))
    places.resize(sums.spans.size)
    for start in range(last_end + 1):
        number, place = sums.first.values[start], distinct.size
        sums.list_from(start, last_end, distinct)
        while number >= 0:
            places.values[number] = place
            number, place = sums.later.values[number], place + 1
    for i in range(into.size):
        into.values[i] = places.values[into.values[i]]
    return distinct.arrays(), distinct.values(), into.array()


def mark_spans_with(spans: Any, parts: Any, size: Index) -> Any:
    marks = SpanMarks()
    marks.mark(SpanList(spans), flat(parts, "i"), size)
    return marks.rows.arrays()
