"""A hand-written grammar: passes of rules, with their word lists and examples."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document
from patternner.rules.rule import Rule, kinds_in

HIDDEN = "_"
"""A type that starts with this is a step of the cascade, and is never output."""


class Pass(NamedTuple):
    """Rules that run together, and see the entities of the passes before them."""

    name: str
    rules: list[Rule]


class Stated(NamedTuple):
    """A relation, a descriptor, a trigger or an argument, by its words."""

    layer: str
    type: str
    words: str
    about: tuple[str, ...] = ()
    """The words of the head and the tail; or the type and the words of the trigger."""


class GrammarExample(NamedTuple):
    """A `match:` or `no match:` line."""

    document: Document
    wanted: bool
    """Whether its entities must be found, or must not."""
    file: str
    line: int
    facts: tuple[tuple[Stated, ...], ...] = ()
    """The parts of each relation and event that it states. With any, its entities are given."""


@dataclass
class Grammar:
    """All that some `.rules` files say, with the files that they include."""

    language: str
    roots: list[Path]
    """The files that were named, which include the others."""
    sources: dict[Path, str] = field(default_factory=dict)
    """The text of every file that was read."""
    borrowed: dict[Path, Path] = field(default_factory=dict)
    """Those of the files that belong to grammars that ship, with their paths among those."""
    passes: list[Pass] = field(default_factory=list)
    after_book: list[Pass] = field(default_factory=list)
    """The passes that build on a book's entities. They are not among the `passes`."""
    weighted: list[Rule] = field(default_factory=list)
    """Lines with a weight, such as those pasted from a book. They are scored, not matched."""
    later: list[Rule] = field(default_factory=list)
    """The rules with no weight for relations and events. They run in one pass."""
    lists: dict[str, str] = field(default_factory=dict)
    examples: list[GrammarExample] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def rules(self) -> Iterator[Rule]:
        """Those for entities that have no weight, in order."""
        return (rule for _, rules in self.passes for rule in rules)

    @property
    def types(self) -> list[str]:
        return sorted({mark.marker.type for rule in self.rules for mark in rule.marks})

    def whole(self) -> "Grammar":
        """With the passes after the book among the others, to count or to check them."""
        return replace(self, passes=[*self.passes, *self.after_book], after_book=[])

    def for_given_entities(self) -> "Grammar":
        """Without the rules that find entities."""
        weighted = [rule for rule in self.weighted if rule.spec.in_frames]
        return replace(self, passes=[], after_book=[], weighted=weighted)

    def schedule(self) -> list[list[int]]:
        """The numbers of the rules, in the rounds in which they run. `must` and `never` come
        before all others, or, if they test entities, before the others of their own pass."""
        first: list[int] = []
        rounds, numbers = [first], count()
        for _, rules in self.passes:
            binding, plain = list[int](), list[int]()
            for rule in rules:
                if not rule.force:
                    plain.append(next(numbers))
                elif "entity" in kinds_in(rule.steps):
                    binding.append(next(numbers))
                else:
                    first.append(next(numbers))
            rounds += [binding, plain]
        return list(filter(None, rounds))
