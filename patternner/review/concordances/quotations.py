"""Quotations: one line of a corpus, with markers and a few words of context."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from patternner.document import Document, Entity
from patternner.layers.findings import Finding
from patternner.review.concordances.search import ConcordanceLine
from patternner.rules.layers import spec_of
from patternner.rules.rule import Marker
from patternner.rules.spell import spell_marker

CONTEXT = 30
"""Characters on each side of a quotation."""

_Insertions = Sequence[tuple[int, Marker | str]]
"""What to put at some offsets of a text, in their order."""


class Quotation(NamedTuple):
    document: str
    """The id of the document that is quoted."""
    pieces: list[str | Marker]
    annotation: str = ""
    """What the corpus has there, if it does not have the markers."""

    def __str__(self) -> str:
        line = "".join(map(spell_piece, self.pieces))
        return f"{line}  [corpus: {self.annotation}]" if self.annotation else line


def spell_piece(piece: str | Marker) -> str:
    if isinstance(piece, str):
        return piece
    return f" [{spell_marker(piece)}]" if piece.kind == "link" else spell_marker(piece)


def quote_findings(
    document: Document, findings: Sequence[Finding], *, tagged: bool = True
) -> Quotation:
    """Findings that lie close together and share their anchors, with their tags or without."""
    first = findings[0]
    spans = [Entity(f.start, f.end, f.type or f.spec.noun) for f in findings if not f.spec.is_link]
    tags = _tags(spans) if tagged else [(offset, "") for offset, _ in _tags(spans)]
    tags = _with_anchor_tags(tags, named_anchors(first.layer, first.anchors))
    return _quote(document, tags, 0, len(document.text))


def quote_match(line: ConcordanceLine) -> Quotation:
    """A rule's markers where it matched, and what the corpus has there if they are wrong."""
    tags = _with_anchor_tags(line.markers, named_anchors(line.layer, line.anchors))
    quotation = _quote(line.document, tags, line.start, line.end)
    if line.right:
        return quotation
    spec, first, last = spec_of(line.layer), line.markers[0][0], line.markers[-1][0]
    near = [
        gold.type if spec.is_link else Finding(*gold[:3]).named(line.document.text)
        for gold in line.gold()
        if gold.start <= last and first <= gold.end
    ]
    return quotation._replace(annotation=", ".join(near) or f"no {spec.noun}")


def named_anchors(layer: str, anchors: Sequence[Entity]) -> list[Entity]:
    """A pair or a trigger, with the names that the layer's rules call them by as their types."""
    names = spec_of(layer).anchors
    return [anchor._replace(type=name) for anchor, name in zip(anchors, names, strict=False)]


def _tags(spans: Iterable[Entity]) -> _Insertions:
    return sorted(
        tag
        for start, end, name, *_ in spans
        for tag in ((start, Marker("open", name)), (end, Marker("close", name)))
    )


def _with_anchor_tags(tags: _Insertions, anchors: list[Entity]) -> _Insertions:
    """Where several tags share an offset, an anchor's lie closest to its words."""
    closings = [(anchor.end, Marker("close", anchor.type)) for anchor in anchors]
    openings = [(anchor.start, Marker("open", anchor.type)) for anchor in anchors]
    return sorted([*closings, *tags, *openings], key=lambda tag: tag[0])


def _quote(document: Document, tags: _Insertions, start: int, end: int) -> Quotation:
    """Tags at their offsets, on one line, with some whole words from between start and end."""
    text, done = document.text, tags[0][0]
    before = text[max(start, done - CONTEXT) : done]
    if done - CONTEXT > start:
        before = "…" + re.sub(r"^\S*\s(?=.*\S)", "", before)
    pieces: list[str | Marker] = [before]
    for offset, tag in tags:
        between = text[done:offset]
        if len(between) > 8 * CONTEXT:
            between = f"{between[:CONTEXT]} … {between[-4 * CONTEXT :]}"
        pieces += [between, tag]
        done = offset
    after = text[done : min(end, done + CONTEXT)]
    if done + CONTEXT < end:
        after = re.sub(r"(?<=\S)\s\S*$", "", after) + "…"
    on_one_line = [
        re.sub(r"\s+", " ", piece) if isinstance(piece, str) else piece
        for piece in filter(None, [*pieces, after])
    ]
    return Quotation(document.id, on_one_line)
