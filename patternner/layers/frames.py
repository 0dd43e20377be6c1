"""A frame is a copy of a sentence with a few more items, which say what is being asked of it:
how two entities are related, or what the arguments of a trigger are."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity
from patternner.kernels.decode import Spans
from patternner.kernels.items import Items, held, spread
from patternner.kernels.ragged import Ragged, group, ints, offsets_of, ranges
from patternner.kernels.spans import leftmost_longest, painted
from patternner.text.batch import Batch
from patternner.text.vocabulary import PARTS, Item

_COMMAS = frozenset(",;:，；：")

Numbering = Callable[[Item], int]
"""Gives an item's number, or -1 if no rule tests it."""


class Mentions(NamedTuple):
    """Typed spans of some documents, as positions of their batch."""

    spans: Spans
    """By start, the longer first. A state is an index into `types`."""
    types: list[str]
    document: np.ndarray
    number: np.ndarray
    """The place of each among those of its document."""

    @classmethod
    def of(cls, batch: Batch, by_document: Sequence[Sequence[Entity]]) -> "Mentions":
        """Those that hold no token are left out."""
        start, end = batch.locate(by_document)
        names = [entity.type for own in by_document for entity in own]
        states = {name: state for state, name in enumerate(sorted(set(names)))}
        spans = Spans(ints(start), ints(end), ints([states[name] for name in names]))
        counts = ints([len(own) for own in by_document])
        order = np.lexsort((spans.state, -end, start))
        order = order[start[order] < end[order]]
        document = np.repeat(np.arange(len(counts)), counts)
        number = ranges(np.zeros_like(counts), counts)
        return cls(spans.take(order), list(states), document[order], number[order])

    def keys(self) -> list[tuple[int, int]]:
        return list(zip(self.document.tolist(), self.number.tolist(), strict=True))


class Label(NamedTuple):
    """Items of which a position has one or none."""

    items: Sequence[Item]
    column: np.ndarray
    """For each position, an index into `items`, or -1."""

    @classmethod
    def of(cls, kind: str, values: Sequence[str], column: np.ndarray) -> "Label":
        return cls([Item(kind, value) for value in values], column)

    def numbers(self, number: Numbering) -> np.ndarray:
        """For each position, the number of its item, or -1."""
        return ints([*map(number, self.items), -1])[self.column]


class Frames(NamedTuple):
    edges: np.ndarray
    source: np.ndarray
    """For each position, the one of the batch that it copies; 0 at an edge."""
    labels: Mapping[str, Label]
    units: Spans = Spans.joined([])
    """Runs of the batch that stand as one token, which has the items of all its words."""
    unit: np.ndarray | None = None
    """For each position, the unit that it is, or -1. It then copies the unit's last position."""
    more: Sequence[tuple[np.ndarray, Label]] = ()
    """Items of which a position may have several: some positions, and a label's item for each."""

    @classmethod
    def sentences(cls, batch: Batch) -> "Frames":
        return cls(batch.edges, np.where(batch.words > 0, np.arange(len(batch.words)), 0), {})

    def with_entities(self, entities: Mapping[str, Label]) -> "Frames":
        """With the labels that `outermost_labels` gave to the batch."""
        copies = {
            name: own._replace(column=own.column[self.source]) for name, own in entities.items()
        }
        return self._replace(labels={**self.labels, **copies})

    @property
    def size(self) -> int:
        """How many frames there are."""
        return len(self.edges) - 1

    @property
    def first(self) -> np.ndarray:
        """For each position, the first one of the batch that it stands for."""
        if self.unit is None:
            return self.source
        return np.where(self.unit >= 0, np.append(self.units.start, 0)[self.unit], self.source)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value for each frame, as one for each position; -1 at edges."""
        return spread(values, self.edges)

    def frame_of(self, positions: np.ndarray) -> np.ndarray:
        """Also right for gaps."""
        return np.searchsorted(self.edges, positions) - 1

    def outward(self, spans: Spans) -> Spans:
        end = self.source[spans.end - 1] + 1
        return Spans(ints(self.first[spans.start]), ints(end), spans.state)

    def items(self, whole: Items, number: Numbering) -> Items:
        words, of_word = whole.words[self.source], whole.of_word
        if self.unit is not None:
            words = np.where(self.unit >= 0, len(of_word.lengths) + self.unit, words)
            of_word = _with_units(whole, self.units)
        items = Items(self.edges, ints(words), of_word, whole.of_position.take(self.source))
        added = [held(label.numbers(number)) for label in self.labels.values()]
        for positions, label in self.more:
            known, numbers = held(label.numbers(number))
            added.append((positions[known], numbers))
        return items.adding(added)


def outermost_labels(batch: Batch, documents: Sequence[Document]) -> dict[str, Label]:
    """The tests such as `[pers]`, for the documents' outermost entities."""
    if not any(document.entities for document in documents):
        return {}
    spans, types, *_ = Mentions.of(batch, [document.entities for document in documents])
    start, end, state = spans.take(leftmost_longest(*spans))
    parts = (start, end), (start, start + 1), (end - 1, end)
    size = len(batch.words)
    return entity_labels(types, [painted(Spans(first, past, state), size) for first, past in parts])


def entity_labels(types: Sequence[str], columns: Sequence[np.ndarray]) -> dict[str, Label]:
    """`columns` has, for each of PARTS, the type of which each position is that part."""
    return {
        f"entity{part}".removesuffix(PARTS[0]): Label.of("entity", [t + part for t in types], own)
        for part, own in zip(PARTS, columns, strict=True)
    }


def commas_in(batch: Batch, also: str = "") -> np.ndarray:
    """For each position, whether it is a comma, a semicolon, a colon or one of the marks `also`."""
    marks = _COMMAS.union(also)
    return np.array([form in marks for form in batch.forms])[batch.words]


def distance_band(tokens: np.ndarray) -> np.ndarray:
    """An index into DISTANCES."""
    return np.searchsorted((0, 1, 2, 4, 8, 16, 32), tokens)


def end_to_end(parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Frames made of some runs of numbers, each run given as a start and a length per frame.
    Returns the edges, and the number at each position; -1 at an edge."""
    edge = np.full(len(parts[0][0]), -1), np.ones(len(parts[0][0]), np.int64)
    starts, lengths = (np.stack(column, axis=1) for column in zip(edge, *parts, strict=True))
    numbers = np.append(ranges(starts.ravel(), lengths.ravel()), -1)
    return ints(offsets_of(lengths.sum(axis=1))), numbers


def _with_units(whole: Items, units: Spans) -> Ragged:
    """The items of each word, then those of each unit."""
    lengths = units.end - units.start
    words = whole.words[ranges(units.start, lengths)]
    unit = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)[words > 0]
    rows = whole.of_word.take(words[words > 0])
    keys = np.sort(np.repeat(unit, rows.lengths) << 32 | rows.values)
    keys = keys[np.diff(keys, prepend=-1) != 0]  # several times quicker than np.unique
    offsets, values = group(keys >> 32, keys & 0xFFFFFFFF, len(lengths))
    own = whole.of_word
    return Ragged(
        np.append(own.offsets, own.offsets[-1] + offsets[1:]), np.append(own.values, values)
    )
