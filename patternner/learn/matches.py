"""Rules together with their matches in a corpus, in the forms that counting and weighing need."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import Firings
from patternner.arrays.bonuses import Bonuses, collected
from patternner.arrays.ragged import Ragged, group, ints
from patternner.arrays.spans import Spans, among
from patternner.kernels.engine import scrambled
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
from patternner.rules.rule import Rule

OVERLAP = 0.85
"""Two rules are near twins if they share this much of all the places where either fires."""


class Places(NamedTuple):
    """Where a rule adds its weight: at some sites of one row, in the order of the text.

    For spans, `spans/sites.py` says what a row is; a marker starts and ends at its gap, and a rule
    with several markers has several Places. For pairs, a row is a relation, and a site starts and
    ends at the pair's number.
    """

    row: int
    start: np.ndarray
    end: np.ndarray

    def between(self, left: int, right: int) -> "Places":
        """Those of the sentences between two edges, with positions counted from the first."""
        part = slice(*self.start.searchsorted(ints([left, right]), "right"))
        start, end = self.start[part], self.end[part]
        return Places(self.row, start - left, end - left) if left else Places(self.row, start, end)

    def is_near_twin(self, places: "Places") -> bool:
        sizes = len(self.start), len(places.start)
        if self.row != places.row or min(sizes) < OVERLAP * max(*sizes, 1):
            return False
        nearest = np.minimum(self.start.searchsorted(places.start), sizes[0] - 1)
        shared = ((self.start[nearest] == places.start) & (self.end[nearest] == places.end)).sum()
        return bool(shared >= OVERLAP * (sum(sizes) - shared))


class Matched(NamedTuple):
    """A rule and all its matches."""

    rule: Rule
    gaps: np.ndarray
    """(matches, markers): where each of the rule's markers falls, in the order of the text."""

    def spans(self, columns: Columns) -> Spans:
        """Those that a rule about whole spans weighs."""
        start, end = self.gaps[self.gaps[:, 0] < self.gaps[:, 1]].T
        states = columns.states_of(self.rule.marks[0].marker)
        return Spans.joined([Spans(start, end, np.full_like(start, state)) for state in states])

    def rule_with_counts(self, corpus: TrainingSet) -> Rule:
        """The rule with its support and its confidence."""
        support = int(is_right(*self, corpus.columns, corpus.gold, corpus.spans).sum())
        return self.rule._replace(support=support, confidence=support / max(len(self.gaps), 1))


class GapFirings(NamedTuple):
    """The gaps at which some rules add their weights. Each marker of each rule has a slot."""

    firings: Firings
    rule: np.ndarray
    column: np.ndarray
    """For each slot, its rule and its marker's column."""

    @classmethod
    def of(cls, rules: Sequence[Matched], columns: Columns) -> "GapFirings":
        """Rules about whole spans have no slot, nor has a marker whose type the corpus lacks."""
        numbers, marker_columns, gaps = [], [], []
        for number, matched in enumerate(rules):
            if matched.rule.whole:
                continue
            for at, (_, marker) in zip(matched.gaps.T, matched.rule.marks, strict=True):
                for column in columns.known(marker):
                    numbers.append(number)
                    marker_columns.append(column)
                    gaps.append(at)
        slot = np.repeat(np.arange(len(gaps)), ints(list(map(len, gaps))))
        firings = Firings(ints(np.concatenate([ints([]), *gaps])), ints(slot))
        return cls(firings, ints(numbers), ints(marker_columns))

    def fingerprints(self, count: int) -> np.ndarray:
        """For each of `count` rules, a hash of the gaps at which it puts each marker."""
        (gap, slot), hashes = self.firings, np.zeros(count, np.int64)
        np.add.at(hashes, self.rule[slot], scrambled(gap) * marker_factors(self.column)[slot])
        return hashes

    def novelty(self, rank: np.ndarray) -> np.ndarray:
        """For each rule, from 0 to 1: how little of its work is done by rules of a lower rank."""
        gap, slot = self.firings
        rule = self.rule[slot]
        places = gap.astype(np.int64) * (self.column.max(initial=0) + 1) + self.column[slot]
        order = np.lexsort((rank[rule], places))
        earlier = np.arange(len(order)) - np.searchsorted(places[order], places[order])
        total = np.bincount(rule[order], 1 / (1 + earlier), len(rank))
        return total / np.maximum(np.bincount(rule, minlength=len(rank)), 1)


def marker_factors(columns: np.ndarray) -> np.ndarray:
    """What the hash of a gap is multiplied by, for the marker of each column."""
    return scrambled(~columns) | 1


def is_right(
    rule: Rule, gaps: np.ndarray, columns: Columns, gold: np.ndarray, spans: Spans
) -> np.ndarray:
    """Whether the corpus has what a rule marks, for each match in `gaps`. `gold` has the columns
    of the corpus's `spans` at each gap."""
    right = np.ones(len(gaps), np.bool_)
    for at, (_, marker) in zip(gaps.T, rule.marks, strict=True):
        right &= np.isin(gold[at], columns.known(marker)).any(axis=1)
    if rule.whole:
        right &= among(Spans(gaps[:, 0], gaps[:, 1], np.zeros(len(gaps), np.int32)), spans.typed(0))
    return right


def by_rule(rules: Sequence[Rule], firings: Firings) -> Iterator[Matched]:
    """Sort the matcher's `firings` by rule. They have a slot for each marker of each, in order."""
    owner = np.repeat(np.arange(len(rules)), [len(rule.marks) for rule in rules])
    rows = group(owner[firings.slot], firings.gap, len(rules))
    for number, rule in enumerate(rules):
        gaps = rows.row(number).reshape(-1, max(len(rule.marks), 1))  # a joint line has no marker
        yield Matched(rule, gaps[np.argsort(gaps[:, 0], kind="stable")])


def on_spans(rules: Sequence[Matched], corpus: TrainingSet) -> tuple[Bonuses, Ragged, np.ndarray]:
    """The spans that rules about whole spans match, the rules of each, and whether it is gold."""
    spans = {
        i: matched.spans(corpus.columns) for i, matched in enumerate(rules) if matched.rule.whole
    }
    owner = np.repeat(ints(list(spans)), ints([len(of_rule.start) for of_rule in spans.values()]))
    bonuses, into = collected(*Spans.joined(list(spans.values())), np.zeros(len(owner)))
    is_gold = among(Spans(*bonuses[:3]), corpus.spans)
    return bonuses, group(into, owner, len(is_gold)), is_gold
