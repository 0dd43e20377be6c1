"""A pasted text, what is found in it, and why."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, render_template

from patternner.document import Document, Entity, Span
from patternner.errors import PatternnerError
from patternner.explain.account import Account
from patternner.explain.explanation import Explanation
from patternner.explain.html import HtmlPrinter
from patternner.layers.findings import Finding
from patternner.render.arcs import arc_key
from patternner.render.html import document_html
from patternner.render.markup import element, join_html
from patternner.review.page.api.requests import Answer, current_session, field, sentence
from patternner.rules.parse import layer_named

LONGEST_TEXT = 20_000

api = Blueprint("texts", __name__)


@api.post("/explain")
def explain() -> Answer:
    """The text with all that is found in it; and why, for a span or for some `claims`. A claim
    is spelled out, not numbered, so that it can still be asked about once the book has lost it."""
    session, text = current_session(), pasted_text()
    account, printer = session.review.book.explain(text), HtmlPrinter(text, session.palette)
    span = selected_words(text)
    try:
        why = join_html(map(printer.explanation, _explanations(account, span)))
    except PatternnerError as error:
        why = element("p.empty", sentence(str(error)))
    if span:
        with suppress(PatternnerError):  # asking for a repair will say why this book has none
            _ = session.repairer
    listed = [
        (finding.bare, _arc_of(finding), printer.finding(finding))
        for finding in account.findings
        if finding.spec.in_frames
    ]
    return {
        "html": document_html(account.document, session.palette),
        "findings": render_template("findings.html", findings=listed),
        "why": why,
        "span": span and span._asdict(),
    }


def pasted_text() -> str:
    if len(text := field("text", "")) > LONGEST_TEXT:
        raise PatternnerError(f"this text is too long. Paste at most {LONGEST_TEXT:,} characters.")
    return text


def selected_words(text: str) -> Span | None:
    """The whole tokens that the request's `start` and `end` touch."""
    splitter = current_session().review.book.annotator.analyser.splitter
    (tokens,), start, end = (
        splitter.split([Document(text)]).tokens(),
        field("start", 0),
        field("end", 0),
    )
    touched = (tokens.starts < end) & (start < tokens.ends)
    if start >= end or not touched.any():
        return None
    return Span(int(tokens.starts[touched][0]), int(tokens.ends[touched][-1]))


def _explanations(account: Account, span: Span | None) -> list[Explanation]:
    if span:
        return account.ask(span, field("type", ""), field("layer", ""))
    return account.explain(map(_claim, field("claims", [])))


def _claim(spelled: Any) -> Finding:
    match spelled:
        case [int(start), int(end), str(name), str(layer), list(anchors), None]:
            spans = tuple(Entity(*anchor[:3]) for anchor in anchors)
            return Finding(start, end, name, layer_named(layer), spans)
    raise PatternnerError("a claim must be as the list of findings has it.")


def _arc_of(finding: Finding) -> str:
    """The arc that shows a finding, if any does: it joins a pair, or a trigger and its argument."""
    ends = [Span(span.start, span.end) for span in (*finding.anchors, Entity(*finding[:3]))]
    return arc_key(*ends[:2]) if finding.anchors else ""
