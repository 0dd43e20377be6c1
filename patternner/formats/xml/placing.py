"""Making the tags for a document's new entities, with their places in the file."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote

from patternner.document import Entity, Span, overlap_test
from patternner.formats.nesting import Insertion, writable_levels
from patternner.formats.notes import Remark, describe_entity
from patternner.formats.unannotated import UNANNOTATED, is_mark
from patternner.formats.xml.dialect import AGENT, Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.name_parts import around_whole_names
from patternner.formats.xml.reading import type_in
from patternner.formats.xml.sites import Site, sites
from patternner.formats.xml.tags import XmlTag, tags_for
from patternner.formats.xml.tei import quote_value
from patternner.formats.xml.tree import Element

# A URI has one # at most, a % only before two hexadecimal digits, and no brackets.
_PART = r"(?:[^\s#%\[\]]|%[0-9A-Fa-f]{2})+"
_POINTER = re.compile(rf"(?:{_PART})?#{_PART}|[A-Za-z][A-Za-z0-9+.\-]*:{_PART}")
_CERTAINTIES = {"high": 0.9, "medium": 0.7, "low": 0.0}
"""TEI's values for `cert`, each with the least score that it stands for."""


def insertions(
    entities: list[Entity],
    flow: Flow,
    dialect: Dialect,
    is_automatic: Callable[[Entity], bool],
    remark: Remark,
) -> Iterator[tuple[Entity, Insertion, Insertion]]:
    """Each entity that the file lacks, with its two tags. One that fits nowhere is reported."""
    new = _new_entities(entities, flow, dialect, remark)
    habits = id_habits(flow) if any(entity.ref for entity in new) else {}
    tags = {name: _tags(name, dialect) for name in {entity.type for entity in new}}
    outer: list[list[tuple[Site, XmlTag]]] = []
    for depth, level in enumerate(writable_levels(new, remark), 1):
        placed = []
        for entity in level:
            span = Span(entity.start, entity.end)
            options = (
                (site, tag)
                for tag in tags[entity.type]
                for site in sites(span, flow, dialect, tag.name)
                if _fits_inside(outer, site, tag, dialect)
            )
            if not tags[entity.type]:
                remark(
                    "loss", "entity whose type has no element not written", describe_entity(entity)
                )
            elif not (option := next(options, None)):
                what = "entity with no valid place in the markup not written"
                remark("loss", what, describe_entity(entity))
            else:
                placed.append(option)
                site, tag = option
                attributes = tag.attributes | id_attribute(
                    entity, tag.name, dialect, habits, remark
                )
                if dialect.required_id:
                    attributes[dialect.required_id] = f"{AGENT[1:]}-{site.start}-{depth}"
                if is_automatic(entity):
                    attributes |= _certainty(entity, dialect) | {dialect.mark: AGENT}
                name = site.parent.prefix + tag.name
                written = "".join(
                    f" {key}={quote_value(value)}" for key, value in attributes.items()
                )
                opening = Insertion(site.start, depth, f"<{name}{written}>")
                yield entity, opening, Insertion(site.end, -depth, f"</{name}>")
        outer.append(sorted(placed, key=_start))


def tagged_spans(flow: Flow, dialect: Dialect) -> dict[Element, Span]:
    """The elements that are entities, each with the span of its words."""
    extents = ((element, flow.extent(element)) for element in flow.ranges)
    return {
        element: _trim(extent, flow.text)
        for element, extent in extents
        if extent and _is_entity(element, dialect)
    }


def _certainty(entity: Entity, dialect: Dialect) -> dict[str, str]:
    """Only TEI has an attribute for it. A grammar's entities have no score."""
    if not dialect.schema:
        return {}
    if entity.score is None:
        return {"cert": "unknown"}
    levels = (level for level, least in _CERTAINTIES.items() if entity.score >= least)
    return {"cert": next(levels, "low")}


