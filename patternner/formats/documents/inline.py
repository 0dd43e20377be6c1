"""Tags in running text, as in <pers>Ada Quill</pers>. Not XML: a bare & or < is text."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document, Entity, Span
from patternner.errors import InputError
from patternner.formats.nesting import Insertion, insert_tags, writable_levels
from patternner.formats.notes import Remark
from patternner.formats.offsets import trim
from patternner.formats.source import ReadOptions, Source
from patternner.formats.unannotated import is_mark
from patternner.formats.unicode import character_of

_NAME = r"[^\W\d][\w.:\-\u0300-\u036f]*+"
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*=\s*("[^"<]*+"|'[^'<]*+'|[\w.\-]++)""")
_TAG = re.compile(
    rf"<(?P<close>/)?(?P<name>{_NAME})(?P<attributes>(?:\s++{_ATTRIBUTE.pattern})*+)\s*+>"
)
_NAMED_ESCAPES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_ESCAPE = re.compile(rf"&({'|'.join(_NAMED_ESCAPES)}|#[0-9]{{1,7}}|#x[0-9a-fA-F]{{1,6}});")
_NEEDS_ESCAPE = re.compile(rf"<(?=[/\w])|(?={_ESCAPE.pattern})&|\A\ufeff")
_TYPED_BY_ATTRIBUTE = {"entity", "enamex", "timex", "numex", "ne"}
_USUAL_TYPES = ("pers", "per", "loc", "org", "prod", "func", "time", "amount", "misc")
"""These are known before a book is, as when the language has yet to be detected."""
_HTML = re.compile(
    "a|b|i|u|p|s|em|strong|span|div|script|style|html|head|body|h[1-6]|[uo]l|li|t[dhr]|table"
    "|code|pre|su[bp]|font|small|blockquote|iframe|svg"
)


def recognise(source: Source) -> bool:
    """Whether some tag is closed that is not just a scrap of HTML in the prose."""
    return any(
        tag["close"] and not _HTML.fullmatch(tag["name"]) for tag in _TAG.finditer(source.sample)
    )


def is_certain(source: Source) -> bool:
    """Whether every tag is a known type of entity, or the text opens with this format's own <doc>.
    Any prose may hold a tag such as <redacted>."""
    types = {*_USUAL_TYPES, *_TYPED_BY_ATTRIBUTE, *map(str.lower, source.options.book_types or ())}
    names = {tag["name"].lower() for tag in _TAG.finditer(source.sample)}
    is_wrapped = re.match(r'<doc id="[^"<]*">\r?\n', source.sample) is not None
    return is_wrapped or all(name in types or is_mark(name) for name in names)


class _OpenTag(NamedTuple):
    tag: re.Match[str]
    line: int
    start: int
    type: str


@dataclass
class _InlineDocument:
    """A document while it is parsed: its text so far, and each closed tag with its end."""

    id: str | None = None
    """None for the text outside any <doc>."""
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    marked: list[tuple[_OpenTag, int]] = field(default_factory=list)


def read(source: Source) -> Iterator[Document]:
    parts = _parse(source.text(), source)
    if len(parts) > 1:
        parts = [part for part in parts if part.id is not None or "".join(part.pieces).strip()]
    for number, part in enumerate(parts, 1):
        text = "".join(part.pieces)
        entities = []
        for opened, end in sorted(part.marked, key=lambda pair: pair[0].tag.start()):
            if span := trim(text, Span(opened.start, end), source, opened.line):
                source.check_type(opened.type, opened.line)
                entities.append(Entity(*span, opened.type))
        yield Document(text, tuple(entities), part.id or source.document_id(number, len(parts)))


def parse_inline(markup: str) -> Document:
    """One document from a string."""
    options = ReadOptions(encoding="utf-8")
    return next(read(Source(Path(), "", io.BytesIO(markup.encode(errors="replace")), options)))


