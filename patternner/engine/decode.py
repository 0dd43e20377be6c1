"""Exact search over well-formed sequences, by dynamic programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.engine.kernel import kernel, subkernel


class Lattice(NamedTuple):
    """The ways across one gap, as arcs between nodes, each scored by one column.

    The first `states` nodes are the states before the gap and the last `states` those after it.
    Nodes between them let a way take two arcs. An arc comes after all arcs into its source. Each
    sentence starts and ends in state 0. Of two ways that tie, the one listed first wins.

    Where the states are kinds of span, state 0 is "outside", and arc `s` stays in state `s`.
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
def best_path(lattice: Lattice, scores: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The last arc that the best sequence takes at each gap; -1 at gap 0."""
    states, nodes, source, target, column, done = lattice
    path = np.full(edges[-1] + 1, -1, np.int32)
    came_by = np.zeros((longest_sentence(edges), nodes), np.int32)
    best = np.empty(nodes)
    for sentence in range(len(edges) - 1):
        first, last = edges[sentence] + 1, edges[sentence + 1]
        for node in range(nodes):
            best[node] = -np.inf
        best[0] = 0.0
        for gap in range(first, last + 1):
            for arc in range(len(source)):
                score = best[source[arc]] + scores[gap, column[arc]]
                if score > best[target[arc]]:
                    best[target[arc]] = score
                    came_by[gap - first, target[arc]] = arc
            for node in range(nodes):
                best[node] = best[node + nodes - states] if node < states else -np.inf
        node = done if best[done] > best[0] else 0
        for gap in range(last, first - 1, -1):
            path[gap] = came_by[gap - first, node + nodes - states]
            node = source[path[gap]]
            while node >= states:
                node = source[came_by[gap - first, node]]
    return path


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


@kernel
def spans(lattice: Lattice, path: np.ndarray) -> Spans:
    """The spans that a path marks."""
    start, end, state = room_for_spans(len(path))
    count = inside = 0
    for gap in range(len(path)):
        if path[gap] >= lattice.states:
            end[count] = gap
            count += inside not in (0, lattice.done)
            inside = lattice.target[path[gap]] - (lattice.nodes - lattice.states)
            start[count], state[count] = gap, inside
    return first_spans(Spans(start, end, state), count)
