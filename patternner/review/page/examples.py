"""Concordances as the page shows them: a rule's matches, a name's mentions, a repair's changes."""

from typing import NamedTuple

import numpy as np

from patternner.document import Entity
from patternner.render.html import passage_html
from patternner.render.markup import Html, Palette
from patternner.repair.repairs import Difference
from patternner.review.concordances.disagreement import disagreement
from patternner.review.concordances.quotations import named_anchors
from patternner.review.concordances.search import Concordance, ConcordanceLine, Hits
from patternner.review.name_list import Mention
from patternner.rules.rule import Rule

_CONTEXT = 240


class ExampleRow(NamedTuple):
    left: Html
    rest: Html
    """The text before the centre, and from there on."""
    right: bool
    source: str
    """The id of the document."""
    annotation: str
    """What the corpus has there, for a pair or for a match that is not right."""
    sentence: str


def examples(
    concordance: Concordance, hits: Hits, only: str, count: int, palette: Palette
) -> tuple[list[ExampleRow], int]:
    """Matches from all over the corpus, and how many are left. `only` may be right or wrong."""
    matches = np.flatnonzero(hits.right == (only == "right")) if only else np.arange(len(hits.gaps))
    # Always the same shuffle, so that asking for more keeps those already shown in place.
    chosen = np.random.default_rng(0).permutation(matches)[:count]
    shown = [_row(line, hits.rule, palette) for line in concordance.lines(hits, chosen)]
    return shown, len(matches) - len(chosen)


def _row(line: ConcordanceLine, rule: Rule, palette: Palette) -> ExampleRow:
    """What the corpus has is shaded, and so are the pair or the trigger. A relation, which marks
    no place, is laid out around the first of its pair."""
    text, markers = line.document.text, line.markers
    shaded = named_anchors(line.layer, line.anchors)
    if is_link := rule.spec.is_link:
        middle = min(anchor.start for anchor in shaded)
    else:
        middle = markers[0][0]
        shaded += [Entity(*finding[:3]) for finding in line.gold()]
    start, end = max(line.start, middle - _CONTEXT), min(line.end, markers[-1][0] + _CONTEXT)
    left = passage_html(text, start, middle, shaded, palette)
    rest = passage_html(text, middle, end, shaded, palette, [] if is_link else markers)
    annotation = disagreement(line, rule) if is_link or not line.right else ""
    return ExampleRow(
        left, rest, line.right, line.document.id, annotation, text[line.start : line.end]
    )


def in_context(place: Mention | Difference, palette: Palette) -> tuple[Html, Html]:
    """The text before a mention or a change, and from there on, with its entities shaded."""
    if isinstance(place, Mention):
        entities = [place.entity or Entity(place.start, place.end, "")]
    else:
        entities = place.after or [entity._replace(type="") for entity in place.before]
    text, first, past = place.document.text, entities[0].start, max(e.end for e in entities)
    return (
        passage_html(text, max(first - _CONTEXT, 0), first, (), palette),
        passage_html(text, first, min(past + _CONTEXT, len(text)), entities, palette),
    )
