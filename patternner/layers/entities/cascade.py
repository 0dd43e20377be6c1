"""A grammar's rules for entities, compiled to passes that each see what the earlier ones found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import Slots, index
from patternner.arrays.items import Pairs, extended
from patternner.arrays.passes import Findings, Passes
from patternner.arrays.ragged import Ragged, from_rows, ints
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.kernels.engine import ANY
from patternner.rules.conditions import Conditions
from patternner.rules.grammar import HIDDEN, Grammar
from patternner.rules.graph import GraphBuilder
from patternner.rules.spell import rule_id
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.itemise import itemise
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Vocabulary, without_part
from patternner.text.wordlists import WordLists

_FORCES = {"": engine.PLAIN, "must": engine.MUST, "never": engine.NEVER}
ALREADY_FOUND = f"{HIDDEN} found"
"""The type of an entity whose words later passes still see."""


class RoundMatches(NamedTuple):
    """Every span that the rules of one round matched."""

    spans: Spans
    rule: np.ndarray
    fit: np.ndarray
    """Whether it could stand beside what earlier rounds found and barred."""
    winners: np.ndarray
    """The indices of those that became entities."""


class GrammarMatches:
    """What a grammar says of a batch. The state of a span is an index into the cascade's types,
    and a rule is an index into its rules."""

    def __init__(self, findings: Findings, size: int) -> None:
        self.findings, self.entities, self.rule = findings, findings.entities, findings.rule
        self.size = size

    @cached_property
    def proposals(self) -> list[RoundMatches]:
        """The matches of each round of the grammar's schedule."""
        found = self.findings
        return [
            RoundMatches(
                Spans(*(column[first:past] for column in found.proposals)),
                found.proposed_by[first:past],
                found.outcome[first:past] >= engine.FIT,
                np.flatnonzero(found.outcome[first:past] >= engine.REPLACED),
            )
            for first, past in pairwise([0, *found.pass_ends.tolist()])
        ]


class Cascade:
    """A compiled grammar. It runs by itself, or as part of an EntityPlan."""

    def __init__(
        self,
        grammar: Grammar,
        tokeniser: Tokeniser,
        classes: ClassTable | None,
        renames: Mapping[str, str],
    ) -> None:
        self.rules = list(grammar.rules)
        self._pass_names = [
            re.sub(r"\W+", "_", name) for name, rules in grammar.passes for _ in rules
        ]
        self._written_types = grammar.types
        self.types = [renames.get(name, name) for name in self._written_types]
        """The types as they are output. A type that is renamed to nothing is hidden."""
        self.shown = np.array([name[:1] not in ("", HIDDEN) for name in self.types], np.bool_)
        self.vocabulary, self._classes = Vocabulary(), classes
        self._schedule = grammar.schedule()
        self.passes = self._compile()
        used = sorted(set(map(without_part, self.vocabulary.of_kind("list"))))
        self.lists = WordLists({name: grammar.lists[name] for name in used}, tokeniser)

    def run(self, analysis: Analysis, more: Ragged | None = None) -> GrammarMatches:
        """`more` are further items for each position."""
        items = itemise(analysis.as_written(), self.vocabulary, self.lists, self._classes).items
        items = items if more is None else extended(items, more)
        findings = Findings.of(engine.run_grammar(self.passes, items))
        return self.matches(findings, len(items.words))

    def matches(self, findings: Findings, size: int) -> GrammarMatches:
        return GrammarMatches(findings, size)

    def evidence(self, matches: GrammarMatches, vocabulary: Vocabulary) -> Iterator[Pairs]:
        """What a book may weigh: the outermost entities, those inside them, and the pass that
        marked each, since some passes are sure and others guess."""
        tables = self.evidence_items(vocabulary)
        items = Ragged(*engine.mark_findings(self.passes, matches.findings, *tables, matches.size))
        yield items.row_numbers(), items.values

    def evidence_items(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """The tables that the kernel takes: rows of a book's items for any word of a
        match, its first and its last; and for each rule, the rows for its pass and for its id."""
        outer, inner = (vocabulary.parts(kind, self._written_types) for kind in ("entity", "inner"))
        by_state = np.hstack([outer, inner]).reshape(-1, outer.shape[1])
        # Mining names the pass. A book or a verdict may also name one rule, by its id.
        by_id = vocabulary.closed and vocabulary.wants("by")
        names = [
            name
            for rule, in_pass in zip(self.rules, self._pass_names, strict=True)
            for name in (in_pass, rule_id(rule) if by_id else in_pass)
        ]
        distinct, row = np.unique(names, return_inverse=True)
        by_name = vocabulary.parts("by", distinct.tolist())
        return np.vstack([by_state, by_name]), ints(row + len(by_state))

    def _compile(self) -> Passes:
        conditions = Conditions(self.vocabulary)
        graphs = [GraphBuilder(conditions.number) for _ in self._schedule]
        for graph, numbers in zip(graphs, self._schedule, strict=True):
            for number in numbers:
                graph.add(self.rules[number].steps)
        self.vocabulary.close()
        size, clauses = len(self.vocabulary), conditions.clauses()
        automata, rule_of_slot, state_of_slot = [], list[int](), list[int]()
        for graph, numbers in zip(graphs, self._schedule, strict=True):
            first_slot, patterns, steps = len(rule_of_slot), [], []
            for pattern, number in enumerate(numbers):
                for step, marker in self.rules[number].marks:
                    patterns.append(pattern)
                    steps.append(step)
                    rule_of_slot.append(number)
                    state_of_slot.append(self._written_types.index(marker.type))
            slots = Slots(ints(patterns), ints(steps))
            automata.append(index(graph.graph(), slots, size, clauses, first_slot))
        rule, state = ints(rule_of_slot[::2]), ints(state_of_slot[::2])  # a span has two slots
        force = ints([_FORCES[rule.force] for rule in self.rules])
        parts = self.vocabulary.parts("entity", self._written_types).tolist()
        inside = _items_inside(self._written_types, parts)
        return Passes(automata, rule, state, force, inside)


def _items_inside(types: Sequence[str], parts: Sequence[Sequence[int]]) -> Ragged:
    """The items of a token inside an entity that an earlier pass found: a row for each type, and
    for its middle, first, last and only word. An empty row leaves the token its own items."""
    return from_rows(
        [
            [item for item in (ANY, word, *ends) if item >= 0 and name != ALREADY_FOUND]
            for name, (word, first, last) in zip(types, parts, strict=True)
            for ends in ((), (first,), (last,), (first, last))
        ]
    )
