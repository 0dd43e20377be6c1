"""The fitted weights of rules and cues, as the lines of a book."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from patternner.arrays.automaton import SKIP_STEP, repeated
from patternner.kernels.engine import NO_STEP
from patternner.learn.cues.candidates import Cues
from patternner.learn.cues.fitting import Fit
from patternner.learn.matches import GapFirings, Matched
from patternner.learn.reviewed import Reviewed
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import SKIP, Mark, Pattern, Repeat, Rule

# Margins and dropout inflate the weights. Dividing them by this changes no decision, and makes
# the scores of entities true probabilities. It was chosen on dev splits.
TEMPERATURE = 3.0
DECIMALS = 3


def weighted_lines(
    corpus: TrainingSet,
    mined: Sequence[Matched],
    kept: Reviewed,
    fired: GapFirings,
    cues: Cues,
    fit: Fit,
) -> list[Rule]:
    """Intercepts, then rules, then cues, each with the most useful first. The fit's rules are
    the `mined`, then those `kept` by a verdict."""
    markers = corpus.columns.markers
    intercepts = zip(markers, _rounded(fit.intercepts), strict=True)
    lines = [Rule((), (Mark(0, marker),), weight) for marker, weight in intercepts if weight]
    return lines + _rules(corpus, mined, kept, fired, fit) + _cues(corpus, cues, fit)


def _rules(
    corpus: TrainingSet, mined: Sequence[Matched], kept: Reviewed, fired: GapFirings, fit: Fit
) -> list[Rule]:
    weights = _rounded(fit.rule_weights)
    weighted = [
        Matched(rule._replace(weight=weight), gaps)
        for (rule, gaps), weight in zip(mined, weights, strict=False)
    ]
    weighted += kept.with_weights(np.array(weights[len(mined) :]), 10.0**-DECIMALS)
    rules = [matched.rule_with_counts(corpus) for matched in weighted]
    usefulness = fit.usefulness(1)[1] * [rule.confidence for rule in rules]
    usefulness *= np.where([rule.whole for rule in rules], 1, fired.novelty(-usefulness))
    order = np.argsort(-usefulness, kind="stable").tolist()
    return [rules[i] for i in order if rules[i].weight or i >= len(mined)]


def _cues(corpus: TrainingSet, cues: Cues, fit: Fit) -> list[Rule]:
    usefulness = fit.usefulness(1)[0]
    row, column = np.nonzero(usefulness)
    order = np.argsort(-usefulness[row, column], kind="stable")
    row, column = row[order], column[order]
    markers, cue = corpus.columns.markers, fit.cues[row]
    weights = _rounded(fit.cue_weights[row, column])
    distinct, number = np.unique(cue, return_inverse=True)
    patterns = [tuple(_pattern(corpus, steps)) for steps in cues.steps[distinct].tolist()]
    marks = cache(lambda slot, marker: (Mark(slot, markers[marker]),))
    cells = number.tolist(), cues.slot[cue].tolist(), column.tolist(), weights
    return [
        Rule(patterns[pattern], marks(slot, marker), weight)
        for pattern, slot, marker, weight in zip(*cells, strict=True)
        if weight
    ]


def _pattern(corpus: TrainingSet, steps: list[int]) -> Iterator[Pattern]:
    def test(number: int) -> Pattern:
        item = corpus.vocabulary.items[number]
        return item.value if item.kind == "condition" else item

    for step in steps:
        if step >= 0:
            yield test(step)
        elif step == SKIP_STEP:
            yield SKIP
        elif step != NO_STEP:
            yield Repeat(test(int(repeated(step))))


def _rounded(weights: np.ndarray) -> list[float]:
    return (weights.astype(float) / TEMPERATURE).round(DECIMALS).tolist()
