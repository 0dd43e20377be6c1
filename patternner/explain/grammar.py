"""Which rule of a grammar marked or forbade a finding, and which rules matched there in vain."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.layers.context import LayerContext
from patternner.layers.entities.cascade import Cascade, GrammarMatches
from patternner.layers.findings import Anchors, Finding, FrameReader
from patternner.layers.relations.find import applicable
from patternner.rules.layers import spec_of
from patternner.rules.rule import Rule

_PRECEDENCE = {"never": 0, "must": 1, "": 2}


class GrammarDecision(NamedTuple):
    rule: Rule | None
    """The one that marked the finding or forbade it."""
    losers: tuple[Rule, ...]
    """Those that matched at the same place in vain."""


def entity_decision(
    grammars: Iterable[tuple[Cascade, GrammarMatches]], start: int, end: int, name: str
) -> GrammarDecision:
    """What the grammars' passes made of a span of the batch, with the type `name` or with any."""
    decider, losers = None, []
    for cascade, matches in grammars:
        for spans, numbers, _, winners in matches.proposals:
            for i in np.flatnonzero((spans.start < end) & (start < spans.end)):
                rule, won = cascade.rules[numbers[i]], i in winners
                is_exact = (spans.start[i], spans.end[i]) == (start, end)
                is_exact &= name in ("", cascade.types[spans.state[i]])
                if is_exact and (won or rule.force == "never"):
                    decider = decider if decider and decider.force == "never" else rule
                elif not won and rule.force != "never":
                    losers.append(rule)
    return GrammarDecision(decider, tuple(dict.fromkeys(losers)))


class FrameMatches:
    """Every match of a grammar's rules in the frames of one document: that is, in every layer
    after the entities. Findings are as frames have them."""

    def __init__(
        self, context: LayerContext, rules: Sequence[Rule], marked: Container[Finding]
    ) -> None:
        """`marked` is what the document got from those `rules`."""
        self._marked, self._sentence_starts = marked, context.batch.starts[context.batch.edges]
        self.rules: dict[Finding, list[Rule]] = {}
        """For each finding, the rules that speak of it, the one that prevails first."""
        matches = {
            (_PRECEDENCE[rules[number].force], number, finding)
            for finding, number in _matches(context)
        }
        for _, number, finding in sorted(matches):
            self.rules.setdefault(finding, []).append(rules[number])
        self._by_frame = defaultdict[tuple[str, Anchors, int], list[Finding]](list)
        for finding in sorted(self.rules):
            self._by_frame[self._frame(finding)].append(finding)

    def decision(self, finding: Finding) -> GrammarDecision:
        """A finding with no type is taken to be forbidden by no rule."""
        first = next(iter(self.rules.get(finding, ())), None)
        is_decided = first and (finding in self._marked or first.force == "never")
        losers = []
        for rival in self._by_frame.get(self._frame(finding), ()):
            # Where a frame holds only one span, all its matches compete.
            if finding.spec.sole_type or (rival.start < finding.end and finding.start < rival.end):
                beaten = self.rules[rival][1:] if rival in self._marked else self.rules[rival]
                losers += [rule for rule in beaten if rule.force != "never"]
        return GrammarDecision(first if is_decided else None, tuple(dict.fromkeys(losers)))

    def _frame(self, finding: Finding) -> tuple[str, Anchors, int]:
        sentence = int(np.searchsorted(self._sentence_starts, finding.start, "right"))
        return finding.layer, finding.anchors, sentence


def _matches(context: LayerContext) -> Iterator[tuple[Finding, int]]:
    """What each match would mark, with the number of its rule."""
    rules, types = context.plan.unweighed, context.plan.types
    for layer, frames, firings in context.matches:
        spec, reader = spec_of(layer), FrameReader(frames, context.batch)
        gap, slot = applicable(firings, frames, rules) if spec.is_link else firings
        marker_count = 1 if spec.is_link else 2
        first_slots = slot[::marker_count].tolist()
        for gaps, first_slot in zip(gap.reshape(-1, marker_count), first_slots, strict=True):
            anchors = reader.anchors(int(frames.frame_of(gaps[0])))
            name = "" if spec.sole_type else types[rules.type[first_slot]]
            if spec.is_link:
                yield Finding.link(name, anchors), int(rules.rule[first_slot])
            elif gaps[0] < gaps[1]:
                start, end, *_ = reader.span(gaps[0], gaps[1], name)
                yield Finding(start, end, name, layer, anchors), int(rules.rule[first_slot])
