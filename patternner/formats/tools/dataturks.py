"""Dataturks: JSON Lines with the text under `content`, and spans whose ends are inclusive."""

from collections.abc import Iterator

from patternner.document import Document
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record, first_record, read_records
from patternner.formats.unannotated import wholly_unannotated


def recognise(source: Source) -> bool:
    keys = first_record(source)
    return (
        isinstance(keys.get("content"), str)
        and isinstance(keys.get("annotation", ""), list | None)
        and "text" not in keys
    )


def read(source: Source) -> Iterator[Document]:
    return read_records(source, _document)


def _document(record: Record) -> Document:
    keys, entities = record.keys, []
    is_done = keys.get("annotation") is not None
    for annotation in record.take_objects(keys, "annotation"):
        label = annotation.get("label")
        if not (names := label if isinstance(label, list) else list(filter(None, [label]))):
            record.note("loss", "span without a type dropped")
        for point in record.take_objects(annotation, "points"):
            span = point | {"end": record.whole_number(point, "end") + 1}
            entities += [span | {"type": name} for name in names]
    keys["entities"] = entities
    document = record.document("content")
    return document if is_done else wholly_unannotated(document)
