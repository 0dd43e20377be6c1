"""An index from the markers at a gap to the lines of a book that score them.

A compiled book keeps only the sums of its lines' weights, so the lines are matched again here.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import by_sentence
from patternner.arrays.items import Items
from patternner.arrays.ragged import Ragged, group, ints
from patternner.explain.explanation import Reason
from patternner.rules.columns import Links
from patternner.rules.compile import Level, weights_of
from patternner.rules.locate import Locator
from patternner.rules.rule import GapClass


class StateSpan(NamedTuple):
    """A span as the decoder has it: two positions, and the state that stands for its type."""

    start: int
    end: int
    state: int


class SentenceReasons(NamedTuple):
    """The numbers of the reasons that hold in one sentence."""

    by_cell: Ragged
    """A row for each column of scores at each gap."""
    by_span: dict[StateSpan, list[int]]
    """Those of the rules about whole spans."""


class ReasonIndex:
    """Every weight of one section as a `Reason`, numbered from the greatest down."""

    def __init__(self, locator: Locator, level: Level, types: Sequence[str]) -> None:
        """`types` are the level's, as they are output."""
        self._locator, self.level, self.types = locator, level, types
        reasons, cells, slot_count = list[Reason](), list[tuple[int, int]](), 0
        # Two markers before one step fire together, so the first one's slot stands for both.
        for rule in locator.rules:
            steps = [mark.step for mark in rule.marks]
            for step, column, weight in weights_of(rule, level.columns):
                reasons.append(Reason(rule, weight))
                cells.append((slot_count + steps.index(step), column))
            slot_count += len(steps)
        order = np.argsort([-reason.weight for reason in reasons], kind="stable")
        self._reasons = [reasons[i] for i in order.tolist()]
        slot, self._column = ints(ints(cells).reshape(-1, 2)[order].T)
        is_whole = np.array([reason.rule.whole for reason in self._reasons], np.bool_)
        self._of_gaps = group(slot[~is_whole], np.flatnonzero(~is_whole), slot_count)
        self._of_spans = group(slot[is_whole], np.flatnonzero(is_whole), slot_count)

    def match(self, sentence: Items) -> SentenceReasons:
        firings, width = self._locator.fire(sentence), len(self.level.columns)
        if isinstance(self.level.columns, Links):  # a line counts once for a pair
            firings = by_sentence(firings, sentence.edges, len(self._locator.marks))
        gap, slot = firings
        by_span: dict[StateSpan, list[int]] = {}
        for i in np.flatnonzero(self._of_spans.lengths[slot]).tolist():
            for number in self._of_spans.row(slot[i]).tolist():
                # The firing after a span's opening is its closing.
                span = StateSpan(int(gap[i]), int(gap[i + 1]), int(self._column[number]))
                by_span.setdefault(span, []).append(number)
        gap_count = len(sentence.words) + 1
        of_firings = self._of_gaps.take(slot)
        cells = np.repeat(gap, of_firings.lengths) * width + self._column[of_firings.values]
        by_cell = group(cells, of_firings.values, gap_count * width)
        return SentenceReasons(by_cell, by_span)

    def at_gap(
        self, matched: SentenceReasons, gap: int, markers: GapClass, opened: StateSpan | None = None
    ) -> list[Reason]:
        """What is added to some markers at a gap, and to the span that they open, the strongest for
        them first."""
        columns = self.level.columns
        numbers = list(matched.by_span.get(opened, ())) if opened else []
        for column in columns.scored(markers):
            numbers += matched.by_cell.row(gap * len(columns) + column).tolist()
        return list(map(self._reasons.__getitem__, sorted(numbers)))
