"""The rule book, as programs use it."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.facts import Facts, known_facts
from patternner.model import store
from patternner.model.book import Book, Summary
from patternner.model.lookup import foreign_types
from patternner.resources import BOOKS, PACKS
from patternner.rules.grammar import Grammar
from patternner.rules.grammar_files import declared_language, read_grammar
from patternner.rules.rule import ENTITIES, RELATIONS, Rule
from patternner.settings import Settings
from patternner.tasks.entities.find_entities import EntityFinder
from patternner.tasks.entities.stored_book import StoredBook
from patternner.text.language import language_code

if TYPE_CHECKING:
    from patternner.tasks.explaining.explain import Account
    from patternner.tasks.explaining.explainer import Explainer
    from patternner.tasks.find_layers import LayerFinder

# Large enough that each distinct word is looked at seldom, small enough to keep memory flat.
BATCH_CHARACTERS = 1_000_000


class RuleBook:
    """Finds entities, relations and events. Get one from `mine` or `load`."""

    def __init__(
        self,
        book: Book | StoredBook,
        grammar: Grammar | None = None,
        renames: Mapping[str, str] | None = None,
    ) -> None:
        self._book, self.grammar, self.renames = book, grammar, dict(renames or {})

    @property
    def contents(self) -> Book:
        return self._book.contents if isinstance(self._book, StoredBook) else self._book

    @property
    def _as_stored(self) -> StoredBook | None:
        is_changed = self.grammar or self.renames
        return self._book if isinstance(self._book, StoredBook) and not is_changed else None

    def __getstate__(self) -> tuple[Book, Grammar | None, dict[str, str]]:
        """Each process compiles its own."""
        return self.contents, self.grammar, self.renames

    def __setstate__(self, state: tuple[Book, Grammar | None, dict[str, str]]) -> None:
        self._book, self.grammar, self.renames = state

    @property
    def language(self) -> str:
        return self._book.language

    @property
    def rules(self) -> Sequence[Rule]:
        return self.contents.rules

    @property
    def summary(self) -> Summary:
        return self._book.summary

    @property
    def settings(self) -> Settings:
        return self._book.settings

    @property
    def entity_types(self) -> set[str]:
        """Those that were learned or that a grammar in front marks, before any is `renamed`."""
        return {*self.summary.entities, *(self.grammar.types if self.grammar else ())} - {""}

    @cached_property
    def finder(self) -> EntityFinder:
        if stored := self._as_stored:
            return stored.finder()
        return EntityFinder(self.contents, self.grammar, self.renames)

    @cached_property
    def layers(self) -> "LayerFinder | None":
        """What finds relations and events, if the book or a grammar has rules for them."""
        if (stored := self._as_stored) and not stored.has_layers:
            return None
        book = self.contents
        if not (book.summary.layers or book.verdicts or book.grammar or self.grammar):
            return None
        from patternner.tasks.find_layers import LayerFinder

        finder = LayerFinder(book, self.grammar, self.renames, self.finder.analyser)
        return finder if finder.layers else None

    @cached_property
    def explainer(self) -> "Explainer":
        from patternner.tasks.explaining.explainer import Explainer

        return Explainer(self.finder, self.layers)

    def explain(self, text: str | Document, *, min_score: float = 0.0) -> "Account":
        """Annotate one text, and keep what is needed to say why."""
        from patternner.tasks.explaining.explain import Account

        return Account(self.explainer, Document(text) if isinstance(text, str) else text, min_score)

    def __call__(self, text: str | Document, *, min_score: float = 0.0) -> Document:
        """Annotate one text. Entities that a document already has stay."""
        return self._annotate([Document(text) if isinstance(text, str) else text], min_score)[0]

    def pipe(
        self,
        texts: Iterable[str | Document],
        *,
        min_score: float = 0.0,
        jobs: int = 1,
        on_error: Callable[[PatternnerError], None] | None = None,
    ) -> Iterator[Document]:
        """Annotate many texts, in order. This is much faster than a call for each.

        Each of several `jobs` is a process. With `on_error`, a document that cannot be annotated,
        or that kills its process, is reported to it and left out.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call the book: book(text)")
        documents = (Document(text) if isinstance(text, str) else text for text in texts)
        if jobs > 1 or on_error:
            from patternner.piping import piped

            yield from piped(self, batches(documents), min_score, jobs, on_error)
        else:
            for batch in batches(documents):
                yield from self._annotate(batch, min_score)

    def _annotate(self, batch: Sequence[Document], min_score: float) -> list[Document]:
        if not self.layers:
            return self.finder.annotate(batch, min_score)
        return self.layers.annotate(self.finder, batch, min_score)[0]

    def predict(
        self, gold: Iterable[Document], *, min_score: float = 0.0, given_entities: bool = False
    ) -> list[Document]:
        """Annotate documents as if they had no annotation. With `given_entities`, they keep
        their entities and get no others."""
        if not given_entities:
            return list(self.pipe(map(unannotated, gold), min_score=min_score))
        given = (replace(document, relations=(), events=()) for document in gold)
        return list(self.for_given_entities().pipe(given, min_score=min_score))

    def for_given_entities(self) -> "RuleBook":
        """The book without its rules for entities, to relate only those that the input has."""
        book = self.contents
        rules = [rule for rule in book.rules if rule.layer != ENTITIES]
        own, other = (
            grammar and grammar.for_given_entities() for grammar in (book.grammar, self.grammar)
        )
        return RuleBook(replace(book, rules=rules, grammar=own), other, self.renames)

    def with_grammar(self, *paths: Path | str) -> "RuleBook":
        """The book behind an unweighed grammar, which keeps its entities; the book fills in."""
        earlier, book = self.grammar.roots if self.grammar else [], self.contents
        grammar = read_grammar([*earlier, *paths], book.language, book.lists, book.classes)
        warn_of([*grammar.warnings, *foreign_types(grammar, book)])
        return RuleBook(book, grammar, self.renames)

    def with_facts(
        self, facts: Facts | None = None, *, fact_score: float | None = None
    ) -> "RuleBook":
        """The book with more known facts for its paths, or with another `Settings.fact_score`."""
        if facts is None and fact_score is None:
            return self
        book = self.contents
        from patternner.tasks.frames.fact_graph import respelled

        if not (self.layers and self.layers.has_paths):
            raise PatternnerError(
                "no rule here follows a path, so facts would change nothing. Mine with --paths."
            )
        if fact_score is not None:
            book = replace(book, settings=replace(book.settings, fact_score=fact_score))
        more = known_facts(facts or (), book.language)
        known = dict.fromkeys(
            [*book.facts, *respelled(more, book.summary.layers.get(RELATIONS, ()))]
        )
        return RuleBook(replace(book, facts=list(known)), self.grammar, self.renames)

    def reviewed(self, book: Book) -> "RuleBook":
        """The same book under other verdicts. What is compiled stays, if the rules do."""
        later = RuleBook(book, self.grammar, self.renames)
        if book.rules == self.rules:
            later.__dict__ = self.__dict__ | later.__dict__
        return later

    def renamed(self, types: Mapping[str, str]) -> "RuleBook":
        """The book with other names for its types and its grammars'. The empty name drops one."""
        earlier = {old: types.get(new, new) for old, new in self.renames.items()}
        return RuleBook(self.contents, self.grammar, {**types, **earlier})

    def save(self, folder: Path | str) -> None:
        """Write the book. It replaces only a book for the same job, whose verdicts it has."""
        if self.grammar or self.renames:
            raise PatternnerError("a grammar or new type names are saved only if given to `mine`.")
        store.save(self.contents, Path(folder))

    def _repr_html_(self) -> str:
        from patternner.render.notebook import show_rules

        return show_rules(repr(self).strip("<>"), self.rules)

    def __repr__(self) -> str:
        types = ", ".join(sorted(self.summary.types))
        return f"<RuleBook {self.language}: {len(self.rules):,} lines for {types}>"


def load(book: Path | str) -> RuleBook:
    """Open the rule book in a folder, or the one that ships for a language: `load("en")`."""
    folder = Path(book)
    if (
        isinstance(book, str)
        and book in shipped_languages()
        and not (folder / store.MANIFEST).exists()
    ):
        folder = BOOKS / book
    stored = StoredBook(folder)
    warn_of(stored.warnings)
    return RuleBook(stored)


def load_grammar(*paths: Path | str, language: str | None = None) -> RuleBook:
    """A grammar that runs alone. It needs a `language` unless it has a line that names one."""
    if not (language := language or declared_language(paths)):
        raise PatternnerError(
            "name the grammar's language, or start it with a line such as: language en"
        )
    language = language_code(language)
    nothing = Summary("", 0, 0, 0, {}, 0, 0, 0)
    return RuleBook(Book(language, Settings(), nothing, [], PACKS / language)).with_grammar(*paths)


def shipped_languages() -> list[str]:
    return sorted(
        pack.name for pack in PACKS.iterdir() if (BOOKS / pack.name / store.MANIFEST).exists()
    )


def warn_of(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def unannotated(document: Document) -> Document:
    return replace(document, entities=(), relations=(), events=())


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 20  # empty texts must fill a batch too
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
