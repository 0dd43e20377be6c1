"""How the default method is set up for each layer: its cues, its lists and its share of weights."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from patternner.layers.gold import GoldLevel, LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.cues import descriptors
from patternner.learn.cues.candidates import Cues, candidate_cues
from patternner.learn.cues.conjunctions import add_conjunctions
from patternner.learn.cues.template import Expansion
from patternner.learn.cues.weigh import CueHyperparameters
from patternner.learn.pairs import cues as pairs
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.thresholds import require_room
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Succession
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, RELATIONS, TRIGGERS
from patternner.settings import Settings

DEFAULT_BUDGET = 50_000
"""The weights of a layer with cues."""


class Tuning(NamedTuple):
    """What was chosen for a layer with cues, on dev splits."""

    hyperparameters: CueHyperparameters = CueHyperparameters()
    conjunctions: tuple[str, ...] = ()
    """The attributes that its cues may join on one token."""
    cues: Callable[[Any, Settings], Cues] = lambda corpus, settings: candidate_cues(corpus)
    gains_from_lists: bool = True


TUNINGS = {
    RELATIONS: Tuning(
        CueHyperparameters(miss_margin=3.0, pace=1.3),
        pairs.CONJUNCTIONS,
        lambda corpus, settings: pairs.pair_cues(corpus),
    ),
    DESCRIPTORS: Tuning(
        CueHyperparameters(miss_margin=2.0, passes=12, dropout=0.6),
        descriptors.CONJUNCTIONS,
        lambda corpus, settings: descriptors.descriptor_cues(corpus, settings.without),
        gains_from_lists=False,
    ),
    TRIGGERS: Tuning(CueHyperparameters(miss_margin=2.0, pace=0.55, passes=10)),
    ARGUMENTS: Tuning(
        CueHyperparameters(pace=0.55, passes=10),
        (
            *("side&distance", "side&commas", "side&between", "side&trigger", "side&event"),
            *("side&trigger&distance", "side&event&distance", "side&commas&between"),
            *("side&spelling", "side&word", "side&tag", "side&class 1", "side&word.class 1"),
            *("event&spelling", "event&word", "event&tag"),
        ),
    ),
}
"""Entities, and any layer without a row, have the defaults."""


class LayerMethod:
    """How one layer of a corpus is learned under some settings."""

    def __init__(self, gold: LayerGold, settings: Settings, *, has_relations: bool) -> None:
        """`has_relations` says whether the book does."""
        self._settings, self._tuning = settings, TUNINGS.get(gold.layer, Tuning())
        self._template = Expansion.of(settings) if settings.features and gold.spec.nests else None
        if self._template and self._template.has_bigrams:
            gold = _with_successions(gold, settings.support)
        self.gold = gold
        # Without cues, each layer after the entities loses more than 1.5 F1 on some dev split. A
        # relation needs both its entities, and lost 3 F1 when they had none.
        needs_cues = gold.spec.in_frames or has_relations or bool(self._template)
        may_have_cues = settings.preset != "rules" and "cues" not in settings.without
        self.has_cues = may_have_cues and (needs_cues or settings.preset == "cues")
        needs_lists = self._tuning.gains_from_lists or not self.has_cues
        self.has_lists = needs_lists and "learned lists" not in settings.without
        self.budgets: list[int | None] = [None] * len(gold.levels)
        """The most weights that each level may have, if they are bounded."""

    def cues(self, corpus: TrainingSet) -> tuple[TrainingSet, Cues, CueHyperparameters]:
        """The candidate cues of one level. Before them comes its training set with the items that
        they test, and after them how to fit their weights."""
        settings, hyperparameters = self._settings, self._tuning.hyperparameters
        corpus = add_conjunctions(corpus, self._tuning.conjunctions)
        if settings.paths and isinstance(corpus, PairSet):
            from patternner.learn.paths import with_path_tests

            corpus = with_path_tests(corpus, settings.support)
        if not self._template:
            return corpus, self._tuning.cues(corpus, settings), hyperparameters
        corpus = self._template.add_tests(corpus)
        # From a few hundred spans, a book would find too few. Chosen on folds of CRF++'s examples.
        margins = 3.0, hyperparameters.miss_margin
        miss_margin = float(np.interp(len(corpus.spans.start), (300, 3_000), margins))
        hyperparameters = hyperparameters._replace(miss_margin=miss_margin)
        return corpus, self._template.cues(corpus), hyperparameters


def layer_methods(corpus: Corpus, settings: Settings) -> list[LayerMethod]:
    """A method for each layer of a corpus.

    The layers share `--max-rules` equally, and a layer's levels by their number of spans. First,
    each level gets one weight, and a level with cues an intercept for each marker.
    """
    golds = corpus.gold.values()
    has_relations = any(gold.spec.is_link for gold in golds)
    methods = [LayerMethod(gold, settings, has_relations=has_relations) for gold in golds]
    levels = sum(len(method.gold.levels) for method in methods)
    with_cues = [level for method in methods if method.has_cues for level in method.gold.levels]
    intercepts = sum(len(level.columns) for level in with_cues)
    total = settings.max_rules or DEFAULT_BUDGET * len(methods)
    require_room(total, intercepts + 2 * levels - len(with_cues) - 1)
    share = (total - intercepts - levels) // len(methods)
    for method in methods:
        if settings.max_rules or method.has_cues:
            sizes = [len(level.spans.start) for level in method.gold.levels]
            method.budgets = [1 + share * size // sum(sizes) for size in sizes]
    return methods


def _with_successions(gold: LayerGold, support: int) -> LayerGold:
    """With markers for which type follows which, as a template's bigram features ask."""
    levels = [
        GoldLevel(spans, Succession.seen(columns, spans, support)) for spans, columns in gold.levels
    ]
    return gold._replace(levels=levels)
