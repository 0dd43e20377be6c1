"""The options that change how a book runs, without changing its files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from patternner.settings import Settings

if TYPE_CHECKING:
    from patternner.book.contents import Book
    from patternner.formats.register import RegisterEntry
    from patternner.formats.tables.facts import Fact
    from patternner.rules.grammar import Grammar


@dataclass(frozen=True)
class Variant:
    """With its defaults, a book runs as it was mined."""

    grammar: Grammar | None = None
    """An unweighed grammar in front of the book."""
    renames: Mapping[str, str] = field(default_factory=dict)
    given_entities: bool = False
    """Whether the input's entities are the only ones."""
    facts: Sequence[Fact] = ()
    """Known facts beside the book's own."""
    fact_score: float | None = None
    register: Sequence[RegisterEntry] = ()
    names: bool = True
    """Whether the book's verdicts on names hold, and its entities get ids."""

    def apply_to(self, book: Book) -> Book:
        if self.given_entities:
            rules = [rule for rule in book.rules if rule.spec.in_frames]
            book = replace(book, rules=rules, grammar=self.in_force(book.grammar))
        if self.facts:
            book = replace(book, facts=list(dict.fromkeys([*book.facts, *self.facts])))
        return replace(book, settings=self.settings(book.settings))

    def settings(self, mined: Settings) -> Settings:
        return mined if self.fact_score is None else replace(mined, fact_score=self.fact_score)

    def in_force(self, grammar: Grammar | None) -> Grammar | None:
        """The part of a grammar that runs."""
        return grammar.for_given_entities() if grammar and self.given_entities else grammar

    def plan_key(self) -> Iterator[str]:
        """All of the variant that changes a plan, as text by which the cache can name that plan."""
        yield repr((self.given_entities, sorted(self.renames.items())))
        if self.grammar:
            yield repr((self.grammar.roots, list(self.grammar.sources)))
            yield from self.grammar.sources.values()
