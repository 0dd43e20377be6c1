"""Explanations as HTML, for the review page and for notebooks."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from patternner.document import Document, Entity
from patternner.explain.explanation import Explanation
from patternner.explain.wording import (
    REPEATED,
    Grounds,
    Phrase,
    Side,
    Statement,
    WeightGroup,
    entry_sentences,
    figure,
    outline,
)
from patternner.layers.findings import Finding
from patternner.render import notebook
from patternner.render.html import marker_html, passage_html, rule_html
from patternner.render.markup import Html, Palette, element, join_html
from patternner.rules.describe import describe
from patternner.rules.rule import Marker, Rule
from patternner.rules.spell import rule_id

MOST_IN_A_CELL = 30
# The lines to show at each gap. A pair has only one gap, and so has room for more.
_TOP, _TOP_OF_PAIR = 4, 12
_GROUNDS = 3


def notebook_html(
    document: Document,
    findings: Sequence[Finding],
    explain: Callable[[Sequence[Finding]], list[Explanation]],
) -> Html:
    """The text, then each thing that was found, which unfolds into its explanation."""
    printer = HtmlPrinter(document.text, notebook.PALETTE)
    folded = (
        element("details", element("summary", printer.finding(why.claim)), printer.explanation(why))
        for why in explain(findings[:MOST_IN_A_CELL])
    )
    rest = notebook.and_more(len(findings) - MOST_IN_A_CELL, "findings")
    return notebook.show(document, *folded, rest)


class HtmlPrinter:
    """Lays out the findings and explanations of one text."""

    def __init__(self, text: str, palette: Palette) -> None:
        self._text, self._palette = text, palette

    def finding(self, finding: Finding) -> Html:
        """Its words in their colours, with those of its pair or its trigger."""
        anchors = list(map(self._span, finding.anchors))
        if finding.spec.is_link:
            name = element(f"b.marker.{self._palette[finding.type]}", f"{finding.type} →".strip())
            return join_html([anchors[0], name, anchors[1]], " ")
        words = self._span(Entity(*finding[:3]))
        return join_html([words, " of ", join_html(anchors, " → ")]) if anchors else words

    def explanation(self, explanation: Explanation) -> Html:
        top = _TOP_OF_PAIR if explanation.claim.spec.is_link else _TOP
        heading, paragraphs = outline(explanation, self._text, _GROUNDS, top)
        parts = [element("h3", self._phrase(heading))]
        for paragraph in paragraphs:
            if isinstance(paragraph, Statement):
                parts.append(element("p", self._phrase(paragraph.phrase)))
                for rule in paragraph.rules:
                    parts += self._row(rule), element("p.reason", describe(rule))
            elif isinstance(paragraph, Grounds):
                parts.append(self._grounds(paragraph))
            else:
                parts.append(self._side_by_side(paragraph))
        return element("section.explanation", *parts)

    def _grounds(self, paragraph: Grounds) -> Html:
        items = (
            element(
                "li",
                element("p", gloss, " ", element("b", " ".join(entry_sentences(uses, self._text)))),
                self._row(rule, abs(lead)),
            )
            for rule, lead, gloss, uses in paragraph.grounds
        )
        heading = element("h4", self._phrase(paragraph.heading))
        return element("div.grounds", heading, element("ol", *items))

    def _side_by_side(self, sides: list[Side]) -> Html:
        """A grid of two columns, which is filled row by row."""
        cells = [self._heading("h4", side.heading, side.score) for side in sides]
        for row in zip_longest(*(side.groups for side in sides)):
            cells += [self._group(group) if group else element("div") for group in row]
        return element("div.readings", *cells)

    def _group(self, group: WeightGroup) -> Html:
        if group.is_repeat:
            return element("div.gap.same", REPEATED.capitalize())
        rows = [self._heading("h5", group.heading, group.score)] if group.heading else []
        rows += [self._row(rule, weight) for rule, weight, _ in group.strongest]
        if group.weaker:
            summary = self._heading("summary.reason", [group.weaker_label], group.weaker_score)
            weaker = (self._row(rule, weight) for rule, weight, _ in group.weaker)
            rows.append(element("details", summary, *weaker))
        return element("div.gap", *rows)

    def _heading(self, selector: str, phrase: Phrase, score: float) -> Html:
        return element(selector, element("span", self._phrase(phrase)), _weight(score))

    def _row(self, rule: Rule, weight: float | None = None) -> Html:
        """A rule and its place. One with a weight has its id, so that a click can open it."""
        name = Path(rule.file).name
        place = element("small", f"{name}:{rule.line}" if rule.line else name)
        parts = rule_html(rule, self._palette), place
        if weight is None:
            return element("div.reason", *parts)
        return element("div.reason", *parts, _weight(weight), data_rule=rule_id(rule))

    def _phrase(self, phrase: Phrase) -> Html:
        def show(piece: str | Finding | Marker) -> str:
            if isinstance(piece, Finding):
                return self.finding(piece)
            return marker_html(piece, self._palette) if isinstance(piece, Marker) else piece

        return join_html(map(show, phrase))

    def _span(self, span: Entity) -> Html:
        marked = [span] if span.type else []
        return passage_html(self._text, span.start, span.end, marked, self._palette)


def _weight(weight: float) -> Html:
    return element("span.weight.against" if weight < 0 else "span.weight", figure(weight))
