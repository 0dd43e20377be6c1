"""The mined rules that would most improve a grammar, were they pasted at its end."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import group
from patternner.book.contents import Book
from patternner.document import Document, Entity, outermost
from patternner.kernels.engine import leftmost_longest
from patternner.layers.entities.cascade import Cascade
from patternner.rules.grammar import Grammar, Pass
from patternner.rules.rule import OUTERMOST, Both, Mark, Marker, Pattern, Repeat, Rule, items_in
from patternner.rules.spell import spell_rule
from patternner.scoring.report import scorable
from patternner.scoring.slots import Costs, SlotErrors, find_faults, overlapping_groups
from patternner.text.analysis import Analyser
from patternner.text.kinds import TABLE_KINDS, column_kind
from patternner.text.places import FINDING_KINDS
from patternner.text.vocabulary import ANY, Item, without_part
from patternner.text.wordlists import pack_lists

MOST_FILLERS = 15
_STAND_INS = (Item("case", "capital"), *(Item("tag", tag) for tag in ("PROPN", "NOUN", "NUM")))


class Filler(NamedTuple):
    """A rule that fills a gap of a grammar, and what it does there."""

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
    """The rules of some books that best fill a grammar's gaps, the best first. `found` is what
    the grammar makes of the `gold` texts."""
    lists = pack_lists(grammar.language)
    portable = (rule for book in books for rule in _portable_rules(book, grammar, lists))
    rules = list(dict.fromkeys(_with_types_of(grammar, portable, renames)))
    if not rules:
        return []
    # All the candidates run at once, as one last pass, whose matches are then split by rule.
    analyser = Analyser(grammar.language)
    longer = replace(grammar, passes=[*grammar.passes, Pass("", rules)])
    cascade = Cascade(longer, analyser.splitter.tokeniser, books[0].classes, renames)
    analysis = analyser.analyse(gold)
    batch = analysis.batch
    spans, rule_numbers, fits, _ = cascade.run(analysis).proposals[-1]
    fits = fits & cascade.shown[spans.state]
    first_candidate = len(cascade.rules) - len(rules)
    by_rule = group(rule_numbers[fits] - first_candidate, np.flatnonzero(fits), len(rules))

    wanted = set(_in_joined_text(gold, gold, batch.origins))
    errors = _GrammarErrors(wanted, _in_joined_text(found, gold, batch.origins), costs)
    fillers: dict[frozenset[Entity], Filler] = {}
    for number, rule in sorted(enumerate(rules), key=lambda pair: len(pair[1].steps)):
        matches = spans.take(by_rule.row(number))
        kept = leftmost_longest(matches.start, matches.end, np.zeros_like(matches.end))
        first, past, states = matches.take(kept)
        starts, ends = batch.starts[first].tolist(), batch.ends[past - 1].tolist()
        types = (cascade.types[state] for state in states.tolist())
        added = frozenset(map(Entity, starts, ends, types))
        if added not in fillers:  # of rules that add the same, the shortest speaks for all
            right = len(added & wanted)
            fillers[added] = Filler(rule, errors.gain(added), right, len(added) - right)
    useful = (filler for filler in fillers.values() if filler.gain > 0 and filler.right)
    return sorted(useful, key=lambda filler: (-filler.gain, filler.wrong))[:MOST_FILLERS]


class _GrammarErrors:
    """Gold and found entities in groups that overlap, so that the effect of a few more entities
    is measured only on the groups that they touch."""

    def __init__(self, gold: Iterable[Entity], found: Iterable[Entity], costs: Costs) -> None:
        self._costs = costs
        self._groups = list(overlapping_groups(gold, found))
        members = [[*wanted, *given] for wanted, given in self._groups]
        self._starts = [min(entity.start for entity in entities) for entities in members]
        self._ends = [max(entity.end for entity in entities) for entities in members]

    def gain(self, added: Collection[Entity]) -> float:
        """The cost that more entities save. They replace those that they cover."""
        touched = {
            number
            for start, end, *_ in added
            for number in range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        }
        gold = [entity for number in touched for entity in self._groups[number][0]]
        found = [entity for number in touched for entity in self._groups[number][1]]
        extents = {entity[:2] for entity in added}
        after = outermost([*added, *(entity for entity in found if entity[:2] not in extents)])
        return round(self._cost(gold, found) - self._cost(gold, after), 2)

    def _cost(self, gold: list[Entity], found: list[Entity]) -> float:
        faults = Counter(fault for _, fault in find_faults(gold, found, self._costs))
        return SlotErrors.from_faults(faults, len(gold), self._costs).cost


def _portable_rules(book: Book, grammar: Grammar, shipped: Mapping[str, str]) -> Iterator[Rule]:
    """The rules for whole entities, as they could stand in the grammar with no book beside it."""
    lacking = {"within", "inner", "by", *TABLE_KINDS, *FINDING_KINDS}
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
            yield from _generalisations(bare, is_portable)


def _generalisations(rule: Rule, is_portable: Callable[[Pattern], bool]) -> Iterator[Rule]:
    """Versions of a rule without the tests that only its book has, such as learned lists. Inside
    the entity, each stand-in replaces them in turn. Outside, the context is cut before them."""

    def generalise(pattern: Pattern, stand_in: Item) -> Pattern:
        if isinstance(pattern, Repeat):
            return replace(pattern, pattern=generalise(pattern.pattern, stand_in))
        kept = tuple(filter(is_portable, pattern.tests if isinstance(pattern, Both) else [pattern]))
        return Both(kept) if len(kept) > 1 else kept[0] if kept else stand_in

    lost = [number for number, step in enumerate(rule.steps) if generalise(step, ANY) != step]
    first = max((number + 1 for number in lost if number < rule.marks[0].step), default=0)
    past = min((number for number in lost if number >= rule.marks[-1].step), default=None)
    marks = tuple(mark._replace(step=mark.step - first) for mark in rule.marks)
    for stand_in in _STAND_INS:
        yield Rule(tuple(generalise(step, stand_in) for step in rule.steps[first:past]), marks)


def _with_types_of(
    grammar: Grammar, rules: Iterable[Rule], renames: Mapping[str, str]
) -> Iterator[Rule]:
    """Where a book's type and a grammar's end up with one name, use the grammar's."""
    in_grammar = {renames.get(name, name): name for name in grammar.types}
    for rule in rules:
        marks = (
            Mark(step, Marker(kind, in_grammar.get(renames.get(name, name), name)))
            for step, (kind, name, _) in rule.marks
        )
        yield rule._replace(marks=tuple(marks))


def _in_joined_text(
    documents: Iterable[Document], gold: Iterable[Document], origins: np.ndarray
) -> Iterator[Entity]:
    """The outermost entities that count, with offsets into all the texts laid end to end."""
    for document, reference, origin in zip(documents, gold, origins.tolist(), strict=True):
        for start, end, name, *_ in outermost(scorable(document, reference).entities):
            yield Entity(origin + start, origin + end, name)
