"""The frames in which a pair's descriptor is marked."""

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.ragged import ints
from patternner.layers.frames import Frames, Label, commas_in, distance_band
from patternner.layers.relations.pairs import Candidates, EntityPairs
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES

SIDES = ("before", "between", "after")


def descriptor_frames(batch: Batch, line: EntityPairs, pairs: Candidates) -> Frames:
    """A pair's frame, in which each word also knows where it stands from the two entities."""
    frames = line.frames(pairs)
    is_anchor = frames.labels["anchor"].column >= 0
    frame, passed = frames.spread(np.arange(frames.size)), np.cumsum(is_anchor)
    side = np.where((frame >= 0) & ~is_anchor, passed - 2 * frame, -1)
    labels = {**frames.labels, "side": Label.of("side", SIDES, side)}
    for name in ("distance", "between"):
        items, column = labels[name]
        labels[name] = Label(items, frames.spread(column[is_anchor][::2]))
    anchors, place = np.append(np.flatnonzero(is_anchor), 0), np.arange(len(side))
    commas = np.append(0, np.cumsum(commas_in(batch, also="()（）")[frames.source]))
    for way, has, start, end in (
        ("behind", side > 0, anchors[passed - 1] + 1, place),
        ("ahead", (side == 0) | (side == 1), place + 1, anchors[passed]),
    ):
        count = np.minimum(commas[end] - commas[start], len(COUNTS) - 1)
        labels[way] = Label.of(way, DISTANCES, np.where(has, distance_band(end - start), -1))
        labels[f"commas.{way}"] = Label.of(f"commas.{way}", COUNTS, np.where(has, count, -1))
    return frames._replace(labels=labels)


def framed(frames: Frames, start: np.ndarray, end: np.ndarray) -> tuple[Spans, np.ndarray]:
    """A run of the batch for each frame, as a span of that frame; and whether the frame holds it
    whole, clear of the pair."""
    first, last = frames.first, frames.source
    within = (frames.spread(start) <= first) & (last < frames.spread(end))
    inside = np.flatnonzero(within & (frames.labels["side"].column >= 0))
    bounds = np.searchsorted(inside, frames.edges)
    opens, closes = np.append(inside, 0)[bounds[:-1]], np.append(inside, 0)[bounds[1:] - 1]
    count = np.diff(bounds)
    whole = (count > 0) & (closes - opens + 1 == count)
    whole &= (first[opens] == start) & (last[closes] == end - 1)
    return Spans(ints(opens), ints(closes + 1), ints(np.ones_like(opens))), whole
