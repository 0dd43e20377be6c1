"""Sum the weights of plain patterns that count once for a short sentence, wherever they fall.

Most lines for relations are a few tests with skips between them, and hundreds hold of each pair.
The automaton would carry each along every token. Here the places where an item holds are the bits
of two words, so one step of a pattern is tried at all its places at once.
"""

from typing import NamedTuple

import numpy as np

from patternner.engine.automaton import NO_STEP, ROOT, SKIP_STEP, first_probe, hash_table
from patternner.engine.items import END, START, Items
from patternner.engine.kernel import inlined, kernel
from patternner.engine.ragged import group, ints

LONGEST = 126
"""The tokens that a sentence may have."""
# A node with more children than this looks up the sentence's items instead of trying each child.
WIDE = 48
ITEM, SKIPS, FIRST_CHILD, PAST_CHILD, FIRST_WEIGHT, BIT = range(6)


class SkipTrie(NamedTuple):
    nodes: np.ndarray
    """The ITEM that leads to each, whether it SKIPS any tokens before that, the range of its
    children, its FIRST_WEIGHT, and its BIT, which is -1 unless it is wide. Siblings stand together
    and near their descendants, since a walk waits mostly for memory."""
    takers: np.ndarray
    """For each item, the bits of the wide nodes that have a child for it."""
    table: np.ndarray
    """A hash table of the wide nodes' children, as rows of node, item and child."""
    columns: np.ndarray
    values: np.ndarray


def skip_trie(
    steps: np.ndarray, columns: np.ndarray, values: np.ndarray, item_count: int
) -> SkipTrie:
    """A row of `steps` for each weight: items and SKIP_STEPs, then NO_STEP. Each has an item."""
    skips = np.roll(steps == SKIP_STEP, 1, axis=1)
    skips[:, 0] = True
    packed = np.argsort(steps < 0, axis=1, kind="stable")
    codes = np.take_along_axis(np.where(steps < 0, NO_STEP, 2 * steps + skips), packed, axis=1)
    order = np.lexsort(codes.T[::-1])
    codes = codes[order]
    # Row by row, the cells that differ from the row above are the nodes, depth first.
    is_new = np.logical_or.accumulate(np.diff(codes, axis=0, prepend=-2) != 0, axis=1)
    is_new &= codes >= 0
    node = np.maximum.accumulate(np.cumsum(is_new).reshape(codes.shape) * is_new, axis=0)
    node = np.pad(node, ((0, 0), (1, 0)))
    count = 1 + int(is_new.sum())
    first, children = group(node[:, :-1][is_new], np.arange(1, count), count)
    old = np.append(ROOT, children)
    new, code = np.argsort(old), np.append(0, codes[is_new])[old]
    last = new[node[np.arange(len(codes)), (codes >= 0).sum(axis=1)]]
    first_weight, by_node = group(last, order, count)
    sizes = np.diff(first)[old]
    bit = np.where(sizes > WIDE, np.cumsum(sizes > WIDE) % 63, -1)
    nodes = np.zeros((count + 1, BIT + 1), np.int32)
    nodes[:-1, [ITEM, SKIPS, BIT]] = np.stack([code >> 1, code & 1, bit], axis=1)
    nodes[:-1, FIRST_CHILD], nodes[:-1, PAST_CHILD] = first[old] + 1, first[old + 1] + 1
    nodes[:, FIRST_WEIGHT] = first_weight
    parent = new[np.repeat(np.arange(count), np.diff(first))]
    child = np.flatnonzero(bit[parent] >= 0) + 1
    parent, item, takers = parent[child - 1], nodes[child, ITEM], np.zeros(item_count, np.int64)
    np.bitwise_or.at(takers, item, 1 << bit[parent])
    weights = ints(columns)[by_node], np.asarray(values, np.float32)[by_node]
    return SkipTrie(nodes, takers, hash_table(parent, item, child), *weights)


@kernel
def add_skipping(scores: np.ndarray, trie: SkipTrie, items: Items) -> None:
    """Add to `scores` (sentences, columns) the weights of the patterns that each sentence has."""
    nodes, takers, table, columns, values = trie
    edges, words, (word_offsets, of_word), (position_offsets, of_position) = items
    places, held = np.zeros((len(takers), 2), np.int64), np.empty(len(takers) + 1, np.int32)
    # The nodes still to visit, each with the places where its last item holds.
    waiting, children = np.empty((len(nodes), 3), np.int64), np.empty(3 * len(held), np.int32)
    for sentence in range(len(edges) - 1):
        left, right = edges[sentence], edges[sentence + 1]
        assert right - left <= LONGEST + 1
        held[0], held[1], count = START, END, 2
        places[START, 0], places[END, (right - left) >> 6] = 1, 1 << (right - left & 63)
        for position in range(left + 1, right):
            half, bit = (position - left) >> 6, 1 << (position - left & 63)
            first = word_offsets[words[position]]
            own = word_offsets[words[position] + 1] - first
            shift = position_offsets[position] - own
            for k in range(position_offsets[position + 1] - shift):
                item = of_word[first + k] if k < own else of_position[shift + k]
                held[count] = item
                count += (places[item, 0] | places[item, 1]) == 0
                places[item, half] |= bit
        waiting[0, 0], top = ROOT, 1
        while top:
            top -= 1
            node, low, high = waiting[top, 0], waiting[top, 1], waiting[top, 2]
            for k in range(nodes[node, FIRST_WEIGHT], nodes[node + 1, FIRST_WEIGHT]):
                scores[sentence, columns[k]] += values[k]
            next_low, next_high = low << 1, high << 1 | (low >> 63) & 1
            later_low = -1 if node == ROOT else next_low | -next_low
            later_high = -1 if later_low else next_high | -next_high
            first, past, bit = nodes[node, FIRST_CHILD], nodes[node, PAST_CHILD], nodes[node, BIT]
            if bit >= 0:
                first, past = 0, _children(table, takers, node, bit, held, count, children)
            for k in range(first, past):
                child = children[k] if bit >= 0 else k
                item, skips = nodes[child, ITEM], nodes[child, SKIPS]
                low = places[item, 0] & (later_low if skips else next_low)
                high = places[item, 1] & (later_high if skips else next_high)
                waiting[top, 0], waiting[top, 1], waiting[top, 2] = child, low, high
                top += (low | high) != 0
        for k in range(count):
            places[held[k], 0] = places[held[k], 1] = 0


@inlined
def _children(
    table: np.ndarray,
    takers: np.ndarray,
    node: int,
    bit: int,
    held: np.ndarray,
    count: int,
    children: np.ndarray,
) -> int:
    """List a wide node's children for the first `count` of the items `held`, and count them.
    The far end of `children` is room to work in."""
    wanted = found = 0
    for k in range(count):
        children[-1 - wanted] = held[k]
        wanted += takers[held[k]] >> bit & 1
    for k in range(wanted):
        item = children[k - wanted]
        probe = first_probe(node, item, len(table))
        while table[probe, 0] >= 0:
            children[found] = table[probe, 2]
            found += (table[probe, 0] == node) & (table[probe, 1] == item)
            probe = (probe + 1) & (len(table) - 1)
    return found
