"""Match patterns over the frames of pairs."""

from typing import Any

import cython
import numpy as np

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Flag, Floats, FloatTable, Index, Ints, IntTable, Longs
from patternner.kernels.mining.tables import table_of

ANYWHERE, JUST_AFTER, JUST_BEFORE, ALONE, ON_STEP = WAYS = range(5)
"""Where a new test goes. The first four are in the skip before a step: anywhere, just after the
previous step, just before this one, or as the only token between the two."""
WAY_COUNT = len(WAYS)


@cython.final
@cython.cclass
class FrameWalker:
    offsets: Longs
    tests: Ints
    """The tests that hold at each position."""
    edges: Ints
    bits: Ints
    pattern: IntTable
    """For each step, the bits of its tests, and whether it may skip tokens."""
    first: Index
    held: IntList
    """The frame's first position, and the bits of the tests that each of its tokens passes."""

    def __init__(self, tests: Any, edges: Any, bits: Any, pattern: Any) -> None:
        self.offsets, self.tests = flat(tests.offsets, "q"), flat(tests.values, "i")
        self.edges, self.bits = flat(edges, "i"), flat(bits, "i")
        self.pattern, self.held = table_of(pattern, "i"), IntList()

    @cython.cfunc
    def read(self, pair: Index) -> Index:
        self.first = self.edges[pair] + 1
        self.held.resize(self.edges[pair + 1] - self.first)
        for token in range(self.held.size):
            mask = 0
            for i in range(self.offsets[self.first + token], self.offsets[self.first + token + 1]):
                mask |= self.bits[self.tests[i]]
            self.held.values[token] = mask
        return self.held.size

    @cython.cfunc
    def passes(self, step: Index, token: Index) -> Flag:
        return self.pattern[step, 0] & ~self.held.values[token] == 0

    @cython.cfunc
    def walk(self, way: Index, free: IntList) -> Flag:
        """Walk the frame forwards (`way` 1) or backwards (-1), and say whether the pattern matches.
        `free` gets a row for the skip before each step and the one at the end: 1 at the tokens that
        lie past the steps which the walk has taken, and 2 where they adjoin them."""
        count, size = self.pattern.shape[0], self.held.size
        free.fill((count + 1) * size, 1)
        is_found: Flag = True
        for taken in range(count):
            step = taken if way > 0 else count - 1 - taken
            here = step + (way < 0)
            least = 1 if here == count or self.pattern[here, 1] else 2
            adjoins: Flag = False
            is_found = False
            for k in range(size):
                token = k if way > 0 else size - 1 - k
                free.values[(here + way) * size + token] = is_found + adjoins
                adjoins = free.values[here * size + token] >= least and self.passes(step, token)
                is_found |= adjoins
        return is_found

    @cython.cfunc
    def ways_at(self, step: Index, token: Index, left: IntList, right: IntList) -> Index:
        """A bit for each of the WAYS in which a test of this token narrows the pattern."""
        count, cell = self.pattern.shape[0], step * self.held.size + token
        skips = step == count or self.pattern[step, 1] != 0
        after, before, ways = left.values[cell], right.values[cell], 0
        if skips and after and before:
            ways = 1 << ANYWHERE | (after == 2) << JUST_AFTER | (before == 2) << JUST_BEFORE
            ways |= (after + before == 4) << ALONE
        if step < count and after >= 2 - skips and self.passes(step, token):
            onward = right.values[cell + self.held.size]
            ways |= (step + 1 == count or onward >= 2 - self.pattern[step + 1, 1]) << ON_STEP
        return ways


def matching_pairs(tests: Any, edges: Any, bits: Any, pattern: Any, pairs: Any) -> Any:
    walker, free, matches = FrameWalker(tests, edges, bits, pattern), IntList(), IntList()
    numbers: Ints = flat(pairs, "i")
    for i in range(len(numbers)):
        walker.read(numbers[i])
        matches.append(walker.walk(1, free))
    return matches.array() > 0


def narrowing_totals(
    tests: Any, edges: Any, bits: Any, pattern: Any, pairs: Any, of_pairs: Any
) -> Any:
    """(steps + 1, WAYS, tests, columns): for each way to narrow a pattern, the sum of the values of
    those of its `pairs` that would still match."""
    walker, left, right = FrameWalker(tests, edges, bits, pattern), IntList(), IntList()
    result = np.zeros((len(pattern) + 1, WAY_COUNT, len(bits), of_pairs.shape[1]), "f")
    totals: Floats = result.reshape(-1)
    counted_for: Ints = np.full(result.shape[:3], -1, "i").reshape(-1)
    values: FloatTable = table_of(of_pairs, "f")
    numbers: Ints = flat(pairs, "i")
    for i in range(len(numbers)):
        size = walker.read(numbers[i])
        walker.walk(1, left)
        walker.walk(-1, right)
        for step in range(walker.pattern.shape[0] + 1):
            for token in range(size):
                ways, position = walker.ways_at(step, token, left, right), walker.first + token
                for way in range(WAY_COUNT if ways else 0):
                    if not ways >> way & 1:
                        continue
                    for j in range(walker.offsets[position], walker.offsets[position + 1]):
                        cell = (step * WAY_COUNT + way) * len(walker.bits) + walker.tests[j]
                        if counted_for[cell] != i:
                            counted_for[cell] = i
                            for column in range(values.shape[1]):
                                totals[cell * values.shape[1] + column] += values[i, column]
    return result
