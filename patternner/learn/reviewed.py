"""Verdicts as the fit sees them: places that no mined line may claim, and rules that must stay."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict
from patternner.kernels.match import Firings
from patternner.learn.matches import Matched, at_gaps, by_rule
from patternner.rules.columns import Columns
from patternner.rules.rule import Rule, Section

STRONGEST = 2.0


class Reviewed(NamedTuple):
    """The verdicts on one section, rule by rule."""

    verdicts: Sequence[Verdict]
    matched: Sequence[Matched]
    columns: Columns

    @classmethod
    def of(
        cls, verdicts: Sequence[Verdict], firings: Firings, columns: Columns, section: Section
    ) -> "Reviewed":
        """The `firings` are those of the verdicts' rules, of every section."""
        matched = list(by_rule([verdict.rule for verdict in verdicts], firings))
        wanted = [verdict.rule.section == section and verdict.kind != NOTE for verdict in verdicts]
        return cls(verdicts, matched, columns).only(wanted)

    def bars(self, fingerprints: np.ndarray) -> np.ndarray:
        """Whether each of some candidates has just the occurrences of a reviewed rule."""
        fired = at_gaps(self.matched, self.columns)
        return np.isin(fingerprints, fired.fingerprints(len(self.verdicts)))

    def intercepts(self) -> list[int]:
        """The columns whose intercept has a verdict."""
        markers = {mark.marker for rule in self.rules if not rule.steps for mark in rule.marks}
        return [number for number, marker in enumerate(self.columns.markers) if marker in markers]

    def kept(self) -> "Reviewed":
        return self.only([verdict.kind != REJECT for verdict in self.verdicts])

    def only(self, wanted: Sequence[bool]) -> "Reviewed":
        verdicts, matched = compress(self.verdicts, wanted), compress(self.matched, wanted)
        return Reviewed(list(verdicts), list(matched), self.columns)

    @property
    def rules(self) -> list[Rule]:
        return [verdict.rule for verdict in self.verdicts]

    def weights(self) -> np.ndarray:
        """As the fit is to see them. It would learn to cancel a pin that overrules the corpus, so
        it sees no more of one than a mined weight could be."""
        weights = np.array([rule.marker_weight for rule in self.rules], float)
        is_pinned = np.array([verdict.kind == PIN for verdict in self.verdicts], np.bool_)
        return np.where(is_pinned, weights.clip(-STRONGEST, STRONGEST), weights)

    def refitted(self) -> np.ndarray:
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

    def reweighed(self, weights: np.ndarray, least: float) -> list[Rule]:
        """The rules, with these weights where they are learned. Each keeps its sign."""
        rules = []
        for rule, is_learned, weight in zip(
            self.rules, self.refitted(), weights.tolist(), strict=True
        ):
            earlier = rule.marker_weight or 0.0
            weight = min(weight, -least) if earlier < 0 else max(weight, least)
            rules.append(rule._replace(weight=weight if is_learned else earlier))
        return rules
