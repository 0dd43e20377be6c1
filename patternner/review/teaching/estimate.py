"""An estimate of a book's F1 on a text, with an interval, from a few sentences drawn at random."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document
from patternner.scoring import MatchCounts, compare

FEWEST_ENTITIES = 10
"""With fewer, the interval says next to nothing."""
_DRAWS, _PERCENTILES = 2000, (2.5, 97.5)


class Estimate(NamedTuple):
    sentences: int
    counts: MatchCounts
    low: float
    high: float
    """The F1 on the whole text lies between these about nine times in ten. A 95% interval is
    needed for that, since the bootstrap is too sure of a small sample."""


def estimate(gold: Sequence[Document], found: Sequence[Document]) -> Estimate:
    counts = sentence_counts(gold, found)
    return Estimate(len(gold), MatchCounts(*counts.sum(axis=0).tolist()), *f1_interval(counts))


def sentence_counts(gold: Sequence[Document], found: Sequence[Document]) -> np.ndarray:
    """A row for each sentence: its gold, its predicted and its correct entities."""
    counts = [compare([one], [other]).overall for one, other in zip(gold, found, strict=True)]
    return np.array([(each.gold, each.predicted, each.correct) for each in counts]).reshape(-1, 3)


def f1_interval(counts: np.ndarray) -> tuple[float, float]:
    """By the Bayesian bootstrap over sentences, since the errors of a sentence go together."""
    # Half a right and half a wrong sentence keep a few flawless ones from seeming certain.
    rows = np.vstack([counts, (1, 1, 1), (1, 1, 0)])
    shapes = [*[1.0] * len(counts), 0.5, 0.5]
    gold, predicted, correct = (np.random.default_rng(0).dirichlet(shapes, _DRAWS) @ rows).T
    low, high = np.percentile(2 * correct / (gold + predicted), _PERCENTILES)
    return float(low), float(high)
