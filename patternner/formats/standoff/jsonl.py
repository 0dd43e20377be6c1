"""JSON Lines: a document on each line, in our own shape or in doccano's."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson

from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.formats import exact_json
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record, read_records

_ENTITIES_AT_A_TIME, _CHARACTERS_AT_A_TIME = 5_000, 500_000


def read(source: Source) -> Iterator[Document]:
    return read_records(source, Record.document)


def entity_record(entity: Entity, text: str) -> dict[str, Any]:
    start, end, name, score, ref = entity
    record: dict[str, Any] = {"start": start, "end": end, "type": name, "text": text[start:end]}
    if score is not None:
        record["score"] = score
    if ref is not None:
        record["ref"] = ref
    return record


def _span_record(span: Span | Argument, text: str) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "text": text[span.start : span.end]}


def with_score(record: dict[str, Any], score: float | None) -> dict[str, Any]:
    return record if score is None else record | {"score": score}


def _relation_record(relation: Relation, document: Document) -> dict[str, Any]:
    record: dict[str, Any] = {"type": relation.type, "head": relation.head, "tail": relation.tail}
    if relation.descriptor:
        record["descriptor"] = _span_record(relation.descriptor, document.text)
        if wording := document.wordings.get(document.words(relation.descriptor)):
            record["descriptor"]["wording"] = wording
    return with_score(record, relation.score)


def _event_record(event: Event, text: str) -> dict[str, Any]:
    arguments = [
        with_score({"role": argument.role} | _span_record(argument, text), argument.score)
        for argument in event.arguments
    ]
    record = {
        "type": event.type,
        "trigger": _span_record(event.trigger, text),
        "arguments": arguments,
    }
    return with_score(record, event.score)


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    if is_long(document):
        return b"".join(in_pieces(document))
    return json_line(with_other_keys(record_of(document), document), document)


def is_long(document: Document) -> bool:
    return len(document.entities) > _ENTITIES_AT_A_TIME


def in_pieces(document: Document) -> Iterator[bytes]:
    """A long document's line, a little at a time, since its records would take far more memory
    than it does. If it cannot be written, this raises before it gives any."""
    text, entities = document.text, document.entities
    gaps: dict[str, Any] = {"text": orjson.Fragment(b'"\0"'), "entities": [orjson.Fragment(b"\0")]}
    frame = with_other_keys(record_of(document, gaps["entities"]), document) | gaps
    before, between, after = json_line(frame, document).split(b"\0")  # JSON itself has none
    parts = [
        slice(i, i + _CHARACTERS_AT_A_TIME) for i in range(0, len(text), _CHARACTERS_AT_A_TIME)
    ]
    json_line(
        [*{entity.type for entity in entities}, *{entity.ref for entity in entities}], document
    )
    for part in () if text.isascii() else parts:
        json_line(text[part], document)

    def of_entities(first: int) -> bytes:
        some = entities[first : first + _ENTITIES_AT_A_TIME]
        line = json_line([entity_record(entity, text) for entity in some], document)
        return b"," * (first > 0) + line[1:-2]  # without its brackets and line end

    of_text = (json_line(text[part], document)[1:-2] for part in parts)
    firsts = range(0, len(entities), _ENTITIES_AT_A_TIME)
    return chain([before], of_text, [between], map(of_entities, firsts), [after])


def with_id(line: bytes, name: str) -> bytes:
    """What `dump` would have given, had the document had this id."""
    return exact_json.dumps(exact_json.loads(line) | {"id": name})


def record_of(document: Document, entities: list[Any] | None = None) -> dict[str, Any]:
    """The document's record, without its other keys. `entities` may come already serialised."""
    text = document.text
    entities = entities or [entity_record(entity, text) for entity in document.entities]
    record: dict[str, Any] = {"id": document.id, "text": text, "entities": entities}
    if document.unannotated_passages or document.unannotated_types:
        passages = (passage._asdict() for passage in document.unannotated_passages)
        record["unannotated"] = [*document.unannotated_types, *passages]
    if document.relations:
        record["relations"] = [
            _relation_record(relation, document) for relation in document.relations
        ]
    if document.events:
        record["events"] = [_event_record(event, text) for event in document.events]
    return record


def with_other_keys(record: dict[str, Any], document: Document) -> dict[str, Any]:
    """Add the keys that pass through from the input. An id goes back in its own JSON type."""
    for key, value in document.extra.items():
        if key not in record or (key == "id" and str(value) == document.id):
            record[key] = value
    return record
