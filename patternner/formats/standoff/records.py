"""The records of JSON files, and the document that a record in the shape of `jsonl` holds.

Most readers of standoff annotation only put their keys into that shape, and leave offsets, types
and links to be checked here.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from typing import Any

import orjson

from patternner.document import RELATED, Argument, Document, Entity, Event, Relation, Span
from patternner.errors import InputError
from patternner.formats import exact_json
from patternner.formats.ids import id_key
from patternner.formats.notes import Kind
from patternner.formats.offsets import GivenSpan, Offsets, check_entities, trim
from patternner.formats.source import Source, cut_short
from patternner.formats.standoff.unread_keys import annotation_keys
from patternner.formats.unicode import Utf16
from patternner.formats.word_edges import is_inside_word

# Our key, and then doccano's.
_START, _END, _TYPE = ("start", "start_offset"), ("end", "end_offset"), ("type", "label")
_SPAN_KEYS = {*_START, *_END, "text"}
_ENTITY_KEYS = {*_SPAN_KEYS, *_TYPE, "score", "ref", "id"}
_RELATION_KEYS = {*_TYPE, "head", "tail", "from_id", "to_id", "id", "descriptor", "score"}
_DOCCANO_KEYS = {"Comments", "annotation_approver"}
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}(\.0)?")


def first_record(source: Source) -> dict[str, Any]:
    """Empty if the file opens with none. Only its ASCII is right, which is enough for its keys."""
    if not source.is_json:
        return {}
    head = source.head.decode("latin-1")
    try:
        return json.JSONDecoder(strict=False).raw_decode(head, head.index("{"))[0]
    except (ValueError, RecursionError):
        return {}


def read_records(source: Source, convert: Callable[["Record"], Document]) -> Iterator[Document]:
    return source.read_each(all_records(source), convert)


def all_records(source: Source) -> Iterator["Record"]:
    """A record on each line, or one JSON array of them. A bad record spoils only itself."""
    for index, (number, line) in enumerate(source.lines()):
        if not index and source.first_line == 1 and _opens_one_value(line):
            whole = parse_json(source.text(), 1, source)
            yield from numbered_records(whole if isinstance(whole, list) else [whole], source)
            return
        try:
            yield Record(parse_json(line, number, source), source, number, number)
        except InputError as error:
            source.options.fail(error)


def numbered_records(values: Iterable[Any], source: Source) -> Iterator["Record"]:
    """Records that have no line of their own, and so are named by their number."""

    def record(numbered: tuple[int, Any]) -> Record:
        number, keys = numbered
        return Record(keys, source.within(f"record {number}"), None, number)

    return source.read_each(enumerate(values, 1), record)


def has_one_record_a_line(source: Source) -> bool:
    first = source.head.lstrip().partition(b"\n")[0][:100].decode("latin-1")
    return bool(first) and not _opens_one_value(first)


def _opens_one_value(line: str) -> bool:
    return line.strip() == "{" or line.lstrip().startswith("[")


def parse_json(text: str, first_line: int, source: Source) -> Any:
    try:
        # Files that were joined end to end bring their byte-order marks along.
        return exact_json.loads(text.removeprefix("\ufeff").rstrip())
    except orjson.JSONDecodeError as error:
        cause = f"this is not JSON: {error.msg}. Give one array, or one whole record on each line."
        fault = InputError(cause, source.path, first_line + error.lineno - 1, error.colno)
        raise cut_short(fault) if fault.line == source.unended_line else fault from None


def parse_json_lines(text: str, source: Source) -> list[Any]:
    """The value on each line. One bad line refuses them all."""
    lines = enumerate(text.split("\n"), 1)
    return [parse_json(line, number, source) for number, line in lines if line.strip()]


class Record:
    """One record's keys and its place in the file, with checked access to its values.

    Keys are taken out as they are read, and those that are left pass through to the output.
    """

    def __init__(self, keys: Any, source: Source, line: int | None, number: int) -> None:
        self.source, self.line, self.number = source, line, number
        if not isinstance(keys, dict):
            raise self.error('a record is an object. Write it as {"text": "..."}.')
        self.keys: dict[str, Any] = keys

    def document(self, text_key: str | None = None, *, is_doccano: bool = False) -> Document:
        text_key = text_key or self.source.column_name or "text"
        if not isinstance(self.keys.get(text_key), str):
            raise self.error(
                f'a record needs a string "{text_key}", and this one\'s keys fit no other format: '
                f"{', '.join(list(self.keys)[:12])[:200]}. Add it, or name its key with --columns."
            )
        return _AnnotationReader(self, self.keys.pop(text_key), is_doccano).document()

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.line)

    def note(self, kind: Kind, what: str, detail: str = "", *, kept_by: str = "") -> None:
        self.source.note(kind, what, detail, self.line, kept_by=kept_by)

    def report_unread_annotation(self) -> None:
        for key in annotation_keys(self.keys):
            detail = f'{key!r} is passed through; entities belong under "entities"'
            self.note("loss", "annotation under an unknown key", detail)

    def take_id(self) -> str:
        given = self.keys.get(key := id_key(self.keys))
        if isinstance(given, list | dict):
            raise self.error(f'"{key}" is {_show(given)}. Give a string or a number.')
        if isinstance(given, str) and key == "id":
            del self.keys["id"]  # any other id stays, so that it is written back as it came
        return f"{self.source.name}-{self.number}" if given in (None, "") else str(given)

    def take_entities(self) -> list[Any]:
        items = self.take_list(self.keys, "entities")
        for key in ("label", "labels"):
            labels = self.keys.get(key)
            # A string or a list of strings classifies the whole record.
            if isinstance(labels, list) and all(isinstance(item, list | dict) for item in labels):
                items += self.keys.pop(key)
        return items

    def take_list(self, keys: dict[str, Any], key: str) -> list[Any]:
        value = keys.pop(key, None)
        if value is not None and not isinstance(value, list):
            raise self.error(f'"{key}" is not a list. Put its items between [ and ].')
        return value or []

    def take_objects(self, keys: dict[str, Any], key: str) -> list[dict[str, Any]]:
        items = self.take_list(keys, key)
        if not all(isinstance(item, dict) for item in items):
            raise self.error(f'an item of "{key}" is not an object. Write it as {{"type": ...}}.')
        return items

    def whole_number(self, item: dict[str, Any], *keys: str) -> int:
        """The number under the first key, or else under the last."""
        value = item.get(keys[0], item.get(keys[-1]))
        if type(value) is int and value >= 0:
            return value
        # Tables turn 3 into 3.0 or "3".
        if isinstance(value, list | dict) or not _WHOLE_NUMBER.fullmatch(str(value)):
            raise self.error(f'"{keys[0]}" is {_show(value)}. Give a whole number, 0 or more.')
        return int(str(value).removesuffix(".0"))

    def name(self, item: dict[str, Any], *keys: str) -> str:
        value = item.get(keys[0], item.get(keys[-1]))
        if not isinstance(value, str) or not value.strip():
            raise self.error(f'"{keys[0]}" is {_show(value)}. Give a name, as a string.')
        return value.strip()

    def score(self, item: dict[str, Any]) -> float | None:
        score: float | None = item.get("score")
        if isinstance(score, exact_json.SpeltNumber):
            return float(score)
        if score is not None and type(score) not in (int, float):
            raise self.error(f'"score" is {_show(score)}. Give a number, or leave it out.')
        return score

    def given_span(self, item: dict[str, Any]) -> GivenSpan:
        quote = item["text"] if isinstance(item.get("text"), str) else None
        start, end = self.whole_number(item, *_START), self.whole_number(item, *_END)
        return GivenSpan(start, end, quote, self.line)


class _AnnotationReader:
    """Reads a record's entities, relations and events, once it knows what their offsets count."""

    def __init__(self, record: Record, text: str, is_doccano: bool) -> None:
        self.record, self.text = record, text
        given = record.take_entities()
        self.items = list(map(self.entity_object, given))
        spans = [record.given_span(item) for item in (*self.items, *self.linked_spans())]
        utf16 = not text.isascii() and self.counts_utf16(given, spans, is_doccano)
        self.offsets = Offsets(text, spans, record.source, utf16=utf16)
        self.wordings: dict[str, str] = {}

    def document(self) -> Document:
        record, keys = self.record, self.record.keys
        found = [self.entity(item) for item in self.items]
        if entities := tuple(filter(None, found)):
            check_entities(entities, record.source, repeat(record.line))
        relations = tuple(self.relations(found))
        events = tuple(filter(None, map(self.event, record.take_objects(keys, "events"))))
        if not self.items:
            record.report_unread_annotation()
        name, wordings = record.take_id(), self.wordings
        document = Document(
            self.text, entities, name, relations, events, extra=keys, wordings=wordings
        )
        return self.with_unannotated(document) if "unannotated" in keys else document

    def entity_object(self, item: Any) -> dict[str, Any]:
        if isinstance(item, list) and len(item) == 3:
            return dict(zip(("start", "end", "type"), item, strict=True))
        if not isinstance(item, dict):
            raise self.record.error(
                'an entity is neither {"start": 0, "end": 3, "type": "pers"} nor [0, 3, "pers"]. '
                "Write it in one of these ways."
            )
        return item

    def linked_spans(self) -> list[dict[str, Any]]:
        """Descriptors, triggers and arguments, whose quotes also show what the offsets count."""
        keys = self.record.keys
        if "relations" not in keys and "events" not in keys:
            return []
        events = _objects_in(keys.get("events"))
        spans = [relation.get("descriptor") for relation in _objects_in(keys.get("relations"))]
        spans += [event.get("trigger") for event in events]
        spans += [argument for event in events for argument in _objects_in(event.get("arguments"))]
        return _objects_in(spans)

    def counts_utf16(self, items: list[Any], spans: list[GivenSpan], is_doccano: bool) -> bool:
        """Whether offsets that quote nothing count UTF-16 units. doccano's do, but not those of
        scripts that imitate its shapes."""
        if not spans or any(span.quote is not None for span in spans):
            return False
        edges = [offset for span in spans for offset in span[:2]]
        converted = list(map(Utf16(self.text).from_units, edges))
        if converted == edges:
            return False
        # doccano's keys pass through to other formats, and its shapes do not.
        is_export = self.record.keys.keys() & _DOCCANO_KEYS
        if is_doccano or any(
            is_export if type(item) is list else "start_offset" in item for item in items
        ):
            return True
        gain = _misplaced_edges(self.text, edges) - _misplaced_edges(self.text, converted)
        if gain > 0:
            self.record.note("repair", "offsets converted", "they count UTF-16 units")
        elif gain == 0:
            detail = 'they are read as code points; add "text" to each span, or give --from doccano'
            self.record.note("doubt", "offsets may count UTF-16 units", detail)
        return gain > 0

    def span(self, item: Any, role: str, known: set[str] = _SPAN_KEYS) -> Span | None:
        record = self.record
        if not isinstance(item, dict):
            raise record.error(f'"{role}" is {_show(item)}. Write it as {{"start": 0, "end": 3}}.')
        self.report_unread(item, role, known)
        span = self.offsets.locate(record.given_span(item))
        return trim(self.text, span, record.source, record.line)

    def report_unread(self, item: dict[str, Any], role: str, known: set[str]) -> None:
        for key in sorted(item.keys() - known):
            self.record.note("loss", "key not read", f"{key!r} of the {role}")

    def entity(self, item: dict[str, Any]) -> Entity | None:
        score = self.record.score(item)
        span, ref = self.span(item, "entity", _ENTITY_KEYS), item.get("ref")
        ref = None if ref is None else str(ref)
        return Entity(*span, self.record.name(item, *_TYPE), score, ref) if span else None

    def relations(self, found: list[Entity | None]) -> Iterator[Relation]:
        """`found` has an entity for each item, or None for one that was dropped."""
        record = self.record
        if not (relations := record.take_objects(record.keys, "relations")):
            return
        kept = [index for index, entity in enumerate(found) if entity]
        new_index = {index: new for new, index in enumerate(kept)}
        ids = {_key(item["id"]): index for index, item in enumerate(self.items) if "id" in item}
        for relation in relations:
            head = self.entity_index(relation, "head", "from_id", ids)
            tail = self.entity_index(relation, "tail", "to_id", ids)
            descriptor = relation.get("descriptor")
            is_untyped = descriptor and not any(map(relation.get, _TYPE))
            name = RELATED if is_untyped else record.name(relation, *_TYPE)
            self.report_unread(relation, "relation", _RELATION_KEYS)
            span = None if descriptor is None else self.descriptor(descriptor)
            if head in new_index and tail in new_index:
                yield Relation(name, new_index[head], new_index[tail], span, record.score(relation))
            else:
                record.note("loss", "relation dropped with its span", repr(name))

    def entity_index(
        self, relation: dict[str, Any], key: str, by_id: str, ids: dict[str, int]
    ) -> int:
        """One end of a relation, given as an index under `key` or as an id under `by_id`."""
        count = len(self.items)
        if by_id in relation:
            key, index = by_id, ids.get(_key(relation[by_id]), count)
        else:
            index = self.record.whole_number(relation, key)
        if index >= count:
            raise self.record.error(
                f'"{key}" is {_show(relation[key])}, which is none of the {count} entities. '
                '"head" and "tail" count from 0 in "entities".'
            )
        return index

    def descriptor(self, item: Any) -> Span | None:
        span = self.span(item, "descriptor", _SPAN_KEYS | {"wording"})
        if span and item.get("wording"):
            self.wordings[Document(self.text).words(span)] = self.record.name(item, "wording")
        return span

    def event(self, item: dict[str, Any]) -> Event | None:
        record = self.record
        name, trigger = record.name(item, *_TYPE), self.span(item.get("trigger"), "trigger")
        arguments = tuple(
            Argument(record.name(argument, "role"), *span, record.score(argument))
            for argument in record.take_objects(item, "arguments")
            if (span := self.span(argument, "argument", _SPAN_KEYS | {"role", "score"}))
        )
        self.report_unread(item, "event", {*_TYPE, "trigger", "score"})
        if trigger is None:
            record.note("loss", "event dropped with its trigger", repr(name))
            return None
        return Event(name, trigger, arguments, record.score(item))

    def with_unannotated(self, document: Document) -> Document:
        items = self.record.take_list(self.record.keys, "unannotated")
        spans = (self.span(item, "unannotated") for item in items if not isinstance(item, str))
        return replace(
            document,
            unannotated_passages=tuple(filter(None, spans)),
            unannotated_types=tuple(item for item in items if isinstance(item, str)),
        )


def _misplaced_edges(text: str, edges: list[int]) -> int:
    """How many of the starts and ends, which alternate, are where no annotator would put one."""
    firsts = [text[start : start + 1] for start in edges[::2]]
    lasts = [text[end - 1 : end] for end in edges[1::2]]
    on_blanks = sum(not character.strip() for character in firsts + lasts)
    return on_blanks + sum(is_inside_word(text, edge) for edge in edges)


def _objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _show(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return "missing" if value is None else repr(value)[:40]


def _key(value: Any) -> str:
    """An id of any JSON type, as something to look up."""
    return _show(value) if isinstance(value, list | dict) else repr(value)
