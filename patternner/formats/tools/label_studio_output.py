"""Writing the tasks that Label Studio imports.

People's work goes back as annotations. A book's findings are predictions, for an annotator to
accept.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from patternner.document import RELATED, Document, Relation
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.standoff.jsonl import with_other_keys, with_score
from patternner.formats.tools.label_studio import LabelStudioTask
from patternner.formats.unannotated import UNANNOTATED_PARTS, is_wholly_unannotated


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    yield b"["
    for index, document in enumerate(documents):
        yield b"," * bool(index) + json_line(_task(document, remark), document)
    yield b"]\n"


def _task(document: Document, remark: Remark) -> dict[str, Any]:
    task = document.origin if isinstance(document.origin, LabelStudioTask) else LabelStudioTask()
    is_open = is_wholly_unannotated(document)
    if document.unannotated_types or (document.unannotated_passages and not is_open):
        remark("loss", f"{UNANNOTATED_PARTS} not written")
    given = document.with_entities(e for e in document.entities if e.score is None and not is_open)
    made = [relation for relation in given.relations if relation.score is None]
    annotations = task.keys.get("annotations")
    read = task.read
    is_unchanged = read and _contents(read, read.relations) == _contents(given, made)
    if not (annotations and is_unchanged):
        if annotations:
            remark("loss", "annotations replaced by the one that was read, as it has changed")
        results = _results(given, range(len(given.entities)), made, task)
        annotations = [{"result": results}] if results else []
    # An export may list its predictions by their ids alone, which an import does not take.
    predictions = [item for item in task.keys.get("predictions", ()) if isinstance(item, dict)]
    if results := _predicted_results(document, task, everything=is_open):
        predictions.append({"model_version": "patternner", "result": results})
    data = with_other_keys({task.text_key: document.text, "id": document.id}, document)
    keys = {"meta": task.keys.get("meta"), "annotations": annotations, "predictions": predictions}
    # An empty list of annotations is how a task says that nobody has done it.
    return {"data": data} | {k: v for k, v in keys.items() if v or (is_open and k == "annotations")}


def _contents(document: Document, relations: Iterable[Relation]) -> Counter[object]:
    """The entities and relations, in a form that compares equal in any order."""
    entities = document.entities
    return Counter([*entities, *((r.type, entities[r.head], entities[r.tail]) for r in relations)])


def _predicted_results(
    document: Document, task: LabelStudioTask, *, everything: bool
) -> list[dict[str, Any]]:
    """The results for what has a score, with the relations and entities that it is linked to."""
    found = {i for i, e in enumerate(document.entities) if everything or e.score is not None}
    relations = [r for r in document.relations if r.score is not None or found & {r.head, r.tail}]
    found.update(end for relation in relations for end in (relation.head, relation.tail))
    return _results(document, sorted(found), relations, task)


def _results(
    document: Document, entities: Iterable[int], relations: list[Relation], task: LabelStudioTask
) -> list[dict[str, Any]]:
    results = []
    for index in entities:
        start, end, name, score, _ = document.entities[index]
        value = {"start": start, "end": end, "text": document.text[start:end], "labels": [name]}
        names = {"from_name": task.from_name, "to_name": task.to_name}
        results.append(
            with_score({"id": f"e{index}", "type": "labels", **names, "value": value}, score)
        )
    return results + [
        {"type": "relation", "from_id": f"e{head}", "to_id": f"e{tail}"}
        | with_score({"direction": "right", "labels": [] if name == RELATED else [name]}, score)
        for name, head, tail, _, score in relations
    ]
