"""`compare` scores predicted documents against gold ones, and gives a `Report`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from patternner.document import Document, Entity, outermost, overlap_test
from patternner.errors import PatternnerError
from patternner.scoring.confusion import confusion_matrix
from patternner.scoring.events import EventScores, score_events
from patternner.scoring.matches import MatchCounts, TypedCounts, as_dicts
from patternner.scoring.pairing import require_same_count, text_mismatch
from patternner.scoring.relations import DescriptorScores, score_descriptors, score_relations
from patternner.scoring.slots import COSTS, FAULTS, SlotErrors, find_faults
from patternner.scoring.tokens import TokenScores, score_tokens


@dataclass(frozen=True, slots=True)
class Report:
    """Every measure of one comparison. Types are those of either side, in alphabetical order."""

    overall: MatchCounts
    by_type: Mapping[str, MatchCounts]
    slot_errors: SlotErrors
    slot_errors_by_type: Mapping[str, SlotErrors]
    confusion: Mapping[str, Mapping[str, int]]
    """`confusion[gold marker][predicted marker]`, with every cell but none/none."""
    relations: TypedCounts | None = None
    descriptors: DescriptorScores | None = None
    events: EventScores | None = None
    """Each of these three is None if the gold has no such layer."""
    tokens: Mapping[str, TokenScores] = field(default_factory=dict)
    """Under `triggers` and `arguments`, if the gold has any."""

    @property
    def headlines(self) -> dict[str, MatchCounts]:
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
    def by_layer(self) -> dict[str, TypedCounts]:
        """The strictest measure of each layer that the gold has, by the types that it marks."""
        layers = {"entities": TypedCounts(self.overall, self.by_type)}
        if self.relations:
            layers["relations"] = self.relations
        if self.descriptors:
            layers["descriptors"] = TypedCounts(self.descriptors.complete, {})
        if self.events:
            layers["triggers"] = self.events.triggers
            layers["arguments"] = self.events.roles
        return {name: scores for name, scores in layers.items() if scores.overall.gold}

    @property
    def foreign_types(self) -> dict[str, int]:
        """How often each type that the gold lacks was predicted."""
        return {name: counts.predicted for name, counts in self.by_type.items() if not counts.gold}

    def as_dict(self) -> dict[str, Any]:
        """The report as plain values, ready for JSON."""
        optional = {
            "relations": self.relations,
            "descriptors": self.descriptors,
            "events": self.events,
        }
        return {
            "overall": self.overall.as_dict(),
            "by_type": as_dicts(self.by_type),
            "slot_errors": self.slot_errors.as_dict(),
            "slot_errors_by_type": as_dicts(self.slot_errors_by_type),
            "confusion": {marker: dict(row) for marker, row in self.confusion.items()},
            **{name: scores.as_dict() for name, scores in optional.items() if scores},
            **({"tokens": as_dicts(self.tokens)} if self.tokens else {}),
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
    require_same_count(gold, predicted)
    for index, (reference, prediction) in enumerate(zip(gold, predicted, strict=True)):
        if reference.text != prediction.text:
            raise text_mismatch(reference, prediction, index)

    gold, predicted = list(map(scorable, gold, gold)), list(map(scorable, predicted, gold))
    wanted = [_counted_entities(document, nested) for document in gold]
    found = [_counted_entities(document, nested) for document in predicted]
    entities = TypedCounts.of(_keys(wanted), _keys(found))
    faults = defaultdict[str, Counter[str]](Counter)
    for gold_entities, found_entities in zip(wanted, found, strict=True):
        for name, fault in find_faults(gold_entities, found_entities, COSTS[costs]):
            faults[name][fault] += 1
    all_faults = sum(faults.values(), Counter[str]())
    return Report(
        overall=entities.overall,
        by_type=entities.by_type,
        slot_errors=SlotErrors.from_faults(all_faults, entities.overall.gold, COSTS[costs]),
        slot_errors_by_type={
            name: SlotErrors.from_faults(faults[name], counts.gold, COSTS[costs])
            for name, counts in entities.by_type.items()
        },
        confusion=confusion_matrix(wanted, found, entities.by_type),
        relations=score_relations(gold, predicted),
        descriptors=score_descriptors(gold, predicted),
        events=score_events(gold, predicted),
        tokens=score_tokens(gold, predicted),
    )


def scorable(document: Document, gold: Document) -> Document:
    """The document without what lies in the passages and types that `gold` left unannotated."""
    if not (gold.unannotated_passages or gold.unannotated_types):
        return document
    is_unannotated = overlap_test(gold.unannotated_passages)
    entities = (
        entity
        for entity in document.entities
        if entity.type not in gold.unannotated_types
        and not is_unannotated(entity.start, entity.end)
    )
    events = tuple(
        event._replace(
            arguments=tuple(a for a in event.arguments if not is_unannotated(a.start, a.end))
        )
        for event in document.events
        if not is_unannotated(*event.trigger)
    )
    return replace(document.with_entities(entities), events=events)


def fault_changes(before: SlotErrors | None, after: SlotErrors | None) -> dict[str, int]:
    """How many more faults of each kind there are afterwards. None stands for no faults."""
    return {fault: getattr(after, fault, 0) - getattr(before, fault, 0) for fault in FAULTS}


def changes_by_type(before: Report, after: Report) -> dict[str, dict[str, int]]:
    """`fault_changes` for each type of either report."""
    old, new = before.slot_errors_by_type, after.slot_errors_by_type
    return {name: fault_changes(old.get(name), new.get(name)) for name in sorted({*old, *new})}


def _counted_entities(document: Document, nested: bool) -> set[Entity]:
    """The distinct entities that count, without their scores."""
    entities = document.entities if nested else outermost(document.entities)
    return {Entity(entity.start, entity.end, entity.type) for entity in entities}


def _keys(by_document: Iterable[set[Entity]]) -> set[tuple[str, int, int, int]]:
    return {
        (entity.type, number, entity.start, entity.end)
        for number, entities in enumerate(by_document)
        for entity in entities
    }
