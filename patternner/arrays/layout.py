"""An analysed batch as kernels see it, and the evidence from beyond a token's neighbours."""

from __future__ import annotations

from typing import NamedTuple

from patternner.arrays.ragged import Ragged
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.lazy import np


class Layout(NamedTuple):
    edges: np.ndarray
    words: np.ndarray
    outlines: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    origins: np.ndarray
    written: np.ndarray
    """The words again, but as they are written even where `words` have their usual spelling."""


def as_written(layout: Layout) -> Layout:
    """What a hand-written grammar sees."""
    edges, _, outlines, starts, ends, origins, written = layout
    return Layout(edges, written, outlines, starts, ends, origins, written)


def related_positions(layout: Layout) -> Ragged:
    """For each position, those that it may take evidence from, as `position * RELATIVE_COUNT +
    relative`. One that is in no run of capitalised words has none."""
    return Ragged(*engine.relate_positions(layout))


def borrow(related: Ragged, words: np.ndarray, of_word: Ragged, links: np.ndarray) -> Ragged:
    """Give each position the items of the words that it is related to, once each. `links` has
    what each item becomes when it is borrowed from each of the RELATIVES, or -1."""
    return Ragged(*engine.borrow_items(related, words, of_word, links))


def evidence_from_findings(layout: Layout, found: Spans, items: np.ndarray) -> Ragged:
    """The `wanted_items` that hold at each position. `found` are in the order of the text."""
    return Ragged(*engine.read_findings(layout, found, items))
