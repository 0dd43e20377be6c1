"""Patterns as one automaton over items.

A pattern is a run of *steps*. A *slot* is a place in a pattern where a marker can stand: before
one of its steps, or after the last. The matcher reports at which gaps each slot falls.
"""

from typing import NamedTuple

import numpy as np

from patternner.engine.items import ANY
from patternner.engine.kernel import inlined, kernel
from patternner.engine.ragged import Ragged, group, ints

ROOT = 0
NO_STEP = -1
# A state with more moves than this looks up the token's items instead of trying each move.
WIDE = 8


class Slots(NamedTuple):
    pattern: np.ndarray
    step: np.ndarray
    """How many steps of the pattern come before the slot."""


class Graph(NamedTuple):
    """States and moves, before they are indexed. Of a state's moves, the earlier is preferred."""

    source: np.ndarray
    item: np.ndarray
    target: np.ndarray
    step: np.ndarray
    """For each state, the step whose token leads into it."""
    final_state: np.ndarray
    final_pattern: np.ndarray
    """With `final_state`: the pairs of a state and a pattern that may end in it."""
    elastic: np.ndarray
    """For each pattern, whether its steps can take other than one token each."""


class Automaton(NamedTuple):
    moves: Ragged
    """For each state, the item of each move."""
    target: np.ndarray
    table: np.ndarray
    """A hash table of the wide states' moves, as rows of state, item and move."""
    in_table: np.ndarray
    """For each item, whether the table holds it."""
    step: np.ndarray
    finals: Ragged
    """For each state, the patterns that end in it."""
    elastic: np.ndarray
    slots: Ragged
    """For each pattern, its slots."""
    slot_step: np.ndarray


def repeated(item: int | np.ndarray) -> int | np.ndarray:
    """The step `item+`. It is its own inverse, and negative, but never NO_STEP."""
    return -2 - item


SKIP_STEP = -3
"""Any tokens, or none. It has the number of `^+`, which cannot be. It stands between two steps."""


def trie(steps: np.ndarray) -> Graph:
    """The graph of plain patterns, which share their prefixes.

    `steps` is (patterns, longest): an item, a `repeated` item, SKIP_STEP, or NO_STEP at the end.
    """
    state = np.full(len(steps), ROOT, np.int64)
    moves = [np.empty((3, 0), np.int64)]
    loops = []
    step_of_state = [np.array([NO_STEP])]
    state_count = 1
    skipped = np.array([-1])  # for each state that a skip leads into, the state before it
    for depth, column in enumerate(steps.T):
        going = np.flatnonzero(column != NO_STEP)
        keys, child = np.unique(
            state[going] << 32 | column[going].view(np.uint32), return_inverse=True
        )
        step = keys.astype(np.int32)
        children = state_count + np.arange(len(keys))
        parents, skips = keys >> 32, step == SKIP_STEP
        items = np.where(skips, ANY, np.maximum(step, repeated(step)))
        moves.append(np.stack([parents, items, children]))
        loops.append(moves[-1][[2, 1, 2]][:, step < 0])
        moves.append(np.stack([skipped[parents], items, children])[:, skipped[parents] >= 0])
        skipped = np.append(skipped, np.where(skips, parents, -1))
        step_of_state.append(np.full(len(keys), depth))
        state[going] = children[child]
        state_count += len(keys)
    source, item, target = np.concatenate(loops + moves, axis=1)  # repeats are greedy
    patterns = np.arange(len(steps))
    elastic = steps.min(axis=1) < NO_STEP
    return Graph(source, item, target, np.concatenate(step_of_state), state, patterns, elastic)


def index(graph: Graph, slots: Slots, item_count: int) -> Automaton:
    """Arrange a graph for matching."""
    state_count = len(graph.step)
    order = group(graph.source, np.arange(len(graph.source)), state_count)
    moves = Ragged(order.offsets, ints(graph.item[order.values]))
    hashed = np.flatnonzero(np.repeat(moves.lengths > WIDE, moves.lengths))
    rows = np.stack([moves.row_numbers()[hashed], moves.values[hashed], hashed], axis=1)
    table = np.full((1 << (3 * len(hashed)).bit_length(), 3), -1, np.int32)
    _fill(table, ints(rows))
    return Automaton(
        moves=moves,
        target=ints(graph.target[order.values]),
        table=table,
        in_table=np.bincount(moves.values[hashed], minlength=item_count) > 0,
        step=ints(graph.step),
        finals=group(graph.final_state, graph.final_pattern, state_count),
        elastic=graph.elastic,
        slots=group(slots.pattern, np.arange(len(slots.pattern)), len(graph.elastic)),
        slot_step=ints(slots.step),
    )


@inlined
def first_probe(state: int, item: int, size: int) -> int:
    return ((state * 0x2545F491 + item) * 0x1E3779B97F4A7C15 >> 32) & (size - 1)


@kernel
def _fill(table: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        probe = first_probe(row[0], row[1], len(table))
        while table[probe, 0] >= 0:
            probe = (probe + 1) & (len(table) - 1)
        for column in range(3):
            table[probe, column] = row[column]
