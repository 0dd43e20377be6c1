"""Events as one label on each word, `T_Type` or `A_Role`.

Such a label does not say which trigger an argument has, so that is guessed on reading.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from patternner.document import Argument, Document, Entity, Event, Span

TRIGGER, ARGUMENT = "T_", "A_"
_PAUSES = frozenset(",;:.!?，；：。！？")


def trigger_marks(document: Document) -> list[Entity]:
    return [Entity(*event.trigger, TRIGGER + event.type) for event in document.events]


def argument_marks(document: Document) -> list[Entity]:
    """Those with a trigger, and those without, which are entities of the type `A_Role`."""
    return [
        Entity(argument.start, argument.end, ARGUMENT + argument.role)
        for event in document.events
        for argument in event.arguments
    ] + [entity for entity in document.entities if entity.type.startswith(ARGUMENT)]


def word_labels(
    marks: Iterable[Entity], starts: Sequence[int], ends: Sequence[int]
) -> dict[int, str]:
    """The label of each word that a mark touches. Of several, the shortest mark gives it, and of
    those the type that sorts first."""
    ordered = sorted({(m.end - m.start, m.type, m.start, m.end) for m in marks}, reverse=True)
    return {
        word: name
        for _, name, start, end in ordered
        for word in range(bisect_right(ends, start), bisect_left(starts, end))
    }


def attach_arguments(
    text: str, triggers: Sequence[Entity], arguments: Iterable[Entity]
) -> tuple[Event, ...]:
    """Events from triggers, in order, and arguments, each with its type or role as its type.

    An argument goes to the trigger on its left or on its right: the one that fewer punctuation
    marks part from it, then the nearer, then the right one.
    """
    if not triggers:
        return ()
    pauses = [0, *accumulate(character in _PAUSES for character in text)]
    starts = [trigger.start for trigger in triggers]
    taken: list[list[Argument]] = [[] for _ in triggers]

    def distance(start: int, end: int) -> tuple[int, int]:
        return pauses[end] - pauses[start], end - start

    for start, end, role, *_ in arguments:
        right = bisect_left(starts, start)
        gaps = {}  # the right one first, since it wins a tie
        if right < len(triggers):
            gaps[right] = distance(end, starts[right])
        if right:
            gaps[right - 1] = distance(triggers[right - 1].end, start)
        taken[min(gaps, key=gaps.__getitem__)].append(Argument(role, start, end))
    return tuple(
        Event(trigger.type, Span(trigger.start, trigger.end), tuple(its_arguments))
        for trigger, its_arguments in zip(triggers, taken, strict=True)
    )
