"""Match candidate rules with a set of positions for each test.

A set is a row of 64-bit words with a bit for each position, after one spare word.
"""

from typing import Any

import cython
import numpy as np

from patternner.kernels.common.bits import bit, count_bits, low_bits, lowest_bit
from patternner.kernels.common.buffers import IntList, flat, zeros
from patternner.kernels.common.types import Bits, BitSets, BitTable, Flag, Index, Ints, IntTable
from patternner.kernels.mining.tables import table_of

_ROW, _LENGTH, _BODY, _ENDS, _LEAST, _LEAD, _TRAIL, _COUNT, TEST_CELLS = range(9)
"""A candidate is a row of these cells, and then of each test's set, side and offset."""
WRONG_SAMPLE = 150


@cython.cfunc
def _has_bit(bits: cython.p_ulonglong, position: Index) -> Flag:
    return bits[(position >> 6) + 1] >> (position & 63) & 1


def mark_positions(rows: Any, positions: Any, sets: Any) -> None:
    numbers: Ints = flat(rows, "i")
    places: Ints = flat(positions, "i")
    words: BitTable = sets.view("Q")
    for i in range(len(numbers)):
        words[numbers[i], (places[i] >> 6) + 1] |= bit(places[i] & 63)


@cython.final
@cython.cclass
class CandidateMatcher:
    sets: BitTable
    gold_ends: Ints
    size: Index
    row: cython.p_int
    is_wanted: cython.p_ulonglong
    is_gold: cython.p_ulonglong
    """The candidate, and the sets of its row of sites."""
    starts: BitSets
    scanned: Index
    reached: Index
    total: Index
    right: Index
    errors: IntList
    """The start and the end of wrong matches: of all, or if they have one length, of one in 64."""
    firsts: IntList
    pasts: IntList

    def __init__(self, sets: Any, gold_ends: Any, size: Index) -> None:
        self.sets, self.gold_ends, self.size = sets.view("Q"), flat(gold_ends, "i"), size
        self.starts = zeros(size // 64 + 2, "Q")
        self.errors, self.firsts, self.pasts = IntList(), IntList(), IntList()

    @cython.cfunc
    def match(self) -> None:
        self._find_starts()
        self.errors.size = self.scanned = self.reached = self.total = self.right = 0
        for word in range(len(self.starts)):
            if self.starts[word] and self.row[_LENGTH] >= 0:
                self._take_fixed(word)
            elif self.starts[word]:
                self._take_elastic(word)

    @cython.cfunc
    def _set(self, number: Index) -> cython.p_ulonglong:
        return cython.address(self.sets[number, 0])

    @cython.cfunc
    def _find_starts(self) -> Index:
        """The gaps at which the tests hold that are placed from the start."""
        row, last = self.row, (self.size - 1 >> 6) + 1
        for word in range(len(self.starts)):
            self.starts[word] = low_bits(64) if 0 < word <= last else 0
        self.starts[1] &= ~bit(0)
        self.starts[last] &= low_bits((self.size - 1 & 63) + 1)
        for cell in range(TEST_CELLS, TEST_CELLS + 3 * row[_COUNT], 3):
            if not row[cell + 1]:
                self._require(row[cell], row[cell + 2], last)
        return self._require(row[_BODY], row[_LEAD], last) if row[_LEAST] > 0 else 0

    @cython.cfunc
    def _require(self, number: Index, offset: Index, words: Index) -> Index:
        low, shift = self._set(number) + 1 + (offset >> 6), offset & 63
        starts = cython.address(self.starts[1])
        for word in range(words):
            starts[word] &= low[word] >> shift | low[word + 1] << 63 - shift << 1
        return 0

    @cython.cfunc
    def _take_fixed(self, word: Index) -> Index:
        """These are counted 64 at a time, and few need looking at."""
        bits, base, length = self.starts[word], (word - 1) * 64, self.row[_LENGTH]
        self.total += count_bits(bits)
        mistaken: Bits = bits & ~self.is_gold[word]
        if mistaken:
            self._add_error(base + lowest_bit(mistaken), base + lowest_bit(mistaken) + length)
        bits &= self.is_wanted[word] | self.is_gold[word]
        while bits:
            start = base + lowest_bit(bits)
            bits &= bits - 1
            if not self._take(start, start + length) and not mistaken:
                self._add_error(start, start + length)
                mistaken = 1
        return 0

    @cython.cfunc
    def _take_elastic(self, word: Index) -> Index:
        bits = self.starts[word]
        while bits:
            start = (word - 1) * 64 + lowest_bit(bits)
            bits &= bits - 1
            end = self._entry_end(start) if self.row[_ENDS] >= 0 else self._run_end(start)
            if end:
                self.total += 1
                if not self._take(start, end):
                    self._add_error(start, end)
        return 0

    @cython.cfunc
    def _entry_end(self, start: Index) -> Index:
        body, lasts, end = self._set(self.row[_BODY]), self._set(self.row[_ENDS]), start + 1
        while _has_bit(body, end - 1) and not _has_bit(lasts, end - 1):
            end += 1
        # At a nested level, an entry may go on past the end of the outer span.
        return end if _has_bit(lasts, end - 1) and self._ends_well(end) else 0

    @cython.cfunc
    def _run_end(self, start: Index) -> Index:
        """A repeat takes all that it can, and no match lies inside another."""
        row, body = self.row, self._set(self.row[_BODY])
        if start + row[_LEAD] < self.scanned:
            return 0
        self.scanned = start + row[_LEAD]
        while _has_bit(body, self.scanned):
            self.scanned += 1
        end = self.scanned + row[_TRAIL]
        shortest = max(start + row[_LEAD] + row[_LEAST] + row[_TRAIL], self.reached + 1)
        while end >= shortest and not self._ends_well(end):
            end -= 1
        if end < shortest:
            return 0
        self.reached = end
        return end

    @cython.cfunc
    def _ends_well(self, end: Index) -> Flag:
        row = self.row
        for cell in range(TEST_CELLS, TEST_CELLS + 3 * row[_COUNT], 3):
            if row[cell + 1] and not _has_bit(self._set(row[cell]), end + row[cell + 2]):
                return False
        return True

    @cython.cfunc
    def _take(self, start: Index, end: Index) -> Flag:
        """Returns whether the match is right."""
        if _has_bit(self.is_wanted, start):
            self.firsts.append(start)
            self.pasts.append(end)
        is_marker = self.row[_LENGTH] == 0
        is_right = _has_bit(self.is_gold, start) and (is_marker or self.gold_ends[start] == end)
        self.right += is_right
        return is_right

    @cython.cfunc
    def _add_error(self, start: Index, end: Index) -> Index:
        return self.errors.append(start) + self.errors.append(end)


def find_matches(
    candidates: Any, sets: Any, wanted: Any, gold_gaps: Any, gold_ends: Any, size: Index
) -> Any:
    """The fields of `Matches`."""
    matcher, count = CandidateMatcher(sets, gold_ends, size), len(candidates)
    table: IntTable = table_of(candidates, "i")
    is_wanted: BitTable = wanted.view("Q")
    is_gold: BitTable = gold_gaps.view("Q")
    support, occurrences, offsets = IntList(), IntList(), IntList()
    wrong: Ints = zeros(count * WRONG_SAMPLE * 2, "i")
    offsets.append(0)
    for number in range(count):
        matcher.row = cython.address(table[number, 0])
        matcher.is_wanted = cython.address(is_wanted[table[number, _ROW], 0])
        matcher.is_gold = cython.address(is_gold[table[number, _ROW], 0])
        matcher.match()
        support.append(matcher.right)
        occurrences.append(matcher.total)
        offsets.append(matcher.firsts.size)
        errors = matcher.errors.size // 2
        for i in range(min(errors, WRONG_SAMPLE)):
            cell, error = 2 * (number * WRONG_SAMPLE + i), i * errors // min(errors, WRONG_SAMPLE)
            wrong[cell] = matcher.errors.values[2 * error]
            wrong[cell + 1] = matcher.errors.values[2 * error + 1]
    counts = support.array(), occurrences.array(), offsets.array().astype(np.int64)
    sample = np.asarray(wrong).reshape(count, WRONG_SAMPLE, 2)
    return *counts, matcher.firsts.array(), matcher.pasts.array(), sample
