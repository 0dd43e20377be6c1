"""How a book is to run, where that is not simply as it was mined."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from patternner.book.contents import Book
from patternner.formats.tables.facts import Fact
from patternner.rules.grammar import Grammar
from patternner.rules.layers import ENTITIES
from patternner.settings import Settings


@dataclass(frozen=True)
class Variant:
    grammar: Grammar | None = None
    """An unweighed one, in front of the book."""
    renames: Mapping[str, str] = field(default_factory=dict)
    given_entities: bool = False
    facts: Sequence[Fact] = ()
    """Beside the book's own."""
    fact_score: float | None = None

    def applied(self, book: Book) -> Book:
        if self.given_entities:
            rules = [rule for rule in book.rules if rule.layer != ENTITIES]
            book = replace(book, rules=rules, grammar=self.in_force(book.grammar))
        if self.facts:
            book = replace(book, facts=list(dict.fromkeys([*book.facts, *self.facts])))
        return replace(book, settings=self.settings(book.settings))

    def settings(self, own: Settings) -> Settings:
        return own if self.fact_score is None else replace(own, fact_score=self.fact_score)

    def in_force(self, grammar: Grammar | None) -> Grammar | None:
        return grammar.for_given_entities() if grammar and self.given_entities else grammar

    def in_plan(self) -> Iterator[str]:
        """All of it that is compiled, as text."""
        yield repr((self.given_entities, sorted(self.renames.items())))
        if self.grammar:
            yield repr((self.grammar.roots, list(self.grammar.sources)))
            yield from self.grammar.sources.values()
