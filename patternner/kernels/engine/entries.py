"""Find the entries of word lists in a text, with a trie whose moves are in a hash table.

A word's key is twice its item in the lists' vocabulary, plus 1 if the entry has it with a capital.
"""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat, to_numpy
from patternner.kernels.common.symbols import END, ROOT
from patternner.kernels.common.types import Bits, Index, Ints, Longs
from patternner.kernels.engine.outline import CAPITALISED
from patternner.kernels.engine.positions import UNCASED, Positions
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.spans import SpanList
from patternner.kernels.engine.strings import table_size

LONGEST_ENTRY = 40
_FROM, _ON, _TO, _MOVE_CELLS = range(4)
"""A row of the table. One that is empty leads to the ROOT."""


@cython.cfunc
def _move_of(moves: cython.p_int, slots: Index, state: Index, key: Index) -> Index:
    """The first cell of the move's row, or of the empty row where it would go."""
    factor: Bits = 0x1E3779B97F4A7C15
    slot: Index = cython.cast(Bits, state * 0x2545F491 + key) * factor >> 32
    while True:
        row = (slot & (slots - 1)) * _MOVE_CELLS
        if moves[row + _TO] == ROOT or (moves[row + _FROM] == state and moves[row + _ON] == key):
            return row
        slot += 1


def build_trie(entry_offsets: Any, entry_keys: Any) -> Any:
    """The table of moves for some rows of keys, and the state in which each row ends."""
    offsets: Longs = flat(entry_offsets, "q")
    keys: Ints = flat(entry_keys, "i")
    moves, ends, slots = IntList(), IntList(), table_size(len(keys))
    moves.fill(slots * _MOVE_CELLS, ROOT)
    state_count = 1
    for entry in range(len(offsets) - 1):
        state = ROOT
        for i in range(offsets[entry], offsets[entry + 1]):
            row = _move_of(cython.address(moves.values[0]), slots, state, keys[i])
            if moves.values[row + _TO] == ROOT:
                moves.values[row + _FROM], moves.values[row + _ON] = state, keys[i]
                moves.values[row + _TO] = state_count
                state_count += 1
            state = moves.values[row + _TO]
        ends.append(state)
    return moves.array(), ends.array()


@cython.final
@cython.cclass
class EntryFinder:
    """Where entries of one list overlap, the leftmost wins, then the longest, then the first."""

    moves: Ints
    finals: Rows
    owner: Ints
    line: Ints
    list_count: Index
    found: SpanList
    """The state of each is its list, and the value its line there."""
    latest: IntList
    """For each list, the number of the last that was found."""
    paths: IntList
    """The state and the position of each way through the trie that is still to be followed."""
    listed: Rows
    openers: IntList
    """For each of those words, a bit for each of its two keys that some entry starts with."""

    def __init__(self, trie: Any, list_count: Index) -> None:
        self.moves, self.finals = flat(trie.moves, "i"), Rows(trie.finals)
        self.owner, self.line = flat(trie.owner, "i"), flat(trie.line, "i")
        self.list_count, self.found = list_count, SpanList()
        self.latest, self.paths, self.openers = IntList(), IntList(), IntList()

    @cython.cfunc
    def find(self, batch: Positions, cases: IntList, listed: Rows) -> None:
        """`listed` has each word's items in the lists' vocabulary."""
        paths, finals, slots = self.paths, self.finals, len(self.moves) // _MOVE_CELLS
        self.found.size = 0
        self.latest.fill(self.list_count, -1)
        if not len(self.owner):
            return
        self._note_openers(listed)
        for start in range(batch.size):
            keys_there = 3 if cases.values[start] == UNCASED else 1
            keys_there |= 2 * (batch.traits(start) & CAPITALISED > 0)
            if not self.openers.values[batch.words[start]] & keys_there:
                continue
            state: Index = ROOT
            position = start
            while True:
                item = listed.values[listed.offsets[batch.words[position] + 1] - 1]
                # Transcribed speech has no capitals to go by.
                capital = (
                    batch.traits(position) & CAPITALISED > 0 or cases.values[position] == UNCASED
                )
                past_key = 2 * item + (1 + capital) * (item > END)
                for key in range(2 * item, past_key):
                    row = _move_of(cython.address(self.moves[0]), slots, state, key)
                    if self.moves[row + _TO] != ROOT:
                        paths.append(self.moves[row + _TO])
                        paths.append(position + 1)
                if not paths.size:
                    break
                paths.size -= 2
                state, position = paths.values[paths.size], paths.values[paths.size + 1]
                for i in range(finals.offsets[state], finals.offsets[state + 1]):
                    self._offer(finals.values[i], start, position)

    @cython.cfunc
    def _note_openers(self, listed: Rows) -> None:
        moves, slots = cython.address(self.moves[0]), len(self.moves) // _MOVE_CELLS
        if listed is not self.listed:
            self.listed, self.openers.size = listed, 0
        for word in range(self.openers.size, listed.count):
            item, keys = listed.values[listed.offsets[word + 1] - 1], 0
            for capital in range(2 * (item > END)):
                row = _move_of(moves, slots, ROOT, 2 * item + capital)
                keys |= (moves[row + _TO] != ROOT) << capital
            self.openers.append(keys)

    @cython.cfunc
    def _offer(self, entry: Index, start: Index, end: Index) -> Index:
        found, owner, line = self.found, self.owner[entry], self.line[entry]
        rival = self.latest.values[owner]
        if rival < 0 or found.end[rival] <= start:
            self.latest.values[owner] = found.add(start, end, owner, line)
        elif found.start[rival] == start and (
            end > found.end[rival] or (end == found.end[rival] and line <= found.value[rival])
        ):
            found.end[rival], found.value[rival] = end, line
        return 0

    @cython.cfunc
    def arrays(self) -> Any:
        return self.found.arrays(), to_numpy(self.found.value, self.found.size).astype("i")


def find_list_entries(trie: Any, layout: Any, listed: Any, list_count: Index) -> Any:
    batch, cases, finder = Positions(layout), IntList(), EntryFinder(trie, list_count)
    batch.list_cases(cases)
    finder.find(batch, cases, Rows(listed))
    return finder.arrays()
