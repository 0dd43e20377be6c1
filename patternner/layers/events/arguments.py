"""The layer of arguments: who and what takes part in an event. Each trigger has a frame, in which
every token knows where it stands from that trigger."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, painted
from patternner.document import Argument, Document
from patternner.kernels.engine import fold
from patternner.layers.context import LayerContext
from patternner.layers.findings import Finding, arguments_of, triggers_of
from patternner.layers.frames import (
    Frames,
    Label,
    Mentions,
    commas_in,
    count_band,
    distance_band,
    end_to_end,
)
from patternner.layers.gold import AnnotatedBatch, LayerGold, gold_levels
from patternner.layers.layer import Layer
from patternner.layers.marking import mark_spans
from patternner.layers.why_not import AnnotatedText
from patternner.rules.layers import ARGUMENTS, TRIGGER
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES, SIDES
from patternner.text.simplified import compared_form
from patternner.text.spelling import normal

REACH = 120
"""How many tokens from its trigger an argument may end."""
OUT_OF_REACH = f"It reaches more than {REACH} tokens from its trigger."
NOT_A_TRIGGER = "Its trigger was not found."


class Arguments(Layer):
    name = ARGUMENTS

    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        """An argument that its trigger's frame does not hold is left out."""
        documents, batch = corpus.documents, corpus.batch
        triggers = [triggers_of(document.events) for document in documents]
        anchors = Mentions.of(batch, triggers)
        frames = trigger_frames(batch, anchors).with_entities(batch, documents)
        frame_of_trigger = {
            (number, triggers[number][i][:3]): frame
            for frame, (number, i) in enumerate(anchors.keys())
        }
        frame_of_argument = [
            [
                frame_of_trigger.get((number, (*event.trigger, event.type)), -1)
                for event in document.events
                for _ in event.arguments
            ]
            for number, document in enumerate(documents)
        ]
        arguments = Mentions.of(batch, [arguments_of(document.events) for document in documents])
        frame = ints([frame_of_argument[number][i] for number, i in arguments.keys()])  # noqa: SIM118
        spans = _in_frames(arguments.spans.take(frame >= 0), frames, frame[frame >= 0])
        levels = gold_levels(spans, arguments.types, corpus.fewest_nested)
        return LayerGold(self.name, frames, levels)

    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        """Give the new events their arguments. The input's events get no more."""
        if not any(context.triggers):
            return list(documents)
        batch, anchors = context.batch, Mentions.of(context.batch, context.triggers)
        frames = trigger_frames(batch, anchors).with_entities(batch, context.as_mined(documents))
        keys = anchors.keys()
        found = [defaultdict[tuple[int, int, str], list[Argument]](list) for _ in documents]
        nowhere = np.zeros(len(frames.source), np.bool_)
        for frame, _, span in mark_spans(self.name, frames, context, blocked=nowhere):
            number, i = keys[frame]
            argument = Argument(span.type, span.start, span.end, span.score)
            found[number][context.triggers[number][i][:3]] += context.above_minimum([argument])
        return list(map(_with_arguments, documents, found))

    def why_impossible(self, claim: Finding, text: AnnotatedText) -> str:
        if not text.has_anchors(claim):
            return NOT_A_TRIGGER
        (first, past), (start, end) = text.positions(claim), text.positions(claim.anchors[0])
        is_far = first < start - REACH or past > end + REACH
        return super().why_impossible(claim, text) or (OUT_OF_REACH if is_far else "")


def trigger_frames(batch: Batch, triggers: Mentions) -> Frames:
    """For each trigger, as much of its sentence as is within REACH."""
    start, end, state = triggers.spans
    sentence = np.searchsorted(batch.edges, start)
    first = np.maximum(batch.edges[sentence - 1] + 1, start - REACH)
    past = np.minimum(batch.edges[sentence], end + REACH)
    edges, places = end_to_end([(first, past - first)])
    frames = Frames(edges, np.maximum(places, 0), {})
    source, is_token = frames.source, places >= 0
    start, end, event = frames.spread(start), frames.spread(end), frames.spread(state)
    is_anchor, is_after = is_token & (start <= source) & (source < end), source >= end
    # The tokens that lie between each position and the trigger.
    low, high = np.where(is_after, end, source + 1), np.where(is_after, source, start)

    def around(kind: str, values: Sequence[str], column: np.ndarray) -> Label:
        return Label.of(kind, values, np.where(is_token & ~is_anchor, column, -1))

    opens_trigger = np.zeros(len(batch.words), np.bool_)
    opens_trigger[triggers.spans.start] = True
    words, word = np.unique(_trigger_words(batch, triggers.spans), return_inverse=True)
    labels = {
        "anchor": Label.of(TRIGGER, [""], np.where(is_anchor, 0, -1)),
        "typed anchor": Label.of(TRIGGER, triggers.types, np.where(is_anchor, event, -1)),
        "event": Label.of("event", triggers.types, event),
        "trigger": Label.of("trigger", words.tolist(), frames.spread(word)),
        "side": around("side", SIDES, is_after),
        "distance": around("distance", DISTANCES, distance_band(high - low)),
        "commas": around("commas", COUNTS, count_band(commas_in(batch), low, high)),
        "between": around("between", COUNTS, count_band(opens_trigger, low, high)),
        "other": around("other", triggers.types, painted(triggers.spans, len(batch.words))[source]),
    }
    return frames._replace(labels=labels)


def _trigger_words(batch: Batch, spans: Spans) -> list[str]:
    """The text of each trigger as `trigger:` tests it: in lower case, with single blanks."""
    starts, ends = batch.plain.from_original(batch.starts[spans.start], batch.ends[spans.end - 1])
    return [
        fold(compared_form(normal(" ".join(words.split())), batch.language))
        for words in map(batch.plain.text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    ]


def _in_frames(spans: Spans, frames: Frames, frame: np.ndarray) -> Spans:
    """Each span of the batch as a span of its `frame`, if that holds all of it."""
    first, past = frames.edges[frame] + 1, frames.edges[frame + 1]
    shift = first - frames.source[first]
    spans = Spans(spans.start + shift, spans.end + shift, spans.state)
    return spans.take((first <= spans.start) & (spans.end <= past))


def _with_arguments(
    document: Document, by_trigger: dict[tuple[int, int, str], list[Argument]]
) -> Document:
    if not by_trigger:
        return document
    events = []
    for event in document.events:
        arguments = by_trigger.get((*event.trigger, event.type))
        events.append(event._replace(arguments=tuple(arguments)) if arguments else event)
    return replace(document, events=tuple(events))
