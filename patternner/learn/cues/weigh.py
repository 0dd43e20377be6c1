"""Weigh a level's rules again, together with thousands of cues, which learn more slowly."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from patternner.kernels.train import Regime
from patternner.learn.cues.candidates import Cues, candidate_cues
from patternner.learn.cues.fitting import Fit
from patternner.learn.cues.lines import TEMPERATURE, weighted_lines
from patternner.learn.matches import Matched, at_gaps, on_spans
from patternner.learn.reviewed import Reviewed
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import Rule

# All of these were chosen on dev splits.
HEAD_START = 0.45
"""The share of its weight in the short book that a rule starts from."""


class CueHyperparameters(NamedTuple):
    """What differs between the layers."""

    cues: Callable[[Any], Cues] = candidate_cues
    miss_margin: float = 1.0
    """The higher, the more the book finds, rightly or wrongly."""
    pace: float = 1.0
    """A factor on the learning rates among cues."""
    passes: int = 6
    margin: float = 3.0
    dropout: float = 0.45


def weigh_with_cues(
    corpus: TrainingSet,
    mined: Sequence[Matched],
    cues: Cues,
    reviewed: Reviewed,
    recipe: CueHyperparameters,
    budget: int,
) -> list[Rule]:
    """`budget` counts the weights of rules and cues, but not the intercepts."""
    kept, columns = reviewed.kept(), corpus.columns
    rules = [*mined, *kept.matched]
    fired, prints = at_gaps(rules, columns), cues.fingerprints()
    is_twin = np.isin(prints, fired.fingerprints(len(rules))) | reviewed.bars(prints)
    regime = _among_cues(budget, recipe)
    allowed = cues.allowed & ~is_twin
    fit = Fit(corpus, regime, cues.by_gap, allowed, fired, len(rules), on_spans(rules, corpus))
    start = np.array([HEAD_START * (rule.marker_weight or 0) for rule, _ in mined])
    fit.start_from(np.append(start, TEMPERATURE * kept.weights()))
    fit.protect(np.arange(len(mined), len(rules)), kept.refitted())
    fit.freeze_intercepts(reviewed.intercepts())
    fit.train(recipe.passes, averaged=recipe.passes // 2)
    power, factor = _by_budget(budget, 0.5, 0.25), _by_budget(budget, 1.4, 1.8)
    fit.shrink(budget, power, start=150_000, factor=factor)
    fit.train(3, averaged=3)
    return weighted_lines(corpus, mined, kept, fired, cues, fit)


def _by_budget(budget: int, small: float, large: float) -> float:
    return float(np.interp(np.log(budget), np.log([2_000, 30_000]), (small, large)))


def _among_cues(budget: int, recipe: CueHyperparameters) -> Regime:
    """Dropout spreads evidence over many weights, which a small book cannot afford."""
    dropout = _by_budget(budget, 0.2, recipe.dropout)
    return Regime(
        row_rate=recipe.pace * _by_budget(budget, 0.2, 0.09),
        single_rate=recipe.pace * _by_budget(budget, 0.25, 0.12),
        miss_margin=recipe.miss_margin,
        margin=recipe.margin,
        row_dropout=dropout,
        single_dropout=dropout,
    )
