"""A rule that is being typed: its matches or its fault, and adding it to the book."""

import re

from flask import Blueprint, render_template

from patternner.book.rule_checks import rule_warnings
from patternner.errors import InputError, PatternnerError
from patternner.review.page.api.requests import Answer, change, current_session, field, sentence
from patternner.review.page.api.rules import rule_details
from patternner.review.page.api.stores import RULES
from patternner.review.page.hints import best_of, respelled, why_unmatched, with_markers
from patternner.review.page.history import ChangeReport
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id, spell_rule, spell_weight

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|\.\d+)")
_NO_TEST = "This rule tests no word, so it counts everywhere. Put words beside its marker."

api = Blueprint("drafts", __name__)


@api.post("/try")
def try_rule() -> Answer:
    session = current_session()
    try:
        rule = _typed_rule()
    except InputError as error:
        return {"fault": sentence(error.cause), "column": error.column, "html": _unmarked_hints()}
    details = rule_details(rule)
    hints = rule_warnings(rule, session.review.book.contents)
    suggestions = []
    if not (rule.steps or rule.is_joint):
        hints.append(_NO_TEST)
    elif details["hits"] and not len(details["hits"].right):
        hints.append(why_unmatched(rule, session.concordance))
        suggestions = best_of([respelled(rule, session.concordance)], session.concordance)
    if known := session.catalogue.rules.get(rule_id(rule)):
        weight = f"{known.marker_weight:+.2f}"
        hints.append(f"The book has this rule, at {weight}. Adding it sets its weight.")
    html = render_template("trial.html", hints=hints, suggestions=suggestions, **details)
    return {"html": html}


@api.post("/add")
@change(RULES)
def add() -> ChangeReport:
    """With `instead_of`, the rule of that id is rejected too."""
    review, rule, old = current_session().review, _typed_rule(), field("instead_of", "")
    line = f"{spell_rule(rule)} {spell_weight(rule)}".strip()
    if old and old != rule_id(rule):
        replaced = spell_rule(review.rule(old))
        key = review.edit(old, line, section=rule.section)
        return ChangeReport(f"Added {line} and rejected {replaced}", (key, old))
    verb = "Pinned" if rule_id(rule) in review.rules else "Added"
    return ChangeReport(f"{verb} {line}", (review.add(line, layer=rule.layer, level=rule.level),))


def _typed_rule() -> Rule:
    """With the weight of its box, unless its text ends in one."""
    review, weight = current_session().review, field("weight", "").strip()
    if not 0 < (level := field("level", 1)) < 100:
        raise PatternnerError("the level of nesting must be from 1 to 99.")
    rule = review.parse(field("text", ""), level, field("layer", ""))
    if rule.weight is not None or not weight:
        return rule
    if not _NUMBER.fullmatch(weight):
        raise PatternnerError("the weight must be a number, such as +1.50 or -0.8.")
    signed = weight if weight[0] in "+-−" else f"+{weight}"
    return rule._replace(weight=review.parse(f"<no entity> {signed}", 1, ENTITIES).weight)


def _unmarked_hints() -> str:
    """If the text is a pattern that lacks only its markers, rules that it could become."""
    session = current_session()
    marked = list(with_markers(field("text", ""), session.layers.get(ENTITIES, ()), session.review))
    if not marked:
        return ""
    concordance = session.concordance
    suggestions = best_of(marked, concordance) or best_of(
        [respelled(rule, concordance) for rule in marked], concordance
    )
    hints = [] if suggestions else rule_warnings(marked[0], session.review.book.contents)
    hints += [] if suggestions else [why_unmatched(marked[0], concordance)]
    return render_template("hints.html", hints=hints, suggestions=suggestions)
