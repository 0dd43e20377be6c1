"""Which lines of a book gave a gap its scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.explain.explanation import Reason
from patternner.kernels.cells import group_by_cell
from patternner.kernels.items import Items
from patternner.kernels.links import by_sentence
from patternner.kernels.ragged import Ragged, group, ints
from patternner.rules.columns import Links
from patternner.rules.compile import Level, weights_of
from patternner.rules.locate import Locator
from patternner.rules.rule import GapClass


class Fired(NamedTuple):
    """The numbers of the reasons that hold in one sentence."""

    by_cell: Ragged
    """A row for each column at each gap."""
    by_span: dict[tuple[int, int, int], list[int]]


class Lines:
    """The weighted lines of one section."""

    def __init__(self, locator: Locator, level: Level, types: Sequence[str]) -> None:
        """`types` are the level's, as they are output."""
        self._locator, self.level, self.types = locator, level, types
        reasons, cells, first = list[Reason](), list[tuple[int, int]](), 0
        # Two markers before one step fire together, so the first one's slot stands for both.
        for rule in locator.rules:
            steps = [mark.step for mark in rule.marks]
            for step, column, weight in weights_of(rule, level.columns):
                reasons.append(Reason(rule, weight))
                cells.append((first + steps.index(step), column))
            first += len(steps)
        order = np.argsort([-reason.weight for reason in reasons], kind="stable")
        self._reasons = [reasons[i] for i in order.tolist()]
        slot, self._column = ints(ints(cells).reshape(-1, 2)[order].T)
        is_whole = np.array([reason.rule.whole for reason in self._reasons], np.bool_)
        self._by_slot = group(slot[~is_whole], np.flatnonzero(~is_whole), first)
        self._of_spans = group(slot[is_whole], np.flatnonzero(is_whole), first)

    def fired(self, sentence: Items) -> Fired:
        firings, width = self._locator.fire(sentence), len(self.level.columns)
        if isinstance(self.level.columns, Links):
            firings = by_sentence(firings, sentence.edges, len(self._locator.marks))
        (gap, slot), by_span = firings, dict[tuple[int, int, int], list[int]]()
        for i in np.flatnonzero(self._of_spans.lengths[slot]).tolist():
            for number in self._of_spans.row(slot[i]).tolist():
                span = int(gap[i]), int(gap[i + 1]), int(self._column[number])
                by_span.setdefault(span, []).append(number)
        by_cell = group_by_cell(
            *firings, *self._by_slot, self._column, width, len(sentence.words) + 1
        )
        return Fired(by_cell, by_span)

    def reasons(
        self, fired: Fired, gap: int, markers: GapClass, opened: tuple[int, int, int] | None = None
    ) -> list[Reason]:
        """What is added to some markers at a gap, and to the span that they open, the strongest for
        them first."""
        columns, numbers = self.level.columns, [*fired.by_span.get(opened, ())] if opened else []
        for column in columns.scored(markers):
            numbers += fired.by_cell.row(gap * len(columns) + column).tolist()
        return list(map(self._reasons.__getitem__, sorted(numbers)))
