"""Compile the rules of the layers after the entities into plain data, which the cache can keep."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.itemise import Reader
from patternner.arrays.nesting import Decoder
from patternner.arrays.ragged import ints
from patternner.arrays.skipping import SkipTrie
from patternner.errors import PatternnerError
from patternner.layers.rule_set import RuleSet
from patternner.layers.signatures import Scope
from patternner.rules.compile import compile_rules
from patternner.rules.joint import Key, weights_by_key
from patternner.rules.layers import ANCHORS, LAYER_SPECS, RELATIONS
from patternner.rules.locate import Locator, SlotMatcher
from patternner.rules.paths import has_paths
from patternner.rules.retyping import entity_types, rename_types
from patternner.rules.rule import Rule, items_in, lists_in
from patternner.settings import renames_in_turn
from patternner.text.itemise import reader_of
from patternner.text.kinds import ELSEWHERE, FRAME_KINDS, PATH
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists

_LABEL_KINDS = (*FRAME_KINDS, *ANCHORS, PATH, "entity")


class View(NamedTuple):
    """How one group of rules numbers the items of a frame."""

    reader: Reader
    """For the items of its words."""
    labels: dict[str, dict[str, int]]
    """For the items that the frame adds, by kind and value."""

    def number(self, item: Item) -> int:
        return self.labels[item.kind].get(item.value, -1)


class Unweighed(NamedTuple):
    """The grammars' rules that have no weight. Each array has a cell for each of their markers."""

    view: View
    matcher: SlotMatcher
    rule: np.ndarray
    layer: np.ndarray
    force: np.ndarray
    type: np.ndarray
    """An index into the plan's types."""
    crosses_sentences: np.ndarray
    """Whether the rule also holds of a subject that stands in another sentence."""


class LayerPlan(NamedTuple):
    """All that the layers after the entities need in order to run."""

    present: list[str]
    """The layers that have rules."""
    types: list[str]
    """The empty type, and then those of all these layers."""
    view: View
    decoders: dict[str, list[Decoder]]
    """For each layer, one for each level."""
    plain_links: SkipTrie
    """The rules for relations that have only tests and skips."""
    unweighed: Unweighed
    scopes: dict[str, Scope]
    """For each layer that is present and is about pairs."""
    subjects: Mapping[str, str]
    mutual: Sequence[str]
    """These two are as in the book's summary."""
    joint: dict[Key, float]
    """The weights that the book states for the joint search."""
    has_paths: bool
    as_mined: dict[str, str]
    """For each type of entity that was renamed, the name by which the rules know it."""

    @property
    def searches_jointly(self) -> bool:
        """A path is looked up by its entities' names, so with paths they must be found first."""
        return bool(self.joint) and RELATIONS in self.present and not self.has_paths

    def weighed(self, layer: str) -> list[str]:
        """The outermost types of a layer that have weights, in the order of their states."""
        decoders = self.decoders[layer]
        return [self.types[number] for number in decoders[0].types[1:]] if decoders else []


