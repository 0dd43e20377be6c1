"""`RuleBook`, with which programs annotate and explain, and the functions that open one."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from patternner.book.compiled.annotator import Annotator
from patternner.book.compiled.stored import StoredBook
from patternner.book.compiled.variant import Variant
from patternner.book.folder.manifest import MANIFEST
from patternner.document import Document, batches
from patternner.errors import Failure, PatternnerError
from patternner.files.resources import BOOKS, PACKS
from patternner.settings import Settings, renames_in_turn
from patternner.text.language import language_code, language_warning
from patternner.text.pack import Pack

if TYPE_CHECKING:  # imported on first use, so that annotating starts sooner
    from patternner.book.compiled.compiler import Compiler
    from patternner.book.contents import Book
    from patternner.explain.account import Account
    from patternner.explain.explainer import Explainer
    from patternner.formats.register import Register
    from patternner.formats.tables.facts import Facts
    from patternner.layers.summary import Summary
    from patternner.rules.grammar import Grammar
    from patternner.rules.rule import Rule

# Large enough that each distinct word is looked at seldom, small enough to keep memory flat.
LANGUAGE_CHECKS = 20
_COMPILED = {"_compiler", "annotator", "explainer"}
"""The cached properties that depend on the rules, and not on the verdicts."""


class RuleBook:
    """Finds entities, relations and events. Get one from `mine` or `load`."""

    def __init__(self, book: Book | StoredBook, variant: Variant | None = None) -> None:
        self._book, self._variant = book, variant or Variant()
        self.settings = self._variant.settings(book.settings)
        self.language_checks = LANGUAGE_CHECKS
        """How many more calls or batches are looked at for text in another language."""

    def __reduce__(self) -> tuple[type[RuleBook], tuple[Book | StoredBook, Variant]]:
        """A pickle has no plan. Each process compiles one, or finds it in the cache."""
        return RuleBook, (self._book, self._variant)

    @cached_property
    def contents(self) -> Book:
        book = self._book
        return self._variant.apply_to(book.contents if isinstance(book, StoredBook) else book)

    @cached_property
    def without_entries(self) -> Book:
        """The contents, for what needs no more of each word list than its first line."""
        book = self._book
        return self._variant.apply_to(
            book.without_entries if isinstance(book, StoredBook) else book
        )

    @property
    def _resources(self) -> Book:
        """The book's lists, classes, grammar and facts, without reading its rules."""
        book = self._book
        return self._variant.apply_to(book.without_rules if isinstance(book, StoredBook) else book)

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
    def grammar(self) -> Grammar | None:
        """The unweighed grammar that runs in front of the book."""
        return self._variant.in_force(self._variant.grammar)

    @property
    def fingerprint(self) -> str | None:
        """A digest of its files as they were loaded, verdicts included; None if it has none."""
        return self._book.fingerprint if isinstance(self._book, StoredBook) else None

    @property
    def renames(self) -> Mapping[str, str]:
        return self._variant.renames

    @property
    def entity_types(self) -> set[str]:
        """The types that were learned or that a grammar in front marks, before any renaming."""
        return {*self.summary.entities, *(self.grammar.whole().types if self.grammar else ())} - {
            ""
        }

    @property
    def named_types(self) -> set[str]:
        """The entity types, and those that the grammar's relations and events test."""
        if not self.grammar:
            return self.entity_types
        from patternner.rules.retyping import entity_types

        return self.entity_types | entity_types(self.grammar.later)

    @cached_property
    def _compiler(self) -> Compiler:
        from patternner.book.compiled.compiler import Compiler

        return Compiler(self.contents, self.grammar, self.renames)

    @cached_property
    def annotator(self) -> Annotator:
        if isinstance(book := self._book, StoredBook):
            # A grammar in front is likely to be edited again soon.
            variant, lasting = self._variant.plan_key(), not self.grammar
            plan = book.plan(lambda: self._compiler.plan(), variant, lasting=lasting)
            analyser = book.analyser
        else:
            plan, analyser = self._compiler.plan(), self._compiler.analyser
        facts = self._resources.facts if plan.has_paths else ()
        annotator = Annotator(plan, analyser, facts, self.settings.fact_score)
        if (grammar := self.grammar) and grammar.after_book:
            from patternner.layers.entities.after_book import AfterBook

            tokeniser, classes = analyser.splitter.tokeniser, self._resources.classes
            annotator.entities.after_book = AfterBook(grammar, tokeniser, classes, self.renames)
        if self._variant.names and (book.name_tables or self._variant.register):
            from patternner.names.step import NameStep

            annotator.use_names(NameStep(book.name_tables, self._variant, analyser.splitter))
        return annotator

    @cached_property
    def explainer(self) -> Explainer:
        from patternner.book.compiled.compiler import Compiler
        from patternner.explain.explainer import Explainer

        annotator, compiler = self.annotator, vars(self).get("_compiler")
        return Explainer(
            annotator, compiler or Compiler(self.without_entries, self.grammar, self.renames)
        )

    def explain(self, text: str | Document, *, min_score: float = 0.0) -> Account:
        """Annotate one text, and keep what is needed to say why."""
        from patternner.explain.account import Account

        document = Document(text) if isinstance(text, str) else text
        return Account(self.explainer, self._check_language([document])[0], min_score)

    def __call__(self, text: str | Document, *, min_score: float = 0.0) -> Document:
        """Annotate one text. Entities that a document already has stay."""
        document = Document(text) if isinstance(text, str) else text
        return self.annotator.annotate(self._check_language([document]), min_score)[0]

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
        checked = map(self._check_language, batches(documents))
        if jobs <= 1 and not on_error:
            for batch in checked:
                yield from self.annotator.annotate(batch, min_score)
            return
        with closing(_annotate_in_pool(self, checked, min_score, jobs)) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Document):
                    yield outcome
                elif on_error:
                    on_error(outcome)
                else:
                    raise outcome

    def _check_language(self, documents: list[Document]) -> list[Document]:
        if self.language_checks > 0:
            self.language_checks -= 1
            if warning := language_warning(documents, self.language):
                self.language_checks = 0
                warnings.warn(warning, stacklevel=3)
        return documents

    def predict(
        self, gold: Iterable[Document], *, min_score: float = 0.0, given_entities: bool = False
    ) -> list[Document]:
        """Annotate documents as if they had no annotation. With `given_entities`, they keep
        their entities and get no others."""
        if not given_entities:
            texts = (replace(document.unannotated(), refused=frozenset()) for document in gold)
            return list(self.pipe(texts, min_score=min_score))
        given = (replace(document, relations=(), events=()) for document in gold)
        return list(self.for_given_entities().pipe(given, min_score=min_score))

    def for_given_entities(self) -> RuleBook:
        """The book without its rules for entities, to relate only those that the input has."""
        return self if self._variant.given_entities else self._with(given_entities=True)

    def with_grammar(self, *paths: Path | str) -> RuleBook:
        """The book behind an unweighed grammar, which keeps its entities; the book fills in.
        Rules that test the book's entities run after it."""
        from patternner.book.rule_checks import foreign_types
        from patternner.rules.grammar import HIDDEN
        from patternner.rules.grammar_files import read_grammar

        earlier, book = self.grammar.roots if self.grammar else [], self._resources
        found = {*book.summary.entities, *(book.grammar.types if book.grammar else ())}
        found |= {self.renames.get(name, name) for name in found}
        types = {name for name in found if name[:1] not in ("", HIDDEN)}
        grammar = read_grammar(
            [*earlier, *paths],
            book.language,
            book.lists,
            book.classes,
            book_types=types,
            pack=book.pack,
        )
        warn_of([*grammar.warnings, *foreign_types(grammar, book, self.renames)])
        return self._with(grammar=grammar)

    def with_facts(
        self, facts: Facts | None = None, *, fact_score: float | None = None
    ) -> RuleBook:
        """The book with more known facts for its paths, or with another `Settings.fact_score`."""
        if facts is None and fact_score is None:
            return self
        if not self.annotator.plan.has_paths:
            raise PatternnerError(
                "no rule here follows a path, so facts would change nothing. Mine with --paths."
            )
        from patternner.formats.tables.facts import known_facts
        from patternner.layers.paths.fact_graph import respell_relations
        from patternner.rules.layers import RELATIONS

        more = known_facts(facts or (), self.language)
        respelled = respell_relations(more, self.summary.layers.get(RELATIONS, ()))
        score = self.settings.fact_score if fact_score is None else fact_score
        return self._with(facts=[*self._variant.facts, *respelled], fact_score=score)

    def with_register(self, register: Register) -> RuleBook:
        """The book, giving a register's ids to the entities that it finds or the input has."""
        from patternner.formats.register import register_entries
        from patternner.names.matching import unmatched_types

        entries = register_entries(register, self.language)
        warn_of(unmatched_types((entry.type for entry in entries), self.entity_types, self.renames))
        return self._with(register=[*self._variant.register, *entries])

    def without_names(self) -> RuleBook:
        """The book's rules alone, with neither its verdicts on names nor its ids."""
        return self._with(names=False)

    def reviewed(self, book: Book) -> RuleBook:
        """The same book under other verdicts. What is compiled stays, if the rules do."""
        later = RuleBook(book, self._variant)
        if book.rules == self.rules and book.name_tables == self._book.name_tables:
            vars(later).update((name, vars(self)[name]) for name in _COMPILED & vars(self).keys())
        return later

    def renamed(self, types: Mapping[str, str]) -> RuleBook:
        """The book with other names for its types and its grammars'. The empty name drops one."""
        return self._with(renames=renames_in_turn(self.renames, types)) if types else self

    def _with(self, **changes: Any) -> RuleBook:
        return RuleBook(self._book, replace(self._variant, **changes))

    def save(self, folder: Path | str) -> None:
        """Write the book. It replaces only a book for the same job, whose verdicts it has or which
        was its `earlier` one. Files of the folder that are not the book's stay."""
        if self.grammar or self.renames:
            raise PatternnerError("a grammar or new type names are saved only if given to `mine`.")
        if self._variant.given_entities and not self.settings.given_entities:
            raise PatternnerError(
                "this would lose the rules for entities. Save the whole book, and call "
                "for_given_entities() after loading it."
            )
        from patternner.book.folder.saving import save_book

        saved = save_book(self.contents, Path(folder))
        warn_of(saved.warnings[len(self.contents.warnings) :])

    def _repr_html_(self) -> str:
        from patternner.book.layout import by_usefulness
        from patternner.render.notebook import show_rules

        return show_rules(repr(self).strip("<>"), by_usefulness(self.contents, self.rules))

    def __repr__(self) -> str:
        types = ", ".join(sorted(self.summary.types))
        return f"<RuleBook {self.language}: {len(self.rules):,} lines for {types}>"


