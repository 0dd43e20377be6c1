"""Exact search over well-formed sequences, by dynamic programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses, past_group
from patternner.kernels.kernel import kernel, subkernel

_CLOSES, _GOES_ON = 0, 1


class Lattice(NamedTuple):
    """The ways across one gap, as arcs between nodes, each scored by one column.

    The first `states` nodes are the states before the gap and the last `states` those after it.
    Nodes between them let a way take two arcs. An arc comes after all arcs into its source. Each
    sentence starts and ends in state 0. Of two ways that tie, the one listed first wins.

    State 0 is "outside", the others are kinds of span, and arc `s` stays in state `s`.
    """

    states: int
    nodes: int
    source: np.ndarray
    target: np.ndarray
    column: np.ndarray
    done: int = 0
    """Another state that is outside any span, and in which a sentence may end."""


class Spans(NamedTuple):
    """Runs of positions; `end` is exclusive."""

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray

    def take(self, which: np.ndarray) -> "Spans":
        return Spans(self.start[which], self.end[which], self.state[which])

    def typed(self, state: int) -> "Spans":
        return Spans(self.start, self.end, np.full_like(self.state, state))

    @staticmethod
    def joined(parts: Sequence["Spans"]) -> "Spans":
        columns = zip([[]] * 3, *parts, strict=True)
        return Spans(*(np.concatenate(own, dtype=np.int32, casting="unsafe") for own in columns))


@kernel
def best_spans(lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray) -> Spans:
    """The spans of the best sequence.

    The ways into a state are merged at once, as in any Viterbi search, but for one that opens a
    span with a bonus. That is followed apart, up to the last end at which it could earn one.
    """
    states, nodes, source, target, column, done = lattice
    out, rows = nodes - states, longest_sentence(edges) + 1
    came_by = np.zeros((rows, nodes), np.int32)
    # At each gap, the best of the ways followed apart that close there, and of those that go on.
    apart, apart_since = np.empty((rows, states, 2)), np.zeros((rows, states, 2), np.int32)
    left_since = np.zeros((rows, states), np.int32)
    best, stays, since = np.empty(nodes), np.empty(states), np.zeros(states, np.int32)
    found, count, bonus = room_for_spans(edges[-1] + 1), 0, 0
    for sentence in range(len(edges) - 1):
        first, gaps = edges[sentence] + 1, edges[sentence + 1] - edges[sentence]
        apart[:gaps] = -np.inf
        for state in range(states):
            best[state], since[state] = -np.inf if state else 0.0, -1
        for gap in range(gaps):
            for state in range(states):
                stays[state] = best[state] + scores[first + gap, column[state]]
                left_since[gap, state] = since[state]
                if apart[gap, state, _CLOSES] > best[state]:
                    best[state] = apart[gap, state, _CLOSES]
                    left_since[gap, state] = apart_since[gap, state, _CLOSES]
                if apart[gap, state, _GOES_ON] > stays[state]:
                    stays[state] = apart[gap, state, _GOES_ON]
                    since[state] = apart_since[gap, state, _GOES_ON]
            for node in range(states, nodes):
                best[node] = -np.inf
            for arc in range(states, len(source)):
                score = best[source[arc]] + scores[first + gap, column[arc]]
                if score > best[target[arc]]:
                    best[target[arc]], came_by[gap, target[arc]] = score, arc
            while bonus < len(bonuses.start) and bonuses.start[bonus] <= first + gap:
                state, past = bonuses.state[bonus], past_group(bonuses, bonus)
                score, best[out + state] = best[out + state], -np.inf
                for end in range(gap + 1, bonuses.end[past - 1] - first + 1):
                    closing = score
                    if bonuses.end[bonus] == first + end:
                        closing, bonus = score + bonuses.value[bonus], bonus + 1
                    score += scores[first + end, column[state]]
                    if closing > apart[end, state, _CLOSES]:
                        apart[end, state, _CLOSES], apart_since[end, state, _CLOSES] = closing, gap
                    if bonus == past and score > apart[end, state, _GOES_ON]:
                        apart[end, state, _GOES_ON], apart_since[end, state, _GOES_ON] = score, gap
                bonus = past
            for state in range(states):
                if best[out + state] > stays[state]:
                    stays[state], since[state] = best[out + state], gap
                best[state] = stays[state]
        state = done if best[done] > best[0] else 0
        start, end, earlier = since[state], gaps, count
        while start >= 0:
            found.start[count], found.end[count] = first + start, first + end
            found.state[count] = state
            count += state != 0 and state != done
            state = source[came_by[start, out + state]]
            while state >= states:
                state = source[came_by[start, state]]
            start, end = left_since[start, state], start
        for values in (found.start, found.end, found.state):
            for i in range((count - earlier) // 2):
                values[earlier + i], values[count - 1 - i] = (
                    values[count - 1 - i],
                    values[earlier + i],
                )
    return first_spans(found, count)


@subkernel
def longest_sentence(edges: np.ndarray) -> int:
    """In gaps."""
    longest = 0
    for sentence in range(len(edges) - 1):
        longest = max(longest, edges[sentence + 1] - edges[sentence])
    return longest


@subkernel
def room_for_spans(count: int) -> Spans:
    return Spans(np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32))


@subkernel
def first_spans(spans: Spans, count: int) -> Spans:
    return Spans(spans.start[:count], spans.end[:count], spans.state[:count])
