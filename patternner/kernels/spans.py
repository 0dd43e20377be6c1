"""Operations on spans: choosing among them, comparing them, and decoding them with their scores."""

import numpy as np

from patternner.kernels.bonuses import Bonuses
from patternner.kernels.decode import Lattice, Spans, best_spans
from patternner.kernels.kernel import kernel, leaf
from patternner.kernels.marginals import span_probabilities
from patternner.kernels.ragged import ints, ranges


def leftmost_longest(start: np.ndarray, end: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Which spans to keep so that none overlap: the leftmost, then the longest, then by rank."""
    every = np.ones(len(start), np.bool_)
    return first_fit(ints(start), ints(end), ints(rank), every, int(start.max(initial=0)) + 1)


@kernel
def first_fit(
    start: np.ndarray, end: np.ndarray, rank: np.ndarray, allowed: np.ndarray, size: int
) -> np.ndarray:
    """`leftmost_longest` among the `allowed` spans, all of which start below `size`."""
    best = np.full(size, -1, np.int32)
    for i in range(len(start)):
        if allowed[i]:
            rival = best[start[i]]
            if rival < 0 or end[i] > end[rival] or (end[i] == end[rival] and rank[i] < rank[rival]):
                best[start[i]] = i
    count = free = 0
    for position in range(size):
        if best[position] >= 0 and position >= free:
            best[count], free = best[position], end[best[position]]
            count += 1
    return best[:count]


def covered(start: np.ndarray, end: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` positions, whether it is in one of the spans."""
    mask = np.zeros(size, np.bool_)
    mask[ranges(start, np.maximum(end - start, 0))] = True
    return mask


def painted(spans: Spans, size: int, elsewhere: int = -1) -> np.ndarray:
    """For each of `size` positions, the state of the last span that covers it."""
    states, lengths = np.full(size, elsewhere, np.int32), spans.end - spans.start
    states[ranges(spans.start, lengths)] = np.repeat(spans.state, lengths)
    return states


def overlapping(start: np.ndarray, end: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each span, whether the mask holds any of its positions."""
    before = np.append(0, np.cumsum(mask))
    return before[end] > before[start]


@leaf
def any_within(mask: np.ndarray, start: int, end: int) -> bool:
    found = False
    for position in range(start, end):
        found |= mask[position]
    return found


def among(found: Spans, others: Spans) -> np.ndarray:
    """For each span, whether it is one of the others."""
    size = max(found.end.max(initial=0), others.end.max(initial=0)) + 1
    states = max(found.state.max(initial=0), others.state.max(initial=0)) + 1
    keys = (
        (own.start.astype(np.int64) * size + own.end) * states + own.state
        for own in (found, others)
    )
    return np.isin(*keys)


def same_extent(found: Spans, others: Spans) -> np.ndarray:
    return among(found.typed(0), others.typed(0))


@kernel
def decode(
    lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray
) -> tuple[Spans, np.ndarray]:
    """The spans of the best sequence, and their probabilities."""
    found = best_spans(lattice, scores, bonuses, edges)
    return found, span_probabilities(lattice, scores, bonuses, edges, found)
