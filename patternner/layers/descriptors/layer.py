"""The layer of descriptors: the words that state the relation of two entities, if any do.

Two entities have at most one descriptor, whichever is the head. Where a relation already holds
between them, it gives the direction and takes the descriptor.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from patternner.arrays.ragged import ints
from patternner.document import RELATED, Document, Entity, Relation, Span
from patternner.layers.context import LayerContext
from patternner.layers.descriptors.frames import descriptor_frames, spans_in_frames
from patternner.layers.findings import Finding
from patternner.layers.frames import PairKey
from patternner.layers.gold import AnnotatedBatch, GoldLevel, LayerGold
from patternner.layers.layer import Layer
from patternner.layers.marking import mark_spans
from patternner.layers.plan import LayerRules
from patternner.layers.relations.pairs import AT_ONCE, Candidates, EntityPairs
from patternner.layers.signatures import Scope, admits, signatures_in
from patternner.layers.why_not import NOT_ENTITIES, REVERSED, AnnotatedText, Obstacle, Standing
from patternner.rules.columns import OneSpan
from patternner.rules.layers import DESCRIPTOR, DESCRIPTORS
from patternner.text.pack import Conventions

WRONG_ORDER = "The corpus had no descriptor for these types in this order, so none is tried."


class Descriptors(Layer):
    name = DESCRIPTORS

    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        """A pair has a frame if a pair of the same types and order ever has a descriptor, unless
        the frame could not hold its own."""
        batch, entity_pairs = corpus.batch, EntityPairs.of(corpus.batch, corpus.documents)
        pairs = entity_pairs.candidates()
        start, end, is_described = _gold_descriptors(corpus, pairs)
        signatures, head_first = pairs.signatures(), pairs.head < pairs.tail
        kept = np.isin(signatures, signatures[is_described])
        if head_first[is_described].all():
            kept &= head_first
        frames = descriptor_frames(batch, entity_pairs, pairs.take(is_described))
        _, kept[is_described] = spans_in_frames(frames, start[is_described], end[is_described])
        frames = descriptor_frames(batch, entity_pairs, pairs.take(kept))
        spans, is_whole = spans_in_frames(frames, start[kept], end[kept])
        level = GoldLevel(spans.take(is_whole), OneSpan([DESCRIPTOR]))
        return LayerGold(self.name, frames, [level] if is_whole.any() else [])

    def summarise(self, corpus: AnnotatedBatch, counts: Mapping[str, int]) -> dict[str, Any]:
        if not counts:
            return {"described": []}
        pairs = [
            (document.entities[relation.head], document.entities[relation.tail])
            for document in corpus.documents
            for relation in document.relations
            if relation.descriptor
        ]
        signatures = sorted({(head.type, tail.type) for head, tail in pairs})
        return {
            "described": list(map(list, signatures)),
            "head_first": all(head.start < tail.start for head, tail in pairs),
        }

    def scope(self, rules: LayerRules) -> Scope:
        """The weights are tried on the corpus's pairs, and on those that a person's rules name."""
        mined = {(head, tail) for head, tail in rules.summary.described}
        by_hand = signatures_in(rules.by_hand, self.name)
        signatures = mined | {named for named in by_hand if all(named) or not mined}
        has_weights = any(rule.layer == self.name for rule in rules.weighted)
        return Scope(
            {DESCRIPTOR: sorted(signatures) if has_weights else []},
            signatures_in(rules.retyped, self.name),
            head_first=rules.summary.head_first and not by_hand,
        )

    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        entity_pairs = EntityPairs.of(context.batch, context.as_mined(documents))
        pairs, types = entity_pairs.candidates(), entity_pairs.mentions.types
        scope = context.plan.scopes[self.name]
        is_weighed = admits(scope.of_weights[DESCRIPTOR], types)[pairs.signatures()]
        if scope.head_first:
            is_weighed &= pairs.head < pairs.tail
        is_tried = is_weighed | admits(scope.of_grammar, types)[pairs.signatures()]
        tried = np.flatnonzero(is_tried & _may_be_described(pairs, documents))
        found: list[list[Relation]] = [[] for _ in documents]
        # Candidates come in twos, a pair and its reverse. AT_ONCE is even, so those stay together.
        chunks = np.split(tried, np.flatnonzero(np.diff(tried // AT_ONCE)) + 1)
        for chunk in filter(len, chunks):
            best = _best(entity_pairs, pairs.take(chunk), chunk // 2, is_weighed[chunk], context)
            for (number, head, tail), (start, end, _, score, _) in best:
                found[number].append(Relation(RELATED, head, tail, Span(start, end), score))
        conventions = context.finder.analyser.conventions
        return [
            _with_descriptors(document, relations, conventions) if relations else document
            for document, relations in zip(
                documents, map(context.above_minimum, found), strict=True
            )
        ]

    def why_impossible(self, claim: Finding, text: AnnotatedText) -> str:
        if not text.has_anchors(claim):
            return NOT_ENTITIES
        return text.off_tokens(claim) or text.too_far_apart(claim) or text.off_sentence(claim)

    def competitors(self, claim: Finding, text: AnnotatedText) -> list[Finding]:
        """Any descriptor of the same two entities, whichever is the head."""
        pair = set(claim.anchors)
        return [f for f in text.findings if f.layer == self.name and set(f.anchors) == pair]

    def why_not(self, claim: Finding, standing: Standing, text: AnnotatedText) -> Obstacle | None:
        if standing in (Standing.BARRED, Standing.BEATEN):
            return None
        for finding in text.findings:
            if finding.anchors == claim.anchors[::-1]:
                return Obstacle(REVERSED, finding)
        # The weights also read the pairs that only a grammar asks for, and are then ignored.
        is_ignored = standing == Standing.CHOSEN and not text.min_score
        if text.plan.weighed(self.name) and (standing == Standing.UNTRIED or is_ignored):
            return Obstacle(WRONG_ORDER)
        return None


def _gold_descriptors(
    corpus: AnnotatedBatch, pairs: Candidates
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair, where in the batch its first descriptor starts and ends, and if it has one."""
    spans: list[list[Entity]] = [[] for _ in corpus.documents]
    places: dict[PairKey, int] = {}
    for number, document in enumerate(corpus.documents):
        for _, head, tail, descriptor, _ in document.relations:
            if descriptor and (number, head, tail) not in places:
                places[number, head, tail] = len(places)
                spans[number].append(Entity(*descriptor, DESCRIPTOR))
    start, end = corpus.batch.locate(spans)
    place = ints([places.get(key, -1) for key in pairs.keys()])  # noqa: SIM118
    return np.append(start, 0)[place], np.append(end, 0)[place], place >= 0


