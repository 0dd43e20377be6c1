"""The work on one batch, in whichever process takes it: parse, annotate and serialise."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, repeat
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import Failure, PatternnerError
from patternner.files.resources import BOOKS
from patternner.formats.batching import Parsed, Part, parse_parts
from patternner.formats.columns.tokenised import with_columns
from patternner.formats.notes import Note
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import ReadOptions
from patternner.formats.standoff.jsonl import is_long
from patternner.formats.table import format_named
from patternner.formats.writing import dump_document
from patternner.runs.totals import RunTotals
from patternner.workers import isolate_failures

if TYPE_CHECKING:  # the main process of several jobs never imports the engine
    from patternner.book.verdicts.rules import Verdicts
    from patternner.explain.account import Account
    from patternner.formats.register import RegisterEntry
    from patternner.formats.tables.facts import Fact
    from patternner.rulebook import RuleBook

Explain: TypeAlias = Callable[["Verdicts"], Callable[["Account"], Document]]
"""Takes a book's verdicts, and gives the function that adds explanations to a document."""


@dataclass(frozen=True)
class JobSpec:
    """The options for annotating. They only name the book, which each worker opens itself."""

    open_book: Callable[[Path | None, str | None, Sequence[Path], Mapping[str, str]], RuleBook]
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
    register: Sequence[RegisterEntry] = ()


class OutputSpec(NamedTuple):
    """What a worker needs to know of the output."""

    name: str
    tokens: str = ""
    as_lines: bool = False
    """Whether to serialise to JSON Lines. Other formats depend on the documents before."""


class BookInfo(NamedTuple):
    """What the main process needs to know of the book that the workers opened."""

    language: str
    warnings: list[str]
    folder: Path | None
    """A grammar that runs alone has none."""
    fingerprint: str | None
    grammars: dict[str, str]
    """The SHA-256 of the text of each of their files."""
    types: set[str]
    """The entity types that the book and the grammars find or test, before any is renamed."""
    needs_entities: bool
    """Whether it only links the entities that the input has."""


class AnnotatedDocument(NamedTuple):
    path: Path
    """The file that it came from."""
    id: str
    output: Document | bytes
    """The document, or its line of JSON."""


class BatchResult(NamedTuple):
    documents: list[AnnotatedDocument]
    errors: list[PatternnerError]
    totals: RunTotals


def parse_batch(parts: Sequence[Part], reading: ReadOptions) -> tuple[list[Parsed], BatchResult]:
    """A batch's documents, and a result that so far has only the errors and notes of reading."""
    documents, result = list[Parsed](), BatchResult([], [], RunTotals())
    for part in parse_parts(parts, reading):
        if isinstance(part, Parsed):
            documents.append(part)
        elif isinstance(part, Note):
            result.totals.note(part)
        else:
            result.errors.append(part)
    return documents, result


def failure_of(part: Parsed, error: Exception) -> Failure:
    return Failure.of_document(part.document.id, error, part.path)


class Job:
    """An open book, and the options with which it annotates batches."""

    def __init__(self, spec: JobSpec, opened: tuple[RuleBook, BookInfo] | None = None) -> None:
        self._spec = spec
        self._book, self._info = opened or _open_book(spec)
        _ = self._book.annotator  # now, since a book that cannot be compiled is no document's fault
        self._book.language_checks = 0  # a run names each file in another language instead
        self._add_explanations = spec.explain and spec.explain(self._book.without_entries.verdicts)

    def __reduce__(self) -> tuple[type[Job], tuple[object, ...]]:
        """A copy has the book as it was opened, whatever has become of its files since."""
        return Job, (self._spec, (self._book, self._info))

    def describe(self) -> BookInfo:
        return self._info

    def work(self, batch: Sequence[Part], reading: ReadOptions, to: OutputSpec) -> BatchResult:
        """Parse and annotate a batch. A document that fails is left out, with an error."""
        parts, result = parse_batch(batch, reading)
        self._count_input(parts, result.totals)

        def annotate(parts: Sequence[Parsed]) -> Iterator[Parsed | Failure]:
            annotated = self._annotate([part.document for part in parts], to.tokens)
            return map(Parsed, [part.path for part in parts], annotated)

        reporter = WriteReporter(to.name, result.totals.note, result.errors.append)
        jsonl = format_named("jsonl")
        for outcome in isolate_failures(annotate, parts, Exception, failure_of):
            if isinstance(outcome, Failure):
                result.errors.append(outcome)
                continue
            path, document = outcome
            is_dumped = to.as_lines and not is_long(document)  # a long one is streamed
            output = dump_document(jsonl, document, None, reporter) if is_dumped else document
            if output:
                result.documents.append(AnnotatedDocument(path, document.id, output))
        return result

    def _count_input(self, parts: Sequence[Parsed], totals: RunTotals) -> None:
        """Note the files in another language, and the entities that the input has."""
        from patternner.text.language import language_mismatch

        for path, group in groupby(parts, attrgetter("path")):
            if doubt := language_mismatch((part.document for part in group), self._book.language):
                what = "text in another language than the book's"
                totals.note(Note(path, None, "doubt", what, doubt))
        annotated = [part.document for part in parts if part.document.entities]
        totals.types = {entity.type for document in annotated for entity in document.entities}
        if not self._spec.replace:
            totals.kept = sum(len(self._rename_types(document).entities) for document in annotated)

    def _rename_types(self, document: Document) -> Document:
        return document.renamed(self._spec.renames) if self._spec.renames else document

    def _annotate(self, documents: Sequence[Document], tokens: str) -> list[Document]:
        book, spec = self._book, self._spec
        if spec.replace:
            documents = list(map(Document.unannotated, documents))
        given = list(map(self._rename_types, documents))
        if self._add_explanations:
            accounts = (book.explain(document, min_score=spec.min_score) for document in given)
            return list(map(self._add_explanations, accounts))
        found = list(book.pipe(given, min_score=spec.min_score))
        if not tokens:
            return found
        found = book.annotator.analyser.splitter.with_tokens(found, cut=tokens == "cut")
        if spec.probabilities:
            from patternner.layers.entities.tag_probabilities import tag_probabilities

            shares = tag_probabilities(book.annotator.entities, given, found)
            return list(map(with_columns, found, repeat(book.settings.columns), shares))
        return [with_columns(document, book.settings.columns) for document in found]


def _open_book(spec: JobSpec) -> tuple[RuleBook, BookInfo]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        book = spec.open_book(spec.model, spec.language, spec.grammars, spec.renames)
        book = book.with_register(spec.register) if spec.register else book
    if spec.given_entities:
        book = book.for_given_entities()
    sources = book.grammar.sources if book.grammar else {}
    info = BookInfo(
        book.language,
        [str(warning.message) for warning in caught],
        spec.model or (None if spec.grammars else BOOKS / book.language),
        book.fingerprint,
        {str(path): hashlib.sha256(text.encode()).hexdigest() for path, text in sources.items()},
        book.named_types,
        spec.given_entities or (book.settings.given_entities and not book.entity_types),
    )
    return book.with_facts(spec.facts, fact_score=spec.fact_score), info
