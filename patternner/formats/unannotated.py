"""Marks that say what was not annotated, in formats that have only spans and their types.

A span of the type `unannotated` is such a passage. One of the type `unannotated.org`, wherever it
stands, says that `org` was not annotated in its document.
"""

from dataclasses import replace

from patternner.document import Document, Entity, Span

UNANNOTATED = "unannotated"
UNANNOTATED_PARTS = "unannotated passages and types"
_OF_A_TYPE = f"{UNANNOTATED}."


def is_mark(name: str) -> bool:
    return name == UNANNOTATED or name.startswith(_OF_A_TYPE)


def wholly_unannotated(document: Document) -> Document:
    return replace(
        document, unannotated_passages=(Span(0, len(document.text)),) * bool(document.text)
    )


def is_wholly_unannotated(document: Document) -> bool:
    return (0, len(document.text)) in document.unannotated_passages


def marks_as_fields(document: Document) -> Document:
    """After reading: the document with its marks as unannotated passages and types."""
    if not (marks := [entity for entity in document.entities if is_mark(entity.type)]):
        return document
    passages = [Span(mark.start, mark.end) for mark in marks if mark.type == UNANNOTATED]
    types = [mark.type.removeprefix(_OF_A_TYPE) for mark in marks if mark.type != UNANNOTATED]
    return replace(
        document.with_entities(e for e in document.entities if not is_mark(e.type)),
        unannotated_passages=(*document.unannotated_passages, *passages),
        unannotated_types=tuple(dict.fromkeys([*document.unannotated_types, *types])),
    )


def marks_as_entities(document: Document) -> Document:
    """Before writing: the reverse. A type's mark takes in the whole text, to cross no entity."""
    marks = [Entity(*passage, UNANNOTATED) for passage in document.unannotated_passages]
    if document.unannotated_types and (text := document.text).strip():
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        marks += [Entity(start, end, _OF_A_TYPE + name) for name in document.unannotated_types]
    if not marks:
        return document
    entities = (*document.entities, *marks)
    return replace(document, entities=entities, unannotated_passages=(), unannotated_types=())
