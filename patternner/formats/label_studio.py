"""Label Studio's JSON and JSON-MIN exports, and the tasks that it imports."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from patternner.document import RELATED, Document
from patternner.formats.jsonl import encoded, scored, with_other_keys
from patternner.formats.notes import Remark
from patternner.formats.records import Record, looks_like_json, read_records
from patternner.formats.source import Source
from patternner.formats.unannotated import wholly_unannotated

_SIGNS = re.compile(rb'"data"\s*:\s*\{|"(?:annotation_id|from_name)"\s*:')


class _Data(dict[str, Any]):
    """A task's other data, with the names that its project wants back."""

    text_key = "text"
    from_name, to_name = "label", "text"


def recognise(source: Source) -> bool:
    return looks_like_json(source) and _SIGNS.search(source.head) is not None


def read(source: Source) -> Iterator[Document]:
    return read_records(source, _document)


def _document(record: Record) -> Document:
    task = record.keys
    if isinstance(task.get("data"), dict) and not isinstance(task.get("text"), str):
        results, data = _results(record), _Data(task["data"])
        data.setdefault("id", task.get("id"))
    else:
        results, data = _flat_results(task), _Data(task)
    record.keys = data
    data.text_key = _text_key(data, record)
    entities, links = record.take_entities(), []
    for result in results or ():
        value = result.get("value")
        if result.get("type") == "relation":
            links.append(result)
        elif isinstance(value, dict) and "start" in value and value.get("labels"):
            span = {key: value[key] for key in ("start", "end", "text") if key in value}
            for name in record.take_list(value, "labels"):
                entities.append(span | {"type": name, "id": result.get("id")})
            data.from_name = result.get("from_name", data.from_name)
            data.to_name = result.get("to_name", data.to_name)
        else:
            record.source.note("loss", "result that is no labelled span", line=record.line)
    data["entities"] = entities
    if links:
        data["relations"] = list(_relations(links, entities, record))
    document = record.document(data.text_key)
    return wholly_unannotated(document) if results is None else document


def _results(record: Record) -> list[dict[str, Any]] | None:
    """Those of the annotation that counts: the ground truth, or else the last. None if
    nobody has finished the task."""
    task, note = record.keys, record.source.note
    is_export = bool(task.keys() & {"annotations", "completions", "predictions"})
    made = record.objects(task, "annotations") + record.objects(task, "completions")
    done = [annotation for annotation in made if not annotation.get("was_cancelled")]
    if not done:
        if task.get("predictions"):
            note("loss", "predictions not read", "nobody has accepted them", record.line)
        if is_export:
            note("repair", "skipped or unfinished task read as unannotated", line=record.line)
        return None if is_export else []
    if len(done) > 1:
        note("loss", "other annotations of a task not read", str(len(done) - 1), record.line)
    chosen = max(reversed(done), key=lambda annotation: bool(annotation.get("ground_truth")))
    return record.objects(chosen, "result")


def _flat_results(task: dict[str, Any]) -> list[dict[str, Any]]:
    """JSON-MIN keeps the spans under the name of their control."""
    controls = [
        key
        for key, spans in task.items()
        if spans
        and isinstance(spans, list)
        and all(isinstance(span, dict) and "labels" in span for span in spans)
    ]
    return [{"value": span, "from_name": key} for key in controls for span in task.pop(key)]


def _text_key(data: _Data, record: Record) -> str:
    strings = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    return record.source.column_name or (strings[0] if len(strings) == 1 else "text")


def _relations(
    links: list[dict[str, Any]], entities: list[Any], record: Record
) -> Iterator[dict[str, Any]]:
    ids = {one["id"] for one in entities if isinstance(one, dict) and type(one.get("id")) is str}
    for link in links:
        head, tail = link.get("from_id"), link.get("to_id")
        if not all(isinstance(end, str) and end in ids for end in (head, tail)):
            record.source.note("loss", "relation without two entities dropped", line=record.line)
            continue
        direction = link.get("direction")
        ends = [(tail, head)] if direction == "left" else [(head, tail)]
        ends += [(tail, head)] if direction == "bi" else []
        for name in record.take_list(link, "labels") or [RELATED]:
            yield from ({"type": name, "from_id": one, "to_id": other} for one, other in ends)


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    yield b"["
    for index, document in enumerate(documents):
        yield b"," * bool(index) + encoded(_task(document), document)
    yield b"]\n"


def _task(document: Document) -> dict[str, Any]:
    names = document.extra if isinstance(document.extra, _Data) else _Data()
    results: list[dict[str, Any]] = [
        {
            "id": f"e{index}",
            "type": "labels",
            "from_name": names.from_name,
            "to_name": names.to_name,
            "value": {"start": a, "end": b, "text": document.text[a:b], "labels": [name]},
        }
        | scored({}, score)
        for index, (a, b, name, score, *_) in enumerate(document.entities)
    ]
    results += [
        {"type": "relation", "from_id": f"e{head}", "to_id": f"e{tail}"}
        | scored({"direction": "right", "labels": [] if name == RELATED else [name]}, score)
        for name, head, tail, _, score in document.relations
    ]
    # What a book found is for the annotator to accept, and must not count as work done.
    is_predicted = any("score" in result for result in results)
    task = {"data": with_other_keys({names.text_key: document.text, "id": document.id}, document)}
    key = "predictions" if is_predicted else "annotations"
    return task | ({key: [{"result": results}]} if results else {})
