"""Candidate rules for spans: the forms that one can take, and the tests that fill a form in.

A form has slots, which are the tokens that a rule can test: up to three in the span, and two at
each side. `kernels/rule_forms.py` numbers them.
"""

from collections.abc import Iterator, Sequence, Set
from typing import Literal, NamedTuple

from patternner.kernels.mining import (
    AFTER,
    AFTER_NEXT,
    BEFORE,
    BEFORE_LAST,
    CLOSE,
    EDGE,
    FIRST,
    INSIDE,
    LAST,
    OPEN,
    SECOND,
    TOKEN,
    WHOLE,
)
from patternner.rules.rule import Both, Mark, Marker, Pattern, Repeat, Rule, Whole
from patternner.text.vocabulary import ANY, END, START, Item, without_part

MARKER_KINDS: tuple[Literal["inside", "open", "close"], ...] = ("inside", "open", "close")


class RuleForm(NamedTuple):
    """The shape of a rule, before any test."""

    kind: int = WHOLE
    """Which marker it weighs, or WHOLE for a span."""
    slots: tuple[int, ...] = ()
    """Those inside the span."""
    least: int = 0
    """How often the repeated test must hold at least. It stands after FIRST and before LAST."""
    is_entry: bool = False
    """Whether the span is an entry of a list, or an entity of a grammar."""

    @property
    def open_slots(self) -> tuple[int, ...]:
        return BEFORE_LAST, BEFORE, *self.slots, AFTER, AFTER_NEXT


OPENS, CLOSES, GOES_ON = MARKERS = RuleForm(OPEN), RuleForm(CLOSE), RuleForm(INSIDE)
FIXED = (
    RuleForm(WHOLE, (FIRST,)),
    RuleForm(WHOLE, (FIRST, LAST)),
    RuleForm(WHOLE, (FIRST, SECOND, LAST)),
)
RUNS = (
    RuleForm(WHOLE, (), 1),
    RuleForm(WHOLE, (), 2),
    RuleForm(WHOLE, (FIRST,), 1),
    RuleForm(WHOLE, (LAST,), 1),
)
ENTRY = RuleForm(is_entry=True)


class Candidate(NamedTuple):
    """A rule for one type, which is its state, with numbers for its tests."""

    form: RuleForm
    state: int
    tests: tuple[tuple[int, int], ...] = ()
    """Slots with a test for each, in order."""
    body: int = -1
    """The test that is repeated, or that of the entry's words."""

    @property
    def size(self) -> int:
        """How many tests it has."""
        return len(self.tests) + (self.body >= 0)

    @property
    def length(self) -> int:
        """How many steps its pattern has, as `--max-length` counts them."""
        return len({slot for slot, _ in self.filled}) + (self.body >= 0)

    @property
    def filled(self) -> list[tuple[int, int]]:
        """Its tests, with TOKEN wherever the pattern steps over a token."""
        tested, needed = {slot for slot, _ in self.tests}, list(self.form.slots)
        if BEFORE_LAST in tested:
            needed.append(BEFORE)
        if AFTER_NEXT in tested:
            needed.append(AFTER)
        return sorted([*self.tests, *((slot, TOKEN) for slot in needed if slot not in tested)])

    @property
    def is_complete(self) -> bool:
        """Whether it says something of a span's first and last words."""
        return not {(FIRST, TOKEN), (LAST, TOKEN)}.intersection(self.filled)

    def row(self, states: int) -> int:
        """The row of the sites that it weighs."""
        return self.form.kind * states + self.state

    def with_test(self, slot: int, test: int) -> "Candidate":
        return self._replace(tests=tuple(sorted((*self.tests, (slot, test)))))

    def rule(self, items: Sequence[Item], types: Sequence[str], words: Set[str]) -> Rule:
        """The candidate in the rule language. `items` are those of the tests, `types` those of
        the states, and `words` the names of the lists of single words."""

        def plain(test: int) -> Pattern:
            return items[test].value if items[test].kind == "condition" else items[test]

        def alone(test: int) -> Pattern:
            kind, value = items[test]
            is_word = kind == "list" and without_part(value) in words
            return Whole(kind, without_part(value)) if is_word else plain(test)

        def steps(*slots: int) -> Iterator[Pattern]:
            for slot in slots:
                tests = [test for place, test in self.filled if place == slot]
                if tests == [TOKEN]:
                    yield ANY
                elif tests == [EDGE]:
                    yield START if slot < FIRST else END
                elif len(tests) == 1:
                    yield alone(tests[0])
                elif tests:
                    yield Both(tuple(sorted(map(plain, tests), key=str)))

        body: list[Pattern] = []
        if self.form.is_entry:
            body = [Whole(items[self.body].kind, without_part(items[self.body].value))]
        elif self.form.least:
            body = [*[alone(self.body)] * (self.form.least - 1), Repeat(alone(self.body))]
        before = list(steps(BEFORE_LAST, BEFORE))
        inside = [*steps(FIRST, SECOND), *body, *steps(LAST)]
        pattern, name = (*before, *inside, *steps(AFTER, AFTER_NEXT)), types[self.state]
        if not inside:
            return Rule(pattern, (Mark(len(before), Marker(MARKER_KINDS[self.form.kind], name)),))
        opening = Mark(len(before), Marker("open", name))
        closing = Mark(len(before + inside), Marker("close", name))
        return Rule(pattern, (opening, closing), whole=True)
