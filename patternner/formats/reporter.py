"""What stands between documents and a format's writer: checks, notes and errors."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from patternner.document import Argument, Document, Entity, Event, Relation
from patternner.errors import Failure, PatternnerError
from patternner.formats.notes import Kind, Note, Report
from patternner.formats.standoff import jsonl
from patternner.formats.standoff.records import id_key
from patternner.formats.unannotated import UNANNOTATED_PARTS, marks_as_entities

if TYPE_CHECKING:
    from patternner.formats.table import Format

OnError: TypeAlias = Callable[[PatternnerError], None]


class WriteReporter:
    """Makes the notes and errors of one output, each naming the document that it is about."""

    def __init__(
        self, row: "Format", path: Path | str, report: Report | None, on_error: OnError | None
    ) -> None:
        self._row, self._path, self._report, self._on_error = row, path, report, on_error
        self._current: str | None = None
        """The id of the document in hand. Without one, a note is about the whole output."""
        self.written: list[Path] = []
        """The files of a folder that now hold this output."""

    def fail(self, error: PatternnerError) -> None:
        if self._on_error is None:
            raise error from None
        self._on_error(error)

    @contextmanager
    def attempt(self, subject: str, documents: int = 1) -> Iterator[None]:
        """A file that cannot be written does not stop the rest. Its documents must be taken before,
        since an error in the input is not this file's."""
        try:
            yield
        except PatternnerError as error:
            if self._on_error is None:
                raise
            self._on_error(Failure(str(error), subject, documents=documents))

    def remark(self, kind: Kind, what: str, detail: str = "") -> None:
        if self._report:
            if self._current is not None:
                detail = f"{detail} in document {self._current!r}".lstrip()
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
        self._current = None

    def revisit(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Pass on documents that a writer has held back while it took later ones."""
        for document in documents:
            self._current = document.id
            yield document

    def _refuse(self, document: Document, error: PatternnerError | UnicodeEncodeError) -> None:
        cause = str(error)
        if isinstance(error, UnicodeEncodeError):
            cause = "it holds a lone surrogate, which UTF-8 cannot store. Remove it."
        if repr(document.id) not in cause:
            cause = f"{document.id!r} cannot be written: {cause}"
        self.fail(Failure(cause, f"document {document.id!r}"))

    def _noted(self, document: Document) -> Document:
        """The document as the format takes it, with notes of what it has no place for."""
        self._current = document.id
        if self._row.writes_marks:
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
        ("loss", "other keys", len(document.extra.keys() - {id_key(document.extra)})),
        ("loss", "ids of entities", sum(entity.ref is not None for entity in document.entities)),
        ("omission", "scores", sum(one.score is not None for one in scored)),
        ("omission", "tokens", len(document.tokens.starts) if document.tokens else 0),
        ("omission", "lemmas and tags", len(document.tokens.tags or ()) if document.tokens else 0),
        ("loss", "descriptors", sum(one.descriptor is not None for one in document.relations)),
    ]
