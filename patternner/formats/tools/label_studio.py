"""Reading Label Studio's JSON and JSON-MIN exports."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from patternner.document import RELATED, Document
from patternner.formats.source import Source
from patternner.formats.standoff.records import Record, all_records
from patternner.formats.unannotated import wholly_unannotated

_FORMAT = "label-studio"


@dataclass(frozen=True)
class LabelStudioTask:
    """What a task came with, so that its project gets back its own names and its people's work."""

    text_key: str = "text"
    from_name: str = "label"
    to_name: str = "text"
    keys: dict[str, Any] = field(default_factory=dict)
    """Its `annotations`, `predictions` and `meta`."""
    read: Document | None = None
    """The annotation that was read from them."""

    def unannotated(self) -> "LabelStudioTask":
        return replace(self, keys={"meta": self.keys.get("meta")}, read=None)


def read(source: Source) -> Iterator[Document]:
    tasks = (list(records) for _, records in groupby(all_records(source), _task_id))
    return source.read_each(tasks, _document)


def _task_id(record: Record) -> object:
    """JSON-MIN has a record for each annotation, and those of a task follow one another."""
    return record.keys.get("id", record) if "annotation_id" in record.keys else record


def _document(records: list[Record]) -> Document:
    """One task, from its one record in a JSON export or its several in JSON-MIN."""
    record = max(records, key=lambda version: str(version.keys.get("created_at")))
    given = record.keys
    if isinstance(given.get("data"), dict) and not isinstance(given.get("text"), str):
        data, keys = dict(given["data"]), _annotators_work(record)
        data.setdefault("id", given.get("id"))
    else:
        made = [_flat_annotation(version.keys) for version in reversed(records)]
        is_done = given.get("annotation_id", "") is not None
        data, keys = given, {"annotations": made if is_done else []}
    results, record.keys = _results(keys, record), data
    task = LabelStudioTask(_text_key(data, record), keys=keys)
    entities, links = record.take_entities(), []
    for result in results or ():
        value = result.get("value")
        if result.get("type") == "relation":
            links.append(result)
        elif isinstance(value, dict) and "start" in value and value.get("labels"):
            span = _span(value, data.get(task.text_key)) | {"id": result.get("id")}
            entities += [span | {"type": name} for name in record.take_list(dict(value), "labels")]
            controls = {key: result[key] for key in ("from_name", "to_name") if key in result}
            task = replace(task, **controls)
        else:
            record.note("loss", "result that is no labelled span", kept_by=_FORMAT)
    data["entities"] = entities
    if links:
        data["relations"] = list(_relations(links, entities, record))
    document = record.document(task.text_key)
    document = replace(document, origin=replace(task, read=document))
    return wholly_unannotated(document) if results is None else document


def _annotators_work(record: Record) -> dict[str, Any]:
    """A task's annotations, predictions and meta. Old versions say `completions`."""
    given = record.keys
    keys = {"meta": given.get("meta")}
    if given.keys() & {"annotations", "completions", "predictions"}:
        annotations = record.take_objects(given, "annotations")
        keys["annotations"] = annotations + record.take_objects(given, "completions")
        keys["predictions"] = record.take_list(given, "predictions")
    return keys


def _flat_annotation(keys: dict[str, Any]) -> dict[str, Any]:
    """A JSON-MIN record as an annotation. It keeps its spans under their control's name."""
    controls = [
        key
        for key, spans in keys.items()
        if spans
        and isinstance(spans, list)
        and all(isinstance(span, dict) and "labels" in span for span in spans)
    ]
    results = [
        {"type": "labels", "from_name": key, "to_name": "text", "value": span}
        for key in controls
        for span in keys.pop(key)
    ]
    annotation = {"completed_by": keys.get("annotator"), "created_at": keys.get("created_at")}
    return {key: value for key, value in annotation.items() if value} | {"result": results}


def _results(keys: dict[str, Any], record: Record) -> list[dict[str, Any]] | None:
    """Those of the annotation that counts: the ground truth, or else the latest. None if
    nobody has finished the task."""
    if "annotations" not in keys:  # a task to import, and not an export
        return []
    done = [annotation for annotation in keys["annotations"] if not annotation.get("was_cancelled")]
    if not done:
        if keys.get("predictions"):
            record.note("loss", "predictions not read", "nobody has accepted them", kept_by=_FORMAT)
        record.note("repair", "skipped or unfinished task read as unannotated")
        return None
    if len(done) > 1:
        what = "other annotations of a task not read"
        record.note("loss", what, str(len(done) - 1), kept_by=_FORMAT)
    chosen = max(
        reversed(done),
        key=lambda candidate: (
            bool(candidate.get("ground_truth")),
            str(candidate.get("created_at") or ""),
        ),
    )
    return record.take_objects(dict(chosen), "result")


def _span(value: dict[str, Any], text: Any) -> dict[str, Any]:
    span: dict[str, Any] = {key: value[key] for key in ("start", "end", "text") if key in value}
    # The editor quotes a line break as a backslash and an n.
    if isinstance(quote := span.get("text"), str) and "\\n" in quote and quote not in str(text):
        span["text"] = quote.replace("\\n", "\n")
    return span


def _text_key(data: dict[str, Any], record: Record) -> str:
    strings = [
        key
        for key, value in data.items()
        if isinstance(value, str) and key not in ("id", "annotator", "created_at", "updated_at")
    ]
    return record.source.column_name or (strings[0] if len(strings) == 1 else "text")


def _relations(
    links: list[dict[str, Any]], entities: list[Any], record: Record
) -> Iterator[dict[str, Any]]:
    objects = (entity for entity in entities if isinstance(entity, dict))
    ids = {entity["id"] for entity in objects if type(entity.get("id")) is str}
    for link in links:
        head, tail = link.get("from_id"), link.get("to_id")
        if not all(isinstance(end, str) and end in ids for end in (head, tail)):
            record.note("loss", "relation without two entities dropped", kept_by=_FORMAT)
            continue
        direction = link.get("direction")
        ends = [(tail, head)] if direction == "left" else [(head, tail)]
        ends += [(tail, head)] if direction == "bi" else []
        for name in record.take_list(dict(link), "labels") or [RELATED]:
            yield from (
                {"type": name, "from_id": from_id, "to_id": to_id} for from_id, to_id in ends
            )
