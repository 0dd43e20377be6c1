"""Run passes of unweighed rules, each on what the earlier ones found.

A later pass sees an entity of an earlier one as items of its type, and no longer sees its words.
It may wrap such an entity in a larger one or give it another type, but it cannot cut it.
"""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat, int_list
from patternner.kernels.common.types import Flag, Index, Ints
from patternner.kernels.engine.items import BatchItems, Windows
from patternner.kernels.engine.match import PatternMatcher
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.spans import SpanList, SpanMarks, SpanSums, any_within, first_fit

PLAIN, MUST, NEVER = range(3)
"""The force of a rule."""
UNFIT, FIT, REPLACED, WON = range(4)
"""What became of a proposal. One that was REPLACED won, and later got another type."""
INSIDE_ROWS = 4


@cython.final
@cython.cclass
class PassRunner:
    """Runs `Passes`."""

    matchers: list
    rule_of_pair: Ints
    state_of_pair: Ints
    force: Ints
    inside: Rows
    windows: Windows

    proposals: SpanList
    rules: IntList
    outcomes: IntList
    pass_ends: IntList
    """Every span that a rule matched, its rule, what became of it, and where each pass's end."""
    owners: IntList
    """At each position, the proposal that is the outermost entity there, or -1."""
    seen: Rows
    """The items that stand for the words of entities."""
    fitting: SpanList
    winners: IntList

    barred: SpanSums
    entities: SpanList
    entity_rules: IntList
    parents: IntList
    """The entities at every depth, the outer later; their rules; the one directly around each."""
    rows: IntList
    marks: SpanMarks

    def __init__(self, passes: Any) -> None:
        self.matchers, self.inside = list(map(PatternMatcher, passes.automata)), Rows(passes.inside)
        self.rule_of_pair, self.state_of_pair = flat(passes.rule, "i"), flat(passes.state, "i")
        self.force, self.windows, self.seen = flat(passes.force, "i"), Windows(), Rows()
        self.proposals, self.fitting, self.entities = SpanList(), SpanList(), SpanList()
        self.rules, self.outcomes, self.pass_ends = IntList(), IntList(), IntList()
        self.owners, self.winners, self.rows = IntList(), IntList(), IntList()
        self.entity_rules, self.parents = IntList(), IntList()
        self.barred, self.marks = SpanSums(), SpanMarks()

    @cython.cfunc
    def run(self, items: BatchItems, taken: IntList) -> None:
        """No entity overlaps the positions that are `taken`."""
        matcher: PatternMatcher
        self.proposals.size = self.rules.size = self.outcomes.size = self.pass_ends.size = 0
        self.owners.fill(items.size + 1, -1)
        self.barred.clear(items.size + 1)
        self.seen.clear()
        for matcher in self.matchers:
            if not self.pass_ends.size:
                self.windows.cut(items, matcher.bits)
            matcher.run(self.windows, self.seen, True)
            first = self.proposals.size
            self._propose(matcher)
            self.pass_ends.append(self.proposals.size)
            if self._choose(first, taken):
                self._hide_entities(items.size)
        self._list_entities()

    @cython.cfunc
    def mark_evidence(self, parts: Ints, kin: Ints, size: Index) -> None:
        """Fill `marks`. `parts` has two rows for each state, as an outermost entity and as an inner
        one, and then those that `kin` gives, two to each rule. An entity adds nothing under a row
        that one around it has."""
        entities, spans, rows = self.entities, self.fitting, self.rows
        spans.size = 0
        rows.resize(3 * entities.size)
        for i in range(entities.size - 1, -1, -1):
            rule = self.entity_rules.values[i]
            rows.values[3 * i] = 2 * entities.state[i] + (self.parents.values[i] >= 0)
            rows.values[3 * i + 1], rows.values[3 * i + 2] = kin[2 * rule], kin[2 * rule + 1]
            for column in range(3):
                row, around = rows.values[3 * i + column], self.parents.values[i]
                while around >= 0 and rows.values[3 * around + column] != row:
                    around = self.parents.values[around]
                if around < 0:
                    spans.add(entities.start[i], entities.end[i], row, 0.0)
        self.marks.mark(spans, parts, size)

    @cython.cfunc
    def arrays(self) -> Any:
        """The fields of `Findings`."""
        return (
            *(self.entities.arrays(), self.entity_rules.array(), self.parents.array()),
            *(self.proposals.arrays(), self.rules.array(), self.outcomes.array()),
            self.pass_ends.array(),
        )

    @cython.cfunc
    def _propose(self, matcher: PatternMatcher) -> None:
        for i in range(0, matcher.gaps.size, 2):
            start, end = matcher.gaps.values[i], matcher.gaps.values[i + 1]
            pair = matcher.fired.values[i] // 2
            self.proposals.add(start, end, self.state_of_pair[pair], 0.0)
            self.rules.append(self.rule_of_pair[pair])
            self.outcomes.append(UNFIT)
            if self.force[self.rule_of_pair[pair]] == NEVER:
                self.barred.add(start, end, self.state_of_pair[pair], 0.0)

    @cython.cfunc
    def _choose(self, first: Index, taken: IntList) -> Index:
        """Choose among the proposals from `first` on. Returns how many won."""
        proposals, owners = self.proposals, self.owners
        self.fitting.size = 0
        for i in range(first, proposals.size):
            if self._fits(i, taken):
                self.outcomes.values[i] = FIT
                self.fitting.add(proposals.start[i], proposals.end[i], i, self.rules.values[i])
        first_fit(self.fitting, owners.size, self.winners)
        for k in range(self.winners.size):
            winner = self.fitting.state[self.winners.values[k]]
            earlier = owners.values[proposals.start[winner]]
            if self._same_extent(winner, earlier):
                self.outcomes.values[earlier] = REPLACED
            self.outcomes.values[winner] = WON
            for position in range(proposals.start[winner], proposals.end[winner]):
                owners.values[position] = winner
        return self.winners.size

    @cython.cfunc
    def _fits(self, number: Index, taken: IntList) -> Flag:
        """Whether a proposal could stand beside what was found and barred."""
        spans = self.proposals
        start, end, state = spans.start[number], spans.end[number], spans.state[number]
        if start >= end or self.barred.has(start, end, state) or any_within(taken, start, end):
            return False
        left, right = self.owners.values[start], self.owners.values[end]
        if (left >= 0 and spans.start[left] < start) or (right >= 0 and spans.start[right] < end):
            return False
        return not self._same_extent(number, left) or (
            spans.state[left] != state and self.force[self.rules.values[left]] != MUST
        )

    @cython.cfunc
    def _same_extent(self, one: Index, other: Index) -> Flag:
        spans = self.proposals
        is_there = other >= 0 and spans.start[one] == spans.start[other]
        return is_there and spans.end[one] == spans.end[other]

    @cython.cfunc
    def _hide_entities(self, size: Index) -> None:
        spans, seen, owners = self.proposals, self.seen, cython.address(self.owners.values[0])
        seen.clear()
        seen.reserve(size, 0)
        offsets = cython.address(seen.offsets[1])
        for position in range(size):
            owner = owners[position]
            if owner >= 0:
                place = (position == spans.start[owner]) + 2 * (position == spans.end[owner] - 1)
                seen.add_row(self.inside, INSIDE_ROWS * spans.state[owner] + place)
            offsets[position] = seen.size
        seen.count = size

    @cython.cfunc
    def _list_entities(self) -> None:
        spans, entities, innermost = self.proposals, self.entities, self.owners
        entities.size = self.entity_rules.size = 0
        for i in range(spans.size):
            start, end, state = spans.start[i], spans.end[i], spans.state[i]
            # A `never` that tests entities comes after them.
            if self.outcomes.values[i] == WON and not self.barred.has(start, end, state):
                entities.add(start, end, state, 0.0)
                self.entity_rules.append(self.rules.values[i])
        innermost.fill(innermost.size, -1)
        self.parents.resize(entities.size)
        for i in range(entities.size - 1, -1, -1):
            self.parents.values[i] = innermost.values[entities.start[i]]
            for position in range(entities.start[i], entities.end[i]):
                innermost.values[position] = i


def run_grammar(passes: Any, items: Any) -> Any:
    runner, batch, taken = PassRunner(passes), BatchItems(items), IntList()
    taken.fill(batch.size, False)
    runner.run(batch, taken)
    return runner.arrays()


def mark_findings(passes: Any, findings: Any, parts: Any, kin: Any, size: Index) -> Any:
    runner = PassRunner(passes)
    runner.entities = SpanList(findings.entities)
    runner.entity_rules, runner.parents = int_list(findings.rule), int_list(findings.parent)
    runner.mark_evidence(flat(parts, "i"), flat(kin, "i"), size)
    return runner.marks.rows.arrays()