def _fits_inside(
    outer: list[list[tuple[Site, XmlTag]]], site: Site, tag: XmlTag, dialect: Dialect
) -> bool:
    """Whether a tag may stand in the new one, if any, that will be its parent."""
    for level in reversed(outer):
        if dialect.schema and (number := bisect_right(level, site.start, key=_start)):
            around, holder = level[number - 1]
            if around.parent is site.parent and site.end <= around.end:
                return dialect.schema.admits(holder.name, tag.name)
    return True


def _start(option: tuple[Site, XmlTag]) -> int:
    return option[0].start


def _new_entities(
    entities: list[Entity], flow: Flow, dialect: Dialect, remark: Remark
) -> list[Entity]:
    """The entities that need a tag. The file's own tags are known by their spans, since their types
    may have been renamed."""
    old = set(tagged_spans(flow, dialect).values())
    spans = [_trim(Span(entity.start, entity.end), flow.text) for entity in entities]
    dropped = sorted(span for span in old.difference(spans) if span.start < span.end)
    for start, end in dropped:
        remark("doubt", "tag kept although its entity was dropped", f"{start}-{end}")
    is_taken, new = overlap_test(dropped), []
    is_left_alone = overlap_test(filter(None, map(flow.extent, filter(_is_marked, flow.ranges))))
    for entity, span in zip(entities, spans, strict=True):
        if span.start >= span.end or is_taken(*span):
            remark("loss", "entity with no free text not written", describe_entity(entity))
        elif span not in old and is_left_alone(*span):
            what = f"entity in an element marked #{UNANNOTATED} not written"
            remark("loss", what, describe_entity(entity))
        elif span not in old:
            new.append(entity._replace(start=span.start, end=span.end))
    return around_whole_names(new, flow, dialect)


def _is_marked(element: Element) -> bool:
    return f"#{UNANNOTATED}" in element.attributes.get("ana", "").split()


def _is_entity(element: Element, dialect: Dialect) -> bool:
    name = type_in(element, dialect)
    return bool(name) and not is_mark(name)


def _trim(span: Span, text: str) -> Span:
    words = text[span.start : span.end]
    return Span(span.end - len(words.lstrip()), span.start + len(words.rstrip()))


def _tags(name: str, dialect: Dialect) -> list[XmlTag]:
    """The usual tag, then `rs` and `name`, which may stand in more places. No other will do, since
    `settlement` says more than `placeName`."""
    if is_mark(name):
        return [XmlTag("seg", {"ana": f"#{quote(name)}"})]
    tags = tags_for(name, dialect.tags)
    return tags[:1] + [tag for tag in tags[1:] if dialect.schema and tag.name in ("rs", "name")]


def id_habits(flow: Flow) -> dict[bool, str]:
    """The attribute that a text mostly has for ids that look like URIs, and for the others."""
    uses = Counter(
        (_is_pointer(value), name)
        for element in flow.ranges
        for name in ("ref", "key")
        if (value := element.attributes.get(name))
    )
    return dict(use for use, _ in reversed(uses.most_common()))


def _is_pointer(ref: str) -> bool:
    return all(map(_POINTER.fullmatch, ref.split() or [ref]))


def id_attribute(
    entity: Entity, element: str, dialect: Dialect, habits: Mapping[bool, str], remark: Remark
) -> dict[str, str]:
    """The attribute for an entity's id: as the text has such ids, or else `ref` for a URI and `key`
    for any other."""
    if not (ref := entity.ref):
        return {}
    attribute = habits.get(_is_pointer(ref), "ref" if _is_pointer(ref) else "key")
    if attribute == "ref" and not _is_pointer(ref) and not re.fullmatch(_PART, ref):
        attribute = "key"
    if dialect.schema and not dialect.schema.has_attribute(element, attribute):
        remark(
            "loss", "id that its element has no attribute for not written", describe_entity(entity)
        )
        return {}
    return {attribute: ref}
