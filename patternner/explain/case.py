"""One document, annotated with every step kept, and where in those steps a claim stands."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from patternner.document import Document, Entity, Span
from patternner.explain.contests import Contests
from patternner.explain.contrast import Place, Stage
from patternner.explain.explainer import Explainer
from patternner.explain.rulings import Proposals, Ruling, entity_ruling
from patternner.layers.findings import Anchors, Finding, findings_of
from patternner.layers.relations.pairs import EntityPairs
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, ENTITIES, RELATIONS


class Case:
    def __init__(self, explainer: Explainer, document: Document, min_score: float = 0.0) -> None:
        trace = explainer.annotator.trace([document], min_score)
        (self.document,), self.scene, search = trace
        self.plan, self.batch, self.min_score = self.scene.plan, self.scene.batch, min_score
        self.stages = explainer.stages(trace)
        self.contests = Contests(search, explainer.joint_lines) if search else None
        self.claims, self.given = (
            list(findings_of(self.document)),
            {c.bare for c in findings_of(document)},
        )
        self._explainer, self._matches = explainer, explainer.matches(self.scene.draft)
        self._by_place = defaultdict[Finding, list[Finding]](list)
        for claim in self.claims:
            self._by_place[claim.untyped].append(claim)
        tokens = np.flatnonzero(self.batch.words)
        self._tokens, self._starts, self._ends = (
            own.tolist() for own in (tokens, self.batch.starts[tokens], self.batch.ends[tokens])
        )

    def at(self, claim: Finding) -> list[Finding]:
        """What the document has at the same place, of any type."""
        return self._by_place.get(claim.untyped, [])

    def places(self, claim: Finding) -> Iterator[tuple[Stage, Place]]:
        anchors, (start, end) = self.seen(claim).anchors, self.positions(claim)
        for stage in self.stages:
            if stage.step.section.layer == claim.layer != RELATIONS:
                yield from ((stage, own) for own in stage.places(anchors, start, end, claim.type))

    def frames(self, claim: Finding) -> Iterator[tuple[Stage, int]]:
        """Those of its layer that are about its anchors."""
        anchors = self.seen(claim).anchors
        for stage in (own for own in self.stages if own.step.section.layer == claim.layer):
            if (frame := stage.framing.numbers.get(anchors)) is not None:
                yield stage, frame

    def ruling(self, claim: Finding) -> Ruling:
        if claim.layer == ENTITIES:
            return entity_ruling(self._matches, *self.positions(claim), claim.type)
        return self.proposals.ruling(self.seen(claim))

    def seen(self, claim: Finding) -> Finding:
        """As frames have it: on whole tokens, and with the names that entities were mined under."""
        names = self.plan.as_mined if claim.layer != ARGUMENTS else {}
        anchors = tuple(
            self.snapped(own)._replace(type=names.get(own.type, own.type)) for own in claim.anchors
        )
        if claim.layer == RELATIONS:
            return Finding.link(claim.type, anchors)
        return Finding(*claim[:4], anchors)

    def snapped(self, span: Entity) -> Entity:
        first, past = self.positions(span)
        if first >= past:
            return span
        return Entity(int(self.batch.starts[first]), int(self.batch.ends[past - 1]), span.type)

    def positions(self, span: Finding | Entity | Span) -> tuple[int, int]:
        first, past = bisect_right(self._ends, span.start), bisect_left(self._starts, span.end)
        return (self._tokens[first], self._tokens[past - 1] + 1) if first < past else (0, 0)

    def together(self, *spans: Finding | Entity | Span) -> bool:
        """Whether one sentence holds them all."""
        ends = [position for span in spans for position in self.positions(span)]
        return len(set(np.searchsorted(self.batch.edges, ends).tolist())) == 1

    @cached_property
    def proposals(self) -> Proposals:
        new = (own for own in self.claims if own.bare not in self.given)
        marked = (own for own in new if own.score is None or own.layer == DESCRIPTORS)
        rules = self._explainer.compiler.layers.unweighed
        return Proposals(self.scene, rules, set(map(self.seen, marked)))

    @cached_property
    def near_pairs(self) -> dict[Anchors, tuple[int, int]]:
        """Those that can have a frame, with their numbers among the entities."""
        entities = [Entity(*own[:3]) for own in self.document.entities]
        seen = self.document.renamed(self.plan.as_mined)
        pairs = EntityPairs.of(self.batch, [seen], self.plan.subjects).candidates().keys()
        return {(entities[head], entities[tail]): (head, tail) for _, head, tail in pairs}
