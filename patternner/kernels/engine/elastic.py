"""Match patterns with repeats or choices, by following all ways through their automaton at once.

A pattern's matches are those that lie inside no longer match of it, so a repeat takes as much as
it can, and a slot falls at most once on any gap. Within a match, earlier repeats are greedy.
"""

from typing import Any

import cython

from patternner.kernels.common.bits import low_bits
from patternner.kernels.common.buffers import IntList, flat, zeros
from patternner.kernels.common.symbols import ROOT
from patternner.kernels.common.types import Bits, BitSets, Flag, Index, Ints, Long, Longs
from patternner.kernels.engine.items import WINDOW, ItemBits
from patternner.kernels.engine.rows import Rows

# A thread is one way through the automaton. It points to the thread that it was one token ago.
# It is three cells of one list, and is known by the place of the first.
_STATE, _BEGAN, _PARENT, _THREAD = range(4)
# So is a match, while it waits for its sentence to end.
_PATTERN, _ENDED, _LAST, _MATCH = range(4)


@cython.final
@cython.cclass
class ElasticMatcher:
    moves: Rows
    """For each state, pairs of an item and the state that it leads to, the preferred first."""
    finals: Rows
    steps: Ints
    slots: Rows
    bits: ItemBits
    gaps: IntList
    fired: IntList

    clock: Long
    """It goes up by a WINDOW for each window, so that no mark of a time need be cleared."""
    reached_at: Longs
    ended_at: Longs
    takes_at: Longs
    takes: BitSets
    """For each state, the places in the window at which it has a move."""
    offers_at: Longs
    offers: Ints
    targets: Ints
    places: BitSets
    """For each state, how many of its moves can lead anywhere in the window. Their targets and
    their places stand from its first move on."""
    earliest: Ints
    threads: IntList
    live: Index
    """The threads from this one on have taken the last token."""
    waiting: IntList

    def __init__(
        self, automaton: Any, slots: Rows, bits: ItemBits, gaps: IntList, fired: IntList
    ) -> None:
        self.moves, self.finals = Rows(automaton.moves), Rows(automaton.finals)
        self.steps, self.slots, self.bits = flat(automaton.steps, "i"), slots, bits
        self.gaps, self.fired, self.threads, self.waiting = gaps, fired, IntList(), IntList()
        states, moves = self.moves.count, self.moves.size // 2
        self.reached_at, self.ended_at = zeros(states, "q"), zeros(slots.count, "q")
        self.takes_at, self.takes = zeros(states, "q"), zeros(states, "Q")
        self.offers_at, self.offers = zeros(states, "q"), zeros(states, "i")
        self.targets, self.places = zeros(moves, "i"), zeros(moves, "Q")
        self.earliest = zeros(slots.count, "i")

    @cython.cfunc
    def restart(self) -> None:
        self.threads.size = self.live = self.waiting.size = 0

    @cython.cfunc
    def advance(self, base: Index, count: Index, tokens: Bits) -> None:
        """Read the first `count` positions of the window whose items are in `bits`."""
        self.clock += WINDOW
        starts: Bits = 0
        for i in range(self._offer_count(ROOT)):
            starts |= self.places[i]
        if not (starts & low_bits(count) or self.threads.size):
            return
        for offset in range(count):
            is_edge = not tokens >> offset & 1
            if starts >> offset & 1 or self.live < self.threads.size:
                self._step(base, offset, is_edge, starts >> offset & 1)
            elif is_edge and self.threads.size:
                self._end_sentence(-2)

    @cython.cfunc
    def _step(self, base: Index, offset: Index, is_edge: Flag, may_start: Flag) -> Index:
        threads, now = self.threads, self.clock + offset
        # The new thread comes last, so where two meet, the one that started earlier goes on.
        newest = self._add_thread(ROOT, base + offset, -1) if may_start else -2
        thread, past = self.live, threads.size
        while thread < past:
            state = threads.values[thread + _STATE]
            first = self.moves.offsets[state] // 2
            for move in range(first, first + self._offer_count(state)):
                target = self.targets[move]
                if not self.places[move] >> offset & 1 or self.reached_at[target] == now:
                    continue
                self.reached_at[target] = now
                taken = self._add_thread(target, threads.values[thread + _BEGAN], thread)
                for i in range(self.finals.offsets[target], self.finals.offsets[target + 1]):
                    pattern = self.finals.values[i]
                    if self.ended_at[pattern] != now and (self.steps[target] or not is_edge):
                        self.ended_at[pattern] = now
                        self._add_match(pattern, base + offset + 1, taken)
            thread += _THREAD
        self.live = past
        return self._end_sentence(newest) if is_edge else 0

    @cython.cfunc
    def _offer_count(self, state: Index) -> Index:
        """A move leads nowhere if its target ends no pattern, and cannot take the next token."""
        if self.offers_at[state] != self.clock:
            first = self.moves.offsets[state] // 2
            count: Index = 0
            for move in range(first, self.moves.offsets[state + 1] // 2):
                places = self.bits.of_item[self.moves.values[2 * move]]
                target = self.moves.values[2 * move + 1]
                if places and self.finals.offsets[target] == self.finals.offsets[target + 1]:
                    places &= self._takes(target) >> 1
                self.targets[first + count], self.places[first + count] = target, places
                count += places != 0
            self.offers_at[state], self.offers[state] = self.clock, count
        return self.offers[state]

    @cython.cfunc
    def _takes(self, state: Index) -> Bits:
        if self.takes_at[state] != self.clock:
            places: Bits = 0
            for move in range(self.moves.offsets[state] // 2, self.moves.offsets[state + 1] // 2):
                places |= self.bits.of_item[self.moves.values[2 * move]]
            self.takes_at[state], self.takes[state] = self.clock, places
        return self.takes[state]

    @cython.cfunc
    def _end_sentence(self, root: Index) -> Index:
        """Fire the sentence's matches, and keep only the threads that the `root` has just begun on
        the edge. A match of that edge alone competes with the next sentence's longer ones."""
        self._settle()
        threads, first, past = self.threads, self.live, self.threads.size
        self.restart()
        for thread in range(first, past, _THREAD):
            if threads.values[thread + _PARENT] == root:
                state, began = threads.values[thread + _STATE], threads.values[thread + _BEGAN]
                kept = self._add_thread(state, began, -1)
                for i in range(self.finals.offsets[state], self.finals.offsets[state + 1]):
                    if self.steps[state] == 0:
                        self._add_match(self.finals.values[i], began + 1, kept)
        return 0

    @cython.cfunc
    def _settle(self) -> Index:
        """Fire those of the waiting matches that no later one contains."""
        threads, waiting, slots = self.threads, self.waiting, self.slots
        for i in range(0, waiting.size, _MATCH):
            self.earliest[waiting.values[i + _PATTERN]] = waiting.values[i + _ENDED]
        for i in range(waiting.size - _MATCH, -1, -_MATCH):
            pattern, last = waiting.values[i + _PATTERN], waiting.values[i + _LAST]
            if threads.values[last + _BEGAN] >= self.earliest[pattern]:
                continue
            self.earliest[pattern] = threads.values[last + _BEGAN]
            for k in range(slots.offsets[pattern], slots.offsets[pattern + 1], 2):
                thread, gap, step = last, waiting.values[i + _ENDED], slots.values[k + 1]
                while thread >= 0 and self.steps[threads.values[thread + _STATE]] >= step:
                    thread, gap = threads.values[thread + _PARENT], gap - 1
                self.gaps.append(gap)
                self.fired.append(slots.values[k])
        return 0

    @cython.cfunc
    def _add_thread(self, state: Index, began: Index, parent: Index) -> Index:
        threads, thread = self.threads, self.threads.size
        threads.resize(thread + _THREAD)
        threads.values[thread + _STATE], threads.values[thread + _BEGAN] = state, began
        threads.values[thread + _PARENT] = parent
        return thread

    @cython.cfunc
    def _add_match(self, pattern: Index, end: Index, last: Index) -> Index:
        return self.waiting.append(pattern) + self.waiting.append(end) + self.waiting.append(last)
