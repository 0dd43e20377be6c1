"""A book and its grammars compile to a plan: plain data, which the cache can keep."""

from collections.abc import Mapping
from typing import NamedTuple

from patternner.book.contents import Book
from patternner.layers.entities.plan import EntityPlan, EntityRules
from patternner.layers.layer_plan import LayerPlan, LayerRules
from patternner.rules.grammar import Grammar
from patternner.text.analysis import Analyser
from patternner.text.cells import require_read
from patternner.text.itemise import needs_tags
from patternner.text.lexicon import TableBuilder, Tables


class Plan(NamedTuple):
    tables: Tables
    """For the one lexicon that every layer reads."""
    entities: EntityPlan
    layers: LayerPlan


class Compiler:
    """It keeps the rules apart, as explanations need them. A plan has only their sums."""

    def __init__(self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str]) -> None:
        self._book, self.analyser = book, Analyser(book.language, book.pack, book.settings)
        tokeniser = self.analyser.splitter.tokeniser
        self.entities = EntityRules(book, unweighed, renames, tokeniser)
        self.layers = LayerRules(book, unweighed, renames, tokeniser)

    def plan(self) -> Plan:
        builder, settings = TableBuilder(), self._book.settings
        vocabularies = [*self.entities.vocabularies, *self.layers.vocabularies]
        wants_tags = bool(self.layers.joint) or any(map(needs_tags, vocabularies))
        tagger = self.analyser.tagger if wants_tags and not settings.given_tags else None
        entities, layers = self.entities.plan(builder, tagger), self.layers.plan(builder)
        tables = builder.finish(self._book.classes, self._book.lists)
        require_read(tables.items, settings)
        return Plan(tables, entities, layers)
