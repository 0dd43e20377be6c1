"""What the layers after the entities share: their compiled rules, and a batch's items for them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.engine.decode import Spans
from patternner.engine.items import Items, derive
from patternner.engine.match import Firings
from patternner.rules.compile import CompiledRules, compile_rules
from patternner.rules.locate import Locator
from patternner.rules.rule import Rule, Section, lists_in
from patternner.tasks.frames.frames import Frames
from patternner.tasks.frames.paths import Paths
from patternner.text.analysis import Analyser, Analysis
from patternner.text.classes import ClassTable
from patternner.text.itemise import Itemiser
from patternner.text.wordlists import WordLists


class LaterRules:
    """The lines with a weight, compiled, and a grammar's rules without one."""

    def __init__(
        self,
        weighted: Sequence[Rule],
        unweighed: Sequence[Rule],
        lists: tuple[Mapping[str, str], Mapping[str, str]],
        classes: ClassTable | None,
        analyser: Analyser,
    ) -> None:
        """Each kind of rule has its own `lists`."""
        self.weighted, self.classes = weighted, classes
        self.compiled: CompiledRules = compile_rules(weighted)
        self.grammar = Locator(unweighed)
        tokeniser = analyser.splitter.tokeniser
        self.lists, self.grammar_lists = (
            WordLists({name: texts[name] for name in _lists_of(rules) if name in texts}, tokeniser)
            for rules, texts in zip((weighted, unweighed), lists, strict=True)
        )
        self.itemiser, self.grammar_itemiser = (
            Itemiser(own.vocabulary, listed, classes, analyser.language)
            for own, listed in ((self.compiled, self.lists), (self.grammar, self.grammar_lists))
        )


class Step(NamedTuple):
    """How one section was decoded, for explanations."""

    section: Section
    frames: Frames
    items: Items
    source: np.ndarray
    """For each position of `items`, the one of the frames."""
    scores: np.ndarray
    barred: Spans
    found: Spans


class Scene:
    """One batch. With `traced`, it keeps what explanations need."""

    def __init__(self, rules: LaterRules, analysis: Analysis, *, traced: bool = False) -> None:
        self.rules, self.analysis, self.batch = rules, analysis, analysis.batch
        self.steps: list[Step] | None = [] if traced else None
        self.paths: Paths | None = None
        """Those that the last pass over the pairs could follow."""
        self.matches: list[tuple[str, Frames, Firings]] = []
        """If traced, the firings of the grammar's rules, each time with their layer and frames."""

    def items(self, frames: Frames) -> Items:
        """For the lines with a weight, before their tests are combined."""
        return frames.items(self._whole, self.rules.compiled.vocabulary)

    def derived(self, items: Items) -> Items:
        return derive(items, self.rules.compiled.clauses)

    def fire_grammar(self, layer: str, frames: Frames) -> Firings:
        """The firings of the grammar's rules for a layer."""
        locator = self.rules.grammar
        own = np.array([rule.layer == layer for rule in locator.rules], np.bool_)[locator.rule]
        if not own.any():
            return Firings(locator.rule[:0], locator.rule[:0])
        gap, slot = locator.fire(frames.items(self._for_grammar, locator.vocabulary))
        firings = Firings(gap[own[slot]], slot[own[slot]])
        if self.steps is not None:
            self.matches.append((layer, frames, firings))
        return firings

    def record(self, step: Step) -> None:
        if self.steps is not None:
            self.steps.append(step)

    @cached_property
    def _whole(self) -> Items:
        return self.rules.itemiser.items(self.analysis)

    @cached_property
    def _for_grammar(self) -> Items:
        return self.rules.grammar_itemiser.items(self.analysis)


def _lists_of(rules: Sequence[Rule]) -> list[str]:
    return sorted(set(lists_in({step for rule in rules for step in rule.steps})))
