"""A rule's matches, laid out around their first marker."""

from typing import NamedTuple

import numpy as np

from patternner.document import Entity
from patternner.render.html import marker_html, passage_html
from patternner.render.markup import Html, Palette, joined
from patternner.review.concordances.search import Concordance, Hits, Line
from patternner.review.concordances.survey import labelled
from patternner.rules.layers import RELATIONS

_CONTEXT = 240


class Example(NamedTuple):
    left: Html
    rest: Html
    right: bool
    source: str
    relation: str = ""
    """What the corpus says of the pair."""


def examples(
    concordance: Concordance, hits: Hits, only: str, count: int, palette: Palette
) -> tuple[list[Example], int]:
    """Matches from all over the corpus, and how many are left. `only` may be right or wrong."""
    matches = np.flatnonzero(hits.right == (only == "right")) if only else np.arange(len(hits.gaps))
    # Always the same shuffle, so that asking for more keeps those already shown in place.
    chosen = np.random.default_rng(0).permutation(matches)[:count]
    shown = [_example(line, palette) for line in concordance.lines(hits, chosen)]
    return shown, len(matches) - len(chosen)


def _example(line: Line, palette: Palette) -> Example:
    """What the corpus has is shaded, and so are the pair or the trigger. A relation, which marks
    no place, is laid out around the first of its pair."""
    document, markers, truth = line.document, line.markers, line.truth()
    anchors, is_link = labelled(line.anchors), line.layer == RELATIONS
    middle = min(anchor.start for anchor in anchors) if is_link else markers[0][0]
    start, end = max(line.start, middle - _CONTEXT), min(line.end, markers[-1][0] + _CONTEXT)
    spans = anchors if is_link else [*anchors, *(Entity(*own[:3]) for own in truth)]
    left = passage_html(document.text, start, middle, spans, palette)
    rest = passage_html(document.text, middle, end, spans, palette, markers[1:])
    if is_link:
        answer = ", ".join(own.type for own in truth) or "no relation"
        return Example(left, rest, line.right, document.id, answer)
    rest = joined([marker_html(markers[0][1], palette), rest])
    return Example(left, rest, line.right, document.id)
