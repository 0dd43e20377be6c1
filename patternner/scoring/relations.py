"""Scores of relations, and of the words that state them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from patternner.document import Document, Span
from patternner.scoring.matches import Key, MatchCounts, TypedCounts


@dataclass(frozen=True, slots=True)
class DescriptorScores:
    """A descriptor is right only in a relation that is right."""

    complete: MatchCounts
    partial: MatchCounts
    """Sharing a character is enough, but a descriptor is paired only once."""

    def as_dict(self) -> dict[str, Any]:
        return {"complete": self.complete.as_dict(), "partial": self.partial.as_dict()}


def score_relations(gold: Sequence[Document], predicted: Sequence[Document]) -> TypedCounts | None:
    """Strict: the type, the direction, both spans and both entity types must be right."""
    wanted, found = ({key for key, _ in _relations(side)} for side in (gold, predicted))
    return TypedCounts.of(wanted, found) if wanted else None


def score_descriptors(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> DescriptorScores | None:
    wanted, found = _descriptors(gold), _descriptors(predicted)
    if not wanted:
        return None
    wanted_count, found_count = (sum(map(len, side.values())) for side in (wanted, found))
    pairs = [(wanted[key], found[key]) for key in wanted.keys() & found.keys()]
    return DescriptorScores(
        MatchCounts(wanted_count, found_count, sum(len(ours & theirs) for ours, theirs in pairs)),
        MatchCounts(wanted_count, found_count, sum(_most_overlaps(*pair) for pair in pairs)),
    )


def _relations(documents: Sequence[Document]) -> Iterator[tuple[Key, Span | None]]:
    for number, document in enumerate(documents):
        for relation in document.relations:
            head, tail = document.entities[relation.head], document.entities[relation.tail]
            yield (relation.type, number, head[:3], tail[:3]), relation.descriptor


def _descriptors(documents: Sequence[Document]) -> dict[Key, set[Span]]:
    spans = defaultdict[Key, set[Span]](set)
    for key, descriptor in _relations(documents):
        if descriptor:
            spans[key].add(descriptor)
    return spans


def _most_overlaps(ours: set[Span], theirs: set[Span]) -> int:
    """The most one-to-one pairs that overlap. Taking the earliest ends first is optimal."""
    left = sorted(theirs, key=lambda span: span.end)
    for start, end in sorted(ours, key=lambda span: span.end):
        if partner := next((s for s in left if max(start, s.start) < min(end, s.end)), None):
            left.remove(partner)
    return len(theirs) - len(left)
