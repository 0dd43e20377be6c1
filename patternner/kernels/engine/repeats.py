"""Match patterns that repeat one test, such as `a b+ c`, at all the places of a window at once.

They have the matches that `elastic.py` would find: one in each run of the repeated test, from the
first place where the steps before it hold to the last where those after it do. Here a bit stands
for the position at which a match would start if its repeat took just that bit's token.
"""

from typing import Any

import cython

from patternner.kernels.common.bits import highest_bit, low_bits, lowest_bit
from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Bits, Flag, Index, Ints
from patternner.kernels.engine.items import WINDOW, ItemBits
from patternner.kernels.engine.rows import Rows


@cython.final
@cython.cclass
class RepeatMatcher:
    loops: Ints
    """For each pattern, the step that repeats, or -1."""
    tests: Rows
    slots: Rows
    bits: ItemBits
    gaps: IntList
    fired: IntList
    began: IntList
    ended: IntList
    """For each pattern whose run goes on from the last window, its first start and its last end so
    far. Otherwise -1."""

    def __init__(
        self, loops: Any, tests: Rows, slots: Rows, bits: ItemBits, gaps: IntList, fired: IntList
    ) -> None:
        self.loops, self.tests, self.slots, self.bits = flat(loops, "i"), tests, slots, bits
        self.gaps, self.fired, self.began, self.ended = gaps, fired, IntList(), IntList()
        self.began.fill(slots.count, -1)
        self.ended.fill(slots.count, -1)

    @cython.cfunc
    def advance(self, pattern: Index, base: Index, count: Index, tokens: Bits) -> Flag:
        """Fire the matches whose runs end in this window. Returns whether one goes on."""
        first, loop, bits = self.tests.offsets[pattern], self.loops[pattern], self.bits
        length = self.tests.offsets[pattern + 1] - first
        runs: Bits = (bits.of_item[self.tests.values[first + loop]] & tokens) >> loop
        starts: Bits = runs & low_bits(count)
        ends: Bits = starts
        for step in range(length):
            places: Bits = bits.of_item[self.tests.values[first + step]]
            places = (places & tokens if 0 < step < length - 1 else places) >> step
            starts &= places if step < loop else starts
            ends &= places if step > loop else ends
        began: Index = self.began.values[pattern]
        ended: Index = self.ended.values[pattern]
        self.began.values[pattern] = self.ended.values[pattern] = -1
        starts |= began >= 0
        while starts:
            run: Bits = runs & ~(runs + (starts & ~(starts - 1)))  # the carry clears the run
            if began < 0:
                began = base + lowest_bit(starts)
            if ends & run:
                ended = base + highest_bit(ends & run)
            if count < WINDOW and run >> count & 1:
                self.began.values[pattern], self.ended.values[pattern] = began, ended
                return True
            if ended >= 0:
                self._fire(pattern, began, ended)
            began = ended = -1
            starts &= ~run
        return False

    @cython.cfunc
    def _fire(self, pattern: Index, began: Index, ended: Index) -> Index:
        for k in range(self.slots.offsets[pattern], self.slots.offsets[pattern + 1], 2):
            step = self.slots.values[k + 1]
            self.gaps.append(step + (began if step <= self.loops[pattern] else ended))
            self.fired.append(self.slots.values[k])
        return 0
