"""BioC, in XML or JSON: passages and sentences, with annotations that point into them."""

import re
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from patternner.document import RELATED, Document, Span
from patternner.errors import InputError
from patternner.formats.columns.tags import UNTYPED
from patternner.formats.offsets import GivenSpan, Offsets, join_fragments
from patternner.formats.source import Source
from patternner.formats.standoff.records import (
    Record,
    numbered_records,
    parse_json,
    parse_json_lines,
)
from patternner.formats.xml.markup import read_xml

_LISTS = ("document", "passage", "sentence", "annotation", "relation", "location", "node")
_TYPE_INFONS = ("type", "label", "class", "relation")
_REF_INFONS = ("identifier", "Identifier", "MESH", "concept_id")
_LONGEST_GAP = 1000
_Scope = Mapping[str, list[str]]
"""For an id of the file, the new ids of the annotations that have it."""


class _BiocPassage(NamedTuple):
    """A passage or a sentence that has text."""

    offset: int
    """Where the file says that it starts."""
    start: int
    """Where it starts in the document's text."""
    text: str
    annotations: list[dict[str, Any]]


def recognise(source: Source) -> bool:
    if source.xml_root == "collection":
        return b"<passage>" in source.head and b"<offset>" in source.head
    signs = (rb'"passages"\s*:\s*\[', rb'"infons"\s*:', rb'"offset"\s*:')
    return source.is_json and all(re.search(sign, source.head) for sign in signs)


def read(source: Source) -> Iterator[Document]:
    if source.xml_root:
        _, root = read_xml(source)
        values = [_as_json(root)]
    elif re.search(r"\}\s*\n\{", (text := source.text())):  # a document on each line
        values = parse_json_lines(text, source)
    else:
        values = [parse_json(text, 1, source)]
    return source.read_each(numbered_records(_documents(values), source), _document)


