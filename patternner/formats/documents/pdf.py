"""The text layer of a PDF file, read by PDFium. A file is one document."""

import threading
from collections.abc import Iterator

from patternner.document import Document
from patternner.formats.extras import import_extra
from patternner.formats.source import Source

_ONE_AT_A_TIME = threading.Lock()
"""PDFium is not safe in threads, even on different files."""
_LINE_END_HYPHEN = "\x02"
"""What PDFium puts for a hyphen and the line end after it. Both are put back, since it cannot
tell a broken word from Jean-Paul."""


def read(source: Source) -> Iterator[Document]:
    pdfium, data = import_extra("pypdfium2", "pdf"), source.data()
    try:
        with _ONE_AT_A_TIME, pdfium.PdfDocument(data) as file:
            pages = []
            for page in file:
                pages.append(page.get_textpage().get_text_bounded().strip())
                page.close()
    except pdfium.PdfiumError as error:
        raise source.error(
            f"this is not a PDF file that can be opened: {error} "
            "Copy it again, or save it without its password."
        ) from None
    if not any(pages):
        raise source.error("this PDF has no text, as with a scan. Run OCR on it first.")
    for number, text in enumerate(pages, 1):
        if not text:
            source.note("doubt", "page without text, which may need OCR", str(number))
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n")
    yield Document(text.replace(_LINE_END_HYPHEN, "-\n"), id=source.name)
