"""The inner loops of the beam search for rules."""

from typing import Any

import cython
import numpy as np

from patternner.kernels.common.buffers import flat
from patternner.kernels.common.types import (
    Doubles,
    DoubleTable,
    Float,
    Floats,
    FloatTable,
    Index,
    Ints,
    IntTable,
    Longs,
)
from patternner.kernels.mining.rule_forms import (
    AFTER_NEXT,
    BEFORE_LAST,
    EDGE,
    OFFSETS,
    SECOND,
    SLOT_COUNT,
)
from patternner.kernels.mining.tables import table_of

PENALTY = 3.0
"""On the square of each weight."""
DAMP = 0.25
"""On a rule's gradient, so that a large one promises less than Newton's step would."""
IDLE = 0.95
"""A test adds nothing if this share of a rule's matches pass it."""
ERROR, VARIANCE, RIGHT, WRONG, _VALUES = range(5)
"""The values of a site."""


def match_sums(matched: Any, of_sites: Any) -> Any:
    """For each rule, the sums of its sites' values. Site -1 has the last row."""
    result = np.zeros((len(matched.offsets) - 1, _VALUES))
    sums: DoubleTable = result
    offsets: Longs = flat(matched.offsets, "q")
    sites: Ints = flat(matched.values, "i")
    values: FloatTable = table_of(of_sites, "f")
    for rule in range(sums.shape[0]):
        for i in range(offsets[rule], offsets[rule + 1]):
            site = sites[i] + values.shape[0] * (sites[i] < 0)
            for column in range(_VALUES):
                sums[rule, column] += values[site, column]
    return result


def item_totals(
    tests: Any, start: Any, end: Any, of_matches: Any, is_open: Any, totals: FloatTable
) -> None:
    """For each test in each open slot, add up the values of the matches that pass it."""
    offsets: Longs = flat(tests.offsets, "q")
    held: Ints = flat(tests.values, "i")
    values: FloatTable = table_of(of_matches, "f")
    value = cython.declare(cython.float[4])
    totals[:] = 0
    for slot in range(SLOT_COUNT):
        if not is_open[slot]:
            continue
        origins: Ints = flat(end if slot > SECOND else start, "i")
        shift: Index = OFFSETS[slot]
        of_slot = cython.address(totals[slot * (totals.shape[0] // SLOT_COUNT), 0])
        for i in range(len(origins)):
            for column in range(_VALUES):
                value[column] = values[i, column]
            if not (value[ERROR] or value[RIGHT] or value[WRONG]):
                continue
            position = origins[i] + shift
            beside = position + (slot == BEFORE_LAST) - (slot == AFTER_NEXT)
            if beside == position or held[offsets[beside]] != EDGE:
                for j in range(offsets[position], offsets[position + 1]):
                    sums = of_slot + _VALUES * held[j]
                    for column in range(_VALUES):
                        sums[column] += value[column]


def best_tests(
    totals: FloatTable,
    allowed: Any,
    of_slots: Any,
    whole: Any,
    support: Index,
    confidence: float,
    count: Index,
) -> Any:
    """The items that promise most for a rule, and then for an exception, or -1."""
    result, width = np.full((2, count), -1, "i"), totals.shape[0] // SLOT_COUNT
    best: IntTable = result
    scores: FloatTable = np.zeros((2, count), "f")
    ease: Floats = flat(allowed, "f")
    factors: Doubles = flat(of_slots, "d")
    all_matches: Float = whole[RIGHT] + whole[WRONG]
    for slot in range(SLOT_COUNT):
        for item in range(slot * width, (slot + 1) * width if factors[slot] else 0):
            error, right = totals[item, ERROR], totals[item, RIGHT]
            side, matches = 1 if error < 0 else 0, right + totals[item, WRONG]
            if abs(error) < 0.5 or (not side and right < support) or matches > IDLE * all_matches:
                continue
            score: float = error * error / (totals[item, VARIANCE] + PENALTY + DAMP * abs(error))
            score *= ease[side * totals.shape[0] + item] * factors[slot]
            if not side:
                score *= min(right / (matches * confidence), 1.0)
            place = count
            while place and scores[side, place - 1] < score:
                place -= 1
                if place + 1 < count:
                    scores[side, place + 1] = scores[side, place]
                    best[side, place + 1] = best[side, place]
            if place < count:
                scores[side, place], best[side, place] = score, item
    return result.ravel()
