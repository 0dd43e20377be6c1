"""Counting and listing the matches of candidate rules, with a set of positions for each test.

The matcher would find the same, but it would have to compile each candidate, and mining tries
tens of thousands. A set is a row of int64 with a bit for each position, after one spare word.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import Ragged, group
from patternner.arrays.spans import Spans
from patternner.kernels.mining import (
    FIRST,
    LAST,
    OFFSETS,
    SECOND,
    TEST_CELLS,
    TOKEN,
    WHOLE,
    find_matches,
    mark_positions,
    marks_of,
)
from patternner.learn.spans.candidates import Candidate
from patternner.learn.spans.token_tests import TokenTests

_MOST_TESTS = 10


class Matches(NamedTuple):
    """Of several candidates. A marker's start and end are both its gap."""

    support: np.ndarray
    occurrences: np.ndarray
    offsets: np.ndarray
    start: np.ndarray
    end: np.ndarray
    """Each candidate's matches that start where they were wanted."""
    wrong: np.ndarray
    """(candidates, WRONG_SAMPLE, 2): the start and the end of some wrong matches, or zeros."""

    def of(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        part = slice(*self.offsets[number : number + 2])
        return self.start[part], self.end[part]


class Occurrences:
    def __init__(self, tests: TokenTests, gold: Spans, states: int) -> None:
        self._size, self._states, self._ends = len(tests.at.offsets) - 1, states, tests.ends
        first_negation = len(tests.items) - len(tests.negated)
        self._negated = dict(enumerate(tests.negated.tolist(), first_negation))
        self._sets = np.zeros((64, self._size // 64 + 3), np.int64)
        self._rows: dict[int, int] = {}
        """The row of `_sets` for each test that has been needed."""
        self._cells = cache(self._table_row)
        self._gold_ends = np.zeros(self._size + 1, np.int32)
        self._gold_ends[gold.start] = gold.end
        self._gold = self.places(*marks_of(gold, states)[1:3])
        self._positions = self._replaced = _by_test(tests.at)
        self._replaced_tests: set[int] = set()

    def replace(self, tests: Ragged, numbers: Iterable[int]) -> None:
        """Some tests now hold elsewhere. They are the only ones in `tests`."""
        self._replaced, self._replaced_tests = _by_test(tests), set(numbers)
        for test in self._replaced_tests & self._rows.keys():
            self._fill(test)

    def places(self, rows: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """A set for each row of sites, with these gaps."""
        sets = np.zeros(((WHOLE + 1) * self._states, self._sets.shape[1]), np.int64)
        mark_positions(rows, gaps, sets)
        return sets

    def count(self, candidates: Sequence[Candidate]) -> tuple[np.ndarray, np.ndarray]:
        """The support and the occurrences of each."""
        return self.find(candidates, self._gold)[:2]

    def find(
        self, candidates: Sequence[Candidate], wanted: np.ndarray | None = None, size: int = 0
    ) -> Matches:
        """Only the matches that start at `wanted` places are listed, and only the first `size`
        positions searched, if these are given."""
        table = np.frombuffer(b"".join(map(self._cells, candidates)), np.int32)
        table = table.reshape(-1, TEST_CELLS + 3 * _MOST_TESTS)
        wanted = np.full_like(self._gold, -1) if wanted is None else wanted
        found = find_matches(
            table, self._sets, wanted, self._gold, self._gold_ends, size or self._size
        )
        return Matches(*found)

    def _table_row(self, candidate: Candidate) -> bytes:
        """The candidate as `find_matches` reads it."""
        form, _, _, body = candidate
        tests, length, last = candidate.filled, len(form.slots), -1
        if form.is_entry:
            first, last = self._ends[body]
            tests.append((FIRST, first))
        cells = [candidate.row(self._states), length if body < 0 else -1]
        cells += [self._row(body), self._row(last), form.least]
        cells += [FIRST in form.slots, LAST in form.slots, len(tests)]
        for slot, test in tests:
            is_after = slot > SECOND
            cells += [self._row(test), is_after and body >= 0]
            cells.append(OFFSETS[slot] + length * (is_after and body < 0))
        return array("i", cells + [0] * 3 * (_MOST_TESTS - len(tests))).tobytes()

    def _row(self, test: int) -> int:
        """That of a test's set, which is made on first use; -1 for no test."""
        if test >= 0 and test not in self._rows:
            if len(self._rows) == len(self._sets):
                self._sets = np.vstack([self._sets, np.zeros_like(self._sets)])
            self._rows[test] = len(self._rows)
            self._fill(test)
        return self._rows.get(test, -1)

    def _fill(self, test: int) -> None:
        if test in self._negated:
            token, listed = self._row(TOKEN), self._row(self._negated[test])
            self._sets[self._rows[test]] = self._sets[token] & ~self._sets[listed]
            return
        source = self._replaced if test in self._replaced_tests else self._positions
        row = self._rows[test]
        positions = source.row(test) if test + 1 < len(source.offsets) else source.values[:0]
        self._sets[row] = 0
        mark_positions(np.full_like(positions, row), positions, self._sets)


def _by_test(tests: Ragged) -> Ragged:
    """From the tests at each position to the positions of each test."""
    return group(tests.values, tests.row_numbers(), int(tests.values.max(initial=0)) + 1)
