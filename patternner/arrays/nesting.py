"""The levels of nesting. An inner one is decoded with each outer span as a sentence of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from patternner.arrays.bonuses import Bonuses
from patternner.arrays.decode import Lattice
from patternner.arrays.items import Items, held, spread
from patternner.arrays.ragged import ints, offsets_of, ranges
from patternner.arrays.score import Scorer
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.lazy import np


class Decoder(NamedTuple):
    """All that finds the spans of one level."""

    scorer: Scorer
    lattice: Lattice
    entering: np.ndarray
    """The columns that put the next token in a span."""
    types: np.ndarray
    within: np.ndarray
    """For each state: its type as a number, and the item that the tokens inside it get."""

    def named(self, spans: Spans) -> Spans:
        return spans._replace(state=self.types[spans.state])


class Decoded(NamedTuple):
    """All that a decoder saw and chose."""

    items: Items
    scores: np.ndarray
    bonuses: Bonuses
    found: Spans
    probabilities: np.ndarray

    @classmethod
    def of(cls, items: Items, arrays: Any) -> Decoded:
        """From a kernel's plain tuples."""
        scores, bonuses, found, probabilities = arrays
        return cls(items, scores, Bonuses(*bonuses), Spans(*found), probabilities)


class Interior(NamedTuple):
    outer: Spans
    edges: np.ndarray
    source: np.ndarray
    """For each position, the one that it copies. Edges copy position 0."""

    @classmethod
    def of(cls, outer: Spans) -> Interior:
        lengths = outer.end - outer.start
        edges = ints(offsets_of(lengths + 1))
        source = np.append(ranges(outer.start - 1, lengths + 1), 0)
        source[edges] = 0
        return cls(outer, edges, source)

    def items(self, whole: Items, labels: np.ndarray | None = None) -> Items:
        """`labels` has an item or -1 for each outer span, which all of its tokens get."""
        of_position = whole.of_position.take(self.source)
        items = Items(self.edges, whole.words[self.source], whole.of_word, of_position)
        if labels is None:
            return items
        return items.adding([held(spread(labels, self.edges))])

    def inward(self, spans: Spans) -> Spans:
        """In the order of the interior, whose outer spans may be in any."""
        order = np.argsort(self.outer.start)
        around = order[np.searchsorted(self.outer.start[order], spans.start, side="right") - 1]
        shift = self.edges[around] + 1 - self.outer.start[around]
        inner = Spans(ints(spans.start + shift), ints(spans.end + shift), spans.state)
        return inner.take(np.argsort(inner.start, kind="stable"))

    def outward(self, spans: Spans) -> tuple[Spans, np.ndarray]:
        """The spans in the whole batch, and which outer span each lies in."""
        start, end = ints(self.source[spans.start]), ints(self.source[spans.end - 1] + 1)
        return Spans(start, end, spans.state), np.searchsorted(self.edges, spans.start) - 1


class Inner(NamedTuple):
    """What one nested level adds."""

    spans: Spans
    """In the whole batch, with types for their states."""
    probabilities: np.ndarray
    """Each includes those of the spans around it."""
    source: np.ndarray
    decoded: Decoded
    """In the positions of an Interior with that `source`."""


def decode_around(
    decoder: Decoder, items: Items, taken: np.ndarray, settled: Spans, barred: Spans
) -> Decoded:
    """The best spans that hold no `taken` position and are not `barred`. The `settled` spans are
    those that took the positions. Both kinds have types for states."""
    return Decoded.of(items, engine.decode_items(decoder, items, taken, settled, barred))


def inner_levels(
    decoders: Sequence[Decoder],
    whole: Items,
    found: Spans,
    probabilities: np.ndarray,
    barred: Spans,
) -> Iterator[Inner]:
    """The spans inside those that the first decoder `found`, then those inside them, and so on.
    None repeats a span around it, or one that is `barred`, whose states are types."""
    levels = engine.decode_inner(decoders, whole, found, probabilities, barred)
    for decoder, (spans, of_spans, source, (items, *rest)) in zip(
        decoders[1:], levels, strict=False
    ):
        decoded = Decoded.of(Items.of(items), rest)
        yield Inner(decoder.named(Spans(*spans)), of_spans, source, decoded)
