"""doccano's JSON Lines: the shapes that `jsonl` reads too, with offsets in UTF-16 units."""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

from patternner.document import Document
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.source import Source
from patternner.formats.standoff.jsonl import with_other_keys
from patternner.formats.standoff.records import read_records
from patternner.formats.unicode import Utf16


def read(source: Source) -> Iterator[Document]:
    return read_records(source, lambda record: record.document(is_doccano=True))


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    """All records in one shape. A project with relations reads another shape than one without, and
    any record may call for it, so both are drafted until the last has been seen."""
    with TemporaryFile() as plain, TemporaryFile() as linked:
        needs_linked, entities, relations = False, 0, 0
        for document in documents:
            # A class may have taken "label".
            needs_linked |= bool(document.relations) or "label" in document.extra
            linked.write(_line(_linked_shape(document, entities, relations), document))
            if not needs_linked:
                plain.write(_line({"label": _spans(document)}, document))
            entities += len(document.entities)
            relations += len(document.relations)
        chosen = linked if needs_linked else plain
        chosen.seek(0)
        yield from chosen


def _spans(document: Document) -> list[tuple[int, int, str]]:
    units = Utf16(document.text).to_units
    return [(units(start), units(end), name) for start, end, name, *_ in document.entities]


def _line(annotation: dict[str, Any], document: Document) -> bytes:
    record = {"id": document.id, "text": document.text} | annotation
    # Every export has this key, which so tells a reader what the offsets count.
    with_other_keys(record, document).setdefault("Comments", [])
    return json_line(record, document)


def _linked_shape(document: Document, first_entity: int, first_relation: int) -> dict[str, Any]:
    """The shape with relations. Ids run through the whole file, as in doccano's own exports."""
    entities = [
        {"id": index, "start_offset": start, "end_offset": end, "label": name}
        for index, (start, end, name) in enumerate(_spans(document), first_entity)
    ]
    relations = [
        {"id": index, "from_id": first_entity + head, "to_id": first_entity + tail, "type": name}
        for index, (name, head, tail, *_) in enumerate(document.relations, first_relation)
    ]
    return {"entities": entities, "relations": relations}
