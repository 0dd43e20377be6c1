"""Find the entries of word lists in a text."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import ROOT, first_probe
from patternner.kernels.context import UNCASED, Layout
from patternner.kernels.decode import Spans
from patternner.kernels.items import END
from patternner.kernels.kernel import kernel
from patternner.kernels.outline import CAPITALISED, TRAITS
from patternner.kernels.ragged import Ragged, grown

LONGEST_ENTRY = 40


class Trie(NamedTuple):
    """The entries of several lists. A word's key is twice its item, plus 1 if it has a capital."""

    moves: np.ndarray
    """A hash table of state, key and next state."""
    finals: Ragged
    """For each state, the entries that end in it."""
    owner: np.ndarray
    line: np.ndarray
    """For each entry, its list and its line there."""


class Entries(NamedTuple):
    """Those that were found. The state of a span is its list."""

    spans: Spans
    line: np.ndarray


@kernel
def find_entries(
    lists: Trie, layout: Layout, cases: np.ndarray, listed: Ragged, list_count: int
) -> Entries:
    """Where entries of one list overlap, the leftmost wins, then the longest, then the first.
    `listed` has each word's items in the lists' vocabulary."""
    moves, (final_offsets, finals), owner, line = lists
    words, outlines = layout.words, layout.outlines
    free, latest = np.full(list_count, 0, np.int32), np.full(list_count, -1, np.int32)
    found, count = np.empty(4 * list_count, np.int32), 0  # start, end, list and line of each
    paths = np.empty(4 * LONGEST_ENTRY, np.int32)  # the state and the position of each
    for start in range(len(words) if list_count else 0):
        if count + 4 * list_count > len(found):
            found = grown(found, count + 4 * list_count)
        paths[0], paths[1], top = ROOT, start, 2
        while top:
            top -= 2
            state, position = paths[top], paths[top + 1]
            for i in range(final_offsets[state], final_offsets[state + 1]):
                own, rank = owner[finals[i]], line[finals[i]]
                if free[own] <= start:
                    latest[own], found[count], found[count + 2] = count, start, own
                    count += 4
                elif found[latest[own]] != start or (
                    found[latest[own] + 3] < rank if position == free[own] else position < free[own]
                ):
                    continue
                free[own], found[latest[own] + 1], found[latest[own] + 3] = position, position, rank
            item = listed.values[listed.offsets[words[position] + 1] - 1]
            # Transcribed speech has no capitals to go by.
            capital = outlines[words[position], TRAITS] & CAPITALISED or cases[position] == UNCASED
            for key in range(2 * item, 2 * item + (2 if capital else 1) * (item > END)):
                probe = first_probe(state, key, len(moves))
                while moves[probe, 0] >= 0:
                    if moves[probe, 0] == state and moves[probe, 1] == key:
                        paths[top], paths[top + 1] = moves[probe, 2], position + 1
                        top += 2
                    probe = (probe + 1) & (len(moves) - 1)
    table = np.empty((4, count // 4), np.int32)
    for i in range(count):
        table[i % 4, i // 4] = found[i]
    return Entries(Spans(table[0], table[1], table[2]), table[3])
