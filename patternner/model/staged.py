"""The default method. Rules compete among themselves first, so that they get the first claim on
each decision; the winners are then weighed together with cues, which learn more slowly."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from patternner.engine.automaton import NO_STEP
from patternner.engine.train import Regime
from patternner.mining.candidates import candidate_rules
from patternner.mining.corpus import TrainingSet
from patternner.mining.cues import Cues, candidate_cues, pattern_keys
from patternner.mining.fired import Fired
from patternner.mining.search import NO_MARK, Found, Thresholds
from patternner.model.book import Learned
from patternner.model.fitting import Fit
from patternner.model.lines import TEMPERATURE, weighted_lines
from patternner.model.reviewed import Reviewed
from patternner.settings import Progress, Settings

# All of these were chosen on dev splits.
RULES_ALONE = Regime(
    row_rate=0.3, single_rate=0.3, row_dropout=0.2, single_dropout=0.2, margin=3.0, miss_margin=1.0
)
# Among cues, more rules than this add nothing but reading.
MOST_RULES, RULES_PER_ENTITY = 2000, 0.3


class Recipe(NamedTuple):
    """What differs between the layers."""

    cues: Callable[[Any], Cues] = candidate_cues
    rules: Callable[[Any, Thresholds], tuple[Found, int]] = candidate_rules
    miss_margin: float = RULES_ALONE.miss_margin
    """The higher, the more the book finds, rightly or wrongly."""
    pace: float = 1.0
    """A factor on the learning rates among cues."""
    passes: int = 6
    margin: float = RULES_ALONE.margin
    dropout: float = 0.45


def learn(
    corpus: TrainingSet,
    recipe: Recipe,
    reviewed: Reviewed,
    settings: Settings,
    budget: int,
    progress: Progress,
) -> Learned:
    """`budget` counts the weights of rules and cues, but not the intercepts."""
    progress("Mining rules")
    with_cues = settings.preset != "rules" and "cues" not in settings.without
    thresholds = Thresholds.of(settings)
    if "multi-token rules" in settings.without:
        thresholds = thresholds._replace(length=1)
    cues = recipe.cues(corpus)
    mined, found = recipe.rules(corpus, thresholds)
    free = np.ones(cues.support.shape, np.bool_) & cues.allowed
    fired = Fired.of(mined, corpus)
    if reviewed.verdicts:
        free &= ~reviewed.bars(cues.fingerprints())
        allowed = ~reviewed.bars(fired.fingerprints(len(mined.support)))
        mined, fired = mined.take(np.flatnonzero(allowed)), fired.only(allowed)
    # A cue that meets the thresholds can be a rule, whatever kind of item it tests.
    sound = free & thresholds.met(cues.support, cues.occurrences[:, None])
    sound &= ((cues.steps != NO_STEP).sum(axis=1) <= mined.steps.shape[1])[:, None]
    sound[:, 0] &= not with_cues  # where there are cues, they can speak against an entity
    informative = len(mined.support) + int(sound.sum())

    progress(f"Choosing among {informative:,} rules")
    kept = reviewed.kept()
    most = min(MOST_RULES, int(RULES_PER_ENTITY * len(corpus.spans.start)) + 50)
    room = min(budget, most if with_cues else budget) - len(kept.verdicts)
    rules = mined.take(np.arange(0))
    if room > 0 and "rules" not in settings.without:
        rules = _choose_rules(corpus, mined, fired, cues, sound, thresholds, room)
    del fired  # to make room for the fit with cues

    progress(f"Weighing {len(rules.support):,} rules" + " with the cues" * with_cues)
    count = len(rules.support) + len(kept.verdicts)
    fired = Fired.of(rules, corpus).followed_by(kept.fired, len(rules.support))
    regime = _among_cues(budget, recipe) if with_cues else RULES_ALONE
    fit = Fit(corpus, regime, cues.by_gap, free & _not_among(rules, cues) & with_cues, fired, count)
    given = TEMPERATURE * kept.weights()
    fit.protect(np.arange(len(rules.support), count), given, kept.refitted())
    fit.freeze_intercepts(reviewed.intercepts(corpus.columns))
    fit.train(recipe.passes, averaged=recipe.passes // 2)
    if with_cues:
        power, factor = _by_budget(budget, 0.5, 0.25), _by_budget(budget, 1.4, 1.8)
        fit.shrink(budget, power, start=150_000, factor=factor)
        fit.train(3, averaged=3)
    lines = weighted_lines(corpus, rules, kept, fired, cues, fit)
    return Learned(lines, found + int(sound.sum()), informative)


def _by_budget(budget: int, small: float, large: float) -> float:
    return float(np.interp(np.log(budget), np.log([2_000, 30_000]), (small, large)))


def _among_cues(budget: int, recipe: Recipe) -> Regime:
    """Dropout spreads evidence over many weights, which a small book cannot afford."""
    dropout = _by_budget(budget, 0.2, recipe.dropout)
    return RULES_ALONE._replace(
        row_rate=recipe.pace * _by_budget(budget, 0.2, 0.09),
        single_rate=recipe.pace * _by_budget(budget, 0.25, 0.12),
        miss_margin=recipe.miss_margin,
        margin=recipe.margin,
        row_dropout=dropout,
        single_dropout=dropout,
    )


def _choose_rules(
    corpus: TrainingSet,
    mined: Found,
    fired: Fired,
    cues: Cues,
    sound: np.ndarray,
    thresholds: Thresholds,
    room: int,
) -> Found:
    """The rules that do best with no cues to lean on."""
    fit = Fit(corpus, RULES_ALONE, cues.by_gap, sound, fired, len(mined.support), positive=True)
    fit.train(3)
    fit.shrink(int(1.15 * room), power=0.35, start=50_000, factor=2)  # some will be duplicates
    fit.train(1)
    of_cues, of_mined = fit.usefulness(0.35)
    row, column = np.nonzero(of_cues)
    short = cues.as_rules(fit.cues[row], column, mined.steps.shape[1])
    both = Found(
        *map(np.concatenate, zip(mined.take(np.flatnonzero(of_mined)), short, strict=True))
    )
    rules = both.take(
        np.argsort(-np.append(of_mined[of_mined > 0], of_cues[row, column]), kind="stable")
    )
    fired = Fired.of(rules, corpus)
    rules = fired.recount(rules, corpus)
    kept = thresholds.met(rules.support, rules.occurrences) & ~fired.near_duplicates(
        len(rules.support)
    )
    return rules.take(np.flatnonzero(kept)[:room])


def _not_among(rules: Found, cues: Cues) -> np.ndarray:
    """(cues, columns): whether a cue's weight would be a line of its own, not a rule's twin."""
    longest = cues.steps.shape[1]
    keys = partial(pattern_keys, longest=longest)
    marked = rules.marks != NO_MARK
    short = (marked.sum(axis=(1, 2)) == 1) & (rules.steps[:, longest:] == NO_STEP).all(axis=1)
    rule, slot, side = np.nonzero(marked & short[:, None, None])
    _, which = np.unique(
        np.append(keys(cues.steps, cues.slot), keys(rules.steps[rule], slot)), return_inverse=True
    )
    free = np.ones((len(which), cues.support.shape[1]), np.bool_)
    free[which[len(cues.slot) :], rules.marks[rule, slot, side]] = False
    return free[which[: len(cues.slot)]]
