"""Sums over all the sequences that the decoder could choose."""

from typing import NamedTuple

import numpy as np

from patternner.engine.decode import Lattice, Spans, longest_sentence
from patternner.engine.kernel import kernel, subkernel

# Scores are cut to this size, so that products of their odds stay within a float64.
LARGEST = 150.0


class Sums(NamedTuple):
    """Forward and backward sums of one sentence, a row per gap.

    The probability of an arc is `before` at its source, times its `odds`, times `after` at its
    target. A run of arcs also takes the `scale` of each gap but its last.
    """

    odds: np.ndarray
    before: np.ndarray
    after: np.ndarray
    scale: np.ndarray


@kernel
def room_for(lattice: Lattice, columns: int, edges: np.ndarray) -> Sums:
    gaps = longest_sentence(edges) + 1
    shape = (gaps, lattice.nodes)
    return Sums(np.empty((gaps, columns)), np.empty(shape), np.empty(shape), np.empty(gaps))


@subkernel
def _exponentials(scores: np.ndarray, odds: np.ndarray) -> None:
    """The 1,024th power of a short series is as exact as a float32, and vectorises."""
    for i in range(len(scores)):
        x = min(max(np.float64(scores[i]), -LARGEST), LARGEST) / 1024
        power = 1.0
        for term in range(7, 0, -1):
            power = 1.0 + power * x * (1.0 / term)
        for _ in range(10):
            power *= power
        odds[i] = power


@kernel
def forward_backward(lattice: Lattice, scores: np.ndarray, sums: Sums) -> None:
    """Fill `sums` for the sentence whose gaps are the rows of `scores`."""
    states, nodes, source, target, column, done = lattice
    odds, before, after, scale = sums
    out, gaps = nodes - states, len(scores)
    for gap in range(gaps + 1):
        for node in range(nodes):
            before[gap, node] = after[gap, node] = 0.0
    before[0, 0] = after[gaps, 0] = after[gaps, done] = 1.0
    _exponentials(scores.ravel(), odds.ravel())
    for gap in range(gaps):
        for arc in range(len(source)):
            before[gap, target[arc]] += before[gap, source[arc]] * odds[gap, column[arc]]
        total = 0.0
        for state in range(states):
            if gap < gaps - 1 or state in (0, done):
                total += before[gap, out + state]
        scale[gap] = 1.0 / total
        for state in range(states):
            before[gap + 1, state] = before[gap, out + state] * scale[gap]
    for gap in range(gaps - 1, -1, -1):
        for state in range(states):
            after[gap, out + state] = after[gap + 1, state] * scale[gap]
        for arc in range(len(source) - 1, -1, -1):
            after[gap, source[arc]] += odds[gap, column[arc]] * after[gap, target[arc]]


@kernel
def span_probabilities(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, spans: Spans
) -> np.ndarray:
    """For each span, the probability of all the sequences that hold exactly it."""
    states, nodes, source, target, column, _ = lattice
    sums = room_for(lattice, scores.shape[1], edges)
    odds, before, after, scale = sums
    probabilities = np.empty(len(spans.start))
    sentence, first = 0, -1
    for i, state in enumerate(spans.state):
        while edges[sentence + 1] < spans.end[i]:
            sentence += 1
        if first != edges[sentence] + 1:
            first = edges[sentence] + 1
            forward_backward(lattice, scores[first : edges[sentence + 1] + 1], sums)
        start, end = spans.start[i] - first, spans.end[i] - first
        opening = closing = 0.0
        for arc in range(states, len(source)):
            if target[arc] == nodes - states + state:
                opening += before[start, source[arc]] * odds[start, column[arc]]
            if source[arc] == state:
                closing += odds[end, column[arc]] * after[end, target[arc]]
        opening *= scale[start]
        for gap in range(start + 1, end):
            opening *= odds[gap, column[state]] * scale[gap]
        probabilities[i] = min(opening * closing, 1.0)
    return probabilities
