"""Compile a book and its grammars into all that finding entities needs: a plan, of plain data."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from patternner.engine.decode import Lattice
from patternner.engine.ragged import ints
from patternner.engine.score import Scorer, weights
from patternner.model.book import Book
from patternner.rules.compile import Level, compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.rule import ENTITIES, kinds_in, lists_in
from patternner.tasks.entities.cascade import Cascade
from patternner.tasks.entities.entity_kernel import BookPart, GrammarPart
from patternner.text.analysis import Analyser
from patternner.text.cells import require_read
from patternner.text.itemise import Reader, needs_tags
from patternner.text.lexicon import Share, TableBuilder, Tables
from patternner.text.wordlists import WordLists


class InnerLevel(NamedTuple):
    within: np.ndarray
    """For each state of the level above, the item that the tokens inside it get."""
    scorer: Scorer
    lattice: Lattice
    types: np.ndarray


class Ids(NamedTuple):
    """Those that a grammar's word lists give to their entries."""

    by_list: list[list[str]]
    """On each line."""
    lists: list[list[int]]
    """Those with ids that each rule names."""


class Plan(NamedTuple):
    types: list[str]
    tables: Tables
    book: BookPart
    grammars: tuple[GrammarPart, GrammarPart]
    """The book's own, and the unweighed one. Either may have no rules."""
    ids: tuple[Ids, Ids]
    inner: list[InnerLevel]


class EntityRules:
    """The rules behind a plan, which explanations need as well."""

    def __init__(
        self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str], analyser: Analyser
    ) -> None:
        self._book, self._analyser = book, analyser
        grammars = [grammar for grammar in (book.grammar, unweighed) if grammar]
        self.rules = [
            rule
            for own in (book.rules, *(grammar.weighted for grammar in grammars))
            for rule in own
            if rule.layer == ENTITIES
        ]
        self.compiled = compile_rules(self.rules)
        lists = dict(book.lists)
        for grammar in grammars:
            names = set(lists_in(step for rule in grammar.weighted for step in rule.steps))
            lists |= {name: grammar.lists[name] for name in sorted(names - lists.keys())}
        own_renames = {name: renames.get(to, to) for name, to in book.settings.renames.items()}
        # The book's rules were mined with the new names; its grammar's weighted lines were not.
        unlearned = {
            old: new for old, new in own_renames.items() if old not in book.summary.entities
        }
        self._renames = {**renames, **unlearned}
        steps = (step for rule in (unweighed.weighted if unweighed else ()) for step in rule.steps)
        self._weighs_unweighed = "entity" in kinds_in(steps)
        tokeniser, nothing = analyser.splitter.tokeniser, Grammar(book.language, list[Path]())
        self.lists = WordLists(lists, tokeniser)
        self.cascades = (
            Cascade(book.grammar or nothing, tokeniser, None, {**renames, **own_renames}),
            Cascade(unweighed or nothing, tokeniser, book.classes, renames),
        )
        self._learned = [renames.get(name, name) for name in book.summary.entities]
        types = [*map(self.types_of, self.compiled.levels), *(own.types for own in self.cascades)]
        self._types = sorted({"", *self._learned}.union(*types))

    def types_of(self, level: Level) -> list[str]:
        return [self._renames.get(name, name) for name in level.columns.types]

    def plan(self) -> Plan:
        tables, (own, unweighed) = TableBuilder(), self.cascades
        vocabulary, levels = self.compiled.vocabulary, self.compiled.levels
        book = self._book_part(tables)
        grammars = (
            self._part(own, tables, True),
            self._part(unweighed, tables, self._weighs_unweighed),
        )
        inner = [
            InnerLevel(
                vocabulary.numbers("within", ["", *above.columns.types]),
                level.scorer,
                level.lattice,
                self._numbers(["", *self.types_of(level)]),
            )
            for above, level in pairwise(levels)
        ]
        ids = _ids(own), _ids(unweighed)
        finished = tables.finish(self._book.classes)
        require_read(finished.items, self._book.settings)
        return Plan(self._types, finished, book, grammars, ids, inner)

    def _book_part(self, tables: TableBuilder) -> BookPart:
        vocabulary, level = self.compiled.vocabulary, self.compiled.levels[0]
        lists = self.lists if self.rules else WordLists({}, self._analyser.splitter.tokeniser)
        reader = Reader.of(vocabulary, lists, tables)
        tagger = self._analyser.tagger if self._needs_tagger() else None
        return BookPart(
            tables.add(tagger.vocabulary) if tagger else Share(0, 0),
            tagger.weights if tagger else weights(ints([]), ints([]), ints([]), 0),
            reader if self.rules else reader._replace(words=Share(0, 0)),
            self.compiled.clauses,
            level.scorer,
            level.lattice,
            ints(level.columns.entering),
            self._numbers(["", *self.types_of(level)]),
            np.array([name in self._learned for name in self._types]),
        )

    def _needs_tagger(self) -> bool:
        vocabularies = self.compiled.vocabulary, *(own.vocabulary for own in self.cascades)
        return not self._analyser.given_tags and any(map(needs_tags, vocabularies))

    def _part(self, cascade: Cascade, tables: TableBuilder, is_weighed: bool) -> GrammarPart:
        parts, kin = cascade.evidence_items(self.compiled.vocabulary)
        reader, types = (
            Reader.of(cascade.vocabulary, cascade.lists, tables),
            self._numbers(cascade.types),
        )
        return GrammarPart(
            reader, cascade.passes, types, cascade.shown, parts if is_weighed else parts[:0], kin
        )

    def _numbers(self, types: Sequence[str]) -> np.ndarray:
        return ints(list(map(self._types.index, types)))


def _ids(cascade: Cascade) -> Ids:
    by_list = cascade.lists.ids()
    numbers = {name: i for i, name in enumerate(cascade.lists.texts) if any(by_list[i])}
    rules = cascade.rules if numbers else []
    return Ids(by_list, [[numbers[n] for n in lists_in(r.steps) if n in numbers] for r in rules])
