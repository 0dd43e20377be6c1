"""Count the candidate cues."""

import numpy as np

from patternner.kernels.kernel import kernel
from patternner.kernels.ragged import Ragged


@kernel
def tally_cues(
    by_gap: Ragged, gold: np.ndarray, edges: np.ndarray, cue_count: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    support, occurrences = np.zeros((cue_count, columns), np.int32), np.zeros(cue_count, np.int32)
    for gap in range(1, edges[-1] + 1):
        for i in range(by_gap.offsets[gap], by_gap.offsets[gap + 1]):
            cue = by_gap.values[i]
            occurrences[cue] += 1
            for side in range(gold.shape[1]):
                if gold[gap, side] >= 0:
                    support[cue, gold[gap, side]] += 1
    return support, occurrences
