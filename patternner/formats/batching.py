"""The input cut into batches, with as much of the parsing as can be left to whoever takes them."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import InputError
from patternner.files.reading import is_compressed
from patternner.formats.notes import Note
from patternner.formats.reading import File, accepted, opened, read_file
from patternner.formats.source import Columns, Options, Source, cut_short
from patternner.formats.standoff.records import is_one_a_line
from patternner.formats.table import format_named
from patternner.formats.tables import parquet

BATCH_BYTES = 1_000_000
_LEAST_BYTES = 100
"""What any part counts for, so that empty ones fill a batch too."""


class Reading(NamedTuple):
    """How the input is to be read."""

    format: str | None = None
    encoding: str | None = None
    language: str | None = None
    columns: Columns | None = None
    book_types: frozenset[str] | None = None

    def options(self, keep: Callable[[Note | InputError], None]) -> Options:
        return Options(self.encoding, self.language, self.columns, keep, keep, self.book_types)


class Parsed(NamedTuple):
    path: Path
    document: Document


class Unparsed(NamedTuple):
    path: Path
    read: Callable[[Options], Iterable[Document]]


Part: TypeAlias = Parsed | Unparsed | Note | InputError
"""Notes and errors travel with the documents, so that they keep their place among them."""


class InputBatch(NamedTuple):
    parts: list[Part]
    reach: int
    """How many bytes of the files, as they lie on disk, are behind its end."""


def size_on_disk(path: Path) -> int | None:
    """None for a pipe, and for what cannot be read."""
    return path.stat().st_size if os.path.isfile(path) else None  # noqa: PTH113


def batches(files: Iterable[File], reading: Reading) -> Iterator[InputBatch]:
    """The same files always give the same batches."""
    parts, weight, behind = list[Part](), 0, 0
    for file in files:
        size = size_on_disk(file.path)
        for part, marker_weight, reach in _parts(file, size, reading):
            parts.append(part)
            weight += marker_weight + _LEAST_BYTES
            if weight >= BATCH_BYTES:
                yield InputBatch(parts, behind + min(reach, size or 0))
                parts, weight = [], 0
        behind += size or 0
    if parts:
        yield InputBatch(parts, behind)


def parse_parts(parts: Sequence[Part], reading: Reading) -> list[Parsed | Note | InputError]:
    found: list[Parsed | Note | InputError] = []
    options = reading.options(found.append)
    for part in parts:
        if not isinstance(part, Unparsed):
            found.append(part)
            continue
        try:
            for document in accepted(part.read(options), part.path, options):
                found.append(Parsed(part.path, document))
        except InputError as error:
            found.append(cut_short(error))
    return found


def _parts(file: File, size: int | None, reading: Reading) -> Iterator[tuple[Part, int, int]]:
    """Each with its weight, and how far into the file it reaches."""
    is_packed = is_compressed(file.path) or file.path.suffix.lower() == ".parquet"
    if size is not None and size < BATCH_BYTES and not is_packed:
        yield Unparsed(file.path, partial(read_file, file, reading.format)), size, size
        return
    said: list[Part] = []
    reach = 0
    try:
        with opened(file, reading.format, reading.options(said.append)) as (source, row):
            for part, weight, reach in _cut(source, row.name, size):
                yield from ((one, 0, reach) for one in said)
                said.clear()
                yield part, weight, reach
    except InputError as error:
        said.append(cut_short(error))
    yield from ((one, 0, reach) for one in said)


def _cut(source: Source, format: str, size: int | None) -> Iterator[tuple[Part, int, int]]:
    path, name = source.path, source.name
    if format in ("jsonl", "doccano", "prodigy") and is_one_a_line(source):
        for line, block in source.blocks():
            read = partial(_read_lines, path, name, format, source.legacy, line, block)
            # The descriptor's position counts compressed bytes, as the size does.
            reach = os.lseek(source.stream.fileno(), 0, os.SEEK_CUR) if size else 0
            yield Unparsed(path, read), len(block), reach
    elif format == "parquet":
        for rows in parquet.row_batches(source):
            read = partial(_read_rows, path, name, rows)
            yield Unparsed(path, read), rows.batch.nbytes, round(rows.share * (size or 0))
    else:
        characters = 0
        for document in accepted(format_named(format).read(source), path, source.options):
            characters += len(document.text)
            yield Parsed(path, document), len(document.text), characters


def _read_lines(
    path: Path,
    name: str,
    format: str,
    legacy: str | None,
    line: int,
    block: bytes,
    options: Options,
) -> Iterator[Document]:
    return format_named(format).read(
        Source(path, name, io.BytesIO(block), options, legacy, "", line)
    )


def _read_rows(
    path: Path, name: str, rows: parquet.RowBatch, options: Options
) -> Iterator[Document]:
    return parquet.documents(rows, Source(path, name, io.BytesIO(), options))
