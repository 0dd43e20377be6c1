"""A run of `annotate`: batches of input go to the workers, and their results are written in order.

Only a few batches are in memory at a time, however large the input is.
"""

import gzip
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from sqlite3 import Connection
from typing import BinaryIO, NamedTuple

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files import cache
from patternner.files.addresses import is_remote
from patternner.files.atomic import is_stream
from patternner.files.reading import is_compressed
from patternner.formats.batching import InputBatch, Parsed, Part, batches, size_on_disk
from patternner.formats.ids import DocumentIds, temporary_database
from patternner.formats.notes import Note
from patternner.formats.reading import File, check_options, list_files
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import ReadOptions
from patternner.formats.standoff import jsonl
from patternner.formats.table import Format
from patternner.formats.writing import dump_document, dump_in_pieces, output_stream, write
from patternner.runs.job import (
    AnnotatedDocument,
    BatchResult,
    BookInfo,
    Job,
    JobSpec,
    OutputSpec,
    failure_of,
    parse_batch,
)
from patternner.runs.resume import Fingerprint, Journal, input_digest, open_journal
from patternner.runs.totals import RunTotals
from patternner.workers import Pool, WorkerDied, isolate_failures


class RunListener(NamedTuple):
    """The functions that a run calls to report errors, messages, progress and skipped files."""

    fail: Callable[[PatternnerError], None]
    say: Callable[[str], None] = lambda message: None
    advance: Callable[[int, float | None], None] = lambda documents, share: None
    """The documents so far and, if the size of the input is known, the share of it."""
    skip: Callable[[Note], None] = lambda note: None


class NothingDone(PatternnerError):
    def __str__(self) -> str:
        return "no document could be annotated, so nothing was written."


