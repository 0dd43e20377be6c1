"""The informative filter: of two rules that occur equally often, only the more specific stays.

Support can only fall as a rule gets more specific. So if any more specific rule has the same
support, one that differs by a single change does too, and the rule's own occurrences show it.
"""

import numpy as np

from patternner.kernels.kernel import inlined, kernel


@inlined
def _shared(
    table: np.ndarray, column: int, gaps: np.ndarray, rows: np.ndarray, step: int, shift: int
) -> bool:
    """Whether all occurrences have one value, not -1, in a column of a table by position."""
    value = table[gaps[rows[0], step] + shift, column]
    i = 1
    while value != -1 and i < len(rows) and table[gaps[rows[i], step] + shift, column] == value:
        i += 1
    return value != -1 and i == len(rows)


@kernel
def is_informative(
    steps: np.ndarray,
    marks: np.ndarray,
    pattern: np.ndarray,
    chosen: np.ndarray,
    gaps: np.ndarray,
    rows: np.ndarray,
    longest: int,
) -> bool:
    """`steps` is a strict hierarchy: each item lies under the one in the rung before it.

    `chosen[2 * step + side]` holds the rule's markers, and `gaps[rows]` its occurrences.
    """
    for place in range(2 * len(pattern) + 2):
        if chosen[place] == -1 and _shared(marks, place & 1, gaps, rows, place >> 1, 0):
            return False
    for step, item in enumerate(pattern):
        for rung in range(1, steps.shape[1]):
            above = steps[gaps[rows[0], step], rung - 1] == item
            if above and _shared(steps, rung, gaps, rows, step, 0):
                return False
    return len(pattern) == longest or not (
        _shared(steps, 0, gaps, rows, 0, -1) or _shared(steps, 0, gaps, rows, len(pattern), 0)
    )
