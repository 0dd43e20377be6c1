"""Find the mined rules that would most improve a grammar, were they pasted at its end."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity, outermost
from patternner.engine.ragged import group
from patternner.engine.spans import leftmost_longest
from patternner.model.book import Book
from patternner.rules.grammar import Grammar, Pass
from patternner.rules.rule import Mark, Marker, Rule, items_in, lists_in
from patternner.rules.spell import spell_rule
from patternner.scoring.changes import Baseline
from patternner.scoring.report import judged
from patternner.scoring.slots import Costs
from patternner.tasks.entities.cascade import Cascade
from patternner.text.analysis import Analyser
from patternner.text.cells import column_kind
from patternner.text.classes import TABLE_KINDS
from patternner.text.vocabulary import without_part
from patternner.text.wordlists import pack_lists

MOST_FILLERS = 15


class Filler(NamedTuple):
    rule: Rule
    gain: float
    """The cost of slot errors that it saves, as the only rule of a last pass."""
    right: int
    wrong: int
    """Of the entities that it adds, by exact span and type."""

    @property
    def line(self) -> str:
        counts = f"{self.right} right, {self.wrong} wrong, gain {self.gain:g}"
        return f"{spell_rule(self.rule):52}   # {counts}"


def best_fillers(
    books: Sequence[Book],
    grammar: Grammar,
    renames: Mapping[str, str],
    gold: Sequence[Document],
    found: Sequence[Document],
    costs: Costs,
) -> list[Filler]:
    """`found` is what the grammar makes of the `gold` texts."""
    analyser = Analyser(grammar.language)
    lists = pack_lists(grammar.language)
    portable = (rule for book in books for rule in _portable(book, grammar, lists))
    rules = list(dict.fromkeys(_in_own_names(portable, grammar, renames)))
    if not rules:
        return []
    longer = replace(grammar, passes=[*grammar.passes, Pass("", rules)])
    cascade = Cascade(longer, analyser.splitter.tokeniser, books[0].classes, renames)
    analysis = analyser.analyse(gold)
    batch, (spans, numbers, fit, _) = analysis.batch, cascade.run(analysis).proposals[-1]
    wanted = set(_end_to_end(gold, gold, batch.origins))
    baseline = Baseline(wanted, _end_to_end(found, gold, batch.origins), costs)
    fit = fit & cascade.shown[spans.state]
    first = len(cascade.rules) - len(rules)
    by_rule = group(numbers[fit] - first, np.flatnonzero(fit), len(rules))
    fillers: dict[frozenset[Entity], Filler] = {}
    for number, rule in sorted(enumerate(rules), key=lambda pair: len(pair[1].steps)):
        own = spans.take(by_rule.row(number))
        start, end, state = own.take(leftmost_longest(own.start, own.end, np.zeros_like(own.end)))
        types = (cascade.types[one] for one in state.tolist())
        added = frozenset(
            map(Entity, batch.starts[start].tolist(), batch.ends[end - 1].tolist(), types)
        )
        if added not in fillers:  # of rules that add the same, the shortest speaks for all
            right = len(added & wanted)
            fillers[added] = Filler(rule, baseline.gain(added), right, len(added) - right)
    useful = (filler for filler in fillers.values() if filler.gain > 0 and filler.right)
    return sorted(useful, key=lambda filler: (-filler.gain, filler.wrong))[:MOST_FILLERS]


def _portable(book: Book, grammar: Grammar, shipped: Mapping[str, str]) -> Iterator[Rule]:
    """The rules that would mean the same in the grammar, with no book beside it."""
    lacking = {"within", "inner", "by", *TABLE_KINDS, *map(column_kind, book.settings.columns)}
    types = grammar.types
    lists = {name for name, text in shipped.items() if grammar.lists.get(name) == text}
    for rule in book.rules:
        if rule.level > 1 or (rule.own_weight or 0) <= 0:
            continue
        marks = tuple(mark for mark in rule.marks if mark.marker.kind in ("open", "close"))
        bare = Rule(rule.steps, marks)
        if marks and bare.balanced and lists.issuperset(lists_in(rule.steps)):
            items = list(items_in(rule.steps))
            tested = (without_part(value) for kind, value in items if kind == "entity")
            kinds = (kind.removeprefix("word.") for kind, _ in items)
            if lacking.isdisjoint(kinds) and all(name in types for name in tested):
                yield bare


def _in_own_names(
    rules: Iterable[Rule], grammar: Grammar, renames: Mapping[str, str]
) -> Iterator[Rule]:
    """Where a book's type and a grammar's end up with one name, use the grammar's."""
    own = {renames.get(name, name): name for name in grammar.types}
    for rule in rules:
        marks = (
            Mark(step, Marker(kind, own.get(renames.get(name, name), name)))
            for step, (kind, name, _) in rule.marks
        )
        yield rule._replace(marks=tuple(marks))


def _end_to_end(
    documents: Iterable[Document], gold: Iterable[Document], origins: np.ndarray
) -> Iterator[Entity]:
    for document, reference, origin in zip(documents, gold, origins.tolist(), strict=True):
        for start, end, name, *_ in outermost(judged(document, reference)):
            yield Entity(origin + start, origin + end, name)
