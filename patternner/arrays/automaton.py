"""Patterns, arranged for the matcher.

A pattern is a run of *steps*. A *slot* is a place in a pattern where a marker can stand: before
one of its steps, or after the last. The matcher reports at which gaps each slot falls. A *fixed*
pattern takes one token at each step and is only a row of items. So is one with a single `item+`.
The others are *elastic*, and share an automaton.
"""

from __future__ import annotations

from typing import NamedTuple

from patternner.arrays.items import Items
from patternner.arrays.ragged import Ragged, from_rows, group, ints, offsets_of
from patternner.kernels import engine
from patternner.kernels.engine import ANY, LONGEST_FIXED, NO_STEP, ROOT
from patternner.lazy import np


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
    tests: Ragged
    """For each pattern that is a row, its items, one of which may be `repeated`. An elastic one has
    none."""


class Clauses(NamedTuple):
    """Tests that combine items. Clause `c` gives the item `result[c]` where its literals hold."""

    by_trigger: Ragged
    """For each item, the clauses to try where it holds."""
    literals: Ragged
    """For each clause, `item` if it must hold, or `~item` if it must not."""
    result: np.ndarray


class Automaton(NamedTuple):
    clauses: Clauses
    by_anchor: Ragged
    """For each item, the rows of tests to try where it holds."""
    tests: Ragged
    loops: np.ndarray
    """For each pattern, the one of its `tests` that repeats, or -1."""
    slots: Ragged
    """For each pattern, pairs of a slot and the step that it stands before."""
    moves: Ragged
    """For each state, pairs of an item and the state that it leads to."""
    finals: Ragged
    steps: np.ndarray
    """For each state: the patterns that end in it, and the step whose token leads into it."""

    @property
    def slot_count(self) -> int:
        return len(self.slots.values) // 2


class Firings(NamedTuple):
    """Slots that fell on gaps. The slots of one match stand together, in their own order."""

    gap: np.ndarray
    slot: np.ndarray


def repeated(item: int | np.ndarray) -> int | np.ndarray:
    """The step `item+`. It is its own inverse, and negative, but never NO_STEP."""
    return -2 - item


SKIP_STEP = -3
"""Any tokens, or none. It has the number of `^+`, which cannot be. It stands between two steps."""


def trie(steps: np.ndarray) -> Graph:
    """The graph of plain patterns. The elastic ones share their prefixes.

    `steps` is (patterns, longest): an item, a `repeated` item, SKIP_STEP, or NO_STEP at the end.
    No sentence's edge has an item that is repeated.
    """
    lengths = (steps != NO_STEP).sum(axis=1)
    is_row = ((steps < NO_STEP).sum(axis=1) <= 1) & (lengths <= LONGEST_FIXED)
    is_row &= (steps != SKIP_STEP).all(axis=1)
    tests = Ragged(offsets_of(lengths * is_row), ints(steps[is_row[:, None] & (steps != NO_STEP)]))
    patterns, steps = np.flatnonzero(~is_row), steps[~is_row]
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
    return Graph(source, item, target, np.concatenate(step_of_state), state, patterns, tests)


def index(
    graph: Graph, slots: Slots, item_count: int, clauses: Clauses | None = None, first_slot: int = 0
) -> Automaton:
    """Arrange a graph for matching. Its slots are numbered from `first_slot` on."""
    (offsets, written), state_count = graph.tests, len(graph.step)
    tests, rows = Ragged(offsets, np.maximum(written, repeated(written))), graph.tests.row_numbers()
    steps, loops = (
        np.arange(len(written)) - offsets[rows],
        np.full(len(tests.lengths), -1, np.int32),
    )
    loops[rows[written < 0]] = steps[written < 0]
    uses = np.bincount(tests.values, minlength=item_count)
    is_tested = uses + np.bincount(ints(graph.item), minlength=item_count) > 0
    # A pattern waits for the item that the fewest others test, which is likely its rarest.
    uses[ANY] = len(tests.values) + 1
    fixed = np.flatnonzero(tests.lengths)
    ranks = uses[tests.values] * item_count + tests.values
    ranks[(loops[rows] >= 0) & (steps > loops[rows])] = ranks.max(initial=0)  # maybe a window later
    anchors = np.minimum.reduceat(ranks, tests.offsets[fixed]) % item_count
    numbers = first_slot + np.arange(len(slots.step))
    return Automaton(
        _only(clauses, is_tested),
        group(anchors, fixed, item_count),
        tests,
        loops,
        _pairs(slots.pattern, numbers, slots.step, len(tests.lengths)),
        _pairs(graph.source, graph.item, graph.target, state_count),
        group(graph.final_state, graph.final_pattern, state_count),
        ints(graph.step),
    )


def _pairs(rows: np.ndarray, first: np.ndarray, second: np.ndarray, count: int) -> Ragged:
    return group(np.repeat(rows, 2), np.stack([first, second], axis=1), count)


def _only(clauses: Clauses | None, is_tested: np.ndarray) -> Clauses:
    """The clauses whose results are tested."""
    if not clauses or not len(kept := np.flatnonzero(is_tested[clauses.result])):
        return Clauses(from_rows([]), from_rows([]), ints([]))
    numbers = np.full(len(clauses.result), -1)
    numbers[kept] = np.arange(len(kept))
    by_trigger = clauses.by_trigger.renumbered(numbers)
    return Clauses(by_trigger, clauses.literals.take(kept), clauses.result[kept])


def match(automaton: Automaton, items: Items) -> Firings:
    return Firings(*engine.match_patterns(automaton, items))


def fire(steps: np.ndarray, slots: Slots, items: Items, item_count: int) -> Firings:
    """Match plain patterns once."""
    return match(index(trie(steps), slots, item_count), items)


def by_sentence(firings: Firings, edges: np.ndarray, slot_count: int) -> Firings:
    """Each slot once for each sentence in which it fires, at the gap that has the sentence's
    number, counted from 1."""
    return Firings(*engine.first_in_sentences(*firings, edges, slot_count))


def deriver(clauses: Clauses, wanted: np.ndarray, item_count: int) -> Automaton:
    """For `derive`: a pattern for each of the `wanted` items that a clause gives."""
    results = ints(np.intersect1d(clauses.result, wanted))
    slots = Slots(np.arange(len(results)), np.zeros_like(results))
    return index(trie(results[:, None]), slots, item_count, clauses)


def derive(items: Items, automaton: Automaton) -> Items:
    """Add the items that clauses give. The matcher does this itself; other kernels do not."""
    if not automaton.slot_count:
        return items
    positions, slots = match(automaton, items)
    return items.adding([(positions, automaton.tests.values[slots])])
