"""Tests of what a first pass of the book found in the rest of the document."""

from collections.abc import Sequence

import numpy as np

from patternner.kernels.findings import KINDS, NOTHING
from patternner.text.vocabulary import Vocabulary


def wanted_items(vocabulary: Vocabulary, types: Sequence[str]) -> np.ndarray:
    """(KINDS, states): the vocabulary's items, or -1. There are no rows if it wants none."""
    table = np.stack([vocabulary.numbers(kind, [NOTHING, *types]) for kind in KINDS])
    return table if (table >= 0).any() else table[:0]
