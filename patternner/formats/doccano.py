"""What doccano imports. Its exports are read as `jsonl`."""

from typing import Any

from patternner.document import Document
from patternner.formats.jsonl import encoded, with_other_keys
from patternner.formats.notes import Remark


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    record: dict[str, Any] = {"id": document.id, "text": document.text}
    # Projects with relations have a shape of their own, and a class may have taken "label".
    if document.relations or "label" in document.extra:
        record["entities"] = [
            {"id": index, "start_offset": start, "end_offset": end, "label": name}
            for index, (start, end, name, *_) in enumerate(document.entities)
        ]
        record["relations"] = [
            {"id": index, "from_id": head, "to_id": tail, "type": name}
            for index, (name, head, tail, *_) in enumerate(document.relations)
        ]
    else:
        record["label"] = [entity[:3] for entity in document.entities]
    return encoded(with_other_keys(record, document), document)
