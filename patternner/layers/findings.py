"""Findings: one shape for what any layer says of a text, so that tools treat all layers alike."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import RELATED, Document, Entity, Event
from patternner.layers.frames import Frames
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTOR,
    DESCRIPTORS,
    ENTITIES,
    LAYER_NAMES,
    RELATIONS,
    TRIGGERS,
    LayerSpec,
    spec_of,
)
from patternner.text.batch import Batch

Anchors = tuple[Entity, ...]
"""What a frame is about: a head and a tail, a trigger, or nothing. They have no scores."""


class Finding(NamedTuple):
    """An entity, a relation, a descriptor, a trigger or an argument."""

    start: int
    end: int
    """For a relation, these hold both of its entities."""
    type: str
    """A descriptor has none."""
    layer: str = ENTITIES
    anchors: Anchors = ()
    score: float | None = None

    @classmethod
    def link(cls, name: str, pair: Iterable[Entity], score: float | None = None) -> "Finding":
        """A relation from the first entity of a pair to the second."""
        head, tail = (Entity(*entity[:3]) for entity in pair)
        start, end = min(head.start, tail.start), max(head.end, tail.end)
        return cls(start, end, name, RELATIONS, (head, tail), score)

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    @property
    def bare(self) -> "Finding":
        """The finding without its score, for comparing."""
        return Finding(*self[:5])

    @property
    def untyped(self) -> "Finding":
        """The finding without its type or its score."""
        return Finding(self.start, self.end, "", self.layer, self.anchors)

    def named(self, text: str) -> str:
        """Such as: works_for “Ada” → “Acme”; or: Person “Ada” of Hire “joined”."""
        spec, words = self.spec, _quoted(self, text)
        if len(self.anchors) == 2:
            pair = " → ".join(_quoted(anchor, text) for anchor in self.anchors)
            if spec.is_link:
                return f"{self.type or f'a {spec.noun}'} {pair}"
            return f"{spec.noun} {words} of {pair}"
        anchors = (f"{anchor.type} {_quoted(anchor, text)}" for anchor in self.anchors)
        return " of ".join(map(str.strip, (f"{spec.prefix}{self.type} {words}", *anchors)))


def findings_of(document: Document) -> Iterator[Finding]:
    """The entities; each relation, then its descriptor; each trigger, then its arguments."""
    for start, end, name, score, _ in document.entities:
        yield Finding(start, end, name, score=score)
    for name, head, tail, descriptor, score in document.relations:
        link = Finding.link(name, (document.entities[i] for i in (head, tail)), score)
        if name != RELATED or not descriptor:  # such a relation says no more than its descriptor
            yield link
        if descriptor:
            yield Finding(*descriptor, "", DESCRIPTORS, link.anchors, score)
    for name, trigger, arguments, score in document.events:
        yield Finding(*trigger, name, TRIGGERS, (), score)
        for role, start, end, argument_score in arguments:
            yield Finding(start, end, role, ARGUMENTS, (Entity(*trigger, name),), argument_score)


def layers_of(documents: Sequence[Document]) -> list[str]:
    """The names of the layers that a corpus has, in the order in which they run."""
    present = {finding.layer for document in documents for finding in findings_of(document)}
    return [name for name in LAYER_NAMES if name in present]


def triggers_of(events: Iterable[Event]) -> list[Entity]:
    """Events of one type that share a trigger count as one."""
    return list(dict.fromkeys(Entity(*event.trigger, event.type) for event in events))


def arguments_of(events: Iterable[Event]) -> list[Entity]:
    return [Entity(start, end, role) for event in events for role, start, end, _ in event.arguments]


def with_all_spans(document: Document) -> Document:
    """The document with every annotated span as an entity, for cutting tokens around them."""
    descriptors = (relation.descriptor for relation in document.relations)
    spans = [*triggers_of(document.events), *arguments_of(document.events)]
    spans += [Entity(*descriptor, DESCRIPTOR) for descriptor in descriptors if descriptor]
    return document.with_entities((*document.entities, *spans)) if spans else document


def scored_as(finding: Finding) -> Finding:
    """The part of a finding that must be the same in the gold for it to count as right."""
    if finding.spec.scored_by_anchor_type:
        return finding.bare._replace(anchors=(Entity(0, 0, finding.anchors[0].type),))
    return finding.bare


class FrameReader:
    """Reads frames back into the words of their documents."""

    def __init__(self, frames: Frames, batch: Batch) -> None:
        self.frames, self.batch, self.first = frames, batch, frames.first

    def document(self, frame: int) -> int:
        """The number of a frame's document."""
        return int(self.batch.document_numbers(self.frames.source[self.frames.edges[frame] + 1]))

    def offset(self, gap: int, *, closes: bool) -> int:
        """Where the next token starts; at a closing or a frame's end, where the last one ends."""
        source, (starts, ends) = self.frames.source, self.offsets
        looks_back = (closes and source[gap - 1]) or not source[gap]
        return int(ends[gap - 1] if looks_back else starts[gap])

    @cached_property
    def offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each position starts and ends in its document's text."""
        batch, source = self.batch, self.frames.source
        origin = batch.origins[batch.document_numbers(source)]
        return batch.starts[self.first] - origin, batch.ends[source] - origin

    def span(self, start: int, end: int, name: str) -> Entity:
        return Entity(self.offset(start, closes=False), self.offset(end, closes=True), name)

    def anchors(self, frame: int) -> Anchors:
        if not (label := self.frames.labels.get("typed anchor")):
            return ()
        left, right = self.frames.edges[frame : frame + 2].tolist()
        column = label.column[left:right].tolist()
        numbers = sorted(set(column) - {-1}, key=label.items.__getitem__)
        return tuple(
            self.span(left + column.index(k), right - column[::-1].index(k), label.items[k].value)
            for k in numbers
        )

    @cached_property
    def numbers(self) -> dict[Anchors, int]:
        """In a batch of one document, the number of the frame for any anchors."""
        return {self.anchors(frame): frame for frame in range(self.frames.size)}


def _quoted(span: Finding | Entity, text: str) -> str:
    return f"“{' '.join(text[span.start : span.end].split())}”"
