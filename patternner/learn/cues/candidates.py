"""Candidate cues: every small test near a gap that the corpus has often enough."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.items import item_counts
from patternner.arrays.ragged import Ragged, group, ints, ranges
from patternner.kernels.engine import ANY, END, NO_STEP, START, scrambled
from patternner.kernels.mining import tally_cues
from patternner.learn.matches import marker_factors
from patternner.learn.training_set import TrainingSet
from patternner.rules.windows import is_possible, window_patterns
from patternner.text.kinds import is_column, kind_named

PAIRED_ATTRIBUTES = ("spelling", "shape", "jieba")
"""Those that a cue may test on two tokens in a row."""
# A test that never comes near an entity has little to say, so it must be this frequent.
ELSEWHERE = 5

Patterns = tuple[np.ndarray, np.ndarray]
"""Steps, padded with NO_STEP, and for each pattern how many come before the gap."""


class Cues(NamedTuple):
    """Candidate cues, with where each fires in a corpus."""

    steps: np.ndarray
    """(cues, longest), padded with NO_STEP."""
    slot: np.ndarray
    """How many steps come before the gap."""
    by_gap: Ragged
    """The cues that fire at each gap."""
    support: np.ndarray
    """(cues, columns): how often the gap has each marker."""
    occurrences: np.ndarray
    allowed: np.ndarray | bool = True
    """(cues, columns): the weights that they may have."""

    @classmethod
    def of(cls, steps: np.ndarray, slot: np.ndarray, corpus: TrainingSet) -> "Cues":
        by_gap = group(*corpus.fire_cues(steps, slot), len(corpus.gold))
        tally = tally_cues(by_gap, corpus.gold, corpus.edges, len(slot), len(corpus.columns))
        return cls(steps, ints(slot), by_gap, *tally)

    def fingerprints(self) -> np.ndarray:
        """(cues, columns), as in `GapFirings.fingerprints`."""
        prints, gaps = np.zeros(len(self.slot), np.int64), np.arange(len(self.by_gap.lengths))
        noise = scrambled(gaps) * ((gaps > 0) & (gaps < gaps[-1]))
        np.add.at(prints, self.by_gap.values, np.repeat(noise, self.by_gap.lengths))
        return prints[:, None] * marker_factors(np.arange(self.support.shape[1]))


def pattern_keys(steps: np.ndarray, slot: np.ndarray, longest: int) -> np.ndarray:
    """A hash of each pattern and its gap."""
    return pad_steps(steps, longest) @ scrambled(np.arange(longest)) + slot


def pad_steps(steps: np.ndarray, length: int) -> np.ndarray:
    more = (0, 0), (0, max(length - steps.shape[1], 0))
    return ints(np.pad(steps[:, :length], more, constant_values=NO_STEP))


def candidate_cues(corpus: TrainingSet, more: Sequence[Patterns] = ()) -> Cues:
    """The cues for spans: tests of one token or of two in a row, and any `more`."""
    start, end, _ = corpus.spans
    near_entity = np.zeros(len(corpus.items.words), np.bool_)
    near_entity[ranges(start - 1, end - start + 2)] = True
    parts = [_single_tests(corpus, near_entity)]
    parts += [
        _pairs(corpus, name, near_entity) for name in PAIRED_ATTRIBUTES if name in corpus.attributes
    ]
    longest = max(steps.shape[1] for steps, _ in (*parts, *more))
    table = np.vstack([np.c_[pad_steps(steps, longest), slot] for steps, slot in (*parts, *more)])
    table = np.unique(table, axis=0) if more else table
    return Cues.of(ints(table[:, :-1]), ints(table[:, -1]), corpus)


def _single_tests(corpus: TrainingSet, near_entity: np.ndarray) -> Patterns:
    """Any item on either token at the gap, and some kinds of item one token further out."""
    size = len(corpus.vocabulary)
    totals = item_counts(corpus.items, np.ones(len(near_entity)), size)
    beside = (totals >= ELSEWHERE) | (item_counts(corpus.items, near_entity, size) > 0)
    beside[ANY] = False
    for name, attribute in corpus.attributes.items():
        if any(map(is_column, name.split("&"))):  # tested only where a template says
            beside[attribute[attribute >= 0]] = False
    is_far_kind = np.array([kind_named(kind).is_far for kind, _ in corpus.vocabulary.items])
    far = beside & (totals > 1) & is_far_kind
    item, place = np.nonzero(np.stack([far, beside, beside, far], axis=1))
    sound = is_possible(item, place - 2)
    steps, slot = window_patterns(item[sound], place[sound] - 2)
    return pad_steps(steps, 2), slot


def _pairs(corpus: TrainingSet, attribute: str, near_entity: np.ndarray) -> Patterns:
    """Two tokens in a row, with the gap before, between or after them."""
    is_token, items = corpus.items.words > 0, corpus.attributes[attribute].astype(np.int64)
    left, right = np.where(is_token, items, START)[:-1], np.where(is_token, items, END)[1:]
    both = (left >= 0) & (right >= 0)
    keys, which, totals = np.unique(
        (left << 32 | right)[both], return_inverse=True, return_counts=True
    )
    near = np.bincount(which, (near_entity[:-1] | near_entity[1:])[both], len(keys)) > 0
    keys = keys[totals >= np.where(near, 2, ELSEWHERE)]
    pairs = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)
    pair, slot = np.nonzero(np.stack([pairs[:, 0] != START, keys >= 0, pairs[:, 1] != END], axis=1))
    return pairs[pair], slot
