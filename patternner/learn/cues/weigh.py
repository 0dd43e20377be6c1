"""Weighing a section's rules again, together with thousands of cues."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.train import Regime
from patternner.learn.cues.candidates import Cues
from patternner.learn.cues.fitting import Fit
from patternner.learn.cues.lines import TEMPERATURE, weighted_lines
from patternner.learn.matches import GapFirings, Matched, on_spans
from patternner.learn.reviewed import Reviewed
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import Rule

# All of these were chosen on dev splits.
HEAD_START = 0.45
"""The share of its weight in the short book that a rule starts from."""
MARGIN = 3.0


class CueHyperparameters(NamedTuple):
    """Those of the fit that differ between the layers."""

    miss_margin: float = 1.0
    """The higher, the more the book finds, rightly or wrongly."""
    pace: float = 1.0
    """A factor on the learning rates among cues."""
    passes: int = 6
    dropout: float = 0.45


def weigh_with_cues(
    corpus: TrainingSet,
    mined: Sequence[Matched],
    cues: Cues,
    reviewed: Reviewed,
    hyperparameters: CueHyperparameters,
    budget: int,
) -> list[Rule]:
    """The lines of a section. `budget` counts the weights of rules and cues, not the intercepts."""
    kept, columns = reviewed.kept(), corpus.columns
    rules = [*mined, *kept.matched]
    fired, fingerprints = GapFirings.of(rules, columns), cues.fingerprints()
    # A cue that fires just where a rule does would only repeat it.
    is_twin = np.isin(fingerprints, fired.fingerprints(len(rules))) | reviewed.bars(fingerprints)
    regime = _regime(budget, hyperparameters)
    allowed = cues.allowed & ~is_twin
    fit = Fit(corpus, regime, cues.by_gap, allowed, fired, len(rules), on_spans(rules, corpus))
    start = np.array([HEAD_START * (rule.marker_weight or 0) for rule, _ in mined])
    fit.start_from(np.append(start, TEMPERATURE * kept.weights()))
    fit.protect(np.arange(len(mined), len(rules)), kept.is_refitted())
    fit.freeze_intercepts(reviewed.intercepts())
    fit.train(hyperparameters.passes, averaged=hyperparameters.passes // 2)
    power, factor = _by_budget(budget, 0.5, 0.25), _by_budget(budget, 1.4, 1.8)
    fit.shrink(budget, power, start=150_000, factor=factor)
    fit.train(3, averaged=3)
    return weighted_lines(corpus, mined, kept, fired, cues, fit)


def _by_budget(budget: int, small: float, large: float) -> float:
    """A value between those for a small book and for a large one."""
    return float(np.interp(np.log(budget), np.log([2_000, 30_000]), (small, large)))


def _regime(budget: int, hyperparameters: CueHyperparameters) -> Regime:
    """Dropout spreads evidence over many weights, which a small book cannot afford."""
    dropout = _by_budget(budget, 0.2, hyperparameters.dropout)
    return Regime(
        row_rate=hyperparameters.pace * _by_budget(budget, 0.2, 0.09),
        single_rate=hyperparameters.pace * _by_budget(budget, 0.25, 0.12),
        miss_margin=hyperparameters.miss_margin,
        margin=MARGIN,
        row_dropout=dropout,
        single_dropout=dropout,
    )
