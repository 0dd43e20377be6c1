"""Sum the weights of plain patterns that count once for a short sentence, wherever they fall.

Most lines for relations are a few tests with skips between them, and hundreds hold of each pair.
The automaton would carry each along every token. Here the places where an item holds are the bits
of two words, so one step of a pattern is tried at all its places at once.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import NO_STEP, ROOT, SKIP_STEP
from patternner.kernels.items import END, START, Items
from patternner.kernels.kernel import inlined, kernel
from patternner.kernels.ragged import group, ints

LONGEST = 126
"""The tokens that a sentence may have."""
# A node with more children than this looks up the sentence's items instead of trying each child.
# Only the widest do, since each takes a row of a table.
WIDE, MOST_WIDE = 48, 64
ITEM, SKIPS, FIRST_CHILD, PAST_CHILD, FIRST_WEIGHT, ROW = range(6)


class SkipTrie(NamedTuple):
    nodes: np.ndarray
    """The ITEM that leads to each, whether it SKIPS any tokens before that, the range of its
    children, its FIRST_WEIGHT, and its ROW, which is -1 unless it is wide. Siblings stand together
    and near their descendants, since a walk waits mostly for memory."""
    child_for: np.ndarray
    """By a wide node's row and an item, its first child for it, or ROOT for none. If the item
    may follow both at once and after a skip, the second child stands next to the first."""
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
    wide, row = np.argsort(-sizes, kind="stable")[:MOST_WIDE], np.full(count, -1)
    wide = wide[sizes[wide] > WIDE]
    row[wide] = np.arange(len(wide))
    nodes = np.zeros((count + 1, ROW + 1), np.int32)
    nodes[:-1, [ITEM, SKIPS, ROW]] = np.stack([code >> 1, code & 1, row], axis=1)
    nodes[:-1, FIRST_CHILD], nodes[:-1, PAST_CHILD] = first[old] + 1, first[old + 1] + 1
    nodes[:, FIRST_WEIGHT] = first_weight
    parent_row = np.append(-1, np.repeat(row[new], np.diff(first)))
    child, child_for = np.flatnonzero(parent_row >= 0), np.zeros((len(wide), item_count), "u4")
    for own in (child[nodes[child, SKIPS] == 1], child[nodes[child, SKIPS] == 0]):
        child_for[parent_row[own], nodes[own, ITEM]] = own
    return SkipTrie(nodes, child_for, ints(columns)[by_node], values.astype("f4")[by_node])


@kernel
def add_skipping(scores: np.ndarray, trie: SkipTrie, items: Items) -> None:
    """Add to `scores` (sentences, columns) the weights of the patterns that each sentence has."""
    nodes, child_for, columns, values = trie
    edges, words, (word_offsets, of_word), (position_offsets, of_position) = items
    size = child_for.shape[1]
    places, held = np.zeros(2 * size, np.int64), np.empty(size + 1, np.uint32)
    # The nodes that hold, each with the places of its last item.
    queue, children = np.empty(len(nodes), np.uint32), np.empty(2 * size + 1, np.uint32)
    lows, highs = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    for sentence in range(len(edges) - 1):
        left, right = edges[sentence], edges[sentence + 1]
        assert right - left <= LONGEST + 1
        held[0], held[1], count = START, END, 2
        places[2 * START], places[2 * END + (right - left >> 6)] = 1, 1 << (right - left & 63)
        for position in range(left + 1, right):
            half, bit = position - left >> 6, 1 << (position - left & 63)
            first = word_offsets[words[position]]
            own = word_offsets[words[position] + 1] - first
            shift = position_offsets[position] - own
            for k in range(position_offsets[position + 1] - shift):
                item = of_word[_at(first + k)] if k < own else of_position[_at(shift + k)]
                held[_at(count)] = item
                count += (places[_at(2 * item)] | places[_at(2 * item + 1)]) == 0
                places[_at(2 * item + half)] |= bit
        queue[0], done, top = ROOT, 0, 1
        while done < top:
            node, low, high = queue[_at(done)], lows[_at(done)], highs[_at(done)]
            next_low, next_high = low << 1, high << 1 | (low >> 63) & 1
            later_low = next_low | -next_low if done else -1
            later_high = -1 if later_low else next_high | -next_high
            first, past, row = nodes[node, FIRST_CHILD], nodes[node, PAST_CHILD], nodes[node, ROW]
            if row >= 0:
                found = 0
                for k in range(count):
                    children[_at(found)] = child = child_for[_at(row), held[_at(k)]]
                    found += child != ROOT
                for k in range(found):
                    child = children[_at(k)]
                    children[_at(found)] = twin = child + np.uint32(1)
                    found += (twin < past) & (nodes[_at(twin), ITEM] == nodes[child, ITEM])
                first, past = 0, found
            for k in range(first, past):
                child = children[_at(k)] if row >= 0 else np.uint32(k)
                item, skips = nodes[child, ITEM], nodes[child, SKIPS]
                low = places[_at(2 * item)] & (later_low & -skips | next_low)
                high = places[_at(2 * item + 1)] & (later_high & -skips | next_high)
                queue[_at(top)], lows[_at(top)], highs[_at(top)] = child, low, high
                top += (low | high) != 0
            done += 1
        for node in queue[:top]:
            for k in range(nodes[node, FIRST_WEIGHT], nodes[_at(node + 1), FIRST_WEIGHT]):
                scores[_at(sentence), _at(columns[_at(k)])] += values[_at(k)]
        for known in held[:count]:
            places[_at(2 * known)] = places[_at(2 * known + 1)] = 0


@inlined
def _at(index: int) -> np.uint64:
    """An index that Numba need not test for being negative."""
    return np.uint64(index)
