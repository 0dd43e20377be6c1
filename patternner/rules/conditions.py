"""Number the tests of one token. One that combines items becomes an item of its own."""

from collections import Counter
from dataclasses import replace
from itertools import chain, product
from math import prod

import numpy as np

from patternner.errors import PatternnerError
from patternner.kernels.items import ANY, Clauses
from patternner.kernels.ragged import from_rows, group, ints
from patternner.rules.rule import Both, Choice, Not, Pattern, Repeat, Whole, one_word
from patternner.text.simplified import simplify
from patternner.text.vocabulary import Item, Vocabulary

MOST_CLAUSES = 10_000


class Conditions:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._numbers: dict[Pattern, int] = {}
        self._clauses: list[tuple[tuple[int, ...], int]] = []

    def number(self, test: Pattern) -> int:
        if (number := self._numbers.get(test)) is None:
            if isinstance(test, Item) and not _is_traditional_trigger(test):
                if isinstance(test.value, Item):
                    self._vocabulary.add(test.value)
                number = self._vocabulary.add(test)
            else:
                number = self._vocabulary.add(Item("condition", test))
                self._clauses += [(literals, number) for literals in self._ways(test, holds=True)]
            self._numbers[test] = number
        return number

    def with_words(self, steps: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
        """An entry of a list of single words is a test of one token, which matches faster."""
        if not (names := self._vocabulary.lists_of_words):
            return steps

        def simple(step: Pattern) -> Pattern:
            if isinstance(step, Repeat):
                return replace(step, pattern=simple(step.pattern))
            is_word = isinstance(step, Whole) and step.kind == "list" and step.name in names
            return one_word(step) if is_word else step

        return tuple(map(simple, steps))

    def clauses(self) -> Clauses:
        literals = [literals for literals, _ in self._clauses]
        # A clause waits for its rarest item, since thousands may share one such as ARG1.
        uses = Counter(chain.from_iterable(literals))
        triggers = [
            min((item for item in one if item > ANY), key=uses.__getitem__, default=ANY)
            for one in literals
        ]
        by_trigger = group(ints(triggers), np.arange(len(triggers)), len(self._vocabulary))
        return Clauses(by_trigger, from_rows(literals), ints([item for _, item in self._clauses]))

    def _ways(self, test: Pattern, *, holds: bool) -> list[tuple[int, ...]]:
        """The sets of literals under which a test holds, or fails."""
        match test:
            case Not(inner):
                return self._ways(inner, holds=not holds)
            case Both(tests):
                parts, need_all = list(tests), holds
            case Choice(options):
                parts, need_all = [option[0] for option in options], not holds
            case Item(kind, value) if _is_traditional_trigger(test):
                one, other = map(self._vocabulary.add, (test, Item(kind, simplify(value))))
                return [(one,), (other,)] if holds else [(~one, ~other)]
            case _:
                return [(self.number(test) if holds else ~self.number(test),)]
        ways = [self._ways(part, holds=holds) for part in parts]
        if not need_all:
            return [way for own in ways for way in own]
        if prod(map(len, ways)) > MOST_CLAUSES:
            raise PatternnerError("this test combines too many choices. Put them in a word list.")
        return [tuple(item for way in chosen for item in way) for chosen in product(*ways)]


def _is_traditional_trigger(item: Item) -> bool:
    """A trigger has one item, which in Chinese is simplified. A word has one for each spelling."""
    return item.kind == "trigger" and simplify(item.value) != item.value
