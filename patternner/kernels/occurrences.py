"""Match candidate rules with a set of positions for each test."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import inlined, kernel, leaf
from patternner.kernels.ragged import grown

# A candidate is a row of these cells, and then of each test's set, side and offset.
ROW, LENGTH, BODY, ENDS, LEAST, LEAD, TRAIL, COUNT, TESTS = range(9)


SAMPLE = 150


class Matches(NamedTuple):
    """Of several candidates. A marker's start and end are both its gap."""

    support: np.ndarray
    occurrences: np.ndarray
    offsets: np.ndarray
    start: np.ndarray
    end: np.ndarray
    """Each candidate's matches that start where they were wanted."""
    wrong: np.ndarray
    """(candidates, SAMPLE, 2): the start and the end of some wrong matches, or zeros."""

    def of(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        part = slice(*self.offsets[number : number + 2])
        return self.start[part], self.end[part]


@inlined
def _has(bits: np.ndarray, position: int) -> bool:
    return bits[(position >> 6) + 1] >> (position & 63) & 1 == 1


@inlined
def _count(bits: int) -> int:
    """The compiler assumes that signed sums never overflow, so the sign bit is counted apart."""
    sign, bits = bits >> 63 & 1, bits & 0x7FFFFFFFFFFFFFFF
    bits -= bits >> 1 & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333)
    bytewise = np.uint64((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F)
    return sign + int(np.int64(bytewise * np.uint64(0x0101010101010101) >> np.uint64(56)))


@inlined
def _lowest(bits: int, word: int) -> int:
    """The first position in one word of a set."""
    return (word - 1) * 64 + _count(~bits & int(np.int64(np.uint64(bits) - np.uint64(1))))


@kernel
def mark_positions(rows: np.ndarray, positions: np.ndarray, sets: np.ndarray) -> None:
    for i, row in enumerate(rows):
        sets[row, (positions[i] >> 6) + 1] |= 1 << (positions[i] & 63)


@leaf
def _starts(row: np.ndarray, sets: np.ndarray, size: int, starts: np.ndarray) -> None:
    """Fill in the gaps at which the tests hold that are placed from the start."""
    last = (size - 1 >> 6) + 1
    for word in range(len(starts)):
        starts[word] = -1 if 0 < word <= last else 0
    starts[1] &= -2
    starts[last] &= ~(-2 << (size - 1 & 63))
    for i in range(row[COUNT] + (row[LEAST] > 0)):
        if i == row[COUNT]:
            bits, offset = sets[row[BODY]], np.int64(row[LEAD])
        elif row[TESTS + 3 * i + 1]:
            continue
        else:
            bits, offset = sets[row[TESTS + 3 * i]], np.int64(row[TESTS + 3 * i + 2])
        low, shift = bits[1 + (offset >> 6) :], offset & 63
        kept = ~(-1 << 64 - shift) if shift else -1
        for word in range(last):
            starts[word + 1] &= low[word] >> shift & kept | low[word + 1] << 63 - shift << 1


@leaf
def _ends_well(row: np.ndarray, sets: np.ndarray, end: int) -> bool:
    for i in range(row[COUNT]):
        cell = TESTS + 3 * i
        if row[cell + 1] and not _has(sets[row[cell]], end + row[cell + 2]):
            return False
    return True


@kernel
def find_matches(
    table: np.ndarray,
    sets: np.ndarray,
    wanted: np.ndarray,
    gold_gaps: np.ndarray,
    gold_ends: np.ndarray,
    size: int,
) -> Matches:
    support, occurrences = np.zeros(len(table), np.int32), np.zeros(len(table), np.int32)
    offsets, wrong = np.zeros(len(table) + 1, np.int64), np.zeros((len(table), SAMPLE, 2), np.int32)
    listed, count = np.empty(0, np.int32), 0
    starts, errors = np.empty(size // 64 + 2, np.int64), np.empty((size + 1, 2), np.int32)
    for number, row in enumerate(table):
        _starts(row, sets, size, starts)
        listed = grown(listed, count + 2 * size)
        length, error_count = row[LENGTH], 0
        is_wanted, is_gold = wanted[row[ROW]], gold_gaps[row[ROW]]
        scanned = reached = total = right = 0
        for word in range(len(starts)):
            bits, mistaken = starts[word], 0
            if bits and length >= 0:  # these are counted 64 at a time, and few need looking at
                total += _count(bits)
                mistaken = bits & ~is_gold[word]
                if mistaken:
                    errors[error_count, 0] = _lowest(mistaken, word)
                    errors[error_count, 1] = errors[error_count, 0] + length
                    error_count += 1
                bits &= is_wanted[word] | is_gold[word]
            while bits:
                start = _lowest(bits, word)
                end, bits = start + length, bits ^ 1 << (start & 63)
                if row[ENDS] >= 0:
                    end = start + 1
                    while _has(sets[row[BODY]], end - 1) and not _has(sets[row[ENDS]], end - 1):
                        end += 1
                    # At a nested level, an entry may go on past the end of the outer span.
                    if not (_has(sets[row[ENDS]], end - 1) and _ends_well(row, sets, end)):
                        continue
                elif length < 0:
                    # A repeat takes all that it can, and no match lies inside another.
                    if start + row[LEAD] < scanned:
                        continue
                    scanned = start + row[LEAD]
                    while _has(sets[row[BODY]], scanned):
                        scanned += 1
                    end = scanned + row[TRAIL]
                    shortest = max(start + row[LEAD] + row[LEAST] + row[TRAIL], reached + 1)
                    while end >= shortest and not _ends_well(row, sets, end):
                        end -= 1
                    if end < shortest:
                        continue
                    reached = end
                is_right = _has(is_gold, start) and (length == 0 or gold_ends[start] == end)
                total, right = total + (length < 0), right + is_right
                if not is_right and (length < 0 or not mistaken):
                    errors[error_count, 0], errors[error_count, 1] = start, end
                    error_count, mistaken = error_count + 1, 1
                listed[count], listed[count + 1] = start, end
                count += 2 * _has(is_wanted, start)
        support[number], occurrences[number], offsets[number + 1] = right, total, count // 2
        for i in range(min(error_count, SAMPLE)):
            wrong[number, i] = errors[i * error_count // min(error_count, SAMPLE)]
    firsts, pasts = listed[0:count:2].copy(), listed[1:count:2].copy()
    return Matches(support, occurrences, offsets, firsts, pasts, wrong)
