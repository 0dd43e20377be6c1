"""Annotate documents with a book's plan: the entities, and then any relations and events."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from patternner.book.compiled.plan import Plan
from patternner.document import Document
from patternner.layers.entities.find import EntityFinder
from patternner.text.analysis import Analyser
from patternner.text.lexicon import Lexicon

if TYPE_CHECKING:  # a book of entities starts without the other layers' code
    from patternner.book.contents import Book
    from patternner.formats.tables.facts import Fact
    from patternner.layers.pipeline import Pipeline, Trace
    from patternner.names.step import NameStep


class Annotator:
    """Runs a plan."""

    def __init__(
        self, plan: Plan, analyser: Analyser, facts: Iterable[Fact], fact_score: float
    ) -> None:
        """Paths lead through the `facts`, and relations found with at least `fact_score`."""
        self.plan, self.analyser = plan, analyser
        self.entities = EntityFinder(
            plan.of_entities, Lexicon(plan.tables, analyser.language), analyser
        )
        self._facts, self._fact_score = facts, fact_score
        self.names: NameStep | None = None
        """Only for a book with verdicts on names, or with ids."""

    def use_names(self, names: NameStep) -> None:
        self.names, self.entities.extend = names, names.extend

    @classmethod
    def of(cls, book: Book) -> Annotator:
        """For a book just as it was mined."""
        from patternner.book.compiled.compiler import Compiler

        compiler = Compiler(book, None, {})
        return cls(compiler.plan(), compiler.analyser, book.facts, book.settings.fact_score)

    def annotate(self, documents: Sequence[Document], min_score: float = 0.0) -> list[Document]:
        """What the documents already have stays."""
        if not self.plan.has_layers:
            return self.entities.annotate(documents, min_score)
        return self._pipeline.run(documents, min_score, traced=False).documents

    def trace(self, documents: Sequence[Document], min_score: float = 0.0) -> Trace:
        """Annotate, and keep all that explanations need."""
        return self._pipeline.run(documents, min_score, traced=True)

    @cached_property
    def _pipeline(self) -> Pipeline:
        from patternner.layers.pipeline import Pipeline

        return Pipeline(self.plan.layers, self.entities, self._facts, self._fact_score)
