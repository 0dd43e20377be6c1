"""Relations, for a book whose rules follow paths through known facts."""

from collections.abc import Iterable, Sequence

from patternner.document import Document, Relation
from patternner.formats.tables.facts import Fact
from patternner.layers.context import LayerContext
from patternner.layers.paths.fact_graph import FactGraph
from patternner.layers.paths.items import Paths
from patternner.layers.relations.layer import Relations, with_relations


class RelationsWithPaths(Relations):
    """It makes two passes. What the first finds with at least `fact_score` is a fact for the
    second."""

    def __init__(self, facts: Iterable[Fact], fact_score: float) -> None:
        self._facts, self._fact_score = FactGraph(facts), fact_score

    def find(self, documents: Sequence[Document], context: LayerContext) -> list[list[Relation]]:
        context.paths = Paths(self._facts, documents)
        related = list(map(with_relations, documents, super().find(documents, context)))
        context.clear_trace()  # only the second pass decides, so only it is explained
        context.paths = Paths(self._facts, related, self._fact_score)
        return super().find(documents, context)