@dataclass
class AnnotationRun:
    """The annotation of some files by a pool of workers. Get one from `start_run`."""

    files: Sequence[File]
    reading: ReadOptions
    batches: Iterator[InputBatch]
    spec: JobSpec
    pool: Pool[Job]
    book: BookInfo
    listener: RunListener
    totals: RunTotals = field(default_factory=RunTotals)
    checksums: dict[Path, str] = field(default_factory=dict)
    """Of the files that other machines wrote, so that this one need not fetch them."""
    _has_failures: bool = False
    _is_partial: bool = False
    _journal: Journal | None = None

    def documents(self, tokens: str = "") -> Iterator[Document]:
        """The annotated documents. `tokens` is what a format asks for: see `Format.tokens`."""
        with closing(temporary_database()) as database:
            ids = DocumentIds(database, self.totals.note)
            for result, share in self._results(OutputSpec("", tokens)):
                outputs = self._take(result, share, ids)
                yield from (output for output in outputs if isinstance(output, Document))
        self.require_documents()

    def write(self, to: Format, out: Path | None, *, resume: bool | None = False) -> list[Path]:
        """Write the annotated documents, and give the paths of the files. Where it can, this keeps
        a journal from which a later run can `resume`; with `resume` None it keeps none."""
        is_file = out is not None and not is_stream(out)
        can_resume = to.dump and is_file and self._can_read_again()
        if resume and not can_resume:
            raise PatternnerError(
                "--resume reads files, not pipes, and needs an --out file in a format that can be "
                "added to, such as jsonl or conll. `patternner convert` makes the others from it."
            )
        if not to.dump:
            documents, report = self.documents(to.tokens), self.totals.note
            return write(
                documents, to, out, report=report, on_error=self.refuse, is_partial=self.is_partial
            )
        if not resume and is_remote(out) and not os.access(".", os.W_OK):
            resume = None  # the journal for an address is kept in the current folder
        if out and can_resume and resume is not None:
            now = self.fingerprint(to.name)
            with open_journal(out, now, resume=resume, is_partial=self.is_partial) as journal:
                self._continue_from(journal)
                self._append(to, out, journal.draft, journal.database)
        else:
            with (
                output_stream(out, self.is_partial) as stream,
                closing(temporary_database()) as database,
            ):
                self._append(to, out, stream, database)
        return [out] if out and is_file else []

    def fail(self, error: PatternnerError) -> None:
        self._has_failures = True
        self._is_partial |= error.cuts_short
        self.listener.fail(error)
        if self._journal:
            self._journal.fail(error)

    def refuse(self, error: PatternnerError) -> None:
        """Report documents that were annotated, and cannot be written."""
        self.totals.unwritten += error.documents
        self.fail(error)

    def is_partial(self) -> bool:
        """Whether some input could not be read to its end."""
        return self._is_partial

    def require_documents(self) -> None:
        """Raise if every document failed, before an earlier output is replaced by nothing."""
        if self._has_failures and not self.totals.documents:
            raise NothingDone

    def options(self, to: str) -> dict[str, object]:
        """The options that affect the output."""
        spec, reading = self.spec, self.reading
        return {
            "--to": to,
            "--from": reading.format,
            "--encoding": reading.encoding,
            "--columns": reading.columns,
            "--lang": reading.language,
            "--map": sorted(spec.renames.items()),
            "--facts": spec.facts and cache.key(map(ascii, spec.facts)),
            "--fact-score": spec.fact_score,
            "--register": spec.register and cache.key(map(ascii, spec.register)),
            "--replace": spec.replace,
            "--given-entities": spec.given_entities,
            "--min-score": spec.min_score,
            "--probabilities": spec.probabilities,
            "--explain": spec.explain is not None,
        }

    def fingerprint(self, to: str) -> Fingerprint:
        # The book and the grammars count by content, so that a copy of them is the same.
        book = cache.key([self.book.fingerprint or "", *self.book.grammars.values()])
        return {
            "the input": input_digest(self.files),
            "the book or a grammar": book,
            "patternner itself": cache.code_digest(),
            **{name: repr(value) for name, value in self.options(to).items()},
        }

    def _can_read_again(self) -> bool:
        return not any(file.is_standard_input or is_stream(file.path) for file in self.files)

    def _continue_from(self, journal: Journal) -> None:
        if journal.batches:
            self.listener.say(f"Resuming after {journal.totals.documents:,} documents.")
        for error in journal.failures():
            self.fail(error)
        self.batches = islice(self.batches, journal.batches, None)
        self._journal, self.totals = journal, journal.totals

    def _append(self, to: Format, out: Path | None, stream: BinaryIO, database: Connection) -> None:
        """Write batch after batch, in a format that can be added to."""
        name = str(out or "<stdout>")
        ids = DocumentIds(database, self.totals.note)
        reporter = WriteReporter(name, self.totals.note, self.refuse)
        results = self._results(OutputSpec(name, to.tokens, as_lines=to.name == "jsonl"))
        # Some formats number their documents only if there are several, so look ahead for two.
        ahead, count = [], self.totals.documents
        while count < 2 and (pair := next(results, None)):
            ahead.append(pair)
            count += len(pair[0].documents)

        def pieces(outputs: Iterable[Document | bytes], first: int) -> Iterator[bytes]:
            """All of a batch at once, but for the long documents of JSON Lines."""
            waiting = list[bytes]()
            for number, output in enumerate(outputs, first):
                if isinstance(output, bytes):
                    waiting.append(output)
                elif to.name != "jsonl":
                    waiting.append(
                        dump_document(to, output, number if count > 1 else None, reporter)
                    )
                else:
                    yield b"".join(waiting)
                    waiting.clear()
                    yield from dump_in_pieces(to, output, reporter)
            yield b"".join(waiting)

        for result, share in chain(ahead, results):
            first = self.totals.documents + 1
            for data in pieces(self._take(result, share, ids), first):
                # A gzip member for each, so that the file is whole at every checkpoint.
                stream.write(
                    gzip.compress(data, 6, mtime=0) if out and is_compressed(out) else data
                )
            if self._journal:
                self._journal.end_batch()
        self.require_documents()

    def _results(self, to: OutputSpec) -> Iterator[tuple[BatchResult, float | None]]:
        """Each batch's result and, if it is known, the share of the input that is then done."""
        sizes = (size_on_disk(file.path) or 0 for file in self.files)
        total = sum(sizes) if self._can_read_again() else 0

        def work(batch: InputBatch) -> tuple[BatchResult, float | None]:
            return self._work(batch.parts, to), batch.reach / total if total else None

        self.listener.advance(self.totals.documents, None)
        return self.pool.in_order(work, self.batches)

    def _work(self, batch: Sequence[Part], to: OutputSpec) -> BatchResult:
        """If the batch kills its worker, it is parsed here, to find the document that does."""

        def attempt(parts: Sequence[Part]) -> list[BatchResult]:
            return [self.pool.call(Job.work, parts, self.reading, to)]

        def give_up(part: Parsed, error: Exception) -> BatchResult:
            return BatchResult([], [failure_of(part, error)], RunTotals())

        with suppress(WorkerDied):
            return attempt(batch)[0]
        parts, whole = parse_batch(batch, self.reading)
        for result in isolate_failures(attempt, parts, WorkerDied, give_up):
            whole.documents.extend(result.documents)
            whole.errors.extend(result.errors)
            whole.totals.add(result.totals)
        return whole

    def _take(
        self, result: BatchResult, share: float | None, ids: DocumentIds
    ) -> list[Document | bytes]:
        """Count a batch as done, report its errors, and give its documents distinct ids."""
        for error in result.errors:
            self.fail(error)
        self.totals.add(result.totals)
        self.totals.documents += len(result.documents)
        self.listener.advance(self.totals.documents, share)
        return [_with_distinct_id(document, ids) for document in result.documents]


