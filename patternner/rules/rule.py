"""A rule as a syntax tree: a run of token patterns, with markers between them and a weight.

`parse` reads rules from text, `spell` writes them, `describe` puts them in English, and `compile`
turns them into arrays.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from patternner.rules.layers import ENTITIES, JOINT, LayerSpec, spec_of
from patternner.text.places import FINDING_KINDS
from patternner.text.vocabulary import ANY, PARTS, Item, without_part


@dataclass(frozen=True, slots=True)
class Not:
    """A token that fails a test: `!a`."""

    test: "Pattern"


@dataclass(frozen=True, slots=True)
class Both:
    """A token that passes several tests: `a&b`."""

    tests: tuple["Pattern", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """One of several sequences: `(a | b c)`."""

    options: tuple[tuple["Pattern", ...], ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    """`a+`, `a{2,4}`. With no `most`, there is no bound."""

    pattern: "Pattern"
    least: int = 1
    most: int | None = None


@dataclass(frozen=True, slots=True)
class Whole:
    """All the words of an entry in a word list, or of an entity that an earlier pass found."""

    kind: str
    name: str

    def in_full(self) -> Choice:
        """As tests of single tokens: one that is first and last, or a run from first to last."""
        word, first, last = (Item(self.kind, self.name + part) for part in PARTS)
        several = (Both((first, Not(last))), Repeat(Both((word, Not(last))), 0), last)
        return Choice(((Both((first, last)),), several))


Pattern = Item | Not | Both | Choice | Repeat | Whole

SKIP = Repeat(ANY, 0)
"""Any tokens, or none: `...`"""
REPEAT_SIGNS = {"?": (0, 1), "+": (1, None), "*": (0, None)}
"""The `least` and `most` of the repeats that have a sign."""


def conjuncts(pattern: Pattern) -> tuple[Pattern, ...]:
    """The tests that `&` joins, or else the pattern alone."""
    return pattern.tests if isinstance(pattern, Both) else (pattern,)


def is_test(pattern: Pattern) -> bool:
    """Whether a pattern always takes exactly one token."""
    if isinstance(pattern, Choice):
        return all(len(option) == 1 and is_test(option[0]) for option in pattern.options)
    return not isinstance(pattern, Repeat | Whole)


def one_word(pattern: Pattern) -> Pattern:
    """Under `!` and `&`, a word list or an entity stands for any one of its words."""
    match pattern:
        case Whole(kind, name):
            return Item(kind, name + PARTS[0])
        case Choice(options) if all(len(option) == 1 for option in options):
            return Choice(tuple((one_word(option[0]),) for option in options))
    return pattern


def items_in(patterns: Iterable[Pattern]) -> Iterator[Item]:
    """Every item that some patterns test, at their tokens or at related ones."""
    for pattern in patterns:
        match pattern:
            case Item(_, value):
                yield value if isinstance(value, Item) else pattern
            case Whole(kind, name):
                yield Item(kind, name + PARTS[0])
            case Not(inner) | Repeat(inner):
                yield from items_in([inner])
            case Both(tests):
                yield from items_in(tests)
            case Choice(options):
                yield from items_in(part for option in options for part in option)


def kinds_in(patterns: Iterable[Pattern]) -> set[str]:
    return {item.kind for item in items_in(patterns)}


def lists_in(patterns: Iterable[Pattern]) -> list[str]:
    """The names of the word lists that some patterns test, in order."""
    return [without_part(value) for kind, value in items_in(patterns) if kind == "list"]


MarkerKind = Literal["close", "open", "inside", "outside", "first", "follows", "link", "whole"]


class Marker(NamedTuple):
    """What happens at a gap, or, for a `link`, which relation holds between a pair. `whole` is
    only how a rule about whole spans spells its opening."""

    kind: MarkerKind
    type: str = ""
    after: str = ""
    """For `follows`: the type that closes where this one opens."""


OUTSIDE, FIRST = Marker("outside"), Marker("first")
MARKER_LEADS: dict[MarkerKind, str] = {"open": "", "close": "/", "inside": "in ", "whole": "whole "}
"""What stands before the type in a marker, as in `<in pers>`."""

GapClass = tuple[Marker, ...]
"""All that a gap holds: a closing, an opening, both, or neither."""

WeightList = tuple[tuple[GapClass, float], ...]


class Mark(NamedTuple):
    """A marker, and its place in a rule."""

    step: int
    """How many of the rule's steps come before the marker."""
    marker: Marker


class Section(NamedTuple):
    """The rules that are scored together."""

    layer: str
    level: int = 1

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    def __str__(self) -> str:
        """As a heading spells it: `level 2`, `relations`, `arguments level 2`."""
        if not self.spec.in_frames:
            return f"level {self.level}"
        return self.layer + f" level {self.level}" * (self.level > 1)


OUTERMOST = Section(ENTITIES)


class Rule(NamedTuple):
    """One line of a book or of a grammar."""

    steps: tuple[Pattern, ...]
    marks: tuple[Mark, ...]
    weight: float | tuple[WeightList, ...] | None = None
    """One weight, added at each marker; or a list for each marked gap; or none, in a grammar."""
    support: int | None = None
    confidence: float | None = None
    """Counts from the corpus. A cue has none."""
    level: int = 1
    """1 for outermost entities, 2 for those inside them, and so on."""
    file: str = ""
    line: int = 0
    force: str = ""
    """In a grammar, `must` or `never`."""
    layer: str = ENTITIES
    whole: bool = False
    """Whether its weight counts once, for just the span between its two markers."""

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    @property
    def is_joint(self) -> bool:
        """Whether it weighs a feature of the joint search, and so has no pattern."""
        return self.layer == JOINT

    @property
    def section(self) -> "Section":
        return Section(self.layer, self.level)

    @property
    def marked_steps(self) -> list[int]:
        return list(dict.fromkeys(mark.step for mark in self.marks))

    @property
    def balanced(self) -> bool:
        """Whether it marks whole entities, side by side, and nothing else."""
        return len(self.marks) % 2 == 0 and all(
            opening.marker.kind == "open"
            and closing.marker == Marker("close", opening.marker.type)
            and opening.step < closing.step
            for opening, closing in zip(self.marks[::2], self.marks[1::2], strict=True)
        )

    @property
    def place(self) -> str:
        """Its file and line, as a message gives them."""
        return f"{self.file}:{self.line}"

    @property
    def weight_count(self) -> int:
        return sum(map(len, self.weight)) if isinstance(self.weight, tuple) else 1

    @property
    def marker_weight(self) -> float | None:
        """The weight, or with lists, the mean of what they give to the markers that it shows."""
        if not isinstance(self.weight, tuple):
            return self.weight
        marks = [mark for mark in self.marks if mark.marker != OUTSIDE]  # lists call that ()
        weights = [
            dict(listed).get(tuple(m.marker for m in marks if m.step == step), 0.0)
            for step, listed in zip(self.marked_steps, self.weight, strict=True)
        ]
        return round(sum(weights) / len(weights), 2)


def tests_findings(rule: Rule) -> bool:
    """Whether a rule waits for the second pass."""
    return not kinds_in(rule.steps).isdisjoint(FINDING_KINDS)
