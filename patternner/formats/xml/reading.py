"""Reading an XML file's documents, with the entities that its tags mark."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from patternner.document import Document, Entity, Span
from patternner.formats.offsets import trim
from patternner.formats.source import Source
from patternner.formats.unannotated import UNANNOTATED, is_mark
from patternner.formats.xml import generic, harem, tei
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.history import MANY_TAGS, History, history_file, locate, read_history
from patternner.formats.xml.markup import Markup, read_xml
from patternner.formats.xml.tags import Tags, XmlTag, nearest_settings, type_of
from patternner.formats.xml.tree import Element, parse

_INCLUDE = "http://www.w3.org/2001/XInclude"


class XmlFile(NamedTuple):
    """A file as it was read, so that tags can be put into the same bytes."""

    path: Path
    name: str
    markup: Markup
    dialect: Dialect
    history: History


class XmlOrigin(NamedTuple):
    """Where in which file a document was read."""

    file: XmlFile
    number: int
    """Of the document in its file, from 0."""
    added: frozenset[Span]
    """Where earlier runs added tags, whatever has become of those."""


def read(source: Source, *, as_tei: bool = False) -> Iterator[Document]:
    def unread(name: str, line: int) -> None:
        source.note("loss", "XML entity from another file not read", repr(name), line)

    markup = read_xml(source)[0]  # lxml checks the file, but its tree has no offsets
    root = parse(markup.text, source.path, unread)
    dialect = _dialect(root, source, as_tei)
    file = XmlFile(source.path, source.name, markup, dialect, read_history(source.path))
    if file.dialect.name != tei.TEI.name and not any(map(Element.has_text, root.descendants())):
        raise source.error(
            f"this XML, under <{root.name}>, is of no kind that patternner reads, and has no text "
            "between its tags. Convert it to a format such as jsonl, conll or brat."
        )
    parts = document_elements(root, file.dialect)
    _note_unread(root, parts, file.dialect, source)
    for number, part in enumerate(parts):
        flow = Flow(part, file.dialect)
        _note_passed_over(flow, file.dialect, source)
        entities, automatic, indexes = _entities(flow, file.dialect, source)
        is_harem = file.dialect.name == harem.HAREM.name
        relations = harem.relations(part.descendants(), indexes, source) if is_harem else ()
        name = next(filter(None, map(part.attributes.get, file.dialect.ids)), "")
        if len(parts) == 1 and file.dialect.name == tei.TEI.name:
            name = ""  # the n of a lone TEI element is seldom more than a number
        name = name or source.document_id(number + 1, len(parts))
        document = Document(flow.text, entities, name, relations, automatic=automatic)
        added = frozenset(locate(file.history.get(history_key(part, number), ()), flow.text))
        added, deleted = _deleted(added, document, source)
        origin = XmlOrigin(file, number, added)
        yield replace(document, origin=origin, language=flow.language(), refused=deleted)


def history_key(part: Element, number: int) -> str:
    return part.attributes.get("xml:id") or str(number)


def _deleted(
    added: frozenset[Span], document: Document, source: Source
) -> tuple[frozenset[Span], frozenset[Span]]:
    """The added tags that still count as such, and those of them that were deleted."""
    deleted = added.difference(Span(*entity[:2]) for entity in document.entities)
    if deleted == added and len(added) >= MANY_TAGS:
        source.note("repair", "all added tags are gone", "taken as undone, not as refused")
        return frozenset(), frozenset()
    if deleted == added and len(added) > 1:
        advice = f"if you only restored the file, delete {history_file(source.path)}"
        source.note("doubt", "all added tags are gone, and taken as refused", advice)
    for _ in deleted:
        source.note("read", "added tags that were deleted", "they do not come back")
    return added, deleted


def document_elements(root: Element, dialect: Dialect) -> list[Element]:
    """The elements that are each a document, or else the root."""
    found, waiting = [], [root]
    while waiting:
        if dialect.name_of(element := waiting.pop()) in dialect.documents:
            found.append(element)
        else:
            waiting += reversed(element.elements())
    return found or [root]


def type_in(element: Element, dialect: Dialect) -> str:
    """The element's type as an entity, or the empty string."""
    name = type_of(XmlTag(dialect.name_of(element), element.attributes), dialect.tags)
    if not name and dialect.is_automatic(element):
        return element.attributes.get("type") or element.name
    return UNANNOTATED if dialect.has_vague_types and name == element.name else name


