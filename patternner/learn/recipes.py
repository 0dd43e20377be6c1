"""What the default method does differently for each layer, and for a template."""

from functools import partial

import numpy as np

from patternner.layers.gold import GoldLevel, LayerGold
from patternner.learn.cues import descriptors
from patternner.learn.cues.conjunctions import add_conjunctions
from patternner.learn.cues.template import Expansion
from patternner.learn.cues.weigh import CueHyperparameters
from patternner.learn.pairs import cues as links
from patternner.learn.paths import with_path_tests
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Succession
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, ENTITIES, RELATIONS, TRIGGERS
from patternner.settings import Settings

# Chosen on dev splits.
RECIPES = {
    ENTITIES: CueHyperparameters(),
    RELATIONS: CueHyperparameters(links.link_cues, miss_margin=3.0, pace=1.3),
    DESCRIPTORS: CueHyperparameters(
        descriptors.descriptor_cues, miss_margin=2.0, passes=12, dropout=0.6
    ),
    TRIGGERS: CueHyperparameters(miss_margin=2.0, pace=0.55, passes=10),
    ARGUMENTS: CueHyperparameters(pace=0.55, passes=10),
}
TEMPLATED = (ENTITIES, TRIGGERS, ARGUMENTS)
CONJUNCTIONS = {
    RELATIONS: links.CONJUNCTIONS,
    DESCRIPTORS: descriptors.CONJUNCTIONS,
    ARGUMENTS: (
        *("side&distance", "side&commas", "side&between", "side&trigger", "side&event"),
        *("side&trigger&distance", "side&event&distance", "side&commas&between"),
        *("side&spelling", "side&word", "side&tag", "side&class 1", "side&word.class 1"),
        *("event&spelling", "event&word", "event&tag"),
    ),
}


def prepared(
    corpus: TrainingSet, layer: str, settings: Settings
) -> tuple[TrainingSet, CueHyperparameters]:
    """One level of a layer with all the tests that it may use, and how to learn it."""
    corpus, recipe = add_conjunctions(corpus, CONJUNCTIONS.get(layer, ())), RECIPES[layer]
    if settings.paths and isinstance(corpus, links.PairSet):
        corpus = with_path_tests(corpus, settings.support)
    if layer == DESCRIPTORS:
        recipe = recipe._replace(
            cues=partial(descriptors.descriptor_cues, without=settings.without)
        )
    if settings.features and layer in TEMPLATED:
        expansion = Expansion.of(settings)
        corpus = expansion.prepared(corpus)
        # From a few hundred spans, a book would find too few. Chosen on folds of CRF++'s examples.
        miss_margin = np.interp(len(corpus.spans.start), (300, 3_000), (3.0, recipe.miss_margin))
        recipe = recipe._replace(cues=expansion.cues, miss_margin=float(miss_margin))
    return corpus, recipe


def with_bigrams(lesson: LayerGold, settings: Settings) -> LayerGold:
    """With markers for which type follows which, if a template asks for them."""
    if lesson.layer not in TEMPLATED or not Expansion.of(settings).has_bigrams:
        return lesson
    levels = [
        GoldLevel(spans, Succession.seen(columns, spans, settings.support))
        for spans, columns in lesson.levels
    ]
    return lesson._replace(levels=levels)
