"""Prodigy's tasks: JSON Lines with `spans`, `tokens`, `relations` and the annotator's `answer`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np

from patternner.document import RELATED, Document, Entity, Tokens
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.originals import match_entities
from patternner.formats.source import Source
from patternner.formats.standoff.jsonl import with_other_keys, with_score
from patternner.formats.standoff.records import Record, read_records
from patternner.formats.unannotated import wholly_unannotated

# A task that went on to Label Studio keeps Prodigy's keys among its data.
_LABEL_STUDIO = re.compile(rb'\A\s*\[\s*\{\s*"data"\s*:\s*\{|"from_name"\s*:')
_SPAN_KEYS = ("start", "end", "label", "text", "score")
_MANUAL_VIEWS = ("ner_manual", "spans_manual", "relations")
_MIXED_VIEWS = (None, "blocks", "review")


class _ProdigyTask(NamedTuple):
    """A task's own spans and relations, which hold more than is read, such as who made them."""

    spans: list[dict[str, Any]]
    relations: list[dict[str, Any]]
    is_accepted: bool
    is_replaced: bool = False

    def unannotated(self) -> "_ProdigyTask":
        return _ProdigyTask([], [], is_accepted=True, is_replaced=True)


def recognise(source: Source) -> bool:
    """Whether a file that has Prodigy's keys is not Label Studio's."""
    return not _LABEL_STUDIO.search(source.head)


def read(source: Source) -> Iterator[Document]:
    return read_records(source, _document)


def _is_accepted(item: dict[str, Any]) -> bool:
    return item.get("answer") in (None, "accept")


def _document(record: Record) -> Document:
    keys = record.keys
    spans, relations = (record.take_objects(dict(keys), key) for key in ("spans", "relations"))
    task, is_complete = (
        _ProdigyTask(spans, relations, _is_accepted(keys)),
        _asks_for_all_spans(keys),
    )
    if not task.is_accepted:
        record.note("loss", "rejected or ignored task read as unannotated", kept_by="prodigy")
        keys.pop("spans", None)
        keys.pop("relations", None)
    elif not is_complete:
        what = "task that is not about all its spans not learned from"
        record.note("loss", what, kept_by="prodigy")
    if "spans" in keys or _has_arcs(keys):
        _reshape(record)
    document = replace(record.document(), origin=task)
    return document if task.is_accepted and is_complete else wholly_unannotated(document)


def _asks_for_all_spans(keys: dict[str, Any]) -> bool:
    """A yes to one span, or a choice of topics, says nothing about the entities in the text."""
    if (view := keys.get("_view_id")) in _MIXED_VIEWS:
        is_question = "options" in keys or (isinstance(keys.get("label"), str) and "answer" in keys)
        return "tokens" in keys or not is_question
    return view in _MANUAL_VIEWS


def _reshape(record: Record) -> None:
    """Put its spans and relations into the shape of `jsonl`."""
    keys = record.keys
    spans: list[dict[str, Any]] = []
    tokens: dict[str, int] = {}
    for span in record.take_objects(keys, "spans"):
        if _is_accepted(span):
            tokens |= dict.fromkeys(_token_numbers(span, keys), len(spans))
            spans.append({key: span[key] for key in _SPAN_KEYS if key in span})
            spans[-1]["ref"] = span.get("kb_id") or None
        else:
            record.note("loss", "rejected or ignored span not read", kept_by="prodigy")
    indexes = {place: index for index, span in enumerate(spans) for place in _places(record, span)}

    def entities_at(relation: dict[str, Any], end: str) -> list[int]:
        if span := relation.get(f"{end}_span"):
            return [indexes[place] for place in _places(record, span) if place in indexes]
        return [tokens[number]] if (number := str(relation.get(end))) in tokens else []

    relations = []
    for relation in record.take_objects(keys, "relations"):
        head, tail = entities_at(relation, "head"), entities_at(relation, "child")
        if head and tail:
            link = {"type": relation.get("label") or RELATED, "head": head[0], "tail": tail[0]}
            relations.append(with_score(link, relation.get("score")))
        else:
            record.note("loss", "relation without two entities dropped")
    keys["entities"], keys["relations"] = spans + record.take_entities(), relations


