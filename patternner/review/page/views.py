"""What the page may ask. Each answer is JSON, and carries its part of the page as HTML."""

from typing import Any, TypeVar

from flask import Blueprint, abort, current_app, render_template, request

from patternner.book.listing import members
from patternner.book.rule_checks import rule_warnings
from patternner.document import Span
from patternner.errors import PatternnerError
from patternner.explain.html import claim_html, explanation_html
from patternner.render.html import document_html
from patternner.render.markup import joined
from patternner.review.page.catalogue import Query
from patternner.review.page.chart import dots
from patternner.review.page.examples import examples
from patternner.review.page.session import ReviewSession, word_sets
from patternner.rules.describe import describe
from patternner.rules.layers import ENTITIES, JOINT
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id, spell_rule, spell_weight

ROWS, LINES, MEMBERS, LONGEST_TEXT = 100, 50, 400, 20_000
Answer = dict[str, Any]
T = TypeVar("T")

api = Blueprint("api", __name__, url_prefix="/api")


@api.post("/rules")
def rules() -> Answer:
    query = Query(*(_field(name, "") for name in Query._fields))
    shown = set(_field("shown", "").split())
    entries, total = _desk().catalogue.search(query, shown, ROWS)
    return {"html": render_template("rows.html", entries=entries), "total": total}


@api.post("/rule")
def rule() -> Answer:
    entry = _desk().catalogue.entry(_field("key", ""))
    return {
        "html": render_template("rule.html", entry=entry, **_evidence(entry.rule)),
        "text": spell_rule(entry.rule),
        "weight": spell_weight(entry.rule._replace(weight=entry.rule.marker_weight)),
        "layer": entry.rule.layer,
        "level": entry.rule.level,
    }


@api.post("/try")
def try_rule() -> Answer:
    desk = _desk()
    typed = desk.review.parse(_field("text", ""), _level(), _field("layer", ""))
    slips = rule_warnings(typed, desk.review.book.contents)
    known = rule_id(typed) in desk.catalogue.rules
    return {"html": render_template("trial.html", slips=slips, known=known, **_evidence(typed))}


@api.post("/members")
def words() -> Answer:
    found = members(_desk().review.book.contents, _field("name", ""))
    return {"html": render_template("members.html", words=found[:MEMBERS], total=len(found))}


@api.post("/verdict")
def verdict() -> Answer:
    _desk().decide(key := _field("key", ""), _field("kind", "") or None)
    return _changed(key)


@api.post("/note")
def note() -> Answer:
    _desk().annotate(key := _field("key", ""), _field("note", "").strip())
    return _changed(key)


@api.post("/add")
def add() -> Answer:
    text, weight = _field("text", ""), _field("weight", "").strip()
    section = _level(), _field("layer", "")
    return _changed(*_desk().add(text, weight, *section, _field("instead_of", "")))


@api.post("/undo")
def undo() -> Answer:
    return _changed(*_desk().undo())


@api.post("/explain")
def explain() -> Answer:
    """The text with all that is found in it; and why, for a finding or a span that is named."""
    desk, text = _desk(), _field("text", "")
    if len(text) > LONGEST_TEXT:
        raise PatternnerError(f"paste at most {LONGEST_TEXT:,} characters.")
    account, palette = desk.review.book.explain(text), desk.palette
    linked = [claim for claim in account.claims if claim.layer != ENTITIES]
    start, end, number = _field("start", 0), _field("end", 0), _field("finding", -1)
    explanations = [account.why(linked[number])] if 0 <= number < len(linked) else []
    if 0 <= start < end <= len(text):
        explanations = account.ask(Span(start, end), _field("type", ""), _field("layer", ""))
    findings = [(claim.layer, claim_html(claim, text, palette)) for claim in linked]
    return {
        "html": document_html(account.document, palette),
        "findings": render_template("findings.html", findings=findings, chosen=number),
        "why": joined(explanation_html(own, text, palette) for own in explanations),
    }


@api.post("/scores")
def scores() -> Answer:
    desk, in_full = _desk(), _field("in_full", False)
    latest, pending = desk.scorer.latest(curve=in_full)
    curve = dots(latest.curve, len(latest.book.rules) if latest.book else 0)
    facts = {"scores": latest, "stale": latest.book is not desk.review.book, "dots": curve}
    return {
        "status": render_template("status.html", progress=desk.catalogue.progress(), **facts),
        "html": render_template("scores.html", pending=pending, **facts) if in_full else "",
        "pending": pending,
    }


def _evidence(rule: Rule) -> Answer:
    desk, only, count = _desk(), _field("only", ""), LINES * (1 + _field("more", 0))
    reading = describe(rule, desk.review.book.contents.lists)
    if rule.layer == JOINT:
        return {"rule": rule, "reading": reading, "sets": {}, "hits": None}
    (hits,) = desk.concordance.find([rule])
    shown, left = examples(desk.concordance, hits, only, count, desk.palette)
    return {
        "rule": rule,
        "reading": reading,
        "sets": word_sets(rule),
        "hits": hits,
        "only": only,
        "examples": shown,
        "left": left,
    }


def _changed(*keys: str) -> Answer:
    """New rows, and the rule to show. One that only a withdrawn verdict held has no row."""
    desk, rows = _desk(), dict.fromkeys(keys, "")
    held = [key for key in keys if key in desk.catalogue.rules]
    for key in held:
        rows[key] = render_template("rows.html", entries=[desk.catalogue.entry(key)])
    return {"key": (held or keys)[0], "rows": rows}


def _desk() -> ReviewSession:
    return current_app.config["DESK"]


def _level() -> int:
    if not 0 < (level := _field("level", 1)) < 100:
        raise PatternnerError("the level of nesting must be from 1 to 99.")
    return level


def _field(name: str, default: T) -> T:
    body = request.get_json()
    value = body.get(name, default) if isinstance(body, dict) else None
    if not isinstance(value, type(default)):
        abort(400, f"{name} must be of the type {type(default).__name__}.")
    return value
