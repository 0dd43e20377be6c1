"""What a corpus teaches each layer: frames, and what is marked in them, level by level."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import RELATED, Document, Entity, Event, nesting_levels
from patternner.errors import PatternnerError
from patternner.kernels.decode import Spans
from patternner.kernels.ragged import ints
from patternner.kernels.spans import painted
from patternner.layers.descriptors.frames import descriptor_frames, framed
from patternner.layers.events.frames import trigger_frames
from patternner.layers.frames import Frames, Mentions, outermost_labels
from patternner.layers.paths.items import Paths
from patternner.layers.relations.pairs import EntityPairs
from patternner.layers.relations.subjects import Subjects
from patternner.rules.columns import Columns, FirstSpan, Links, OneSpan
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTOR,
    DESCRIPTORS,
    ENTITIES,
    RELATIONS,
    TRIGGERS,
    LayerSpec,
    spec_of,
)
from patternner.text.batch import Batch

DEEPEST_LEVEL = 4
MOST_TYPES = 200
NO_ANNOTATION = (
    "this corpus has no entities or events to learn from. Mine annotated text, such as "
    "<pers>Ada Quill</pers>; `patternner check` shows how a file is read."
)


class GoldLevel(NamedTuple):
    spans: Spans
    """A relation is a span of one position: its pair's number, counted from 1."""
    columns: Columns

    def states(self, position_count: int) -> np.ndarray:
        """The state of each position: 0 outside a span."""
        return painted(self.spans, position_count, 0).astype(np.int64)

    def counts(self) -> Counter[str]:
        return Counter(self.columns.types[state - 1] for state in self.spans.state.tolist())


class LayerGold(NamedTuple):
    layer: str
    frames: Frames
    levels: list[GoldLevel]
    """None, if the corpus lacks the layer."""

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    def counts(self) -> dict[str, int]:
        return dict(sorted(sum((level.counts() for level in self.levels), Counter()).items()))


def lesson(
    layer: str,
    documents: Sequence[Document],
    batch: Batch,
    fewest_nested: float,
    subjects: Subjects | None = None,
    paths: Paths | None = None,
) -> LayerGold:
    """A nested level must have at least `fewest_nested` spans."""
    if layer == RELATIONS:
        return _relations(documents, batch, subjects, paths)
    if layer == DESCRIPTORS:
        return _descriptors(documents, batch)
    if layer == ARGUMENTS:
        return _arguments(documents, batch, fewest_nested)
    marked = [own.entities if layer == ENTITIES else triggers_of(own.events) for own in documents]
    spans, types, *_ = Mentions.of(batch, marked)
    frames, levels = Frames.sentences(batch), _levels(spans, types, fewest_nested)
    if layer == TRIGGERS:
        frames = frames.with_entities(outermost_labels(batch, documents))
        levels[:1] = [GoldLevel(own.spans, FirstSpan(own.columns.types)) for own in levels[:1]]
    return LayerGold(layer, frames, levels)


def layers_of(documents: Sequence[Document]) -> list[str]:
    """Those that a corpus has."""
    relations = [relation for document in documents for relation in document.relations]
    present = {
        ENTITIES: any(document.entities for document in documents),
        RELATIONS: any(own.type != RELATED or not own.descriptor for own in relations),
        DESCRIPTORS: any(own.descriptor for own in relations),
        TRIGGERS: any(document.events for document in documents),
        ARGUMENTS: any(event.arguments for document in documents for event in document.events),
    }
    return [layer for layer, has in present.items() if has]


def triggers_of(events: Iterable[Event]) -> list[Entity]:
    """Events of one type that share a trigger are one event."""
    return list(dict.fromkeys(Entity(*event.trigger, event.type) for event in events))


def arguments_of(events: Iterable[Event]) -> list[Entity]:
    return [Entity(own.start, own.end, own.role) for event in events for own in event.arguments]


def with_all_spans(document: Document) -> Document:
    """The document with every annotated span as an entity, for cutting tokens around them."""
    spans = [*triggers_of(document.events), *arguments_of(document.events)]
    spans += [Entity(*own.descriptor, DESCRIPTOR) for own in document.relations if own.descriptor]
    return document.with_entities((*document.entities, *spans)) if spans else document


