"""Scores of whole spans, which the decoder adds to those of the spans' gaps.

Rules about whole entities give them, and so do constraints: a span that is ruled out, or one that
is given, has a bonus that no sum of weights can outdo.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import kernel, leaf, subkernel
from patternner.kernels.ragged import count_to, grouped, ints

BARRED, FORCED = -np.inf, 1e9


class Bonuses(NamedTuple):
    """Distinct spans, in the order of their start, then their state, then their end."""

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray
    value: np.ndarray
    """float64."""

    def between(self, left: int, right: int) -> "Bonuses":
        """Those of the sentences between two edges, with positions counted from the first."""
        part = slice(*self.start.searchsorted(ints([left, right])))
        start, end, state, value = (column[part] for column in self)
        return Bonuses(start - np.int32(left), end - np.int32(left), state, value)


@kernel
def no_bonuses() -> Bonuses:
    none = np.empty(0, np.int32)
    return Bonuses(none, none, none, np.empty(0))


@kernel
def collected(
    start: np.ndarray, end: np.ndarray, state: np.ndarray, value: np.ndarray
) -> tuple[Bonuses, np.ndarray]:
    """Add up the values of each distinct span. Also returns the bonus that each went into."""
    size = 0
    for i in range(len(start)):
        size = max(size, end[i] + 1, state[i] + 1)
    order = count_to(len(start))
    for keys in (end, state, start):
        order = grouped(keys[order], order, size).values
    spans, sums = np.empty((3, len(order)), np.int32), np.zeros(len(order))
    into, count = np.empty(len(order), np.int32), 0
    for i in order:
        last = count - 1
        if not count or (spans[0, last], spans[1, last], spans[2, last]) != (
            start[i],
            end[i],
            state[i],
        ):
            spans[0, count], spans[1, count], spans[2, count] = start[i], end[i], state[i]
            count += 1
        sums[count - 1] += value[i]
        into[i] = count - 1
    return Bonuses(spans[0, :count], spans[1, :count], spans[2, :count], sums[:count]), into


@kernel
def with_bonus(
    bonuses: Bonuses, start: np.ndarray, end: np.ndarray, state: np.ndarray, value: float
) -> Bonuses:
    """With one more value on each of some spans."""
    return added(bonuses, Bonuses(start, end, state, np.full(len(start), value)))


@kernel
def added(bonuses: Bonuses, more: Bonuses) -> Bonuses:
    if not len(more.start):
        return bonuses
    return collected(
        np.concatenate((bonuses.start, more.start)),
        np.concatenate((bonuses.end, more.end)),
        np.concatenate((bonuses.state, more.state)),
        np.concatenate((bonuses.value, more.value)),
    )[0]


@leaf
def first_from(bonuses: Bonuses, gap: int) -> int:
    """The number of the first bonus that starts at this gap or later."""
    low, high = 0, len(bonuses.start)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if bonuses.start[middle] < gap else (low, middle)
    return low


@leaf
def past_group(bonuses: Bonuses, first: int) -> int:
    """Past the bonuses that open as this one does: at the same gap, in the same state."""
    past = first + 1
    while (
        past < len(bonuses.start)
        and bonuses.start[past] == bonuses.start[first]
        and bonuses.state[past] == bonuses.state[first]
    ):
        past += 1
    return past


@subkernel
def bonus_of(bonuses: Bonuses, first: int, start: int, end: int, state: int) -> float:
    """`first` is the first bonus that starts at `start` or later."""
    while first < len(bonuses.start) and bonuses.start[first] == start:
        if bonuses.end[first] == end and bonuses.state[first] == state:
            return bonuses.value[first]
        first += 1
    return 0.0