def _parse(markup: str, source: Source) -> list[_InlineDocument]:
    """Split the markup into its documents, and the stretches outside any."""
    parts = [_InlineDocument()]
    stack: list[_OpenTag] = []
    at, line, counted = 0, 1, 0
    for tag in _TAG.finditer(markup):
        line += markup.count("\n", counted, tag.start())
        counted = tag.start()
        before, at = markup[at : tag.start()], tag.end()
        closes_document = bool(tag["close"] and parts[-1].id is not None and len(stack) == 1)
        if closes_document:
            before = before.removesuffix(_line_end(markup, stack[0].tag.end()))
        parts[-1].pieces.append(piece := _unescape(before))
        parts[-1].length += len(piece)
        if tag["close"]:
            opened = _close(tag, stack, source)
            if closes_document:
                parts.append(_InlineDocument())
            else:
                parts[-1].marked.append((opened, parts[-1].length))
            continue
        name, attributes = tag["name"], _attributes(tag)
        if name.lower() == "doc" and not stack:
            parts.append(_InlineDocument(attributes.pop("id", "")))
            at += len(_line_end(markup, at))
        elif name.lower() in _TYPED_BY_ATTRIBUTE:
            name = attributes.pop("type", "") or name
        for attribute in attributes:
            source.note("loss", "attribute not read", attribute, line)
        stack.append(_OpenTag(tag, line, parts[-1].length, name))
    if stack:
        raise _fault(stack[-1].tag, "is never closed. Close it", source)
    parts[-1].pieces.append(_unescape(markup[at:]))
    return parts


def _close(tag: re.Match[str], stack: list[_OpenTag], source: Source) -> _OpenTag:
    """Take the tag that this one closes off the stack."""
    name = tag["name"].lower()
    if stack and stack[-1].tag["name"].lower() == name:
        return stack.pop()
    if any(opened.tag["name"].lower() == name for opened in stack):
        raise _fault(stack[-1].tag, f"is still open at {tag[0]}. Close it first", source)
    raise _fault(tag, "closes nothing. Open it", source)


def _line_end(markup: str, at: int) -> str:
    """The line end that follows <doc>; it and the one before </doc> are layout, not text."""
    return next(end for end in ("\n", "\r\n", "") if markup.startswith(end, at))


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return {
        name.lower(): _unescape(value[1:-1] if value[0] in "\"'" else value)
        for name, value in _ATTRIBUTE.findall(tag["attributes"])
    }


def _fault(tag: re.Match[str], cause: str, source: Source) -> InputError:
    """An error that points at a tag, and quotes its line if that is fit to show."""
    markup, at = tag.string, tag.start()
    line_start = markup.rfind("\n", 0, at) + 1
    quote = markup[line_start : at + 60].split("\n")[0].rstrip()
    return InputError(
        f"<{tag['close'] or ''}{tag['name']}> {cause}, or write &lt; for a < that is text.",
        source.path,
        markup.count("\n", 0, at) + 1,
        at - line_start + 1,
        quote if at - line_start < 100 and quote.expandtabs().isprintable() else None,
    )


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        name = escape[1]
        if name in _NAMED_ESCAPES:
            return _NAMED_ESCAPES[name]
        code = int(name[2:], 16) if name[1] == "x" else int(name[1:])
        return character_of(code) or escape[0]

    return _ESCAPE.sub(character, text)


def _escape(text: str) -> str:
    """Escape only what would be misread, so that AT&T and a < b stay as they are."""
    escapes = {"<": "&lt;", "&": "&amp;", "\ufeff": "&#xFEFF;"}
    return _NEEDS_ESCAPE.sub(lambda match: escapes[match[0]], text)


def _quote(value: str) -> str:
    return '"' + value.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;") + '"'


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    tags = []
    for depth, level in enumerate(writable_levels(document.entities, remark), 1):
        for start, end, name, *_ in level:
            opening = name
            if not re.fullmatch(_NAME, name) or _HTML.fullmatch(name) or name.lower() == "doc":
                opening, name = f"entity type={_quote(name)}", "entity"
            tags += [Insertion(start, depth, f"<{opening}>"), Insertion(end, -depth, f"</{name}>")]
    markup = insert_tags(document.text, tags, _escape)
    if number is not None:
        markup = f"<doc id={_quote(document.id or str(number))}>\n{markup}\n</doc>\n"
    return markup.encode()
