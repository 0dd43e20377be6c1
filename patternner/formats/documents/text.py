"""Plain text: a file is one document, with nothing marked."""

from collections.abc import Iterator

from patternner.document import Document
from patternner.formats.notes import Remark
from patternner.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(source.text(), id=source.name)


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    if number is None:
        return document.text.encode()
    if number > 1:
        remark("loss", "document break written as a blank line")
    return (document.text.removesuffix("\n") + "\n\n").encode()
