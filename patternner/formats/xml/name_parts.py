"""Names whose parts an editor has tagged, such as `forename`. One new tag goes around all the
parts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from patternner.document import Entity, Span
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.tags import XmlTag, type_of
from patternner.formats.xml.tree import Element

FORENAME, SURNAME = "forename", "surname"
PARTS = frozenset((FORENAME, SURNAME, "nameLink", "genName", "addName", "roleName"))
_NAME_TAGS = ("persName", "placeName", "orgName")


def around_whole_names(entities: list[Entity], flow: Flow, dialect: Dialect) -> list[Entity]:
    """Widen each person that touches such a name to all of it, and merge those that then coincide.
    A place or an organisation inside the name is that person too, since the editor said so."""
    person, *mistaken = (type_of(XmlTag(name, {}), dialect.tags) for name in _NAME_TAGS)
    if not (dialect.schema and person and (names := sorted(_names(flow, dialect)))):
        return entities
    result, people = [], defaultdict[Span, list[Entity]](list)
    for entity in entities:
        first = bisect_right(names, entity.start, key=itemgetter(1))
        touched = names[first : bisect_left(names, entity.end, key=itemgetter(0))]
        starts, ends = zip(entity[:2], *touched, strict=True)
        span = Span(min(starts), max(ends))
        if touched and (entity.type == person or (entity.type in mistaken and span == touched[0])):
            people[span].append(entity)
        else:
            result.append(entity)
    for span, parts in people.items():
        # The id of the whole name holds, or else the one that its parts agree on.
        found = [part for part in parts if part.type == person and part.ref]
        whole = [part for part in found if part[:2] == span]
        refs = {part.ref for part in whole or found}
        ref = refs.pop() if len(refs) == 1 else None
        result.append(parts[0]._replace(start=span.start, end=span.end, type=person, ref=ref))
    return result


def _names(flow: Flow, dialect: Dialect) -> Iterator[Span]:
    """The runs of parts that have a forename or a surname, where no tag has them yet."""
    runs: list[list[tuple[Element, Span]]] = []
    for element in filter(lambda element: _is_bare_part(element, dialect), flow.ranges):
        if span := flow.extent(element):
            between = flow.text[runs[-1][-1][1].end : span.start] if runs else ""
            if not runs or not _continues(runs[-1], element, between):
                runs.append([])
            runs[-1].append((element, span))
    for run in runs:
        if any(element.name in (FORENAME, SURNAME) for element, _ in run):
            yield Span(run[0][1].start, run[-1][1].end)


def _is_bare_part(element: Element, dialect: Dialect) -> bool:
    """Whether it is a part of a name, and stands in no entity's tag or other part."""
    if dialect.name_of(element) not in PARTS:
        return False
    holder: Element | None = element
    while holder:
        is_name = type_of(XmlTag(dialect.name_of(holder), holder.attributes), dialect.tags)
        if is_name or (holder is not element and holder.name in PARTS):
            return False
        holder = holder.parent
    return True


def _continues(run: list[tuple[Element, Span]], element: Element, between: str) -> bool:
    """Whether a part belongs to the same name as the run before it."""
    last = run[-1][0]
    if element.parent is not last.parent or "\n\n" in between:
        return False
    if (last.name, element.name) == (SURNAME, FORENAME):  # as in a bibliography, or a second person
        return between.strip() in ("", ",") and all(part.name != FORENAME for part, _ in run)
    return between.strip() in ("", "-")
