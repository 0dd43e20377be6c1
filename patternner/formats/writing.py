"""From documents to standard output, a file or a folder."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.atomic import is_stream, refuse_address, replacing, writing
from patternner.files.reading import is_compressed, plain_name
from patternner.files.terminal import guard_terminal
from patternner.formats import xml
from patternner.formats.notes import Report
from patternner.formats.reporter import OnError, WriteReporter
from patternner.formats.source import companion_file
from patternner.formats.table import Format, format_named, writable_format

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
    out = None if out is None else Path(out)
    row = writable_format(format) if isinstance(format, str) else format
    if out and (dump_all := row.dump_by_suffix.get(plain_name(out).suffix.lower())):
        row = row._replace(dump_all=dump_all)
    clerk = WriteReporter(row, out or "<stdout>", report, on_error)
    if row.dump:
        with _opened(out, is_partial) as stream:
            # Some formats mark the breaks between documents only if there are any.
            rest = iter(documents)
            first = list(islice(rest, 2))
            for number, document in enumerate(chain(first, rest), 1):
                stream.write(clerk.dumped(document, number if first[1:] else None))
    elif row.dump_all and not (row.write_folder and out and _names_a_folder(out)):
        with _opened(out, is_partial) as stream:
            for piece in row.dump_all(clerk.follow(documents), clerk.remark):
                stream.write(piece)
    elif row.write_folder and out:
        with writing(out):
            row.write_folder(clerk.follow(documents), out, clerk)
        return clerk.written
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
    clerk = WriteReporter(format_named("xml"), "<in place>", report, on_error)
    if changed is not None:
        clerk.written = changed
    xml.write_in_place(clerk.follow(documents), clerk)


def _names_a_folder(out: Path) -> bool:
    return out.is_dir() or not (out.suffix or out.exists() or is_stream(out))


def refuse_overwriting(out: Path | str | None, inputs: Iterable[Path | str]) -> None:
    """Raise if writing to `out` would replace an input, or a part of one."""
    if out is None:
        return
    refuse_address(out)
    with writing(out):
        target = Path(os.path.realpath(out))
        if is_stream(Path(out)) or not target.exists():
            return
        for given in inputs:
            path = Path("/dev/stdin" if str(given) == "-" else given)
            is_half = plain_name(path).suffix in _BRAT_HALVES
            halves = [companion_file(path, suffix) for suffix in _BRAT_HALVES if is_half]
            if any(_overlap(target, one) for one in [path, *halves] if one.exists()):
                raise PatternnerError(
                    f"writing to {out} would replace the input {given}, or a part of it. "
                    "Give --out another path."
                )


def _overlap(target: Path, path: Path) -> bool:
    """Whether one is, or holds, the other. Names alone miss links and differences of case."""
    real = Path(os.path.realpath(path))
    return any(map(target.samefile, [path, *real.parents])) or any(
        map(path.samefile, target.parents)
    )


@contextmanager
def _opened(out: Path | None, is_partial: Callable[[], bool]) -> Iterator[BinaryIO]:
    with output_stream(out, is_partial) as stream:
        if out is not None and is_compressed(out):
            # Without a name or a time, the same documents give the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


@contextmanager
def output_stream(out: Path | None, is_partial: Callable[[], bool] = bool) -> Iterator[BinaryIO]:
    if out is not None:
        with replacing(out, is_partial) as file:
            yield file
        return
    with writing("standard output"):
        sys.stdout.flush()
        yield guard_terminal(sys.stdout.buffer)
        sys.stdout.buffer.flush()
