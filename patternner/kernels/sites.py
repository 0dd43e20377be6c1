"""Find where a model errs or hesitates."""

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.kernel import kernel, leaf
from patternner.kernels.rule_forms import ANY_TYPE, CLOSE, INSIDE, OPEN, WHOLE


@kernel
def marks_of(spans: Spans, states: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The sites of some spans: where each span's begin, and each site's row, gap and end."""
    offsets = np.zeros(len(spans.start) + 1, np.int64)
    for i in range(len(spans.start)):
        offsets[i + 1] = offsets[i] + 2 * (spans.end[i] - spans.start[i] + 2)
    table, count = np.empty((3, offsets[-1]), np.int32), 0
    for i in range(len(spans.start)):
        start, end = spans.start[i], spans.end[i]
        for state in (np.int32(ANY_TYPE), spans.state[i]):
            table[0, count], table[1, count], table[2, count] = WHOLE * states + state, start, end
            count += 1
            for gap in range(start, end + 1):
                kind = OPEN if gap == start else CLOSE if gap == end else INSIDE
                table[0, count], table[1, count], table[2, count] = kind * states + state, gap, gap
                count += 1
    return offsets, table[0], table[1], table[2]


@leaf
def _site(
    first: np.ndarray, later: np.ndarray, ends: np.ndarray, row: int, gap: int, end: int
) -> int:
    site = first[row, gap] if gap < first.shape[1] else -1
    while site >= 0 and ends[site] != end:
        site = later[site]
    return site


@kernel
def numbered_sites(
    rows: np.ndarray, gaps: np.ndarray, ends: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A number for each distinct site. Those with one row and gap form a chain from `first`. Also
    returns, by number, the next in the chain, the row, the gap and the end."""
    numbers, table, count = np.empty(len(rows), np.int32), np.empty((4, len(rows)), np.int32), 0
    for i in range(len(rows)):
        numbers[i] = _site(first, table[0], table[3], rows[i], gaps[i], ends[i])
        if numbers[i] < 0:
            table[0, count], table[1, count] = first[rows[i], gaps[i]], rows[i]
            table[2, count], table[3, count] = gaps[i], ends[i]
            numbers[i] = first[rows[i], gaps[i]] = count
            count += 1
    return numbers, table[0, :count], table[1, :count], table[2, :count], table[3, :count]


@kernel
def looked_up(
    rows: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    first: np.ndarray,
    later: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    sites = np.empty(len(start), np.int32)
    for rule, row in enumerate(rows):
        for i in range(offsets[rule], offsets[rule + 1]):
            sites[i] = _site(first, later, ends, row, start[i], end[i])
    return sites


@kernel
def add_squares(
    offsets: np.ndarray, rows: np.ndarray, values: np.ndarray, upper: np.ndarray
) -> None:
    for column in range(len(offsets) - 1):
        past = np.uint64(offsets[column + 1])
        for i in range(np.uint64(offsets[column]), past):
            sums, value = upper[rows[i]], values[i]
            for j in range(i, past):
                sums[np.uint32(rows[j])] += value * values[j]


@kernel
def drawn_sites(spans: Spans, chance: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """Whether one annotation has each span. They are in the order of their starts."""
    drawn, free, lot = np.zeros(len(chance), np.bool_), 0, 0.0
    for i in range(len(chance)):
        if i == 0 or spans.start[i] != spans.start[i - 1]:
            lot = lots[i]
        lot -= chance[i]
        if lot < 0 and spans.start[i] >= free:
            drawn[i], free = True, spans.end[i]
    return drawn
