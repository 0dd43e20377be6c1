"""The trie of the plain patterns that count once for a pair, wherever they fall."""

from __future__ import annotations

from typing import NamedTuple

from patternner.arrays.automaton import SKIP_STEP, Automaton, Clauses, deriver
from patternner.arrays.ragged import group, ints
from patternner.kernels.engine import (
    FIRST_CHILD,
    FIRST_WEIGHT,
    NO_STEP,
    NODE_CELLS,
    NODE_ITEM,
    NODE_ROW,
    NODE_SKIPS,
    PAST_CHILD,
    ROOT,
)
from patternner.lazy import np

# A node with more children than this looks up the sentence's items instead of trying each child.
# Only the widest do, since each takes a row of a table.
WIDE, MOST_WIDE = 48, 64


class SkipTrie(NamedTuple):
    nodes: np.ndarray
    """The item that leads to each, whether it skips any tokens before that, the range of its
    children, its first weight, and its row, which is -1 unless it is wide. Siblings stand together
    and near their descendants, since a walk waits mostly for memory."""
    child_for: np.ndarray
    """By a wide node's row and an item, its first child for it, or ROOT for none. If the item
    may follow both at once and after a skip, the second child stands next to the first."""
    columns: np.ndarray
    values: np.ndarray
    item_count: int
    conditions: Automaton
    """It derives the items of the tests that combine others."""


def skip_trie(
    steps: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    item_count: int,
    clauses: Clauses,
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
    nodes = np.zeros((count + 1, NODE_CELLS), np.int32)
    nodes[:-1, [NODE_ITEM, NODE_SKIPS, NODE_ROW]] = np.stack([code >> 1, code & 1, row], axis=1)
    nodes[:-1, FIRST_CHILD], nodes[:-1, PAST_CHILD] = first[old] + 1, first[old + 1] + 1
    nodes[:, FIRST_WEIGHT] = first_weight
    parent_row = np.append(-1, np.repeat(row[new], np.diff(first)))
    child, child_for = np.flatnonzero(parent_row >= 0), np.zeros((len(wide), item_count), "i4")
    for own in (child[nodes[child, NODE_SKIPS] == 1], child[nodes[child, NODE_SKIPS] == 0]):
        child_for[parent_row[own], nodes[own, NODE_ITEM]] = own
    weights = ints(columns)[by_node], values.astype("f4")[by_node]
    return SkipTrie(nodes, child_for, *weights, item_count, deriver(clauses, steps, item_count))
