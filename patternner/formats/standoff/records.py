"""JSON records to documents. A format first puts its keys into the shape of `jsonl`."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import orjson

from patternner.document import RELATED, Argument, Document, Entity, Event, Relation, Span
from patternner.errors import InputError
from patternner.formats import exact_json
from patternner.formats.offsets import Claim, Offsets, check_entities, trim
from patternner.formats.source import Source, cut_short
from patternner.formats.standoff.unread_keys import annotation_keys
from patternner.formats.utf16 import Utf16
from patternner.formats.word_edges import is_inside_word

_START, _END, _TYPE = ("start", "start_offset"), ("end", "end_offset"), ("type", "label")
_SPAN_KEYS = {*_START, *_END, "text"}
_ENTITY_KEYS = {*_SPAN_KEYS, *_TYPE, "score", "ref", "id"}
_RELATION_KEYS = {*_TYPE, "head", "tail", "from_id", "to_id", "id", "descriptor", "score"}
_DOCCANO_KEYS = {"Comments", "annotation_approver"}
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}(\.0)?")
_Read = TypeVar("_Read")


def looks_like_json(source: Source) -> bool:
    return re.match(rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:', source.head) is not None


def id_key(keys: Container[str]) -> str:
    """The key or heading under which a record has its id."""
    return next((key for key in ("id", "ID", "Id") if key in keys), "id")


def first_record(source: Source) -> dict[str, Any]:
    """Empty if the file opens with none. Only its ASCII is right, which tells a format."""
    if not looks_like_json(source):
        return {}
    head = source.head.decode("latin-1")
    try:
        return json.JSONDecoder(strict=False).raw_decode(head, head.index("{"))[0]
    except (ValueError, RecursionError):
        return {}


def read_records(source: Source, convert: Callable[["Record"], Document]) -> Iterator[Document]:
    """Read a record on each line, or one JSON array of them."""
    return each_document(all_records(source), source, convert)


def each_document(
    records: Iterable[Callable[[], _Read]], source: Source, convert: Callable[[_Read], Document]
) -> Iterator[Document]:
    """A bad record spoils only itself."""
    for record in records:
        try:
            document = convert(record())
        except InputError as error:
            source.options.fail(error)
        else:
            yield document


def numbered_records(values: Iterable[Any], source: Source) -> Iterator[Callable[[], "Record"]]:
    for place, keys in enumerate(values, 1):
        yield partial(Record, keys, source.within(f"record {place}"), None, place)


def all_records(source: Source) -> Iterator[Callable[[], "Record"]]:
    def on_line(line: str, number: int) -> Record:
        return Record(parse_json(line, number, source), source, number, number)

    for index, (number, line) in enumerate(source.records()):
        if not index and source.first_line == 1 and _opens_one_value(line):
            whole = parse_json(source.text(), 1, source)
            yield from numbered_records(whole if isinstance(whole, list) else [whole], source)
            return
        yield partial(on_line, line, number)


def _opens_one_value(line: str) -> bool:
    return line.strip() == "{" or line.lstrip().startswith("[")


def is_one_a_line(source: Source) -> bool:
    """Whether the records can be read a block of lines at a time."""
    first = source.head.lstrip().partition(b"\n")[0][:100].decode("latin-1")
    return bool(first) and not _opens_one_value(first)


def parse_json(text: str, first_line: int, source: Source) -> Any:
    try:
        # Files that were joined end to end bring their byte-order marks along.
        return exact_json.loads(text.removeprefix("\ufeff").rstrip())
    except orjson.JSONDecodeError as error:
        cause = f"this is not JSON: {error.msg}. Give one array, or one whole record on each line."
        fault = InputError(cause, source.path, first_line + error.lineno - 1, error.colno)
        raise cut_short(fault) if fault.line == source.unended_line else fault from None


class Record:
    """Reads one record. Keys are taken out as they are read, and the rest pass through."""

    def __init__(self, keys: Any, source: Source, line: int | None, number: int) -> None:
        self.source, self.line, self.number = source, line, number
        if not isinstance(keys, dict):
            raise self.error('a record is an object. Write it as {"text": "..."}.')
        self.keys: dict[str, Any] = keys

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.line)

    def document(self, text_key: str | None = None, *, is_doccano: bool = False) -> Document:
        text_key = text_key or self.source.column_name or "text"
        if not isinstance(self.keys.get(text_key), str):
            raise self.error(
                f'a record needs a string "{text_key}", and this one\'s keys fit no other format: '
                f"{', '.join(list(self.keys)[:12])[:200]}. Add it, or name its key with --columns."
            )
        self.text: str = self.keys.pop(text_key)
        given = self.take_entities()
        items = list(map(self.entity_keys, given))
        claims = [self.claim(item) for item in (*items, *self.other_spans())]
        utf16 = not self.text.isascii() and self.counts_utf16(given, claims, is_doccano)
        self.offsets = Offsets(self.text, claims, self.source, utf16=utf16)
        found = [self.entity(item) for item in items]
        entities = tuple(filter(None, found))
        if entities:
            check_entities(entities, [self.line] * len(entities), self.source)
        self.wordings: dict[str, str] = {}
        relations = tuple(self.relations(items, found))
        events = tuple(filter(None, map(self.event, self.objects(self.keys, "events"))))
        if not items:
            self.report_foreign()
        document = Document(self.text, entities, self.take_id(), relations, events, extra=self.keys)
        document = replace(document, wordings=self.wordings) if self.wordings else document
        return self.with_unannotated(document) if "unannotated" in self.keys else document

    def report_foreign(self) -> None:
        for key in annotation_keys(self.keys):
            detail = f'{key!r} is passed through; entities belong under "entities"'
            self.source.note("loss", "annotation under an unknown key", detail, self.line)

    def counts_utf16(self, items: list[Any], claims: list[Claim], is_doccano: bool) -> bool:
        """For offsets that quote nothing. doccano counts so; scripts that imitate it don't."""
        if not claims or any(claim.quote is not None for claim in claims):
            return False
        edges = [offset for claim in claims for offset in claim[:2]]
        converted = list(map(Utf16(self.text).from_units, edges))
        if converted == edges:
            return False
        # doccano's keys pass through to other formats, and its shapes do not.
        is_export = self.keys.keys() & _DOCCANO_KEYS
        if is_doccano or any(is_export if type(i) is list else "start_offset" in i for i in items):
            return True
        lead = _misfits(self.text, edges) - _misfits(self.text, converted)
        if lead > 0:
            self.source.note("repair", "offsets converted", "they count UTF-16 units", self.line)
        elif lead == 0:
            detail = 'they are read as code points; add "text" to each span, or give --from doccano'
            self.source.note("doubt", "offsets may count UTF-16 units", detail, self.line)
        return lead > 0

    def other_spans(self) -> list[dict[str, Any]]:
        """Descriptors, triggers and arguments, whose quotes also show what the offsets count."""
        if "relations" not in self.keys and "events" not in self.keys:
            return []
        events = _objects_in(self.keys.get("events"))
        spans = [one.get("descriptor") for one in _objects_in(self.keys.get("relations"))]
        spans += [event.get("trigger") for event in events]
        spans += [one for event in events for one in _objects_in(event.get("arguments"))]
        return _objects_in(spans)

    def with_unannotated(self, document: Document) -> Document:
        items = self.take_list(self.keys, "unannotated")
        spans = (self.span(item, "unannotated") for item in items if not isinstance(item, str))
        return replace(
            document,
            unannotated_passages=tuple(filter(None, spans)),
            unannotated_types=tuple(item for item in items if isinstance(item, str)),
        )

    def take_id(self) -> str:
        given = self.keys.get(key := id_key(self.keys))
        if isinstance(given, list | dict):
            raise self.error(f'"{key}" is {_shown(given)}. Give a string or a number.')
        if isinstance(given, str) and key == "id":
            del self.keys["id"]  # any other id stays, so that it is written back as it came
        return f"{self.source.name}-{self.number}" if given in (None, "") else str(given)

    def take_entities(self) -> list[Any]:
        items = self.take_list(self.keys, "entities")
        for key in ("label", "labels"):
            labels = self.keys.get(key)
            # A string or a list of strings classifies the whole record.
            if isinstance(labels, list) and all(isinstance(one, list | dict) for one in labels):
                items += self.keys.pop(key)
        return items

    def take_list(self, keys: dict[str, Any], key: str) -> list[Any]:
        value = keys.pop(key, None)
        if value is not None and not isinstance(value, list):
            raise self.error(f'"{key}" is not a list. Put its items between [ and ].')
        return value or []

    def objects(self, keys: dict[str, Any], key: str) -> list[dict[str, Any]]:
        items = self.take_list(keys, key)
        if not all(isinstance(item, dict) for item in items):
            raise self.error(f'an item of "{key}" is not an object. Write it as {{"type": ...}}.')
        return items

    def entity_keys(self, item: Any) -> dict[str, Any]:
        if isinstance(item, list) and len(item) == 3:
            return dict(zip(("start", "end", "type"), item, strict=True))
        if not isinstance(item, dict):
            raise self.error(
                'an entity is neither {"start": 0, "end": 3, "type": "pers"} nor [0, 3, "pers"]. '
                "Write it in one of these ways."
            )
        return item

    def whole_number(self, item: dict[str, Any], keys: tuple[str, ...]) -> int:
        value = item.get(keys[0], item.get(keys[-1]))
        # Tables turn 3 into 3.0 or "3".
        if isinstance(value, list | dict) or not _WHOLE_NUMBER.fullmatch(str(value)):
            raise self.error(f'"{keys[0]}" is {_shown(value)}. Give a whole number, 0 or more.')
        return int(str(value).removesuffix(".0"))

    def name(self, item: dict[str, Any], keys: tuple[str, ...]) -> str:
        value = item.get(keys[0], item.get(keys[-1]))
        if not isinstance(value, str) or not value.strip():
            raise self.error(f'"{keys[0]}" is {_shown(value)}. Give a name, as a string.')
        return value.strip()

    def claim(self, item: dict[str, Any]) -> Claim:
        quote = item["text"] if isinstance(item.get("text"), str) else None
        start, end = self.whole_number(item, _START), self.whole_number(item, _END)
        return Claim(start, end, quote, self.line)

    def span(self, item: Any, role: str, known: set[str] = _SPAN_KEYS) -> Span | None:
        if not isinstance(item, dict):
            raise self.error(f'"{role}" is {_shown(item)}. Write it as {{"start": 0, "end": 3}}.')
        self.report_unread(item, role, known)
        return trim(self.text, self.offsets.locate(self.claim(item)), self.source, self.line)

    def descriptor(self, item: Any) -> Span | None:
        span = self.span(item, "descriptor", _SPAN_KEYS | {"wording"})
        if span and item.get("wording"):
            self.wordings[Document(self.text).words(span)] = self.name(item, ("wording",))
        return span

    def report_unread(self, item: dict[str, Any], role: str, known: set[str]) -> None:
        for key in sorted(item.keys() - known):
            self.source.note("loss", "key not read", f"{key!r} of the {role}", self.line)

    def score(self, item: dict[str, Any]) -> float | None:
        score: float | None = item.get("score")
        if isinstance(score, exact_json.Written):
            return float(score)
        if score is not None and type(score) not in (int, float):
            raise self.error(f'"score" is {_shown(score)}. Give a number, or leave it out.')
        return score

    def entity(self, item: dict[str, Any]) -> Entity | None:
        score = self.score(item)
        span, ref = self.span(item, "entity", _ENTITY_KEYS), item.get("ref")
        ref = None if ref is None else str(ref)
        return Entity(*span, self.name(item, _TYPE), score, ref) if span else None

    def relations(
        self, items: list[dict[str, Any]], found: list[Entity | None]
    ) -> Iterator[Relation]:
        relations = self.objects(self.keys, "relations")
        if not relations:
            return
        kept = [index for index, entity in enumerate(found) if entity]
        new_index = {index: new for new, index in enumerate(kept)}
        ids = {_key(item["id"]): index for index, item in enumerate(items) if "id" in item}
        for relation in relations:
            head = self.entity_index(relation, "head", "from_id", ids, len(items))
            tail = self.entity_index(relation, "tail", "to_id", ids, len(items))
            descriptor = relation.get("descriptor")
            is_untyped = descriptor and not any(map(relation.get, _TYPE))
            name = RELATED if is_untyped else self.name(relation, _TYPE)
            self.report_unread(relation, "relation", _RELATION_KEYS)
            span = None if descriptor is None else self.descriptor(descriptor)
            if head in new_index and tail in new_index:
                yield Relation(name, new_index[head], new_index[tail], span, self.score(relation))
            else:
                self.source.note("loss", "relation dropped with its span", repr(name), self.line)

    def entity_index(
        self, relation: dict[str, Any], key: str, by_id: str, ids: dict[str, int], count: int
    ) -> int:
        if by_id in relation:
            key, index = by_id, ids.get(_key(relation[by_id]), count)
        else:
            index = self.whole_number(relation, (key,))
        if index >= count:
            raise self.error(
                f'"{key}" is {_shown(relation[key])}, which is none of the {count} entities. '
                '"head" and "tail" count from 0 in "entities".'
            )
        return index

    def event(self, item: dict[str, Any]) -> Event | None:
        name, trigger = self.name(item, _TYPE), self.span(item.get("trigger"), "trigger")
        arguments = tuple(
            Argument(self.name(argument, ("role",)), *span, self.score(argument))
            for argument in self.objects(item, "arguments")
            if (span := self.span(argument, "argument", _SPAN_KEYS | {"role", "score"}))
        )
        self.report_unread(item, "event", {*_TYPE, "trigger", "score"})
        if trigger is None:
            self.source.note("loss", "event dropped with its trigger", repr(name), self.line)
            return None
        return Event(name, trigger, arguments, self.score(item))


def _misfits(text: str, edges: list[int]) -> int:
    """How many of the starts and ends, which alternate, are where no annotator would put one."""
    inner = (text[edge - index % 2 : edge + 1 - index % 2] for index, edge in enumerate(edges))
    return sum(not one.strip() for one in inner) + sum(is_inside_word(text, e) for e in edges)


def _objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return "missing" if value is None else repr(value)[:40]


def _key(value: Any) -> str:
    """An id of any JSON type, as something to look up."""
    return _shown(value) if isinstance(value, list | dict) else repr(value)