def _has_arcs(keys: dict[str, Any]) -> bool:
    arcs = keys.get("relations")
    return isinstance(arcs, list) and any(isinstance(arc, dict) and "child" in arc for arc in arcs)


def _token_numbers(span: dict[str, Any], keys: dict[str, Any]) -> Iterator[str]:
    """The tokens of a span. An arc that has no copies of its spans names a token of each."""
    first, last, text = span.get("token_start"), span.get("token_end"), keys.get("text")
    if type(first) is int and type(last) is int and isinstance(text, str):
        yield from map(str, range(max(first, 0), min(last + 1, len(text))))


def _places(record: Record, span: Any) -> list[tuple[int, int, str | None]]:
    """A relation's copy of a span is matched with its label, or else, if relabelled, without."""
    if not isinstance(span, dict):
        return []
    start, end, *_ = record.given_span(span)
    label = span.get("label")
    return [(start, end, label if isinstance(label, str) else None), (start, end, None)]


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    text = document.text
    task = (
        document.origin if isinstance(document.origin, _ProdigyTask) else _ProdigyTask([], [], True)
    )
    record: dict[str, Any] = {"id": document.id, "text": text}
    if not task.is_accepted:  # its answer is about what it showed, and nothing else
        if document.entities:
            remark("loss", "entities of a rejected or ignored task not written")
        record["spans"] = task.spans
        if task.relations:
            record["relations"] = task.relations
        return json_line(with_other_keys(record, document), document)
    task_tokens = _task_tokens(document)
    tokens = TokenisedDocument(replace(document, tokens=task_tokens or document.tokens), remark)
    spans = _spans(tokens, task)
    record["spans"] = [*spans.values(), *filterfalse(_is_accepted, task.spans)]
    if not task_tokens:
        record["tokens"] = [
            {"text": text[a:b], "start": a, "end": b, "id": index, "ws": text[b : b + 1] == " "}
            for index, (a, b) in enumerate(zip(tokens.starts, tokens.ends, strict=True))
        ]
    if document.relations:
        record["relations"] = [
            with_score(_arc(name, spans[head], spans[tail]), score)
            for name, head, tail, _, score in document.relations
            if head in spans and tail in spans
        ]
    record = with_other_keys(record, document)
    if task.is_replaced:
        record.pop("answer", None)  # it was about other spans
    return json_line(record, document)


def _spans(tokens: TokenisedDocument, task: _ProdigyTask) -> dict[int, dict[str, Any]]:
    """The span of each entity, by its index. One that the task came with keeps its other keys."""
    entities, spans = tokens.document.entities, {}
    given = list(filter(_is_accepted, task.spans))
    originals = match_entities(dict(_entities(given)), entities)
    for index, (original, entity) in enumerate(zip(originals, entities, strict=True)):
        if not (covered := tokens.covering(entity)):
            continue
        span = {} if original is None else dict(given[original])
        if original is None and entity.score is not None:
            span["source"] = "patternner"
        span.update(start=tokens.starts[covered[0]], end=tokens.ends[covered[-1]])
        span.update(token_start=covered[0], token_end=covered[-1], label=entity.type)
        if entity.ref:
            span["kb_id"] = entity.ref
        spans[index] = with_score(span, entity.score)
    return spans


def _arc(label: str, head: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    ends = {"head": head["token_end"], "child": child["token_end"]}
    return ends | {"head_span": head, "child_span": child, "label": label}


def _entities(spans: list[dict[str, Any]]) -> Iterator[tuple[int, Entity]]:
    for key, span in enumerate(spans):
        with suppress(KeyError, TypeError, ValueError):
            start, end = int(span["start"]), int(span["end"])
            yield key, Entity(start, end, str(span.get("label")), score=span.get("score"))


def _task_tokens(document: Document) -> Tokens | None:
    """The tokens that the task came with, if every entity is made of whole ones."""
    try:
        pairs = [(token["start"], token["end"]) for token in document.extra["tokens"]]
        starts, ends = np.array(pairs, np.int32).T
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    tokens = Tokens(starts, ends)
    return tokens if tokens.fit(document.entities) else None
