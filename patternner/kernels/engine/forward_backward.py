"""Sums over all the sequences that the decoder could choose for one sentence."""

import cython
from cython.cimports.libc.math import exp, log

from patternner.kernels.common.buffers import zeros
from patternner.kernels.common.types import Doubles, Floats, Index
from patternner.kernels.engine.lattice import (
    PAIR_CELLS,
    PAIR_CLOSES,
    PAIR_COLUMNS,
    PAIR_OPENS,
    Transitions,
)
from patternner.kernels.engine.score import ScoreSheet
from patternner.kernels.engine.spans import SpanList

LARGEST_SCORE = 150.0
"""Scores are cut to this size, so that products of their odds stay within a float64."""
_SCALE, _AFTER_OUTSIDE, _AFTER_UNSTARTED, _AFTER_OPENING, _GAP_CELLS = range(5)
"""For each gap: the factor that keeps the sums in range, and with that factor, all the ways on from
outside a span, from before the first one, and from the gap's openings."""


@cython.cfunc
def odds_of(bonus: float) -> float:
    return exp(min(bonus, LARGEST_SCORE)) if bonus else 1.0


@cython.final
@cython.cclass
class ForwardBackward:
    """Its arrays are by node, as in Viterbi. The probability of a span is `opening` at its start,
    times `staying` at each gap inside it, `closing` at its end, and the odds of its bonus."""

    ways: Transitions
    opening: Doubles
    staying: Doubles
    closing: Doubles
    onward: Doubles
    """All the ways on for a span that has just opened."""
    after: Doubles
    """All the ways on for a span that has no bonus to come."""
    apart_closing: Doubles
    apart_going_on: Doubles
    by_gap: Doubles
    odds: Doubles
    before: Doubles
    closers: Doubles
    inside: Doubles
    """These three are by state, for the gap that the forward sweep has reached."""
    of_bonuses: Doubles
    """The probability of each span that has a bonus."""
    cells: Floats
    """Unless it is empty, it gets the probability that each cell of the scores is counted."""

    def __init__(self, ways: Transitions) -> None:
        self.ways, self.cells = ways, zeros(0, "f")
        self.by_gap, self.of_bonuses = zeros(0, "d"), zeros(0, "d")
        self.before, self.closers = zeros(ways.types, "d"), zeros(ways.types, "d")
        self.inside = zeros(ways.types, "d")

    @cython.cfunc
    def run(self, scores: ScoreSheet, row: Index, first: Index, gaps: Index) -> float:
        """For the sentence whose gaps, from number `first` on, have their scores from a `row` on.
        Returns the logarithm of the sum over all sequences."""
        self._reserve(gaps, scores.width, scores.bonuses.size)
        self._exponentials(cython.address(scores.values[row * scores.width]), gaps * scores.width)
        if not self.ways.types:
            return self._choose_columns(row, gaps, scores.width)
        logarithm, total = self._backward(scores, first, gaps)
        self._forward(scores, row, first, gaps, total)
        return logarithm + log(total)

    @cython.cfunc
    def _reserve(self, gaps: Index, width: Index, bonuses: Index) -> Index:
        if len(self.by_gap) < gaps * _GAP_CELLS:
            nodes = (2 * gaps + 1) * self.ways.types
            self.by_gap, self.odds = zeros(2 * gaps * _GAP_CELLS, "d"), zeros(2 * gaps * width, "d")
            self.opening, self.staying = zeros(nodes, "d"), zeros(nodes, "d")
            self.closing, self.onward = zeros(nodes, "d"), zeros(nodes, "d")
            self.apart_closing, self.apart_going_on = zeros(nodes, "d"), zeros(nodes, "d")
            self.after = zeros(nodes, "d")
        if len(self.of_bonuses) < bonuses:
            self.of_bonuses = zeros(bonuses + bonuses // 2, "d")
        return 0

    @cython.cfunc
    def _exponentials(self, scores: cython.p_float, count: Index) -> Index:
        """The 1,024th power of a short series is as exact as a float32, and vectorises."""
        odds = cython.address(self.odds[0])
        for i in range(count):
            x: float = scores[i]
            x = min(max(x, -LARGEST_SCORE), LARGEST_SCORE) * (1.0 / 1024)
            power = 1.0 + x + x * x * (0.5 + x * (1.0 / 6) + x * x * (1.0 / 24))
            for _ in range(10):
                power *= power
            odds[i] = power
        return 0

    @cython.cfunc
    def _choose_columns(self, row: Index, gaps: Index, width: Index) -> float:
        """With no spans, each gap takes any one column, as for a relation or a part of speech."""
        logarithm = 0.0
        for gap in range(gaps):
            total = 0.0
            for column in range(width):
                total += self.odds[gap * width + column]
            for column in range(width if len(self.cells) else 0):
                self.cells[(row + gap) * width + column] = self.odds[gap * width + column] / total
            logarithm += log(total)
        return logarithm

    @cython.cfunc
    def _backward(self, scores: ScoreSheet, first: Index, gaps: Index) -> tuple[float, float]:
        """Returns the sum over all sequences, as a logarithm and a factor."""
        ways, types, bonuses = self.ways, self.ways.types, scores.bonuses
        bonus = bonuses.first_from(first + gaps)
        for t in range(types):
            self.after[gaps * types + t] = 0.0
        outside, unstarted, total, logarithm = 1.0, 1.0 * ways.has_start, 1.0, 0.0
        for gap in range(gaps - 1, -1, -1):
            odds, node, scale = cython.address(self.odds[gap * scores.width]), gap * types, 1.0
            if not 1e-12 < total < 1e12:
                scale, logarithm = 1.0 / total, logarithm + log(total)
            for t in range(types):
                self.staying[node + t] = odds[1 + t] * scale
                self.onward[node + t] = self.after[node + types + t]
                self.apart_closing[node + t] = self.apart_going_on[node + t] = 0.0
            while bonus and bonuses.start[bonus - 1] == first + gap:
                bonus = self._sum_bonuses(bonuses, bonus, first, gap)
            opens = 0.0
            for t in range(types):
                opens += odds[1 + types + t] * self.onward[node + t]
            outside, unstarted, opens = outside * scale, unstarted * scale, opens * scale
            sums = cython.address(self.by_gap[gap * _GAP_CELLS])
            sums[_SCALE], sums[_AFTER_OPENING] = scale, opens
            sums[_AFTER_OUTSIDE], sums[_AFTER_UNSTARTED] = outside, unstarted
            closed = outside + opens if ways.chains else outside
            for t in range(types):
                self.closing[node + t] = odds[1 + 2 * types + t] * closed
            for pair in range(0, len(ways.pairs), PAIR_CELLS):
                onward = self.onward[node + ways.pairs[pair + PAIR_OPENS] - 1] * scale
                closer = node + ways.pairs[pair + PAIR_CLOSES] - 1
                self.closing[closer] += self._pair_odds(odds, pair) * onward
            outside = odds[0] * outside + (opens if ways.reopens else 0.0)
            unstarted = odds[0] * unstarted + self._first_odds(odds) * opens
            total = outside + unstarted
            for t in range(node, node + types):
                self.after[t] = self.closing[t] + self.staying[t] * self.after[t + types]
                total += self.after[t]
        return logarithm, unstarted if ways.has_start else outside

    @cython.cfunc
    def _sum_bonuses(self, bonuses: SpanList, past: Index, first: Index, gap: Index) -> Index:
        """Find the ways on for the spans that open as the one before `past` does. Returns the
        number of the first of them."""
        types, state, bonus = self.ways.types, bonuses.state[past - 1], past
        last = (bonuses.end[past - 1] - first) * types + state - 1
        onward = self.after[last + types]
        for end in range(bonuses.end[past - 1] - first, gap, -1):
            factor, node = 1.0, end * types + state - 1
            if (
                bonus
                and bonuses.end[bonus - 1] == first + end
                and bonuses.start[bonus - 1] == first + gap
                and bonuses.state[bonus - 1] == state
            ):
                bonus -= 1
                factor = self.of_bonuses[bonus] = odds_of(bonuses.value[bonus])
            onward = onward * self.staying[node] + factor * self.closing[node]
        self.onward[gap * types + state - 1] = onward
        return bonus

    @cython.cfunc
    def _forward(
        self, scores: ScoreSheet, row: Index, first: Index, gaps: Index, total: float
    ) -> Index:
        ways, types, bonuses = self.ways, self.ways.types, scores.bonuses
        bonus = bonuses.first_from(first)
        for t in range(types):
            self.before[t] = self.inside[t] = 0.0
        unstarted = 1.0 / total if ways.has_start else 0.0
        outside = 0.0 if ways.has_start else 1.0 / total
        for gap in range(gaps):
            odds, node = cython.address(self.odds[gap * scores.width]), gap * types
            scale, closed = self.by_gap[gap * _GAP_CELLS + _SCALE], 0.0
            for t in range(types):
                self.closers[t] = self.before[t] + self.apart_closing[node + t]
                closed += self.closers[t] * odds[1 + 2 * types + t]
                self.before[t] = (
                    self.before[t] * self.staying[node + t] + self.apart_going_on[node + t]
                )
            source = unstarted * self._first_odds(odds) + (outside if ways.reopens else 0.0)
            source = (source + closed if ways.chains else source) * scale
            for t in range(types):
                self.opening[node + t] = source * odds[1 + types + t]
            if len(self.cells):
                cells = cython.address(self.cells[(row + gap) * scores.width])
                self._count_cells(cells, scores.width, gap, outside, unstarted)
            for pair in range(0, len(ways.pairs), PAIR_CELLS):
                opened = self.closers[ways.pairs[pair + PAIR_CLOSES] - 1] * scale
                opener = node + ways.pairs[pair + PAIR_OPENS] - 1
                self.opening[opener] += opened * self._pair_odds(odds, pair)
            outside, unstarted = (outside * odds[0] + closed) * scale, unstarted * odds[0] * scale
            for t in range(types):
                self.closers[t] = self.opening[node + t]  # what is not followed apart
                self.inside[t] += self.opening[node + t] * self.onward[node + t]
            while bonus < bonuses.size and bonuses.start[bonus] == first + gap:
                self.closers[bonuses.state[bonus] - 1] = 0.0
                bonus = self._follow_apart(bonuses, bonus, first, gap)
            for t in range(types):
                self.before[t] += self.closers[t]
        return 0

    @cython.cfunc
    def _follow_apart(self, bonuses: SpanList, bonus: Index, first: Index, gap: Index) -> Index:
        types, past = self.ways.types, bonuses.past_group(bonus)
        node = gap * types + bonuses.state[bonus] - 1
        mass = self.opening[node]
        for end in range(first + gap + 1, bonuses.end[past - 1] + 1):
            closes, node = mass, node + types
            if bonuses.end[bonus] == end:
                closes *= self.of_bonuses[bonus]
                self.of_bonuses[bonus] = closes * self.closing[node]
                bonus += 1
            self.apart_closing[node] += closes
            mass *= self.staying[node]
        self.apart_going_on[node] += mass
        return past

    @cython.cfunc
    def _count_cells(
        self, cells: cython.p_float, width: Index, gap: Index, outside: float, unstarted: float
    ) -> Index:
        ways, types, node = self.ways, self.ways.types, gap * self.ways.types
        odds = cython.address(self.odds[gap * width])
        sums = cython.address(self.by_gap[gap * _GAP_CELLS])
        cells[0] = odds[0] * (outside * sums[_AFTER_OUTSIDE] + unstarted * sums[_AFTER_UNSTARTED])
        closed = sums[_AFTER_OUTSIDE] + (sums[_AFTER_OPENING] if ways.chains else 0.0)
        for t in range(types):
            # What does not close stays, whether or not it was followed apart.
            self.inside[t] = max(self.inside[t] - self.closers[t] * self.closing[node + t], 0.0)
            cells[1 + t] = self.inside[t]
            cells[1 + types + t] = self.opening[node + t] * self.onward[node + t]
            cells[1 + 2 * types + t] = self.closers[t] * odds[1 + 2 * types + t] * closed
        for column in range(1 + 3 * types, width):
            cells[column] = 0.0
        if ways.first_column >= 0:
            cells[ways.first_column] = unstarted * odds[ways.first_column] * sums[_AFTER_OPENING]
        for pair in range(0, len(ways.pairs), PAIR_CELLS):
            share = self.closers[ways.pairs[pair + PAIR_CLOSES] - 1] * self._pair_odds(odds, pair)
            share *= sums[_SCALE] * self.onward[node + ways.pairs[pair + PAIR_OPENS] - 1]
            for cell in range(pair + PAIR_COLUMNS, pair + PAIR_CELLS):
                if ways.pairs[cell] >= 0:
                    cells[ways.pairs[cell]] += share
        return 0

    @cython.cfunc
    def _first_odds(self, odds: cython.p_double) -> float:
        """Those of opening a sentence's first span, if the lattice tells that apart."""
        if self.ways.first_column >= 0:
            return odds[self.ways.first_column]
        return 1.0 if self.ways.has_start else 0.0

    @cython.cfunc
    def _pair_odds(self, odds: cython.p_double, pair: Index) -> float:
        product = 1.0
        for cell in range(pair + PAIR_COLUMNS, pair + PAIR_CELLS):
            product *= odds[self.ways.pairs[cell]] if self.ways.pairs[cell] >= 0 else 1.0
        return product
