"""An XML file's bytes as characters that encode back to the same bytes, and as lxml's tree."""

import codecs
import re
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from patternner.errors import InputError
from patternner.formats.source import Source

# From appendix F of the XML specification. These codecs keep the byte-order mark as a character.
_WIDE = {
    b"\xff\xfe\0\0": "utf-32-le",
    b"\0\0\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
    b"<\0?\0": "utf-16-le",
    b"\0<\0?": "utf-16-be",
}
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""The characters that XML has no way to hold."""
DEEPEST = 200
TOO_DEEP = f"elements are nested more than {DEEPEST} deep, which is the limit. Flatten them."


class Markup(NamedTuple):
    text: str
    encoding: str
    is_exact: bool
    """Whether `text` encodes to the bytes that it came from, as it does in all usual encodings."""


def read_xml(source: Source) -> tuple[Markup, Any]:
    """The file's characters and its root element. --encoding overrides the file's declaration."""
    data, path, given = source.data(), source.path, source.options.encoding
    if wide := next((name for start, name in _WIDE.items() if data.startswith(start)), None):
        return _decode(data, wide, path), parse_xml(data, path)
    if given:
        markup = _decode(data, given, path)
        return markup, parse_xml(markup.text, path)
    root = parse_xml(data, path)
    return _decode(data, root.getroottree().docinfo.encoding or "utf-8", path), root


def parse_xml(markup: str | bytes, path: Path) -> Any:
    """The root element, as lxml's. Nothing is fetched, and XML that is not well-formed is refused.

    Bytes are in the encoding that they declare. In a string, the declaration is ignored.
    """
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(markup, str) else None,
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(markup.encode() if isinstance(markup, str) else markup, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(_explain(error.msg), path, *error.position) from None


def _decode(data: bytes, encoding: str, path: Path) -> Markup:
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        text = data.decode(encoding)
        text.encode()  # some codecs give lone surrogates, which no parser takes
        return Markup(text, encoding, text.encode(encoding) == data)
    except (LookupError, UnicodeError):
        cause = f"this cannot be read as {encoding}. Save it as UTF-8, or give --encoding."
        raise InputError(cause, path) from None


def _explain(message: str) -> str:
    cause = " ".join(message.rsplit(", line ", 1)[0].split()).rstrip(".")
    if "Excessive depth" in cause:
        return TOO_DEEP
    if "amplification" in cause:
        return "its entities expand to far more than the file itself. Write their text out."
    if "encoding" in cause.lower():
        return f"{cause}. Declare the encoding that the file is saved in, or give --encoding."
    return (
        f"this is not well-formed XML: {cause}. Correct it, or give --from inline if these are "
        "tags in plain text."
    )
