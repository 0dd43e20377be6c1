"""The inner loops of the beam search for rules."""

import numpy as np

from patternner.kernels.kernel import kernel
from patternner.kernels.ragged import Ragged
from patternner.kernels.rule_forms import AFTER_NEXT, BEFORE_LAST, EDGE, OFFSETS, SECOND, SLOTS

PENALTY = 3.0
"""On the square of each weight."""
IDLE = 0.95
"""A test adds nothing if this share of a rule's matches pass it."""
ERROR, VARIANCE, RIGHT, WRONG = range(4)
SLOT_COUNT = len(SLOTS)


DAMP = 0.25


@kernel
def match_sums(matched: Ragged, values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(matched.offsets) - 1, values.shape[1]))
    for row in range(len(sums)):
        for site in matched.values[matched.offsets[row] : matched.offsets[row + 1]]:
            for column in range(values.shape[1]):
                sums[row, column] += values[site, column]
    return sums


@kernel
def item_totals(
    tests: Ragged,
    start: np.ndarray,
    end: np.ndarray,
    values: np.ndarray,
    is_open: np.ndarray,
    totals: np.ndarray,
) -> None:
    """For each test in each open slot, add up the `values` of the matches that pass it."""
    width, (offsets, held) = len(totals) // SLOT_COUNT, tests
    totals[:] = 0
    for i in range(len(start)):
        error, variance, right, wrong = values[i, 0], values[i, 1], values[i, 2], values[i, 3]
        if not (error or right or wrong):
            continue
        for slot in range(SLOT_COUNT):
            position = (end[i] if slot > SECOND else start[i]) + OFFSETS[slot]
            beside = position + (slot == BEFORE_LAST) - (slot == AFTER_NEXT)
            if is_open[slot] and (beside == position or held[offsets[beside]] != EDGE):
                for j in range(offsets[position], offsets[position + 1]):
                    item = np.uint64(slot * width + held[np.uint64(j)])
                    totals[item, ERROR] += error
                    totals[item, VARIANCE] += variance
                    totals[item, RIGHT] += right
                    totals[item, WRONG] += wrong


@kernel
def best_tests(
    totals: np.ndarray,
    allowed: np.ndarray,
    factors: np.ndarray,
    whole: np.ndarray,
    support: int,
    confidence: float,
    count: int,
) -> np.ndarray:
    """The items that promise most for a rule, and then for an exception, or -1."""
    best, scores = np.full((2, count), -1, np.int32), np.zeros((2, count), np.float32)
    width = allowed.shape[2]
    for slot in range(SLOT_COUNT):
        for test in range(width if factors[slot] else 0):
            item = slot * width + test
            error, right = totals[item, ERROR], totals[item, RIGHT]
            side = int(error < 0)
            if abs(error) < 0.5 or (not side and right < support):
                continue
            matches = right + totals[item, WRONG]
            if matches > IDLE * (whole[RIGHT] + whole[WRONG]):
                continue
            score = error * error / (totals[item, VARIANCE] + PENALTY + DAMP * abs(error))
            score *= allowed[side, slot, test] * factors[slot]
            if not side:
                score *= min(right / (matches * confidence), 1.0)
            place = count
            while place and scores[side, place - 1] < score:
                place -= 1
                if place + 1 < count:
                    scores[side, place + 1], best[side, place + 1] = (
                        scores[side, place],
                        best[side, place],
                    )
            if place < count:
                scores[side, place], best[side, place] = score, item
    return best.ravel()
