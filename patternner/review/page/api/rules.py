"""The list of rules, one rule with its matches, and verdicts and notes on it."""

from flask import Blueprint, render_template

from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT
from patternner.errors import PatternnerError
from patternner.review.page.api.requests import (
    Answer,
    change,
    current_session,
    current_workspace,
    field,
    rows_of,
)
from patternner.review.page.api.stores import RULES
from patternner.review.page.catalogue import Query
from patternner.review.page.examples import examples
from patternner.review.page.history import ChangeReport
from patternner.review.page.notes import merge_notes
from patternner.rules.describe import describe
from patternner.rules.rule import Rule, items_in
from patternner.rules.spell import spell, spell_rule
from patternner.text.kinds import TABLE_KINDS
from patternner.text.vocabulary import without_part

ROWS, LINES = 100, 50

api = Blueprint("rules", __name__)


@api.post("/rules")
def rules() -> Answer:
    query = Query(*(field(name, "") for name in Query._fields))
    shown = set(field("shown", "").split())
    entries, total = current_session().catalogue.search(query, shown, ROWS)
    return {"html": render_template("rows.html", entries=entries), "total": total}


@api.post("/rows")
def rows() -> Answer:
    return {"rows": rows_of(*field("keys", "").split())}


@api.post("/rule")
def rule() -> Answer:
    entry = current_session().catalogue.entry(field("key", ""))
    details = rule_details(entry.rule)
    return {
        "about": render_template("rule.html", entry=entry, **details),
        "matches": render_template("concordance.html", **details),
    }


@api.post("/verdict")
@change(RULES)
def verdict() -> ChangeReport:
    session, key, kind = current_session(), field("key", ""), field("kind", "")
    spelled = spell_rule(session.catalogue.entry(key).rule)
    if kind not in (ACCEPT, REJECT):
        raise PatternnerError(f"there is no verdict {kind!r}. Use {ACCEPT} or {REJECT}.")
    session.review.decide({key: (kind, None)})
    return ChangeReport(f"{kind.capitalize()}ed {spelled}", (key,))


@api.post("/withdraw")
@change(RULES)
def withdraw() -> ChangeReport:
    """The note stays."""
    session, key = current_session(), field("key", "")
    entry, earlier = session.catalogue.entry(key), session.review.verdicts.get(key)
    if not entry.file:
        advice = "Reject it to switch it off, or press Delete."
        raise PatternnerError(f"this rule exists only as your verdict, so it stays. {advice}")
    if not earlier or earlier.kind == NOTE:
        raise PatternnerError("this rule has no verdict to withdraw.")
    session.review.decide({key: (NOTE if entry.note else None, None)})
    what = "the pinned weight of" if earlier.kind == PIN else "the verdict on"
    return ChangeReport(f"Withdrew {what} {spell_rule(entry.rule)}", (key,))


@api.post("/delete")
@change(RULES)
def delete() -> ChangeReport:
    session, key = current_session(), field("key", "")
    if (entry := session.catalogue.entry(key)).file:
        raise PatternnerError(f"this rule stands in {entry.file}. Reject it to switch it off.")
    session.review.decide({key: (None, None)})
    return ChangeReport(f"Deleted {spell_rule(entry.rule)}", (key,))


@api.post("/note")
@change(RULES)
def note() -> ChangeReport:
    """`base` is the note that the writer saw, which another may have changed since."""
    session, key, typed = current_session(), field("key", ""), field("note", "").strip()
    entry, earlier = session.catalogue.entry(key), session.review.verdicts.get(key)
    merged = merge_notes(field("base", entry.note).strip(), typed, entry.note)
    kind = earlier.kind if earlier else NOTE
    session.review.decide({key: (kind if merged or kind != NOTE else None, merged)})
    warning = "" if merged == typed else "Another note had been saved meanwhile. Both are kept."
    return ChangeReport(f"Saved the note on {spell_rule(entry.rule)}", (key,), warning)


@api.post("/undo")
@change()
def undo() -> ChangeReport:
    return current_workspace().history.undo(field("last", ""))


def rule_details(rule: Rule) -> Answer:
    """What the templates show of a rule: its gloss, its sets of words and its concordance."""
    session, only, count = current_session(), field("only", ""), LINES * (1 + field("more", 0))
    lists = session.review.book.contents.lists
    details: Answer = {"rule": rule, "reading": describe(rule, lists), "sets": {}, "hits": None}
    if rule.is_joint:
        return details
    (hits,) = session.concordance.find([rule])
    only = only if session.is_annotated else ""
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