def _dialect(root: Element, source: Source, as_tei: bool) -> Dialect:
    settings, user_tags, left_out = nearest_settings(source.path)
    dialect = tei.dialect(root, forced=as_tei) or (
        harem.HAREM if harem.recognise(root) else generic.dialect(root, user_tags)
    )
    source.note("read", "kind of XML", dialect.name)
    if settings:
        source.note("read", "elements and their types", str(settings))
    return replace(dialect, tags=_merge_tags(user_tags, dialect.tags), left_out=left_out)


def _merge_tags(user_tags: Tags, usual: Tags) -> Tags:
    """The user's tags and then the usual ones. A line for a whole element replaces all the usual
    ones for it."""
    kept = {key: to for key, to in usual.items() if key.partition("[")[0] not in user_tags}
    return {**user_tags, **kept} | dict(user_tags)


def _entities(
    flow: Flow, dialect: Dialect, source: Source
) -> tuple[tuple[Entity, ...], frozenset[Span], dict[Element, int]]:
    """The entities, the spans of the automatic ones, and which entity each element became."""
    entities: list[Entity] = []
    numbers: dict[tuple[Span, str], int] = {}
    indexes: dict[Element, int] = {}
    automatic = set()
    for element in flow.ranges:
        if dialect.name_of(element) in dialect.barred:
            source.note("read", "alternative readings", "the first is taken")
        for name in _types(element, dialect, source):
            extent = flow.extent(element)
            if not (span := extent and trim(flow.text, extent, source, element.line)):
                source.note("loss", "tag with no text dropped", element.name, element.line)
            elif (span, name) in numbers:
                indexes[element] = numbers[span, name]
                source.note("read", "tags of one type on the same words", "read as one")
            else:
                source.check_type(name, element.line)
                ref = element.attributes.get("ref") or element.attributes.get("key")
                indexes[element] = numbers[span, name] = len(entities)
                entities.append(Entity(*span, name, ref=ref or None))
                if dialect.is_automatic(element):
                    automatic.add(span)
                    source.note("read", "automatic tags", "read like any other")
    indexes = {
        tagged: index for tagged, index in indexes.items() if not is_mark(entities[index].type)
    }
    return tuple(entities), frozenset(automatic), indexes


def _types(element: Element, dialect: Dialect, source: Source) -> Iterator[str]:
    """The types that an element gives its text: marks of what is unannotated, and an entity's."""
    for pointer in element.attributes.get("ana", "").split():
        if is_mark(name := unquote(pointer.removeprefix("#"))):
            yield name
    name = type_in(element, dialect)
    if name == UNANNOTATED and dialect.tags.get(element.name, "").startswith("@"):
        source.note("repair", "tag with no type read as unannotated", "", element.line)
    elif dialect.has_vague_types and "|" in name:
        source.note("loss", "only the first of vague categories read", name, element.line)
        name = name.partition("|")[0]
    if name:
        yield name


def _note_passed_over(flow: Flow, dialect: Dialect, source: Source) -> None:
    for part in flow.passed_over:
        for element in part.descendants():
            if not type_in(element, dialect):
                continue
            if part.name in dialect.skipped or dialect.is_left_out(part):
                source.note("read", "tags outside the text", f"skipped with <{part.name}>")
            else:
                source.note("loss", "tag in a reading not taken", element.name, element.line)


def _note_unread(root: Element, parts: list[Element], dialect: Dialect, source: Source) -> None:
    for element in root.descendants():
        if element.namespace == _INCLUDE and element.name == "include":
            href = repr(element.attributes.get("href", ""))
            source.note("loss", "included file not read", href, element.line)
    documents, waiting = set(parts), [root]
    while waiting:
        element = waiting.pop()
        if element not in documents and dialect.name_of(element) not in dialect.skipped:
            if element.has_text():
                source.note("loss", "text outside the documents", element.name, element.line)
            waiting += reversed(element.elements())
