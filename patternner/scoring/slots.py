"""The slot error rate: pair overlapping entities at least cost, and weigh what went wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np

from patternner.document import Entity


@dataclass(frozen=True, slots=True)
class Costs:
    """What an evaluation campaign charged for each fault."""

    name: str
    insertion: float
    deletion: float
    type: float
    extent: float
    both: float


COSTS = {
    "etape": Costs("etape", insertion=1.0, deletion=1.0, type=0.5, extent=0.5, both=1.0),
    "ester2": Costs("ester2", insertion=1.0, deletion=1.0, type=0.5, extent=0.5, both=0.7),
}


INSERTION, DELETION, WRONG_TYPE, WRONG_EXTENT, BOTH = FAULTS = (
    *("insertions", "deletions", "type_errors", "extent_errors", "both"),
)
"""The kinds of fault, each under the name of its count in `SlotErrors`."""


@dataclass(frozen=True, slots=True)
class SlotErrors:
    """Counts of faults. A pair wrong in type and extent counts under `both` alone."""

    gold: int
    insertions: int
    deletions: int
    type_errors: int
    extent_errors: int
    both: int
    costs: Costs

    @classmethod
    def from_faults(cls, faults: Counter[str], gold: int, costs: Costs) -> "SlotErrors":
        return cls(gold=gold, costs=costs, **{fault: faults[fault] for fault in FAULTS})

    @property
    def cost(self) -> float:
        return (
            self.insertions * self.costs.insertion
            + self.deletions * self.costs.deletion
            + self.type_errors * self.costs.type
            + self.extent_errors * self.costs.extent
            + self.both * self.costs.both
        )

    @property
    def rate(self) -> float | None:
        """Cost per gold entity, which can exceed 1; None if there is no gold entity."""
        return self.cost / self.gold if self.gold else None

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "rate": self.rate}


def find_faults(
    gold: Iterable[Entity], predicted: Iterable[Entity], costs: Costs
) -> Iterator[tuple[str, str]]:
    """Yield each fault in one text, with the type that it counts against."""
    for gold_group, predicted_group in overlapping_groups(gold, predicted):
        unpaired_gold, unpaired_predicted = set(gold_group), set(predicted_group)
        for wanted, found in _cheapest_pairs(gold_group, predicted_group, costs):
            unpaired_gold.remove(wanted)
            unpaired_predicted.remove(found)
            if (wanted.start, wanted.end) != (found.start, found.end):
                yield wanted.type, WRONG_EXTENT if wanted.type == found.type else BOTH
            elif wanted.type != found.type:
                yield wanted.type, WRONG_TYPE
        yield from ((entity.type, DELETION) for entity in unpaired_gold)
        yield from ((entity.type, INSERTION) for entity in unpaired_predicted)


Spanned = TypeVar("Spanned", bound=tuple[Any, ...])
"""A tuple that starts with a start, an end and a type, as an entity does."""


def overlapping_groups(
    gold: Iterable[Spanned], predicted: Iterable[Spanned]
) -> Iterator[tuple[list[Spanned], list[Spanned]]]:
    """Cut the text wherever no entity of either side crosses.

    Groups come out sorted, so the solver breaks ties alike whatever the order of the input.
    """
    sided = [*((entity, 0) for entity in gold), *((entity, 1) for entity in predicted)]
    group: tuple[list[Spanned], list[Spanned]] = ([], [])
    reach = 0
    for entity, side in sorted(sided, key=lambda pair: pair[0][:3]):
        if entity[0] >= reach and any(group):
            yield group
            group = ([], [])
        group[side].append(entity)
        reach = max(reach, entity[1])
    if any(group):
        yield group


def _cheapest_pairs(
    gold: Sequence[Entity], predicted: Sequence[Entity], costs: Costs
) -> list[tuple[Entity, Entity]]:
    if not gold or not predicted:
        return []
    if len(gold) == len(predicted) == 1:
        # Nearly every group is of this kind, and any pair is cheaper than leaving both unpaired.
        return [(gold[0], predicted[0])]

    from scipy.optimize import linear_sum_assignment  # slow to import

    gains = _gains(gold, predicted, costs)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    return [(gold[i], predicted[j]) for i, j in zip(rows, columns, strict=True) if gains[i, j]]


def _gains(gold: Sequence[Entity], predicted: Sequence[Entity], costs: Costs) -> np.ndarray:
    """What each pair saves over a deletion and an insertion: (gold, predicted), 0 if apart."""
    gold_starts, gold_ends, gold_types = (column[:, None] for column in _columns(gold))
    starts, ends, types = _columns(predicted)
    same_span = (gold_starts == starts) & (gold_ends == ends)
    same_type = gold_types == types
    exact = same_span & same_type
    cost = np.select([exact, same_span, same_type], [0, costs.type, costs.extent], costs.both)
    # Whole hundredths keep ties exact. The scale lets exact matches decide a tie and nothing more.
    saved = np.rint(100 * (costs.deletion + costs.insertion - cost))
    overlap = (gold_starts < ends) & (starts < gold_ends)
    return (saved * (len(gold) + 1) + exact) * overlap


def _columns(entities: Sequence[Entity]) -> list[np.ndarray]:
    return [np.array(column) for column in zip(*(e[:3] for e in entities), strict=True)]
