"""What all the explanations of one book share: its annotator, its types and its indexed lines."""

from collections import defaultdict
from functools import cached_property
from itertools import compress

from patternner.book.compiled.annotator import Annotator
from patternner.book.compiled.compiler import Compiler
from patternner.explain.entries import BookLists
from patternner.explain.reasons import ReasonIndex
from patternner.rules.joint import Key, key_of
from patternner.rules.layers import ENTITIES
from patternner.rules.locate import Locator
from patternner.rules.rule import Rule, Section
from patternner.text.learned_lists import WordTable


class Explainer:
    def __init__(self, annotator: Annotator, compiler: Compiler) -> None:
        """Both are of one book. The compiler's need have only the first line of each word list."""
        self.annotator, self.compiler = annotator, compiler
        self._reasons: dict[Section, ReasonIndex] = {}

    @cached_property
    def types(self) -> dict[str, list[str]]:
        """The types that the book marks, for the entities and each other layer that has rules."""
        types = defaultdict[str, set[str]](set, {ENTITIES: set(self.annotator.plan.entities.types)})
        if after_book := self.annotator.entities.after_book:
            types[ENTITIES].update(compress(after_book.cascade.types, after_book.cascade.shown))
        for rule in (*self.compiler.layers.weighted, *self.compiler.layers.unweighed):
            types[rule.layer].update(mark.marker.type for mark in rule.marks)
        return {layer: sorted(names - {""}) for layer, names in types.items()}

    @cached_property
    def joint_lines(self) -> dict[Key, list[Rule]]:
        """The lines of the joint search, by the feature that they weigh."""
        lines: dict[Key, list[Rule]] = {}
        for line in self.compiler.layers.joint:
            lines.setdefault(key_of(line), []).append(line)
        return lines

    @cached_property
    def lists(self) -> BookLists:
        tables = self.annotator.plan.tables
        by_unit = {unit: WordTable(rows) for unit, (_, rows) in tables.lists.items()}
        return BookLists(
            self.compiler.lists,
            {
                name: (unit, by_unit[unit], number)
                for unit, numbers in tables.list_numbers.items()
                for name, number in numbers.items()
            },
        )

    def reasons(self, section: Section) -> ReasonIndex:
        """The index of a section's lines, which is built when it is first needed."""
        if section not in self._reasons:
            entities, layers = self.compiler.entities, self.compiler.layers
            in_frames = section.spec.in_frames
            compiled = layers.compiled if in_frames else entities.compiled
            rules = layers.weighted if in_frames else entities.rules
            level = compiled.levels[compiled.sections.index(section)]
            types = level.columns.types if in_frames else entities.types_of(level)
            lines = [rule for rule in rules if (rule.layer, rule.level) == section]
            self._reasons[section] = ReasonIndex(Locator(lines, compiled.vocabulary), level, types)
        return self._reasons[section]
