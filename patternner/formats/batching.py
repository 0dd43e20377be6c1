"""Cutting the input into batches for workers.

As much parsing as possible is left to the worker: a small file travels as its path, and JSON Lines
and Parquet as blocks of rows.
"""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from patternner.document import Document
from patternner.errors import InputError
from patternner.files.addresses import is_remote
from patternner.files.reading import is_compressed, position_in_file
from patternner.formats.notes import Note
from patternner.formats.reading import File, checked_documents, open_source, read_file
from patternner.formats.source import ReadOptions, Source, cut_short
from patternner.formats.standoff.records import has_one_record_a_line
from patternner.formats.table import Format, format_named

BATCH_BYTES = 1_000_000
_LEAST_BYTES = 100
"""What any part counts for, so that empty ones fill a batch too."""


class Parsed(NamedTuple):
    path: Path
    document: Document


class Unparsed(NamedTuple):
    """A file or a part of one, with the function that a worker calls to read it."""

    path: Path
    read: Callable[[ReadOptions], Iterable[Document]]


Part: TypeAlias = Parsed | Unparsed | Note | InputError
"""Notes and errors travel with the documents, so that they keep their place among them."""


class InputBatch(NamedTuple):
    parts: list[Part]
    reach: int
    """How many bytes of the files, as they lie on disk, are behind its end."""


def size_on_disk(path: Path) -> int | None:
    """None for a pipe, and for what cannot be read."""
    is_file = path.is_file() if is_remote(path) else os.path.isfile(path)  # noqa: PTH113
    return path.stat().st_size if is_file else None


class _SizedPart(NamedTuple):
    part: Part
    size: int
    """What it counts for in a batch, in bytes."""
    reach: int
    """How many bytes of its file are behind its end."""


def batches(files: Iterable[File], options: ReadOptions) -> Iterator[InputBatch]:
    """The same files always give the same batches, so that a run can be resumed."""
    parts, batch_size, behind = list[Part](), 0, 0
    for file in files:
        file_size = size_on_disk(file.path)
        for part, size, reach in _parts_of_file(file, file_size, options):
            parts.append(part)
            batch_size += size + _LEAST_BYTES
            if batch_size >= BATCH_BYTES:
                yield InputBatch(parts, behind + min(reach, file_size or 0))
                parts, batch_size = [], 0
        behind += file_size or 0
    if parts:
        yield InputBatch(parts, behind)


def parse_parts(parts: Sequence[Part], options: ReadOptions) -> list[Parsed | Note | InputError]:
    """The parts, with each that is unparsed replaced by its documents, notes and errors."""
    found: list[Parsed | Note | InputError] = []
    options = options.reporting_to(found.append)
    for part in parts:
        if not isinstance(part, Unparsed):
            found.append(part)
            continue
        try:
            for document in checked_documents(part.read(options), part.path, options):
                found.append(Parsed(part.path, document))
        except InputError as error:
            found.append(cut_short(error))
    return found


def _parts_of_file(file: File, size: int | None, options: ReadOptions) -> Iterator[_SizedPart]:
    is_packed = is_compressed(file.path) or file.path.suffix.lower() == ".parquet"
    if size is not None and size < BATCH_BYTES and not is_packed:
        yield _SizedPart(Unparsed(file.path, partial(read_file, file)), size, size)
        return
    messages: list[Part] = []
    reach = 0
    try:
        with open_source(file, options.reporting_to(messages.append)) as (source, row):
            for sized in _cut(source, row, size):
                reach = sized.reach
                yield from (_SizedPart(message, 0, reach) for message in messages)
                messages.clear()
                yield sized
    except InputError as error:
        messages.append(cut_short(error))
    yield from (_SizedPart(message, 0, reach) for message in messages)


def _cut(source: Source, row: Format, size: int | None) -> Iterator[_SizedPart]:
    path, name = source.path, source.name
    if row.has_line_records and has_one_record_a_line(source):
        for line, block in source.blocks():
            read = partial(_read_lines, path, name, row.name, source.legacy, line, block)
            reach = position_in_file(source.stream) if size else 0
            yield _SizedPart(Unparsed(path, read), len(block), reach)
    elif row.name == "parquet":
        from patternner.formats.tables import parquet

        for rows in parquet.row_batches(source):
            read = partial(parquet.read_detached, path, name, rows)
            reach = round(rows.share * (size or 0))
            yield _SizedPart(Unparsed(path, read), rows.batch.nbytes, reach)
    else:
        characters = 0
        for document in checked_documents(row.read(source), path, source.options):
            characters += len(document.text)
            yield _SizedPart(Parsed(path, document), len(document.text), characters)


def _read_lines(
    path: Path,
    name: str,
    format: str,
    legacy: str | None,
    line: int,
    block: bytes,
    options: ReadOptions,
) -> Iterator[Document]:
    source = Source(path, name, io.BytesIO(block), options, legacy, first_line=line)
    return format_named(format).read(source)
