"""Scores of triggers and arguments, by exact span."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from patternner.document import Document
from patternner.scoring.matches import Key, MatchCounts, TypedCounts, as_dicts


@dataclass(frozen=True, slots=True)
class EventScores:
    """The measures of a corpus with events."""

    trigger_spans: MatchCounts
    """Whatever their type."""
    triggers: TypedCounts
    arguments: TypedCounts
    """By event type. An argument is an event type, a role and a span, whichever its trigger."""
    roles: TypedCounts
    """The same arguments, by role."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "trigger_spans": self.trigger_spans.as_dict(),
            "triggers": self.triggers.as_dict(),
            "arguments": self.arguments.as_dict() | {"by_role": as_dicts(self.roles.by_type)},
        }


def score_events(gold: Sequence[Document], predicted: Sequence[Document]) -> EventScores | None:
    triggers = _triggers(gold), _triggers(predicted)
    if not triggers[0]:
        return None
    wanted, found = ({key[1:] for key in side} for side in triggers)
    arguments = _arguments(gold), _arguments(predicted)
    return EventScores(
        trigger_spans=MatchCounts(len(wanted), len(found), len(wanted & found)),
        triggers=TypedCounts.of(*triggers),
        arguments=TypedCounts.of(*arguments),
        roles=TypedCounts.of(*arguments, type_at=1),
    )


def _triggers(documents: Sequence[Document]) -> set[Key]:
    return {
        (event.type, number, *event.trigger)
        for number, document in enumerate(documents)
        for event in document.events
    }


def _arguments(documents: Sequence[Document]) -> set[Key]:
    return {
        (event.type, argument.role, number, argument.start, argument.end)
        for number, document in enumerate(documents)
        for event in document.events
        for argument in event.arguments
    }
