"""Reading documents from the files and folders that a user names."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from patternner.document import Document
from patternner.errors import InputError
from patternner.files.addresses import cause_of, for_listing, is_remote, locate
from patternner.files.atomic import is_stream
from patternner.files.decoding import decode
from patternner.files.reading import open_bytes, plain_name, reading
from patternner.formats.ids import DocumentIds, temporary_database
from patternner.formats.limits import limit_exceeded
from patternner.formats.notes import Note, Report
from patternner.formats.recognition import recognise
from patternner.formats.source import Columns, ReadOptions, Source, companion_file, cut_short
from patternner.formats.table import Format, format_named
from patternner.formats.unannotated import marks_as_fields

_STANDARD_INPUT = Path("<stdin>")
_LEFT_BY_TAGGING_IN_PLACE = ".patternner-added", "_patternner.runs"
_ABOUT_THE_CORPUS = re.compile(
    r"(?:readme|licen[cs]e|copying|changelog|citation)(?:\.\w+)?|.*\.(?:md|rst|conf)"
    r"|thumbs\.db|desktop\.ini|__MACOSX|.*~|_SUCCESS|_(?:common_)?metadata|.*\.runs"
    r"|dataset_info\.json|typesystem\.xml|makefile"
    # What an edition keeps beside its texts: schemas, styles, scripts, facsimiles and recordings.
    r"|.*\.(?:rng|rnc|xsd|dtd|sch|odd|xslt?|xq[lmy]?|xpr|css|js|py|sh|bat|ipynb|bak"
    r"|jpe?g|jp2|png|gif|tiff?|svg|webp|bmp|ico|mp[34]|wav|flac|ogg|ttf|otf|woff2?)",
    re.IGNORECASE,
)


class File(NamedTuple):
    path: Path
    name: str
    """What its documents' ids are made from."""

    @property
    def is_standard_input(self) -> bool:
        return self.path is _STANDARD_INPUT


def read(
    paths: Iterable[Path | str] | Path | str,
    *,
    format: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
    columns: Columns | None = None,
    book_types: frozenset[str] | None = None,
    report: Report | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """Read files, folders, addresses, or "-" for standard input, one document at a time.

    `columns` are the token's and the tag's in a column file, counted from 1, or the name of a
    table's text column or of the layer to read. With `on_error`, a bad file or record is handed to
    it and the rest are read; without, the error is raised. Give `book_types` for text that is to
    be annotated, which is then read as plain text unless it is annotated beyond doubt.
    """
    options = ReadOptions(format, encoding, language, columns, book_types, report, on_error)
    check_options(options)
    if isinstance(paths, str) or not isinstance(paths, Iterable):
        paths = [paths]
    with closing(temporary_database()) as database:
        ids = DocumentIds(database, report)
        for file in list_files(paths, options):
            try:
                for document in checked_documents(read_file(file, options), file.path, options):
                    name = ids.distinct(document.id, file.path)
                    yield document if name == document.id else replace(document, id=name)
            except InputError as error:
                options.fail(cut_short(error))


def check_options(options: ReadOptions) -> None:
    """Refuse an unknown format or encoding once, and not for every file."""
    if options.format:
        format_named(options.format)
    if options.encoding:
        decode(bytes(4), options.encoding)


def read_file(file: File, options: ReadOptions) -> Iterator[Document]:
    with open_source(file, options) as (source, row):
        yield from row.read(source)


@contextmanager
def open_source(file: File, options: ReadOptions) -> Iterator[tuple[Source, Format]]:
    """Open a file, and settle its format."""
    with (
        reading(file.path),
        nullcontext(sys.stdin.buffer)
        if file.is_standard_input
        else open_bytes(file.path) as stream,
    ):
        source = Source(*file, stream, options)
        row = format_named(options.format) if options.format else recognise(source)
        source.note("read", "format", row.name)
        yield source, row


def checked_documents(
    documents: Iterable[Document], path: Path, options: ReadOptions
) -> Iterator[Document]:
    """A reader's documents with their `unannotated` marks applied, but for those past a limit."""
    for document in map(marks_as_fields, documents):
        if cause := limit_exceeded(document):
            options.fail(InputError(cause, path))
        else:
            yield document


def list_files(paths: Iterable[Path | str], options: ReadOptions) -> Iterator[File]:
    """The files that the paths stand for, each once. Folders are searched in sorted order."""
    seen: set[Path] = set()
    for given in paths:
        if str(given) == "-":
            yield File(_STANDARD_INPUT, "stdin")
            continue
        root = locate(given)
        try:
            with reading(root):
                root = for_listing(root)
                is_folder = root.is_dir()
                found = _walk(root, options) if is_folder else [root]
            if not found:
                raise InputError("this folder holds no documents. Name a folder that does.", root)
        except InputError as error:
            options.fail(cut_short(error))
            continue
        for file in found:
            # `*` names both halves of a brat document, which is read through its text.
            path = companion_file(file, ".txt") if plain_name(file).suffix == ".ann" else file
            if path != file and not path.is_file():
                cause = f"there is no {path.name} beside it. Put the annotated text there."
                options.fail(cut_short(InputError(cause, file)))
            elif path not in seen:
                seen.add(path)
                relative = Path(str(path.relative_to(root)) if is_folder else path.name)
                name = plain_name(relative).with_suffix("").as_posix()
                yield File(path, name.encode(errors="replace").decode())


def _walk(root: Path, options: ReadOptions) -> list[Path]:
    files: list[Path] = []
    visited = set()

    def fail(error: OSError) -> None:
        cause = f"cannot be read: {cause_of(error)}. Check its permissions."
        options.fail(cut_short(InputError(cause, error.filename or root)))

    def skip(path: Path, reason: str) -> None:
        if options.report:
            options.report(Note(path, None, "skip", reason))

    def is_wanted(path: Path) -> bool:
        if path.name in _LEFT_BY_TAGGING_IN_PLACE:
            return False
        if reason := _reason_to_skip(path):
            skip(path, reason)
        return not reason

    for folder, folders, names in _folders_under(root, fail):
        if (real := folder if is_remote(root) else os.path.realpath(folder)) in visited:
            skip(folder, "read already, under another name")
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if is_wanted(folder / name))
        files += filter(is_wanted, (folder / name for name in sorted(names)))
    return sorted(files)


def _folders_under(
    root: Path, fail: Callable[[OSError], None]
) -> Iterator[tuple[Path, list[str], list[str]]]:
    if is_remote(root):
        return cast(Any, root).walk(on_error=fail)
    walk = os.walk(root, onerror=fail, followlinks=True)
    return ((Path(folder), folders, names) for folder, folders, names in walk)


def _reason_to_skip(path: Path) -> str:
    if path.name.startswith("."):
        return "hidden; name it to have it read"
    if is_stream(path):
        return "a pipe or a device; name it to have it read"
    if (
        _ABOUT_THE_CORPUS.fullmatch(plain_name(path).name)
        and not companion_file(path, ".ann").exists()
    ):
        return "by its name, not a document; name it to have it read"
    return ""
