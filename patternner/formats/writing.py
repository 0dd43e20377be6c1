"""From documents to standard output, a file or a folder."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

from patternner.document import Argument, Document, Entity, Event, Relation
from patternner.errors import PatternnerError
from patternner.files import is_compressed, is_stream, plain_name, replacing, writing
from patternner.formats import jsonl, xml
from patternner.formats.brat import half
from patternner.formats.notes import Kind, Note, Report
from patternner.formats.table import Format, named
from patternner.formats.unannotated import UNANNOTATED_PARTS, marks_as_entities

_BRAT_HALVES = (".txt", ".ann")

OnError: TypeAlias = Callable[[PatternnerError], None]


def write(
    documents: Iterable[Document],
    format: str | Format,
    out: Path | str | None = None,
    *,
    report: Report | None = None,
    on_error: OnError | None = None,
) -> None:
    """Write documents as they come. `out` is replaced only once all of them are written.

    With `on_error`, a document that cannot be written is handed to it and the rest are written.
    """
    out = None if out is None else Path(out)
    row = named(format) if isinstance(format, str) else format
    if row.dump_with_tabs and out and plain_name(out).suffix.lower() == ".tsv":
        row = row._replace(dump_all=row.dump_with_tabs)
    clerk = Clerk(row, out or "<stdout>", report, on_error)
    if row.dump:
        with _opened(out) as stream:
            # Some formats mark the breaks between documents only if there are any.
            rest = iter(documents)
            first = list(islice(rest, 2))
            for number, document in enumerate(chain(first, rest), 1):
                stream.write(clerk.dumped(document, number if first[1:] else None))
    elif row.dump_all and not (row.write_folder and out and _names_a_folder(out)):
        with _opened(out) as stream:
            for piece in row.dump_all(clerk.follow(documents), clerk.remark):
                stream.write(piece)
    elif row.write_folder and out:
        is_by_file = row.name in ("xml", "tei")  # the others replace the folder whole
        write_folder = partial(row.write_folder, **({"fail": clerk.fail} if is_by_file else {}))
        with writing(out):
            write_folder(clerk.follow(documents), out, clerk.remark)
    else:
        raise PatternnerError(f"{row.name} is written to a folder. Name one with --out.")


def write_in_place(
    documents: Iterable[Document], *, report: Report | None = None, on_error: OnError | None = None
) -> int:
    """Add the documents' new entities to the XML files that they were read from. Returns how
    many files changed."""
    clerk = Clerk(named("xml"), "<in place>", report, on_error)
    return xml.write_in_place(clerk.follow(documents), clerk.remark, fail=clerk.fail)


def _names_a_folder(out: Path) -> bool:
    return out.is_dir() or not (out.suffix or out.exists() or is_stream(out))


def refuse_overwriting(out: Path | str | None, inputs: Iterable[Path | str]) -> None:
    """Raise if writing to `out` would replace an input, or a part of one."""
    if out is None:
        return
    with writing(out):
        target = Path(os.path.realpath(out))
        if is_stream(Path(out)) or not target.exists():
            return
        for given in inputs:
            path = Path("/dev/stdin" if str(given) == "-" else given)
            is_half = plain_name(path).suffix in _BRAT_HALVES
            halves = [half(path, suffix) for suffix in _BRAT_HALVES if is_half]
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
def _opened(out: Path | None) -> Iterator[BinaryIO]:
    with output_stream(out) as stream:
        if out is not None and is_compressed(out):
            # Without a name or a time, the same documents give the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


@contextmanager
def output_stream(out: Path | None) -> Iterator[BinaryIO]:
    if out is not None:
        with replacing(out) as file:
            yield file
        return
    with writing("standard output"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


class Clerk:
    """Makes the notes and errors of one output, each naming the document that it is about."""

    def __init__(
        self, row: Format, path: Path | str, report: Report | None, on_error: OnError | None
    ) -> None:
        self._row, self._path, self._report, self._on_error = row, path, report, on_error
        self.current, self._is_amid = "", True

    def fail(self, error: PatternnerError) -> None:
        if self._on_error is None:
            raise error from None
        self._on_error(error)

    def remark(self, kind: Kind, what: str, detail: str = "") -> None:
        if self._report:
            detail = f"{detail} in document {self.current!r}".lstrip() if self._is_amid else detail
            self._report(Note(self._path, None, kind, what, detail))

    def dumped(self, document: Document, number: int | None) -> bytes:
        """No bytes, if the document cannot be written."""
        assert self._row.dump
        try:
            return self._row.dump(self._noted(document), number, self.remark)
        except (PatternnerError, UnicodeEncodeError) as error:
            self._refuse(document, error)
            return b""

    def follow(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Pass on the documents that can be written, to a writer that cannot skip one."""
        for document in documents:
            try:
                names = (one.type for one in document.entities)
                "".join([document.id, document.text, *names]).encode()
                is_copied = self._row.name == "parquet" and not isinstance(document.extra, dict)
                if "other keys" in self._row.carries and not is_copied:
                    jsonl.encoded([dict(document.extra)], document)
            except (PatternnerError, UnicodeEncodeError) as error:
                self._refuse(document, error)
            else:
                yield self._noted(document)
        self._is_amid = False  # what is said from now on is about the whole output

    def _refuse(self, document: Document, error: PatternnerError | UnicodeEncodeError) -> None:
        cause = str(error)
        if isinstance(error, UnicodeEncodeError):
            cause = "it holds a lone surrogate, which UTF-8 cannot store. Remove it."
        if repr(document.id) not in cause:
            cause = f"{document.id!r} cannot be written: {cause}"
        self.fail(PatternnerError(cause))

    def _noted(self, document: Document) -> Document:
        """The document as the format takes it, with notes of what it has no place for."""
        self.current = document.id
        if self._row.name in ("brat", "inline", "parquet"):
            document = marks_as_entities(document)
        # JSON Lines holds all but tokens, and is written often enough for the counting to show.
        if self._report and (self._row.name != "jsonl" or document.tokens):
            for kind, part, count in _contents(document):
                if count and part not in self._row.carries:
                    self.remark(kind, f"{part} not written", str(count))
        return document


def _contents(document: Document) -> list[tuple[Kind, str, int]]:
    arguments = (argument for event in document.events for argument in event.arguments)
    scored: Iterable[Entity | Relation | Event | Argument] = chain(
        document.entities, document.relations, document.events, arguments
    )
    return [
        ("loss", "entities", len(document.entities)),
        ("loss", "relations", len(document.relations)),
        ("loss", "events", len(document.events)),
        (
            "loss",
            UNANNOTATED_PARTS,
            len(document.unannotated_passages + document.unannotated_types),
        ),
        ("loss", "other keys", len(document.extra.keys() - {"id"})),
        ("loss", "ids of entities", sum(entity.ref is not None for entity in document.entities)),
        ("omission", "scores", sum(one.score is not None for one in scored)),
        ("omission", "tokens", len(document.tokens.starts) if document.tokens else 0),
        ("omission", "lemmas and tags", len(document.tokens.tags or ()) if document.tokens else 0),
        ("loss", "descriptors", sum(one.descriptor is not None for one in document.relations)),
    ]
