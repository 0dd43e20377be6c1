"""Find the mined rules that would most improve a grammar, were they pasted at its end."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.book.contents import Book
from patternner.document import Document, Entity, outermost
from patternner.kernels import findings
from patternner.kernels.ragged import group
from patternner.kernels.spans import leftmost_longest
from patternner.layers.entities.cascade import Cascade
from patternner.rules.grammar import Grammar, Pass
from patternner.rules.rule import OUTERMOST, Both, Mark, Marker, Pattern, Repeat, Rule, items_in
from patternner.rules.spell import spell_rule
from patternner.scoring.changes import Baseline
from patternner.scoring.report import judged
from patternner.scoring.slots import Costs
from patternner.text.analysis import Analyser
from patternner.text.kinds import TABLE_KINDS, column_kind
from patternner.text.vocabulary import ANY, Item, without_part
from patternner.text.wordlists import pack_lists

MOST_FILLERS = 15
_STAND_INS = (Item("case", "capital"), *(Item("tag", tag) for tag in ("PROPN", "NOUN", "NUM")))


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
    """The rules for whole entities, as they could stand in the grammar with no book beside it."""
    lacking = {"within", "inner", "by", *TABLE_KINDS, *findings.KINDS}
    lacking.update(map(column_kind, book.settings.columns))
    names = {
        "list": {name for name, text in shipped.items() if grammar.lists.get(name) == text},
        "entity": set(grammar.types),
    }

    def is_portable(pattern: Pattern) -> bool:
        return all(
            without_part(value) in names[kind]
            if kind in names
            else kind.removeprefix("word.") not in lacking
            for kind, value in items_in([pattern])
        )

    for rule in book.rules:
        marks = tuple(mark for mark in rule.marks if mark.marker.kind in ("open", "close"))
        bare, is_positive = Rule(rule.steps, marks), (rule.marker_weight or 0) > 0
        is_typed = bool(marks) and all(mark.marker.type for mark in marks)
        if rule.section == OUTERMOST and is_positive and is_typed and bare.balanced:
            yield from _loosened(bare, is_portable)


def _loosened(rule: Rule, is_portable: Callable[[Pattern], bool]) -> Iterator[Rule]:
    """Most of a short book's rules test a learned list. Inside the entity, such a test gives way
    to each of some general ones. Outside, the context ends before it."""

    def loosened(pattern: Pattern, stand_in: Item) -> Pattern:
        if isinstance(pattern, Repeat):
            return replace(pattern, pattern=loosened(pattern.pattern, stand_in))
        kept = tuple(filter(is_portable, pattern.tests if isinstance(pattern, Both) else [pattern]))
        return Both(kept) if len(kept) > 1 else kept[0] if kept else stand_in

    lost = [number for number, step in enumerate(rule.steps) if loosened(step, ANY) != step]
    first = max((number + 1 for number in lost if number < rule.marks[0].step), default=0)
    past = min((number for number in lost if number >= rule.marks[-1].step), default=None)
    marks = tuple(mark._replace(step=mark.step - first) for mark in rule.marks)
    for stand_in in _STAND_INS:
        yield Rule(tuple(loosened(step, stand_in) for step in rule.steps[first:past]), marks)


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
