"""The order and layout of a book's rules: in files by type, in listings by usefulness.

A file reads like a hand-written grammar, with each rule under its gloss in plain words.
"""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from patternner.book.contents import Book
from patternner.rules.describe import describe
from patternner.rules.rule import OUTERMOST, Rule
from patternner.rules.spell import spell_line

_WIDTH = 100
_EXCEPTION_DELAY = 0.1
"""Exceptions make sense only after the rules that they limit, so they start later in a listing."""


class _RuleGroup(NamedTuple):
    """The rules under one title of a file. Groups sort in the order in which they are written."""

    is_exception: bool
    is_untyped: bool
    type: str

    @classmethod
    def of(cls, rule: Rule) -> "_RuleGroup | None":
        """None for a line that stands under no title and has no gloss: a cue, a joint line, or one
        of the published method's thousands of rules, which have a weight for every marker."""
        if rule.support is None or not isinstance(rule.weight, float) or rule.is_joint:
            return None
        name = rule.marks[0].marker.type if rule.marks else ""
        return cls(rule.weight < 0, not name, name)


def in_order(rules: Sequence[Rule]) -> list[Rule]:
    """One section's rules in their groups, each of which keeps its order. The exceptions come
    after all that they limit, and cues last."""
    groups = [(_RuleGroup.of(rule), rule) for rule in rules]
    grouped = sorted((pair for pair in groups if pair[0]), key=itemgetter(0))
    return [rule for _, rule in grouped] + [rule for group, rule in groups if not group]


def by_usefulness(book: Book, rules: Sequence[Rule]) -> list[Rule]:
    return [rules[number] for number in usefulness_order(book, rules)]


def usefulness_order(book: Book, rules: Sequence[Rule]) -> list[int]:
    """The indexes of a book's lines, the most useful first.

    Within each file and section, the groups are interleaved in proportion: a type with twice the
    rules has twice as many in any top part. Lines outside the groups keep their places.
    """
    sections = defaultdict[object, dict[_RuleGroup, list[int]]](lambda: defaultdict(list))
    for number, rule in enumerate(rules if book.is_grouped else ()):
        if group := _RuleGroup.of(rule):
            sections[rule.file, rule.section][group].append(number)
    order = list(range(len(rules)))
    for groups in sections.values():
        ranks = {
            number: (i + 0.5) / len(numbers) + _EXCEPTION_DELAY * group.is_exception
            for group, numbers in groups.items()
            for i, number in enumerate(numbers)
        }
        for place, number in zip(sorted(ranks), sorted(ranks, key=ranks.__getitem__), strict=True):
            order[place] = number
    return order


def rule_lines(rules: Sequence[Rule], lists: Mapping[str, str]) -> Iterator[str]:
    """The lines of a rule file, with its headings, titles and glosses."""
    previous = OUTERMOST
    for section, in_section in groupby(rules, lambda rule: rule.section):
        if section != previous:
            yield f"\n{section}:"
        previous = section
        for group, members in groupby(in_order(list(in_section)), _RuleGroup.of):
            if not group:
                yield from map(spell_line, members)
                continue
            title = group.type or (
                f"No {section.spec.noun}" if section.spec.is_link else "Any type"
            )
            if group.is_exception:
                title += ": exceptions"
            yield "\n" + _comment(f"==== {title} ".ljust(_WIDTH - 2, "="))
            for rule in members:
                yield "\n" + _comment(describe(rule, lists))
                yield spell_line(rule)


def _comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(
        printable, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )
