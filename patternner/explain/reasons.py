"""An index from the markers at a gap to the lines of a book that score them.

A compiled book keeps only the sums of its lines' weights, so the lines are matched again here.
"""

from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np

from patternner.arrays.automaton import by_sentence
from patternner.arrays.items import Items
from patternner.arrays.nesting import Interior
from patternner.arrays.ragged import Ragged, group, ints, ranges
from patternner.arrays.spans import Spans
from patternner.explain.explanation import Reason
from patternner.rules.columns import Links
from patternner.rules.compile import Level, weights_of
from patternner.rules.locate import Locator
from patternner.rules.rule import OUTSIDE, Mark, Rule


def sentences_at(edges: np.ndarray, gaps: np.ndarray) -> tuple[Interior, np.ndarray]:
    """A copy of the sentence of each gap, and how far each copy's positions have moved."""
    after = edges.searchsorted(gaps)
    copies = Interior.of(Spans(edges[after - 1] + 1, edges[after], ints(after)))
    return copies, copies.edges[1:] - edges[after]


class ReasonIndex:
    """Every weight of one section as a `Reason`, numbered from the greatest down."""

    def __init__(self, locator: Locator, level: Level, types: Sequence[str]) -> None:
        """`types` are the level's, as they are output."""
        self._locator, self.level, self.types = locator, level, types
        reasons, cells, slot_count = list[Reason](), list[tuple[int, int, int]](), 0
        # Two markers before one step fire together, so the first one's slot stands for both.
        for rule in locator.rules:
            steps = [mark.step for mark in rule.marks]
            for step, column, weight in weights_of(rule, level.columns):
                reasons.append(Reason(rule, weight, step))
                cells.append((slot_count + steps.index(step), column, rule.whole))
            slot_count += len(steps)
        order = np.argsort([-reason.weight for reason in reasons], kind="stable")
        self._reasons = np.fromiter(reasons, object, len(reasons))[order]
        slot, column, is_whole = ints(cells).reshape(-1, 3)[order].T
        self._by_slot = group(slot, np.arange(len(slot)), slot_count)
        # A rule about whole spans adds to a state. Those are numbered after the columns.
        self._column = ints(column + is_whole * len(level.columns))
        self._by_steps: dict[int, Locator] = {}

    def at_gaps(self, items: Items, opened: Spans, columns: Ragged) -> list[list[Reason]]:
        """What is added to some columns at each of some gaps, and to the span that opens there,
        the strongest for them first. `opened` starts at the gaps; its state is 0 for no span."""
        gaps, row_of = np.unique(opened.start, return_inverse=True)
        width = len(self.level.columns)
        stride, rows = width + len(self.types) + 1, np.arange(len(row_of))
        gap, number, closing = self._fired(items, ints(gaps))
        by_cell = group(
            gap * stride + self._column[number], np.arange(len(gap)), len(gaps) * stride
        )
        asking = np.append(columns.row_numbers(), rows)
        hits = by_cell.take(
            row_of[asking] * stride + np.append(columns.values, width + opened.state)
        )
        row, number = asking[hits.row_numbers()], number[hits.values]
        counts = (self._column[number] < width) | (closing[hits.values] == opened.end[row])
        row, number = np.divmod(
            np.sort(row[counts] * len(self._reasons) + number[counts]), len(self._reasons) or 1
        )
        reasons, bounds = self._reasons[number].tolist(), row.searchsorted(np.arange(len(rows) + 1))
        return [reasons[first:past] for first, past in pairwise(bounds.tolist())]

    def match(self, reason: Reason, steps: Set[int], items: Items, gap: int) -> dict[int, int]:
        """In the match that gives a reason at a gap, the gap before each of some steps."""
        rule, _, marked = reason
        numbers = sorted(steps if rule.spec.is_link else {*steps, marked})
        if id(reason) not in self._by_steps:
            marks = tuple(Mark(step, OUTSIDE) for step in numbers)
            self._by_steps[id(reason)] = Locator(
                [Rule(rule.steps, marks)], self._locator.vocabulary
            )
        copy, moved_by = sentences_at(items.edges, ints([gap]))
        gaps = self._by_steps[id(reason)].fire(copy.items(items)).gap - moved_by
        matches = (
            dict(zip(numbers, row, strict=True)) for row in gaps.reshape(-1, len(numbers)).tolist()
        )
        return next(match for match in matches if rule.spec.is_link or match[marked] == gap)

    def is_listed(self, name: str, items: Items, position: int) -> bool:
        """Whether a token is in an entry of a list, in any way that this section tests."""
        held = np.append(items.of_word.row(items.words[position]), items.of_position.row(position))
        return bool(np.isin(self._locator.vocabulary.parts("list", [name]), held).any())

    def _fired(self, items: Items, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each reason that holds at one of some rising gaps: which gap, the reason's number,
        and where its span closes, if it is about a whole one."""
        _, firsts, sentence = np.unique(items.edges.searchsorted(gaps), True, True)
        copies, moved_by = sentences_at(items.edges, gaps[firsts])
        gap, slot = firings = self._locator.fire(copies.items(items))
        if isinstance(self.level.columns, Links):  # a line counts once for a pair
            numbers, slot = by_sentence(firings, copies.edges, len(self._locator.marks))
            gap = copies.edges[numbers - 1] + 1
        asked = np.full(copies.edges[-1] + 2, -1, np.int32)
        asked[gaps + moved_by[sentence]] = np.arange(len(gaps))
        kept = np.flatnonzero((asked >= 0).take(gap))
        at, slot = asked[gap[kept]], slot[kept]
        # The firing after a span's opening is its closing.
        closing = gap.take(kept + 1, mode="clip") - moved_by[sentence][at]
        counts = self._by_slot.lengths[slot]
        numbers = self._by_slot.values[ranges(self._by_slot.offsets[slot], counts)]
        return np.repeat(at, counts), numbers, np.repeat(closing, counts)
