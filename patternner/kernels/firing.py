"""Where plain patterns fire.

Nine in ten firings of cues are of one test near a gap. Those need no automaton: each item has a
list of its slots, as it has a row of weights when a book scores.
"""

import numpy as np

from patternner.kernels.automaton import NO_STEP, Slots, index, trie
from patternner.kernels.items import ANY, Items
from patternner.kernels.kernel import kernel
from patternner.kernels.match import Firings, match
from patternner.kernels.ragged import group, ints

SLOT, SHIFT, BESIDE = range(3)


def fire(steps: np.ndarray, slots: Slots, items: Items, item_count: int) -> Firings:
    return match(index(trie(steps), slots, item_count), items)


def fire_cues(steps: np.ndarray, slot: np.ndarray, items: Items, item_count: int) -> Firings:
    """As `fire`, for patterns of two steps or more that each have one slot, in another order."""
    first, second = steps[:, 0], steps[:, 1]
    before = (first == ANY) & (second >= 0)
    lone = before | ((first >= 0) & np.isin(second, (ANY, NO_STEP)))
    lone &= (steps[:, 2:] == NO_STEP).all(axis=1)
    rest = np.flatnonzero(~lone)
    gaps, fired = fire(steps[rest], Slots(np.arange(len(rest)), slot[rest]), items, item_count)
    offsets, cue = group(np.where(before, second, first)[lone], np.flatnonzero(lone), item_count)
    beside = np.where(before, -1, second == ANY)
    table = ints(np.stack([cue, (slot - before)[cue], beside[cue]], axis=1))
    return _with_lone_tests(Firings(gaps, ints(rest)[fired]), offsets, table, items)


@kernel
def _with_lone_tests(
    others: Firings, offsets: np.ndarray, table: np.ndarray, items: Items
) -> Firings:
    """`offsets` give each item's rows of `table`: a SLOT, its SHIFT from the item's position, and
    the side on which a token must stand BESIDE that, or 0."""
    words, of_word, of_position = items.words, items.of_word, items.of_position
    most = len(others.gap)
    for position in range(len(words)):
        for source, row in ((of_word, np.int64(words[position])), (of_position, position)):
            for i in range(source.offsets[row], source.offsets[row + 1]):
                most += offsets[source.values[i] + 1] - offsets[source.values[i]]
    gaps, fired, total = np.empty(most, np.int32), np.empty(most, np.int32), len(others.gap)
    for i in range(total):
        gaps[i], fired[i] = others.gap[i], others.slot[i]
    held_at = np.full(len(offsets), -1, np.int32)
    for position in range(len(words)):
        before = position > 0 and words[position - 1] > 0
        after = position + 1 < len(words) and words[position + 1] > 0
        for source, row in ((of_word, np.int64(words[position])), (of_position, position)):
            for i in range(source.offsets[row], source.offsets[row + 1]):
                item = source.values[i]
                if held_at[item] == position:
                    continue
                held_at[item] = position
                for k in range(offsets[item], offsets[item + 1]):
                    gaps[total], fired[total] = position + table[k, SHIFT], table[k, SLOT]
                    total += (before | (table[k, BESIDE] >= 0)) & (after | (table[k, BESIDE] <= 0))
    return Firings(gaps[:total], fired[:total])
