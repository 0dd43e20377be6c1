"""Exact search for the best well-formed sequence of markers, by dynamic programming.

The ways into a state are merged at once, as in any Viterbi search, but for one that opens a span
with a bonus. That is followed apart, up to the last end at which it could earn one. Of two ways
that tie, the one that stays as it is wins, and then the lower state.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY

from patternner.kernels.common.buffers import zeros
from patternner.kernels.common.types import Doubles, Index, Ints
from patternner.kernels.engine.lattice import (
    PAIR_CELLS,
    PAIR_CLOSES,
    PAIR_COLUMNS,
    PAIR_OPENS,
    Transitions,
)
from patternner.kernels.engine.score import ScoreSheet
from patternner.kernels.engine.spans import SpanList

_CLOSES, _GOES_ON = 0, 1


@cython.final
@cython.cclass
class Viterbi:
    """A *node* is a state at a gap of one sentence: `gap * types + state - 1`."""

    ways: Transitions
    best: Doubles
    closing: Doubles
    opened: Doubles
    since: Ints
    """By state: the best score inside it, at its closing and at its opening, and where the best
    span inside it started."""
    started: Ints
    parents: Ints
    """By node: where the span that closes there started, and the node at which the last span closed
    before one that opens there, or -1."""
    apart: Doubles
    apart_since: Ints
    """By node: the best of the ways followed apart that close there, and of those that go on."""
    reach: Index
    """The last gap for which those are set."""
    bonus: Index
    """The next one."""

    def __init__(self, ways: Transitions) -> None:
        self.ways, self.since, self.started = ways, zeros(ways.types, "i"), zeros(0, "i")
        self.best, self.closing = zeros(ways.types, "d"), zeros(ways.types, "d")
        self.opened = zeros(ways.types, "d")

    @cython.cfunc
    def decode(self, scores: ScoreSheet, found: SpanList) -> None:
        found.size = 0
        types = self.ways.types
        self.bonus = 0
        for sentence in range(scores.sentence_count if types else 0):
            first = scores.edges[sentence] + 1
            gaps = scores.edges[sentence + 1] + 1 - first
            if len(self.started) < gaps * types:
                self.started, self.parents = (
                    zeros(2 * gaps * types, "i"),
                    zeros(2 * gaps * types, "i"),
                )
                self.apart, self.apart_since = (
                    zeros(4 * gaps * types, "d"),
                    zeros(4 * gaps * types, "i"),
                )
            self._add_spans(self._search(scores, first, gaps), first, found)

    @cython.cfunc
    def _search(self, scores: ScoreSheet, first: Index, gaps: Index) -> Index:
        """The node at which the best sequence's last span closes, or -1."""
        ways, types, bonuses = self.ways, self.ways.types, scores.bonuses
        best, since = cython.address(self.best[0]), cython.address(self.since[0])
        closing, opened = cython.address(self.closing[0]), cython.address(self.opened[0])
        while self.bonus < bonuses.size and bonuses.start[self.bonus] < first:
            self.bonus += 1
        bonus, self.reach = self.bonus, -1
        for t in range(types):
            best[t], since[t] = -INFINITY, 0
        # Outside any span: before the first, if the lattice tells that apart, and otherwise.
        unstarted: float = 0.0 if ways.has_start else -INFINITY
        outside: float = -INFINITY if ways.has_start else 0.0
        last: Index = -1
        for gap in range(gaps):
            row, node = cython.address(scores.values[(first + gap) * scores.width]), gap * types
            started, parents = (
                cython.address(self.started[node]),
                cython.address(self.parents[node]),
            )
            for t in range(types):
                closing[t], started[t] = best[t], since[t]
                best[t] += row[1 + t]
            if gap <= self.reach:
                self._merge_apart(node)
            closed: float = -INFINITY
            closer: Index = -1
            for t in range(types):
                score: float = closing[t] + row[1 + 2 * types + t]
                closer = node + t if score > closed else closer
                closed = max(closed, score)
            source, parent = outside if ways.reopens else -INFINITY, last
            if ways.chains and closed > source:
                source, parent = closed, closer
            score = unstarted + (row[ways.first_column] if ways.first_column >= 0 else 0.0)
            if score > source:
                source, parent = score, -1
            for t in range(types):
                opened[t], parents[t] = source + row[1 + types + t], parent
            self._take_pairs(row, node)
            unstarted, outside = unstarted + row[0], outside + row[0]
            if closed > outside:
                outside, last = closed, closer
            while bonus < bonuses.size and bonuses.start[bonus] == first + gap:
                bonus = self._follow_apart(scores, bonus, first, gap)
            for t in range(types):
                since[t] += (opened[t] > best[t]) * (gap - since[t])  # no branch to mispredict
                best[t] = max(best[t], opened[t])
        self.bonus = bonus
        return last if outside > unstarted else -1

    @cython.cfunc
    def _merge_apart(self, node: Index) -> Index:
        for t in range(self.ways.types):
            cell = 2 * (node + t)
            if self.apart[cell + _CLOSES] > self.closing[t]:
                self.closing[t] = self.apart[cell + _CLOSES]
                self.started[node + t] = self.apart_since[cell + _CLOSES]
            if self.apart[cell + _GOES_ON] > self.best[t]:
                self.best[t] = self.apart[cell + _GOES_ON]
                self.since[t] = self.apart_since[cell + _GOES_ON]
        return 0

    @cython.cfunc
    def _take_pairs(self, row: cython.p_float, node: Index) -> Index:
        ways = self.ways
        for pair in range(0, len(ways.pairs), PAIR_CELLS):
            closes, opens = ways.pairs[pair + PAIR_CLOSES] - 1, ways.pairs[pair + PAIR_OPENS] - 1
            score = self.closing[closes]
            for cell in range(pair + PAIR_COLUMNS, pair + PAIR_CELLS):
                score += row[ways.pairs[cell]] if ways.pairs[cell] >= 0 else 0.0
            if score > self.opened[opens]:
                self.opened[opens], self.parents[node + opens] = score, node + closes
        return 0

    @cython.cfunc
    def _follow_apart(self, scores: ScoreSheet, bonus: Index, first: Index, gap: Index) -> Index:
        """Follow the spans that open as this bonus does. Returns the number of the next bonus."""
        bonuses = scores.bonuses
        state, past = bonuses.state[bonus], bonuses.past_group(bonus)
        score, self.opened[state - 1] = self.opened[state - 1], -INFINITY
        last, cells = bonuses.end[past - 1] - first, 2 * self.ways.types
        for cell in range((max(self.reach, gap) + 1) * cells, (last + 1) * cells):
            self.apart[cell] = -INFINITY
        self.reach = max(self.reach, last)
        for end in range(gap + 1, last + 1):
            closing, cell = score, 2 * (end * self.ways.types + state - 1)
            if bonuses.end[bonus] == first + end:
                closing, bonus = score + bonuses.value[bonus], bonus + 1
            score += scores.values[(first + end) * scores.width + state]
            if closing > self.apart[cell + _CLOSES]:
                self.apart[cell + _CLOSES], self.apart_since[cell + _CLOSES] = closing, gap
            if bonus == past and score > self.apart[cell + _GOES_ON]:
                self.apart[cell + _GOES_ON], self.apart_since[cell + _GOES_ON] = score, gap
        return past

    @cython.cfunc
    def _add_spans(self, node: Index, first: Index, found: SpanList) -> Index:
        types, low = self.ways.types, found.size
        while node >= 0:
            start, t = self.started[node], node % types
            found.add(first + start, first + node // types, t + 1, 0.0)
            node = self.parents[start * types + t]
        high = found.size - 1
        while low < high:
            found.start[low], found.start[high] = found.start[high], found.start[low]
            found.end[low], found.end[high] = found.end[high], found.end[low]
            found.state[low], found.state[high] = found.state[high], found.state[low]
            low, high = low + 1, high - 1
        return 0


def find_best_spans(lattice: Any, scores: Any, bonuses: Any, edges: Any) -> Any:
    found = SpanList()
    Viterbi(Transitions(lattice)).decode(ScoreSheet(scores, bonuses, edges), found)
    return found.arrays()
