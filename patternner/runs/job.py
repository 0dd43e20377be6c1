"""What is done to each batch, in whichever process takes it: parse, annotate, serialise."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, repeat
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import Failure, InputError, PatternnerError
from patternner.files import cache
from patternner.files.resources import BOOKS
from patternner.formats.batching import Parsed, Part, parse_parts
from patternner.formats.columns.tokenised import with_columns
from patternner.formats.notes import Note
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import ReadOptions
from patternner.formats.table import format_named
from patternner.formats.tables.facts import Fact
from patternner.formats.writing import dump_document
from patternner.runs.tally import Tally
from patternner.workers import left_out, salvaged

if TYPE_CHECKING:
    from patternner.book.verdicts.rules import Verdicts
    from patternner.explain.account import Account
    from patternner.rulebook import RuleBook

Explain: TypeAlias = Callable[["Verdicts"], Callable[["Account"], Document]]
"""For a book with these verdicts, what gives an annotated document with its explanations."""


@dataclass(frozen=True)
class Recipe:
    """How to annotate. It names the book, which a worker opens."""

    open_book: Callable[[Path | None, str | None, Sequence[Path], Mapping[str, str]], "RuleBook"]
    model: Path | None = None
    language: str | None = None
    grammars: Sequence[Path] = ()
    renames: Mapping[str, str] = field(default_factory=dict)
    replace: bool = False
    min_score: float = 0.0
    explain: Explain | None = None
    facts: Sequence[Fact] | None = None
    fact_score: float | None = None
    given_entities: bool = False
    probabilities: bool = False


class Target(NamedTuple):
    """What a worker needs to know of the output."""

    name: str
    tokens: str = ""
    as_lines: bool = False
    """Whether to serialise to JSON Lines. Other formats depend on the documents before."""


class Described(NamedTuple):
    language: str
    warnings: list[str]
    folder: Path | None
    """The book's. A grammar that runs alone has none."""
    fingerprint: str | None
    grammars: dict[str, str]
    """The SHA-256 of the text of each of their files."""
    types: set[str]
    """Of the entities that the book and the grammars find or test, before any is renamed."""
    needs_entities: bool
    """Whether it only links the entities that the input has."""


Output: TypeAlias = tuple[Path, str, Document | bytes]
"""Where a document came from, its id, and it or its line."""


class Done(NamedTuple):
    outputs: list[Output]
    errors: list[PatternnerError]
    tally: Tally

    @classmethod
    def of_remarks(cls, parts: Sequence[Part]) -> "Done":
        """With the notes and errors among the parts, and no documents yet."""
        done = cls([], [part for part in parts if isinstance(part, InputError)], Tally())
        for part in parts:
            if isinstance(part, Note):
                done.tally.note(part)
        return done


class Job:
    def __init__(self, recipe: Recipe, opened: tuple["RuleBook", Described] | None = None) -> None:
        self.recipe = recipe
        self.book, self._described = opened or _opened(recipe)
        # Now, because a book that cannot be compiled is no document's fault.
        _ = self.book.annotator
        self.book.language_checks = 0  # a run names each such file instead
        self._explained = recipe.explain and recipe.explain(self.book.contents.verdicts)

    def __reduce__(self) -> tuple[type["Job"], tuple[object, ...]]:
        """A copy has the book as it was opened, whatever has become of its files since."""
        return Job, (self.recipe, (self.book, self._described))

    def describe(self) -> Described:
        return self._described

    def fingerprint(self) -> str:
        """Of the book and the grammars, by content, so that a copy counts as the same."""
        return cache.key([self._described.fingerprint or "", *self._described.grammars.values()])

    def work(self, parts: Sequence[Part], reading: ReadOptions, target: Target) -> Done:
        parts = parse_parts(parts, reading)
        done = Done.of_remarks(parts)
        documents = [part for part in parts if isinstance(part, Parsed)]
        for note in _language_doubts(documents, self.book.language):
            done.tally.note(note)

        def finished(own: Sequence[Parsed]) -> Iterator[Parsed | Failure]:
            results = self._annotated([part.document for part in own], target.tokens)
            return map(Parsed, [part.path for part in own], results)

        reporter = WriteReporter(target.name, done.tally.note, done.errors.append)
        for result in salvaged(finished, documents, Exception, lost):
            if isinstance(result, Failure):
                done.errors.append(result)
                continue
            path, document = result
            if (
                output := dump_document(format_named("jsonl"), document, None, reporter)
                if target.as_lines
                else document
            ):
                done.outputs.append((path, document.id, output))
        done.tally.types = {one.type for part in documents for one in part.document.entities}
        if not self.recipe.replace:
            renamed = (self._renamed(part.document) for part in documents if part.document.entities)
            done.tally.kept = sum(len(document.entities) for document in renamed)
        return done

    def _renamed(self, document: Document) -> Document:
        return document.renamed(self.recipe.renames) if self.recipe.renames else document

    def _annotated(self, documents: Sequence[Document], tokens: str) -> list[Document]:
        book, recipe = self.book, self.recipe
        if recipe.replace:
            documents = list(map(Document.unannotated, documents))
        given = list(map(self._renamed, documents))
        if self._explained:
            return [self._explained(book.explain(one, min_score=recipe.min_score)) for one in given]
        found = list(book.pipe(given, min_score=recipe.min_score))
        if not tokens:
            return found
        splitter = book.annotator.analyser.splitter
        found = splitter.with_tokens(found, cut=tokens == "cut")
        if recipe.probabilities:
            from patternner.layers.entities.tag_probabilities import tag_probabilities

            shares = tag_probabilities(book.annotator.entities, given, found)
            return list(map(with_columns, found, repeat(book.settings.columns), shares))
        return [with_columns(document, book.settings.columns) for document in found]


def _language_doubts(parts: Sequence[Parsed], language: str) -> Iterator[Note]:
    from patternner.text.language import language_mismatch

    for path, group in groupby(parts, attrgetter("path")):
        if doubt := language_mismatch((part.document for part in group), language):
            yield Note(path, None, "doubt", "text in another language than the book's", doubt)


def _opened(recipe: Recipe) -> tuple["RuleBook", Described]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        book = recipe.open_book(recipe.model, recipe.language, recipe.grammars, recipe.renames)
    book = book.for_given_entities() if recipe.given_entities else book
    sources = book.grammar.sources if book.grammar else {}
    described = Described(
        book.language,
        [str(one.message) for one in caught],
        recipe.model or (None if recipe.grammars else BOOKS / book.language),
        book.fingerprint,
        {str(path): hashlib.sha256(text.encode()).hexdigest() for path, text in sources.items()},
        book.named_types,
        recipe.given_entities or (book.settings.given_entities and not book.entity_types),
    )
    return book.with_facts(recipe.facts, fact_score=recipe.fact_score), described


def lost(part: Parsed, error: Exception) -> Failure:
    name = part.document.id
    return Failure(f"{part.path}: {left_out(name, error)}", f"document {name!r}")
