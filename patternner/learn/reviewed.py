"""An earlier book's verdicts, as learning sees them.

No mined rule may take the place of a reviewed one, and those that were accepted or pinned stay in
the book, so the other weights are fitted around them.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict
from patternner.learn.corpus import Corpus
from patternner.learn.matches import GapFirings, Matched, by_rule
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
from patternner.rules.locate import Locator
from patternner.rules.rule import Rule, Section, lists_in
from patternner.text.cells import require_read
from patternner.text.classes import ClassTable
from patternner.text.itemise import itemise
from patternner.text.wordlists import WordLists

STRONGEST = 2.0
"""About the most that a mined weight can be."""


class Reviewed(NamedTuple):
    """The verdicts on one section, each with the matches of its rule."""

    verdicts: Sequence[Verdict]
    matched: Sequence[Matched]
    columns: Columns

    def bars(self, fingerprints: np.ndarray) -> np.ndarray:
        """Whether each of some candidates has just the occurrences of a reviewed rule."""
        fired = GapFirings.of(self.matched, self.columns)
        return np.isin(fingerprints, fired.fingerprints(len(self.verdicts)))

    def intercepts(self) -> list[int]:
        """The columns whose intercept has a verdict."""
        markers = {mark.marker for rule in self.rules if not rule.steps for mark in rule.marks}
        return [number for number, marker in enumerate(self.columns.markers) if marker in markers]

    def kept(self) -> "Reviewed":
        """Those whose rules stay in the book."""
        return self.only([verdict.kind != REJECT for verdict in self.verdicts])

    def only(self, wanted: Sequence[bool]) -> "Reviewed":
        verdicts, matched = compress(self.verdicts, wanted), compress(self.matched, wanted)
        return Reviewed(list(verdicts), list(matched), self.columns)

    @property
    def rules(self) -> list[Rule]:
        return [verdict.rule for verdict in self.verdicts]

    def weights(self) -> np.ndarray:
        """The weights that a fit starts from. It would learn to cancel a pin that overrules the
        corpus, so it sees no more of one than a mined weight could be."""
        weights = np.array([rule.marker_weight for rule in self.rules], float)
        is_pinned = np.array([verdict.kind == PIN for verdict in self.verdicts], np.bool_)
        return np.where(is_pinned, weights.clip(-STRONGEST, STRONGEST), weights)

    def is_refitted(self) -> np.ndarray:
        """Whether each rule's weight is learned again. It is kept as it was if it is pinned, or if
        the corpus has no occurrence to learn from."""
        return np.array(
            [
                kind == ACCEPT
                and bool(rule.steps and len(gaps))
                and isinstance(rule.weight, float)
                and all(self.columns.known(marker) for _, marker in rule.marks)
                for (kind, *_), (rule, gaps) in zip(self.verdicts, self.matched, strict=True)
            ],
            np.bool_,
        )

    def with_weights(self, weights: np.ndarray, least: float) -> list[Matched]:
        """The rules, with these weights where they are refitted. Each keeps its sign, and is at
        `least` so far from 0."""
        rules = []
        for (rule, gaps), is_refitted, weight in zip(
            self.matched, self.is_refitted(), weights.tolist(), strict=True
        ):
            earlier = rule.marker_weight or 0.0
            weight = min(weight, -least) if earlier < 0 else max(weight, least)
            rules.append(Matched(rule._replace(weight=weight if is_refitted else earlier), gaps))
        return rules


class VerdictMatcher:
    """Finds the rules of the earlier book's verdicts in a corpus.

    They may test anything, even what mining does not, so they have a separate vocabulary.
    """

    def __init__(self, corpus: Corpus, classes: ClassTable | None) -> None:
        inputs = corpus.inputs
        self._verdicts = list(inputs.earlier.verdicts.values()) if inputs.earlier else []
        self._locator = Locator([verdict.rule for verdict in self._verdicts])
        self.rules, self.vocabulary = self._locator.rules, self._locator.vocabulary
        require_read(self.vocabulary.kinds(), inputs.analyser.settings)
        names = lists_in(step for rule in self.rules for step in rule.steps)
        texts = {name: inputs.lists[name] for name in names if name in inputs.lists}
        lists = WordLists(texts, inputs.analyser.splitter.tokeniser)
        classes = classes if self._verdicts else None
        self.items = itemise(corpus.analysis, self.vocabulary, lists, classes).items
        """The corpus in that vocabulary."""
        if corpus.cascade and self._verdicts:
            found = corpus.cascade.run(corpus.analysis)
            self.items = self.items.adding(corpus.cascade.evidence(found, self.vocabulary))

    def match(self, section: Section, corpus: TrainingSet) -> Reviewed:
        """The verdicts on a section, in a training set that was made from `items`."""
        firings = corpus.at_gaps(self._locator.fire(corpus.items), len(self._locator.marks))
        matched = list(by_rule([verdict.rule for verdict in self._verdicts], firings))
        is_wanted = [
            verdict.rule.section == section and verdict.kind != NOTE for verdict in self._verdicts
        ]
        return Reviewed(self._verdicts, matched, corpus.columns).only(is_wanted)
