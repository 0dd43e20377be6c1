"""What may be wrong with one document's relations and events."""

from collections import Counter
from collections.abc import Iterator

from patternner.document import Argument, Document, Entity, Span

Fault = tuple[str, str, int]
"""What is wrong, the type or role that it is wrong with, and an offset in the text."""


def relation_faults(document: Document) -> Iterator[Fault]:
    entities = document.entities
    links = Counter(
        (r.type, entities[r.head][:3], entities[r.tail][:3], r.descriptor)
        for r in document.relations
    )
    for (name, head, tail, descriptor), times in links.items():
        if times > 1:
            yield "repeated relation", name, head[0]
        if head == tail:
            yield "relation of an entity to itself", name, head[0]
        elif descriptor and any(_overlap(descriptor, Entity(*end)) for end in (head, tail)):
            yield "descriptor overlaps its entity", name, descriptor.start


def event_faults(document: Document) -> Iterator[Fault]:
    events = Counter(
        (e.type, e.trigger, tuple(sorted(a[:3] for a in e.arguments))) for e in document.events
    )
    for (name, trigger, arguments), times in events.items():
        if times > 1:
            yield "repeated event", name, trigger.start
        for fields, copies in Counter(arguments).items():
            argument = Argument(*fields)
            if copies > 1:
                yield "repeated argument", argument.role, argument.start
            if _overlap(trigger, argument):
                yield "argument overlaps its trigger", argument.role, argument.start


def _overlap(words: Span, span: Entity | Argument) -> bool:
    return words.start < span.end and span.start < words.end
