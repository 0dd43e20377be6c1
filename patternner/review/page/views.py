"""The page's API. Each answer is JSON, and carries its part of the page as HTML."""

from typing import Any, TypeVar

from flask import Blueprint, abort, current_app, render_template, request

from patternner.book.listing import members
from patternner.book.rule_checks import rule_warnings
from patternner.document import Span
from patternner.errors import PatternnerError
from patternner.explain.html import HtmlPrinter
from patternner.render.html import document_html
from patternner.render.markup import join_html
from patternner.review.page.catalogue import Query
from patternner.review.page.examples import examples
from patternner.review.page.scores import curve_positions
from patternner.review.page.session import ReviewSession
from patternner.rules.describe import describe
from patternner.rules.rule import Rule, items_in
from patternner.rules.spell import rule_id, spell, spell_rule, spell_weight
from patternner.text.kinds import TABLE_KINDS
from patternner.text.vocabulary import without_part

ROWS, LINES, MEMBERS, LONGEST_TEXT = 100, 50, 400, 20_000
Answer = dict[str, Any]
T = TypeVar("T")

api = Blueprint("api", __name__, url_prefix="/api")


@api.post("/rules")
def rules() -> Answer:
    query = Query(*(_field(name, "") for name in Query._fields))
    shown = set(_field("shown", "").split())
    entries, total = _session().catalogue.search(query, shown, ROWS)
    return {"html": render_template("rows.html", entries=entries), "total": total}


@api.post("/rule")
def rule() -> Answer:
    entry = _session().catalogue.entry(_field("key", ""))
    return {
        "html": render_template("rule.html", entry=entry, **_rule_details(entry.rule)),
        "text": spell_rule(entry.rule),
        "weight": spell_weight(entry.rule._replace(weight=entry.rule.marker_weight)),
        "layer": entry.rule.layer,
        "level": entry.rule.level,
    }


@api.post("/try")
def try_rule() -> Answer:
    session = _session()
    typed = session.review.parse(_field("text", ""), _level(), _field("layer", ""))
    slips = rule_warnings(typed, session.review.book.contents)
    known = rule_id(typed) in session.catalogue.rules
    return {"html": render_template("trial.html", slips=slips, known=known, **_rule_details(typed))}


@api.post("/members")
def words() -> Answer:
    found = members(_session().review.book.contents, _field("name", ""))
    return {"html": render_template("members.html", words=found[:MEMBERS], total=len(found))}


@api.post("/verdict")
def verdict() -> Answer:
    _session().decide(key := _field("key", ""), _field("kind", "") or None)
    return _changed_rows(key)


@api.post("/note")
def note() -> Answer:
    _session().set_note(key := _field("key", ""), _field("note", "").strip())
    return _changed_rows(key)


@api.post("/add")
def add() -> Answer:
    text, weight = _field("text", ""), _field("weight", "").strip()
    section = _level(), _field("layer", "")
    return _changed_rows(*_session().add(text, weight, *section, _field("instead_of", "")))


@api.post("/undo")
def undo() -> Answer:
    return _changed_rows(*_session().undo())


@api.post("/explain")
def explain() -> Answer:
    """The text with all that is found in it; and why, for a finding or a span that is named."""
    session, text = _session(), _field("text", "")
    if len(text) > LONGEST_TEXT:
        raise PatternnerError(f"paste at most {LONGEST_TEXT:,} characters.")
    account, printer = session.review.book.explain(text), HtmlPrinter(text, session.palette)
    listed = [finding for finding in account.findings if finding.spec.in_frames]
    start, end, number = _field("start", 0), _field("end", 0), _field("finding", -1)
    explanations = [account.why(listed[number])] if 0 <= number < len(listed) else []
    if 0 <= start < end <= len(text):
        explanations = account.ask(Span(start, end), _field("type", ""), _field("layer", ""))
    buttons = [(finding.layer, printer.finding(finding)) for finding in listed]
    return {
        "html": document_html(account.document, session.palette),
        "findings": render_template("findings.html", findings=buttons, chosen=number),
        "why": join_html(map(printer.explanation, explanations)),
    }


@api.post("/scores")
def scores() -> Answer:
    session, in_full = _session(), _field("in_full", False)
    latest, pending = session.scorer.latest(curve=in_full)
    curve = curve_positions(latest)
    facts = {"scores": latest, "stale": latest.book is not session.review.book, "curve": curve}
    return {
        "status": render_template("status.html", progress=session.catalogue.progress(), **facts),
        "html": render_template("scores.html", pending=pending, **facts) if in_full else "",
        "pending": pending,
    }


def _rule_details(rule: Rule) -> Answer:
    """What the templates show of a rule: its gloss, its sets of words and its concordance."""
    session, only, count = _session(), _field("only", ""), LINES * (1 + _field("more", 0))
    details = {"rule": rule, "reading": describe(rule, session.review.book.contents.lists)}
    if rule.is_joint:
        return details | {"sets": {}, "hits": None}
    (hits,) = session.concordance.find([rule])
    shown, left = examples(session.concordance, hits, only, count, session.palette)
    concordance = {"hits": hits, "only": only, "examples": shown, "left": left}
    return details | concordance | {"sets": _word_sets(rule)}


def _word_sets(rule: Rule) -> dict[str, str]:
    """The classes and lists that a rule tests: the name to look each up by, and its spelling."""
    sets = {}
    for item in items_in(rule.steps):
        if item.kind == "list":
            sets[f"@{without_part(item.value)}"] = f"@{without_part(item.value)}"
        elif item.kind.removeprefix("word.") in TABLE_KINDS:
            sets[f"{item.kind}:{item.value}"] = spell(item)
    return sets


def _changed_rows(*keys: str) -> Answer:
    """New rows, and the rule to show. One that only a withdrawn verdict held has no row."""
    session, rows = _session(), dict.fromkeys(keys, "")
    held = [key for key in keys if key in session.catalogue.rules]
    for key in held:
        rows[key] = render_template("rows.html", entries=[session.catalogue.entry(key)])
    return {"key": (held or keys)[0], "rows": rows}


def _session() -> ReviewSession:
    return current_app.config["REVIEW_SESSION"]


def _level() -> int:
    if not 0 < (level := _field("level", 1)) < 100:
        raise PatternnerError("the level of nesting must be from 1 to 99.")
    return level


def _field(name: str, default: T) -> T:
    """A field of the request's JSON, which must have the type of its default."""
    body = request.get_json()
    value = body.get(name, default) if isinstance(body, dict) else None
    if not isinstance(value, type(default)):
        abort(400, f"{name} must be of the type {type(default).__name__}.")
    return value
