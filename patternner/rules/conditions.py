"""Give each test of one token a number.

A test with `&`, `!` or `|` becomes an item of its own, with clauses that say which other items
give it. The automaton then only ever tests single items.
"""

from collections import Counter
from dataclasses import replace
from itertools import chain, product
from math import prod
from typing import TypeGuard

import numpy as np

from patternner.arrays.automaton import Clauses
from patternner.arrays.ragged import from_rows, group, ints
from patternner.errors import PatternnerError
from patternner.kernels.engine import ANY
from patternner.rules.rule import Both, Choice, Not, Pattern, Repeat, Whole, one_word
from patternner.text.simplified import simplify
from patternner.text.vocabulary import Item, Vocabulary

MOST_CLAUSES = 10_000


class Conditions:
    """The tests of some rules, numbered in a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._numbers: dict[Pattern, int] = {}
        self._clauses: list[tuple[tuple[int, ...], int]] = []

    def number(self, test: Pattern) -> int:
        if (number := self._numbers.get(test)) is None:
            if is_plain_item(test):
                if isinstance(test.value, Item):
                    self._vocabulary.add(test.value)
                number = self._vocabulary.add(test)
            else:
                number = self._vocabulary.add(Item("condition", test))
                self._clauses += [(literals, number) for literals in self._ways(test, holds=True)]
            self._numbers[test] = number
        return number

    def with_words(self, steps: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
        """The steps, with each list of single words as a test of one token, which is faster."""
        if not (names := self._vocabulary.lists_of_words):
            return steps

        def as_word(step: Pattern) -> Pattern:
            if isinstance(step, Repeat):
                return replace(step, pattern=as_word(step.pattern))
            is_word = isinstance(step, Whole) and step.kind == "list" and step.name in names
            return one_word(step) if is_word else step

        return tuple(map(as_word, steps))

    def clauses(self) -> Clauses:
        literals = [literals for literals, _ in self._clauses]
        # A clause waits for its rarest item, since thousands may share one such as ARG1.
        uses = Counter(chain.from_iterable(literals))
        triggers = [
            min((item for item in clause if item > ANY), key=uses.__getitem__, default=ANY)
            for clause in literals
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
                written, simple = map(self._vocabulary.add, (test, Item(kind, simplify(value))))
                return [(written,), (simple,)] if holds else [(~written, ~simple)]
            case _:
                return [(self.number(test) if holds else ~self.number(test),)]
        ways = [self._ways(part, holds=holds) for part in parts]
        if not need_all:
            return list(chain.from_iterable(ways))
        if prod(map(len, ways)) > MOST_CLAUSES:
            raise PatternnerError("this test combines too many choices. Put them in a word list.")
        return [tuple(item for way in chosen for item in way) for chosen in product(*ways)]


def is_plain_item(test: Pattern) -> TypeGuard[Item]:
    """Whether a test needs no clause."""
    return isinstance(test, Item) and not _is_traditional_trigger(test)


def _is_traditional_trigger(item: Item) -> bool:
    """A trigger has one item, which in Chinese is simplified. A word has one for each spelling."""
    return item.kind == "trigger" and simplify(item.value) != item.value
