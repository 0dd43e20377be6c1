"""Choosing among spans, and barring some from the decoder."""

import numpy as np

from patternner.engine.decode import Lattice, Spans, best_path, first_spans, room_for_spans, spans
from patternner.engine.kernel import kernel, leaf, subkernel
from patternner.engine.marginals import span_probabilities
from patternner.engine.ragged import count_to, grouped, ints, ranges

# In one sentence, this many barred spans of a type are told apart. Beyond that, an entity that
# runs from the start of one to the end of the eighth after it is barred as well.
MOST_SHADOWS = 8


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


def decode(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, barred: Spans | None = None
) -> tuple[Spans, np.ndarray]:
    """The spans of the best sequence that has none of those `barred`, and their probabilities."""
    return decode_without(lattice, scores, edges, Spans.joined([barred] if barred else []))


@kernel
def decode_without(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, barred: Spans
) -> tuple[Spans, np.ndarray]:
    """A sentence with barred spans has a lattice of its own. Even where none of them would win,
    they would take a share of the probability."""
    before, by_start = grouped(barred.start, count_to(len(barred.start)), len(scores))
    found, probabilities = room_for_spans(len(scores)), np.empty(len(scores))
    count = first = 0
    while first < len(edges) - 1:
        left, past = edges[first], first + 1
        while past < len(edges) - 1 and before[edges[past + 1] + 1] == before[left + 1]:
            past += 1
        own_edges = np.empty(past - first + 1, np.int32)
        for i in range(len(own_edges)):
            own_edges[i] = edges[first + i] - left
        own, own_scores = lattice, scores[left : edges[past] + 2]
        state_of = count_to(lattice.states)
        which = by_start[before[left + 1] : before[edges[past] + 1]]
        if len(which):
            own, own_scores, state_of = _shadow(lattice, own_scores, barred, which, left)
        best = spans(own, best_path(own, own_scores, own_edges))
        shares = span_probabilities(own, own_scores, own_edges, best)
        for i in range(len(shares)):
            found.start[count], found.end[count] = best.start[i] + left, best.end[i] + left
            found.state[count], probabilities[count] = state_of[best.state[i]], shares[i]
            count += 1
        first = past
    return first_spans(found, count), probabilities[:count]


@subkernel
def _shadow(
    lattice: Lattice, scores: np.ndarray, barred: Spans, which: np.ndarray, left: int
) -> tuple[Lattice, np.ndarray, np.ndarray]:
    """For the sentence after the edge `left`: a lattice in which a span that opens where a barred
    one would is in a *shadow* of its state, which may not close where the barred one does. Each arc
    has its own column of scores. Also returns the true state of each state."""
    opened_as, state_of = _shadows(lattice.states, len(scores), barred, which, left)
    shadowed, original = _with_copies(lattice, state_of)
    states, nodes, source, target, _, _ = shadowed
    closed_to = np.full((len(scores), nodes), 0, np.int32)
    for i in which:
        if barred.end[i] - left < len(scores):
            closed_to[barred.end[i] - left, opened_as[barred.start[i] - left, barred.state[i]]] = 1
    arc_scores = np.empty((len(scores), len(source)), np.float32)
    for gap in range(len(scores)):
        for arc in range(len(source)):
            entered = max(target[arc] - (nodes - states), 0)
            allowed = (
                not closed_to[gap, source[arc]] and opened_as[gap, state_of[entered]] == entered
            )
            score = scores[gap, lattice.column[original[arc]]]
            arc_scores[gap, arc] = score if allowed or arc < states else -np.inf
    return shadowed, arc_scores, state_of


@subkernel
def _shadows(
    states: int, gaps: int, barred: Spans, which: np.ndarray, left: int
) -> tuple[np.ndarray, np.ndarray]:
    """(gaps, states): the state or the shadow in which a span opens. And the true state of each."""
    opened_as = np.full((gaps, states), 0, np.int32)
    for i in which:
        opened_as[barred.start[i] - left, barred.state[i]] = -1
    state_of, count = count_to(states + len(which)), states
    for state in range(states):
        first, seen = count, 0
        for gap in range(gaps):
            if opened_as[gap, state] == 0:
                opened_as[gap, state] = state
                continue
            shadow = first + seen % MOST_SHADOWS
            opened_as[gap, state] = shadow
            state_of[shadow], count, seen = state, max(count, shadow + 1), seen + 1
    return opened_as, state_of[:count]


@subkernel
def _with_copies(lattice: Lattice, state_of: np.ndarray) -> tuple[Lattice, np.ndarray]:
    """The lattice with further copies of some states, and for each arc, the one that it copies."""
    states, extra = len(state_of), len(state_of) - lattice.states
    out = lattice.nodes - lattice.states
    copied = np.empty(out + extra + states, np.int32)
    for node in range(states, out + extra):
        copied[node] = node - extra
    source, target, original = room_for_spans(len(lattice.source) * (1 + MOST_SHADOWS) ** 2)
    for state in range(states):
        copied[state], copied[out + extra + state] = state_of[state], out + state_of[state]
        source[state], target[state], original[state] = state, out + extra + state, state_of[state]
    count = states
    for arc in range(lattice.states, len(lattice.source)):
        for before in range(len(copied)):
            for after in range(len(copied) if copied[before] == lattice.source[arc] else 0):
                if copied[after] == lattice.target[arc]:
                    source[count], target[count], original[count] = before, after, arc
                    count += 1
    source, target, column = source[:count], target[:count], count_to(count)
    return Lattice(states, len(copied), source, target, column, lattice.done), original
