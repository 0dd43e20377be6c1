"""An explanation, as plain data.

It sets two *readings* of a sentence side by side, over the gaps where they differ. A reading's
score is the sum of the weights of the lines that fire for its markers, no more. A pair of entities
is like a sentence of one gap, whose marker is a relation.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

from patternner.document import Entity
from patternner.layers.findings import Finding
from patternner.layers.paths.fact_graph import Chain
from patternner.rules.describe import describe
from patternner.rules.rule import Marker, Rule

_WEIGHT = attrgetter("weight")


def total(figures: Iterable[float]) -> float:
    """A sum of weights, without the noise of floating point."""
    return round(math.fsum(figures), 6)


class Reason(NamedTuple):
    """A line of the book, and what it adds to a score."""

    rule: Rule
    weight: float
    step: int = 0
    """How many of the rule's steps come before the marker that gets the weight."""


class EntryUse(NamedTuple):
    """Words of the text that a rule found in a word list, or that it wanted not to be there."""

    start: int
    end: int
    list_name: str
    entry: str | None
    """Under which they are listed, such as `shape:Xx&*son`. None if they are not."""


class Ground(NamedTuple):
    """A line of the book that tips the balance between two answers."""

    rule: Rule
    lead: float
    """How much more it gives to the chosen answer than to the rival."""
    gloss: str
    entries: list[EntryUse]


class Gap(NamedTuple):
    """What a reading puts at one gap, and the lines that fire for that."""

    offset: int
    """Where the next token starts; at a closing or a sentence's end, where the last one ends."""
    markers: tuple[Marker, ...]
    reasons: list[Reason]
    """The strongest for the markers first, and the strongest against them last."""
    position: int
    span_end: int
    """Among the tokens that its section read: this gap, and where a span that opens here ends."""

    @property
    def score(self) -> float:
        return total(map(_WEIGHT, self.reasons))


class ListLookup(Protocol):
    """Finds the entries that a reading's rules used. Few are asked for, so none is kept."""

    def uses(self, reason: Reason, gap: Gap) -> Iterable[EntryUse]: ...
    def gloss(self, rule: Rule) -> str: ...


class Reading(NamedTuple):
    """One way to mark some gaps of a sentence, or one answer for a pair."""

    entities: list[Entity]
    """The spans that it marks there, whatever their layer."""
    gaps: list[Gap]
    lookup: ListLookup

    @property
    def score(self) -> float:
        return total(gap.score for gap in self.gaps)

    @property
    def link(self) -> Marker | None:
        """What it says of a pair, if it is about one."""
        marker = self.gaps[0].markers[0]
        return marker if marker.kind == "link" else None


class JointPart(NamedTuple):
    """An entity or a relation that only one of two answers of the joint search holds."""

    claim: Finding
    reasons: list[Reason]
    """Each has its line's weight, times the line's value where that is a score."""

    @property
    def score(self) -> float:
        return total(map(_WEIGHT, self.reasons))


class JointComparison(NamedTuple):
    """Where the joint search's answer differs from the best one that disagrees about a finding.
    Both sides are empty if the finding was not offered to the search, and `remark` says why."""

    chosen: Sequence[JointPart] = ()
    rival: Sequence[JointPart] = ()
    remark: str = ""

    @property
    def margin(self) -> float:
        chosen = total(part.score for part in self.chosen)
        return round(chosen - total(part.score for part in self.rival), 6)


class Explanation(NamedTuple):
    """Why one thing was found, or why it was not."""

    claim: Finding
    """The thing that was asked about."""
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
    contest: JointComparison | None = None
    """If the joint search decided. The readings then show what the markers, or the pair's rules,
    would choose alone, which is where its scores come from."""

    @property
    def weights_agree(self) -> bool:
        """Whether the chosen reading has the claim. A relation may win and still be left out."""
        if self.chosen and (link := self.chosen.link):
            return link.type == self.claim.type
        if self.chosen and self.contest:
            return Entity(*self.claim[:3]) in self.chosen.entities
        return self.found

    @property
    def is_by_search(self) -> bool:
        """Whether the joint search decided, and not as the weights alone would."""
        return bool(self.contest) and (not self.chosen or self.weights_agree != self.found)

    def leads(self) -> list[Reason]:
        """For each line, how much more it gives to what was chosen than to its rival, the most
        first. Where the joint search overruled the weights, these are its lines."""
        sides: tuple[Sequence[Gap | JointPart], ...] = (), ()
        if self.contest and self.is_by_search:
            sides = self.contest.chosen, self.contest.rival
        elif self.chosen and self.rival:
            sides = self.chosen.gaps, self.rival.gaps
        rules, leads = dict[int, Rule](), defaultdict[int, float](float)
        for sign, side in zip((1, -1), sides, strict=True):
            for part in side:
                for rule, weight, _ in part.reasons:
                    rules[key := id(rule)] = rule  # a rule is slow to hash
                    leads[key] += sign * weight
        keys = sorted(leads, key=leads.__getitem__, reverse=True)
        return [Reason(rules[key], lead) for key in keys if (lead := round(leads[key], 6))]

    def grounds(self, most: int = 3, *, against: bool = False) -> list[Ground]:
        """The lines that do most for the decision, or `against` it, in plain words and with the
        list entries that they used. There are none where the weights did not decide."""
        leads = [] if self.remark else self.leads()
        strongest = leads[::-1][:most] if against else leads[:most]
        return [self._ground(rule, lead) for rule, lead, _ in strongest if (lead < 0) == against]

    def _ground(self, rule: Rule, lead: float) -> Ground:
        if rule.is_joint or not (self.chosen and self.rival):
            return Ground(rule, lead, describe(rule), [])
        # A match that counts the same in both readings has no part in the lead.
        ours, theirs = (
            {
                (gap.position, gap.span_end * rule.whole, reason.step, reason.weight): (reason, gap)
                for gap in reading.gaps
                for reason in gap.reasons
                if reason.rule is rule
            }
            for reading in (self.chosen, self.rival)
        )
        matches = [(ours | theirs)[key] for key in sorted(ours.keys() ^ theirs.keys())]
        lookup = self.chosen.lookup
        uses = {use: None for match in matches for use in lookup.uses(*match)}
        return Ground(rule, lead, lookup.gloss(rule), list(uses))

    @property
    def margin(self) -> float:
        """By how much the chosen reading beats its rival."""
        return round(self.chosen.score - self.rival.score, 6) if self.chosen and self.rival else 0.0
