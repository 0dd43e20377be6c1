"""Files through the workers and out again, in order and in flat memory."""

import gzip
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from patternner.document import Document
from patternner.errors import InputError, PatternnerError
from patternner.files.atomic import is_stream
from patternner.files.reading import is_compressed
from patternner.formats.batching import InputBatch, Parsed, Part, batches, parse_parts, size_on_disk
from patternner.formats.ids import DocumentIds, temporary_database
from patternner.formats.notes import Note
from patternner.formats.reading import File, check_options, list_files
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import ReadOptions
from patternner.formats.standoff import jsonl
from patternner.formats.table import Format
from patternner.formats.writing import dump_document, output_stream, write
from patternner.runs.job import Described, Done, Job, Output, Recipe, Target, lost
from patternner.runs.resume import Journal, fingerprint, journalled
from patternner.runs.tally import Tally
from patternner.workers import Pool, WorkerDied, salvaged


class Listener(NamedTuple):
    """Who is told of what, as the run goes."""

    fail: Callable[[PatternnerError], None]
    say: Callable[[str], None] = lambda message: None
    advance: Callable[[int, float | None], None] = lambda documents, share: None
    """The documents so far and, if the size of the input is known, the share of it."""
    skip: Callable[[Note], None] = lambda note: None


class NothingDone(PatternnerError):
    def __str__(self) -> str:
        return "no document could be annotated, so nothing was written."


@dataclass
class Run:
    files: Sequence[File]
    reading: ReadOptions
    recipe: Recipe
    pool: Pool[Job]
    listener: Listener
    batches: Iterator[InputBatch]
    tally: Tally
    book: Described
    failures: int = 0
    _is_partial: bool = False
    _journal: Journal | None = None

    def fail(self, error: PatternnerError) -> None:
        self.failures += 1
        self._is_partial |= error.cuts_short
        self.listener.fail(error)
        if self._journal:
            self._journal.fail(error)

    def refuse(self, error: PatternnerError) -> None:
        """For documents that were annotated, and cannot be written."""
        self.tally.unwritten += error.documents
        self.fail(error)

    def is_partial(self) -> bool:
        return self._is_partial

    def documents(self, tokens: str = "") -> Iterator[Document]:
        with closing(temporary_database()) as database:
            ids = DocumentIds(database, self.tally.note)
            for batch in self._results(Target("", tokens)):
                yield from (one for one in self._taken(*batch, ids) if isinstance(one, Document))
        self._refuse_nothing()

    def write(self, row: Format, out: Path | None, *, resume: bool | None = False) -> list[Path]:
        """Returns the files written. With `resume` None, no journal is kept."""
        is_file = out is not None and not is_stream(out)
        can_resume = row.dump and is_file and all(map(_can_be_read_again, self.files))
        if resume and not can_resume:
            raise PatternnerError(
                "--resume reads files, not pipes, and needs an --out file in a format that can be "
                "added to, such as jsonl or conll. `patternner convert` makes the others from it."
            )
        if not row.dump:
            return write(
                self.documents(row.tokens),
                row,
                out,
                report=self.tally.note,
                on_error=self.refuse,
                is_partial=self.is_partial,
            )
        if out and can_resume and resume is not None:
            book = self.pool.call(Job.fingerprint)
            now = fingerprint(self.files, book, self.recipe, self.reading, row.name)
            with journalled(out, now, resume=resume, is_partial=self.is_partial) as journal:
                self._take_up(journal)
                self._append(
                    row, out, journal.draft, DocumentIds(journal.database, self.tally.note)
                )
        else:
            with (
                output_stream(out, self.is_partial) as stream,
                closing(temporary_database()) as database,
            ):
                self._append(row, out, stream, DocumentIds(database, self.tally.note))
        return [out] if out and is_file else []

    def _take_up(self, journal: Journal) -> None:
        if journal.batches:
            self.listener.say(f"Resuming after {journal.tally.documents:,} documents.")
        for error in journal.failures():
            self.fail(error)
        self.batches = islice(self.batches, journal.batches, None)
        self._journal, self.tally = journal, journal.tally

    def _append(self, row: Format, out: Path | None, stream: BinaryIO, ids: DocumentIds) -> None:
        target = Target(str(out or "<stdout>"), row.tokens, row.name == "jsonl")
        reporter = WriteReporter(target.name, self.tally.note, self.refuse)
        is_packed = out is not None and is_compressed(out)
        # Some formats mark the breaks between documents only if there are any.
        results, first, count = self._results(target), [], self.tally.documents
        while count < 2 and (result := next(results, None)):
            first.append(result)
            count += len(result[0].outputs)
        for done, reach in chain(first, results):
            start = self.tally.documents + 1
            data = b"".join(
                one
                if isinstance(one, bytes)
                else dump_document(row, one, number if count > 1 else None, reporter)
                for number, one in enumerate(self._taken(done, reach, ids), start)
            )
            # A gzip member for each batch, so that the file is whole at every checkpoint.
            stream.write(gzip.compress(data, 6, mtime=0) if is_packed else data)
            if self._journal:
                self._journal.end_batch()
        self._refuse_nothing()

    def _results(self, target: Target) -> Iterator[tuple[Done, float | None]]:
        sizes = [size_on_disk(file.path) for file in self.files]
        total = sum(filter(None, sizes)) if all(map(_can_be_read_again, self.files)) else 0

        def work(batch: InputBatch) -> tuple[Done, float | None]:
            return self._work(batch, target), batch.reach / total if total else None

        self.listener.advance(self.tally.documents, None)
        return self.pool.in_order(work, self.batches)

    def _work(self, batch: InputBatch, target: Target) -> Done:
        try:
            return self.pool.call(Job.work, batch.parts, self.reading, target)
        except WorkerDied:
            parts = parse_parts(batch.parts, self.reading)

        def attempt(own: Sequence[Part]) -> list[Done]:
            return [self.pool.call(Job.work, own, self.reading, target)]

        def give_up(part: Parsed, error: Exception) -> Done:
            return Done([], [lost(part, error)], Tally())

        documents = [part for part in parts if isinstance(part, Parsed)]
        whole = Done.of_remarks(parts)
        for done in salvaged(attempt, documents, WorkerDied, give_up):
            whole.outputs.extend(done.outputs)
            whole.errors.extend(done.errors)
            whole.tally.add(done.tally)
        return whole

    def _taken(self, done: Done, share: float | None, ids: DocumentIds) -> list[Document | bytes]:
        for error in done.errors:
            self.fail(error)
        self.tally.add(done.tally)
        self.tally.documents += len(done.outputs)
        self.listener.advance(self.tally.documents, share)
        return [_with_distinct_id(output, ids) for output in done.outputs]

    def _refuse_nothing(self) -> None:
        if self.failures and not self.tally.documents:
            raise NothingDone


