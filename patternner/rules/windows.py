"""Patterns of one test at a fixed distance from a gap."""

import numpy as np

from patternner.kernels.engine import ANY, END, NO_STEP, START


def window_patterns(items: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Steps and slot for "the token at `gap + offset` has the item", with ANY for those between.

    Offset 0 is the token after the gap and -1 the one before it.
    """
    lengths = np.where(offsets < 0, -offsets, offsets + 1)
    steps = np.where(np.arange(lengths.max(initial=1)) < lengths[:, None], ANY, NO_STEP)
    steps[np.arange(len(items)), np.maximum(offsets, 0)] = items
    return steps.astype(np.int32), np.maximum(-offsets, 0)


def is_possible(items: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Whether each such test can hold: a sentence starts before its gaps and ends after them."""
    return np.where(offsets < 0, items != END, items != START)
