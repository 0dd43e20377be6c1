"""Add up the weights that fall on each gap, and on each whole span."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import Automaton
from patternner.kernels.bonuses import Bonuses, collected
from patternner.kernels.items import Items
from patternner.kernels.kernel import kernel, subkernel
from patternner.kernels.match import Firings, match
from patternner.kernels.ragged import Ragged, group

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
    by_span: Weights
    """By slot, for the one at which a rule about whole spans opens: states in place of columns.
    The next slot is where it closes."""


def weights(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, count: int) -> Weights:
    order = group(rows, np.arange(len(rows)), count)
    by_row = Ragged(order.offsets, np.asarray(columns, np.int32)[order.values])
    return Weights(by_row, np.asarray(values, np.float32)[order.values])


@subkernel
def score(scorer: Scorer, items: Items) -> tuple[np.ndarray, Bonuses]:
    """The score of each column at each gap, as (positions + 1, columns), and those of spans."""
    scores = near_scores(scorer.intercepts, scorer.near, items)
    firings = match(scorer.automaton, items)
    add_firings(scores, firings, scorer.by_slot)
    return scores, _bonuses(firings, scorer.by_span)


@kernel
def _bonuses(firings: Firings, by_span: Weights) -> Bonuses:
    (offsets, states), values = by_span
    count = 0
    for slot in firings.slot:
        count += offsets[slot + 1] - offsets[slot]
    spans, value, count = np.empty((3, count), np.int32), np.empty(count), 0
    for i, slot in enumerate(firings.slot):
        for j in range(offsets[slot], offsets[slot + 1]):
            spans[0, count], spans[1, count] = firings.gap[i], firings.gap[i + 1]
            spans[2, count], value[count] = states[j], values[j]
            count += firings.gap[i] < firings.gap[i + 1]
    return collected(spans[0, :count], spans[1, :count], spans[2, :count], value[:count])[0]


@kernel
def near_scores(intercepts: np.ndarray, near: Weights, items: Items) -> np.ndarray:
    """Sum the one-test weights once per distinct word, then spread them over the gaps."""
    width = len(intercepts)
    (offsets, columns), values = near
    edges, words, (word_offsets, of_word), (position_offsets, of_position) = items
    # Farthest offset first, so that what a token gives to its gaps is one stretch of the scores.
    span = WINDOW * width
    place = np.empty(span, np.uint32)
    for column in range(span):
        place[column] = (WINDOW - 1 - column // width) * width + column % width
    by_word = np.zeros(span * (len(word_offsets) - 1), np.float32)
    for word in range(len(word_offsets) - 1):
        for i in range(word_offsets[word], word_offsets[word + 1]):
            for j in range(np.uint64(offsets[of_word[i]]), np.uint64(offsets[of_word[i] + 1])):
                by_word[np.uint64(word * span) + place[np.uint32(columns[j])]] += values[j]
    scores = np.empty((len(words) + 1, width), np.float32)
    for gap in range(len(scores)):
        for column in range(width):
            scores[gap, column] = intercepts[column]
    cells = scores.ravel()
    for sentence in range(len(edges) - 1):
        left, right = edges[sentence], edges[sentence + 1]
        for position in range(left, right + 1):
            origin = (position - AFTER + 1) * width
            first = max((left + 1) * width - origin, 0)
            past = min((right + 1) * width - origin, span)
            here, own = np.uint64(origin + first), np.uint64(words[position] * span + first)
            for cell in range(np.uint64(past - first)):
                cells[here + cell] += by_word[own + cell]
            for i in range(position_offsets[position], position_offsets[position + 1]):
                for j in range(offsets[of_position[i]], offsets[of_position[i] + 1]):
                    if first <= place[columns[j]] < past:
                        cells[origin + place[columns[j]]] += values[j]
    return scores


@kernel
def add_firings(scores: np.ndarray, firings: Firings, by_slot: Weights) -> None:
    (offsets, columns), values = by_slot
    for i, slot in enumerate(firings.slot):
        for j in range(offsets[slot], offsets[slot + 1]):
            scores[firings.gap[i], columns[j]] += values[j]
