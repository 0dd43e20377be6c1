"""The XML of i2b2, n2c2, MAE and MedTator: a TEXT element, and TAGS that point into it."""

import re
from collections.abc import Iterator
from typing import Any

from patternner.document import Document, Span
from patternner.formats.offsets import join_fragments
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record
from patternner.formats.unicode import Utf16
from patternner.formats.xml.markup import read_xml

_FRAGMENT = re.compile(r"(-?\d{1,18})~(-?\d{1,18})")
_ELEMENT = "element"
"""What --columns calls the name of a tag's element."""


def recognise(source: Source) -> bool:
    # A text may be longer than the head, and TAGS follows it.
    return bool(re.search(rb"</TEXT>\s*<TAGS\b", source.head)) or (
        bool(re.search(rb"<TEXT>\s*<!\[CDATA\[", source.head)) and b"</TEXT>" not in source.head
    )


def read(source: Source) -> Iterator[Document]:
    _, root = read_xml(source)
    if (text := root.findtext("TEXT")) is None:
        raise source.error(
            "there is no TEXT element under the root. Give --from xml if it is not i2b2."
        )
    entities, links, units = [], [], Utf16(text)
    for tag in root.iterfind("TAGS//*"):
        if "start" in tag.attrib or "spans" in tag.attrib:
            if entity := _entity(tag, text, units, source):
                entities.append(entity)
        elif ends := [to for key, to in tag.items() if key.endswith("ID") and key != "ID" and to]:
            links.append((tag, ends))
        else:
            source.note("loss", "tag without a span not read", repr(tag.tag), tag.sourceline)
    ids, relations = {entity["id"] for entity in entities}, []
    for tag, ends in links:
        if len(ends) == 2 and ids.issuperset(ends):
            name = tag.get("type") or tag.get("TYPE") or tag.tag
            relations.append({"type": name, "from_id": ends[0], "to_id": ends[1]})
        else:
            source.note("loss", "relation without two entities dropped", line=tag.sourceline)
    keys = {"id": source.name, "text": text, "entities": entities, "relations": relations}
    yield Record(keys, source, None, 1).document("text")


def _entity(tag: Any, text: str, units: Utf16, source: Source) -> dict[str, Any] | None:
    """A tag in the shape of `jsonl`, if it marks one stretch of the text."""
    given = {key: value for key, value in tag.items() if value not in ("", "NA")}
    # In i2b2 the element is a class of types, such as NAME for PATIENT; in MedTator it is the type.
    usual = () if "spans" in given else ("TYPE", "type")
    key = source.column_name or next((key for key in usual if key in given), _ELEMENT)
    entity = {key: given.pop(key, None) for key in ("id", "start", "end")}
    entity["text"] = tag.get("text") or None
    entity["type"] = given.pop(key, tag.tag)
    if fragments := _FRAGMENT.findall(given.pop("spans", "")):
        pieces = [Span(*(units.from_units(int(edge)) for edge in pair)) for pair in fragments]
        span = join_fragments(text, pieces, source, tag.sourceline)
        if span is None:
            return None
        entity["start"], entity["end"] = span
        if fragments[1:]:
            entity["text"] = tag.get("text", "").replace("...", " ") or None
    if str(entity["start"]) == "-1":
        source.note("loss", "tag without a span not read", repr(tag.tag), tag.sourceline)
        return None
    for name in sorted(given.keys() - {"text"}):
        source.note("loss", "attribute not read", f"{name!r} of {tag.tag!r}", tag.sourceline)
    return entity
