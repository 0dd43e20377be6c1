"""Prodigy's tasks: JSON Lines with `spans`, `tokens`, `relations` and the annotator's `answer`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from patternner.document import RELATED, Document, Tokens
from patternner.formats.jsonl import encoded, scored, with_other_keys
from patternner.formats.notes import Remark
from patternner.formats.records import Record, looks_like_json, read_records
from patternner.formats.source import Source
from patternner.formats.tokenised import Tokenised
from patternner.formats.unannotated import wholly_unannotated

_SIGNS = re.compile(rb'"(?:_input_hash|_view_id)"\s*:|"spans"\s*:\s*\[\s*\{\s*"')
# A task that went on to Label Studio keeps Prodigy's keys among its data.
_LABEL_STUDIO = re.compile(rb'\A\s*\[\s*\{\s*"data"\s*:\s*\{|"from_name"\s*:')
_SPAN_KEYS = ("start", "end", "label", "text", "score")


def recognise(source: Source) -> bool:
    if not looks_like_json(source):
        return False
    return bool(_SIGNS.search(source.head)) and not _LABEL_STUDIO.search(source.head)


def read(source: Source) -> Iterator[Document]:
    return read_records(source, _document)


def _is_accepted(item: dict[str, Any]) -> bool:
    return item.get("answer") in (None, "accept")


def _document(record: Record) -> Document:
    keys, note = record.keys, record.source.note
    if not _is_accepted(keys):
        note("loss", "rejected or ignored task read as unannotated", line=record.line)
        keys.pop("spans", None)
        keys.pop("relations", None)
        return wholly_unannotated(record.document())
    if "spans" not in keys and not _has_arcs(keys):
        return record.document()
    spans: list[dict[str, Any]] = []
    tokens: dict[str, int] = {}
    for span in record.objects(keys, "spans"):
        if _is_accepted(span):
            tokens |= dict.fromkeys(_token_numbers(span, keys), len(spans))
            spans.append({key: span[key] for key in _SPAN_KEYS if key in span})
        else:
            note("loss", "rejected or ignored span not read", line=record.line)
    indexes = {place: index for index, span in enumerate(spans) for place in _places(record, span)}

    def entities_at(relation: dict[str, Any], end: str) -> list[int]:
        if span := relation.get(f"{end}_span"):
            return [indexes[place] for place in _places(record, span) if place in indexes]
        return [tokens[number]] if (number := str(relation.get(end))) in tokens else []

    relations = []
    for relation in record.objects(keys, "relations"):
        head, tail = entities_at(relation, "head"), entities_at(relation, "child")
        if head and tail:
            own = {"type": relation.get("label") or RELATED, "head": head[0], "tail": tail[0]}
            relations.append(scored(own, relation.get("score")))
        else:
            note("loss", "relation without two entities dropped", line=record.line)
    keys["entities"], keys["relations"] = spans + record.take_entities(), relations
    if keys.get("_view_id") == "ner":  # a yes to one span says nothing about the rest of the text
        note("loss", "yes-or-no task not learned from", line=record.line)
        return wholly_unannotated(record.document())
    return record.document()


def _has_arcs(keys: dict[str, Any]) -> bool:
    arcs = keys.get("relations")
    return isinstance(arcs, list) and any(isinstance(arc, dict) and "child" in arc for arc in arcs)


def _token_numbers(span: dict[str, Any], keys: dict[str, Any]) -> Iterator[str]:
    """An arc that has no copies of its spans names a token of each."""
    first, last, text = span.get("token_start"), span.get("token_end"), keys.get("text")
    if type(first) is int and type(last) is int and isinstance(text, str):
        yield from map(str, range(max(first, 0), min(last + 1, len(text))))


def _places(record: Record, span: Any) -> list[tuple[int, int, str | None]]:
    """A relation's copy of a span is matched with its label, or else, if relabelled, without."""
    if not isinstance(span, dict):
        return []
    start, end, *_ = record.claim(span)
    label = span.get("label")
    return [(start, end, label if isinstance(label, str) else None), (start, end, None)]


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    text, own_tokens = document.text, _own_tokens(document)
    tokens = Tokenised(replace(document, tokens=own_tokens or document.tokens), remark)
    spans = {
        index: {
            "start": tokens.starts[own[0]],
            "end": tokens.ends[own[-1]],
            "token_start": own[0],
            "token_end": own[-1],
            "label": entity.type,
        }
        | scored({}, entity.score)
        for index, entity in enumerate(document.entities)
        if (own := tokens.covering(entity))
    }
    record: dict[str, Any] = {"id": document.id, "text": text, "spans": list(spans.values())}
    if not own_tokens:
        record["tokens"] = [
            {"text": text[a:b], "start": a, "end": b, "id": index, "ws": text[b : b + 1] == " "}
            for index, (a, b) in enumerate(zip(tokens.starts, tokens.ends, strict=True))
        ]
    if document.relations:
        record["relations"] = [
            {
                "head": spans[head]["token_end"],
                "child": spans[tail]["token_end"],
                "head_span": spans[head],
                "child_span": spans[tail],
                "label": name,
            }
            | scored({}, score)
            for name, head, tail, _, score in document.relations
            if head in spans and tail in spans
        ]
    return encoded(with_other_keys(record, document), document)


def _own_tokens(document: Document) -> Tokens | None:
    """The tokens that the task came with, if every entity is made of whole ones."""
    try:
        pairs = [(token["start"], token["end"]) for token in document.extra["tokens"]]
        starts, ends = np.array(pairs, np.int32).T
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    tokens = Tokens(starts, ends)
    return tokens if tokens.fit(document.entities) else None
