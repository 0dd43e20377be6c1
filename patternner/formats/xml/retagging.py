"""The two changes that are made to tags which a file already has.

A tag without an id gets the one that its entity was given, and an automatic tag goes if a reviewer
refused it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from patternner.document import Document, Entity, Span
from patternner.formats.notes import Remark, describe_entity
from patternner.formats.xml.dialect import Dialect
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.placing import id_attribute, id_habits, tagged_spans
from patternner.formats.xml.tei import quote_value
from patternner.formats.xml.tree import Element

_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_START_TAG = re.compile(rf"<[^\s/>]+(?P<attributes>(?:{_ATTRIBUTE.pattern})*)\s*>")


class Replacement(NamedTuple):
    """New markup for some characters of a file."""

    start: int
    end: int
    markup: str


def replaced(markup: str, replacements: list[Replacement]) -> str:
    """Replacements that start at the same place keep their order."""
    pieces, at = [], 0
    for start, end, new in sorted(replacements, key=attrgetter("start")):
        pieces += [markup[at:start], new]
        at = end
    return "".join(pieces) + markup[at:]


def refused_tags(document: Document, flow: Flow, dialect: Dialect) -> dict[Element, Span]:
    """The automatic tags on words that the document refuses."""
    return {
        element: span
        for element, span in tagged_spans(flow, dialect).items()
        if span in document.refused and dialect.is_automatic(element)
    }


def removal(element: Element, markup: str) -> Iterator[Replacement]:
    """Take out an element's two tags, and leave what it holds."""
    if start_tag := _START_TAG.match(markup, element.start):
        yield Replacement(*start_tag.span(), "")
        yield Replacement(markup.rindex("<", 0, element.end), element.end, "")


def new_ids(
    document: Document, flow: Flow, dialect: Dialect, markup: str, remark: Remark
) -> Iterator[Replacement]:
    """An attribute for each tag that has no id, if its entity has one."""
    if not (linked := [entity for entity in document.entities if entity.ref]):
        return
    tags = tagged_spans(flow, dialect)
    written = Counter((span, _id_of(element)) for element, span in tags.items())
    waiting: dict[tuple[int, int], Entity] = {
        entity[:2]: entity for entity in linked if not written[Span(*entity[:2]), entity.ref]
    }
    habits = id_habits(flow) if waiting else {}
    for element, span in tags.items():
        if _id_of(element) or not (entity := waiting.pop(span, None)):
            continue
        # A tag in the text of an XML entity has no place in the file.
        if not (start_tag := _START_TAG.match(markup, element.start)):
            what = "id for a tag inside an XML entity not written"
            remark("loss", what, describe_entity(entity))
            continue
        for name, value in id_attribute(entity, element.name, dialect, habits, remark).items():
            start, end = start_tag.span("attributes")
            blank = (at for at in _ATTRIBUTE.finditer(markup, start, end) if at[1] == name)
            if attribute := next(blank, None):
                yield Replacement(*attribute.span(2), quote_value(value))
            else:
                yield Replacement(end, end, f" {name}={quote_value(value)}")


def _id_of(element: Element) -> str | None:
    return element.attributes.get("ref") or element.attributes.get("key")
