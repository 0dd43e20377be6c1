"""The forms that a rule of the short book can take, and the tests that fill them in."""

from collections.abc import Sequence, Set
from typing import Literal, NamedTuple

from patternner.kernels.rule_forms import (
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
    kind: int = WHOLE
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
    form: RuleForm
    state: int
    tests: tuple[tuple[int, int], ...] = ()
    """Slots with a test for each, in order."""
    body: int = -1
    """The test that is repeated, or that of the entry's words."""

    @property
    def size(self) -> int:
        return len(self.tests) + (self.body >= 0)

    @property
    def length(self) -> int:
        """In steps."""
        return len({slot for slot, _ in self.filled}) + (self.body >= 0)

    @property
    def filled(self) -> list[tuple[int, int]]:
        """Its tests, with TOKEN wherever the pattern steps over a token."""
        tested, needed = {slot for slot, _ in self.tests}, list(self.form.slots)
        needed += [BEFORE] * (BEFORE_LAST in tested) + [AFTER] * (AFTER_NEXT in tested)
        return sorted([*self.tests, *((slot, TOKEN) for slot in needed if slot not in tested)])

    @property
    def is_complete(self) -> bool:
        """Whether it says something of a span's first and last words."""
        return not {(FIRST, TOKEN), (LAST, TOKEN)}.intersection(self.filled)

    def row(self, states: int) -> int:
        """That of the sites which it weighs."""
        return self.form.kind * states + self.state

    def with_test(self, slot: int, test: int) -> "Candidate":
        return self._replace(tests=tuple(sorted((*self.tests, (slot, test)))))

    def rule(self, items: Sequence[Item], types: Sequence[str], words: Set[str]) -> Rule:
        """`items` are those of the tests, and `words` names the lists of single words."""

        def plain(item: Item) -> Pattern:
            return item.value if item.kind == "condition" else item

        def alone(test: int) -> Pattern:
            kind, value = item = items[test]
            is_word = kind == "list" and without_part(value) in words
            return Whole(kind, without_part(value)) if is_word else plain(item)

        def steps(*slots: int) -> list[Pattern]:
            found: list[Pattern] = []
            for slot in slots:
                tests = [test for place, test in self.filled if place == slot]
                if tests in ([TOKEN], [EDGE]):
                    found.append(ANY if tests == [TOKEN] else START if slot < FIRST else END)
                elif len(tests) == 1:
                    found.append(alone(tests[0]))
                elif tests:
                    found.append(
                        Both(tuple(sorted((plain(items[test]) for test in tests), key=str)))
                    )
            return found

        body: list[Pattern] = []
        if self.form.is_entry:
            body = [Whole(items[self.body].kind, without_part(items[self.body].value))]
        elif self.form.least:
            body = [*[alone(self.body)] * (self.form.least - 1), Repeat(alone(self.body))]
        before, after = steps(BEFORE_LAST, BEFORE), steps(AFTER, AFTER_NEXT)
        inside, name = [*steps(FIRST, SECOND), *body, *steps(LAST)], ["", *types][self.state]
        kind = MARKER_KINDS[OPEN if inside else self.form.kind]
        marks = [Mark(len(before), Marker(kind, name))]
        marks += [Mark(len(before + inside), Marker("close", name))] * bool(inside)
        return Rule((*before, *inside, *after), tuple(marks), whole=bool(inside))
