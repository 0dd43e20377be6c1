"""Which of a grammar's rules decided something, and which lost."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.layers.context import LayerContext
from patternner.layers.entities.cascade import Cascade, GrammarMatches
from patternner.layers.findings import Anchors, Finding, FrameReader
from patternner.layers.relations.find import applicable
from patternner.rules.layers import DESCRIPTORS, RELATIONS
from patternner.rules.rule import Rule


class Ruling(NamedTuple):
    rule: Rule | None
    """The one that marked a claim or forbade it."""
    losers: tuple[Rule, ...]
    """Those that matched at the same place in vain."""


def entity_ruling(
    cascades: Iterable[tuple[Cascade, GrammarMatches]], start: int, end: int, name: str
) -> Ruling:
    """On a span of the batch, of a type or of any."""
    decided, losers = None, []
    for cascade, matches in cascades:
        for spans, numbers, _, winners in matches.proposals:
            for i in np.flatnonzero((spans.start < end) & (start < spans.end)):
                rule, won = cascade.rules[numbers[i]], i in winners
                exact = (spans.start[i], spans.end[i]) == (start, end)
                exact &= name in ("", cascade.types[spans.state[i]])
                if exact and (won or rule.force == "never"):
                    decided = decided if decided and decided.force == "never" else rule
                elif not won and rule.force != "never":
                    losers.append(rule)
    return Ruling(decided, tuple(dict.fromkeys(losers)))


class Proposals:
    """Every match of a grammar's rules for the later layers, in one document."""

    def __init__(
        self, scene: LayerContext, rules: Sequence[Rule], marked: Container[Finding]
    ) -> None:
        """`marked` is what the document got from those `rules`."""
        self._marked, self._edges = marked, scene.batch.starts[scene.batch.edges]
        self.rules: dict[Finding, list[Rule]] = {}
        """For each claim, the rules that speak of it, the one that prevails first."""
        self._by_frame = defaultdict[tuple[str, Anchors, int], list[Finding]](list)
        ranks = {"never": 0, "must": 1, "": 2}
        for claim, number in sorted(
            set(_matches(scene)), key=lambda own: (ranks[rules[own[1]].force], own[1])
        ):
            self.rules.setdefault(claim, []).append(rules[number])
        for claim in sorted(self.rules):
            self._by_frame[self._frame(claim)].append(claim)

    def ruling(self, claim: Finding) -> Ruling:
        """A claim with no type is taken to be forbidden by no rule."""
        first = next(iter(self.rules.get(claim, ())), None)
        decided = first if first and (claim in self._marked or first.force == "never") else None
        losers = [
            rule
            for own in self.overlapping(claim)
            for rule in self.rules[own][own in self._marked :]
            if rule.force != "never"
        ]
        return Ruling(decided, tuple(dict.fromkeys(losers)))

    def overlapping(self, claim: Finding) -> list[Finding]:
        near = self._by_frame.get(self._frame(claim), ())
        if claim.layer == DESCRIPTORS:  # a pair has only one
            return list(near)
        return [own for own in near if own.start < claim.end and claim.start < own.end]

    def _frame(self, claim: Finding) -> tuple[str, Anchors, int]:
        return claim.layer, claim.anchors, int(np.searchsorted(self._edges, claim.start, "right"))


def _matches(scene: LayerContext) -> Iterator[tuple[Finding, int]]:
    """Each with the number of its rule."""
    rules, types = scene.plan.unweighed, scene.plan.types
    for layer, frames, firings in scene.matches:
        gap, slot = applicable(firings, frames, rules) if layer == RELATIONS else firings
        framing, size = FrameReader(frames, scene.batch), 1 if layer == RELATIONS else 2
        for gaps, own in zip(gap.reshape(-1, size), slot[::size].tolist(), strict=True):
            anchors = framing.anchors(int(frames.frame_of(gaps[0])))
            name = types[rules.type[own]] * (layer != DESCRIPTORS)
            if layer == RELATIONS:
                yield Finding.link(name, anchors), int(rules.rule[own])
            elif gaps[0] < gaps[1]:
                start, end, *_ = framing.span(gaps[0], gaps[1], name)
                yield Finding(start, end, name, layer, anchors), int(rules.rule[own])