def _relations(
    documents: Sequence[Document], batch: Batch, subjects: Subjects | None, paths: Paths | None
) -> LayerGold:
    """Only the pairs whose types are ever related have a frame."""
    line = EntityPairs(batch, documents, subjects)
    pairs = line.candidates()
    wanted = {
        (number, relation.head, relation.tail): relation.type
        for number, document in enumerate(documents)
        for relation in reversed(document.relations)
    }
    names = [wanted.get(key, "") for key in pairs.keys()]  # noqa: SIM118
    types = _limited(sorted(set(names) - {""}))
    states = {name: state for state, name in enumerate(["", *types])}
    state, signatures = ints([states[name] for name in names]), pairs.signatures()
    possible = np.isin(signatures, signatures[state > 0])
    linked = ints(np.flatnonzero(state[possible]))
    level = GoldLevel(Spans(linked + 1, linked + 2, state[possible][linked]), Links(types))
    frames = line.frames(pairs := pairs.take(possible))
    return LayerGold(
        RELATIONS, paths.added(frames, pairs) if paths else frames, [level] if types else []
    )


def _descriptors(documents: Sequence[Document], batch: Batch) -> LayerGold:
    """Only the pairs whose types and order ever have a descriptor have a frame. One whose frame
    cannot hold its descriptor teaches nothing."""
    line = EntityPairs(batch, documents)
    pairs = line.candidates()
    described = [[own for own in document.relations if own.descriptor] for document in documents]
    start, end = batch.locate(
        [[Entity(*r.descriptor, DESCRIPTOR) for r in own if r.descriptor] for own in described]
    )
    keys = [(number, r.head, r.tail) for number, own in enumerate(described) for r in own]
    numbers = dict(reversed(list(zip(keys, range(len(keys)), strict=True))))
    number = ints([numbers.get(key, -1) for key in pairs.keys()])  # noqa: SIM118
    start, end, has = np.append(start, 0)[number], np.append(end, 0)[number], number >= 0
    signatures, head_first = pairs.signatures(), pairs.head < pairs.tail
    kept = np.isin(signatures, signatures[has]) & (head_first | ~head_first[has].all())
    kept[has] = framed(descriptor_frames(batch, line, pairs.take(has)), start[has], end[has])[1]
    frames = descriptor_frames(batch, line, pairs.take(kept))
    spans, whole = framed(frames, start[kept], end[kept])
    level = GoldLevel(spans.take(whole), OneSpan([DESCRIPTOR]))
    return LayerGold(DESCRIPTORS, frames, [level] if whole.any() else [])


def _arguments(documents: Sequence[Document], batch: Batch, fewest_nested: float) -> LayerGold:
    marked = [triggers_of(document.events) for document in documents]
    triggers = Mentions.of(batch, marked)
    frames = trigger_frames(batch, triggers).with_entities(outermost_labels(batch, documents))
    numbers = {(own, marked[own][i]): frame for frame, (own, i) in enumerate(triggers.keys())}
    owners = [
        [
            numbers.get((number, triggers_of([event])[0]), -1)
            for event in document.events
            for _ in event.arguments
        ]
        for number, document in enumerate(documents)
    ]
    found = Mentions.of(batch, [arguments_of(document.events) for document in documents])
    frame = ints([owners[number][i] for number, i in found.keys()])  # noqa: SIM118
    spans, frame = found.spans.take(frame >= 0), frame[frame >= 0]
    first, past = frames.edges[frame] + 1, frames.edges[frame + 1]
    shift = first - frames.source[first]
    spans = Spans(spans.start + shift, spans.end + shift, spans.state)
    spans = spans.take((first <= spans.start) & (spans.end <= past))
    return LayerGold(ARGUMENTS, frames, _levels(spans, found.types, fewest_nested))


def _levels(spans: Spans, types: Sequence[str], fewest_nested: float) -> list[GoldLevel]:
    names = [types[state] for state in spans.state.tolist()]
    levels: list[GoldLevel] = []
    for own in nesting_levels(map(Entity, spans.start.tolist(), spans.end.tolist(), names)):
        if len(levels) == DEEPEST_LEVEL or (levels and len(own) < fewest_nested):
            break
        start, end, names, *_ = map(list, zip(*own, strict=True))
        states = {name: state for state, name in enumerate(_limited(sorted(set(names))), 1)}
        state = [states[name] for name in names]
        levels.append(GoldLevel(Spans(ints(start), ints(end), ints(state)), Columns(list(states))))
    return levels


def _limited(types: list[str]) -> list[str]:
    if len(types) > MOST_TYPES:
        raise PatternnerError(
            f"this corpus has {len(types):,} types in one layer, and the limit is {MOST_TYPES}. "
            "`patternner check` lists them; was the wrong column read as the tags?"
        )
    return types


def fingerprint(documents: Sequence[Document]) -> str:
    digest = hashlib.sha256()
    for document in documents:
        entities = sorted(entity[:3] for entity in document.entities)
        digest.update(f"{document.text}\0{entities}\0".encode(errors="surrogatepass"))
    return digest.hexdigest()[:16]
