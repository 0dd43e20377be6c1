"""The place in a file where a tag can go around a span, and leave the file as valid as it was."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from patternner.document import Span
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.name_parts import PARTS
from patternner.formats.xml.tree import SEALED, Element, TextRun

_START = attrgetter("start")


class Site(NamedTuple):
    """Where in the file a tag would open and close, and the element that it would stand in."""

    start: int
    end: int
    parent: Element


def sites(span: Span, flow: Flow, dialect: Dialect, name: str) -> Iterator[Site]:
    """The places that cross no markup, for a tag of this name, the best first. It goes around each
    element that the span holds whole, and otherwise as far in as it can."""
    (first, start), (last, end) = flow.before(span.start), flow.after(span.end)
    left, right = _lineage(first, flow), _lineage(last, flow)
    around = [element for element in left if element in right]
    wrapped = [*left[: -len(around)], *right[: -len(around)]]
    extents = list(map(flow.extent, wrapped))
    if not all(
        extent and span.start <= extent.start and extent.end <= span.end for extent in extents
    ):
        return
    start = left[-len(around) - 1].start if first is not around[0] else start
    end = right[-len(around) - 1].end if last is not around[0] else end
    # Around a <choice>, a tag holds for all of its readings.
    closed = [
        depth
        for depth, element in enumerate(around[:-1], 1)
        if flow.extent(element) == span
        and element not in flow.records
        and (not admits(element, name, flow, dialect) or _is_part(element, name, dialect))
    ]
    for depth in (*reversed(closed), 0):
        inner = around[depth - 1]
        site = Site(*((inner.start, inner.end) if depth else (start, end)), around[depth])
        if (
            admits(site.parent, name, flow, dialect)
            and not any(element.name == SEALED for element in around[depth:])
            and not any(_is_unit(element, dialect) for element in (*wrapped, *around[:depth]))
            and _may_wrap(site, name, dialect)
        ):
            yield site


def admits(element: Element, child: str, flow: Flow, dialect: Dialect) -> bool:
    """Whether a tag may stand in an element's text."""
    name = dialect.name_of(element)
    if not name or name == SEALED or name in dialect.closed or name in dialect.choices:
        return False
    return element not in flow.records and (
        not dialect.schema or dialect.schema.admits(name, child)
    )


def _is_part(element: Element, name: str, dialect: Dialect) -> bool:
    return name == "persName" and dialect.name_of(element) in PARTS


def _may_wrap(site: Site, name: str, dialect: Dialect) -> bool:
    """Whether the new tag may hold all the elements in it, and its parent do without them."""
    if not (schema := dialect.schema):
        return True
    children = site.parent.children
    first, past = (bisect_left(children, at, key=_START) for at in (site.start, site.end))
    return all(
        schema.admits(holder, dialect.name_of(child))
        for child in _elements(children[first:past])
        for holder in (name, site.parent.name)
    )


def _elements(children: Iterable[Element | TextRun]) -> Iterator[Element]:
    """With those that an entity reference stands for."""
    for child in children:
        if isinstance(child, Element):
            yield from _elements(child.children) if child.name == SEALED else [child]


def _lineage(element: Element | None, flow: Flow) -> list[Element]:
    """The element, then each that holds it, up to the document."""
    lineage = []
    while element in flow.ranges:
        lineage.append(element)
        element = element.parent
    return lineage


def _is_unit(element: Element, dialect: Dialect) -> bool:
    """Whether it is a part of the text's structure, which no entity may hold."""
    kinds = dialect.blocks, dialect.asides, dialect.spaces, dialect.barred
    return any(dialect.name_of(element) in kind for kind in kinds)
