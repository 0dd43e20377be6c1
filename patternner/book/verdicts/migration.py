"""Carrying an earlier book's verdicts into a newly mined one, or refusing if any would be lost."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace

from patternner.book.contents import NAMES, RULE_FILES, Book
from patternner.book.folder.manifest import NAME_VERDICTS
from patternner.book.rule_checks import unknown_references
from patternner.book.verdicts.common import NOTE, forget_hand_edits, join_notes
from patternner.book.verdicts.entries import ENTRY_VERDICTS, lists_in_force
from patternner.book.verdicts.examples import EXAMPLES
from patternner.book.verdicts.rules import ACCEPT, REJECT, RULE_VERDICTS, Verdicts, rules_in_force
from patternner.book.word_lists import NAME_LISTS
from patternner.errors import PatternnerError
from patternner.rules.joint import types_in
from patternner.rules.retyping import entity_types
from patternner.rules.rule import Rule, lists_in
from patternner.rules.spell import rule_id, spell_rule
from patternner.settings import Settings
from patternner.text.learned_lists import is_learned, knows_words


def refuse_stale_verdicts(earlier: Book, settings: Settings, types: Container[str]) -> None:
    """Refuse settings under which a rejected rule could come back by another name, or a kept one
    mark what the book no longer learns. `types` are the new corpus's, as renamed."""
    for key, subject in _stale(earlier, settings, types):
        raise PatternnerError(
            f"the earlier book's verdict on {key} is about {subject}. Mine with the options that "
            "it came from, or into another folder, or withdraw such verdicts."
        )
    drops_names = earlier.settings.names and not settings.names
    if drops_names and any(example.private for example in earlier.examples.values()):
        raise PatternnerError(
            f"the earlier book has passages in {EXAMPLES.private}, and --no-names keeps none. "
            "Mine into another folder, or delete that file."
        )
    if drops_names and any(verdict.private for verdict in earlier.entry_verdicts.values()):
        raise PatternnerError(
            f"the earlier book has verdicts on names in {ENTRY_VERDICTS.private} or {NAME_LISTS}, "
            "and --no-names keeps none. Mine into another folder, or withdraw such verdicts."
        )
    if drops_names and NAME_VERDICTS in earlier.name_tables:
        raise PatternnerError(
            f"the earlier book has verdicts on names in {NAME_VERDICTS}, and --no-names keeps "
            "none. Mine into another folder, or delete that file."
        )


def with_name_verdicts(earlier: Book, book: Book) -> Book:
    """The book with the verdicts on names that the `earlier` one has now."""
    tables = {**book.name_tables, NAME_VERDICTS: earlier.name_tables.get(NAME_VERDICTS, "")}
    return replace(book, name_tables={name: text for name, text in tables.items() if text})


def carry_over_verdicts(earlier: Book, book: Book, quotes: Callable[[Rule], bool]) -> Book:
    """A book that was just mined, with the verdicts that it was mined under. `quotes` tells the
    rules that quote its corpus."""
    book = _with_entry_verdicts(earlier, with_name_verdicts(earlier, book))
    book = replace(book, examples=earlier.examples)
    if not (verdicts := earlier.verdicts):
        return replace(book, folder=earlier.folder)
    for key, cause in _unrunnable(verdicts, book):
        raise PatternnerError(
            f"the accepted rule {key}, {spell_rule(verdicts[key].rule)}, would be lost: {cause} "
            "Mine with the word lists, grammar and preset that it came from, or reject it."
        )
    ids = list(map(rule_id, book.rules))
    fitted = dict(zip(ids, book.rules, strict=True))
    standing = {
        key: verdict._replace(
            rule=fitted.get(key, verdict.rule) if verdict.kind == ACCEPT else verdict.rule,
            private=verdict.private or quotes(verdict.rule),
        )
        for key, verdict in forget_hand_edits(verdicts).items()
    }
    rules = rules_in_force(book.rules, standing, ids)
    if private := {key for key, verdict in standing.items() if verdict.private}:
        rules = [
            rule._replace(file=NAMES)
            if rule.file.endswith(RULE_FILES) and rule_id(rule) in private
            else rule
            for rule in rules
        ]
    return replace(book, rules=rules, verdicts=standing, folder=earlier.folder)


