"""The layer of triggers: the words that state an event. Its frames are the sentences, with tests
for the entities that were found in them."""

from collections.abc import Sequence
from dataclasses import replace

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, covered
from patternner.document import Document, Entity, Event, Span
from patternner.layers.context import LayerContext
from patternner.layers.findings import triggers_of
from patternner.layers.frames import Frames, Mentions
from patternner.layers.gold import AnnotatedBatch, GoldLevel, LayerGold, gold_levels
from patternner.layers.layer import Layer
from patternner.layers.marking import mark_spans
from patternner.rules.columns import FirstSpan
from patternner.rules.layers import TRIGGERS


class Triggers(Layer):
    name = TRIGGERS

    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        documents, batch = corpus.documents, corpus.batch
        triggers = Mentions.of(batch, [triggers_of(document.events) for document in documents])
        levels = gold_levels(triggers.spans, triggers.types, corpus.fewest_nested)
        if levels:
            levels[0] = GoldLevel(levels[0].spans, FirstSpan(levels[0].columns.types))
        return LayerGold(self.name, Frames.sentences(batch).with_entities(batch, documents), levels)

    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        """Add events without arguments. Their triggers overlap none that the input has."""
        batch = context.batch
        frames = Frames.sentences(batch).with_entities(batch, context.as_mined(documents))
        given = _given_triggers(documents, context)
        blocked = covered(given.start, given.end, len(batch.words))
        found: list[list[Entity]] = [[] for _ in documents]
        for marked in mark_spans(self.name, frames, context, blocked=blocked, given=given):
            found[marked.document].append(marked.span)
        context.triggers = found
        return list(map(_with_events, documents, map(context.above_minimum, found)))


def _given_triggers(documents: Sequence[Document], context: LayerContext) -> Spans:
    """Their states index the plan's types. A type that it lacks is the empty one."""
    given = [triggers_of(document.events) for document in documents]
    numbers = {name: number for number, name in enumerate(context.plan.types)}
    states = [numbers.get(trigger.type, 0) for triggers in given for trigger in triggers]
    return Spans(*context.batch.locate(given), ints(states))


def _with_events(document: Document, triggers: Sequence[Entity]) -> Document:
    if not triggers:
        return document
    in_order = sorted(triggers, key=lambda trigger: (trigger.start, -trigger.end, trigger.type))
    new = (Event(name, Span(start, end), (), score) for start, end, name, score, _ in in_order)
    return replace(document, events=(*document.events, *new))
