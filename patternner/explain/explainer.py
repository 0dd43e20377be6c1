"""What all the explanations of one book share."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from patternner.book.compiled.annotator import Annotator
from patternner.book.compiled.plan import Compiler
from patternner.explain.contrast import Stage
from patternner.explain.lines import Lines
from patternner.layers.context import Decoding
from patternner.layers.entities.cascade import Cascade, GrammarMatches
from patternner.layers.entities.find import Draft
from patternner.layers.frames import Frames
from patternner.layers.pipeline import Trace
from patternner.rules.joint import Key, key_of
from patternner.rules.layers import ENTITIES
from patternner.rules.locate import Locator
from patternner.rules.rule import OUTERMOST, Rule, Section


class Explainer:
    def __init__(self, annotator: Annotator, compiler: Compiler) -> None:
        """The annotator runs the compiler's plan."""
        self.annotator, self.compiler, self._lines = annotator, compiler, dict[Section, Lines]()

    @cached_property
    def types(self) -> dict[str, list[str]]:
        """For the entities, and for each other layer that has rules."""
        types = defaultdict[str, set[str]](set, {ENTITIES: set(self.annotator.plan.entities.types)})
        for rule in (*self.compiler.layers.weighted, *self.compiler.layers.unweighed):
            types[rule.layer].update(mark.marker.type for mark in rule.marks)
        return {layer: sorted(own - {""}) for layer, own in types.items()}

    @cached_property
    def joint_lines(self) -> dict[Key, list[Rule]]:
        lines: dict[Key, list[Rule]] = {}
        for line in self.compiler.layers.joint:
            lines.setdefault(key_of(line), []).append(line)
        return lines

    def matches(self, draft: Draft) -> list[tuple[Cascade, GrammarMatches]]:
        """Those of each grammar for entities."""
        cascades = zip(self.compiler.entities.cascades, draft.workings.findings, strict=True)
        size = len(draft.analysis.words.at)
        return [(own, own.matches(findings, size)) for own, findings in cascades if own.rules]

    def stages(self, trace: Trace) -> list[Stage]:
        """The joint search's frames come first, since they are those that decided."""
        searched = trace.search.context.decodings if trace.search else ()
        steps = *searched, *self._entity_steps(trace.context.draft), *trace.context.decodings
        return [Stage(step, self._lines_of(step.section), trace.context.batch) for step in steps]

    def _entity_steps(self, draft: Draft) -> Iterator[Decoding]:
        if not self.annotator.plan.entities.has_weights:
            return
        frames = Frames.sentences(draft.analysis.batch)
        yield Decoding(
            OUTERMOST, frames, np.arange(len(frames.source)), *draft.workings.decoded[:4]
        )
        for depth, inner in enumerate(self.annotator.entities.inner_levels(draft), 2):
            yield Decoding(Section(ENTITIES, depth), frames, inner.source, *inner.decoded[:4])

    def _lines_of(self, section: Section) -> Lines:
        if section not in self._lines:
            entities, layers = self.compiler.entities, self.compiler.layers
            is_entity = section.layer == ENTITIES
            compiled = entities.compiled if is_entity else layers.compiled
            rules = entities.rules if is_entity else layers.weighted
            level = compiled.levels[compiled.sections.index(section)]
            own = [rule for rule in rules if (rule.layer, rule.level) == section]
            types = entities.types_of(level) if is_entity else level.columns.types
            self._lines[section] = Lines(Locator(own, compiled.vocabulary), level, types)
        return self._lines[section]
