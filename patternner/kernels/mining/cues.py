"""Count the candidate cues."""

from typing import Any

import numpy as np

from patternner.kernels.common.buffers import flat
from patternner.kernels.common.types import Index, Ints, IntTable, Longs
from patternner.kernels.mining.tables import table_of


def tally_cues(by_gap: Any, gold: Any, edges: Any, cue_count: Index, columns: Index) -> Any:
    """For each cue: how often its gap has each column's marker, and how often it holds."""
    support, occurrences = np.zeros((cue_count, columns), "i"), np.zeros(cue_count, "i")
    by_column: IntTable = support
    totals: Ints = occurrences
    offsets: Longs = flat(by_gap.offsets, "q")
    cues: Ints = flat(by_gap.values, "i")
    right: IntTable = table_of(gold, "i")
    last: Index = edges[len(edges) - 1]
    for gap in range(1, last + 1):
        for i in range(offsets[gap], offsets[gap + 1]):
            totals[cues[i]] += 1
            for side in range(right.shape[1]):
                if right[gap, side] >= 0:
                    by_column[cues[i], right[gap, side]] += 1
    return support, occurrences
