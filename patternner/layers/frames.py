"""Frames: copies of a sentence with a few more items, which say what is being asked of it.

A frame may ask how two entities are related, or what the arguments of a trigger are. Frames lie
end to end like the sentences of a batch, so the matcher and the decoder of entities serve them too.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from patternner.arrays.items import Items, held, spread
from patternner.arrays.ragged import Ragged, group, ints, offsets_of, ranges
from patternner.arrays.spans import Spans, painted
from patternner.document import Document, Entity
from patternner.formats.tables.facts import Fact
from patternner.kernels.engine import leftmost_longest
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS
from patternner.text.vocabulary import PARTS, Item

_COMMAS = frozenset(",;:，；：")

Numbering = Callable[[Item], int]
"""Gives an item's number, or -1 if no rule tests it."""
PairKey = tuple[int, int, int]
"""The number of a document, and those of a head and a tail among its entities."""


class Mentions(NamedTuple):
    """Typed spans of some documents, as positions of their batch."""

    spans: Spans
    """By start, the longer first. A state is an index into `types`."""
    types: list[str]
    document: np.ndarray
    number: np.ndarray
    """The place of each span among those that were given for its document."""

    @classmethod
    def of(cls, batch: Batch, by_document: Sequence[Sequence[Entity]]) -> "Mentions":
        """Spans that hold no token are left out."""
        start, end = batch.locate(by_document)
        names = [entity.type for entities in by_document for entity in entities]
        states = {name: state for state, name in enumerate(sorted(set(names)))}
        spans = Spans(ints(start), ints(end), ints([states[name] for name in names]))
        counts = ints([len(entities) for entities in by_document])
        order = np.lexsort((spans.state, -end, start))
        order = order[start[order] < end[order]]
        document = np.repeat(np.arange(len(counts)), counts)
        number = ranges(np.zeros_like(counts), counts)
        return cls(spans.take(order), list(states), document[order], number[order])

    def keys(self) -> list[tuple[int, int]]:
        """For each span, its document and its number there."""
        return list(zip(self.document.tolist(), self.number.tolist(), strict=True))


