"""An HTML page as the text that a browser shows, laid out by html-text. A file is one document."""

from collections.abc import Iterator

from charset_normalizer.utils import any_specified_encoding
from lxml import etree, html

from patternner.document import Document
from patternner.formats.extras import import_extra
from patternner.formats.source import Source

_WITHIN_WORDS = "abbr b big cite del em font i ins mark s small span strong sub u wbr"
"""html-text puts a space at every tag, and these may stand inside a word."""
_CELLS = {"td", "th", "caption", "option", "section", "address", "summary", "button"}
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], " ")
"""lxml takes none of them."""


def read(source: Source) -> Iterator[Document]:
    library = import_extra("html_text", "html")
    source.legacy = source.legacy or _declared_encoding(source)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(f"{source.text().translate(_CONTROLS)}<p>".encode(), parser)
    if faults := parser.error_log.filter_from_fatals():
        cause = (
            f"this page cannot be read to its end: {faults[0].message.strip()}. Save it as text."
        )
        raise source.error(cause, faults[0].line)
    etree.strip_elements(root, "template", with_tail=False)
    library.cleaner(root)
    etree.strip_tags(root, *_WITHIN_WORDS.split())
    for block in list(root.iter("pre")):  # html-text would run its lines together
        block.text, *lines = block.text_content().split("\n")
        block[:] = [etree.Element("br") for _ in lines]
        for mark, line in zip(block, lines, strict=True):
            mark.tail = line
    text = library.etree_to_text(root, newline_tags=library.NEWLINE_TAGS | _CELLS)
    if not text:
        source.note("doubt", "no text found", "scripts are not run")
    yield Document(text, id=source.name)


def _declared_encoding(source: Source) -> str | None:
    """The encoding that the page names, which serves only if its bytes are not UTF-8. To browsers,
    Latin-1 and GB2312 mean their supersets."""
    name = any_specified_encoding(source.head)
    supersets = {"latin_1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
    return None if not name or name.startswith("utf") else supersets.get(name, name)
