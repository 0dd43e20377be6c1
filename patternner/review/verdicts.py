"""`Review`, which gives verdicts on the rules and word lists of a book on disk."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from patternner.book.folder.loading import load_book
from patternner.book.folder.manifest import Manifest
from patternner.book.folder.transaction import file_stamps, locked, replace_files
from patternner.book.listing import find_rule, known_rules
from patternner.book.privacy import quotations
from patternner.book.rule_checks import rule_warnings, unknown_references
from patternner.book.verdicts.common import (
    VerdictFiles,
    apply_hand_edits,
    is_decided_by_edit,
    supersede,
)
from patternner.book.verdicts.entries import ADD, ENTRY_VERDICTS, REMOVE, EntryVerdicts
from patternner.book.verdicts.examples import EXAMPLES, PassageVerdict
from patternner.book.verdicts.rules import (
    ACCEPT,
    KINDS,
    PIN,
    REJECT,
    RULE_VERDICTS,
    Verdict,
    rules_in_force,
)
from patternner.book.word_lists import entries_in, list_named, lists_holding
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.atomic import target_of
from patternner.files.resources import BOOKS
from patternner.review.list_verdicts import EntryChanges, entry_decisions, entry_withdrawals
from patternner.review.name_guesser import NameGuesser
from patternner.rulebook import RuleBook, warn_of
from patternner.rules.compile import compile_rules
from patternner.rules.layers import ENTITIES, JOINT, LAYER_SPECS
from patternner.rules.parse import layer_named, parse_rules
from patternner.rules.rule import Rule, Section, kinds_in
from patternner.rules.spell import rule_id, spell_rule
from patternner.text.cells import require_read

if TYPE_CHECKING:
    from patternner.repair.corrections import Correction
    from patternner.repair.mending import Mending
    from patternner.repair.repairer import Repairer
    from patternner.repair.repairs import Repair

TYPED = "the rule"
_MOST_PUBLIC_WORDS = 2
_WEIGHT = re.compile(r"[-+−]?[\d.,]+")


class Decision(NamedTuple):
    """What a reviewer asks for one rule."""

    kind: str | None
    """None withdraws the verdict."""
    rule: Rule
    note: str | None = None
    """None keeps the earlier note."""


class Review:
    """A book under review. Each verdict is on disk when its method returns, and in force in
    `book` from then on."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._load()

    def _load(self) -> None:
        stamps = file_stamps(self.folder)
        self.book = RuleBook(load_book(self.folder))
        self._stamps = stamps
        self._ids = list(map(rule_id, self.book.contents.lines))
        self._name_guesser = NameGuesser(self.book.contents)

    def refresh(self) -> bool:
        """Read the book again if another program has changed its files. Says whether one has."""
        if has_changed := file_stamps(self.folder) != self._stamps:
            self._load()
        return has_changed

    def why_read_only(self) -> str:
        """Why no verdict can be stored, or the empty string."""
        if self.folder.resolve().parent == BOOKS.resolve() and Manifest.read(self.folder).shipped:
            return f"this book ships with patternner. Copy {self.folder}, and review the copy."
        if not os.access(self.folder, os.W_OK):
            return f"the folder {self.folder} is read-only. Make it writable, or review a copy."
        return ""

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
        changes = {rule_id(decision.rule): self._verdict_for(decision) for decision in decisions}
        known = {*self._ids, *self.verdicts}
        self._store_rules(changes)
        warn_of(
            f"{spell_rule(verdict.rule)}: {warning}"
            for key, verdict in changes.items()
            if verdict and verdict.keeps_rule and key not in known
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
        self._store_rules(
            {key: None if old == edits.get(key) else old for key, old in verdicts.items()}
        )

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
        return self._store_entries(entry_decisions(self.book.contents, ADD, name, entries, note))

    def remove_entries(self, name: str, *entries: str, note: str | None = None) -> EntryChanges:
        """Keep entries out, also a word that the list has only by its ending."""
        return self._store_entries(entry_decisions(self.book.contents, REMOVE, name, entries, note))

    def withdraw_entries(self, name: str, *entries: str) -> EntryChanges:
        """Take back verdicts, so that the entries are as in the list's file."""
        return self._store_entries(entry_withdrawals(self.book.contents, name, entries))

    def fix(
        self,
        passage: "Correction | Document | str",
        corpus: "Iterable[Document] | Repairer" = (),
        *,
        chosen: Sequence["Repair"] = (),
        note: str | None = None,
    ) -> "Mending":
        """Make the book tag a passage as it is tagged, and keep that as an example. After any
        `chosen` repairs, each mistake gets the one that does best on the corpus, which a repairer
        may have read already. If a mistake is `left`, nothing is stored."""
        from patternner.repair.mending import mend  # verdicts on rules do without these
        from patternner.repair.repairer import Repairer

        repairer = corpus if isinstance(corpus, Repairer) else Repairer(self.book, corpus)
        correction = (
            repairer.correction(passage) if isinstance(passage, Document | str) else passage
        )
        if not (mending := mend(repairer, [correction], chosen)).left:
            self._store_repairs(mending.repairs, correction.example, note)
        return mending

    def _store_repairs(
        self, repairs: Iterable["Repair"], example: PassageVerdict, note: str | None
    ) -> None:
        """Give the verdicts of some repairs, and keep the passage that they mend."""
        from patternner.repair.repairs import merged

        (verdicts, edits), book, text = merged(repairs), self.book.contents, example.passage.text
        rules, entries = {}, EntryChanges()
        for key, (kind, rule, *_) in verdicts.items():
            verdict = self._verdict_for(Decision(kind, rule, note))
            # Several words in a row are a piece of the passage, however common each is.
            if verdict and kind == PIN and len(list(quotations(rule.steps))) > _MOST_PUBLIC_WORDS:
                verdict = verdict._replace(private=True)
            rules[key] = verdict
        for kind, name, entry in edits:
            entries |= entry_decisions(book, kind, name, [entry], note)
        note = book.examples.get(text, example).note if note is None else note
        examples = {text: example._replace(note=note)}
        self._store((EXAMPLES, examples), (RULE_VERDICTS, rules), (ENTRY_VERDICTS, entries))
        self._load()

    def restore_examples(self, examples: Mapping[str, PassageVerdict | None]) -> None:
        """Put back, by text, what the book's `examples` held earlier. None takes one away."""
        self._store((EXAMPLES, examples))
        stored = EXAMPLES.read(self.folder, self.book.language)
        self.book = self.book.reviewed(replace(self.book.contents, examples=stored))

    def restore_entries(self, verdicts: EntryChanges) -> None:
        """As `restore`, for what `entry_verdicts` held earlier."""
        edits = self.book.contents.entry_edits
        self._store_entries(
            {key: None if old == edits.get(key) else old for key, old in verdicts.items()}
        )

    def parse(
        self, text: str, level: int = 1, layer: str | None = None, *, runnable: bool = True
    ) -> Rule:
        """One rule that this book could hold, with a weight or without. Its layer is the one that
        its form shows, or else the first that has its type. One that need not be `runnable` may
        name lists and classes that the book lacks."""
        named = layer_named(layer, JOINT) if layer else None
        shown = self._parse(text, Section(named or ENTITIES), runnable=False)
        if named not in (None, shown.layer) and not shown.is_joint:
            raise PatternnerError(f"the form of this rule is that of {shown.layer}, not {named}.")
        layer = named or (shown.layer if shown.spec.in_frames else self._layer_by_type(shown))
        return self._parse(text, Section(layer, level), runnable=runnable)

    def _layer_by_type(self, rule: Rule) -> str:
        """The first layer of spans that has one of the rule's types, or else that has any type."""
        summary, marked = self.book.summary, {mark.marker.type for mark in rule.marks}
        types = {ENTITIES: summary.entities, **summary.layers}
        layers = [spec.name for spec in LAYER_SPECS if spec.name in types and not spec.is_link]
        return max(layers, key=lambda name: (not marked.isdisjoint(types[name]), bool(types[name])))

    def _parse(self, text: str, section: Section, *, runnable: bool) -> Rule:
        rules, book = list(parse_rules(text, TYPED, section)), self.book.contents
        if len(rules) != 1:
            raise PatternnerError("give one rule, such as: travel to <loc> PROPN +1.50")
        [rule], intercepts = rules, []
        if runnable:
            for fault in unknown_references(rules, {TYPED: text}, book):
                raise fault
            require_read(kinds_in(rule.steps), book.settings)
            # The intercepts show whether the book's kind of weights admits a marker with `after`.
            if any(mark.marker.after for mark in rule.marks):
                intercepts = [line for line in book.rules if not line.steps]
        compile_rules([*intercepts, rule._replace(weight=0.0)])
        return rule

    def _verdict_for(self, decision: Decision) -> Verdict | None:
        """What to store for a decision, or None to withdraw the verdict."""
        kind, rule, note = decision
        if kind not in (*KINDS, None):
            raise PatternnerError(f"there is no verdict {kind!r}. Use {', '.join(KINDS)}.")
        key = rule_id(rule)
        earlier, edit = self.verdicts.get(key), self.book.contents.edits.get(key)
        if kind is None:
            if earlier and edit and is_decided_by_edit(earlier, edit):
                raise PatternnerError(
                    f"the verdict on {key} is a hand edit of {Path(edit.rule.file).name}. "
                    "Undo it there, or accept or reject the rule."
                )
            return None
        is_pinned = bool(earlier and earlier.fixes_weight)
        verdict = Verdict(
            PIN if kind == ACCEPT and is_pinned else kind,
            rule,
            private=self._name_guesser.in_rule(rule),
            was_pinned=kind == REJECT and is_pinned,
        )
        return supersede(verdict, note, earlier, edit)

    def _store_rules(self, changes: Mapping[str, Verdict | None]) -> None:
        self._store((RULE_VERDICTS, changes))
        book = self.book.contents
        # Read back, so that each verdict knows its line.
        verdicts = apply_hand_edits(RULE_VERDICTS.read(self.folder, book.language), book.edits)
        rules = rules_in_force(book.lines, verdicts, self._ids)
        self.book = self.book.reviewed(replace(book, rules=rules, verdicts=verdicts))

    def _store_entries(self, changes: EntryChanges) -> EntryChanges:
        self._store((ENTRY_VERDICTS, changes))
        self._load()  # the book's grammar reads the lists too
        return changes

    def _store(self, *changes: tuple[VerdictFiles[Any, Any], Mapping[Any, Any]]) -> None:
        """For some sorts of verdict, the new ones by their keys. All are stored, or none."""
        if cause := self.why_read_only():
            raise PatternnerError(cause)
        with locked(self.folder):
            is_current, files = file_stamps(self.folder) == self._stamps, {}
            for tables, changed in changes:
                stored = tables.read(self.folder, self.book.language)  # others may have added some
                merged = {key: verdict for key, verdict in {**stored, **changed}.items() if verdict}
                before = tables.texts(stored)
                for name, text in tables.texts(merged).items():
                    if text != before[name]:
                        target_of(self.folder / name)  # refuses a file that was made read-only
                        files[name] = text.encode(errors="replace")
            replace_files(self.folder, files, [])
            if is_current:  # or else `refresh` has still to read what others changed
                self._stamps = file_stamps(self.folder)
