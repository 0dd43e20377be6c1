"""Stacking arcs above a row of places, so that no two run over each other."""

from collections import defaultdict
from collections.abc import Sequence

MOST_LANES = 12


def assign_lanes(arcs: Sequence[tuple[int, int]]) -> list[int | None]:
    """For each arc from one place to another, its lane from 1 up; None if there is no room.

    Short arcs lie lowest. An arc takes the near half of the place that it leaves, and the whole of
    the place that it points at, where its label stands.
    """
    lanes: list[int | None] = [None] * len(arcs)
    taken: defaultdict[int, set[int]] = defaultdict(set)
    for index in sorted(range(len(arcs)), key=lambda i: abs(arcs[i][0] - arcs[i][1])):
        source, target = arcs[index]
        if source < target:
            halves = range(2 * source + 1, 2 * target + 2)
        else:
            halves = range(2 * target, 2 * source + 1)
        free = (lane for lane in range(1, MOST_LANES + 1) if taken[lane].isdisjoint(halves))
        if source != target and (lane := next(free, None)):
            taken[lane].update(halves)
            lanes[index] = lane
    return lanes