def add_late_verdicts(earlier: Book, book: Book) -> Book:
    """A new book with the verdicts that the `earlier` one got while it was being mined. They hold
    as if they were given just afterwards. One that cannot hold is kept as a note."""
    verdicts = {key: verdict for key, verdict in book.verdicts.items() if key in book.repaired}
    warnings, late = list(book.warnings), {}
    for key, verdict in earlier.verdicts.items():
        known = book.verdicts.get(key)
        if known and (key in book.repaired or known.decision == verdict.decision):
            verdicts[key] = known._replace(note=verdict.note)
        else:
            late[key] = verdict
    private = {rule_id(rule) for rule in book.rules if late and rule.file.endswith(NAMES)}
    book = _with_learned_lists(earlier, book, late)
    void = dict(_unrunnable(late, book))
    for key, subject in _stale(replace(earlier, verdicts=late), book.settings, book.summary.types):
        void[key] = f"it is about {subject}."
    for key, verdict in late.items():
        verdicts[key] = verdict._replace(private=verdict.private or key in private)
        if key in void:
            remark = f"{verdict.kind} cannot hold in the new book: {void[key]}"
            warnings.append(f"the verdict on {key} is kept as a note, since {remark}")
            note = join_notes(verdict.note, f"({remark})")
            verdicts[key] = verdicts[key]._replace(kind=NOTE, note=note)
    if earlier.entry_verdicts != book.entry_verdicts:
        book = _with_entry_verdicts(earlier, book)
    return replace(book, verdicts=verdicts, warnings=warnings, examples=earlier.examples)


def _with_learned_lists(earlier: Book, book: Book, late: Verdicts) -> Book:
    """Mining writes only the lists that its rules test, so a rule kept later brings its lists."""
    kept = (verdict.rule for verdict in late.values() if verdict.keeps_rule)
    wanted = set(lists_in(step for rule in kept for step in rule.steps)) - book.lists.keys()
    if not wanted or (earlier.settings.names and not book.settings.names):
        return book
    brought = {
        name: text
        for name, text in earlier.lists.items()
        if is_learned(text) and (name in wanted or knows_words(text))
    }
    return replace(book, lists={**brought, **book.lists})


def _with_entry_verdicts(earlier: Book, book: Book) -> Book:
    """A verdict on a list that the book lacks waits until the list returns."""
    verdicts = forget_hand_edits(earlier.entry_verdicts)
    return replace(book, lists=lists_in_force(book.lists, verdicts), entry_verdicts=verdicts)


def _stale(earlier: Book, settings: Settings, types: Container[str]) -> Iterator[tuple[str, str]]:
    """The ids of the verdicts that the settings would void, each with what it is about."""
    before, now = earlier.settings.renames, settings.renames
    renamed = {
        name
        for name in (earlier.summary.entities if before != now else ())
        if name not in types or before.get(name, name) != now.get(name, name)
    }
    drops_entities = settings.given_entities and not earlier.settings.given_entities
    drops_names = earlier.settings.names and not settings.names
    for key, verdict in earlier.verdicts.items():
        rule = verdict.rule
        if drops_entities and verdict.keeps_rule and not rule.spec.in_frames:
            yield key, "entities, which --given-entities does not learn"
        if drops_names and verdict.private:
            yield key, f"a name, as all in {RULE_VERDICTS.private} are, and --no-names keeps none"
        for name in sorted(renamed & {*types_in(rule), *entity_types([rule])}):
            if verdict.keeps_rule or (verdict.kind == REJECT and now.get(name) != ""):
                yield key, f"the type {name}, which this --map changes"


def _unrunnable(verdicts: Verdicts, book: Book) -> Iterator[tuple[str, str]]:
    """The ids of the kept rules that name what the book lacks, each with the cause."""
    for key, verdict in verdicts.items():
        if verdict.keeps_rule:
            rule = verdict.rule._replace(file="", line=1)
            for fault in unknown_references([rule], {"": spell_rule(rule)}, book):
                yield key, fault.cause
