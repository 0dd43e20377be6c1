"""Add up the weights that fall on each gap."""

from typing import NamedTuple

import numpy as np

from patternner.engine.automaton import Automaton
from patternner.engine.items import Items
from patternner.engine.kernel import kernel
from patternner.engine.match import Firings, match
from patternner.engine.ragged import Ragged, group

# A lone test is "near" if its token is at most this far before its gap, or after it.
BEFORE, AFTER = 2, 3
WINDOW = BEFORE + AFTER


class Weights(NamedTuple):
    """For each row, some columns and a float32 weight for each."""

    columns: Ragged
    values: np.ndarray


class Scorer(NamedTuple):
    intercepts: np.ndarray
    """One weight per column, added at every gap."""
    near: Weights
    """By item: the weights of patterns with one test, which need no automaton. Their column is
    `(offset + BEFORE) * columns + column`, where the token is at `gap + offset`."""
    automaton: Automaton
    by_slot: Weights


def weights(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, count: int) -> Weights:
    order = group(rows, np.arange(len(rows)), count)
    by_row = Ragged(order.offsets, np.asarray(columns, np.int32)[order.values])
    return Weights(by_row, np.asarray(values, np.float32)[order.values])


def gap_scores(scorer: Scorer, items: Items) -> np.ndarray:
    """The score of each column at each gap: (positions + 1, columns)."""
    scores = near_scores(scorer.intercepts, scorer.near, items)
    add_firings(scores, match(scorer.automaton, items), scorer.by_slot)
    return scores


@kernel
def near_scores(intercepts: np.ndarray, near: Weights, items: Items) -> np.ndarray:
    """Sum the one-test weights once per distinct word, then spread them over the gaps."""
    width = len(intercepts)
    (offsets, columns), values = near
    of_word, of_position = items.of_word, items.of_position
    by_word = np.zeros((len(of_word.offsets) - 1, WINDOW * width), np.float32)
    for word in range(len(by_word)):
        for i in range(of_word.offsets[word], of_word.offsets[word + 1]):
            item = of_word.values[i]
            for j in range(offsets[item], offsets[item + 1]):
                by_word[word, columns[j]] += values[j]
    scores = np.empty((len(items.words) + 1, width), np.float32)
    for gap in range(len(scores)):
        for column in range(width):
            scores[gap, column] = intercepts[column]
    here = np.empty(WINDOW * width, np.float32)
    for sentence in range(len(items.edges) - 1):
        left, right = items.edges[sentence], items.edges[sentence + 1]
        for position in range(left, right + 1):
            word = items.words[position]
            for column in range(len(here)):
                here[column] = by_word[word, column]
            for i in range(of_position.offsets[position], of_position.offsets[position + 1]):
                item = of_position.values[i]
                for j in range(offsets[item], offsets[item + 1]):
                    here[columns[j]] += values[j]
            for gap in range(max(left, position - AFTER) + 1, min(right, position + BEFORE) + 1):
                first = np.uint64((position - gap + BEFORE) * width)
                for cell in range(np.uint64(width)):
                    scores[gap, cell] += here[first + cell]
    return scores


@kernel
def add_firings(scores: np.ndarray, firings: Firings, by_slot: Weights) -> None:
    (offsets, columns), values = by_slot
    for i, slot in enumerate(firings.slot):
        for j in range(offsets[slot], offsets[slot + 1]):
            scores[firings.gap[i], columns[j]] += values[j]
