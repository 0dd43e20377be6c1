"""How a writer reports its notes and errors, each with the document that it is about."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from patternner.document import Document
from patternner.errors import Failure, PatternnerError
from patternner.formats.notes import Kind, Note, Report

OnError: TypeAlias = Callable[[PatternnerError], None]


class WriteReporter:
    """The notes and errors of one output. Without `on_error`, the first error is raised."""

    def __init__(self, path: Path | str, report: Report | None, on_error: OnError | None) -> None:
        self.path, self.report, self.on_error = path, report, on_error
        self.document_id: str | None = None
        """Of the document being written. Without one, a note is about the whole output."""
        self.written: list[Path] = []
        """The files of a folder that now hold this output."""

    def remark(self, kind: Kind, what: str, detail: str = "") -> None:
        if self.report:
            if self.document_id is not None:
                detail = f"{detail} in document {self.document_id!r}".lstrip()
            self.report(Note(self.path, None, kind, what, detail))

    def fail(self, error: PatternnerError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def refuse(self, document: Document, error: PatternnerError | UnicodeEncodeError) -> None:
        """Fail for one document, with a message that names it."""
        cause = str(error)
        if isinstance(error, UnicodeEncodeError):
            cause = "it holds a lone surrogate, which UTF-8 cannot store. Remove it."
        if repr(document.id) not in cause:
            cause = f"{document.id!r} cannot be written: {cause}"
        self.fail(Failure(cause, f"document {document.id!r}"))

    @contextmanager
    def attempt(self, subject: str, documents: int = 1) -> Iterator[None]:
        """Write one file, whose failure does not stop the rest. Take its documents from the input
        before the block, or an error in the input would count as this file's."""
        try:
            yield
        except PatternnerError as error:
            if self.on_error is None:
                raise
            self.on_error(Failure(str(error), subject, documents=documents))

    def revisit(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Go through documents that a writer held back, so that notes name the right one."""
        for document in documents:
            self.document_id = document.id
            yield document
