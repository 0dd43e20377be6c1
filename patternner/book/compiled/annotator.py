"""Run a plan: the entities, then the relations and events that follow from them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from patternner.book.compiled.plan import Compiler, Plan
from patternner.book.contents import Book
from patternner.document import Document
from patternner.formats.tables.facts import Fact
from patternner.layers.context import LayerContext
from patternner.layers.entities.find import Draft, EntityFinder
from patternner.layers.find_layers import LayerFinder
from patternner.layers.joint.search import JointSearch
from patternner.rules.layers import RELATIONS
from patternner.text.analysis import Analyser
from patternner.text.lexicon import Lexicon


class Trace(NamedTuple):
    """Annotated documents, and how they came about."""

    documents: list[Document]
    scene: LayerContext
    search: JointSearch | None

    @property
    def draft(self) -> Draft:
        return self.scene.draft


class Annotator:
    def __init__(
        self, plan: Plan, analyser: Analyser, facts: Iterable[Fact], fact_score: float
    ) -> None:
        """Paths lead through the `facts`, and through the relations found from `fact_score` on."""
        self.plan, self.analyser = plan, analyser
        lexicon = Lexicon(plan.tables, analyser.language)
        self.entities = EntityFinder(plan.entities, lexicon, analyser)
        self._layers = LayerFinder(analyser.conventions, facts, fact_score)

    @classmethod
    def of(cls, book: Book) -> "Annotator":
        compiler = Compiler(book, None, {})
        return cls(compiler.plan(), compiler.analyser, book.facts, book.settings.fact_score)

    def annotate(self, documents: Sequence[Document], min_score: float = 0.0) -> list[Document]:
        """What the documents already have stays."""
        if not self.plan.layers.present:
            return self.entities.annotate(documents, min_score)
        return self.trace(documents, min_score, keep_steps=False).documents

    def trace(
        self, documents: Sequence[Document], min_score: float = 0.0, *, keep_steps: bool = True
    ) -> Trace:
        plan, draft, search = self.plan.layers, self.entities.draft(documents), None
        scene = LayerContext(plan, draft, traced=keep_steps)
        # A path is looked up by its entities' names, so they must be found first.
        if plan.joint and RELATIONS in plan.present and not plan.has_paths:
            search = JointSearch(scene, self.plan.entities)
            draft = self.entities.redrafted(draft, *search.entities())
            scene = LayerContext(plan, draft, traced=True) if keep_steps else scene
        found = self.entities.finished(draft, min_score)
        settled = search.settled() if search else None
        return Trace(self._layers.annotate(found, scene, min_score, settled), scene, search)
