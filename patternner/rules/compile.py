"""Compile weighted rules into the arrays with which kernels score gaps and spans."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

import numpy as np

from patternner.arrays.automaton import SKIP_STEP, Clauses, Slots, index
from patternner.arrays.decode import Lattice
from patternner.arrays.nesting import Decoder
from patternner.arrays.ragged import ints
from patternner.arrays.score import Scorer, Weights, weights
from patternner.arrays.skipping import SkipTrie, skip_trie
from patternner.errors import InputError, PatternnerError
from patternner.kernels.engine import NEAR_AFTER, NEAR_BEFORE, NO_STEP
from patternner.rules.columns import Columns, FirstSpan, Links, OneSpan, Succession
from patternner.rules.conditions import Conditions, is_plain_item
from patternner.rules.graph import GraphBuilder
from patternner.rules.layers import LAYER_NAMES
from patternner.rules.rule import (
    FIRST,
    OUTERMOST,
    SKIP,
    Pattern,
    Rule,
    Section,
    is_test,
    tests_findings,
)
from patternner.text.vocabulary import ANY, Vocabulary

_LONGEST_PLAIN = 16


class Level(NamedTuple):
    """The rules for one layer, at one depth of nesting."""

    scorer: Scorer
    columns: Columns
    lattice: Lattice


class CompiledRules(NamedTuple):
    """The weighted rules of some layers, which share one vocabulary."""

    vocabulary: Vocabulary
    levels: list[Level]
    sections: list[Section]
    """The section of each level."""
    plain_links: SkipTrie
    """The lines for relations that are only tests and skips. Their level's scorer has the rest."""
    second_scorer: Scorer
    """For the outermost entities' rules that test what a first pass found, and only for those."""

    def of_layer(self, layer: str) -> list[Level]:
        levels = zip(self.levels, self.sections, strict=True)
        return [level for level, section in levels if section.layer == layer]

    def decoders(self, layer: str, number: Callable[[str], int]) -> list[Decoder]:
        """One for each level of a layer. `number` gives 0 for the empty type."""
        return [
            Decoder(
                scorer,
                lattice,
                ints(columns.entering),
                ints(list(map(number, ["", *columns.types]))),
                self.vocabulary.numbers("within", ["", *columns.types]),
            )
            for scorer, columns, lattice in self.of_layer(layer)
        ]


def compile_rules(
    rules: Sequence[Rule], lists_of_words: Set[str] = frozenset(), mined: Set[str] = frozenset()
) -> CompiledRules:
    """`lists_of_words` names the word lists whose entries all have one word. If a book was `mined`
    with some types, `<*>` is for those alone: it would find a reviewer's new type everywhere."""
    vocabulary = Vocabulary(lists_of_words=lists_of_words)
    conditions = Conditions(vocabulary)
    by_section = defaultdict[tuple[str, int], list[Rule]](list)
    for rule in rules:
        by_section[rule.layer, rule.level].append(rule)
    deepest = dict(sorted(by_section)) or dict([OUTERMOST])
    sections = [
        Section(layer, level)
        for layer in LAYER_NAMES
        for level in range(1, deepest.get(layer, 0) + 1)
    ]
    columns = {section: _columns(by_section[section], section, mined) for section in sections}
    waiting = list(filter(tests_findings, by_section[OUTERMOST]))
    if waiting:
        later = set(map(id, waiting))
        by_section[OUTERMOST] = [rule for rule in by_section[OUTERMOST] if id(rule) not in later]
    builders = [
        _LevelBuilder(by_section[section], columns[section], conditions, section)
        for section in sections
    ]
    outermost = columns[sections[0]] if sections else Columns([])  # joint lines have no level
    second = _LevelBuilder(waiting, outermost, conditions, OUTERMOST)
    vocabulary.close()
    size, clauses = len(vocabulary), conditions.clauses()
    levels = [builder.finish(size, clauses) for builder in builders]
    links = _link_trie(
        [link for builder in builders for link in builder.plain_links], size, clauses
    )
    return CompiledRules(vocabulary, levels, sections, links, second.finish(size, clauses).scorer)


def _link_trie(
    links: Sequence[tuple[list[int], int, float]], item_count: int, clauses: Clauses
) -> SkipTrie:
    """Each link has its steps, its column and its weight."""
    longest = max((len(steps) for steps, _, _ in links), default=1)
    rows = [[*steps, *[NO_STEP] * (longest - len(steps)), column] for steps, column, _ in links]
    table, values = ints(rows).reshape(-1, longest + 1), np.array([link[-1] for link in links])
    return skip_trie(table[:, :-1], table[:, -1], values, item_count, clauses)


