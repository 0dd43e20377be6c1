"""Writing documents to standard output, a file or a folder, with notes of what a format omits."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from patternner.document import Argument, Document, Entity, Event, Relation
from patternner.errors import PatternnerError
from patternner.files.addresses import is_remote, locate
from patternner.files.atomic import is_stream, refuse_address, replacing, writing
from patternner.files.reading import is_compressed, plain_name
from patternner.files.terminal import guard_terminal
from patternner.formats.exact_json import json_line
from patternner.formats.ids import id_key
from patternner.formats.notes import Kind, Report
from patternner.formats.reporter import OnError, WriteReporter
from patternner.formats.source import companion_file
from patternner.formats.table import Format, format_named, writable_format
from patternner.formats.unannotated import UNANNOTATED_PARTS, marks_as_entities

_BRAT_HALVES = (".txt", ".ann")


def write(
    documents: Iterable[Document],
    format: str | Format,
    out: Path | str | None = None,
    *,
    report: Report | None = None,
    on_error: OnError | None = None,
    is_partial: Callable[[], bool] = bool,
) -> list[Path]:
    """Write documents as they come. `out` is replaced only once all of them are written.

    With `on_error`, a document that cannot be written is handed to it and the rest are written.
    Output that `is_partial` in the end does not replace an earlier file. Returns the files written.
    """
    out = None if out is None else locate(out)
    row = writable_format(format) if isinstance(format, str) else format
    if out and (dump_all := row.dump_by_suffix.get(plain_name(out).suffix.lower())):
        row = row._replace(dump_all=dump_all)
    reporter = WriteReporter(out or "<stdout>", report, on_error)
    if row.dump:
        with _compressing_stream(out, is_partial) as stream:
            # Some formats mark the breaks between documents only if there are any.
            rest = iter(documents)
            first = list(islice(rest, 2))
            for number, document in enumerate(chain(first, rest), 1):
                stream.write(dump_document(row, document, number if first[1:] else None, reporter))
    elif row.write_file and not (out and _names_a_folder(out)):
        with _compressing_stream(out, is_partial) as stream:
            save_beside = row.write_file(_writable(row, documents, reporter), stream, reporter)
        if out and not is_stream(out):
            save_beside(out)
    elif row.dump_all and not (row.write_folder and out and _names_a_folder(out)):
        with _compressing_stream(out, is_partial) as stream:
            for piece in row.dump_all(_writable(row, documents, reporter), reporter.remark):
                stream.write(piece)
    elif row.write_folder and out:
        with writing(out):
            row.write_folder(_writable(row, documents, reporter), out, reporter)
        return reporter.written
    else:
        raise PatternnerError(f"{row.name} is written to a folder. Name one with --out.")
    return [out] if out and not is_stream(out) else []


def write_in_place(
    documents: Iterable[Document],
    *,
    report: Report | None = None,
    on_error: OnError | None = None,
    changed: list[Path] | None = None,
) -> None:
    """Add the documents' new entities to the XML files that they were read from. The files that
    change are added to `changed`, even if an error then ends the run."""
    from patternner.formats.xml.writing import tag_in_place

    reporter = WriteReporter("<in place>", report, on_error)
    if changed is not None:
        reporter.written = changed
    tag_in_place(_writable(format_named("xml"), documents, reporter), reporter)


def dump_document(
    row: Format, document: Document, number: int | None, reporter: WriteReporter
) -> bytes:
    """One document in a format that has `dump`. No bytes, if it cannot be written."""
    assert row.dump
    try:
        return row.dump(_prepare(row, document, reporter), number, reporter.remark)
    except (PatternnerError, UnicodeEncodeError) as error:
        reporter.refuse(document, error)
        return b""


def dump_in_pieces(row: Format, document: Document, reporter: WriteReporter) -> Iterator[bytes]:
    """As `dump_document`, for a long one in JSON Lines."""
    from patternner.formats.standoff.jsonl import in_pieces

    try:
        return in_pieces(_prepare(row, document, reporter))
    except PatternnerError as error:
        reporter.refuse(document, error)
        return iter(())


def _writable(
    row: Format, documents: Iterable[Document], reporter: WriteReporter
) -> Iterator[Document]:
    """The documents that can be encoded, for a writer that could not skip one halfway."""
    for document in documents:
        try:
            types = (entity.type for entity in document.entities)
            "".join([document.id, document.text, *types]).encode()
            stays_in_arrow = row.name == "parquet" and not isinstance(document.extra, dict)
            if "other keys" in row.carries and not stays_in_arrow:
                json_line([dict(document.extra)], document)
        except (PatternnerError, UnicodeEncodeError) as error:
            reporter.refuse(document, error)
        else:
            yield _prepare(row, document, reporter)
    reporter.document_id = None


def _prepare(row: Format, document: Document, reporter: WriteReporter) -> Document:
    """The document as the format takes it, with notes of what the format has no place for."""
    reporter.document_id = document.id
    if document.ambiguous or document.refused:
        _remark_on_names(document, reporter)
    if row.writes_marks:
        document = marks_as_entities(document)
    # JSON Lines holds all but tokens, and is written often enough for the counting to show.
    if reporter.report and (row.name != "jsonl" or document.tokens):
        for kind, part, count in _contents(document):
            if count and part not in row.carries:
                reporter.remark(kind, f"{part} not written", str(count))
    return document


def _remark_on_names(document: Document, reporter: WriteReporter) -> None:
    for (start, end), ids in document.ambiguous:
        reporter.remark(
            "doubt", "ambiguous name given no id", f"{' or '.join(ids)} at {start}-{end}"
        )
    for start, end in sorted(document.refused.difference(e[:2] for e in document.entities)):
        reporter.remark("repair", "tag that was deleted or refused left out", f"{start}-{end}")


def _contents(document: Document) -> list[tuple[Kind, str, int]]:
    """How much it has of each thing that a format may carry, and what dropping that would be."""
    entities, relations, events = document.entities, document.relations, document.events
    arguments = (argument for event in events for argument in event.arguments)
    findings: Iterable[Entity | Relation | Event | Argument]
    findings = chain(entities, relations, events, arguments)
    unannotated = document.unannotated_passages + document.unannotated_types
    tokens = document.tokens
    return [
        ("loss", "entities", len(entities)),
        ("loss", "relations", len(relations)),
        ("loss", "events", len(events)),
        ("loss", UNANNOTATED_PARTS, len(unannotated)),
        ("loss", "other keys", len(document.extra.keys() - {id_key(document.extra)})),
        ("loss", "ids of entities", sum(entity.ref is not None for entity in entities)),
        ("omission", "scores", sum(finding.score is not None for finding in findings)),
        ("omission", "tokens", len(tokens.starts) if tokens else 0),
        ("omission", "lemmas and tags", len(tokens.tags or ()) if tokens else 0),
        ("loss", "descriptors", sum(relation.descriptor is not None for relation in relations)),
    ]


def _names_a_folder(out: Path) -> bool:
    with writing(out):
        return out.is_dir() or not (out.suffix or out.exists() or is_stream(out))


def refuse_overwriting(out: Path | str | None, inputs: Iterable[Path | str]) -> None:
    """Raise if writing to `out` would replace an input, or a part of one."""
    if out is None:
        return
    if not is_remote(out := locate(out)):
        refuse_address(out)
    with writing(out):
        target = out if is_remote(out) else Path(os.path.realpath(out))
        if is_stream(out) or not target.exists():
            return
        for given in inputs:
            path = locate("/dev/stdin" if str(given) == "-" else given)
            is_half = plain_name(path).suffix in _BRAT_HALVES
            halves = [companion_file(path, suffix) for suffix in _BRAT_HALVES if is_half]
            if any(_overlap(target, file) for file in [path, *halves]):
                raise PatternnerError(
                    f"writing to {out} would replace the input {given}, or a part of it. "
                    "Give --out another path."
                )


def _overlap(target: Path, path: Path) -> bool:
    """Whether one is, or holds, the other. Names alone miss links and differences of case."""
    if is_remote(target) or is_remote(path):
        one, other = (f"{name}".rstrip("/") + "/" for name in (target, path))
        return is_remote(target) == is_remote(path) and (
            one.startswith(other) or other.startswith(one)
        )
    if not path.exists():
        return False
    real = Path(os.path.realpath(path))
    return any(map(target.samefile, [path, *real.parents])) or any(
        map(path.samefile, target.parents)
    )


@contextmanager
def _compressing_stream(out: Path | None, is_partial: Callable[[], bool]) -> Iterator[BinaryIO]:
    with output_stream(out, is_partial) as stream:
        if out is not None and is_compressed(out):
            # Without a name or a time, the same documents give the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


@contextmanager
def output_stream(out: Path | None, is_partial: Callable[[], bool] = bool) -> Iterator[BinaryIO]:
    """A file that replaces `out` once it is whole, or else standard output."""
    if out is not None:
        with replacing(out, is_partial) as file:
            yield file
        return
    with writing("standard output"):
        sys.stdout.flush()
        yield guard_terminal(sys.stdout.buffer)
        sys.stdout.buffer.flush()
