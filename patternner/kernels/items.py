"""What the rules can see of a batch: the items that hold at each position."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.kernel import kernel, subkernel
from patternner.kernels.ragged import Ragged, empty_rows, group, grouped, grown, ints, side_by_side

# Every token has the item ANY. An edge has START and END instead, and is word 0.
ANY, START, END = 0, 1, 2

Pairs = tuple[np.ndarray, np.ndarray]
"""Positions, and an item for each."""


class Items(NamedTuple):
    edges: np.ndarray
    """The position of each edge; one more than there are sentences."""
    words: np.ndarray
    """The distinct word at each position."""
    of_word: Ragged
    """The items that a word has wherever it stands."""
    of_position: Ragged
    """The items that depend on the context."""

    def sentence(self, number: int) -> "Items":
        """One sentence as a batch of its own."""
        left, right = self.edges[number : number + 2]
        offsets, values = self.of_position
        own = Ragged(
            offsets[left : right + 2] - offsets[left], values[offsets[left] : offsets[right + 1]]
        )
        return Items(ints([0, right - left]), self.words[left : right + 1], self.of_word, own)

    def adding(self, additions: Iterable[Pairs]) -> "Items":
        pairs = list(additions)
        if not pairs:
            return self
        positions, items = (np.concatenate(column) for column in zip(*pairs, strict=True))
        return extended(self, group(positions, items, len(self.words)))


class Clauses(NamedTuple):
    """Tests that combine items. Clause `c` gives the item `result[c]` where its literals hold."""

    by_trigger: Ragged
    """For each item, the clauses to try where it holds."""
    literals: Ragged
    """For each clause, `item` if it must hold, or `~item` if it must not."""
    result: np.ndarray


def held(column: np.ndarray) -> Pairs:
    """The items of a column that has one or -1 for each position."""
    positions = np.flatnonzero(column >= 0)
    return positions, column[positions]


def counts(items: Items, weights: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` items, the sum of the weights of the positions that have it."""
    of_word, of_position = items.of_word, items.of_position
    by_word = np.bincount(items.words, weights, len(of_word.lengths))
    totals = np.bincount(of_word.values, np.repeat(by_word, of_word.lengths), size)
    return totals + np.bincount(of_position.values, np.repeat(weights, of_position.lengths), size)


def spread(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A value for each sentence, as one for each position; -1 at edges."""
    by_position = np.append(np.repeat(values, np.diff(edges)), -1)
    by_position[edges] = -1
    return by_position


@subkernel
def word_items(edges: np.ndarray, words: np.ndarray, of_word: Ragged) -> Items:
    return Items(edges, words, of_word, empty_rows(len(words)))


@subkernel
def extended(items: Items, more: Ragged) -> Items:
    """With more items at each position."""
    return Items(items.edges, items.words, items.of_word, side_by_side(items.of_position, more))


@kernel
def marked(spans: Spans, parts: np.ndarray, size: int) -> Ragged:
    """Items for `size` positions. A span's state is a row of `parts`: the item of any of its
    tokens, of its first, and of its last, or -1."""
    start, end, state = spans
    count = 0
    for i in range(len(start)):
        count += end[i] - start[i] + 2
    positions, items = np.empty(count, np.int32), np.empty(count, np.int32)
    count = 0
    for i in range(len(start)):
        for position in range(start[i], end[i]):
            for part, holds in enumerate((True, position == start[i], position == end[i] - 1)):
                if holds and parts[state[i], part] >= 0:
                    positions[count], items[count] = position, parts[state[i], part]
                    count += 1
    return grouped(positions[:count], items[:count], size)


@subkernel
def derive(items: Items, clauses: Clauses) -> Items:
    """Add the items that the clauses give."""
    return extended(items, derived(items, clauses)) if len(clauses.result) else items


@kernel
def derived(items: Items, clauses: Clauses) -> Ragged:
    """For each position, the items that the clauses give."""
    _, words, (word_offsets, of_word), (position_offsets, of_position) = items
    (trigger_offsets, triggered), (literal_offsets, literals), result = clauses
    held_at = np.full(len(trigger_offsets), -1, np.int32)
    here = np.empty(len(held_at), np.int32)
    offsets, values = np.zeros(len(words) + 1, np.int64), np.empty(len(result), np.int32)
    total = 0
    for position in range(len(words)):
        if total + len(result) > len(values):
            values = grown(values, total + len(result))
        first, count = word_offsets[words[position]], 0
        own = word_offsets[words[position] + 1] - first
        shift = position_offsets[position] - own
        for k in range(position_offsets[position + 1] - shift):
            item = of_word[first + k] if k < own else of_position[shift + k]
            here[count] = item
            count += held_at[item] != position
            held_at[item] = position
        for k in range(count):
            for i in range(trigger_offsets[here[k]], trigger_offsets[here[k] + 1]):
                clause = triggered[i]
                holds = held_at[result[clause]] != position
                for j in range(literal_offsets[clause], literal_offsets[clause + 1]):
                    literal = literals[j]
                    holds &= (held_at[max(literal, ~literal)] == position) == (literal >= 0)
                if holds:
                    held_at[result[clause]] = position
                    values[total] = result[clause]
                    total += 1
        offsets[position + 1] = total
    return Ragged(offsets, values[:total])
