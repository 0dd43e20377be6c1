"""What the rules can see of a batch: the items that hold at each position."""

from typing import Any

import cython

from patternner.kernels.common.bits import bit
from patternner.kernels.common.buffers import IntList, enlarged, flat, to_numpy, zeros
from patternner.kernels.common.types import Bits, BitSets, Index, Ints
from patternner.kernels.engine.rows import Rows

WINDOW, LONGEST_FIXED = 64, 12
"""The positions in a window, and the steps that a pattern may have to be matched within one."""


@cython.final
@cython.cclass
class BatchItems:
    """`Items` on the kernels' side. Its arrays may be longer than its counts."""

    edges: Ints
    words: Ints
    size: Index
    sentence_count: Index
    of_word: Rows
    of_position: Rows
    spare: Rows

    def __init__(self, items: Any = None) -> None:
        """A view of a caller's items must not be extended."""
        if items is None:
            self.of_word, self.of_position, self.spare = Rows(), Rows(), Rows()
        else:
            self.edges, self.words = flat(items.edges, "i"), flat(items.words, "i")
            self.size, self.sentence_count = len(self.words), len(self.edges) - 1
            self.of_word, self.of_position = Rows(items.of_word), Rows(items.of_position)

    @cython.cfunc
    def extend(self, more: Rows) -> None:
        """Add some items at each position."""
        if more.size:
            self.spare.join(self.of_position, more)
            self.of_position, self.spare = self.spare, self.of_position

    @cython.cfunc
    def arrays(self) -> Any:
        edges, words = (
            to_numpy(self.edges, self.sentence_count + 1),
            to_numpy(self.words, self.size),
        )
        return edges, words, self.of_word.arrays(), self.of_position.arrays()


@cython.final
@cython.cclass
class ItemBits:
    """Where each item holds in one window, as a bit for each position."""

    of_item: BitSets
    held: Ints
    count: Index
    """The items that hold anywhere in it, and how many they are."""
    chosen: Ints

    def __init__(self, item_count: Index) -> None:
        self.of_item, self.held = zeros(item_count, "Q"), zeros(item_count + 1, "i")
        self.chosen = zeros(item_count + 1, "i")

    @cython.cfunc
    def add(self, item: Index, places: Bits) -> Index:
        """`places` is not 0. An item beyond those that the rules know is passed over."""
        if item < len(self.of_item):
            self.held[self.count] = item
            self.count += self.of_item[item] == 0
            self.of_item[item] |= places
        return 0

    @cython.cfunc
    def add_row(self, rows: Rows, row: Index, places: Bits) -> Index:
        of_item, held = cython.address(self.of_item[0]), cython.address(self.held[0])
        count, known = self.count, len(self.of_item)
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            item = rows.values[i]
            if item < known:
                held[count] = item
                count += of_item[item] == 0
                of_item[item] |= places
        self.count = count
        return 0

    @cython.cfunc
    def add_all(self, items: Ints, places: BitSets, first: Index, past: Index, mask: Bits) -> Index:
        """Some items, at those of their places that the mask has."""
        of_item, held = cython.address(self.of_item[0]), cython.address(self.held[0])
        count = self.count
        for i in range(first, past):
            item, shown = items[i], places[i] & mask
            if item < len(self.of_item):
                held[count] = item
                count += (of_item[item] == 0) & (shown != 0)
                of_item[item] |= shown
        self.count = count
        return 0

    @cython.cfunc
    def choose(self, rows: Rows) -> Index:
        """List in `chosen` the items that hold and have anything in their rows. Returns how many.
        Few do, so a branch on each would often be mispredicted."""
        count: Index = 0
        for i in range(self.count if rows.size else 0):
            item = self.chosen[count] = self.held[i]
            count += item < rows.count and rows.offsets[item] < rows.offsets[item + 1]
        return count

    @cython.cfunc
    def clear(self) -> Index:
        for i in range(self.count):
            self.of_item[self.held[i]] = 0
        self.count = 0
        return 0


@cython.final
@cython.cclass
class Windows:
    """A batch's items, cut into windows of up to 64 positions.

    A window has whole sentences. A longer sentence starts a window and goes on in others, which
    overlap. So how a sentence is cut, and the order in which its weights are added, does not depend
    on what else is in the batch.
    """

    bases: IntList
    """Where each starts, and then the batch's size. It owns the positions up to the next one's."""
    items: Rows
    places: BitSets
    """Each window's items and, for each of those, where it holds."""
    tokens: BitSets
    """For each window, the positions that are no edges."""

    def __init__(self) -> None:
        self.bases, self.items = IntList(), Rows()
        self.places, self.tokens = zeros(8, "Q"), zeros(8, "Q")

    @cython.cfunc
    def cut(self, batch: BatchItems, bits: ItemBits) -> None:
        self.bases.fill(1, 0)
        self.items.clear()
        base: Index = 0
        while base < batch.size:
            last = min(base + WINDOW, batch.size) - 1
            while last > base and batch.words[last]:
                last -= 1
            if last > base or last == batch.size - 1:
                self._add(batch, bits, base, last + 1)
                base = last + (last == batch.size - 1)
            else:
                self._add(batch, bits, base, min(base + WINDOW, batch.size))
                base = min(base + WINDOW - LONGEST_FIXED, batch.size)
            self.bases.append(base)

    @cython.cfunc
    def _add(self, batch: BatchItems, bits: ItemBits, base: Index, past: Index) -> Index:
        tokens: Bits = 0
        for position in range(base, past):
            place, word = bit(position - base), batch.words[position]
            tokens |= place if word else 0
            bits.add_row(batch.of_word, word, place)
            bits.add_row(batch.of_position, position, place)
        items = self.items
        if items.size + bits.count > len(self.places):
            self.places = enlarged(self.places, items.size + bits.count)
        if items.count == len(self.tokens):
            self.tokens = enlarged(self.tokens, items.count)
        self.tokens[items.count] = tokens
        for i in range(bits.count):
            self.places[items.size] = bits.of_item[bits.held[i]]
            items.add(bits.held[i])
        return items.end_row() + bits.clear()
