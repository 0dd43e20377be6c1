"""Run a book's layers in turn, each on the documents as the one before left them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from patternner.document import Document
from patternner.formats.tables.facts import Fact
from patternner.layers.context import LayerContext
from patternner.layers.entities.find import EntityFinder
from patternner.layers.plan import LayerPlan
from patternner.layers.table import LAYERS

if TYPE_CHECKING:  # most books never need this module
    from patternner.layers.joint.search import JointSearch


class Trace(NamedTuple):
    """Annotated documents, and how they came about."""

    documents: list[Document]
    context: LayerContext
    search: "JointSearch | None"


class Pipeline:
    """The layers that a plan has rules for. Paths and the joint search each put their own object
    in the place of the plain one for relations."""

    def __init__(
        self, plan: LayerPlan, finder: EntityFinder, facts: Iterable[Fact], fact_score: float
    ) -> None:
        self._plan, self._finder = plan, finder
        self._layers = {
            layer.name: layer
            for layer in LAYERS
            if layer.name in plan.present or not layer.spec.in_frames
        }
        if plan.has_paths:
            from patternner.layers.paths.layer import RelationsWithPaths

            self._layers[RelationsWithPaths.name] = RelationsWithPaths(facts, fact_score)

    def run(self, documents: Sequence[Document], min_score: float, *, traced: bool) -> Trace:
        """Only a run that is `traced` keeps what explanations need."""
        context = LayerContext(self._plan, self._finder, documents, min_score, traced=traced)
        layers, search = self._layers, None
        if self._plan.searches_jointly:
            from patternner.layers.joint.layer import JointRelations
            from patternner.layers.joint.search import JointSearch

            search = JointSearch(context)
            context = context.with_draft(search.chosen_draft())
            layers = layers | {JointRelations.name: JointRelations(search)}
        annotated = list(documents)
        for layer in layers.values():
            annotated = layer.annotate(annotated, context)
        return Trace(annotated, context, search)
