"""From the paths that a user names to documents."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from patternner.document import Document
from patternner.errors import InputError
from patternner.files import decode, open_bytes, plain_name, reading
from patternner.formats.brat import half
from patternner.formats.limits import excess
from patternner.formats.notes import Note, Report
from patternner.formats.source import Columns, Options, Source
from patternner.formats.table import Format, named, recognised
from patternner.formats.unannotated import marks_as_fields

_STANDARD_INPUT = Path("<stdin>")
_ABOUT_THE_CORPUS = re.compile(
    r"(?:readme|licen[cs]e|copying|changelog|citation)(?:\.\w+)?|.*\.(?:md|rst|conf)"
    r"|thumbs\.db|desktop\.ini|__MACOSX|.*~",
    re.IGNORECASE,
)


def read(
    paths: Iterable[Path | str] | Path | str,
    *,
    format: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    columns: Columns | None = None,
    report: Report | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """Read files, folders, or "-" for standard input, one document at a time.

    `columns` are the token's and the tag's in a column file, counted from 1, or the name of a
    table's text column or of the layer to read. With `on_error`, a bad file or record is handed to
    it and the rest are read; without, the error is raised.
    """
    row = named(format) if format else None
    if encoding:
        decode(bytes(4), encoding)  # a misspelt name is one mistake, not one in every file
    options = Options(encoding, language, columns, report, on_error)
    copies: dict[str, int] = {}
    for path, name in _files([paths] if isinstance(paths, Path | str) else paths, options):
        try:
            for document in _read_file(path, name, row, options):
                if cause := excess(document):
                    options.fail(InputError(cause, path))
                else:
                    yield _with_distinct_id(document, copies, path, report)
        except InputError as error:
            options.fail(error)


def _read_file(path: Path, name: str, row: Format | None, options: Options) -> Iterator[Document]:
    is_standard = path is _STANDARD_INPUT
    with (
        reading(path),
        nullcontext(sys.stdin.buffer) if is_standard else open_bytes(path) as stream,
    ):
        source = Source(path, name, stream, options)
        row = row or recognised(source)
        source.note("read", "format", row.name)
        yield from map(marks_as_fields, row.read(source))


def _with_distinct_id(
    document: Document, copies: dict[str, int], path: Path, report: Report | None
) -> Document:
    distinct = document.id
    while distinct in copies:
        copies[document.id] += 1
        distinct = f"{document.id}~{copies[document.id]}"
    copies[distinct] = 1
    if distinct == document.id:
        return document
    if report:
        report(Note(path, None, "repair", "repeated id numbered", repr(distinct)))
    return replace(document, id=distinct)


def _files(paths: Iterable[Path | str], options: Options) -> Iterator[tuple[Path, str]]:
    """Each file to read, and the name that its documents take."""
    seen: set[Path] = set()
    for given in paths:
        if str(given) == "-":
            yield _STANDARD_INPUT, "stdin"
            continue
        root = Path(given)
        try:
            with reading(root):
                is_folder = root.is_dir()
                found = _walk(root, options) if is_folder else [root]
            if not found:
                raise InputError("this folder holds no documents. Name a folder that does.", root)
        except InputError as error:
            options.fail(error)
            continue
        for file in found:
            # `*` names both halves of a brat document, which is read through its text.
            path = half(file, ".txt") if plain_name(file).suffix == ".ann" else file
            if path != file and not os.path.lexists(path):
                cause = f"there is no {path.name} beside it. Put the annotated text there."
                options.fail(InputError(cause, file))
            elif path not in seen:
                seen.add(path)
                relative = path.relative_to(root) if is_folder else Path(path.name)
                name = plain_name(relative).with_suffix("").as_posix()
                yield path, name.encode(errors="replace").decode()


def _walk(root: Path, options: Options) -> list[Path]:
    files = []
    visited = set()

    def fail(error: OSError) -> None:
        options.fail(
            InputError(f"cannot be read: {error.strerror}. Check its permissions.", error.filename)
        )

    def is_wanted(folder: str, name: str) -> bool:
        if name.startswith("."):
            return False
        path = Path(folder, name)
        if _ABOUT_THE_CORPUS.fullmatch(plain_name(path).name) and not half(path, ".ann").exists():
            if options.report:
                options.report(Note(path, None, "read", "file skipped", "name it to have it read"))
            return False
        return True

    for folder, folders, names in os.walk(root, onerror=fail, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if is_wanted(folder, name))
        files += [Path(folder, name) for name in sorted(names) if is_wanted(folder, name)]
    return sorted(files)
