"""Giving verdicts on the rules and word lists of a book on disk."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from patternner.book.contents import NAMES, RULE_FILES
from patternner.book.folder.loading import load_book
from patternner.book.folder.manifest import Manifest
from patternner.book.folder.transaction import locked, replace_files
from patternner.book.listing import find_rule, known_rules
from patternner.book.lookup import rule_warnings
from patternner.book.ordinary_words import CommonWords
from patternner.book.privacy import quotations
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.entries import (
    ADD,
    REMOVE,
    EntryVerdicts,
    entry_verdict_files,
    read_entry_verdicts,
)
from patternner.book.verdicts.rule_edits import standing
from patternner.book.verdicts.rules import (
    ACCEPT,
    KINDS,
    PIN,
    REJECT,
    Verdict,
    in_force,
    read_verdicts,
    verdict_files,
)
from patternner.book.word_lists import entries_in, list_named, lists_holding
from patternner.errors import PatternnerError
from patternner.files.atomic import target_of
from patternner.files.resources import BOOKS
from patternner.review.list_verdicts import EntryChanges, decided, withdrawn
from patternner.rulebook import RuleBook, warn_of
from patternner.rules.compile import compile_rules
from patternner.rules.layers import ENTITIES, JOINT, LAYER_NAMES, RELATIONS
from patternner.rules.lint import unknown_names
from patternner.rules.parse import layer_named, parse_rules
from patternner.rules.rule import Pattern, Rule, Section, kinds_in
from patternner.rules.spell import rule_id, spell_rule
from patternner.text.cells import require_read
from patternner.text.spelling import fold

TYPED = "the rule"
_WEIGHT = re.compile(r"[-+−]?[\d.,]+")


class Decision(NamedTuple):
    kind: str | None
    """None withdraws the verdict."""
    rule: Rule
    note: str | None = None
    """None keeps the earlier note."""


class Review:
    """Each verdict is on disk when its method returns, and in force in `book` from then on."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._load()

    def _load(self) -> None:
        self.book = RuleBook(load_book(self.folder))
        self._ids = list(map(rule_id, self.book.contents.lines))

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        return self.book.contents.verdicts

    @property
    def rules(self) -> dict[str, Rule]:
        """By id, with those that are rejected or that only a verdict holds."""
        return known_rules(self.book.contents, self._ids)

    def rule(self, key: str) -> Rule:
        return find_rule(key, self.rules)

    def accept(self, *keys: str, note: str | None = None) -> None:
        self.decide(dict.fromkeys(keys, (ACCEPT, note)))

    def reject(self, *keys: str, note: str | None = None) -> None:
        self.decide(dict.fromkeys(keys, (REJECT, note)))

    def decide(self, decisions: Mapping[str, tuple[str | None, str | None]]) -> None:
        """For each id, a kind of verdict and a note, all or none of which are stored. No kind
        withdraws the verdict, and no note keeps the earlier one."""
        rules = self.rules
        self.record(
            Decision(kind, find_rule(key, rules), note) for key, (kind, note) in decisions.items()
        )

    def record(self, decisions: Iterable[Decision]) -> None:
        """As `decide`, for rules that the book need not have. Warns of a new one that can never
        match, or that makes a new type."""
        changes: dict[str, Verdict | None] = {}
        known = {*self._ids, *self.verdicts}
        for kind, rule, note in decisions:
            if kind not in (*KINDS, None):
                raise PatternnerError(f"there is no verdict {kind!r}. Use {', '.join(KINDS)}.")
            key = rule_id(rule)
            earlier, edit = self.verdicts.get(key), self.book.contents.edits.get(key)
            if not kind and edit and edit.kind != NOTE and earlier and earlier.over != edit.state:
                raise PatternnerError(
                    f"the verdict on {key} is a hand edit of {Path(edit.rule.file).name}. "
                    "Undo it there, or accept or reject the rule."
                )
            kind = PIN if kind == ACCEPT and earlier and earlier.kind == PIN else kind
            changes[key] = self._verdict(kind, rule, note) if kind else None
        self._store(changes)
        warn_of(
            f"{spell_rule(verdict.rule)}: {warning}"
            for key, verdict in changes.items()
            if verdict and verdict.kind in (ACCEPT, PIN) and key not in known
            for warning in rule_warnings(verdict.rule, self.book.contents)
        )

    def edit(
        self, key: str, text: str, *, section: Section | None = None, note: str | None = None
    ) -> str:
        """Put another rule in a rule's place, or, if `text` is only a weight, pin that weight.
        A new rule with no weight starts from the old one's, and stands in its `section` unless
        another is named. Returns the id."""
        old = self.rule(key)
        if _WEIGHT.fullmatch(weight := text.strip()):
            signed = weight if weight[0] in "+-−" else f"+{weight}"
            new = old._replace(weight=self.parse(f"<no entity> {signed}", 1, ENTITIES).weight)
        else:
            new = self._parse(text, section or old.section, runnable=True)
        kind = ACCEPT if new.weight is None else PIN
        new = new._replace(weight=old.marker_weight) if new.weight is None else new
        self.record([Decision(REJECT, old, note), Decision(kind, new, note)])
        return rule_id(new)

    def add(
        self, text: str, *, layer: str | None = None, level: int = 1, note: str | None = None
    ) -> str:
        """Add a rule, with the weight that it must keep. Returns its id."""
        if (rule := self.parse(text, level, layer)).weight is None:
            raise PatternnerError("end the rule with a weight, with its sign: +1.50")
        self.record([Decision(PIN, rule, note)])
        return rule_id(rule)

    def restore(self, verdicts: Mapping[str, Verdict | None]) -> None:
        """Undo: put back, by id, what `verdicts` held earlier, or None where it held nothing."""
        edits = self.book.contents.edits  # these stand in the rule files, and need no storing
        self._store({key: None if own == edits.get(key) else own for key, own in verdicts.items()})

    @property
    def entry_verdicts(self) -> EntryVerdicts:
        """By word list and entry."""
        return self.book.contents.entry_verdicts

    def entries(self, name: str) -> list[str]:
        """Those of a word list, the corpus's first."""
        lists = self.book.contents.lists
        return entries_in(lists[list_named(lists, name)])

    def lists_with(self, word: str) -> dict[str, str]:
        """The lists in which a word is found, each with the entry: the word, or else its ending."""
        return dict(lists_holding(self.book.contents.lists, word, self.book.language))

    def add_entries(self, name: str, *entries: str, note: str | None = None) -> EntryChanges:
        """Put entries in a word list, or in each list that fits a name such as `*_pers`."""
        return self._store_entries(decided(self.book.contents, ADD, name, entries, note))

    def remove_entries(self, name: str, *entries: str, note: str | None = None) -> EntryChanges:
        """Keep entries out, also a word that the list has only by its ending."""
        return self._store_entries(decided(self.book.contents, REMOVE, name, entries, note))

    def withdraw_entries(self, name: str, *entries: str) -> EntryChanges:
        """Take back verdicts, so that the entries are as in the list's file."""
        return self._store_entries(withdrawn(self.book.contents, name, entries))

    def parse(
        self, text: str, level: int = 1, layer: str | None = None, *, runnable: bool = True
    ) -> Rule:
        """One rule that this book could hold, with a weight or without. Its layer is the one that
        its form shows, or else the first that has its type. One that need not be `runnable` may
        name lists and classes that the book lacks."""
        named = layer_named(layer, JOINT) if layer else None
        shown = self._parse(text, Section(named or ENTITIES), runnable=False)
        if named not in (None, shown.layer) and shown.layer != JOINT:
            raise PatternnerError(f"the form of this rule is that of {shown.layer}, not {named}.")
        layer = named or (self._layer_of(shown) if shown.layer == ENTITIES else shown.layer)
        return self._parse(text, Section(layer, level), runnable=runnable)

    def _layer_of(self, rule: Rule) -> str:
        """The layers that have a type of the rule's come first, and then those that have any."""
        summary, marked = self.book.summary, {mark.marker.type for mark in rule.marks}
        layers = {ENTITIES: summary.entities, **summary.layers}
        fitting = [own for own in LAYER_NAMES if own in layers and own != RELATIONS]
        return max(fitting, key=lambda own: (not marked.isdisjoint(layers[own]), bool(layers[own])))

    def _parse(self, text: str, section: Section, *, runnable: bool) -> Rule:
        rules, book = list(parse_rules(text, TYPED, section)), self.book.contents
        if len(rules) != 1:
            raise PatternnerError("give one rule, such as: travel to <loc> PROPN +1.50")
        types = book.grammar.types if book.grammar else []
        checked = rules if runnable else []
        for fault in unknown_names(checked, {TYPED: text}, book.lists, book.classes, types):
            raise fault
        require_read(kinds_in(step for rule in checked for step in rule.steps), book.settings)
        # The intercepts show whether the book's kind of weights admits a marker with `after`.
        follows = any(mark.marker.after for rule in checked for mark in rule.marks)
        intercepts = [own for own in book.rules if not own.steps] if follows else []
        compile_rules([*intercepts, rules[0]._replace(weight=0.0)])
        return rules[0]

    def _verdict(self, kind: str, rule: Rule, note: str | None) -> Verdict:
        key = rule_id(rule)
        earlier, edit = self.verdicts.get(key), self.book.contents.edits.get(key)
        private = rule.file.endswith(NAMES) or self._quotes_corpus(rule)
        note = (earlier.note if earlier else "") if note is None else note
        return Verdict(
            kind, rule, note, earlier.private if earlier else private, edit.state if edit else ""
        )

    def _quotes_corpus(self, rule: Rule) -> bool:
        """There is no corpus here to ask, so a spelling that the shared files lack is taken for a
        name, unless it is a common word, never a name, that names.rules lacks too."""
        if rule.file.endswith(RULE_FILES):
            return False
        book, (shared, private) = self.book.contents, self._quoted
        common = CommonWords(book.language, book.pack.conventions())
        return any(
            fold(word) in private or not common.is_plain(word)
            for word in _quoted_words(rule.steps)
            if word not in shared
        )

    @cached_property
    def _quoted(self) -> tuple[set[str], set[str]]:
        """The words of the files that may be shared, and in lower case those of names.rules."""
        steps: tuple[set[Pattern], set[Pattern]] = set(), set()
        for rule in self.book.contents.lines:
            steps[rule.file.endswith(NAMES)].update(rule.steps)
        shared, private = map(_quoted_words, steps)
        return shared, set(map(fold, private))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self.folder.resolve().parent == BOOKS.resolve() and Manifest.read(self.folder).shipped:
            raise PatternnerError(
                f"this book ships with patternner. Copy {self.folder}, and review the copy."
            )
        with locked(self.folder):
            yield

    def _replace(self, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        changed = {name: text for name, text in after.items() if text != before[name]}
        for name in changed:
            target_of(self.folder / name)  # refuses a file that was made read-only
        files = {name: text.encode(errors="replace") for name, text in changed.items()}
        replace_files(self.folder, files, [])

    def _store_entries(self, changes: EntryChanges) -> EntryChanges:
        with self._turn():
            stored = read_entry_verdicts(self.folder, self.book.language)
            merged = {key: verdict for key, verdict in {**stored, **changes}.items() if verdict}
            self._replace(entry_verdict_files(stored), entry_verdict_files(merged))
        self._load()  # the book's grammar reads the lists too
        return changes

    def _store(self, changes: Mapping[str, Verdict | None]) -> None:
        book = self.book.contents
        with self._turn():
            stored = read_verdicts(self.folder, book.language)  # others may have added some
            merged = {key: verdict for key, verdict in {**stored, **changes}.items() if verdict}
            self._replace(verdict_files(stored), verdict_files(merged))
        # Read back, so that each verdict knows its line.
        verdicts = standing(read_verdicts(self.folder, book.language), book.edits)
        rules = in_force(book.lines, verdicts, self._ids)
        self.book = self.book.reviewed(replace(book, rules=rules, verdicts=verdicts))


def _quoted_words(steps: Iterable[Pattern]) -> set[str]:
    return {item.value for item in quotations(steps)}
