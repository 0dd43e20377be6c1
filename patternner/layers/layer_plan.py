"""Compile the rules for relations and events into all that finding those needs, as plain data."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.book.contents import RULE_FILES, Book
from patternner.book.verdicts.rules import ACCEPT, PIN
from patternner.errors import PatternnerError
from patternner.kernels.itemise import Reader
from patternner.kernels.items import Clauses
from patternner.kernels.nesting import Decoder
from patternner.kernels.ragged import ints
from patternner.kernels.skipping import SkipTrie
from patternner.layers.relations.signatures import Constraints, Scope
from patternner.rules.compile import compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.joint import Key, weights_by_key
from patternner.rules.layers import ANCHORS, ENTITIES, JOINT, LAYER_NAMES
from patternner.rules.locate import Locator, SlotMatcher
from patternner.rules.paths import has_paths
from patternner.rules.retyping import entity_types, rename_types
from patternner.rules.rule import Rule, items_in, lists_in
from patternner.settings import renames_in_turn
from patternner.text.itemise import reader_of
from patternner.text.kinds import ELSEWHERE, FRAME_KINDS, PATH
from patternner.text.learned_lists import lists_of_words
from patternner.text.lexicon import TableBuilder
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists

_LABEL_KINDS = (*FRAME_KINDS, *ANCHORS, PATH, "entity")


class View(NamedTuple):
    """How some rules see a frame."""

    reader: Reader
    labels: dict[str, dict[str, int]]
    """By kind and value, the items that a frame adds to those of its words."""

    def number(self, item: Item) -> int:
        return self.labels[item.kind].get(item.value, -1)


class Unweighed(NamedTuple):
    """The grammars' rules that have no weight. The arrays have a cell for each slot."""

    view: View
    matcher: SlotMatcher
    rule: np.ndarray
    layer: np.ndarray
    force: np.ndarray
    type: np.ndarray
    """An index into the plan's types."""
    reaches_out: np.ndarray
    """Whether its rule also holds of a subject that stands in another sentence."""


class LayerPlan(NamedTuple):
    present: list[str]
    """The layers that have rules."""
    types: list[str]
    """Those of them all, after the empty one."""
    view: View
    clauses: Clauses
    decoders: dict[str, list[Decoder]]
    """For each layer, by level."""
    plain_links: SkipTrie
    unweighed: Unweighed
    constraints: Constraints
    scope: Scope
    joint: dict[Key, float]
    """The weights that the book states for the joint search."""
    has_paths: bool
    as_mined: dict[str, str]
    """The names by which the rules know the types of entity that were renamed."""

    def weighed(self, layer: str) -> list[str]:
        """The outermost types of a layer that have weights, in the order of their states."""
        return [self.types[own] for level in self.decoders[layer][:1] for own in level.types[1:]]


class LayerRules:
    """The rules behind a plan, which explanations need as well."""

    def __init__(
        self,
        book: Book,
        unweighed: Grammar | None,
        renames: Mapping[str, str],
        tokeniser: Tokeniser,
    ) -> None:
        self._book, self._tokeniser = book, tokeniser
        self._grammars = [grammar for grammar in (unweighed, book.grammar) if grammar]
        self._pasted = [r for own in self._grammars for r in own.weighted if r.layer != ENTITIES]
        lines = [*(rule for rule in book.rules if rule.layer != ENTITIES), *self._pasted]
        self.joint = [rule for rule in lines if rule.layer == JOINT]
        self.weighted = [rule for rule in lines if rule.layer != JOINT]
        self.unweighed = [rule for grammar in self._grammars for rule in grammar.later]
        self._as_mined = _as_mined(book, lines, renames) if renames else {}
        # All rules see the entities under one set of names, so the grammars' take the book's.
        output = renames_in_turn(book.settings.renames, renames)
        names = {old: self._as_mined.get(old, old) for old in entity_types(self.unweighed)}
        names |= {old: self._as_mined.get(to, to) for old, to in output.items() if to}
        self._retyped = [rename_types(rule, names) for rule in self.unweighed]
        self.compiled = compile_rules(self.weighted, lists_of_words(book.lists), book.summary.types)
        self._locator = Locator(self._retyped)

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.compiled.vocabulary, self._locator.vocabulary]

    def plan(self, tables: TableBuilder) -> LayerPlan:
        book, compiled, rules = self._book, self.compiled, [*self.weighted, *self.unweighed]
        lists = {name: text for own in self._grammars[::-1] for name, text in own.lists.items()}
        weighed = {name for level in compiled.levels for name in level.columns.types}
        types = sorted({"", *weighed, *(mark.marker.type for mark in self._locator.marks)})
        by_hand = [*self._pasted, *_by_verdict(book, self.weighted)]
        return LayerPlan(
            sorted({rule.layer for rule in rules}),
            types,
            self._view(self.weighted, compiled.vocabulary, {**lists, **book.lists}, tables),
            compiled.clauses,
            {own: compiled.decoders(own, types.index) for own in LAYER_NAMES if own != ENTITIES},
            compiled.plain_links,
            self._unweighed(types, lists, tables),
            Constraints.of(book.summary, self.weighted, by_hand, self._retyped),
            Scope.of(book.summary, self.weighted, by_hand, self._retyped),
            weights_by_key(self.joint),
            has_paths(rules),
            self._as_mined,
        )

    def _unweighed(
        self, types: list[str], lists: Mapping[str, str], tables: TableBuilder
    ) -> Unweighed:
        locator = self._locator
        rules = [self.unweighed[number] for number in locator.rule]
        return Unweighed(
            self._view(self.unweighed, locator.vocabulary, lists, tables),
            locator.matcher,
            locator.rule,
            np.array([rule.layer for rule in rules], str),
            np.array([rule.force for rule in rules], str),
            ints([types.index(mark.marker.type) for mark in locator.marks]),
            np.array([r.force == "never" or ELSEWHERE in items_in(r.steps) for r in rules], bool),
        )

    def _view(
        self,
        rules: Sequence[Rule],
        vocabulary: Vocabulary,
        texts: Mapping[str, str],
        tables: TableBuilder,
    ) -> View:
        names = sorted(texts.keys() & lists_in({step for rule in rules for step in rule.steps}))
        lists = WordLists({name: texts[name] for name in names}, self._tokeniser)
        labels = {kind: vocabulary.of_kind(kind) for kind in _LABEL_KINDS}
        return View(reader_of(vocabulary, lists, tables), labels)


def _as_mined(book: Book, lines: Sequence[Rule], renames: Mapping[str, str]) -> dict[str, str]:
    """For each new name, the one that the weighted lines know. Two cannot share one."""
    known: dict[str, str] = {}
    for old in sorted({*book.summary.entities, *entity_types(lines)} if lines else ()):
        if (new := renames.get(old, old)) and known.setdefault(new, old) != old:
            raise PatternnerError(
                f"{known[new]} and {old} cannot both be called {new}, as the book's relations or "
                "events tell them apart. Give this --map to `mine`, or to `convert` afterwards."
            )
    return {new: old for new, old in known.items() if new != old}


def _by_verdict(book: Book, weighted: Sequence[Rule]) -> list[Rule]:
    """The later rules that a reviewer wrote or weighed. Accepting a mined one changes nothing."""
    own = [verdict for verdict in book.verdicts.values() if verdict.rule.layer != ENTITIES]
    lines = (rule for rule in weighted if rule.support != 0 and rule.file.endswith(RULE_FILES))
    mined = {rule[:2] for rule in lines} if own else set()
    return [r for kind, r, *_ in own if kind == PIN or (kind == ACCEPT and r[:2] not in mined)]
