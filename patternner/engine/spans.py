"""Choosing among spans, and barring some from the decoder."""

import numpy as np

from patternner.engine.decode import Lattice, Spans, best_path, spans
from patternner.engine.kernel import kernel
from patternner.engine.marginals import span_probabilities
from patternner.engine.nesting import Interior
from patternner.engine.ragged import ints, ranges

# In one sentence, this many barred spans of a type are told apart. Beyond that, an entity that
# runs from the start of one to the end of the eighth after it is barred as well.
MOST_SHADOWS = 8


def leftmost_longest(start: np.ndarray, end: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Which spans to keep so that none overlap: the leftmost, then the longest, then by rank."""
    order = np.lexsort((rank, -end, start))
    return order[_first_fit(ints(start[order]), ints(end[order]))]


def covered(start: np.ndarray, end: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` positions, whether it is in one of the spans."""
    mask = np.zeros(size, np.bool_)
    mask[ranges(start, np.maximum(end - start, 0))] = True
    return mask


def overlapping(start: np.ndarray, end: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each span, whether the mask holds any of its positions."""
    before = np.append(0, np.cumsum(mask))
    return before[end] > before[start]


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


def decode(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, barred: Spans | None = None
) -> tuple[Spans, np.ndarray]:
    """The spans of the best sequence that has none of those `barred`, and their probabilities."""
    found = spans(lattice, best_path(lattice, scores, edges))
    probabilities = span_probabilities(lattice, scores, edges, found)
    if barred is None or not len(barred.start):
        return found, probabilities
    # Even where no barred span won, it took a share of the probability.
    sentence_of = np.searchsorted(edges, found.start) - 1
    again = np.intersect1d(sentence_of, np.searchsorted(edges, barred.start) - 1)
    if not len(again):
        return found, probabilities
    part = Interior.of(Spans(edges[again] + 1, edges[again + 1], again))
    rows = np.append(0, ranges(edges[again] + 1, edges[again + 1] - edges[again]))
    own = part.inward(barred.take(np.isin(np.searchsorted(edges, barred.start) - 1, again)))
    shadowed, arc_scores, state_of = _shadow(lattice, scores[np.append(rows, 0)], part.edges, own)
    better, their_probabilities = decode(shadowed, arc_scores, part.edges)
    better = part.outward(better._replace(state=state_of[better.state]))[0]
    right = ~np.isin(sentence_of, again)
    both = Spans.joined([found.take(right), better])
    order = np.argsort(both.start)
    return both.take(order), np.append(probabilities[right], their_probabilities)[order]


def _shadow(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, barred: Spans
) -> tuple[Lattice, np.ndarray, np.ndarray]:
    """A lattice in which a span that opens where a barred one would is in a *shadow* of its state,
    which may not close where the barred one does. Each arc has its own column of scores. Also
    returns the true state of each state."""
    states, nodes = lattice.states, lattice.nodes
    sentence = np.searchsorted(edges, barred.start)
    groups = sentence.astype(np.int64) * states + barred.state
    starts, which = np.unique(groups * len(scores) + barred.start, return_inverse=True)
    place = np.arange(len(starts)) - np.searchsorted(starts, starts - starts % len(scores))
    shadows, shadow = np.unique(
        barred.state * MOST_SHADOWS + place[which] % MOST_SHADOWS, return_inverse=True
    )
    state_of, shadow = ints(np.append(np.arange(states), shadows // MOST_SHADOWS)), shadow + states
    extra, out = len(shadows), nodes - states
    # For each node of the new lattice, the node that it copies.
    copied = np.concatenate([state_of, np.arange(states, out), out + state_of])
    arcs = [(s, out + extra + s, state) for s, state in enumerate(state_of)]
    arcs += [
        (int(source), int(target), arc)
        for arc in range(states, len(lattice.source))
        for source in np.flatnonzero(copied == lattice.source[arc])
        for target in np.flatnonzero(copied == lattice.target[arc])
    ]
    source, target, original = map(ints, zip(*arcs, strict=True))
    opened_as = np.tile(np.arange(states), (len(scores), 1))
    opened_as[barred.start, barred.state] = shadow
    may_close = np.ones((len(scores), len(copied)), np.bool_)
    may_close[barred.end, shadow] = False
    entered = np.maximum(target - out - extra, 0)
    allowed = may_close[:, source] & (opened_as[:, state_of[entered]] == entered)
    allowed[:, : len(state_of)] = True
    arc_scores = np.where(allowed, scores[:, lattice.column[original]], -np.inf)
    columns = ints(np.arange(len(source)))
    shadowed = Lattice(states + extra, len(copied), source, target, columns, lattice.done)
    return shadowed, np.ascontiguousarray(arc_scores, np.float32), state_of


@kernel
def _first_fit(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    kept, free = np.zeros(len(start), np.bool_), 0
    for i in range(len(start)):
        if start[i] >= free:
            kept[i], free = True, end[i]
    return kept
