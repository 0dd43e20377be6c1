"""Precision, recall and F1 over exact spans and types."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

Key = tuple[Any, ...]
"""Everything about one entity, relation, trigger or argument that has to be right."""


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """How many things each side has and both share. A measure with nothing to divide by is 0."""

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
class TypedCounts:
    """Counts in all and for each type of either side, in alphabetical order."""

    overall: MatchCounts
    by_type: Mapping[str, MatchCounts]

    @classmethod
    def of(cls, gold: Set[Key], predicted: Set[Key], type_at: int = 0) -> "TypedCounts":
        """Compare two sets of keys, each of which has its type at the index `type_at`."""
        sides = gold, predicted, gold & predicted
        wanted, found, correct = (Counter(key[type_at] for key in side) for side in sides)
        return cls(
            MatchCounts(*map(len, sides)),
            {
                name: MatchCounts(wanted[name], found[name], correct[name])
                for name in sorted(wanted | found)
            },
        )

    @property
    def macro_f1(self) -> float:
        return fmean(counts.f1 for counts in self.by_type.values()) if self.by_type else 0.0

    def as_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.as_dict(),
            "by_type": as_dicts(self.by_type),
            "macro_f1": self.macro_f1,
        }


def as_dicts(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The `as_dict` of each value."""
    return {name: value.as_dict() for name, value in scores.items()}
