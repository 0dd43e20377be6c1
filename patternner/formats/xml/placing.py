"""Where in a file the tags of a document's new entities go."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from patternner.document import Entity, Span, overlap_test
from patternner.formats.nesting import writable_levels
from patternner.formats.notes import Remark, describe
from patternner.formats.unannotated import is_mark
from patternner.formats.xml.dialect import AGENT, Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.reading import type_in
from patternner.formats.xml.tags import Tag, tag_for
from patternner.formats.xml.tei import quoted
from patternner.formats.xml.tree import SEALED, Element

_POINTER = re.compile(r"(?:#|[A-Za-z][\w+.\-]*:)\S+")


class Insertion(NamedTuple):
    place: int
    order: int
    """At one place, inner tags close first and open last."""
    tag: str


class _Site(NamedTuple):
    start: int
    end: int
    parent: Element


def spliced(markup: str, insertions: list[Insertion]) -> str:
    pieces, at = [], 0
    for place, _, tag in sorted(insertions):
        pieces += [markup[at:place], tag]
        at = place
    return "".join(pieces) + markup[at:]


def insertions(
    entities: list[Entity],
    flow: Flow,
    dialect: Dialect,
    is_automatic: Callable[[Entity], bool],
    remark: Remark,
) -> Iterator[Insertion]:
    """Tags for the entities that the file lacks. One that fits nowhere is reported."""
    new = _new(entities, flow, dialect, remark)
    tags = {name: _tag(name, dialect) for name in {entity.type for entity in new}}
    for depth, level in enumerate(writable_levels(new, remark), 1):
        for entity in level:
            if not (tag := tags[entity.type]):
                remark("loss", "entity whose type has no element not written", describe(entity))
            elif not (site := _site(Span(entity.start, entity.end), flow, dialect)):
                remark("loss", "entity that would cross markup not written", describe(entity))
            else:
                attributes = tag.attributes | _pointer(entity.ref)
                if dialect.required_id:
                    attributes[dialect.required_id] = f"{AGENT[1:]}-{site.start}-{depth}"
                if is_automatic(entity):
                    attributes[dialect.mark] = AGENT
                name = site.parent.prefix + tag.name
                written = "".join(f" {key}={quoted(value)}" for key, value in attributes.items())
                yield Insertion(site.start, depth, f"<{name}{written}>")
                yield Insertion(site.end, -depth, f"</{name}>")


def _new(entities: list[Entity], flow: Flow, dialect: Dialect, remark: Remark) -> list[Entity]:
    """A tag of the file is known by its span, since its type may have been renamed."""
    tagged = [flow.extent(one) for one in flow.ranges if _is_entity(one, dialect)]
    old = {_trimmed(span, flow.text) for span in tagged if span}
    spans = [_trimmed(Span(entity.start, entity.end), flow.text) for entity in entities]
    dropped = sorted(span for span in old.difference(spans) if span.start < span.end)
    for start, end in dropped:
        remark("doubt", "tag kept although its entity was dropped", f"{start}-{end}")
    is_taken, new = overlap_test(dropped), []
    for entity, span in zip(entities, spans, strict=True):
        if span.start >= span.end or is_taken(*span):
            remark("loss", "entity with no free text not written", describe(entity))
        elif span not in old:
            new.append(entity._replace(start=span.start, end=span.end))
    return new


def _is_entity(element: Element, dialect: Dialect) -> bool:
    name = type_in(element, dialect)
    return bool(name) and not is_mark(name)


def _trimmed(span: Span, text: str) -> Span:
    words = text[span.start : span.end]
    return Span(span.end - len(words.lstrip()), span.start + len(words.rstrip()))


def _tag(name: str, dialect: Dialect) -> Tag | None:
    return Tag("seg", {"ana": f"#{quote(name)}"}) if is_mark(name) else tag_for(name, dialect.tags)


def _pointer(ref: str | None) -> dict[str, str]:
    """TEI has `ref` for URIs, and `key` for any other id."""
    if not ref:
        return {}
    return {"ref" if all(map(_POINTER.fullmatch, ref.split())) else "key": ref}


def _site(span: Span, flow: Flow, dialect: Dialect) -> _Site | None:
    """The innermost place for a tag, going around each element that the span has whole."""
    (first, start), (last, end) = flow.before(span.start), flow.after(span.end)
    left, right = _lineage(first, flow), _lineage(last, flow)
    around = [element for element in left if element in right]
    wrapped = [*left[: -len(around)], *right[: -len(around)]]
    extents = list(map(flow.extent, wrapped))
    if not all(own and span.start <= own.start and own.end <= span.end for own in extents):
        return None
    start = left[-len(around) - 1].start if first is not around[0] else start
    end = right[-len(around) - 1].end if last is not around[0] else end
    # Around a <choice>, a tag holds for all of its readings.
    whole = [i for i, one in enumerate(around) if _is_closed(one, dialect)]
    whole = [i for i in whole if flow.extent(around[i]) == span and i + 1 < len(around)]
    if whole:
        outer = whole[-1]
        start, end = around[outer].start, around[outer].end
        wrapped, around = wrapped + around[: outer + 1], around[outer + 1 :]
    if _is_closed(around[0], dialect) or any(element.name == SEALED for element in around):
        return None
    if any(_is_unit(element, dialect) for element in wrapped):
        return None
    return _Site(start, end, around[0])


def _lineage(element: Element | None, flow: Flow) -> list[Element]:
    """The element, then each that holds it, up to the document."""
    lineage = []
    while element in flow.ranges:
        lineage.append(element)
        element = element.parent
    return lineage


def _is_closed(element: Element, dialect: Dialect) -> bool:
    name = dialect.name_of(element)
    return not name or name == SEALED or name in dialect.closed


def _is_unit(element: Element, dialect: Dialect) -> bool:
    """Whether it is a part of the text's structure, which no entity may hold."""
    kinds = dialect.blocks, dialect.asides, dialect.spaces, dialect.barred
    return any(dialect.name_of(element) in kind for kind in kinds)
