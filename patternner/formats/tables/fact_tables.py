"""What was extracted, without the text around it: tables of relations and of events."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from patternner.document import Document
from patternner.formats.notes import Remark
from patternner.formats.tables.cells import header_bytes, row_bytes

_Rows: TypeAlias = Iterator[tuple[str | float | None, ...]]

_RELATION_HEADINGS = (
    "head relation tail descriptor head_type tail_type head_ref tail_ref score document "
    "head_start head_end tail_start tail_end descriptor_start descriptor_end"
)
_EVENT_HEADINGS = (
    "event type trigger role argument argument_type argument_ref event_score argument_score "
    "document trigger_start trigger_end argument_start argument_end"
)


def dump_relations(
    documents: Iterable[Document], remark: Remark, separator: str = ","
) -> Iterator[bytes]:
    rows = (row for document in documents for row in _relation_rows(document))
    return _table("relations", _RELATION_HEADINGS, rows, separator, remark)


def dump_events(
    documents: Iterable[Document], remark: Remark, separator: str = ","
) -> Iterator[bytes]:
    rows = (row for document in documents for row in _event_rows(document))
    return _table("events", _EVENT_HEADINGS, rows, separator, remark)


def _relation_rows(document: Document) -> _Rows:
    for relation in document.relations:
        head, tail = document.entities[relation.head], document.entities[relation.tail]
        descriptor = relation.descriptor
        yield (
            *document.triple(relation),
            descriptor and document.words(descriptor),
            *(head.type, tail.type, head.ref, tail.ref, relation.score, document.id),
            *(head.start, head.end, tail.start, tail.end, *(descriptor or (None, None))),
        )


def _event_rows(document: Document) -> _Rows:
    """A row for each argument, so that the columns do not depend on the roles."""
    entities = {entity[:2]: entity for entity in reversed(document.entities)}
    for number, (name, trigger, arguments, score) in enumerate(document.events, 1):
        event = (number, name, document.words(trigger))
        if not arguments:
            yield (*event, None, None, None, None, score, None, document.id, *trigger, None, None)
        for argument in arguments:
            entity = entities.get((argument.start, argument.end))
            yield (
                *event,
                *(argument.role, document.words(argument)),
                *((entity.type, entity.ref) if entity else (None, None)),
                *(score, argument.score, document.id, *trigger, argument.start, argument.end),
            )


def _table(
    what: str, headings: str, rows: _Rows, separator: str, remark: Remark
) -> Iterator[bytes]:
    yield header_bytes(headings.split(), separator, remark)
    is_empty = True
    for row in rows:
        yield row_bytes(["" if cell is None else str(cell) for cell in row], separator, remark)
        is_empty = False
    if is_empty:
        remark("doubt", "the table is empty", f"no document has {what}")