class Label(NamedTuple):
    """Some items that a frame adds, of which each position has one or none."""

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
    """Frames end to end, with an empty position, an edge, before and after each."""

    edges: np.ndarray
    source: np.ndarray
    """For each position, the position of the batch that it copies; 0 at an edge."""
    labels: Mapping[str, Label]
    units: Spans = Spans.joined([])
    """Runs of the batch that stand as one token, which has the items of all their words."""
    unit: np.ndarray | None = None
    """For each position, the unit that it is, or -1. It then copies the unit's last position."""
    more: Sequence[tuple[np.ndarray, Label]] = ()
    """Items of which a position may have several: some positions, and a label's item for each."""

    @classmethod
    def sentences(cls, batch: Batch) -> "Frames":
        """A frame for each sentence, with the same positions as the batch."""
        return cls(batch.edges, np.where(batch.words > 0, np.arange(len(batch.words)), 0), {})

    def with_entities(self, batch: Batch, documents: Sequence[Document]) -> "Frames":
        """The frames with tests such as `[pers]`, for the documents' outermost entities."""
        if not any(document.entities for document in documents):
            return self
        spans, types, *_ = Mentions.of(batch, [document.entities for document in documents])
        start, end, state = spans.take(leftmost_longest(*spans))
        columns = [
            painted(Spans(first, past, state), len(batch.words))[self.source]
            for first, past in ((start, end), (start, start + 1), (end - 1, end))
        ]
        return self._replace(labels={**self.labels, **entity_labels(types, columns)})

    @property
    def size(self) -> int:
        """How many frames there are."""
        return len(self.edges) - 1

    @property
    def first(self) -> np.ndarray:
        """For each position, the first position of the batch that it stands for."""
        if self.unit is None:
            return self.source
        return np.where(self.unit >= 0, np.append(self.units.start, 0)[self.unit], self.source)

    @property
    def is_anchor(self) -> np.ndarray:
        """For each position, whether it is part of what its frame is about."""
        return self.labels["anchor"].column >= 0

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Turn a value for each frame into one for each position; -1 at edges."""
        return spread(values, self.edges)

    def frame_of(self, positions: np.ndarray) -> np.ndarray:
        """The frame of each of some positions or gaps."""
        return np.searchsorted(self.edges, positions) - 1

    def outward(self, spans: Spans) -> Spans:
        """Spans of the frames, as spans of the batch."""
        end = self.source[spans.end - 1] + 1
        return Spans(ints(self.first[spans.start]), ints(end), spans.state)

    def items(self, batch_items: Items, number: Numbering) -> Items:
        """The items that each position copies from the batch, and those of its labels."""
        words, of_word = batch_items.words[self.source], batch_items.of_word
        if self.unit is not None:
            words = np.where(self.unit >= 0, len(of_word.lengths) + self.unit, words)
            of_word = _items_of_words_and_units(batch_items, self.units)
        items = Items(self.edges, ints(words), of_word, batch_items.of_position.take(self.source))
        added = [held(label.numbers(number)) for label in self.labels.values()]
        for positions, label in self.more:
            known, numbers = held(label.numbers(number))
            added.append((positions[known], numbers))
        return items.adding(added)


class PairPaths(Protocol):
    """The paths of known facts between pairs of entities, as the package `paths` finds them."""

    def of_pair(self, number: int, head: int, tail: int) -> Mapping[Item, tuple[Fact, ...]]: ...

    def add_to(self, frames: Frames, pairs: Sequence[PairKey]) -> Frames: ...


def entity_labels(types: Sequence[str], columns: Sequence[np.ndarray]) -> dict[str, Label]:
    """`columns` has, for each of PARTS, the type of entity of which each position is that part."""
    labels = {}
    for part, column in zip(PARTS, columns, strict=True):
        name = f"entity{part}".removesuffix(PARTS[0])
        labels[name] = Label.of("entity", [entity_type + part for entity_type in types], column)
    return labels


def commas_in(batch: Batch, also: str = "") -> np.ndarray:
    """For each position, whether it is a comma, a semicolon, a colon or one of the marks `also`."""
    marks = _COMMAS.union(also)
    return np.array([form in marks for form in batch.forms])[batch.words]


def distance_band(tokens: np.ndarray) -> np.ndarray:
    """For each number of tokens, an index into DISTANCES."""
    return np.searchsorted((0, 1, 2, 4, 8, 16, 32), tokens)


def count_band(is_counted: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """How many counted positions lie from each start to its end, as an index into COUNTS."""
    before = np.append(0, np.cumsum(is_counted))
    return np.clip(before[end] - before[start], 0, len(COUNTS) - 1)


def end_to_end(runs: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Lay out frames that consist of runs of numbers. Each run has a start and a length for each
    frame. Returns the edges, and the number at each position; -1 at an edge."""
    frame_count = len(runs[0][0])
    edge = np.full(frame_count, -1), np.ones(frame_count, np.int64)
    starts, lengths = (np.stack(column, axis=1) for column in zip(edge, *runs, strict=True))
    numbers = np.append(ranges(starts.ravel(), lengths.ravel()), -1)
    return ints(offsets_of(lengths.sum(axis=1))), numbers


def _items_of_words_and_units(batch_items: Items, units: Spans) -> Ragged:
    """A row for each distinct word, and then one for each unit with all its words' items."""
    of_word, lengths = batch_items.of_word, units.end - units.start
    words = batch_items.words[ranges(units.start, lengths)]
    unit = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)[words > 0]
    rows = of_word.take(words[words > 0])
    keys = np.sort(np.repeat(unit, rows.lengths) << 32 | rows.values)
    keys = keys[np.diff(keys, prepend=-1) != 0]  # several times quicker than np.unique
    offsets, values = group(keys >> 32, keys & 0xFFFFFFFF, len(lengths))
    offsets = np.append(of_word.offsets, of_word.offsets[-1] + offsets[1:])
    return Ragged(offsets, np.append(of_word.values, values))
