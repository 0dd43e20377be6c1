"""One shape for what any layer says of a text, so that the tools need not tell the layers apart."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from patternner.document import RELATED, Document, Entity
from patternner.layers.frames import Frames
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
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
        head, tail = (Entity(*own[:3]) for own in pair)
        start, end = min(head.start, tail.start), max(head.end, tail.end)
        return cls(start, end, name, RELATIONS, (head, tail), score)

    @property
    def spec(self) -> LayerSpec:
        return spec_of(self.layer)

    @property
    def bare(self) -> "Finding":
        """Without its score, to compare."""
        return Finding(*self[:5])

    @property
    def untyped(self) -> "Finding":
        """Only its place."""
        return Finding(self.start, self.end, "", self.layer, self.anchors)

    def named(self, text: str) -> str:
        """Such as: works_for “Ada” → “Acme”; or: Person “Ada” of Hire “joined”."""
        own = _quoted(self, text)
        if len(self.anchors) == 2:
            pair = " → ".join(_quoted(anchor, text) for anchor in self.anchors)
            if self.layer == RELATIONS:
                return f"{self.type or 'a relation'} {pair}"
            return f"descriptor {own} of {pair}"
        of = (" of " + f"{own.type} {_quoted(own, text)}".lstrip() for own in self.anchors)
        return f"{'trigger ' * (self.layer == TRIGGERS)}{self.type} {own}{''.join(of)}".strip()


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
        for role, start, end, own in arguments:
            yield Finding(start, end, role, ARGUMENTS, (Entity(*trigger, name),), own)


def scored_as(claim: Finding) -> Finding:
    """What must be the same on both sides. An argument may have any trigger of the right type."""
    if claim.layer == ARGUMENTS:
        return claim.bare._replace(anchors=(Entity(0, 0, claim.anchors[0].type),))
    return claim.bare


class FrameReader:
    """Reads frames back into the words of their documents."""

    def __init__(self, frames: Frames, batch: Batch) -> None:
        self.frames, self.batch, self.first = frames, batch, frames.first

    def document(self, frame: int) -> int:
        return int(self.batch.document_numbers(self.frames.source[self.frames.edges[frame] + 1]))

    def offset(self, gap: int, *, closes: bool) -> int:
        """Where the next token starts; at a closing or a frame's end, where the last one ends."""
        source, (starts, ends) = self.frames.source, self._offsets
        return int(
            ends[gap - 1] if (closes and source[gap - 1]) or not source[gap] else starts[gap]
        )

    @cached_property
    def _offsets(self) -> tuple[np.ndarray, np.ndarray]:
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
        """In a batch of one document, the frame that is about some anchors."""
        return {self.anchors(frame): frame for frame in range(self.frames.size)}


def _quoted(span: Finding | Entity, text: str) -> str:
    return f"“{' '.join(text[span.start : span.end].split())}”"
