"""JSON Lines: a document on each line, in our own shape or in doccano's."""

from collections.abc import Callable, Iterator
from typing import Any

import orjson

from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.errors import PatternnerError
from patternner.formats import exact_json
from patternner.formats.notes import Remark
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record, read_records

_AT_A_TIME, _ALL = 5_000, slice(None)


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


def _quoted(span: Span | Argument, text: str) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "text": text[span.start : span.end]}


def scored(record: dict[str, Any], score: float | None) -> dict[str, Any]:
    return record if score is None else record | {"score": score}


def _relation_record(relation: Relation, document: Document) -> dict[str, Any]:
    record: dict[str, Any] = {"type": relation.type, "head": relation.head, "tail": relation.tail}
    if relation.descriptor:
        record["descriptor"] = _quoted(relation.descriptor, document.text)
        if wording := document.wordings.get(document.words(relation.descriptor)):
            record["descriptor"]["wording"] = wording
    return scored(record, relation.score)


def _event_record(event: Event, text: str) -> dict[str, Any]:
    arguments = [
        scored({"role": one.role} | _quoted(one, text), one.score) for one in event.arguments
    ]
    record = {"type": event.type, "trigger": _quoted(event.trigger, text), "arguments": arguments}
    return scored(record, event.score)


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    return encoded(with_other_keys(record_of(document, _entity_fragments), document), document)


def _entity_records(document: Document, part: slice = _ALL) -> list[Any]:
    return [entity_record(entity, document.text) for entity in document.entities[part]]


def _entity_fragments(document: Document) -> list[Any]:
    """Many entities are serialised some at a time, since their records take far more memory."""
    if len(document.entities) <= _AT_A_TIME:
        return _entity_records(document)
    parts = (slice(i, i + _AT_A_TIME) for i in range(0, len(document.entities), _AT_A_TIME))
    lines = (encoded(_entity_records(document, part), document) for part in parts)
    return [orjson.Fragment(line[1:-2]) for line in lines]


def with_id(line: bytes, name: str) -> bytes:
    """What `dump` would have given, had the document had this id."""
    return exact_json.dumps(exact_json.loads(line) | {"id": name}, orjson.OPT_APPEND_NEWLINE)


def record_of(
    document: Document, entities: Callable[[Document], list[Any]] = _entity_records
) -> dict[str, Any]:
    text = document.text
    record: dict[str, Any] = {
        "id": document.id,
        "text": text,
        "entities": entities(document),
    }
    if document.unannotated_passages or document.unannotated_types:
        passages = (passage._asdict() for passage in document.unannotated_passages)
        record["unannotated"] = [*document.unannotated_types, *passages]
    if document.relations:
        record["relations"] = [_relation_record(one, document) for one in document.relations]
    if document.events:
        record["events"] = [_event_record(event, text) for event in document.events]
    return record


def with_other_keys(record: dict[str, Any], document: Document) -> dict[str, Any]:
    for key, value in document.extra.items():
        if key not in record or (key == "id" and str(value) == document.id):
            record[key] = value
    return record


def encoded(value: Any, document: Document) -> bytes:
    """A part of the document as a line of JSON."""
    try:
        return exact_json.dumps(value, orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise PatternnerError(
            f"{document.id!r} cannot be written as JSON: {error}. Remove that value."
        ) from None
