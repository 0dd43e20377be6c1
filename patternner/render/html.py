"""Annotated text and rules as HTML."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from patternner.document import Document, Entity, nesting_levels
from patternner.formats.notes import Remark
from patternner.formats.table import format_named
from patternner.render.arcs import text_with_arcs
from patternner.render.markup import Html, Palette, cut_sides, element, entity_html, join_html
from patternner.rules.describe import describe_intercept
from patternner.rules.rule import Marker, Rule
from patternner.rules.spell import parts_of, spell_marker

STYLE = Path(__file__).with_name("marks.css")
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Annotated text</title>
"""


def page(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    """A page that needs no other file, a document at a time."""
    palette = Palette()
    yield f'{_HEAD}{style()}\n<body class="patternner page">\n'.encode()
    for document in documents:
        nested = sum(map(len, nesting_levels(document.entities)))
        if nested < len(document.entities) and not _has_links(document):
            remark("loss", "entities that cross another not shown", "")
        title = element("h2", document.id) if document.id else ""
        yield f"{element('article', title, document_html(document, palette))}\n".encode()


PAGE = format_named("text")._replace(
    name="html",
    carries=("entities", "relations", "descriptors", "events", "scores", "ids of entities"),
    dump=None,
    dump_all=page,
)
"""For `formats.write`. It is not in the table of formats, since it cannot be read back."""


def style() -> Html:
    return element("style", Html(STYLE.read_text(encoding="utf-8")))


def document_html(document: Document, palette: Palette, end: int | None = None) -> Html:
    """The text as far as `end`, with all that is marked in it."""
    text = document.text[:end]
    if _has_links(document):
        return text_with_arcs(document, len(text), palette)
    return element(
        "div.text", passage_html(text, 0, len(text), document.entities, palette), dir="auto"
    )


def _has_links(document: Document) -> bool:
    return bool(document.relations or document.events)


def passage_html(
    text: str,
    start: int,
    end: int,
    entities: Iterable[Entity],
    palette: Palette,
    markers: Sequence[tuple[int, Marker]] = (),
) -> Html:
    """A part of a text, with the entities that reach into it, and with markers at offsets."""
    levels = nesting_levels(e for e in entities if max(e.start, start) < min(e.end, end))
    # At one offset: entities close, the inner first; then markers stand; then entities open.
    # An entity that began before the passage is open from the outset.
    events: list[tuple[int, int, int, Entity | Marker | None]] = [
        (offset, 1, 0, marker) for offset, marker in markers
    ]
    for depth, level in enumerate(levels):
        for entity in level:
            order = 0 if entity.start < start else 2
            events.append((max(entity.start, start), order, depth, entity))
            events.append((min(entity.end, end), 0, -depth, None))
    parts: list[list[str]] = [[]]
    around, done = list[Entity](), start
    for offset, *_, event in sorted(events, key=lambda event: event[:3]):
        parts[-1].append(text[done:offset])
        done = offset
        if isinstance(event, Marker):
            parts[-1].append(marker_html(event, palette))
        elif isinstance(event, Entity):
            around.append(event)
            parts.append([])
        else:
            inside, entity = parts.pop(), around.pop()
            parts[-1].append(entity_html(entity, inside, palette, *cut_sides(entity, start, end)))
    return join_html([*parts[0], text[done:end]])


def marker_html(marker: Marker, palette: Palette) -> Html:
    return element(f"b.marker.{palette[marker.type]}", spell_marker(marker))


def rule_html(rule: Rule, palette: Palette) -> Html:
    parts = [marker_html(p, palette) if isinstance(p, Marker) else p for p in parts_of(rule)]
    if not rule.steps:
        parts.append(element("small", describe_intercept(rule)))
    return element("code.rule", join_html(parts, " "))


def rule_figures(rule: Rule) -> list[str]:
    """A rule's weight, support and confidence, as the cells of a table."""
    return [
        "" if rule.marker_weight is None else f"{rule.marker_weight:+.2f}",
        "" if rule.support is None else f"{rule.support:,}",
        "" if rule.confidence is None else f"{rule.confidence:.0%}",
    ]
