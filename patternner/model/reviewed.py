"""Verdicts as the fit sees them: places that no mined line may claim, and rules that must stay."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.engine.match import Firings
from patternner.engine.ragged import ints
from patternner.errors import PatternnerError
from patternner.mining.fired import Fired
from patternner.model.book import NAMES, Book
from patternner.model.verdicts import ACCEPT, NOTE, PIN, REJECT, Verdict, Verdicts, in_force
from patternner.rules.columns import Columns
from patternner.rules.joint import types_in
from patternner.rules.lint import unknown_names
from patternner.rules.locate import Locator
from patternner.rules.retyping import entity_types
from patternner.rules.rule import ENTITIES, Rule, Section
from patternner.rules.spell import rule_id, spell_rule
from patternner.settings import Settings

STRONGEST = 2.0


class Reviewed(NamedTuple):
    """The verdicts on one section, rule by rule."""

    verdicts: Sequence[Verdict]
    fired: Fired
    """Without the markers of types that the corpus lacks."""

    @classmethod
    def of(
        cls,
        verdicts: Sequence[Verdict],
        locator: Locator,
        firings: Firings,
        columns: Columns,
        section: Section,
    ) -> "Reviewed":
        """The locator has the verdicts' rules, of every section, and gave the `firings`."""
        own = [verdict.rule.section == section and verdict.kind != NOTE for verdict in verdicts]
        numbers = {marker: number for number, marker in enumerate(columns.markers)}
        column = ints([numbers.get(mark.marker, -1) for mark in locator.marks])
        known = Fired(firings, ints(np.arange(len(column))), column).only(column >= 0)
        fired = known._replace(rule=locator.rule[column >= 0])
        return cls(verdicts, fired).only(own)

    def bars(self, fingerprints: np.ndarray) -> np.ndarray:
        """Whether each of some candidates has just the occurrences of a reviewed rule."""
        return np.isin(fingerprints, self.fired.fingerprints(len(self.verdicts)))

    def intercepts(self, columns: Columns) -> list[int]:
        """The columns whose intercept has a verdict."""
        markers = {mark.marker for rule in self.rules if not rule.steps for mark in rule.marks}
        return [number for number, marker in enumerate(columns.markers) if marker in markers]

    def kept(self) -> "Reviewed":
        return self.only([verdict.kind != REJECT for verdict in self.verdicts])

    def only(self, wanted: Sequence[bool]) -> "Reviewed":
        verdicts = [verdict for verdict, own in zip(self.verdicts, wanted, strict=True) if own]
        return Reviewed(verdicts, self.fired.only(np.array(wanted, np.bool_)))

    @property
    def rules(self) -> list[Rule]:
        return [verdict.rule for verdict in self.verdicts]

    def weights(self) -> np.ndarray:
        """As the fit is to see them. It would learn to cancel a pin that overrules the corpus, so
        it sees no more of one than a mined weight could be."""
        own = np.array([rule.own_weight for rule in self.rules], float)
        is_pinned = np.array([verdict.kind == PIN for verdict in self.verdicts], np.bool_)
        return np.where(is_pinned, own.clip(-STRONGEST, STRONGEST), own)

    def refitted(self) -> np.ndarray:
        """Whether each rule's weight is learned again. It is kept as it was if it is pinned, if
        it speaks against its marker, or if the corpus has no occurrence to learn from."""
        occurs = self.fired.fingerprints(len(self.verdicts)) != 0
        plain = [
            kind == ACCEPT
            and bool(rule.steps)
            and isinstance(rule.weight, float)
            and rule.weight > 0
            for kind, rule, *_ in self.verdicts
        ]
        return occurs & np.array(plain, np.bool_)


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
