"""Verdicts as the fit sees them: places that no mined line may claim, and rules that must stay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.engine.match import Firings
from patternner.engine.ragged import ints
from patternner.mining.fired import Fired
from patternner.model.verdicts import ACCEPT, NOTE, PIN, REJECT, Verdict
from patternner.rules.columns import Columns
from patternner.rules.locate import Locator
from patternner.rules.rule import Rule, Section

STRONGEST = 2.0


class Reviewed(NamedTuple):
    """The verdicts on one section, rule by rule."""

    verdicts: Sequence[Verdict]
    fired: Fired
    """Without the markers of types that the corpus lacks."""

    @classmethod
    def of(
        cls,
        verdicts: Sequence[Verdict],
        locator: Locator,
        firings: Firings,
        columns: Columns,
        section: Section,
    ) -> "Reviewed":
        """The locator has the verdicts' rules, of every section, and gave the `firings`."""
        own = [verdict.rule.section == section and verdict.kind != NOTE for verdict in verdicts]
        numbers = {marker: number for number, marker in enumerate(columns.markers)}
        column = ints([numbers.get(mark.marker, -1) for mark in locator.marks])
        known = Fired(firings, ints(np.arange(len(column))), column).only(column >= 0)
        fired = known._replace(rule=locator.rule[column >= 0])
        return cls(verdicts, fired).only(own)

    def bars(self, fingerprints: np.ndarray) -> np.ndarray:
        """Whether each of some candidates has just the occurrences of a reviewed rule."""
        return np.isin(fingerprints, self.fired.fingerprints(len(self.verdicts)))

    def intercepts(self, columns: Columns) -> list[int]:
        """The columns whose intercept has a verdict."""
        markers = {mark.marker for rule in self.rules if not rule.steps for mark in rule.marks}
        return [number for number, marker in enumerate(columns.markers) if marker in markers]

    def kept(self) -> "Reviewed":
        return self.only([verdict.kind != REJECT for verdict in self.verdicts])

    def only(self, wanted: Sequence[bool]) -> "Reviewed":
        verdicts = [verdict for verdict, own in zip(self.verdicts, wanted, strict=True) if own]
        return Reviewed(verdicts, self.fired.only(np.array(wanted, np.bool_)))

    @property
    def rules(self) -> list[Rule]:
        return [verdict.rule for verdict in self.verdicts]

    def weights(self) -> np.ndarray:
        """As the fit is to see them. It would learn to cancel a pin that overrules the corpus, so
        it sees no more of one than a mined weight could be."""
        own = np.array([rule.own_weight for rule in self.rules], float)
        is_pinned = np.array([verdict.kind == PIN for verdict in self.verdicts], np.bool_)
        return np.where(is_pinned, own.clip(-STRONGEST, STRONGEST), own)

    def refitted(self) -> np.ndarray:
        """Whether each rule's weight is learned again. It is kept as it was if it is pinned, if
        it speaks against its marker, or if the corpus has no occurrence to learn from."""
        occurs = self.fired.fingerprints(len(self.verdicts)) != 0
        plain = [
            kind == ACCEPT
            and bool(rule.steps)
            and isinstance(rule.weight, float)
            and rule.weight > 0
            for kind, rule, *_ in self.verdicts
        ]
        return occurs & np.array(plain, np.bool_)
