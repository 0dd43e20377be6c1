"""Candidate cues for descriptors: those of any span, and the sequences that lead from a
gap to the pair, such as `ARG1 "," <descriptor> chunk:NP+ of ARG2`."""

from collections.abc import Collection, Iterator

import numpy as np

from patternner.arrays.automaton import SKIP_STEP, repeated
from patternner.arrays.ragged import ints
from patternner.kernels.engine import NO_STEP
from patternner.learn.cues.candidates import Cues, candidate_cues, pad_steps
from patternner.learn.cues.conjunctions import FEWEST
from patternner.learn.training_set import TrainingSet

CONJUNCTIONS = (
    *("side&distance", "side&between", "side&spelling", "side&word", "side&tag", "side&likely 0"),
    *("side&class 0", "side&class 1", "side&class 2", "side&chunk start", "side&chunk end"),
    *("side&ahead", "side&commas.ahead", "behind&ahead", "commas.behind&commas.ahead"),
    *("ahead&spelling", "ahead&tag", "ahead&class 1", "ahead&likely 0"),
    *("commas.ahead&spelling", "commas.ahead&class 1", "commas.ahead&likely 0"),
    *("behind&spelling", "behind&tag", "commas.behind&class 1"),
)
LONGEST = 10
"""The steps of a sequence, with the pair and any skip."""


def descriptor_cues(corpus: TrainingSet, without: Collection[str] = ()) -> Cues:
    """`without` are ingredients to leave out."""
    near, attributes = candidate_cues(corpus), corpus.attributes
    rows = [np.column_stack([pad_steps(near.steps, LONGEST), near.slot])]
    is_token, is_anchor = corpus.items.words > 0, attributes["anchor"] >= 0
    # Rules name the entities' types only if the corpus relates more than one pair of them.
    is_typed = len(np.unique(attributes["typed anchor"][is_anchor])) > 2
    for reading in _readings(corpus, without):
        for anchor in ("anchor", "typed anchor")[: 1 + is_typed]:
            steps = np.select([is_anchor, is_token], [attributes[anchor], reading], NO_STEP)
            kept = (steps >= NO_STEP) | (steps != np.roll(steps, 1))  # a repeat takes its whole run
            rows += _sequences(steps[kept], *np.flatnonzero(is_anchor[kept]).reshape(-1, 2).T)
    distinct = np.unique(np.concatenate(rows), axis=0)
    return Cues.of(ints(distinct[:, :-1]), distinct[:, -1], corpus)


def _readings(corpus: TrainingSet, without: Collection[str]) -> Iterator[np.ndarray]:
    """Ways to read a frame, each as a step for every position."""
    words, tags, chunks = (corpus.attributes[name] for name in ("spelling", "tag", "chunk"))
    phrases = np.where(chunks >= 0, repeated(chunks), tags)
    is_noun, is_verb = (chunks == item for item in corpus.vocabulary.numbers("chunk", ["NP", "VP"]))
    if "sequences" not in without:
        yield from (words, tags, phrases, np.where(is_noun | is_verb, phrases, words))
    if "verb patterns" not in without:
        yield np.where(is_noun, phrases, words)


def _sequences(steps: np.ndarray, first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
    """The runs from each gap to either entity, and from one entity to the other with each gap."""
    for offset in range(2 - LONGEST, LONGEST - 1):
        for anchor in (first, second):
            gap = anchor + offset
            start, end = np.minimum(gap, anchor), np.maximum(gap, anchor + 1)
            yield _frequent(steps, first, second, start, end, gap)
    for offset in range(1, LONGEST):
        left, right = first[first + offset <= second], second[first + offset <= second]
        yield _frequent(steps, left, right, left, right + 1, left + offset)


def _frequent(
    steps: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    gap: np.ndarray,
) -> np.ndarray:
    """Of a run for each pair, those that recur: their steps, then how many precede the gap. A run
    that lacks an entity skips to it."""
    lead, trail, column = 2 * (start > first), 2 * (end <= second), np.arange(LONGEST)
    place = (start - lead)[:, None] + column
    in_run = (start[:, None] <= place) & (place < end[:, None])
    before = np.where(lead[:, None], column, -1)
    after = np.where(trail[:, None], place - end[:, None], -1)
    rows = np.select(
        [in_run, before == 0, (before == 1) | (after == 0), after == 1],
        [steps.take(place, mode="clip"), steps[first, None], SKIP_STEP, steps[second, None]],
        NO_STEP,
    )
    sound = (rows != NO_STEP).sum(axis=1) == lead + end - start + trail
    rows = np.column_stack([rows, gap - start + lead])[sound]
    rows, counts = np.unique(rows, axis=0, return_counts=True)
    return rows[counts >= FEWEST]
