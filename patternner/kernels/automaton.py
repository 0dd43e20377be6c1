"""Patterns as one automaton over items.

A pattern is a run of *steps*. A *slot* is a place in a pattern where a marker can stand: before
one of its steps, or after the last. The matcher reports at which gaps each slot falls.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.items import ANY
from patternner.kernels.kernel import inlined, kernel, subkernel
from patternner.kernels.ragged import group, ints, offsets_of

ROOT = 0
NO_STEP = -1
# A state with more moves than this looks up the token's items instead of trying each move.
WIDE = 8
# The columns of an automaton's tables.
FIRST_MOVE, FIRST_FINAL, STEP, BIT = range(4)
SYMBOL, TARGET = range(2)
FIRST_SLOT, ELASTIC = range(2)
SLOT, SLOT_STEP = range(2)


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
    """The items that it tests are numbered again, from 1, as *symbols*. A row of `states` or of
    `patterns` owns the rows of another table from its own first up to the next row's first."""

    symbol: np.ndarray
    """For each item; 0 if it is not tested."""
    takers: np.ndarray
    """For each symbol, the bits of the wide states that have a move on it, as an int64. Bit 0 is
    the root's, and the others are shared if there are many."""
    states: np.ndarray
    """FIRST_MOVE, FIRST_FINAL, STEP, and BIT, which is -1 unless the state is wide."""
    moves: np.ndarray
    """SYMBOL and TARGET."""
    table: np.ndarray
    """A hash table of the wide states' moves, as rows of state, symbol and move."""
    finals: np.ndarray
    """The patterns that end in each state."""
    patterns: np.ndarray
    """FIRST_SLOT and ELASTIC."""
    slots: np.ndarray
    """SLOT and SLOT_STEP."""


class Automata(NamedTuple):
    """Several automata in a form that a kernel can take."""

    stacked: Automaton
    bounds: np.ndarray
    """(automata + 1, tables): where each one's rows start."""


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
    moves = group(graph.source, np.arange(len(graph.source)), state_count)
    tested = np.bincount(ints(graph.item), minlength=item_count) > 0
    symbol = ints(np.cumsum(tested) * tested)
    source, taken = moves.row_numbers(), symbol[ints(graph.item)[moves.values]]
    wide = np.append(True, moves.lengths[1:] > WIDE)
    bit = np.where(wide, np.append(0, np.cumsum(wide[1:]) % 63 + 1), -1)
    hashed = np.flatnonzero(wide[source])
    takers = np.zeros(tested.sum() + 1, np.int64)
    np.bitwise_or.at(takers, taken[hashed], 1 << bit[source[hashed]])
    finals = group(graph.final_state, graph.final_pattern, state_count)
    own = group(slots.pattern, np.arange(len(slots.pattern)), len(graph.elastic))
    return Automaton(
        symbol=symbol,
        takers=takers,
        states=_table(moves.offsets, finals.offsets, graph.step, bit),
        moves=_table(taken, graph.target[moves.values]),
        table=hash_table(source[hashed], taken[hashed], hashed),
        finals=finals.values,
        patterns=_table(own.offsets, graph.elastic),
        slots=_table(own.values, ints(slots.step)[own.values]),
    )


def _table(*columns: np.ndarray) -> np.ndarray:
    """As long as the first column."""
    table = np.zeros((len(columns[0]), len(columns)), np.int32)
    for number, column in enumerate(columns):
        table[: len(column), number] = column
    return table


def stack(automata: Sequence[Automaton]) -> Automata:
    nothing = index(trie(np.empty((0, 1), np.int32)), Slots(ints([]), ints([])), 0)
    stacked = Automaton(*map(np.concatenate, zip(*automata, nothing, strict=True)))
    bounds = [offsets_of([len(own[i]) for own in automata]) for i in range(len(nothing))]
    return Automata(stacked, np.stack(bounds, axis=1))


@subkernel
def nth(automata: Automata, number: int) -> Automaton:
    symbol, takers, states, moves, table, finals, patterns, slots = automata.stacked
    first, past = automata.bounds[number], automata.bounds[number + 1]
    return Automaton(
        symbol[first[0] : past[0]],
        takers[first[1] : past[1]],
        states[first[2] : past[2]],
        moves[first[3] : past[3]],
        table[first[4] : past[4]],
        finals[first[5] : past[5]],
        patterns[first[6] : past[6]],
        slots[first[7] : past[7]],
    )


def hash_table(state: np.ndarray, key: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Rows of the three, or of -1. Those of a state and a key follow its `first_probe`."""
    table = np.full((1 << (3 * len(state)).bit_length(), 3), -1, np.int32)
    _fill(table, _table(state, key, value))
    return table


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
