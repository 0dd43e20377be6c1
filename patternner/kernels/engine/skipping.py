"""Sum the weights of plain patterns that count once for a short sentence, wherever they fall.

Most lines for relations are a few tests with skips between them, and hundreds hold of each pair.
The automaton would carry each along every token. Here the places where an item holds are the bits
of two words, so one step of a pattern is tried at all its places at once.
"""

from typing import Any

import cython

from patternner.kernels.common.bits import bit
from patternner.kernels.common.buffers import flat, zeros
from patternner.kernels.common.symbols import END, ROOT, START
from patternner.kernels.common.types import Bits, BitSets, Floats, FloatTable, Index, Ints
from patternner.kernels.engine.items import BatchItems
from patternner.kernels.engine.rows import Rows

LONGEST_FRAME = 126
"""The tokens that a sentence may have."""
NODE_ITEM, NODE_SKIPS, FIRST_CHILD, PAST_CHILD, FIRST_WEIGHT, NODE_ROW, NODE_CELLS = range(7)


@cython.final
@cython.cclass
class SkipMatcher:
    """Runs a `SkipTrie`."""

    nodes: Ints
    child_for: Ints
    item_count: Index
    places: BitSets
    held: Ints
    held_count: Index
    queue: Ints
    reached: BitSets
    size: Index
    """The nodes that hold, each with the places of its last item, and how many they are."""

    def __init__(self, trie: Any) -> None:
        self.nodes, self.child_for = flat(trie.nodes, "i"), flat(trie.child_for, "i")
        self.item_count = trie.item_count
        self.places, self.held = zeros(2 * self.item_count, "Q"), zeros(self.item_count + 1, "i")
        count = len(self.nodes) // NODE_CELLS
        self.queue, self.reached = zeros(count, "i"), zeros(2 * count, "Q")

    @cython.cfunc
    def match(self, items: BatchItems, left: Index, right: Index) -> None:
        """Fill the queue for the sentence between two edges."""
        if right - left > LONGEST_FRAME + 1:
            raise ValueError(f"a frame has {right - left - 1} tokens")
        self.held_count = 0
        self._hold(START, 0)
        self._hold(END, right - left)
        for position in range(left + 1, right):
            self._hold_row(items.of_word, items.words[position], position - left)
            self._hold_row(items.of_position, position, position - left)
        self.queue[0], self.size = ROOT, 1
        done: Index = 0
        while done < self.size:
            self._expand(done)
            done += 1
        for i in range(self.held_count):
            self.places[2 * self.held[i]] = self.places[2 * self.held[i] + 1] = 0

    @cython.cfunc
    def _hold_row(self, rows: Rows, row: Index, place: Index) -> Index:
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            self._hold(rows.values[i], place)
        return 0

    @cython.cfunc
    def _hold(self, item: Index, place: Index) -> Index:
        self.held[self.held_count] = item
        self.held_count += (self.places[2 * item] | self.places[2 * item + 1]) == 0
        self.places[2 * item + (place >> 6)] |= bit(place & 63)
        return 0

    @cython.cfunc
    def _expand(self, number: Index) -> Index:
        """Queue those of a node's children that hold."""
        node = self.queue[number] * NODE_CELLS
        first, past = self.nodes[node + FIRST_CHILD], self.nodes[node + PAST_CHILD]
        everywhere = ~cython.cast(Bits, 0)
        low, high = self.reached[2 * number], self.reached[2 * number + 1]
        low, high = low << 1, high << 1 | low >> 63
        later_low = low | (0 - low) if number else everywhere
        later_high = everywhere if later_low else high | (0 - high)
        if self.nodes[node + NODE_ROW] < 0:
            for child in range(first, past):
                self._try(child, low, high, later_low, later_high)
            return 0
        row = self.nodes[node + NODE_ROW] * self.item_count
        for i in range(self.held_count):
            child = self.child_for[row + self.held[i]]
            if child != ROOT:
                self._try(child, low, high, later_low, later_high)
                twin = child + 1  # the same item after a skip
                if twin < past and self.nodes[twin * NODE_CELLS + NODE_ITEM] == self.held[i]:
                    self._try(twin, low, high, later_low, later_high)
        return 0

    @cython.cfunc
    def _try(self, child: Index, low: Bits, high: Bits, later_low: Bits, later_high: Bits) -> Index:
        item = self.nodes[child * NODE_CELLS + NODE_ITEM]
        skips = 0 - cython.cast(Bits, self.nodes[child * NODE_CELLS + NODE_SKIPS])
        low = self.places[2 * item] & (later_low & skips | low)
        high = self.places[2 * item + 1] & (later_high & skips | high)
        self.queue[self.size] = child
        self.reached[2 * self.size], self.reached[2 * self.size + 1] = low, high
        self.size += (low | high) != 0
        return 0


def add_skipping(scores: FloatTable, trie: Any, items: Any) -> None:
    """Add to `scores` (sentences, columns) the weights of the patterns that each sentence has."""
    matcher, batch = SkipMatcher(trie), BatchItems(items)
    columns: Ints = flat(trie.columns, "i")
    values: Floats = flat(trie.values, "f")
    for sentence in range(batch.sentence_count):
        matcher.match(batch, batch.edges[sentence], batch.edges[sentence + 1])
        for i in range(matcher.size):
            cell = matcher.queue[i] * NODE_CELLS + FIRST_WEIGHT
            for k in range(matcher.nodes[cell], matcher.nodes[cell + NODE_CELLS]):
                scores[sentence, columns[k]] += values[k]
