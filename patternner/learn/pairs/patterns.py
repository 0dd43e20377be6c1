"""Patterns over the frames of pairs: the pairs that each matches, and the ways to narrow it.

A pattern may start and end anywhere in a frame. It is narrowed by one more test: on one of its
steps, or on a new step inside one of its skips.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import Ragged, distinct, group, ints
from patternner.kernels.mining import (
    ALONE,
    JUST_AFTER,
    JUST_BEFORE,
    ON_STEP,
    matching_pairs,
    narrowing_totals,
)

_CHEAPER = 100
"""Marking a pair takes so many times less than walking its frame."""


class PairStep(NamedTuple):
    """One token of a pattern, with the tests that it must pass."""

    tests: tuple[int, ...]
    skips: bool = True
    """Whether other tokens may come between the previous step and this one."""


Steps = tuple[PairStep, ...]


def add_test(steps: Steps, index: int, way: int, test: int) -> Steps:
    """The pattern with one more test, on or before the step at `index`, in one of the WAYS."""
    before, after = steps[:index], list(steps[index:])
    if way == ON_STEP:
        after[0] = after[0]._replace(tests=tuple(sorted((*after[0].tests, test))))
        return *before, *after
    if way in (JUST_BEFORE, ALONE):
        after[0] = after[0]._replace(skips=False)
    return *before, PairStep((test,), way not in (JUST_AFTER, ALONE)), *after


def generalisations(steps: Steps) -> Iterator[tuple[int, Steps]]:
    """Each test, and the pattern without it."""
    for index, (tests, skips) in enumerate(steps):
        before, after = steps[:index], steps[index + 1 :]
        for test in tests:
            if rest := tuple(kept for kept in tests if kept != test):
                yield test, (*before, PairStep(rest, skips), *after)
            else:
                yield test, (*before, *(PairStep(step.tests) for step in after[:1]), *after[1:])


class PairMatcher:
    """Finds the pairs that a pattern matches, without compiling it."""

    def __init__(self, tests: Ragged, edges: np.ndarray, test_count: int) -> None:
        """`tests` are those at each position of the frames."""
        self._tests, self._edges, self._bits = tests, edges, np.zeros(test_count, np.int32)
        by_pair = distinct(Ragged(tests.offsets[edges], tests.values), test_count)
        self._with_test = group(by_pair.values, by_pair.row_numbers(), test_count)
        self._pairs: dict[Steps, np.ndarray] = {}
        self._is_marked = np.zeros(len(edges), np.bool_)

    def totals(self, steps: Steps, pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(steps + 1, WAYS, tests, columns): for each way to narrow a pattern, the sum of the
        `values` of those of its `pairs` that would still match."""
        pattern = self._encoded(steps)
        return narrowing_totals(self._tests, self._edges, self._bits, pattern, pairs, values)

    def pairs(self, steps: Steps) -> np.ndarray:
        """The pairs that match, in order."""
        if (pairs := self._pairs.get(steps)) is None:
            pairs, pattern = self._possible(steps), self._encoded(steps)
            pairs = pairs[matching_pairs(self._tests, self._edges, self._bits, pattern, pairs)]
            self._pairs[steps] = pairs
        return pairs

    def _possible(self, steps: Steps) -> np.ndarray:
        """The pairs that have every test, and match each wider pattern that has been tried."""
        sets = [self._with_test.row(test) for step in steps for test in step.tests]
        sets += [self._pairs[wider] for _, wider in generalisations(steps) if wider in self._pairs]
        pairs, *others = sorted(sets, key=len)
        for other in others:
            if len(other) < _CHEAPER * len(pairs):
                self._is_marked[other] = True
                pairs = pairs[self._is_marked[pairs]]
                self._is_marked[other] = False
        return pairs

    def _encoded(self, steps: Steps) -> np.ndarray:
        """Gives each of the pattern's tests a bit. Returns each step's bits, and if it skips."""
        bits = {test: 1 << i for i, test in enumerate({t for step in steps for t in step.tests})}
        self._bits[:] = 0
        self._bits[list(bits)] = list(bits.values())
        return ints([[sum(bits[test] for test in tests), skips] for tests, skips in steps])
