"""What an explanation holds.

It sets two *readings* of a sentence side by side, over the gaps where they differ. A reading's
score is the sum of the weights of the lines that fire for its markers, no more. A pair of entities
is like a sentence of one gap, whose marker is a relation.
"""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from patternner.document import Entity
from patternner.layers.findings import Finding
from patternner.layers.paths.fact_graph import Chain
from patternner.rules.rule import Marker, Rule

_WEIGHT = attrgetter("weight")


class Reason(NamedTuple):
    rule: Rule
    weight: float


def _sum(reasons: list[Reason]) -> float:
    return round(math.fsum(map(_WEIGHT, reasons)), 6)


class Gap(NamedTuple):
    offset: int
    """Where the next token starts; at a closing or a sentence's end, where the last one ends."""
    markers: tuple[Marker, ...]
    reasons: list[Reason]
    """The strongest for the markers first, and the strongest against them last."""

    @property
    def score(self) -> float:
        return _sum(self.reasons)


class Reading(NamedTuple):
    entities: list[Entity]
    """The spans that it marks there, whatever their layer."""
    gaps: list[Gap]

    @property
    def score(self) -> float:
        return round(math.fsum(gap.score for gap in self.gaps), 6)

    @property
    def link(self) -> Marker | None:
        """What it says of a pair, if it is about one."""
        marker = self.gaps[0].markers[0]
        return marker if marker.kind == "link" else None


class Part(NamedTuple):
    """An entity or a relation that only one answer of the joint search holds."""

    claim: Finding
    reasons: list[Reason]
    """Each has its line's weight, times the line's value where that is a score."""

    @property
    def score(self) -> float:
        return _sum(self.reasons)


class Contest(NamedTuple):
    """Where the joint search's answer differs from the best one that disagrees about a claim.
    Both are empty if the claim was not offered to it."""

    chosen: Sequence[Part] = ()
    rival: Sequence[Part] = ()
    remark: str = ""

    @property
    def margin(self) -> float:
        return round(total(self.chosen) - total(self.rival), 6)


def total(parts: Sequence[Part]) -> float:
    return round(math.fsum(part.score for part in parts), 6)


class Explanation(NamedTuple):
    claim: Finding
    found: bool
    chosen: Reading | None = None
    """What the decoder chose."""
    rival: Reading | None = None
    """The best reading without the claim if the decoder chose it, and else the best with it."""
    remark: str = ""
    """What decided, where it was not the weights."""
    rule: Rule | None = None
    """The grammar's rule that decided."""
    losers: tuple[Rule, ...] = ()
    """Other rules of a grammar that matched at the same place."""
    instead: Finding | None = None
    """What stood in its way, where the remark speaks of that."""
    chains: tuple[Chain, ...] = ()
    """For each path that one of its rules follows, the known facts of one example."""
    contest: Contest | None = None
    """If the joint search decided. The readings then show what the markers, or the pair's rules,
    would choose alone, which is where its scores come from."""

    @property
    def weights_agree(self) -> bool:
        """Whether the chosen reading has the claim. A relation may win and still be left out."""
        link = self.chosen.link if self.chosen else None
        if self.contest and self.chosen and not link:
            return Entity(*self.claim[:3]) in self.chosen.entities
        return link.type == self.claim.type if link else self.found

    @property
    def margin(self) -> float:
        """By how much the chosen reading beats its rival."""
        return round(self.chosen.score - self.rival.score, 6) if self.chosen and self.rival else 0.0
