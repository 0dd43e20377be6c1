"""The features of a CRF++ template as candidate cues.

A token's label is the marker at the gap before it, so a feature is a pattern around that gap. Such
a marker already tells of the token before, except where one span follows another. Only a bigram
feature has weights for those pairs of types.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import ints
from patternner.kernels.engine import ANY, END, NO_STEP, START
from patternner.learn.cues.candidates import Cues, Patterns, candidate_cues, pattern_keys
from patternner.learn.cues.conjunctions import add_conjunctions
from patternner.learn.training_set import TrainingSet
from patternner.rules.template import TemplateFeature
from patternner.settings import Settings
from patternner.text.kinds import column_kind


class Expansion(NamedTuple):
    """A template's features, and how to expand them over a corpus."""

    features: Sequence[TemplateFeature]
    columns: Sequence[int]
    """Those that are not the token's."""
    cutoff: int

    @classmethod
    def of(cls, settings: Settings) -> "Expansion":
        return cls(
            list(map(TemplateFeature.parse, settings.features)), settings.columns, settings.cutoff
        )

    @property
    def has_bigrams(self) -> bool:
        return any(feature.bigram for feature in self.features)

    def add_tests(self, corpus: TrainingSet) -> TrainingSet:
        """The corpus with the tests that join several cells of one token."""
        rows = (kinds for feature in self.features for _, kinds in self._rows(feature))
        names = ("&".join(kinds[: n + 1]) for kinds in rows for n in range(1, len(kinds)))
        return add_conjunctions(corpus, dict.fromkeys(names), self.cutoff)

    def cues(self, corpus: TrainingSet) -> Cues:
        """The usual cues and the template's, for a corpus from `add_tests`."""
        found = {
            feature: self.patterns(feature, corpus) for feature in self.features if feature.cells
        }
        cues = candidate_cues(corpus, list(found.values()))
        keys = partial(pattern_keys, longest=cues.steps.shape[1])
        bigrams = [keys(*patterns) for feature, patterns in found.items() if feature.bigram]
        is_bigram = np.isin(keys(cues.steps, cues.slot), np.concatenate([ints([]), *bigrams]))
        is_plain = np.array([marker.kind != "follows" for marker in corpus.columns.markers])
        return cues._replace(allowed=is_bigram[:, None] | is_plain)

    def patterns(self, feature: TemplateFeature, corpus: TrainingSet) -> Patterns:
        """One for each value that the feature has at `cutoff` tokens or more."""
        tested = {row: corpus.attributes["&".join(kinds)] for row, kinds in self._rows(feature)}
        tokens = np.flatnonzero(corpus.items.words)
        sentence = np.searchsorted(corpus.edges, tokens)
        start, end = corpus.edges[sentence - 1, None], corpus.edges[sentence, None]
        rows = np.arange(min(0, *tested), max(-1, *tested) + 1)
        at = tokens[:, None] + rows
        steps = np.full(at.shape, ANY, np.int32)
        for row, attribute in tested.items():
            steps[:, row - rows[0]] = attribute.take(tokens + row, mode="clip")
        # A cell beyond an edge says how far away that edge is, and so does a pattern that has it.
        steps[at <= start], steps[at >= end] = START, END
        testable = (steps >= 0).all(axis=1)
        steps[(at < start) | (at > end)] = NO_STEP
        steps, counts = np.unique(steps[testable], axis=0, return_counts=True)
        steps = steps[counts >= self.cutoff]
        slot = (steps[:, rows < 0] != NO_STEP).sum(axis=1)
        leftwards = np.argsort(steps == NO_STEP, axis=1, kind="stable")
        return np.take_along_axis(steps, leftwards, axis=1), ints(slot)

    def _rows(self, feature: TemplateFeature) -> Iterator[tuple[int, list[str]]]:
        """Each row that a feature tests, with the kinds of item."""
        for row, cells in groupby(feature.cells, lambda cell: cell[0]):
            yield row, [column_kind(n) if n in self.columns else "form" for _, n in cells]
