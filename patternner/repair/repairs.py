"""A repair, and what it gains and loses on a corpus, as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from patternner.book.contents import Book
from patternner.book.verdicts.entries import ADD, EntryKey, EntryVerdict, lists_in_force
from patternner.book.verdicts.rules import PIN, Verdict, rules_in_force
from patternner.document import Document, Entity
from patternner.layers.findings import Finding
from patternner.rules.describe import describe
from patternner.rules.spell import rule_id, spell_rule, spell_weight

RepairKind = Literal["list", "rule", "exception", "weight", "narrowing", "rejection"]
_LEADS = {
    "rule": "Add the rule",
    "exception": "Add the exception",
    "weight": "Reweigh {}:",
    "narrowing": "Narrow {} to",
    "rejection": "Reject {}:",
}


class EntryEdit(NamedTuple):
    """An entry that goes into a word list, or out of it."""

    kind: str
    """`add` or `remove`."""
    list_name: str
    entry: str


class Difference(NamedTuple):
    """A place in a corpus that a repair tags otherwise."""

    document: Document
    before: list[Entity]
    after: list[Entity]


class Repair(NamedTuple):
    """Verdicts that together mend one mistake."""

    kind: RepairKind
    verdicts: tuple[Verdict, ...] = ()
    """A rejection, a rule with a pinned weight, or both."""
    entries: tuple[EntryEdit, ...] = ()
    gains: Sequence[Difference] = ()
    losses: Sequence[Difference] = ()
    """The places where the corpus then has fewer errors, and those where it has more."""
    unjudged: Sequence[Difference] = ()
    """Other changes: from one error to another, or in text that is not annotated."""

    @property
    def net_gain(self) -> int:
        return len(self.gains) - len(self.losses)

    def __str__(self) -> str:
        """What it does, in one line."""
        if self.entries:
            kind, _, entry = self.entries[0]
            names = ", ".join(f"@{edit.list_name}" for edit in self.entries)
            return f"Add “{entry}” to {names}" if kind == ADD else f"Take “{entry}” out of {names}"
        first, last = self.verdicts[0].rule, self.verdicts[-1].rule
        line = f"{spell_rule(last)}  {spell_weight(last)}"
        line += f"  (level {last.level})" * (last.level > 1)
        return f"{_LEADS[self.kind].format(rule_id(first))}  {line}"

    def gloss(self, book: Book) -> str:
        """Its rule in plain words, if it has one."""
        return describe(self.verdicts[-1].rule, book.lists) if self.verdicts else ""


class RepairProposal(NamedTuple):
    """One mistake in a passage, and the repairs that mend it, the best first."""

    passage: Document
    wanted: list[Entity]
    found: list[Entity]
    """What only the passage has there, and what only the book has."""
    repairs: list[Repair]
    remark: str = ""
    """Why there is no repair, or what their figures leave out."""


def named(entities: Iterable[Entity], text: str) -> str:
    return ", ".join(Finding(*entity[:3]).named(text) for entity in entities) or "no entity"


def merged(repairs: Iterable[Repair]) -> tuple[dict[str, Verdict], list[EntryEdit]]:
    """The verdicts by id, and the entries. Of two weights for a rule, the stronger is kept."""
    verdicts, entries = dict[str, Verdict](), dict[EntryEdit, None]()
    for repair in repairs:
        entries |= dict.fromkeys(repair.entries)
        for verdict in repair.verdicts:
            key = rule_id(verdict.rule)
            verdicts[key] = max(verdict, verdicts.get(key, verdict), key=_strength)
    return verdicts, list(entries)


def with_repairs(book: Book, repairs: Iterable[Repair]) -> Book:
    """The book, in memory, with the repairs' verdicts in force."""
    verdicts, edits = merged(repairs)
    entries: dict[EntryKey, EntryVerdict] = {
        (name, entry): EntryVerdict(kind, private=True) for kind, name, entry in edits
    }
    return replace(
        book,
        rules=rules_in_force(book.rules, verdicts),
        verdicts={**book.verdicts, **verdicts},
        lists=lists_in_force(book.lists, entries) if entries else book.lists,
        entry_verdicts={**book.entry_verdicts, **entries},
    )


def _strength(verdict: Verdict) -> float:
    return abs(verdict.rule.marker_weight or 0) if verdict.kind == PIN else 0
