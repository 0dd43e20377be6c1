"""Find triggers, and then each trigger's arguments."""

from collections.abc import Sequence

from patternner.document import Argument, Document, Entity, Event, Span
from patternner.kernels.decode import Spans
from patternner.kernels.ragged import ints
from patternner.kernels.spans import covered
from patternner.layers.context import LayerContext
from patternner.layers.events.frames import trigger_frames
from patternner.layers.frames import Frames, Mentions, outermost_labels
from patternner.layers.gold import triggers_of
from patternner.layers.mark_frames import mark
from patternner.rules.layers import ARGUMENTS, TRIGGERS


def find_events(documents: Sequence[Document], scene: LayerContext) -> list[list[Event]]:
    """For each document, its new events. Their triggers overlap none that it already has."""
    batch = scene.batch
    known = [triggers_of(document.events) for document in documents]
    numbers = {name: number for number, name in enumerate(scene.plan.types)}
    types = ints([numbers.get(trigger.type, 0) for each in known for trigger in each])
    given = Spans(*batch.locate(known), types)
    entities = outermost_labels(batch, documents)
    sentences = Frames.sentences(batch).with_entities(entities)
    triggers: list[list[Entity]] = [[] for _ in documents]
    taken = covered(given.start, given.end, len(batch.words))
    for own in mark(TRIGGERS, sentences, taken, scene, given=given):
        triggers[own.document].append(Entity(own.start, own.end, own.type, own.score))
    mentions = Mentions.of(batch, triggers)
    frames = trigger_frames(batch, mentions).with_entities(entities)
    arguments: list[list[Argument]] = [[] for _ in range(frames.size)]
    if frames.size:
        for own in mark(ARGUMENTS, frames, frames.source < 0, scene):
            arguments[own.frame].append(Argument(own.type, own.start, own.end, own.score))
    events: list[list[Event]] = [[] for _ in documents]
    for (number, i), own_arguments in zip(mentions.keys(), arguments, strict=True):
        start, end, name, score, _ = triggers[number][i]
        events[number].append(Event(name, Span(start, end), tuple(own_arguments), score))
    return events
