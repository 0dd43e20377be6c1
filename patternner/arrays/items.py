"""What the rules can see of a batch: the items that hold at each position."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from patternner.arrays.ragged import Ragged, group, ints, side_by_side
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.lazy import np

Pairs = tuple["np.ndarray", "np.ndarray"]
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

    @classmethod
    def of(cls, arrays: Any) -> Items:
        """From a kernel's plain tuples."""
        edges, words, of_word, of_position = arrays
        return cls(edges, words, Ragged(*of_word), Ragged(*of_position))

    def sentence(self, number: int) -> Items:
        """One sentence as a batch of its own."""
        left, right = self.edges[number : number + 2]
        offsets, values = self.of_position
        own = Ragged(
            offsets[left : right + 2] - offsets[left], values[offsets[left] : offsets[right + 1]]
        )
        return Items(ints([0, right - left]), self.words[left : right + 1], self.of_word, own)

    def adding(self, additions: Iterable[Pairs]) -> Items:
        pairs = list(additions)
        if not pairs:
            return self
        positions, items = (np.concatenate(column) for column in zip(*pairs, strict=True))
        return extended(self, group(positions, items, len(self.words)))


def held(column: np.ndarray) -> Pairs:
    """The items of a column that has one or -1 for each position."""
    positions = np.flatnonzero(column >= 0)
    return positions, column[positions]


def item_counts(items: Items, weights: np.ndarray, size: int) -> np.ndarray:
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


def word_items(edges: np.ndarray, words: np.ndarray, of_word: Ragged) -> Items:
    return Items(edges, words, of_word, Ragged(np.zeros(len(words) + 1, np.int64), ints([])))


def extended(items: Items, more: Ragged) -> Items:
    """With more items at each position."""
    return Items(items.edges, items.words, items.of_word, side_by_side(items.of_position, more))


def marked(spans: Spans, parts: np.ndarray, size: int) -> Ragged:
    """Items for `size` positions. A span's state is a row of `parts`: the item of any of its
    tokens, of its first, and of its last, or -1."""
    return Ragged(*engine.mark_spans_with(spans, parts, size))
