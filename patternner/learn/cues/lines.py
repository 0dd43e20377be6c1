"""Fitted weights as the lines of a book."""

from collections.abc import Sequence

import numpy as np

from patternner.kernels.automaton import NO_STEP, SKIP_STEP, repeated
from patternner.kernels.frequent_rules import NO_MARK
from patternner.learn.cues.candidates import Cues
from patternner.learn.cues.fitting import Fit
from patternner.learn.firings import GapFirings
from patternner.learn.matches import Matched, counted
from patternner.learn.reviewed import Reviewed
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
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


def marks_of(marks: np.ndarray, columns: Columns) -> tuple[Mark, ...]:
    """One rule's row of `Found.marks`."""
    places = enumerate(marks.ravel().tolist())
    return tuple(Mark(place // 2, columns.markers[m]) for place, m in places if m != NO_MARK)


def _rules(
    corpus: TrainingSet, mined: Sequence[Matched], kept: Reviewed, fired: GapFirings, fit: Fit
) -> list[Rule]:
    weights = _rounded(fit.rule_weights)
    weighted = [
        rule._replace(weight=weight) for (rule, _), weight in zip(mined, weights, strict=False)
    ]
    weighted += kept.reweighed(np.array(weights[len(mined) :]), 10.0**-DECIMALS)
    matches = (gaps for _, gaps in (*mined, *kept.matched))
    rules = [counted(each, corpus) for each in map(Matched, weighted, matches)]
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
    cells = cues.steps[cue].tolist(), cues.slot[cue].tolist(), column.tolist()
    return [
        Rule(pattern_of(corpus, steps), (Mark(slot, markers[k]),), weight)
        for steps, slot, k, weight in zip(
            *cells, _rounded(fit.cue_weights[row, column]), strict=True
        )
        if weight
    ]


def pattern_of(corpus: TrainingSet, steps: list[int]) -> tuple[Pattern, ...]:
    def test(number: int) -> Pattern:
        item = corpus.vocabulary.items[number]
        return item.value if item.kind == "condition" else item

    return tuple(
        test(step)
        if step >= 0
        else SKIP
        if step == SKIP_STEP
        else Repeat(test(int(repeated(step))))
        for step in steps
        if step != NO_STEP
    )


def _rounded(weights: np.ndarray) -> list[float]:
    return (weights.astype(float) / TEMPERATURE).round(DECIMALS).tolist()
