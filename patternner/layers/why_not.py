"""What a layer works with when it is asked why a text lacks some finding.

`patternner.explain` asks the input, the grammars and the weights. A layer adds the obstacles that
only it knows of, in its methods `why_impossible`, `competitors` and `why_not`.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity, Span
from patternner.layers.context import LayerContext
from patternner.layers.findings import Anchors, Finding, findings_of
from patternner.layers.relations.pairs import FURTHEST, MOST_BETWEEN, EntityPairs

OFF_TOKENS = "It does not start and end where tokens do."
OVER_THE_END = "It runs over the end of a sentence."
ELSEWHERE = "It is not in the sentence of its trigger, or of its pair."
NOT_ENTITIES = "Its head or its tail is not among the entities that were found."
TOO_FAR = f"Its entities are more than {FURTHEST} tokens or {MOST_BETWEEN} entities apart."
APART = "Its entities are in different sentences."
REVERSED = "It gives way to a relation that runs the other way."
TOO_LOW = "It was found, but scores below the minimum."


class Standing(IntEnum):
    """How far a missing finding got with the weights."""

    UNTRIED = auto()
    """They were not asked about its anchors."""
    OUTSIDE = auto()
    """Its words or its type are not among those that they read."""
    BARRED = auto()
    """No reading can have it."""
    BEATEN = auto()
    """Another reading scores more."""
    CHOSEN = auto()
    """They chose it, and it was dropped afterwards."""


class Obstacle(NamedTuple):
    """Why a finding is missing, in a sentence, and what stood in its way."""

    remark: str
    instead: Finding | None = None


class AnnotatedText:
    """One document as a book annotated it, with its findings and its tokens indexed."""

    def __init__(self, given: Document, document: Document, context: LayerContext) -> None:
        """`given` is the document as it was before."""
        self.document, self.findings = document, list(findings_of(document))
        self.plan, self.batch, self.min_score = context.plan, context.batch, context.min_score
        self._given = {finding.bare for finding in findings_of(given)}
        self._by_place = defaultdict[Finding, list[Finding]](list)
        for finding in self.findings:
            self._by_place[finding.untyped].append(finding)
        tokens = np.flatnonzero(self.batch.words)
        self._tokens = tokens.tolist()
        self._starts = self.batch.starts[tokens].tolist()
        self._ends = self.batch.ends[tokens].tolist()

    def was_given(self, finding: Finding) -> bool:
        return finding.bare in self._given

    def at(self, claim: Finding) -> list[Finding]:
        """What the document has at the same place, of any type."""
        return self._by_place.get(claim.untyped, [])

    def overlapping(self, claim: Finding) -> list[Finding]:
        """What the document has over some of the same words, in the same frame."""
        return [
            finding
            for finding in self.findings
            if (finding.layer, finding.anchors) == (claim.layer, claim.anchors)
            and max(finding.start, claim.start) < min(finding.end, claim.end)
        ]

    def has_anchors(self, claim: Finding) -> bool:
        """Whether its pair or its trigger was found."""
        anchors = (Finding(*anchor[:3], claim.spec.anchor_layer) for anchor in claim.anchors)
        return all(anchor.type in (found.type for found in self.at(anchor)) for anchor in anchors)

    def positions(self, span: Finding | Entity | Span) -> tuple[int, int]:
        """The positions in the batch of the tokens that a span touches; (0, 0) if it has none."""
        first, past = bisect_right(self._ends, span.start), bisect_left(self._starts, span.end)
        return (self._tokens[first], self._tokens[past - 1] + 1) if first < past else (0, 0)

    def in_one_sentence(self, *spans: Finding | Entity | Span) -> bool:
        ends = [position for span in spans for position in self.positions(span)]
        return len(set(np.searchsorted(self.batch.edges, ends).tolist())) == 1

    def as_framed(self, finding: Finding) -> Finding:
        """A finding as frames have it: with no score, with anchors of whole tokens, and with the
        names that entities were mined under."""
        spec, as_mined = finding.spec, self.plan.as_mined
        if not spec.in_frames:
            return Finding(finding.start, finding.end, as_mined.get(finding.type, finding.type))
        names = as_mined if spec.is_paired else {}
        anchors = tuple(
            Entity(*(self._whole_tokens(anchor) or anchor[:2]), names.get(anchor.type, anchor.type))
            for anchor in finding.anchors
        )
        if spec.is_link:
            return Finding.link(finding.type, anchors)
        return finding.bare._replace(anchors=anchors)

    @cached_property
    def near_pairs(self) -> dict[Anchors, tuple[int, int]]:
        """The pairs that can have a frame, with their numbers among the entities."""
        entities = [Entity(*entity[:3]) for entity in self.document.entities]
        as_mined = self.document.renamed(self.plan.as_mined)
        pairs = EntityPairs.of(self.batch, [as_mined], self.plan.subjects).candidates()
        return {(entities[head], entities[tail]): (head, tail) for _, head, tail in pairs.keys()}  # noqa: SIM118

    # Each of these gives a remark on what is wrong with a claim, or the empty string.

    def off_tokens(self, claim: Finding) -> str:
        return "" if self._whole_tokens(claim) == claim[:2] else OFF_TOKENS

    def off_sentence(self, claim: Finding) -> str:
        if self.in_one_sentence(claim, *claim.anchors[-1:]):
            return ""
        return ELSEWHERE if self.in_one_sentence(claim) else OVER_THE_END

    def too_far_apart(self, claim: Finding) -> str:
        if claim.anchors in self.near_pairs:
            return ""
        return TOO_FAR if self.in_one_sentence(*claim.anchors) else APART

    def _whole_tokens(self, span: Finding | Entity) -> tuple[int, int] | None:
        """The offsets of the tokens that a span touches, if it touches any."""
        first, past = self.positions(span)
        if first >= past:
            return None
        return int(self.batch.starts[first]), int(self.batch.ends[past - 1])