class _LevelBuilder:
    """Puts each weight of one section where it is quickest to score: among the intercepts, in the
    table of lone tests near a gap, among the plain links, or behind a slot of the automaton."""

    def __init__(
        self, rules: Sequence[Rule], columns: Columns, conditions: Conditions, section: Section
    ) -> None:
        self._linked, self._number = section.spec.is_link, conditions.number
        self._with_words = conditions.with_words
        self._prepared = cache(self._prepare)  # a cue has a line for each marker
        self._columns = columns
        self._graph = GraphBuilder(conditions.number)
        self._patterns: dict[tuple[Pattern, ...], int] = {}
        self._slots: dict[tuple[int, ...], int] = {}
        self._intercepts = np.zeros(len(self._columns), np.float32)
        self._near: list[tuple[int, int, float]] = []
        self._by_slot: list[tuple[int, int, float]] = []
        self._by_span: list[tuple[int, int, float]] = []
        self.plain_links: list[tuple[list[int], int, float]] = []
        for rule in rules:
            try:
                self._add(rule)
            except PatternnerError as error:
                raise InputError(str(error), rule.file, rule.line) from None

    def _add(self, rule: Rule) -> None:
        (steps, link), width = self._prepared(rule.steps), len(self._intercepts)
        for step, column, weight in weights_of(rule, self._columns):
            if rule.whole:
                # A pair of slots to itself, so that each firing of one is followed by the other's.
                pattern, (opening, closing) = self._pattern(steps), rule.marked_steps
                slot = self._slot(pattern, opening, closing)
                self._slot(pattern, closing, opening)
                self._by_span.append((slot, column, weight))
            elif not steps:
                self._intercepts[column] += weight
            elif link and rule.level == 1:
                self.plain_links.append((link, column, weight))
            elif not self._linked and (lone := _lone_test(steps, step)) is not None:
                place = (lone - step + NEAR_BEFORE) * width + column
                self._near.append((self._number(steps[lone]), place, weight))
            else:
                self._by_slot.append((self._slot(self._pattern(steps), step), column, weight))

    def _prepare(self, written: tuple[Pattern, ...]) -> tuple[tuple[Pattern, ...], list[int]]:
        """The steps as they are matched and, if they make a plain link, their numbers."""
        steps = self._with_words(written)
        if not (self._linked and _is_plain(steps)):
            return steps, []
        return steps, [SKIP_STEP if part == SKIP else self._number(part) for part in steps]

    def _pattern(self, steps: tuple[Pattern, ...]) -> int:
        if (pattern := self._patterns.get(steps)) is None:
            pattern = self._patterns[steps] = self._graph.add(steps)
        return pattern

    def _slot(self, pattern: int, step: int, partner: int = -1) -> int:
        return self._slots.setdefault((pattern, step, partner), len(self._slots))

    def finish(self, item_count: int, clauses: Clauses) -> Level:
        slots = Slots(*ints(list(self._slots)).reshape(-1, 3).T[:2])
        scorer = Scorer(
            self._intercepts,
            _table(self._near, item_count),
            index(self._graph.graph(), slots, item_count, clauses),
            _table(self._by_slot, len(self._slots)),
            _table(self._by_span, len(self._slots)),
        )
        return Level(scorer, self._columns, self._columns.lattice())


def _columns(rules: Sequence[Rule], section: Section, mined: Set[str]) -> Columns:
    """The columns that a section's markers need."""
    lists = [listed for rule in rules if isinstance(rule.weight, tuple) for listed in rule.weight]
    gaps = {gap for listed in lists for gap, _ in listed}
    markers = {mark.marker for rule in rules for mark in rule.marks}.union(*gaps)
    types = sorted({marker.type for marker in markers} - {""})
    followers = sorted(marker for marker in markers if marker.kind == "follows")
    if section.spec.is_link:
        return Links(types)
    if section.spec.sole_type:
        columns: Columns = OneSpan(types)
    elif FIRST in markers:
        columns = FirstSpan(types)
    elif followers and not lists:
        columns = Succession(sorted({*types, *(marker.after for marker in followers)}), followers)
    else:
        columns = Columns(types, [gap for gap in gaps if len(gap) == 2] if lists else None)
    if mined:
        columns.limit_any_type(mined)
    return columns


def weights_of(rule: Rule, columns: Columns) -> Iterator[tuple[int, int, float]]:
    """What a rule adds: before which step, to which column, and how much. A rule about whole spans
    adds to a state instead, where it opens."""
    if rule.weight is None:
        raise PatternnerError("this rule has no weight. End it with one, with its sign: +1.50")
    if isinstance(rule.weight, float) and rule.whole:
        step, marker = rule.marks[0]
        yield from ((step, state, rule.weight) for state in columns.states_of(marker))
    elif isinstance(rule.weight, tuple):
        for step, listed in zip(rule.marked_steps, rule.weight, strict=True):
            for gap, weight in listed:
                yield from ((step, column, weight) for column in columns.of_gap(gap))
    else:
        for step, marker in rule.marks:
            for column in columns.of_marker(marker):
                yield step, column, rule.weight


def _is_plain(steps: tuple[Pattern, ...]) -> bool:
    """Whether a pattern is a short run of tests and skips."""
    tests = [step for step in steps if step != SKIP]
    return bool(tests) and len(steps) <= _LONGEST_PLAIN and all(map(is_test, tests))


def _lone_test(steps: tuple[Pattern, ...], step: int) -> int | None:
    """If a pattern tests one item near its slot, and is `_` from there to it, which step."""
    count = len(steps)
    if step == 0 and count <= NEAR_AFTER:
        lone = count - 1
    elif step == count <= NEAR_BEFORE:
        lone = 0
    else:
        return None
    test = steps[lone]
    if not is_plain_item(test):  # only the matcher derives what combines items
        return None
    return lone if steps.count(ANY) >= count - (test != ANY) else None


def _table(entries: list[tuple[int, int, float]], count: int) -> Weights:
    rows, columns, values = np.array(entries).reshape(-1, 3).T
    return weights(rows, columns, values, count)
