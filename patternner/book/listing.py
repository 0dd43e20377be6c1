"""Finding a book's rules, lists and classes by id or name, and listing rules with verdicts."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from patternner.book.contents import NAMES, Book
from patternner.book.layout import usefulness_order
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import KINDS, Verdicts
from patternner.book.word_lists import entries_in
from patternner.errors import PatternnerError
from patternner.rules.joint import key_of, types_in
from patternner.rules.layers import JOINT
from patternner.rules.parse import layer_named
from patternner.rules.rule import OUTERMOST, Rule, items_in
from patternner.rules.scanner import did_you_mean
from patternner.rules.spell import rule_id, spell, spell_rule, spell_weight
from patternner.text.vocabulary import Item, without_part

ORDERS: dict[str, Callable[[Rule], float]] = {
    # `known_rules` has the most useful lines first, so it is enough to put rules before cues.
    "usefulness": lambda rule: rule.support is None,
    "support": lambda rule: -(rule.support or 0),
    "weight": lambda rule: -abs(rule.marker_weight or 0),
}


class ListedRule(NamedTuple):
    """A rule with its id, its verdict and its place, as listings show it."""

    id: str
    rule: Rule
    verdict: str
    """Its kind, or nothing if no decision was taken."""
    note: str
    private: bool
    """Whether the rule quotes the corpus."""
    file: str
    line: int
    """Where its weight stands."""

    @classmethod
    def of(cls, rule: Rule, verdicts: Verdicts, key: str = "") -> "ListedRule":
        key, private = key or rule_id(rule), rule.file.endswith(NAMES)
        if not (verdict := verdicts.get(key)):
            return cls(key, rule, "", "", private, _file_name(rule.file), rule.line)
        source = verdict.rule if verdict.fixes_weight else rule
        kind, file = "" if verdict.kind == NOTE else verdict.kind, _file_name(source.file)
        return cls(key, rule, kind, verdict.note, private or verdict.private, file, source.line)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def as_dict(self) -> dict[str, Any]:
        rule = self.rule
        return {
            "id": self.id,
            "rule": spell_rule(rule),
            "weight": rule.marker_weight,
            "support": rule.support,
            "confidence": rule.confidence,
            "layer": rule.layer,
            "level": rule.level,
            "file": self.file,
            "line": self.line,
            "verdict": self.verdict or None,
            "note": self.note or None,
        } | ({"weights": spell_weight(rule)} if isinstance(rule.weight, tuple) else {})


@lru_cache(maxsize=64)
def _file_name(file: str) -> str:
    return Path(file).name


def section_note(rule: Rule) -> str:
    """A rule's section, in brackets, unless it is the first or the rule's own form shows it."""
    is_evident = rule.section == OUTERMOST or rule.spec.is_link or rule.is_joint
    return "" if is_evident else f"({rule.section})"


def known_rules(book: Book, ids: Iterable[str] | None = None) -> dict[str, Rule]:
    """By id: the lines of each of the book's files, the most useful first, then the rules that only
    a verdict still holds. Rejected rules are among them, and a pinned one has its pinned weight."""
    keys = list(ids or map(rule_id, book.lines))
    rules = {keys[number]: book.lines[number] for number in usefulness_order(book, book.lines)}
    for key, verdict in book.verdicts.items():
        rule = rules.setdefault(key, verdict.rule)
        if verdict.fixes_weight:
            rules[key] = rule._replace(weight=verdict.rule.weight)
    return rules


def plain_id(typed: str) -> str:
    """An id without the `r` before it, which keeps a spreadsheet from taking it for a number."""
    return typed.strip().lower().removeprefix("r")


def find_rule(typed: str, rules: Mapping[str, Rule]) -> Rule:
    if (key := plain_id(typed)) not in rules:
        raise PatternnerError(
            f"this book has no rule with the id {typed}. `patternner rules list` shows ids."
        )
    return rules[key]


def list_rules(
    book: Book,
    *,
    layer: str | None = None,
    type: str | None = None,
    word: str | None = None,
    min_support: int = 0,
    verdicts: Sequence[str] | None = None,
    order: str = "usefulness",
) -> list[ListedRule]:
    """The rules that pass every filter. Among `verdicts`, the empty one is for the unreviewed."""
    if order not in ORDERS:
        raise PatternnerError(f"rules cannot be sorted by {order}. Use {', '.join(ORDERS)}.")
    if unknown := [kind for kind in verdicts or () if kind and kind not in KINDS]:
        raise PatternnerError(f"there is no verdict {unknown[0]!r}. Use {', '.join(KINDS)}.")
    rules = known_rules(book)
    if layer:
        wanted = layer_named(layer, JOINT)
        rules = {key: rule for key, rule in rules.items() if rule.layer == wanted}
    types = {marker.type for rule in rules.values() for _, marker in rule.marks} - {""}
    if type and type not in types.union(book.summary.entities):
        raise PatternnerError(f"this book has no type {type}.{did_you_mean(type, sorted(types))}")
    present = set(map(rule_id, book.lines)) if book.verdicts else rules.keys()
    listed = [
        ListedRule.of(rule, book.verdicts, key)
        for key, rule in rules.items()
        if (rule.support or 0) >= min_support
        and (not type or type in types_in(rule))
        and (not word or _mentions(rule, word))
    ]
    listed = [entry for entry in listed if _is_wanted(entry, verdicts, entry.id in present)]
    return sorted(listed, key=lambda entry: ORDERS[order](entry.rule))


def for_export(
    listed: Iterable[ListedRule], *, names: bool, cues: bool
) -> tuple[list[ListedRule], Counter[str]]:
    """Those to export, and how many were left out for want of `names` and of `cues`."""
    chosen, left_out = [], Counter[str]()
    for entry in listed:
        if not cues and entry.rule.support is None and not entry.verdict and not entry.note:
            if names or not entry.private:  # or else `cues` alone would not add it
                left_out["cues"] += 1
        elif entry.private and not names:
            left_out["names"] += 1
        else:
            chosen.append(entry)
    return chosen, left_out


def _is_wanted(entry: ListedRule, verdicts: Sequence[str] | None, present: bool) -> bool:
    if verdicts and NOTE in verdicts and entry.note:
        return True
    # A note outlives its rule, but leaves nothing to review.
    return (present or bool(entry.verdict)) and (verdicts is None or entry.verdict in verdicts)


def _mentions(rule: Rule, word: str) -> bool:
    """Whether a test quotes the word, or is spelled so, as `PROPN` or `@city` are."""
    if rule.is_joint:
        return word.casefold() in map(str.casefold, key_of(rule))
    for item in items_in(rule.steps):
        whole = item.kind in ("list", "entity")
        named = item._replace(value=without_part(item.value)) if whole else item
        if word.casefold() in (named.value.casefold(), spell(named).casefold()):
            return True
    return False


def grammar_rule(book: Book, key: str) -> Rule | None:
    """The rule of the book's grammar that a test such as `by:3fa9c1d2e0.first` names."""
    rules = [*book.grammar.rules, *book.grammar.later] if book.grammar else ()
    return next((rule for rule in rules if rule_id(rule) == key), None)


def members(book: Book, name: str) -> list[str]:
    """The words of `@list`, of `~class`, or of a test such as `likely:pers`."""
    if name.startswith("@") and name[1:] in book.lists:
        return entries_in(book.lists[name[1:]])
    kind, _, value = name.replace("~", "class:", 1).rpartition(":")
    if book.classes and (words := book.classes.members(Item(kind or "class", value))):
        return words
    known = [f"@{listed}" for listed in book.lists]
    known += [f"~{named}" for named in sorted(book.classes.class_names)] if book.classes else []
    raise PatternnerError(
        f"this book has no rule, class or list named {name}.{did_you_mean(name, known)}"
    )
