"""Weights, as the kernels add them up for gaps, for whole spans and for whole sentences."""

from __future__ import annotations

from typing import NamedTuple

from patternner.arrays.automaton import Automaton, by_sentence, derive, match
from patternner.arrays.bonuses import Bonuses
from patternner.arrays.items import Items
from patternner.arrays.ragged import Ragged, group, ranges
from patternner.arrays.skipping import SkipTrie
from patternner.kernels import engine
from patternner.lazy import np


class Weights(NamedTuple):
    """For each row, some columns and a float32 weight for each."""

    columns: Ragged
    values: np.ndarray


class Scorer(NamedTuple):
    intercepts: np.ndarray
    """One weight per column, added at every gap."""
    near: Weights
    """By item: the weights of patterns with one plain test near their gap. Their column is
    `(offset + NEAR_BEFORE) * columns + column`, where the token is at `gap + offset`."""
    automaton: Automaton
    by_slot: Weights
    by_span: Weights
    """By slot, for the one at which a rule about whole spans opens: states in place of columns.
    The next slot is where it closes."""


def weights(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, count: int) -> Weights:
    order = group(rows, np.arange(len(rows)), count)
    by_row = Ragged(order.offsets, np.asarray(columns, np.int32)[order.values])
    return Weights(by_row, np.asarray(values, np.float32)[order.values])


def score(scorer: Scorer, items: Items) -> tuple[np.ndarray, Bonuses]:
    """The score of each column at each gap, as (positions + 1, columns), and those of spans."""
    scores, bonuses = engine.score_items(scorer, items)
    return scores, Bonuses(*bonuses)


def sentence_scores(scorer: Scorer, plain: SkipTrie, items: Items) -> np.ndarray:
    """(sentences, columns), where a pattern counts once for a sentence, wherever it falls."""
    scores = np.tile(scorer.intercepts, (len(items.edges), 1))
    engine.add_skipping(scores[1:], plain, derive(items, plain.conditions))
    if slot_count := scorer.automaton.slot_count:
        sentence, slot = by_sentence(match(scorer.automaton, items), items.edges, slot_count)
        columns, values = scorer.by_slot
        cells = ranges(columns.offsets[slot], columns.lengths[slot])
        rows = np.repeat(sentence, columns.lengths[slot])
        np.add.at(scores, (rows, columns.values[cells]), values[cells])
    return scores[1:]
