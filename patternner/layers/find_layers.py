"""Add relations and events to documents whose entities have been found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from patternner.document import Document, Relation
from patternner.formats.tables.facts import Fact
from patternner.layers.context import LayerContext
from patternner.layers.descriptors.find import described, find_descriptors
from patternner.layers.events.find import find_events
from patternner.layers.paths.fact_graph import FactGraph
from patternner.layers.paths.items import Paths
from patternner.layers.relations.find import Settled, find_relations
from patternner.rules.layers import DESCRIPTORS, RELATIONS, TRIGGERS
from patternner.text.pack import Conventions


class LayerFinder:
    def __init__(self, conventions: Conventions, facts: Iterable[Fact], fact_score: float) -> None:
        self._conventions, self._facts, self._fact_score = conventions, FactGraph(facts), fact_score

    def annotate(
        self,
        documents: Sequence[Document],
        scene: LayerContext,
        min_score: float,
        settled: Settled | None,
    ) -> list[Document]:
        """Relations and events that the documents already have stay."""

        def sure(found: Iterable[Relation]) -> list[Relation]:
            return [own for own in found if own.score is None or own.score >= min_score]

        plan, annotated = scene.plan, list(documents)
        seen = [own.renamed(plan.as_mined) for own in documents] if plan.as_mined else documents
        if RELATIONS in plan.present:
            for i, relations in enumerate(map(sure, self._relations(seen, scene, settled))):
                if relations:
                    annotated[i] = _related(annotated[i], relations)
        if DESCRIPTORS in plan.present:
            related = [
                replace(own, relations=done.relations) if done.relations else own
                for own, done in zip(seen, annotated, strict=True)
            ]
            for i, relations in enumerate(map(sure, find_descriptors(related, scene))):
                if relations:
                    annotated[i] = described(annotated[i], relations, self._conventions)
        if TRIGGERS in plan.present:
            for i, events in enumerate(find_events(seen, scene)):
                if events:
                    new = Document("", events=tuple(events)).above(min_score).events
                    annotated[i] = replace(annotated[i], events=(*annotated[i].events, *new))
        return annotated

    def _relations(
        self, documents: Sequence[Document], scene: LayerContext, settled: Settled | None
    ) -> list[list[Relation]]:
        """With paths there are two passes: what the first is sure of is a fact for the second."""
        if scene.plan.has_paths:
            scene.paths, steps = Paths(self._facts, documents), scene.steps
            scene.steps = None  # only the second pass decides, so only it is explained
            related = list(map(_related, documents, find_relations(documents, scene)))
            scene.paths, scene.steps = Paths(self._facts, related, self._fact_score), steps
        return find_relations(documents, scene, settled)


def _related(document: Document, more: Iterable[Relation]) -> Document:
    return replace(document, relations=(*document.relations, *more))
