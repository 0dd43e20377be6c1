"""Compile a book and its grammars into all that finding entities needs, as plain data."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from patternner.book.contents import Book
from patternner.kernels.entities import BookPart, GrammarPart
from patternner.kernels.itemise import Share
from patternner.kernels.nesting import Decoder
from patternner.kernels.ragged import ints
from patternner.kernels.score import weights
from patternner.layers.entities.cascade import Cascade
from patternner.rules.compile import Level, compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import kinds_in, lists_in
from patternner.settings import renames_in_turn
from patternner.text.findings import wanted_items
from patternner.text.itemise import reader_of
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder
from patternner.text.tagger import Tagger
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists

_NO_WORDS = Share(0, 0)


class EntryIds(NamedTuple):
    """Those that a grammar's word lists give to their entries."""

    by_list: list[list[str]]
    """On each line."""
    lists: list[list[int]]
    """Those with ids that each rule names."""


class EntityPlan(NamedTuple):
    types: list[str]
    """All that are output, after the empty one."""
    book: BookPart
    grammars: tuple[GrammarPart, GrammarPart]
    """The book's own, and the unweighed one. Either may have no rules."""
    ids: tuple[EntryIds, EntryIds]
    inner: list[Decoder]
    outermost: list[str]
    """The types of the outermost level, as its rules name them."""
    lists: list[str]
    """The names of the book's word lists."""

    @property
    def has_weights(self) -> bool:
        return self.book.reader.words != _NO_WORDS


class EntityRules:
    """The rules behind a plan, which explanations need as well."""

    def __init__(
        self,
        book: Book,
        unweighed: Grammar | None,
        renames: Mapping[str, str],
        tokeniser: Tokeniser,
    ) -> None:
        grammars = [grammar for grammar in (book.grammar, unweighed) if grammar]
        self.rules = [
            rule
            for own in (book.rules, *(grammar.weighted for grammar in grammars))
            for rule in own
            if rule.layer == ENTITIES
        ]
        lists = dict(book.lists)
        for grammar in grammars:
            names = set(lists_in(step for rule in grammar.weighted for step in rule.steps))
            lists |= {name: grammar.lists[name] for name in sorted(names - lists.keys())}
        self.compiled = compile_rules(self.rules, lists_of_words(lists), book.summary.types)
        mined = book.settings.renames
        # The book's rules were mined with the new names; its grammar's weighted lines were not.
        unlearned = {old: new for old, new in mined.items() if old not in book.summary.entities}
        self._renames = renames_in_turn(unlearned, renames)
        steps = (step for rule in (unweighed.weighted if unweighed else ()) for step in rule.steps)
        self._weighs_unweighed = "entity" in kinds_in(steps)
        nothing = Grammar(book.language, [])
        self.lists = WordLists(lists if self.rules else {}, tokeniser)
        self.cascades = (
            Cascade(book.grammar or nothing, tokeniser, None, renames_in_turn(mined, renames)),
            Cascade(unweighed or nothing, tokeniser, book.classes, renames),
        )
        self._learned = [renames.get(name, name) for name in book.summary.entities]
        types = [*map(self.types_of, self.compiled.levels), *(own.types for own in self.cascades)]
        self._types = sorted({"", *self._learned}.union(*types))

    def types_of(self, level: Level) -> list[str]:
        return [self._renames.get(name, name) for name in level.columns.types]

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.compiled.vocabulary, *(own.vocabulary for own in self.cascades)]

    def plan(self, tables: TableBuilder, tagger: Tagger | None) -> EntityPlan:
        own, unweighed = self.cascades
        outermost, *inner = self.compiled.decoders(
            ENTITIES, lambda name: self._types.index(self._renames.get(name, name))
        )
        reader = reader_of(self.compiled.vocabulary, self.lists, tables)
        book = BookPart(
            tables.add(tagger.vocabulary) if tagger else _NO_WORDS,
            tagger.weights if tagger else weights(ints([]), ints([]), ints([]), 0),
            reader if self.rules else reader._replace(words=_NO_WORDS),
            self.compiled.clauses,
            outermost,
            np.array([name in self._learned for name in self._types]),
            wanted_items(self.compiled.vocabulary, self.compiled.levels[0].columns.types),
            self.compiled.second_scorer,
            self.compiled.second_clauses,
        )
        return EntityPlan(
            self._types,
            book,
            (self._part(own, tables, True), self._part(unweighed, tables, self._weighs_unweighed)),
            (_ids(own), _ids(unweighed)),
            inner,
            self.compiled.levels[0].columns.types,
            list(self.lists.texts),
        )

    def _part(self, cascade: Cascade, tables: TableBuilder, is_weighed: bool) -> GrammarPart:
        parts, kin = cascade.evidence_items(self.compiled.vocabulary)
        return GrammarPart(
            reader_of(cascade.vocabulary, cascade.lists, tables),
            cascade.passes,
            ints(list(map(self._types.index, cascade.types))),
            cascade.shown,
            parts if is_weighed else parts[:0],
            kin,
        )


def _ids(cascade: Cascade) -> EntryIds:
    by_list = cascade.lists.ids()
    numbers = {name: i for i, name in enumerate(cascade.lists.texts) if any(by_list[i])}
    rules = cascade.rules if numbers else []
    return EntryIds(
        by_list, [[numbers[n] for n in lists_in(r.steps) if n in numbers] for r in rules]
    )
