"""Carry an earlier book's verdicts into a new one, or refuse where that would lose any."""

from collections.abc import Container
from dataclasses import replace

from patternner.errors import PatternnerError
from patternner.model.book import NAMES, Book
from patternner.model.verdicts import ACCEPT, PIN, REJECT, Verdicts, in_force
from patternner.rules.joint import types_in
from patternner.rules.lint import unknown_names
from patternner.rules.retyping import entity_types
from patternner.rules.rule import ENTITIES
from patternner.rules.spell import rule_id, spell_rule
from patternner.settings import Settings


def refuse_stale_verdicts(earlier: Book, settings: Settings, types: Container[str]) -> None:
    """Under other settings, a rejected rule could come back by another name, or a kept one mark
    what the book no longer learns. `types` are the new corpus's, as renamed."""
    before, now = earlier.settings.renames, settings.renames
    renamed = {
        name
        for name in (earlier.summary.entities if before != now else ())
        if name not in types or before.get(name, name) != now.get(name, name)
    }
    drops_entities = settings.given_entities and not earlier.settings.given_entities
    for key, (kind, rule, *_) in earlier.verdicts.items():
        is_kept = kind in (ACCEPT, PIN)
        if drops_entities and is_kept and rule.layer == ENTITIES:
            raise _stale(key, "entities, which --given-entities does not learn")
        for name in sorted(renamed & {*types_in(rule), *entity_types([rule])}):
            if is_kept or (kind == REJECT and now.get(name) != ""):
                raise _stale(key, f"the type {name}, which this --map changes")


def _stale(key: str, subject: str) -> PatternnerError:
    return PatternnerError(
        f"the earlier book's verdict on {key} is about {subject}. Mine with the options that it "
        "came from, or into another folder, or withdraw such verdicts."
    )


def carried_over(verdicts: Verdicts, book: Book) -> Book:
    """A book that was just mined, with the verdicts that it was mined under."""
    kept = [verdict.rule for verdict in verdicts.values() if verdict.kind in (ACCEPT, PIN)]
    types = book.grammar.types if book.grammar else []
    for rule in kept:
        text, typed = spell_rule(rule), rule._replace(file="", line=1)
        for fault in unknown_names([typed], {"": text}, book.lists, book.classes, types):
            raise PatternnerError(
                f"the accepted rule {rule_id(rule)}, {text}, would be lost: {fault.cause} "
                "Mine with the word lists, grammar and preset that it came from, or reject it."
            )
    ids = list(map(rule_id, book.rules))
    fitted = dict(zip(ids, book.rules, strict=True))
    standing = {
        key: verdict._replace(
            rule=fitted.get(key, verdict.rule) if verdict.kind == ACCEPT else verdict.rule,
            private=verdict.private or (key in fitted and fitted[key].file == NAMES),
            over="",
        )
        for key, verdict in verdicts.items()
    }
    rules = [
        rule._replace(file=NAMES) if key in standing and standing[key].private else rule
        for key, rule in zip(ids, book.rules, strict=True)
    ]
    return replace(book, rules=in_force(rules, standing, ids), verdicts=standing)
