"""The layer of relations: a type, or none, for each ordered pair of entities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Document, Relation
from patternner.layers.context import LayerContext
from patternner.layers.findings import Finding
from patternner.layers.gold import AnnotatedBatch, GoldLevel, LayerGold, number_types
from patternner.layers.layer import Layer
from patternner.layers.plan import LayerRules
from patternner.layers.relations.find import Answers, new_relations, score_pairs
from patternner.layers.relations.pairs import EntityPairs
from patternner.layers.relations.subjects import learn_subjects
from patternner.layers.signatures import EVERY_PAIR, Scope, admits, signature, signatures_in
from patternner.layers.why_not import NOT_ENTITIES, REVERSED, AnnotatedText, Obstacle, Standing
from patternner.rules.columns import Links
from patternner.rules.layers import RELATIONS

WRONG_TYPES = "The corpus never had it between entities of these types, so it is not tried."


class Relations(Layer):
    name = RELATIONS

    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        """A pair has a frame if entities of the same two types are ever related."""
        documents, subjects = corpus.documents, corpus.subjects
        if subjects is None:
            subjects = learn_subjects(documents, corpus.batch)
        entity_pairs = EntityPairs.of(corpus.batch, documents, subjects)
        pairs = entity_pairs.candidates()
        if corpus.signature:
            pairs = pairs.take(admits([corpus.signature], pairs.mentions.types)[pairs.signatures()])
        relations = {
            (number, relation.head, relation.tail): relation.type
            for number, document in enumerate(documents)
            for relation in reversed(document.relations)  # so that a pair's first one stays
        }
        names = [relations.get(key, "") for key in pairs.keys()]  # noqa: SIM118
        states = number_types(filter(None, names))
        state = ints([states.get(name, 0) for name in names])
        if not corpus.signature:
            signatures = pairs.signatures()
            kept = np.isin(signatures, signatures[state > 0])
            pairs, state = pairs.take(kept), state[kept]
        related = ints(np.flatnonzero(state))
        level = GoldLevel(Spans(related + 1, related + 2, state[related]), Links(list(states)))
        frames = entity_pairs.frames(pairs, corpus.paths)
        return LayerGold(self.name, frames, [level] if states else [])

    def summarise(self, corpus: AnnotatedBatch, counts: Mapping[str, int]) -> dict[str, Any]:
        seen = sorted(
            {
                (name, document.entities[head].type, document.entities[tail].type)
                for document in corpus.documents
                for name, head, tail, *_ in document.relations
            }
        )
        return {
            "signatures": {
                wanted: [[head, tail] for name, head, tail in seen if name == wanted]
                for wanted in counts
            },
            "subjects": learn_subjects(corpus.documents, corpus.batch) if counts else {},
            "mutual": _mutual_relations(corpus.documents),
        }

    def scope(self, rules: LayerRules) -> Scope:
        """A relation is tried on the corpus's pairs, and on those that a person's rules for it
        name. One that has neither is tried on every pair."""
        mined = rules.summary.signatures
        known = {name: {(head, tail) for head, tail in pairs} for name, pairs in mined.items()}
        for rule in rules.by_hand:
            if rule.layer == self.name and (rule.marker_weight or 0) > 0:
                name, named = rule.marks[0].marker.type, signature(rule)
                if all(named) or name not in mined:
                    known.setdefault(name, set()).add(named)
        names = {rule.marks[0].marker.type for rule in rules.weighted if rule.layer == self.name}
        return Scope(
            {name: sorted(known.get(name) or [EVERY_PAIR]) for name in sorted(names)},
            signatures_in(rules.retyped, self.name),
        )

    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        """A pair that the input relates, either way round, gets no new relation."""
        found = self.find(context.as_mined(documents), context)
        return list(map(with_relations, documents, map(context.above_minimum, found)))

    def find(self, documents: Sequence[Document], context: LayerContext) -> list[list[Relation]]:
        """The new relations of each document, whatever they score."""
        entity_pairs = EntityPairs.of(context.batch, documents, context.plan.subjects)
        return new_relations(self.answers(entity_pairs, context), documents, context.plan.mutual)

    def answers(self, entity_pairs: EntityPairs, context: LayerContext) -> Answers:
        """The relation of each ordered pair that has one, each judged by itself."""
        answers: Answers = {}
        for scored in score_pairs(entity_pairs, entity_pairs.candidates(), context):
            answers |= scored.answers()
        return answers

    def why_impossible(self, claim: Finding, text: AnnotatedText) -> str:
        return text.too_far_apart(claim) if text.has_anchors(claim) else NOT_ENTITIES

    def competitors(self, claim: Finding, text: AnnotatedText) -> list[Finding]:
        """A pair has one relation, and none if the input relates it the other way."""
        return [*text.at(claim), *filter(text.was_given, _reversed(claim, text))]

    def why_not(self, claim: Finding, standing: Standing, text: AnnotatedText) -> Obstacle | None:
        names = text.plan.weighed(self.name)
        if standing == Standing.UNTRIED and any(claim.type in ("", name) for name in names):
            return Obstacle(WRONG_TYPES)
        if standing == Standing.CHOSEN and (rivals := _reversed(claim, text)):
            score = rivals[0].score
            if score is None or score >= (claim.score or 0):
                return Obstacle(REVERSED, rivals[0])
        return None


def _reversed(link: Finding, text: AnnotatedText) -> list[Finding]:
    """The relations that run from a pair's tail to its head."""
    return text.at(link._replace(anchors=link.anchors[::-1]))


def with_relations(document: Document, new: Sequence[Relation]) -> Document:
    return replace(document, relations=(*document.relations, *new)) if new else document


def _mutual_relations(documents: Sequence[Document]) -> list[str]:
    """The types of which a quarter or more have another relation that runs the other way."""
    total, answered = Counter[str](), Counter[str]()
    for document in documents:
        pairs = {(relation.head, relation.tail) for relation in document.relations}
        for name, head, tail, *_ in document.relations:
            total[name] += 1
            answered[name] += (tail, head) in pairs
    return sorted(name for name in total if 4 * answered[name] >= total[name])
