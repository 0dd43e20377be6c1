"""A text as HTML, with arcs above it for its relations and events.

The text is cut into pieces, and each piece draws its part of the arcs above it. So the browser
wraps the arcs with the lines, at any width and in any font, with no script and nothing measured.
The words on which the end of an arc stands are its *foot*.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from patternner.document import Document, Entity, Span
from patternner.render.lanes import assign_lanes
from patternner.render.markup import Html, Palette, cut_sides, element, entity_html, tooltip

# In characters. The eye loses a longer arc, and a wider foot cannot wrap with its line.
LONGEST_ARC, _WIDEST_FOOT = 300, 28
_PARAGRAPH = re.compile(r"\n\s*\n|\u2029")


class _Arc(NamedTuple):
    source: Span
    target: Span
    label: str
    colour: str
    score: float | None

    @property
    def key(self) -> str:
        return arc_key(self.source, self.target)


class _Mark(NamedTuple):
    """Words that are shaded or underlined."""

    entity: Entity
    kind: str
    """A style class: entity, trigger, argument or descriptor."""


class _End(NamedTuple):
    """One end of an arc."""

    arc: _Arc
    lane: int
    is_target: bool
    side: str
    """Where the rest of the arc lies: before or after."""


def text_with_arcs(document: Document, end: int, palette: Palette) -> Html:
    """The text as far as `end`, and under it the arcs that could not be drawn."""
    text = document.text[:end]
    marks = [mark for mark in _marks(document) if mark.entity.start < min(mark.entity.end, end)]
    palette.add(entity.type for entity in document.entities)
    # Events that share a trigger often share an argument too.
    distinct = {arc[:4]: arc for arc in _arcs(document, palette)}
    arcs = [arc for arc in distinct.values() if min(arc.source, arc.target).start < end]
    near = [arc for arc in arcs if _is_near(arc, text)]
    pieces, feet = _cut(text, marks, {span for arc in near for span in (arc.source, arc.target)})
    places = [(feet[arc.source], feet[arc.target]) for arc in near]
    ends, passing, drawn = defaultdict(list), defaultdict(list), set()
    for arc, (source, target), lane in zip(near, places, assign_lanes(places), strict=True):
        if lane:
            drawn.add(arc)
            ends[source].append(_End(arc, lane, False, "after" if source < target else "before"))
            ends[target].append(_End(arc, lane, True, "before" if source < target else "after"))
            for place in range(min(source, target) + 1, max(source, target)):
                passing[place].append((arc, lane))
    parts = []
    for place, part in enumerate(_pieces_html(text, pieces, marks, palette)):
        if place in ends:
            part = _foot(part, ends[place], document)
        for arc, lane in passing.get(place, ()):
            selector = f"span.over.lane{lane}.{arc.colour}"
            part = element(selector, element("span", part), data_arc=arc.key)
        parts.append(part)
    rest = [_list_item(arc, document) for arc in arcs if arc not in drawn]
    return element(
        "div",
        element("div.text.linked", *parts, dir="auto"),
        element("ul.undrawn", *rest, data_title="Not drawn above") if rest else "",
    )


def arc_key(source: Span, target: Span) -> str:
    """What every part of an arc has as its `data-arc`, so that a script can tell it."""
    return f"{source.start}:{source.end} {target.start}:{target.end}"


def _arcs(document: Document, palette: Palette) -> Iterator[_Arc]:
    for relation in document.relations:
        head, tail = (Span(*document.entities[i][:2]) for i in (relation.head, relation.tail))
        _, label, _ = document.triple(relation)
        yield _Arc(head, tail, label, palette[relation.type], relation.score)
    for event in document.events:
        for role, start, end, score in event.arguments:
            yield _Arc(Span(*event.trigger), Span(start, end), role, palette[event.type], score)


def _marks(document: Document) -> list[_Mark]:
    """In the order of their starts, the outer first."""
    marks = [_Mark(entity, "entity") for entity in document.entities]
    arguments: set[tuple[int, int]] = set()
    for event in document.events:
        marks.append(_Mark(Entity(*event.trigger, event.type, event.score), "trigger"))
        arguments.update((argument.start, argument.end) for argument in event.arguments)
    arguments -= {mark.entity[:2] for mark in marks}
    marks += [_Mark(Entity(*span, ""), "argument") for span in arguments]
    descriptors = {link.descriptor: link.type for link in document.relations if link.descriptor}
    marks += [_Mark(Entity(*span, name), "descriptor") for span, name in descriptors.items()]
    distinct = {(mark.entity[:3], mark.kind): mark for mark in marks}
    return sorted(distinct.values(), key=lambda mark: (mark.entity.start, -mark.entity.end))


def _is_near(arc: _Arc, text: str) -> bool:
    is_shown = all(span.start < span.end <= len(text) for span in (arc.source, arc.target))
    first, last = sorted((arc.source.start, arc.target.start))
    return is_shown and last - first <= LONGEST_ARC and not _PARAGRAPH.search(text, first, last)


def _cut(text: str, marks: list[_Mark], spans: set[Span]) -> tuple[list[Span], dict[Span, int]]:
    """The pieces of the text, and for each of the spans the piece on which its arcs stand."""

    def has_words(piece: Span) -> bool:
        return bool(text[piece.start : piece.end].strip())

    edges = sorted({0, len(text), *(min(at, len(text)) for m in marks for at in m.entity[:2])})
    feet: dict[Span, Span] = {}
    taken: set[Span] = set()
    # An outer span stands on words that no inner one has, so that its arcs are told apart.
    for span in sorted(spans, key=lambda span: (span.end - span.start, span)):
        inside = edges[bisect_left(edges, span.start) : bisect_left(edges, span.end) + 1]
        pieces = list(map(Span, inside, inside[1:]))
        best = max(pieces, key=lambda piece: (has_words(piece), piece not in taken))
        feet[span] = _first_words(text, best)
        taken.update(pieces)
    edges = sorted({*edges, *(at for foot in feet.values() for at in foot)})
    places = {span: bisect_left(edges, foot.start) for span, foot in feet.items()}
    return [Span(*pair) for pair in pairwise(edges)], places


def _first_words(text: str, piece: Span) -> Span:
    if not (rest := text[piece.start : piece.end].lstrip()):
        return piece
    start, words = piece.end - len(rest), rest.splitlines()[0]
    if len(words) > _WIDEST_FOOT:
        # Text without blanks is Chinese or the like, whose characters are twice as wide.
        words = words[:_WIDEST_FOOT].rpartition(" ")[0] or words[: _WIDEST_FOOT // 2]
    return Span(start, start + len(words.rstrip()))


def _pieces_html(
    text: str, pieces: list[Span], marks: list[_Mark], palette: Palette
) -> Iterator[str]:
    """Each piece inside its share of the marks that cover it, which may cross one another."""
    waiting, around = marks[::-1], list[_Mark]()
    for start, end in pieces:
        around = [mark for mark in around if mark.entity.end > start]
        while waiting and waiting[-1].entity.start == start:
            around.append(waiting.pop())
        part = text[start:end]
        for entity, kind in reversed(around):
            part = entity_html(entity, [part], palette, kind, *cut_sides(entity, start, end))
        yield part


def _foot(words: str, ends: list[_End], document: Document) -> Html:
    """Words with the ends of arcs above them, made as wide as the labels need."""
    drawn = (
        element(
            f"span.end.{'target' if is_target else 'source'}.{side}.lane{lane}.{arc.colour}",
            element("b", data_label=arc.label, title=_arc_tooltip(arc, document))
            if is_target
            else "",
            data_arc=arc.key,
        )
        for arc, lane, is_target, side in sorted(ends, key=lambda end: -end.lane)
    )
    is_mixed = len({end.is_target for end in ends}) > 1
    return element(
        f"span.foot.lane{max(end.lane for end in ends)}" + ".mixed" * is_mixed,
        element("span.ends", *drawn),
        words,
        data_labels="\n".join(end.arc.label for end in ends if end.is_target),
    )


def _arc_tooltip(arc: _Arc, document: Document) -> str:
    source, target = document.words(arc.source), document.words(arc.target)
    return tooltip(f"{source} → {arc.label} → {target}", arc.score)


def _list_item(arc: _Arc, document: Document) -> Html:
    source, target = document.words(arc.source), document.words(arc.target)
    label = element(f"b.{arc.colour}", arc.label)
    title = _arc_tooltip(arc, document)
    return element("li", source, " ", label, " ", target, title=title, data_arc=arc.key)
