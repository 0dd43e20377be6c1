"""The frames in which a pair's descriptor is marked."""

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.layers.frames import Frames, Label, commas_in, count_band, distance_band
from patternner.layers.relations.pairs import Candidates, EntityPairs
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES

SIDES = ("before", "between", "after")


def descriptor_frames(batch: Batch, entity_pairs: EntityPairs, pairs: Candidates) -> Frames:
    """The pairs' frames for relations, in which each word also knows where it stands from the
    two entities."""
    frames = entity_pairs.frames(pairs)
    is_anchor, frame = frames.is_anchor, frames.spread(np.arange(frames.size))
    passed = np.cumsum(is_anchor)  # each earlier frame has two anchors
    side = np.where((frame >= 0) & ~is_anchor, passed - 2 * frame, -1)
    labels = {**frames.labels, "side": Label.of("side", SIDES, side)}
    for name in ("distance", "between"):  # for relations, only the anchors have these
        items, column = labels[name]
        labels[name] = Label(items, frames.spread(column[is_anchor][::2]))
    anchors, position = np.append(np.flatnonzero(is_anchor), 0), np.arange(len(side))
    is_comma = commas_in(batch, also="()（）")[frames.source]
    for way, has_anchor, start, end in (
        ("behind", side > 0, anchors[passed - 1] + 1, position),
        ("ahead", (side == 0) | (side == 1), position + 1, anchors[passed]),
    ):
        for kind, values, band in (
            (way, DISTANCES, distance_band(end - start)),
            (f"commas.{way}", COUNTS, count_band(is_comma, start, end)),
        ):
            labels[kind] = Label.of(kind, values, np.where(has_anchor, band, -1))
    return frames._replace(labels=labels)


def spans_in_frames(frames: Frames, start: np.ndarray, end: np.ndarray) -> tuple[Spans, np.ndarray]:
    """Given a run of the batch for each frame, returns it as a span of that frame, and whether the
    frame holds it whole and clear of the pair."""
    first, last = frames.first, frames.source
    within = (frames.spread(start) <= first) & (last < frames.spread(end))
    inside = np.flatnonzero(within & (frames.labels["side"].column >= 0))
    bounds = np.searchsorted(inside, frames.edges)
    opens, closes = np.append(inside, 0)[bounds[:-1]], np.append(inside, 0)[bounds[1:] - 1]
    count = np.diff(bounds)
    is_whole = (count > 0) & (closes - opens + 1 == count)
    is_whole &= (first[opens] == start) & (last[closes] == end - 1)
    return Spans(ints(opens), ints(closes + 1), ints(np.ones_like(opens))), is_whole
