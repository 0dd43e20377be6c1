"""A book's rules as the page lists them: ranked, filtered and searched."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from patternner.book.contents import MINED, RULE_FILES
from patternner.book.listing import find_rule, plain_id
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT
from patternner.review.page.word_search import search, searchable
from patternner.review.verdicts import Review
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_rule

UNREVIEWED = "unreviewed"
_STANDINGS = {ACCEPT: "accepted", PIN: "accepted", REJECT: "rejected", NOTE: UNREVIEWED}
_ORDERS = {
    "weight": lambda entry: -abs(entry.rule.marker_weight or 0),
    "support": lambda entry: -(entry.rule.support or 0),
    "confidence": lambda entry: entry.rule.confidence or 2,
}


class CatalogueEntry(NamedTuple):
    """One row of the list."""

    key: str
    rule: Rule
    file: str
    """The name of its file in the book, or nothing for a rule that only a verdict holds."""
    standing: str
    """`accepted`, `rejected` or `unreviewed`."""
    note: str
    is_pinned: bool


class Query(NamedTuple):
    """What the page's search form asks for. An empty field allows everything."""

    words: str = ""
    standing: str = ""
    file: str = ""
    layer: str = ""
    type: str = ""
    order: str = ""


class Catalogue:
    def __init__(self, review: Review) -> None:
        self._review, self._spelled = review, dict[str, str]()
        self._book, self._rules = review.book, review.rules
        self._files = {line.file: Path(line.file).name for line in review.book.contents.lines}
        self._mined = {entry.key for entry in self._entries() if entry.file == MINED}

    @property
    def rules(self) -> dict[str, Rule]:
        """By id. Listing them takes a moment, so it is done once for each state of the book."""
        if self._book is not (book := self._review.book):
            self._rules, self._book = self._review.rules, book
        return self._rules

    def entry(self, key: str) -> CatalogueEntry:
        return self._entry(key, find_rule(key, self.rules))

    def search(
        self, query: Query, shown: Collection[str], count: int
    ) -> tuple[list[CatalogueEntry], int]:
        """The next entries that are not shown yet, and how many fit the query in all."""
        entries = [
            entry
            for entry in self._entries(query.words)
            if query.standing in ("", entry.standing)
            and query.file in ("", entry.file)
            and query.layer in ("", entry.rule.layer)
            and (not query.type or any(query.type == m.marker.type for m in entry.rule.marks))
        ]
        entries.sort(key=_ORDERS.get(query.order, _rank))
        return [entry for entry in entries if entry.key not in shown][:count], len(entries)

    def progress(self) -> tuple[int, int]:
        """How many mined rules are accepted or rejected, and how many there are."""
        decided = (key for key, verdict in self._review.verdicts.items() if verdict.kind != NOTE)
        return len(self._mined.intersection(decided)), len(self._mined)

    def _entries(self, words: str = "") -> list[CatalogueEntry]:
        """Those whose text or note has the words, or the one whose id they are."""
        rules = self.rules
        if (key := plain_id(words)) in rules:
            return [self.entry(key)]
        for key in rules.keys() - self._spelled.keys():
            self._spelled[key] = searchable(spell_rule(rules[key]))
        notes = {key: searchable(verdict.note) for key, verdict in self._review.verdicts.items()}
        keys = list(rules)
        found = search(words, [f"{self._spelled[key]} {notes.get(key, '')}" for key in keys])
        return [self._entry(keys[number], rules[keys[number]]) for number in found]

    def _entry(self, key: str, rule: Rule) -> CatalogueEntry:
        verdict = self._review.verdicts.get(key)
        standing, note = (_STANDINGS[verdict.kind], verdict.note) if verdict else (UNREVIEWED, "")
        is_pinned = bool(verdict and verdict.fixes_weight)
        return CatalogueEntry(key, rule, self._files.get(rule.file, ""), standing, note, is_pinned)


def _rank(entry: CatalogueEntry) -> tuple[int, bool]:
    """Mined rules that await a verdict come first. Within a file, the book's order is kept."""
    file = RULE_FILES.index(entry.file) if entry.file else 0
    return file, entry.standing != UNREVIEWED
