"""Compile a book's rules and grammars for entities into plain data, which the cache can keep."""

import numpy as np

from patternner.arrays.entities import BookPart, EntityPlan, EntryIds, GrammarPart
from patternner.arrays.itemise import Share
from patternner.arrays.ragged import ints
from patternner.arrays.score import weights
from patternner.layers.entities.cascade import Cascade
from patternner.layers.rule_set import RuleSet
from patternner.rules.compile import Level, compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import kinds_in, lists_in
from patternner.settings import renames_in_turn
from patternner.text.itemise import reader_of, wanted_items
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder
from patternner.text.places import TAGS
from patternner.text.tagger import Tagger
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists

_NO_WORDS = Share(0, 0)


class EntityRules:
    """The rules behind an EntityPlan, kept apart as explanations need them."""

    def __init__(self, rule_set: RuleSet) -> None:
        summary, tokeniser, renames = rule_set.summary, rule_set.tokeniser, rule_set.renames
        weighted, lists = list(rule_set.rules), dict(rule_set.lists)
        for grammar in filter(None, (rule_set.grammar, rule_set.unweighed)):
            weighted += grammar.weighted
            names = set(lists_in(step for rule in grammar.weighted for step in rule.steps))
            lists |= {name: grammar.lists[name] for name in sorted(names - lists.keys())}
        self.rules = [rule for rule in weighted if not rule.spec.in_frames]
        self.compiled = compile_rules(self.rules, lists_of_words(lists), summary.types)
        self.lists = WordLists(lists if self.rules else {}, tokeniser)
        mined, nothing = rule_set.mined_renames, Grammar(rule_set.language, [])
        weighed, unweighed = rule_set.grammar or nothing, rule_set.unweighed or nothing
        self.cascades = (
            Cascade(weighed, tokeniser, None, renames_in_turn(mined, renames)),
            Cascade(unweighed, tokeniser, rule_set.classes, renames),
        )
        steps = (step for rule in unweighed.weighted for step in rule.steps)
        self._weighs_unweighed = "entity" in kinds_in(steps)
        """Whether the second grammar has lines with a weight that test its matches."""
        # The book's rules were mined with the new names; its grammar's weighted lines were not.
        unlearned = {old: new for old, new in mined.items() if old not in summary.entities}
        self._renames = renames_in_turn(unlearned, renames)
        self._learned = [renames.get(name, name) for name in summary.entities]
        of_levels = map(self.types_of, self.compiled.levels)
        of_grammars = (cascade.types for cascade in self.cascades)
        self._types = sorted({"", *self._learned}.union(*of_levels, *of_grammars))

    def types_of(self, level: Level) -> list[str]:
        """A level's types as they are output."""
        return [self._renames.get(name, name) for name in level.columns.types]

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.compiled.vocabulary, *(cascade.vocabulary for cascade in self.cascades)]

    def plan(self, tables: TableBuilder, tagger: Tagger | None) -> EntityPlan:
        compiled, (weighed, unweighed) = self.compiled, self.cascades
        outermost_types = compiled.levels[0].columns.types
        outermost, *inner = compiled.decoders(
            ENTITIES, lambda name: self._types.index(self._renames.get(name, name))
        )
        reader = reader_of(compiled.vocabulary, self.lists, tables)
        book = BookPart(
            tables.add(tagger.vocabulary) if tagger else _NO_WORDS,
            tagger.weights if tagger else weights(ints([]), ints([]), ints([]), 0),
            len(TAGS),
            reader if self.rules else reader._replace(words=_NO_WORDS),
            outermost,
            np.array([name in self._learned for name in self._types]),
            wanted_items(compiled.vocabulary, outermost_types),
            compiled.second_scorer,
        )
        grammars = (
            self._grammar_part(weighed, tables, is_evidence=True),
            self._grammar_part(unweighed, tables, is_evidence=self._weighs_unweighed),
        )
        ids = entry_ids(weighed), entry_ids(unweighed)
        lists = list(self.lists.texts)
        return EntityPlan(self._types, book, grammars, ids, inner, outermost_types, lists)

    def _grammar_part(
        self, cascade: Cascade, tables: TableBuilder, *, is_evidence: bool
    ) -> GrammarPart:
        """If a grammar `is_evidence`, the rules with a weight may test its matches."""
        evidence, rows_of_rules = cascade.evidence_items(self.compiled.vocabulary)
        return GrammarPart(
            reader_of(cascade.vocabulary, cascade.lists, tables),
            cascade.passes,
            ints(list(map(self._types.index, cascade.types))),
            cascade.shown,
            evidence if is_evidence else evidence[:0],
            rows_of_rules,
        )


def entry_ids(cascade: Cascade) -> EntryIds:
    by_list = cascade.lists.ids()
    numbers = {name: i for i, name in enumerate(cascade.lists.texts) if any(by_list[i])}
    if not numbers:
        return EntryIds(by_list, [])
    named = (lists_in(rule.steps) for rule in cascade.rules)
    return EntryIds(
        by_list, [[numbers[name] for name in names if name in numbers] for names in named]
    )