def _may_be_described(pairs: Candidates, documents: Sequence[Document]) -> np.ndarray:
    """For each pair, whether it has no descriptor yet, nor a relation only the other way."""
    related, described = set[PairKey](), set[PairKey]()
    for number, document in enumerate(documents):
        for _, head, tail, descriptor, _ in document.relations:
            related.add((number, head, tail))
            if descriptor:
                described |= {(number, head, tail), (number, tail, head)}
    if not related:
        return np.ones(len(pairs.head), np.bool_)
    closed = described | ({(number, tail, head) for number, head, tail in related} - related)
    return np.array([key not in closed for key in pairs.keys()], np.bool_)  # noqa: SIM118


def _best(
    entity_pairs: EntityPairs,
    pairs: Candidates,
    groups: np.ndarray,
    is_weighed: np.ndarray,
    context: LayerContext,
) -> Iterator[tuple[PairKey, Entity]]:
    """The best descriptor in each group of pairs: a grammar's, or else the most probable."""
    frames = descriptor_frames(context.batch, entity_pairs, pairs)
    marked = mark_spans(DESCRIPTORS, frames, context, blocked=frames.is_anchor, groups=groups)
    marked = [found for found in marked if found.span.score is None or is_weighed[found.frame]]
    marked.sort(
        key=lambda found: (inf if found.span.score is None else found.span.score, -found.frame)
    )
    best = sorted({groups[found.frame]: found for found in marked}.values())  # the last stays
    keys = pairs.take(np.array([found.frame for found in best], int)).keys()
    return zip(keys, (found.span for found in best), strict=True)


def _with_descriptors(
    document: Document, found: Sequence[Relation], conventions: Conventions
) -> Document:
    """Each descriptor goes on its pair's relations. If there are none, it stands as a RELATED."""
    spans = {(new.head, new.tail): new.descriptor for new in found}
    related = {(old.head, old.tail) for old in document.relations}
    relations = [
        old._replace(descriptor=spans.get((old.head, old.tail), old.descriptor))
        for old in document.relations
    ]
    relations += [new for new in found if (new.head, new.tail) not in related]
    wordings = dict(document.wordings)
    for words in (document.words(span) for span in spans.values() if span):
        if (wording := conventions.expand_contraction(words)) != words:
            wordings[words] = wording
    return replace(document, relations=tuple(relations), wordings=wordings)