def _with_distinct_id(document: AnnotatedDocument, ids: DocumentIds) -> Document | bytes:
    path, name, output = document
    if (distinct := ids.distinct(name, path)) == name:
        return output
    if isinstance(output, bytes):
        return jsonl.with_id(output, distinct)
    return replace(output, id=distinct)


@contextmanager
def start_run(
    paths: Iterable[Path | str],
    reading: ReadOptions,
    spec: JobSpec,
    jobs: int,
    listener: RunListener,
) -> Iterator[AnnotationRun]:
    """List the files, detect their language if nothing gives it, and open the book in each job."""
    check_options(reading)
    errors: list[PatternnerError] = []
    files = list(list_files(paths, replace(reading, report=listener.skip, on_error=errors.append)))
    input_batches = None
    if not spec.model and not spec.language:
        language, input_batches = _detect_language(files, reading, errors, listener)
        spec = replace(spec, language=language)
    with Pool(partial(Job, spec), jobs if jobs > 1 else 0) as pool:
        book = pool.agree(Job.describe)
        for message in book.warnings:
            warnings.warn(message, stacklevel=1)
        if reading.book_types is not None:
            types = None if book.needs_entities else reading.book_types | book.types
            reading = replace(reading, book_types=types)
        if input_batches is None:
            reading = replace(reading, language=book.language)
            input_batches = batches(files, reading)
        run = AnnotationRun(files, reading, input_batches, spec, pool, book, listener)
        for error in errors:
            run.fail(error)
        yield run


def _detect_language(
    files: Sequence[File],
    reading: ReadOptions,
    errors: list[PatternnerError],
    listener: RunListener,
) -> tuple[str, Iterator[InputBatch]]:
    """The language of the first documents, and all the batches, since a pipe is read only once.
    `errors` are those of listing the files."""
    from patternner.text.language import detect_language

    rest, first, parts = batches(files, reading), list[InputBatch](), list[Parsed]()
    while not parts and (batch := next(rest, None)):
        first.append(batch)
        parts, result = parse_batch(batch.parts, reading)
        errors = errors + result.errors
    if errors and not parts:
        for error in errors:
            listener.fail(error)
        raise NothingDone
    language = detect_language([part.document for part in parts])
    listener.say(f"Language: {language} (detected; --lang overrides)")
    return language, chain(first, rest)
