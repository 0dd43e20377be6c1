"""Precision, recall and F1 over exact spans and types."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

Key = tuple[Any, ...]
"""Everything about one relation, trigger or argument that has to be right."""


@dataclass(frozen=True, slots=True)
class Matches:
    """A measure with nothing to divide by is 0."""

    gold: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.correct else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.correct else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.predicted) if self.correct else 0.0

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True, slots=True)
class TypedMatches:
    """Types are those of either side, in alphabetical order."""

    overall: Matches
    by_type: Mapping[str, Matches]

    @classmethod
    def of(cls, gold: Set[Key], predicted: Set[Key], part: int = 0) -> "TypedMatches":
        """Compare two sets of keys, in which the type is at `part`."""
        sides = gold, predicted, gold & predicted
        wanted, found, correct = (Counter(key[part] for key in side) for side in sides)
        return cls(
            Matches(*map(len, sides)),
            {
                name: Matches(wanted[name], found[name], correct[name])
                for name in sorted(wanted | found)
            },
        )

    @property
    def macro_f1(self) -> float:
        return fmean(own.f1 for own in self.by_type.values()) if self.by_type else 0.0

    def as_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.as_dict(),
            "by_type": {name: own.as_dict() for name, own in self.by_type.items()},
            "macro_f1": self.macro_f1,
        }
