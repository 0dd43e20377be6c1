"""Fitting the weights of the joint search, with a structured perceptron."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.joint import Space, Terms
from patternner.arrays.ragged import ints, offsets_of
from patternner.book.contents import CUES
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict
from patternner.kernels.engine import BEAM_WIDTH, NONE, best_parts, perceptron
from patternner.layers.joint.terms import FORBIDDEN
from patternner.learn.cues.lines import DECIMALS
from patternner.learn.joint.folds import Fold
from patternner.rules.joint import (
    FEATURES,
    LOCAL,
    UNSTATED,
    Key,
    arguments_of,
    joint_line,
    key_of,
    weights_by_key,
)
from patternner.rules.rule import Rule

FEWEST_TERMS = 5
"""How often a feature must occur to get a weight."""
_START: dict[Key, float] = {("markers",): 1.0, ("pairs",): 0.7, ("ends",): 0.7}
"""The first weights of the features whose values are the scores of the book's rules."""
_CERTAIN = 1e6


class PerceptronSettings(NamedTuple):
    """Chosen on dev splits."""

    passes: int = 10
    rate: float = 0.03
    score_rate: float = 0.001
    """For the features whose value is a score, not a count."""
    missed_entity: float = 1.5
    false_entity: float = 1.0
    missed_relation: float = 2.0
    false_relation: float = 0.35
    """The margins by which the gold answer must beat one with each mistake."""


def joint_lines(
    folds: Sequence[Fold],
    room: int,
    verdicts: Sequence[Verdict],
    is_secret: Callable[[str], bool],
    groups: Collection[str] | None = None,
    settings: PerceptronSettings = PerceptronSettings(),  # noqa: B008
    seed: int = 0,
) -> list[Rule]:
    """At most `room` lines, from the features of some `groups`; by default, of all. `verdicts` are
    those on joint lines."""
    space, terms, gold, keys = _concatenate(folds)
    fixed, accepted = _decided(verdicts)
    counts = Counter(dict(zip(keys, np.bincount(terms.feature, minlength=len(keys)), strict=True)))
    free = [
        key
        for key, count in counts.most_common()
        if key not in fixed
        and count >= FEWEST_TERMS
        and (groups is None or FEATURES[key[0]].group in groups)
        and not any(map(is_secret, arguments_of(key, "word")))
    ]
    free.sort(key=lambda key: (key not in accepted, FEATURES[key[0]].group != LOCAL))
    learned = set(free[:room])
    start = UNSTATED | {key: _START[key] for key in learned & _START.keys()} | fixed
    rates = [(settings.score_rate if k in _START else settings.rate) * (k in learned) for k in keys]
    is_link, random = space.needs[:, 0] != NONE, np.random.default_rng(seed)
    margins = np.where(
        gold,
        np.where(is_link, -settings.missed_relation, -settings.missed_entity),
        np.where(is_link, settings.false_relation, settings.false_entity),
    )
    order = ints([random.permutation(len(space.sentences) - 1) for _ in range(settings.passes)])
    first = np.array([start.get(key, 0.0) for key in keys])
    weights = perceptron(
        space, terms, gold, margins, first, np.array(rates), order.ravel(), BEAM_WIDTH
    )
    weighted = [
        (key, weight)
        for key, weight in zip(keys, weights.round(DECIMALS).tolist(), strict=True)
        if key in learned and (weight or key in UNSTATED)
    ]
    names = list(FEATURES)
    weighted.sort(key=lambda line: (names.index(line[0][0]), -abs(line[1])))
    return [joint_line(key, weight)._replace(file=CUES) for key, weight in weighted]


def beats_pipeline(folds: Sequence[Fold], learn: Callable[[Sequence[Fold]], list[Rule]]) -> bool:
    """Whether the F1 of entities and that of relations add up to more with the search. Each fold
    is decoded with lines that were learned from the others."""
    if len(folds) < 2:
        return True  # it alone has ENOUGH_RELATIONS
    right, wanted = np.zeros((2, 2)), np.zeros((2, 2))
    for fold in folds:
        proposals, space, part, terms, _ = fold.problem
        is_link, pipeline = space.needs[:, 0] != NONE, np.zeros(len(part))
        # The pipeline is the same search, held to the entities that the book would find alone.
        is_best = proposals.segments.is_best
        pipeline[part[: len(is_best)]] = np.where(is_best, _CERTAIN, -np.inf)
        lines = learn([rest for rest in folds if rest is not fold])
        for system, (its_lines, bonus) in enumerate([(lines, np.zeros(len(part))), ([], pipeline)]):
            weights = fold.problem.weights(weights_by_key(its_lines))
            chosen = best_parts(space, terms, weights, bonus, BEAM_WIDTH)
            right[system] += np.bincount(is_link[chosen & fold.gold], minlength=2)
            wanted[system] += np.bincount(is_link[chosen], minlength=2) + fold.annotated
    jointly, in_turn = (right / np.maximum(wanted, 1)).sum(axis=1)
    return bool(jointly > in_turn)


def _decided(verdicts: Sequence[Verdict]) -> tuple[dict[Key, float], set[Key]]:
    """The weights that may not move, and the features that were accepted."""
    fixed, accepted = {FORBIDDEN: -np.inf}, set()
    for key, verdict in {key_of(verdict.rule): verdict for verdict in verdicts}.items():
        if verdict.kind == ACCEPT:
            accepted.add(key)
        elif verdict.kind == PIN:
            fixed[key] = verdict.rule.marker_weight or 0.0
        elif verdict.kind == REJECT:
            fixed[key] = UNSTATED.get(key, 0.0)
    return fixed, accepted


def _concatenate(folds: Sequence[Fold]) -> tuple[Space, Terms, np.ndarray, list[Key]]:
    """The folds as one problem: its space, its terms, its gold parts and its features."""
    keys = list(dict.fromkeys(key for fold in folds for key in fold.problem.keys))
    numbers = {key: number for number, key in enumerate(keys)}
    parts = offsets_of([len(fold.gold) for fold in folds])
    counts = offsets_of([len(fold.problem.terms.value) for fold in folds])
    spaces, all_terms = [], []
    for fold, part, count in zip(folds, parts, counts, strict=False):
        space, terms = fold.problem.space, fold.problem.terms
        needs, others = (np.where(n == NONE, NONE, n + part) for n in (space.needs, terms.others))
        feature = ints([numbers[key] for key in fold.problem.keys])[terms.feature]
        spaces.append((space.sentences[:-1] + part, space.resumes + part, needs, space.forced))
        all_terms.append((terms.offsets[:-1] + count, others, feature, terms.value))
    sentences, resumes, needs, forced = map(np.concatenate, zip(*spaces, strict=True))
    offsets, others, feature, value = map(np.concatenate, zip(*all_terms, strict=True))
    return (
        Space(ints(np.append(sentences, parts[-1])), ints(resumes), ints(needs), forced),
        Terms(ints(np.append(offsets, counts[-1])), ints(others), feature, value),
        np.concatenate([fold.gold for fold in folds]),
        keys,
    )
