"""Score predicted documents against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from patternner.document import Document, Entity, outermost, overlap_test
from patternner.errors import PatternnerError
from patternner.scoring.confusion import NO_MARKER, marker_pairs
from patternner.scoring.events import EventScores, score_events
from patternner.scoring.matches import Matches, TypedMatches
from patternner.scoring.pairing import require_same_count, text_mismatch
from patternner.scoring.relations import DescriptorScores, score_descriptors, score_relations
from patternner.scoring.slots import COSTS, Fault, SlotErrors, find_faults
from patternner.scoring.tokens import TokenScores, score_tokens


@dataclass(frozen=True, slots=True)
class Report:
    """Every measure of one comparison. Types are those of either side, in alphabetical order."""

    overall: Matches
    by_type: Mapping[str, Matches]
    slot_errors: SlotErrors
    slot_errors_by_type: Mapping[str, SlotErrors]
    confusion: Mapping[str, Mapping[str, int]]
    """`confusion[gold marker][predicted marker]`, with every cell but none/none."""
    relations: TypedMatches | None = None
    descriptors: DescriptorScores | None = None
    events: EventScores | None = None
    """Each of these three is None if the gold has no such layer."""
    tokens: Mapping[str, TokenScores] = field(default_factory=dict)
    """Under `triggers` and `arguments`, if the gold has any."""

    @property
    def headlines(self) -> dict[str, Matches]:
        """The main measures of each layer that the gold has."""
        lines = {"entities": self.overall} if self.overall.gold else {}
        if self.relations:
            lines["relations"] = self.relations.overall
        if self.descriptors:
            lines["descriptors, complete"] = self.descriptors.complete
            lines["descriptors, partial"] = self.descriptors.partial
        if self.events:
            lines["trigger spans"] = self.events.trigger_spans
            lines["typed triggers"] = self.events.triggers.overall
            lines["arguments"] = self.events.arguments.overall
        return lines

    @property
    def foreign_types(self) -> dict[str, int]:
        """How often each type that the gold lacks was predicted."""
        return {name: own.predicted for name, own in self.by_type.items() if not own.gold}

    def as_dict(self) -> dict[str, Any]:
        """The report as plain values, ready for JSON."""
        layers = {
            "relations": self.relations,
            "descriptors": self.descriptors,
            "events": self.events,
        }
        tokens = {name: each.as_dict() for name, each in self.tokens.items()}
        return {
            "overall": self.overall.as_dict(),
            "by_type": {name: each.as_dict() for name, each in self.by_type.items()},
            "slot_errors": self.slot_errors.as_dict(),
            "slot_errors_by_type": {
                name: each.as_dict() for name, each in self.slot_errors_by_type.items()
            },
            "confusion": {marker: dict(row) for marker, row in self.confusion.items()},
            **{name: layer.as_dict() for name, layer in layers.items() if layer},
            **({"tokens": tokens} if tokens else {}),
        }


def compare(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    costs: str = "etape",
    nested: bool = False,
) -> Report:
    """Score two annotations of the same texts, given in the same order.

    Only the outermost entities count, unless `nested` is set. `costs` is a key of `COSTS`.
    Relations, descriptors and events are scored if the gold has any.
    """
    if costs not in COSTS:
        raise PatternnerError(f"there are no costs named {costs!r}. Use {' or '.join(COSTS)}.")
    charges = COSTS[costs]
    require_same_count(gold, predicted)

    wanted, found, correct = Counter[str](), Counter[str](), Counter[str]()
    faults = defaultdict[str, Counter[Fault]](Counter)
    markers = Counter[tuple[str, str]]()
    for index, (reference, prediction) in enumerate(zip(gold, predicted, strict=True)):
        if reference.text != prediction.text:
            raise text_mismatch(reference, prediction, index)
        gold_entities, entities = (
            _scored(judged(side, reference), nested) for side in (reference, prediction)
        )
        wanted.update(entity.type for entity in gold_entities)
        found.update(entity.type for entity in entities)
        correct.update(entity.type for entity in gold_entities & entities)
        markers.update(marker_pairs(gold_entities, entities))
        for name, fault in find_faults(gold_entities, entities, charges):
            faults[name][fault] += 1

    types = sorted(wanted | found)
    all_faults = sum(faults.values(), Counter[Fault]())
    sides = [list(map(judged_layers, side, gold)) for side in (gold, predicted)]
    return Report(
        overall=Matches(wanted.total(), found.total(), correct.total()),
        by_type={name: Matches(wanted[name], found[name], correct[name]) for name in types},
        slot_errors=SlotErrors.from_faults(all_faults, wanted.total(), charges),
        slot_errors_by_type={
            name: SlotErrors.from_faults(faults[name], wanted[name], charges) for name in types
        },
        confusion=_matrix(markers, types),
        relations=score_relations(*sides),
        descriptors=score_descriptors(*sides),
        events=score_events(*sides),
        tokens=score_tokens(*sides),
    )


def judged(document: Document, gold: Document) -> list[Entity]:
    """The document's entities, outside the passages and types that `gold` did not annotate."""
    is_unannotated = overlap_test(gold.unannotated_passages)
    return [
        entity
        for entity in document.entities
        if entity.type not in gold.unannotated_types
        and not is_unannotated(entity.start, entity.end)
    ]


def judged_layers(document: Document, gold: Document) -> Document:
    """The document without the relations and events that `gold` did not look for."""
    if not (gold.unannotated_passages or gold.unannotated_types):
        return document
    is_unannotated = overlap_test(gold.unannotated_passages)
    events = tuple(
        event._replace(
            arguments=tuple(a for a in event.arguments if not is_unannotated(a.start, a.end))
        )
        for event in document.events
        if not is_unannotated(*event.trigger)
    )
    return replace(document.with_entities(judged(document, gold)), events=events)


def _scored(entities: list[Entity], nested: bool) -> set[Entity]:
    """The distinct entities that count, without their scores."""
    entities = entities if nested else outermost(entities)
    return {Entity(entity.start, entity.end, entity.type) for entity in entities}


def _matrix(counts: Counter[tuple[str, str]], types: Sequence[str]) -> dict[str, dict[str, int]]:
    markers = [NO_MARKER, *(marker for name in types for marker in (f"<{name}>", f"</{name}>"))]
    matrix = {row: {column: counts[row, column] for column in markers} for row in markers}
    del matrix[NO_MARKER][NO_MARKER]
    return matrix