def _with_distinct_id(output: Output, ids: DocumentIds) -> Document | bytes:
    path, name, own = output
    if (distinct := ids.distinct(name, path)) == name:
        return own
    return jsonl.with_id(own, distinct) if isinstance(own, bytes) else replace(own, id=distinct)


def _can_be_read_again(file: File) -> bool:
    return not file.is_standard_input and not is_stream(file.path)


@contextmanager
def started(
    paths: Iterable[Path | str], reading: ReadOptions, recipe: Recipe, jobs: int, listener: Listener
) -> Iterator[Run]:
    """A run whose book is open. Its language is detected if nothing gives it."""
    check_options(reading)
    said: list[Note | InputError] = []
    files = list(list_files(paths, reading.reporting_to(said.append)))
    for note in said:
        if isinstance(note, Note):
            listener.skip(note)
    cut = None
    if not recipe.model and not recipe.language:
        cut = batches(files, reading)
        language, cut = _detected(cut, reading, said, listener)
        recipe = replace(recipe, language=language)
    with Pool(partial(Job, recipe), jobs if jobs > 1 else 0) as pool:
        pool.pin(Job.fingerprint)
        described = pool.call(Job.describe)
        for message in described.warnings:
            warnings.warn(message, stacklevel=1)
        if reading.book_types is not None:
            types = None if described.needs_entities else reading.book_types | described.types
            reading = replace(reading, book_types=types)
        if cut is None:
            reading = replace(reading, language=described.language)
            cut = batches(files, reading)
        run = Run(files, reading, recipe, pool, listener, cut, Tally(), described)
        for error in said:
            if isinstance(error, InputError):
                run.fail(error)
        yield run


def _detected(
    cut: Iterator[InputBatch], reading: ReadOptions, said: Sequence[Part], listener: Listener
) -> tuple[str, Iterator[InputBatch]]:
    """The language of the first documents, and the same batches."""
    from patternner.text.language import detect_language

    first, parts = list[InputBatch](), list[Part](said)
    for batch in cut:
        first.append(batch)
        parts += parse_parts(batch.parts, reading)
        if any(isinstance(part, Parsed) for part in parts):
            break
    documents = [part.document for part in parts if isinstance(part, Parsed)]
    if not documents and (errors := [part for part in parts if isinstance(part, InputError)]):
        for error in errors:
            listener.fail(error)
        raise NothingDone
    language = detect_language(documents)
    listener.say(f"Language: {language} (detected; --lang overrides)")
    return language, chain(first, cut)
