"""The options of mining, with their defaults and their checks.

`Settings` is their one definition. `patternner.mine`, the commands, the scikit-learn estimator and
book.toml all go by the names of its fields.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import TypedDict

from patternner.errors import PatternnerError

PRESETS = ("default", "cues", "paper", "rules")
LONGEST_PATTERN = 10
INGREDIENTS = (
    *("classes", "lists", "learned lists", "spellings", "document", "runs", "affixes", "tags"),
    *("rules", "multi-token rules", "cues"),
)
DESCRIPTOR_INGREDIENTS = ("words", "chunks", "verb patterns", "sequences")
"""What benchmarks can leave out with `Settings.without`."""

Progress = Callable[[str], None]
"""Is told each stage of a long job as it starts."""


def silently(stage: str) -> None:
    """A Progress that tells nobody."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a book is mined."""

    support: int = 5
    """How often a mined rule must occur with its markers."""
    confidence: float = 0.5
    """The share of a pattern's occurrences that must have the rule's markers."""
    preset: str = "default"
    max_length: int | None = None
    """Steps in a mined pattern. The default is 4 under `paper`, otherwise 5."""
    max_rules: int | None = None
    """Weights in the whole book. By default held-out text chooses, for a short book; a layer
    with cues has 50,000, and `paper` has no bound."""
    names: bool = True
    """Whether rules may quote names and other words that only the corpus knows."""
    nested: bool = True
    """Whether to learn entities inside entities. `paper` never does."""
    given_tags: bool = False
    """Whether lemmas and parts of speech are those that come with the input, now and later."""
    given_entities: bool = False
    """Whether entities come with the input, so that only relations and events are learned."""
    joint: bool | None = None
    """Whether entities and relations are chosen together. By default they are, if the corpus has
    enough relations to learn that from."""
    split_hyphens: bool | None = None
    """Whether `drug-induced` is three tokens. By default it is if the corpus often marks a part."""
    paths: bool = False
    """Whether paths through the corpus's relations and any known facts are evidence."""
    fact_score: float = 0.5
    """The score from which a relation that the first pass finds is a fact for the second."""
    cutoff: int = 1
    """How often a value of a template's feature must occur to be a candidate."""
    features: tuple[str, ...] = ()
    columns: tuple[int, ...] = ()
    given_tokens: bool = False
    """What `mine` records of a template: its lines, the columns that input must have beside the
    token's, and whether Chinese or Japanese input must come split into words."""
    without: tuple[str, ...] = ()
    """INGREDIENTS to leave out, to measure what they add."""
    renames: Mapping[str, str] = field(default_factory=dict, hash=False)
    """New names for types of the corpus and of the grammar. The empty name drops a type."""

    def __post_init__(self) -> None:
        if not isinstance(self.support, Real) or self.support < 1 or self.support % 1:
            raise PatternnerError(
                f"--support is a number of occurrences, not a share, so {self.support} cannot be. "
                "Give a whole number such as 5."
            )
        object.__setattr__(self, "support", int(self.support))
        if not 0 < self.confidence <= 1:
            meant = f"For {self.confidence:g}%, give {self.confidence / 100:g}."
            raise PatternnerError(
                f"--conf is a share, above 0 and at most 1, so {self.confidence:g} cannot be. "
                + (meant if 1 < self.confidence <= 100 else "Try 0.5.")
            )
        if not 0 <= self.fact_score <= 1:
            raise PatternnerError("--fact-score is a probability, from 0 to 1.")
        if self.preset not in PRESETS:
            raise PatternnerError(f"there is no preset {self.preset!r}. Use {', '.join(PRESETS)}.")
        if self.joint and self.preset == "paper":
            raise PatternnerError("--preset paper learns no relations, so leave out --joint.")
        if self.joint and self.paths:
            raise PatternnerError("paths join entities that are already found: leave out --joint.")
        if self.cutoff < 1:
            raise PatternnerError("--cutoff is a number of occurrences, so it is at least 1.")
        for name in ("without", "features", "columns"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        known = (*INGREDIENTS, *DESCRIPTOR_INGREDIENTS)
        if unknown := sorted(set(self.without) - set(known)):
            raise PatternnerError(f"there is no ingredient {unknown[0]!r}. Use {', '.join(known)}.")
        if self.max_length is not None and not 1 <= self.max_length <= LONGEST_PATTERN:
            raise PatternnerError(f"--max-length must be from 1 to {LONGEST_PATTERN} tokens.")
        if self.max_rules is not None and self.max_rules < 1:
            raise PatternnerError("--max-rules must be at least 1.")

    @property
    def length(self) -> int:
        """`max_length`, or its default."""
        return self.max_length or (4 if self.preset == "paper" else 5)


class Choices(TypedDict, total=False):
    """The fields of `Settings` that a caller may give. Type checkers cannot derive keywords from a
    dataclass, so they are named again here, and a test keeps the two in step."""

    support: int
    confidence: float
    preset: str
    max_length: int | None
    max_rules: int | None
    names: bool
    nested: bool
    given_tags: bool
    given_entities: bool
    joint: bool | None
    split_hyphens: bool | None
    paths: bool
    fact_score: float
    cutoff: int
    without: tuple[str, ...]
    renames: Mapping[str, str]


def renames_in_turn(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, str]:
    """One renaming of types that does what two do, one after the other."""
    return {**second, **{old: second.get(new, new) for old, new in first.items()}}
