"""The passes of a grammar that run after the book, and build on its entities.

They are an ordinary cascade, whose first pass marks the entities that the documents already have,
so that no rule cuts one. Unlike the entities of other passes, these do not hide their words.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from patternner.arrays.itemise import find_entries
from patternner.arrays.items import marked
from patternner.arrays.ragged import ints, side_by_side
from patternner.arrays.spans import Spans
from patternner.document import Document, Entity, outermost, overlap_test
from patternner.layers.entities.cascade import ALREADY_FOUND, Cascade, GrammarMatches
from patternner.layers.entities.plan import entry_ids
from patternner.rules.grammar import HIDDEN, Grammar, Pass
from patternner.rules.retyping import entity_types, rename_types
from patternner.rules.rule import Mark, Marker, Rule, Whole
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.tokens import Tokeniser

_FIRST_RULE = Rule(
    (Whole("inner", ALREADY_FOUND),),
    (Mark(0, Marker("open", ALREADY_FOUND)), Mark(1, Marker("close", ALREADY_FOUND))),
)
_Place = tuple[int, int, str]
"""An entity's start, end and type."""


class AfterBook:
    """Runs a grammar's `after_book`."""

    def __init__(
        self,
        grammar: Grammar,
        tokeniser: Tokeniser,
        classes: ClassTable | None,
        renames: Mapping[str, str],
    ) -> None:
        passes = [
            Pass(name, [_with_output_types(rule, renames) for rule in rules])
            for name, rules in (_bans(grammar), *_hidden_steps(grammar), *grammar.after_book)
        ]
        whole = replace(grammar, passes=[Pass("", [_FIRST_RULE]), *passes])
        self.cascade = Cascade(whole, tokeniser, classes, {})
        self._ids = entry_ids(self.cascade)
        self._forbids = np.array([rule.force == "never" for rule in self.cascade.rules])

    def matches(self, documents: Sequence[Document], analysis: Analysis) -> GrammarMatches:
        """What the rules say of documents that have the book's entities. The `proposals` leave out
        the first pass."""
        levels = [outermost(document.entities) for document in documents]
        names, states = np.unique([e.type for level in levels for e in level], return_inverse=True)
        start, end = analysis.batch.locate(levels)
        spans = Spans(*(ints(column)[start < end] for column in (start, end, states)))
        vocabulary, size = self.cascade.vocabulary, len(analysis.words.at)
        typed = marked(spans, vocabulary.parts("entity", [*names.tolist(), ""]), size)
        untyped = spans._replace(state=np.zeros_like(spans.state))
        found = marked(untyped, vocabulary.parts("inner", [ALREADY_FOUND]), size)
        matches = self.cascade.run(analysis, side_by_side(typed, found))
        matches.proposals = [in_round for in_round in matches.proposals if in_round.rule.all()]
        return matches

    def revise(
        self, given: Sequence[Document], annotated: Sequence[Document], analysis: Analysis
    ) -> Iterator[list[Entity] | None]:
        """For each document, its new entities as the rules leave them, or None if they change
        nothing. The entities that were `given` are only context."""
        matches, types = self.matches(annotated, analysis), self.cascade.types
        findings, offsets = matches.findings, analysis.batch.offsets
        barred: list[set[_Place]] = [set() for _ in given]
        never = Spans(*(c[self._forbids[findings.proposed_by]] for c in findings.proposals))
        for number, start, end, state in _rows((*offsets(never), never.state)):
            barred[number].add((start, end, types[state]))
        new: list[list[Entity]] = [[] for _ in given]
        rows = _rows((*offsets(findings.entities), findings.entities.state))
        for (number, start, end, state), ref in zip(
            rows, self._refs(matches, analysis), strict=True
        ):
            if self.cascade.shown[state]:
                new[number].append(Entity(start, end, types[state], None, ref or None))
        return map(_revised, given, annotated, barred, new)

    def _refs(self, matches: GrammarMatches, analysis: Analysis) -> list[str]:
        if not self._ids.lists:
            return [""] * len(matches.rule)
        lists, written = self.cascade.lists, analysis.as_written()
        listed = lists.listed(written.words)
        entries = find_entries(lists.trie, written.layout, listed, len(lists.texts))
        return self._ids.for_entities(matches.findings, entries)


def _revised(
    given: Document, annotated: Document, barred: set[_Place], new: Sequence[Entity]
) -> list[Entity] | None:
    if not (barred or new):
        return None
    theirs, is_taken = {entity[:3] for entity in given.entities}, overlap_test(given.entities)
    present = {entity[:3] for entity in annotated.entities}
    new = [e for e in new if e[:3] not in present and not is_taken(e.start, e.end)]
    spans = {entity[:2] for entity in new}
    retyped = {entity[:3] for entity in outermost(annotated.entities) if entity[:2] in spans}
    gone = theirs | barred | retyped
    return [*(entity for entity in annotated.entities if entity[:3] not in gone), *new]


def _bans(grammar: Grammar) -> Pass:
    """What `never` forbids in front of the book is forbidden after it too."""
    never = (rule for rule in grammar.rules if rule.force == "never")
    return Pass("", [rule for rule in never if not entity_types([rule])])


def _hidden_steps(grammar: Grammar) -> list[Pass]:
    """The rules in front of the book whose hidden types are tested after it. They run again,
    since such entities are never output."""
    wanted = entity_types(rule for _, rules in grammar.after_book for rule in rules)
    steps = []
    for name, rules in reversed(grammar.passes):
        needed = [
            rule._replace(force="")
            for rule in rules
            if rule.force != "never"
            and any(m.type in wanted and m.type.startswith(HIDDEN) for _, m in rule.marks)
        ]
        wanted |= entity_types(needed)
        steps.append(Pass(name, needed))
    return steps[::-1]


def _with_output_types(rule: Rule, renames: Mapping[str, str]) -> Rule:
    """A type that is renamed to nothing becomes a hidden one."""
    names = {old: new or HIDDEN + old for old, new in renames.items()}
    marks = (Mark(step, m._replace(type=names.get(m.type, m.type))) for step, m in rule.marks)
    return rename_types(rule, names)._replace(marks=tuple(marks))


def _rows(columns: Iterable[np.ndarray]) -> Iterator[tuple[int, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
