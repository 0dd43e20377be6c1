"""Where the words of a corpus stand in its pairs, which the lists of relations are counted from."""

import numpy as np

from patternner.kernels.ragged import ranges
from patternner.layers.gold import LayerGold
from patternner.layers.relations.pairs import are_apart
from patternner.learn.lists.roles import Counts

NEAR = 10
"""A word counts as between a pair if it is within so many tokens of both entities."""


def pair_counts(lesson: LayerGold, size: int) -> tuple[Counts, Counts]:
    """For `size` positions: in a head and in a tail; between a pair with its head first, and with
    its tail first. A word of several related pairs counts for the closest."""
    _, frames, (level,) = lesson
    anchor, relation = frames.labels["anchor"].column, level.states(frames.size + 1)[1:]
    first, second = np.flatnonzero(anchor >= 0).reshape(-1, 2).T
    order = np.argsort(first - second, kind="stable")
    first, second, relation = first[order], second[order], relation[order]
    is_backwards = anchor[first] > 0

    def painted(start: np.ndarray, end: np.ndarray, state: np.ndarray) -> np.ndarray:
        states, lengths = np.zeros(size, np.int32), np.maximum(end - start, 0) * (state > 0)
        states[ranges(start, lengths)] = np.repeat(state, lengths)
        return states

    def counts(*roles: tuple[np.ndarray, np.ndarray, np.ndarray]) -> Counts:
        places = [painted(start, end, np.ones_like(start)) for start, end, _ in roles]
        return Counts(np.any(places, axis=0), [painted(*role) for role in roles])

    start, end = frames.first, frames.source + 1
    head, tail = np.where(is_backwards, second, first), np.where(is_backwards, first, second)
    ends = counts((start[head], end[head], relation), (start[tail], end[tail], relation))
    # A subject stands in another sentence, so only the other entity is near.
    left = np.maximum(first + 1, second - NEAR)
    right = np.where(are_apart(frames)[order], second, np.minimum(second, first + 1 + NEAR))
    between = start[left], np.where(left < right, start[right], 0)
    links = counts((*between, relation * ~is_backwards), (*between, relation * is_backwards))
    return ends, links._replace(places=links.places & ~ends.places)
