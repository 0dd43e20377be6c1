"""What all the explanations of one book share."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from patternner.rules.locate import Locator
from patternner.rules.rule import ENTITIES, Section
from patternner.tasks.entities.find_entities import EntityFinder, Trace
from patternner.tasks.explaining.contrast import Lines, Stage
from patternner.tasks.find_layers import LayerFinder
from patternner.tasks.frames.frames import Frames
from patternner.tasks.layers.scene import Scene, Step
from patternner.text.batch import Batch


class Explainer:
    def __init__(self, finder: EntityFinder, layers: LayerFinder | None) -> None:
        self.finder, self.layers, self._lines = finder, layers, dict[Section, Lines]()

    @cached_property
    def types(self) -> dict[str, list[str]]:
        """For the entities, and for each other layer that has rules."""
        types = defaultdict[str, set[str]](set, {ENTITIES: set(self.finder.types)})
        if self.layers:
            for rule in (*self.layers.rules.weighted, *self.layers.rules.grammar.rules):
                types[rule.layer].update(mark.marker.type for mark in rule.marks)
        return {layer: sorted(own - {""}) for layer, own in types.items()}

    def weighed(self, layer: str) -> list[str]:
        """The outermost types of a later layer that have lines with a weight."""
        levels = self.layers.rules.compiled.of_layer(layer) if self.layers else []
        return levels[0].columns.types if levels else []

    def stages(self, trace: Trace, scene: Scene | None, batch: Batch) -> Iterator[Stage]:
        sentences = Frames.sentences(batch)
        for own in trace.decodings:
            section = Section(ENTITIES, own.depth + 1)
            step = Step(
                section, sentences, own.items, own.source, own.scores, own.barred, own.found
            )
            yield Stage(step, own.level, own.types, self._lines_of(section), batch)
        if scene:
            for step in scene.steps or ():
                level = scene.rules.compiled.of_layer(step.section.layer)[step.section.level - 1]
                yield Stage(step, level, level.columns.types, self._lines_of(step.section), batch)

    def _lines_of(self, section: Section) -> Lines:
        if section not in self._lines:
            rules, compiled = self.finder.rules, self.finder.compiled
            if self.layers and section.layer != ENTITIES:
                rules, compiled = list(self.layers.rules.weighted), self.layers.rules.compiled
            assert compiled
            level = compiled.levels[compiled.sections.index(section)]
            own = [rule for rule in rules if (rule.layer, rule.level) == section]
            self._lines[section] = Lines(Locator(own, compiled.vocabulary), level.columns)
        return self._lines[section]
