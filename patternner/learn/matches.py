"""Rules beside their matches in a corpus, in the forms that counting and weighing need."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses, collected
from patternner.kernels.decode import Spans
from patternner.kernels.match import Firings
from patternner.kernels.ragged import Ragged, group, ints
from patternner.kernels.spans import among
from patternner.learn.firings import GapFirings
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
from patternner.rules.rule import Rule


class Matched(NamedTuple):
    rule: Rule
    gaps: np.ndarray
    """(matches, markers): where each of the rule's markers falls, in the order of the text."""

    def spans(self, columns: Columns) -> Spans:
        """Those that a rule about whole spans weighs."""
        start, end = self.gaps[self.gaps[:, 0] < self.gaps[:, 1]].T
        states = columns.states_of(self.rule.marks[0].marker)
        return Spans.joined([Spans(start, end, np.full_like(start, state)) for state in states])


def counted(matched: Matched, corpus: TrainingSet) -> Rule:
    """With its support and its confidence."""
    support = int(is_right(*matched, corpus.columns, corpus.gold, corpus.spans).sum())
    return matched.rule._replace(support=support, confidence=support / max(len(matched.gaps), 1))


def is_right(
    rule: Rule, gaps: np.ndarray, columns: Columns, gold: np.ndarray, spans: Spans
) -> np.ndarray:
    """For each row of `gaps`. `gold` has the columns of the `spans` at each gap."""
    right = np.ones(len(gaps), np.bool_)
    for at, (_, marker) in zip(gaps.T, rule.marks, strict=True):
        right &= np.isin(gold[at], columns.known(marker)).any(axis=1)
    if rule.whole:
        right &= among(Spans(gaps[:, 0], gaps[:, 1], np.zeros(len(gaps), np.int32)), spans.typed(0))
    return right


def by_rule(rules: Sequence[Rule], firings: Firings) -> Iterator[Matched]:
    """The `firings` have a slot for each marker of each rule, in order."""
    owner = np.repeat(np.arange(len(rules)), [len(rule.marks) for rule in rules])
    rows = group(owner[firings.slot], firings.gap, len(rules))
    for number, rule in enumerate(rules):
        gaps = rows.row(number).reshape(-1, max(len(rule.marks), 1))  # a joint line has no marker
        yield Matched(rule, gaps[np.argsort(gaps[:, 0], kind="stable")])


def at_gaps(rules: Sequence[Matched], columns: Columns) -> GapFirings:
    """The weights that fall on gaps. A marker of a type that the corpus lacks has none."""
    slots = [
        (number, column, at)
        for number, (rule, gaps) in enumerate(rules)
        for at, (_, marker) in zip(gaps.T, rule.marks, strict=True)
        for column in (() if rule.whole else columns.known(marker))
    ]
    gaps = np.concatenate([ints([]), *(at for *_, at in slots)])
    slot = np.repeat(np.arange(len(slots)), ints([len(at) for *_, at in slots]))
    number, column = (ints([each[i] for each in slots]) for i in range(2))
    return GapFirings(Firings(ints(gaps), ints(slot)), number, column)


def on_spans(rules: Sequence[Matched], corpus: TrainingSet) -> tuple[Bonuses, Ragged, np.ndarray]:
    """The spans that weights fall on, the rules of each, and whether the corpus has it."""
    spans = {i: each.spans(corpus.columns) for i, each in enumerate(rules) if each.rule.whole}
    owner = np.repeat(ints(list(spans)), ints([len(each.start) for each in spans.values()]))
    bonuses, into = collected(*Spans.joined(list(spans.values())), np.zeros(len(owner)))
    is_gold = among(Spans(*bonuses[:3]), corpus.spans)
    return bonuses, group(into, owner, len(is_gold)), is_gold
