"""What the joint search chooses among: the segments that the markers make likely, and the
relations between them that the pairs' rules do not rule out."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.joint_beam import NONE, Space
from patternner.kernels.marginals import expectations
from patternner.kernels.ragged import ints, ranges
from patternner.kernels.spans import among, covered, overlapping
from patternner.layers.context import LayerContext
from patternner.layers.entities.find import Draft
from patternner.layers.entities.plan import EntityPlan
from patternner.layers.frames import Mentions
from patternner.layers.relations.find import (
    probabilities,
    weigh_pairs,
)
from patternner.layers.relations.pairs import FURTHEST, MOST_BETWEEN, Candidates, EntityPairs
from patternner.rules.layers import RELATIONS
from patternner.text.batch import Batch

# Chosen on dev splits: lower floors cost time and gain nothing.
SEGMENT_FLOOR, PAIR_FLOOR = 0.1, 0.15
"""The least probability of a segment, and of the two segments of a pair. What the markers alone
would choose is always proposed."""
MARGIN_FLOOR = -2.0
"""How far a relation's score may fall short of that for no relation."""
MOST_LINKS = 24
"""The relations that are proposed for one segment. It bounds the terms of a long list."""


class ProposedSegments(NamedTuple):
    mentions: Mentions
    """Their types are those that the book was mined with."""
    probability: np.ndarray
    is_best: np.ndarray
    """Whether it is fixed, or in the best sequence of markers. These never overlap."""
    is_fixed: np.ndarray
    """Whether the input or a grammar gave it."""


class ProposedLinks(NamedTuple):
    head: np.ndarray
    tail: np.ndarray
    relation: np.ndarray
    margin: np.ndarray
    """Its score, less that for no relation."""
    probability: np.ndarray


class Proposals(NamedTuple):
    """The segments are numbered from 0, and the links after them."""

    segments: ProposedSegments
    sentence: np.ndarray
    """That of each segment."""
    near: np.ndarray
    """(2, pairs): every two segments that are close enough to be related, in the text's order."""
    links: ProposedLinks
    relations: Sequence[str]

    def space(self) -> tuple[Space, np.ndarray]:
        """Also returns the number that each segment and link has there."""
        (start, end, _), (head, tail, *_) = self.segments.mentions.spans, self.links
        count, later = len(start), np.maximum(head, tail)
        last = np.append(np.arange(count), later)
        reach = np.append(start, start[np.minimum(head, tail)])
        order = np.lexsort((-reach, np.arange(len(last)) >= count, end[last]))
        part = np.argsort(order)
        resumes = np.append(np.searchsorted(end[last][order], start, side="right"), part[count:])
        needs = np.full((len(last), 2), NONE)
        needs[count:] = np.stack([part[head], part[tail]], axis=1)
        firsts = np.flatnonzero(np.diff(self.sentence[last][order], prepend=-1, append=-1))
        forced = np.append(self.segments.is_fixed, np.zeros(len(head), np.bool_))
        return Space(ints(firsts), ints(resumes[order]), ints(needs[order]), forced[order]), part


def segments_of(draft: Draft, plan: EntityPlan, fixed: Spans, types: list[str]) -> ProposedSegments:
    """States index `types`, of which those of the plan's outermost level come first."""
    spans, probabilities = [fixed], [np.ones(len(fixed.start))]
    best, batch = len(fixed.start), draft.analysis.batch
    if plan.has_weights:
        _, scores, bonuses, found, of_best = draft.workings.decoded
        lattice = plan.book.decoder.lattice
        *_, likely, of_likely = expectations(
            lattice, scores, bonuses, batch.edges, SEGMENT_FLOOR, 0
        )
        ruling = draft.workings.ruling
        taken = ruling.given | covered(*ruling.fixed[:2], len(ruling.given))
        more = ~among(likely, found) & ~overlapping(likely.start, likely.end, taken)
        spans += [own._replace(state=own.state - 1) for own in (found, likely.take(more))]
        probabilities += [of_best, of_likely[more]]
        best += len(of_best)
    joined = Spans.joined(spans)
    order = np.lexsort((joined.state, -joined.end, joined.start))
    joined = joined.take(order)
    mentions = Mentions(joined, types, batch.document_numbers(joined.start), np.arange(len(order)))
    probability = np.concatenate(probabilities)[order]
    return ProposedSegments(mentions, probability, order < best, order < len(fixed.start))


def propose(
    segments: ProposedSegments, scene: LayerContext, related: Container[tuple[int, int]]
) -> Proposals:
    """No link is proposed for two segments whose starts are `related` already."""
    line = _SegmentLine(scene.batch, segments)
    near = first, second = line.near()
    _, probability, is_best, _ = segments
    likely = probability[first] * probability[second] >= PAIR_FLOOR
    first, second = near[:, likely | is_best[first] & is_best[second]]
    pairs = Candidates(segments.mentions, np.append(first, second), np.append(second, first))
    if related:
        starts = (segments.mentions.spans.start[own].tolist() for own in pairs[1:])
        pairs = pairs.take(
            np.array([own not in related for own in zip(*starts, strict=True)], bool)
        )
    found = [ProposedLinks(ints([]), ints([]), ints([]), np.empty(0), np.empty(0))]
    for own, scores, ruled, _ in weigh_pairs(line, pairs, scene):
        margins = scores[:, 1:] - scores[:, :1]
        margins[list(ruled)] = -np.inf  # the grammar has the last word on these
        pair, relation = np.nonzero(margins > MARGIN_FLOOR)
        scored = margins[pair, relation], probabilities(scores[pair], relation + 1)
        found.append(ProposedLinks(own.head[pair], own.tail[pair], relation, *scored))
    links = ProposedLinks(*map(np.concatenate, zip(*found, strict=True)))
    return Proposals(
        segments, line.sentence, near, _strongest(links), scene.plan.weighed(RELATIONS)
    )


def following(past: np.ndarray, first: np.ndarray | None = None) -> np.ndarray:
    """(2, pairs): each number `i` with each from `first[i]`, by default the next, to `past[i]`."""
    own = np.arange(len(past))
    first = own + 1 if first is None else first
    counts = np.maximum(past - first, 0)
    return np.stack([np.repeat(own, counts), ranges(first, counts)])


class _SegmentLine(EntityPairs):
    """A pair's frame shows, around its two segments, what the markers alone would choose."""

    def __init__(self, batch: Batch, segments: ProposedSegments) -> None:
        self._lay_out(batch, segments.mentions, np.flatnonzero(segments.is_best))
        self.sentence = self._sentence

    def near(self) -> np.ndarray:
        start, end, _ = self.mentions.spans
        units = np.append(np.flatnonzero(self._unit >= 0), len(self._unit))
        crowded = units.take(np.searchsorted(units, self._last + 1) + MOST_BETWEEN, mode="clip")
        reach = np.minimum(crowded, self._last + FURTHEST + 1)
        reach = np.minimum(reach, self._edges[self._sentence])
        past = np.searchsorted(self._place, reach, side="right")
        return following(past, np.searchsorted(start, end))


def _strongest(links: ProposedLinks) -> ProposedLinks:
    """Those that are among the MOST_LINKS best of both their segments."""
    ends = np.append(links.head, links.tail)
    order = np.lexsort((-np.tile(links.margin, 2), ends))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    kept = rank.reshape(2, -1).max(axis=0) < MOST_LINKS
    return ProposedLinks(*(column[kept] for column in links))
