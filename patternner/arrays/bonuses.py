"""Scores of whole spans, which the decoder adds to those of the spans' gaps.

Rules about whole entities give them, and so do constraints: a span that is ruled out, or one that
is given, has a bonus that no sum of weights can outdo.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from patternner.arrays.ragged import ints
from patternner.kernels import engine
from patternner.lazy import np

BARRED = -inf


class Bonuses(NamedTuple):
    """Distinct spans, in the order of their start, then their state, then their end."""

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray
    value: np.ndarray
    """float64."""

    def between(self, left: int, right: int) -> Bonuses:
        """Those of the sentences between two edges, with positions counted from the first."""
        part = slice(*self.start.searchsorted(ints([left, right])))
        start, end, state, value = (column[part] for column in self)
        return Bonuses(start - np.int32(left), end - np.int32(left), state, value)


def no_bonuses() -> Bonuses:
    return Bonuses(ints([]), ints([]), ints([]), np.empty(0))


def collected(
    start: np.ndarray, end: np.ndarray, state: np.ndarray, value: np.ndarray
) -> tuple[Bonuses, np.ndarray]:
    """Add up the values of each distinct span. Also returns the bonus that each went into."""
    spans, sums, into = engine.sum_spans((start, end, state), value)
    return Bonuses._make([*spans, sums]), into


def added(bonuses: Bonuses, more: Bonuses) -> Bonuses:
    return collected(*map(np.append, bonuses, more))[0] if len(more.start) else bonuses
