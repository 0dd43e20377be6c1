"""An explanation in words: what is said, in which order, and which lines are worth showing.

The terminal and the page print the same `Outline`, and differ only in how they lay it out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from patternner.document import Entity
from patternner.explain.explanation import (
    EntryUse,
    Explanation,
    Gap,
    Ground,
    JointComparison,
    Reading,
    Reason,
    total,
)
from patternner.layers.findings import Finding
from patternner.rules.rule import Marker, Rule

_CONTEXT = 18
"""Characters on each side of a gap."""

Phrase = Sequence[str | Finding | Marker]
"""Words, with the findings and markers among them that each printer lays out differently."""


class Statement(NamedTuple):
    """A sentence, and the rules of a grammar that it speaks of."""

    phrase: Phrase
    rules: Sequence[Rule] = ()


class WeightGroup(NamedTuple):
    """The weights that count at one gap, or for one part of a joint answer."""

    heading: Phrase
    """A pair has only one gap, which needs none."""
    score: float
    strongest: list[Reason]
    weaker: list[Reason]
    """These are shown as their sum."""
    is_repeat: bool = False
    """Whether the first side has the very same, so that the weights are not listed again."""

    @property
    def weaker_label(self) -> str:
        return f"{len(self.weaker):,} weaker lines"

    @property
    def weaker_score(self) -> float:
        return total(reason.weight for reason in self.weaker)


class Side(NamedTuple):
    """One of two answers, and the weights that add up to its score."""

    heading: Phrase
    score: float
    groups: list[WeightGroup]


class Grounds(NamedTuple):
    """The lines that do most for one answer."""

    heading: Phrase
    grounds: list[Ground]


Paragraph = Statement | Grounds | list[Side]
"""A list holds two sides, to be compared."""


class Outline(NamedTuple):
    heading: Phrase
    paragraphs: list[Paragraph]


REPEATED = "the same in both readings"


def outline(explanation: Explanation, text: str, most: int, top: int) -> Outline:
    """Word an explanation: first the `most` lines that speak for the decision, and then its sums,
    with the `top` strongest lines of each group."""
    claim = explanation.claim
    verdict = "Found: " if explanation.found else "Not found: "
    heading: Phrase = [verdict, claim, f" at {claim.start}:{claim.end}", _probability(claim)]
    return Outline(heading, list(_paragraphs(explanation, text, most, top)))


def figure(weight: float) -> str:
    """A weight with all its decimals, and at least three, so that the figures add up."""
    digits = f"{weight:+.6f}"
    return digits[:-3] + digits[-3:].rstrip("0")


def _paragraphs(explanation: Explanation, text: str, most: int, top: int) -> Iterator[Paragraph]:
    claim, found, chosen, rival, remark, rule, losers, instead, chains, joint = explanation
    if remark:
        yield Statement([remark], [rule] if rule else [])
    if instead:
        yield Statement(["Instead: ", instead, _probability(instead)])
    yield from _grounds(explanation, most)
    if joint and (joint.chosen or joint.rival):
        other = "the best answer without it" if found else "the best other answer"
        yield Statement([f"The joint search's answer {_lead(joint.margin)} {other}."])
        yield _joint_sides(joint, top)
    if joint and joint.remark:
        yield Statement([joint.remark])
    if chosen and rival:
        if joint:
            source = "pair's rules" if claim.anchors else "markers"
            yield Statement([f"By themselves, the {source} would decide as follows."])
        if explanation.weights_agree:
            title, other = "Runner-up", "the best reading without it"
        else:
            title, other = "With it" if found else "Asked for", "the best reading with it"
        yield Statement([f"The chosen reading {_lead(explanation.margin)} {other}."])
        yield [
            _side("Chosen", chosen, claim, [_gap(gap, text, top) for gap in chosen.gaps]),
            _side(title, rival, claim, [_gap(gap, text, top, chosen.gaps) for gap in rival.gaps]),
        ]
    for chain in chains:
        yield Statement(["Known: " + "; ".join(" → ".join(fact) for fact in chain)])
    if losers:
        yield Statement(["These rules of a grammar matched there too, and lost:"], losers)


def entry_sentences(uses: Sequence[EntryUse], text: str) -> list[str]:
    """Such as: “Ada” and “Quill” are in @name_word."""
    by_place = defaultdict[tuple[str, bool], dict[str, None]](dict)
    for start, end, name, entry in uses:
        words = " ".join(text[start:end].split())
        under = f" (as {entry})" if entry and " ".join(entry.split()) != words else ""
        by_place[name, entry is not None][f"“{words}”{under}"] = None
    return [
        f"{', '.join(others)} and {last} are {place}" if others else f"{last} is {place}"
        for (name, is_in), (*others, last) in by_place.items()
        for place in [f"{'in' if is_in else 'not in'} @{name}."]
    ]


def _grounds(explanation: Explanation, most: int) -> Iterator[Grounds]:
    """Those for the decision, and the strongest against it."""
    chosen, rival, joint = explanation.chosen, explanation.rival, explanation.contest
    ours: Phrase
    theirs: Phrase
    if joint and explanation.is_by_search:
        ours, theirs = ["the joint search's answer"], ["the other"]
    elif chosen and rival:
        ours, theirs = (
            _answer(reading, explanation.claim, other.entities)
            for reading, other in ((chosen, rival), (rival, chosen))
        )
    else:
        return
    if grounds := explanation.grounds(most):
        yield Grounds(["For ", *ours, ", rather than ", *theirs, ":"], grounds)
    if grounds := explanation.grounds((most + 2) // 3, against=True):
        yield Grounds(["For ", *theirs, ":"], grounds)


def _probability(finding: Finding) -> str:
    return "" if finding.score is None else f", probability {finding.score:.2f}"


def _lead(margin: float) -> str:
    return f"scores {figure(margin)[1:]} {'less' if margin < 0 else 'more'} than"


def _answer(reading: Reading, claim: Finding, but: Sequence[Entity] = ()) -> Phrase:
    """What a reading marks, `but` for some entities."""
    marked: list[str | Finding] = []
    for entity in reading.entities:
        marked += [] if entity in but else [", ", Finding(*entity[:3])]
    link_type = reading.link.type if reading.link else ""
    return marked[1:] or [link_type or f"no {claim.spec.noun}"]


def _side(title: str, reading: Reading, claim: Finding, groups: list[WeightGroup]) -> Side:
    return Side([f"{title}: ", *_answer(reading, claim)], reading.score, groups)


def _joint_sides(joint: JointComparison, top: int) -> list[Side]:
    sides = {"Only in the search's answer": joint.chosen, "Only in the other": joint.rival}
    return [
        Side(
            [title if parts else f"{title}: nothing"],
            total(part.score for part in parts),
            [_group([part.claim], part.score, part.reasons, top) for part in parts],
        )
        for title, parts in sides.items()
    ]


def _gap(gap: Gap, text: str, top: int, shown: Sequence[Gap] = ()) -> WeightGroup:
    """The weights at a gap, under its markers in their context."""
    start, end = max(gap.offset - _CONTEXT, 0), gap.offset + _CONTEXT
    before = re.sub(r"\s+", " ", text[start : gap.offset])
    after = re.sub(r"\s+", " ", text[gap.offset : end])
    # Whole words only, where the text has blanks.
    if start > 0:
        before = before.partition(" ")[2] or before
    if end < len(text):
        after = after.rpartition(" ")[0] or after
    heading: Phrase = []
    if gap.markers[0].kind != "link":
        heading = [f"{before.strip()} ".lstrip(), *gap.markers, f" {after.strip()}".rstrip()]
    is_repeat = any(gap[:3] == other[:3] for other in shown)
    return _group(heading, gap.score, gap.reasons, top)._replace(is_repeat=is_repeat)


def _group(heading: Phrase, score: float, reasons: list[Reason], top: int) -> WeightGroup:
    by_strength = sorted(reasons, key=lambda reason: -abs(reason.weight))
    # One line takes no more room than the sum that would stand for it.
    cut = top + 1 if len(reasons) == top + 1 else top
    strongest = sorted(by_strength[:cut], key=lambda reason: -reason.weight)
    return WeightGroup(heading, score, strongest, by_strength[cut:])
