"""Find where each marker of each rule fires.

A compiled book sums its rules' weights. Concordances, explanations and verdicts need the rules
kept apart.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import Automaton, Firings, Slots, index, match
from patternner.arrays.items import Items
from patternner.arrays.ragged import ints
from patternner.errors import InputError, PatternnerError
from patternner.rules.conditions import Conditions
from patternner.rules.graph import GraphBuilder
from patternner.rules.rule import Mark, Rule
from patternner.text.vocabulary import Vocabulary


class SlotMatcher(NamedTuple):
    """A Locator as plain data."""

    automaton: Automaton
    matched: np.ndarray
    """For each of the automaton's slots, the one that it stands for."""
    intercepts: np.ndarray

    def fire(self, items: Items) -> Firings:
        """The slots of one match stand together. An intercept fires at every gap."""
        gap, slot = match(self.automaton, items)
        real = (gap > 0) & (gap < len(items.words))
        every_gap = np.arange(1, len(items.words))
        return Firings(
            ints(np.append(gap[real], np.repeat(every_gap, len(self.intercepts)))),
            ints(np.append(self.matched[slot[real]], np.tile(self.intercepts, len(every_gap)))),
        )


class Locator:
    """Matches some rules. Each marker of each rule has a slot, and they are numbered in order."""

    def __init__(self, rules: Sequence[Rule], vocabulary: Vocabulary | None = None) -> None:
        """A `vocabulary` that is given must already have all that the rules test."""
        self.rules = rules
        self.vocabulary = Vocabulary() if vocabulary is None else vocabulary
        self.rule = ints(np.repeat(np.arange(len(rules)), [len(rule.marks) for rule in rules]))
        self.marks: list[Mark] = [mark for rule in rules for mark in rule.marks]
        conditions = Conditions(self.vocabulary)
        graph = GraphBuilder(conditions.number)
        number, patterns = cache(graph.add), []
        self.steps = [conditions.with_words(rule.steps) for rule in rules]
        for rule, steps in zip(rules, self.steps, strict=True):
            try:
                patterns.append(number(steps) if steps else -1)
            except PatternnerError as error:
                raise InputError(str(error), rule.file, rule.line) from None
        self.vocabulary.close()
        pattern, step = ints(patterns)[self.rule], ints([mark.step for mark in self.marks])
        matched, intercepts = ints(np.flatnonzero(pattern >= 0)), np.flatnonzero(pattern < 0)
        slots = Slots(pattern[matched], step[matched])
        automaton = index(graph.graph(), slots, len(self.vocabulary), conditions.clauses())
        self.matcher = SlotMatcher(automaton, matched, intercepts)

    def fire(self, items: Items) -> Firings:
        return self.matcher.fire(items)
