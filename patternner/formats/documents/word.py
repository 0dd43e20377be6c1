"""Word's .docx files as plain text, read by mammoth. Tracked changes count as accepted."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from lxml import etree

from patternner.document import Document
from patternner.formats import limits
from patternner.formats.extras import import_extra
from patternner.formats.source import Source

_MARGIN = re.compile(r"word/(?:header|footer)\d*\.xml")
_IGNORED = "An unrecognised element was ignored: "
_ZIP_ERRORS = (BadZipFile, zlib.error, OSError, RuntimeError)
_CONTENT_ERRORS = (ExpatError, SyntaxError, LookupError, ValueError)
_WITH_TEXT = ("w:fldSimple", "w:altChunk", "w:ruby", "w:dir", "w:bdo", "oMath", "oMathPara")
"""Those of the elements that mammoth passes over which hold some of the text."""


def read(source: Source) -> Iterator[Document]:
    docx, data = import_extra("mammoth.docx", "word"), io.BytesIO(source.data())
    try:
        with ZipFile(data) as archive:
            limits.check_size(sum(part.file_size for part in archive.infolist()))
            result = docx.read(data)
            text = _whole_text(result.value) + "".join(dict.fromkeys(_margins(archive)))
    except (*_ZIP_ERRORS, *_CONTENT_ERRORS) as error:
        raise source.error(
            f"this is not a whole .docx file ({error}). If it has a password or is an old .doc, "
            "save it from Word as .docx, without one."
        ) from None
    for _, message in result.messages:
        if message.startswith(_IGNORED) and message.endswith(_WITH_TEXT):
            source.note("loss", "part of the text not read", message.rpartition(" ")[2])
    if not text.strip():
        source.note("doubt", "no text found", "pictures are not read")
    yield Document(text.rstrip(), id=source.name)


def _whole_text(document: Any) -> str:
    """The body, then the notes that it refers to, and then the comments."""
    references: list[Any] = []
    body = _text(document, references)
    asides = [*map(document.notes.resolve, references), *document.comments]
    return body + "".join(_text(element, []) for aside in asides for element in aside.body)


def _text(element: Any, notes: list[Any]) -> str:
    """With a blank line after each paragraph. The notes that it refers to are added to `notes`."""
    kind = type(element).__name__
    if kind == "NoteReference":
        notes.append(element)
    if kind == "Text":
        return element.value
    inner = "".join(_text(child, notes) for child in getattr(element, "children", ()))
    if kind == "Paragraph":
        return f"{inner}\n\n" if inner.strip() else ""
    return {"Tab": "\t", "Break": "\n"}.get(kind, inner)


def _margins(archive: ZipFile) -> Iterator[str]:
    """The paragraphs of headers and footers, which mammoth leaves out. Letterheads hold names."""
    parser = etree.XMLParser(resolve_entities=False)
    for name in sorted(filter(_MARGIN.fullmatch, archive.namelist()), reverse=True):
        for paragraph in etree.fromstring(archive.read(name), parser).iter("{*}p"):
            parts = (
                part.text or "" if part.tag.endswith("}t") else "\t"
                for run in paragraph.iter("{*}r")
                if next(run.iterancestors("{*}p")) is paragraph
                for part in run.iterchildren("{*}t", "{*}tab", "{*}br")
            )
            if text := "".join(parts).strip():
                yield f"{text}\n\n"
