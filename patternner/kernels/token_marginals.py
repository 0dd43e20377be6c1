"""The probability of each tag at each token, over all that the decoder could choose."""

import numpy as np

from patternner.kernels.bonuses import Bonuses
from patternner.kernels.decode import Lattice
from patternner.kernels.kernel import kernel
from patternner.kernels.marginals import forward_backward, room_for

OPENS, GOES_ON = 0, 1


@kernel
def token_marginals(
    lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray
) -> np.ndarray:
    """(positions, states, 2): how probable it is that a span of the state OPENS at the token, and
    that one GOES_ON through it. The two of state 0 add up to the probability of no span."""
    states, nodes, _, target, _, done = lattice
    sums, of_bonuses = room_for(lattice, scores.shape[1], edges), np.empty(len(bonuses.start))
    marginals = np.zeros((edges[-1] + 1, states, 2), np.float32)
    for sentence in range(len(edges) - 1):
        first, past = edges[sentence] + 1, edges[sentence + 1]
        forward_backward(lattice, scores[first : past + 1], first, bonuses, sums, of_bonuses)
        for gap in range(past - first):
            for arc in range(len(target)):
                state = target[arc] - (nodes - states)
                if state >= 0:
                    place = GOES_ON if arc < states else OPENS
                    marginals[first + gap, state * (state != done), place] += sums.arcs[gap, arc]
    return marginals