def _as_json(element: Any) -> dict[str, Any]:
    """An element in the shape that BioC's JSON gives it."""
    keys: dict[str, Any] = {"infons": {}, **element.attrib}
    for child in element:
        if child.tag == "infon":
            keys["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in _LISTS:
            keys.setdefault(f"{child.tag}s", []).append(_as_json(child))
        else:
            keys[child.tag] = child.text or ""
    return keys


def _documents(value: Any) -> Iterator[Any]:
    """The documents in a value. NCBI wraps them in lists of collections, or under "PubTator3"."""
    if isinstance(value, dict):
        value = value.get("documents", value.get("PubTator3", value))
    if isinstance(value, list):
        yield from (document for item in value for document in _documents(item))
    else:
        yield value


def _document(record: Record) -> Document:
    keys, text = record.keys, ""
    if "passages" not in keys:
        raise record.error("it has no passage. Remove it, or give it its text.")
    pieces: list[_BiocPassage] = []
    numbers, everywhere = count(), dict[str, list[str]]()

    def annotations_of(part: dict[str, Any], *scopes: dict[str, list[str]]) -> list[dict[str, Any]]:
        """With new ids: the file's need be unique only in the part that holds their relation."""
        found = record.take_objects(part, "annotations")
        renumbered = [annotation | {"id": str(next(numbers))} for annotation in found]
        for old, new in zip(found, renumbered, strict=True):
            for scope in (*scopes, everywhere):
                scope.setdefault(str(old.get("id")), []).append(new["id"])
        return renumbered

    loose = annotations_of(keys)
    links: list[tuple[dict[str, Any], _Scope]] = [
        (link, everywhere) for link in record.take_objects(keys, "relations")
    ]
    for passage in record.take_objects(keys, "passages"):
        sentences, in_passage = record.take_objects(passage, "sentences"), dict[str, list[str]]()
        for part in (passage, *sentences):
            in_part: dict[str, list[str]] = {}
            annotations, words = annotations_of(part, in_part, in_passage), part.get("text")
            scope = ChainMap(in_part, in_passage, everywhere)
            links += ((link, scope) for link in record.take_objects(part, "relations"))
            repeats_passage = part is not passage and passage.get("text")
            if not words or not isinstance(words, str) or repeats_passage:
                loose += annotations
                continue
            offset = record.whole_number(part, "offset")
            gap = min(max(offset - len(text), int(bool(text[-1:].strip()))), _LONGEST_GAP)
            text += "\n"[:gap].ljust(gap)
            pieces.append(_BiocPassage(offset, len(text), words, annotations))
            text += words
    ordered = sorted(pieces, key=lambda piece: piece.offset)
    for annotation in loose:
        first = min((start for start, _ in _locations(annotation, record)), default=0)
        if not (place := bisect_right(ordered, first, key=lambda piece: piece.offset)):
            raise record.error(f"an annotation at {first} is in no passage. Correct its offset.")
        ordered[place - 1].annotations.append(annotation)
    entities = [entity for piece in pieces for entity in _entities(piece, record)]
    record.keys = _infons(keys) | {"id": keys.get("id"), "text": text, "entities": entities}
    record.keys["relations"] = list(_relations(links, {e["id"] for e in entities}, record))
    return record.document("text")


def _infons(item: dict[str, Any]) -> dict[str, Any]:
    infons = item.get("infons")
    return dict(infons) if isinstance(infons, dict) else {}


def _take_infon(infons: dict[str, Any], keys: tuple[str, ...]) -> Any:
    """Remove and return the first of these infons that is filled."""
    return next((infons.pop(key) for key in keys if infons.get(key)), None)


def _locations(annotation: dict[str, Any], record: Record) -> list[Span]:
    places = record.take_objects(dict(annotation), "locations")
    spans = []
    for place in places:
        offset = record.whole_number(place, "offset")
        spans.append(Span(offset, offset + record.whole_number(place, "length")))
    return spans


def _entities(piece: _BiocPassage, record: Record) -> Iterator[dict[str, Any]]:
    """A piece's annotations in the shape of `jsonl`, with offsets into the document's text."""
    source, given_spans = record.source, []
    located = [(annotation, _locations(annotation, record)) for annotation in piece.annotations]
    # Offsets should count from the document's start, but some tools count from the passage's.
    is_relative = any(start < piece.offset for _, spans in located for start, _ in spans)
    shift = 0 if is_relative else piece.offset
    for annotation, spans in located:
        fragments = [Span(start - shift, end - shift) for start, end in spans]
        if not fragments:
            source.note("loss", "tag without a span not read")
        elif span := join_fragments(piece.text, fragments, source, None):
            quote = annotation.get("text")
            is_quote = isinstance(quote, str) and quote and not spans[1:]
            given_spans.append((annotation, GivenSpan(*span, quote if is_quote else None)))
    offsets = Offsets(piece.text, [given for _, given in given_spans], source)
    for annotation, given in given_spans:
        try:
            start, end = offsets.locate(given)
        except InputError:  # BioC does not require that an annotation's text be a quote
            start, end = offsets.locate(given._replace(quote=None))
            where = f"at {given.start + shift}"
            source.note("doubt", "span differs from its annotation's text", where)
        infons = _infons(annotation)
        name, ref = _take_infon(infons, _TYPE_INFONS) or UNTYPED, _take_infon(infons, _REF_INFONS)
        for key in sorted(infons):
            source.note("loss", "infon not read", repr(key))
        yield {
            "id": annotation["id"],
            "start": piece.start + start,
            "end": piece.start + end,
            "text": piece.text[start:end],
            "type": name,
            "ref": None if ref in ("-", "-1") else ref,
        }


def _relations(
    links: list[tuple[dict[str, Any], _Scope]], ids: set[str], record: Record
) -> Iterator[dict[str, Any]]:
    for link, scope in links:
        nodes = record.take_objects(link, "nodes")
        nodes.sort(key=lambda node: str(node.get("role")).lower() in ("target", "arg2", "object"))
        named = [scope.get(str(node.get("refid")), []) for node in nodes]
        ends = [end for matches in named for end in matches]
        # PubTator 3 lists concepts as role1 and role2, and its nodes then index no annotation.
        if not nodes or "role1" in _infons(link):
            record.source.note("loss", "relation between concepts not read")
        elif any(matches[1:] for matches in named):
            record.source.note("loss", "relation dropped, as several annotations have its id")
        elif len(ends) == len(nodes) == 2 and ids.issuperset(ends):
            name = _take_infon(_infons(link), _TYPE_INFONS) or RELATED
            yield {"type": name, "from_id": ends[0], "to_id": ends[1]}
        else:
            record.source.note("loss", "relation without two entities dropped")
