"""The spans that the markers make likely, whether or not the best sequence holds them."""

import numpy as np

from patternner.engine.decode import Lattice, Spans
from patternner.engine.kernel import kernel
from patternner.engine.marginals import forward_backward, room_for
from patternner.engine.ragged import int_list


@kernel
def likely_spans(
    lattice: Lattice, scores: np.ndarray, edges: np.ndarray, floor: float
) -> tuple[Spans, np.ndarray]:
    """Every span whose probability is at least `floor`, by start, and that probability. At most
    1 / `floor` of them hold any one position."""
    states, nodes, source, target, column, _ = lattice
    sums = room_for(lattice, scores.shape[1], edges)
    odds, before, after, scale = sums
    starts, ends, kinds = int_list(), int_list(), int_list()
    probabilities = [0.0 for _ in range(0)]
    out, opening = nodes - states, np.empty(states)
    for sentence in range(len(edges) - 1):
        first, gaps = edges[sentence] + 1, edges[sentence + 1] - edges[sentence]
        forward_backward(lattice, scores[first : first + gaps], sums)
        for start in range(gaps - 1):
            opening[:] = 0.0
            for arc in range(states, len(source)):
                if target[arc] > out:
                    way = before[start, source[arc]] * odds[start, column[arc]]
                    opening[target[arc] - out] += way * scale[start]
            for state in range(1, states):
                reached, end = opening[state], start + 1
                while end < gaps and reached * after[end, state] >= floor:
                    closing = 0.0
                    for arc in range(states, len(source)):
                        if source[arc] == state:
                            closing += odds[end, column[arc]] * after[end, target[arc]]
                    if reached * closing >= floor:
                        starts.append(np.int32(first + start))
                        ends.append(np.int32(first + end))
                        kinds.append(np.int32(state))
                        probabilities.append(min(reached * closing, 1.0))
                    reached *= odds[end, column[state]] * scale[end]
                    end += 1
    return Spans(np.array(starts), np.array(ends), np.array(kinds)), np.array(probabilities)