def load(book: Path | str) -> RuleBook:
    """Open the rule book in a folder, or the one that ships for a language: `load("en")`."""
    folder = Path(book)
    if isinstance(book, str) and book in shipped_languages() and not (folder / MANIFEST).exists():
        folder = BOOKS / book
    stored = StoredBook(folder)
    warn_of(stored.warnings)
    return RuleBook(stored)


def load_grammar(*paths: Path | str, language: str | None = None) -> RuleBook:
    """A grammar that runs alone. It needs a `language` unless it has a line that names one."""
    from patternner.book.contents import Book
    from patternner.layers.summary import Summary
    from patternner.rules.grammar_files import declared_language

    if not (language := language or declared_language(paths)):
        raise PatternnerError(
            "name the grammar's language, or start it with a line such as: language en"
        )
    language = language_code(language)
    nothing = Summary("", 0, 0, 0, {}, 0, 0, 0)
    return RuleBook(Book(language, Settings(), nothing, [], Pack.of(language))).with_grammar(*paths)


def shipped_languages() -> list[str]:
    return sorted(pack.name for pack in PACKS.iterdir() if (BOOKS / pack.name / MANIFEST).exists())


def warn_of(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _annotate_in_pool(
    book: RuleBook, batches: Iterable[Sequence[Document]], min_score: float, jobs: int
) -> Generator[Document | Failure, None, None]:
    """Each document as annotated, or its failure if it raises an error or kills its process."""
    from patternner.workers import Pool, WorkerDied, isolate_failures  # slow to import

    with Pool(partial(copy, book), jobs) if jobs > 1 else Pool(lambda: book, 0) as pool:

        def attempt(documents: Sequence[Document]) -> list[Document | Failure]:
            return pool.call(_annotate_batch, documents, min_score)

        work = partial(isolate_failures, attempt, fault=WorkerDied, give_up=_failure_of)
        yield from chain.from_iterable(pool.in_order(work, batches))


def _annotate_batch(
    book: RuleBook, documents: Sequence[Document], min_score: float
) -> list[Document | Failure]:
    from patternner.workers import isolate_failures

    # The book is compiled here, outside the isolation, since a fault of its own is no document's.
    annotate = partial(book.annotator.annotate, min_score=min_score)
    return isolate_failures(annotate, documents, Exception, _failure_of)


def _failure_of(document: Document, error: Exception) -> Document | Failure:
    return Failure.of_document(document.id, error)
