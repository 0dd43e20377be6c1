"""Spans of positions, and the ways to compare them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from patternner.arrays.ragged import ranges
from patternner.lazy import np


class Spans(NamedTuple):
    """Runs of positions; `end` is exclusive."""

    start: np.ndarray
    end: np.ndarray
    state: np.ndarray

    def take(self, which: np.ndarray) -> Spans:
        return Spans(self.start[which], self.end[which], self.state[which])

    def typed(self, state: int) -> Spans:
        return Spans(self.start, self.end, np.full_like(self.state, state))

    @staticmethod
    def joined(parts: Sequence[Spans]) -> Spans:
        columns = zip([[]] * 3, *parts, strict=True)
        return Spans(*(np.concatenate(own, dtype=np.int32, casting="unsafe") for own in columns))


def covered(start: np.ndarray, end: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` positions, whether it is in one of the spans."""
    mask = np.zeros(size, np.bool_)
    mask[ranges(start, np.maximum(end - start, 0))] = True
    return mask


def painted(spans: Spans, size: int, elsewhere: int = -1) -> np.ndarray:
    """For each of `size` positions, the state of the last span that covers it."""
    states, lengths = np.full(size, elsewhere, np.int32), spans.end - spans.start
    states[ranges(spans.start, lengths)] = np.repeat(spans.state, lengths)
    return states


def overlapping(start: np.ndarray, end: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each span, whether the mask holds any of its positions."""
    before = np.append(0, np.cumsum(mask))
    return before[end] > before[start]


def among(found: Spans, others: Spans) -> np.ndarray:
    """For each span, whether it is one of the others."""
    size = max(found.end.max(initial=0), others.end.max(initial=0)) + 1
    states = max(found.state.max(initial=0), others.state.max(initial=0)) + 1
    keys = (
        (own.start.astype(np.int64) * size + own.end) * states + own.state
        for own in (found, others)
    )
    return np.isin(*keys)


def same_extent(found: Spans, others: Spans) -> np.ndarray:
    return among(found.typed(0), others.typed(0))
