"""The published method's exhaustive search for rules, and its informative filter.

Patterns grow depth-first, each over the places where it occurs.
"""

from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import ints
from patternner.errors import PatternnerError
from patternner.kernels.mining import MOST_FOUND, NO_MARK, search_patterns
from patternner.learn.thresholds import Thresholds

MOST_CELLS = 160_000_000  # of the rules that are stored, at four bytes each


class Ladder(NamedTuple):
    """What the miner sees of a corpus."""

    steps: np.ndarray
    """(positions, rungs): each token's items, most general first, or NO_STEP. An edge may hold
    START."""
    marks: np.ndarray
    """(gaps, 2): the closing and the opening at each gap, as small numbers, or NO_MARK."""
    is_token: np.ndarray
    starts: np.ndarray
    """The positions at which an occurrence may start."""


class Found(NamedTuple):
    """Rules, a row each."""

    steps: np.ndarray
    """(rules, length), padded with NO_STEP."""
    marks: np.ndarray
    """(rules, length + 1, 2): the marks that the rule puts before each step, as in Ladder."""
    support: np.ndarray
    occurrences: np.ndarray
    """How often the pattern occurs, with its markers or without."""
    fingerprint: np.ndarray
    """Equal for rules whose markers fall on the same gaps, rightly or wrongly."""

    def take(self, rows: np.ndarray) -> "Found":
        return Found(*(column[rows] for column in self))


def frequent_rules(
    ladder: Ladder, thresholds: Thresholds, *, informative: bool
) -> tuple[Found, int]:
    """The rules that meet the thresholds, and their number. With `informative`, only those
    rules are returned; the others are counted but never stored."""
    support, confidence, length = thresholds
    confidence = confidence.limit_denominator(1 << 30)
    support = min(support, len(ladder.starts) + 1)  # any more might not fit a machine integer
    bounds = (support, confidence.numerator, confidence.denominator, length)
    cells, prints, found = search_patterns(
        ladder, _next_markers(ladder), bounds, informative, MOST_CELLS
    )
    if len(cells) > MOST_CELLS or found > MOST_FOUND:
        raise PatternnerError(
            f"mining stopped at {found:,} rules with more to come, which would fill memory. "
            "Raise --support or --conf, or lower --max-length."
        )
    rows = cells.reshape(-1, 3 * length + 4)
    marks = rows[:, length:-2].reshape(-1, length + 1, 2)
    return Found(rows[:, :length], marks, rows[:, -2], rows[:, -1], prints), found


def _next_markers(ladder: Ladder) -> np.ndarray:
    """For each gap, the first from there on that has a marker."""
    count, marked = len(ladder.steps), np.flatnonzero((ladder.marks != NO_MARK).any(axis=1))
    return ints(np.append(marked, count + 1)[np.searchsorted(marked, np.arange(count + 1))])
