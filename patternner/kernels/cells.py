"""Group firings by the cell that they score."""

import numpy as np

from patternner.kernels.kernel import kernel
from patternner.kernels.ragged import Ragged, grouped


@kernel
def group_by_cell(
    gaps: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
    reasons: np.ndarray,
    column: np.ndarray,
    width: int,
    gap_count: int,
) -> Ragged:
    """The `reasons` of the slots that fired, in rows by gap and then by their `column`."""
    count = 0
    for slot in slots:
        count += offsets[slot + 1] - offsets[slot]
    cells, found, count = np.empty(count, np.int32), np.empty(count, np.int32), 0
    for i, slot in enumerate(slots):
        for k in range(offsets[slot], offsets[slot + 1]):
            cells[count], found[count] = gaps[i] * width + column[reasons[k]], reasons[k]
            count += 1
    return grouped(cells, found, gap_count * width)