class LayerRules:
    """The rules behind a LayerPlan, kept apart as explanations need them."""

    def __init__(self, rule_set: RuleSet) -> None:
        self._rule_set, self.summary = rule_set, rule_set.summary
        self._grammars = [grammar for grammar in (rule_set.unweighed, rule_set.grammar) if grammar]
        in_grammars = [rule for grammar in self._grammars for rule in grammar.weighted]
        lines = [rule for rule in (*rule_set.rules, *in_grammars) if rule.spec.in_frames]
        self.joint = [rule for rule in lines if rule.is_joint]
        self.weighted = [rule for rule in lines if not rule.is_joint]
        self.by_hand = [*in_grammars, *rule_set.reviewed]
        """The rules with a weight that a person gave them."""
        self.unweighed = [rule for grammar in self._grammars for rule in grammar.later]
        self._as_mined = _mined_names(rule_set, lines)
        self.retyped = self._with_mined_names(self.unweighed)
        """The unweighed rules as they are matched."""
        self.present = sorted({rule.layer for rule in (*self.weighted, *self.unweighed)})
        word_lists = lists_of_words(rule_set.lists)
        self.compiled = compile_rules(self.weighted, word_lists, self.summary.types)
        self._locator = Locator(self.retyped)

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.compiled.vocabulary, self._locator.vocabulary]

    def plan(self, tables: TableBuilder, scopes: dict[str, Scope]) -> LayerPlan:
        compiled = self.compiled
        grammar_lists: dict[str, str] = {}
        for grammar in reversed(self._grammars):
            grammar_lists |= grammar.lists
        all_lists = {**grammar_lists, **self._rule_set.lists}
        weighed = {name for level in compiled.levels for name in level.columns.types}
        types = sorted({"", *weighed, *(mark.marker.type for mark in self._locator.marks)})
        layers = [spec.name for spec in LAYER_SPECS if spec.in_frames]
        return LayerPlan(
            present=self.present,
            types=types,
            view=self._view(self.weighted, compiled.vocabulary, all_lists, tables),
            decoders={layer: compiled.decoders(layer, types.index) for layer in layers},
            plain_links=compiled.plain_links,
            unweighed=self._unweighed_plan(types, grammar_lists, tables),
            scopes=scopes,
            subjects=self.summary.subjects,
            mutual=self.summary.mutual,
            joint=weights_by_key(self.joint),
            has_paths=has_paths([*self.weighted, *self.unweighed]),
            as_mined=self._as_mined,
        )

    def _with_mined_names(self, rules: Sequence[Rule]) -> list[Rule]:
        """All rules see the entities under one set of names, so a grammar's take the book's."""
        output = renames_in_turn(self._rule_set.mined_renames, self._rule_set.renames)
        names = {old: self._as_mined.get(old, old) for old in entity_types(rules)}
        names |= {old: self._as_mined.get(new, new) for old, new in output.items() if new}
        return [rename_types(rule, names) for rule in rules]

    def _unweighed_plan(
        self, types: list[str], lists: Mapping[str, str], tables: TableBuilder
    ) -> Unweighed:
        locator = self._locator
        rules = [self.unweighed[number] for number in locator.rule]
        crosses = [rule.force == "never" or ELSEWHERE in items_in(rule.steps) for rule in rules]
        return Unweighed(
            view=self._view(self.unweighed, locator.vocabulary, lists, tables),
            matcher=locator.matcher,
            rule=locator.rule,
            layer=np.array([rule.layer for rule in rules], str),
            force=np.array([rule.force for rule in rules], str),
            type=ints([types.index(mark.marker.type) for mark in locator.marks]),
            crosses_sentences=np.array(crosses, bool),
        )

    def _view(
        self,
        rules: Sequence[Rule],
        vocabulary: Vocabulary,
        texts: Mapping[str, str],
        tables: TableBuilder,
    ) -> View:
        names = sorted(texts.keys() & lists_in({step for rule in rules for step in rule.steps}))
        lists = WordLists({name: texts[name] for name in names}, self._rule_set.tokeniser)
        labels = {kind: vocabulary.of_kind(kind) for kind in _LABEL_KINDS}
        return View(reader_of(vocabulary, lists, tables), labels)


def _mined_names(rule_set: RuleSet, lines: Sequence[Rule]) -> dict[str, str]:
    """For each new name of a type of entity, the old one that the weighted `lines` test."""
    if not (lines and rule_set.renames):
        return {}
    known: dict[str, str] = {}
    for old in sorted({*rule_set.summary.entities, *entity_types(lines)}):
        new = rule_set.renames.get(old, old)
        if new and known.setdefault(new, old) != old:
            raise PatternnerError(
                f"{known[new]} and {old} cannot both be called {new}, as the book's relations or "
                "events tell them apart. Give this --map to `mine`, or to `convert` afterwards."
            )
    return {new: old for new, old in known.items() if new != old}
