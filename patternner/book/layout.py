"""Lay a book's rules out like a hand-written grammar: by type, each under its plain-words gloss."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from patternner.book.contents import Book
from patternner.rules.describe import describe
from patternner.rules.layers import JOINT, RELATIONS
from patternner.rules.rule import OUTERMOST, Rule
from patternner.rules.spell import spell_line

_WIDTH = 100
_EXCEPTIONS_FROM = 0.1


def group_of(rule: Rule) -> tuple[bool, str, bool]:
    """Whether it is for every type, else its type, and whether it is an exception."""
    name = rule.marks[0].marker.type if rule.marks else ""
    return not name, name, (rule.marker_weight or 0) < 0


def in_order(rules: Sequence[Rule]) -> list[Rule]:
    """One section's rules in their groups, each of which keeps its order. The exceptions come
    after all that they limit, and cues last."""
    mined = sorted(filter(_has_gloss, rules), key=lambda rule: (group_of(rule)[2], group_of(rule)))
    return mined + [rule for rule in rules if not _has_gloss(rule)]


def by_usefulness(book: Book, rules: Sequence[Rule]) -> list[Rule]:
    return [rules[number] for number in usefulness_order(book, rules)]


def usefulness_order(book: Book, rules: Sequence[Rule]) -> list[int]:
    """The places of a book's lines, with the groups of each file and section dealt into one
    another. A type that has twice the rules has twice as many in any top part. Exceptions
    make sense only after the rules that they limit, so they start later."""
    groups = defaultdict[object, dict[tuple[bool, str, bool], list[int]]](lambda: defaultdict(list))
    for number, rule in enumerate(rules if book.is_grouped else ()):
        if _has_gloss(rule):
            groups[rule.file, rule.section][group_of(rule)].append(number)
    order = list(range(len(rules)))
    for section in groups.values():
        ranks = {
            number: (i + 0.5) / len(group) + _EXCEPTIONS_FROM * is_exception
            for (_, _, is_exception), group in section.items()
            for i, number in enumerate(group)
        }
        for place, number in zip(sorted(ranks), sorted(ranks, key=ranks.__getitem__), strict=True):
            order[place] = number
    return order


def rule_lines(rules: Sequence[Rule], lists: Mapping[str, str]) -> Iterator[str]:
    section = OUTERMOST
    rules = [rule for _, run in groupby(rules, lambda r: r.section) for rule in in_order(list(run))]
    for (here, group), members in groupby(
        rules, lambda r: (r.section, _has_gloss(r) and group_of(r))
    ):
        if here != section:
            yield f"\n{(section := here)}:"
        if group:
            untyped = "No relation" if here.layer == RELATIONS else "Any type"
            title = (group[1] or untyped) + ": exceptions" * group[2]
            yield "\n" + _comment(f"==== {title} ".ljust(_WIDTH - 2, "="))
        for rule in members:
            if group:
                yield "\n" + _comment(describe(rule, lists))
            yield spell_line(rule)


def _has_gloss(rule: Rule) -> bool:
    """The published method's rules have a weight for every marker, and run to many thousands."""
    return rule.support is not None and isinstance(rule.weight, float) and rule.layer != JOINT


def _comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(
        printable, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )
