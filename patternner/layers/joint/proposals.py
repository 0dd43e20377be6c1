"""What the joint search chooses among. A *segment* is a span that the rules for entities make
likely, and a *link* is a relation between two that the rules for relations do not rule out."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.decode import expectations
from patternner.arrays.joint import Space
from patternner.arrays.ragged import ints, ranges
from patternner.arrays.spans import Spans, among, covered, overlapping
from patternner.kernels.engine import NONE
from patternner.layers.context import LayerContext
from patternner.layers.frames import Mentions
from patternner.layers.relations.find import probabilities, score_pairs
from patternner.layers.relations.pairs import FURTHEST, MOST_BETWEEN, Candidates, EntityPairs
from patternner.rules.layers import RELATIONS

# Chosen on dev splits: lower floors cost time and gain nothing.
SEGMENT_FLOOR, PAIR_FLOOR = 0.1, 0.15
"""The least probability of a segment, and of the two segments of a pair. What the markers alone
would choose is always proposed."""
MARGIN_FLOOR = -2.0
"""How far a relation's score may fall short of the score for no relation."""
MOST_LINKS = 24
"""How many links are proposed for one segment. This bounds the terms of a long list."""


class ProposedSegments(NamedTuple):
    mentions: Mentions
    """Their types have the names that the book was mined with."""
    probability: np.ndarray
    is_best: np.ndarray
    """Whether a segment is fixed, or in the best sequence of markers. These never overlap."""
    is_fixed: np.ndarray
    """Whether the input or a grammar gave it."""


class ProposedLinks(NamedTuple):
    head: np.ndarray
    tail: np.ndarray
    relation: np.ndarray
    margin: np.ndarray
    """A link's score, less the score for no relation."""
    probability: np.ndarray


class Proposals(NamedTuple):
    """The segments are numbered from 0, and the links after them."""

    segments: ProposedSegments
    sentence: np.ndarray
    """The sentence of each segment."""
    near: np.ndarray
    """(2, pairs): every two segments that are close enough to be related, in the text's order."""
    links: ProposedLinks
    relations: Sequence[str]

    def space(self) -> tuple[Space, np.ndarray]:
        """The parts in the order in which the beam decides them, and the number that each segment
        and link has there. A link comes after the later of its segments, the shorter link first."""
        (start, end, _), (head, tail, *_) = self.segments.mentions.spans, self.links
        count = len(start)
        last_segment = np.append(np.arange(count), np.maximum(head, tail))
        reach = np.append(start, start[np.minimum(head, tail)])
        is_link = np.arange(len(reach)) >= count
        order = np.lexsort((-reach, is_link, end[last_segment]))
        part = np.argsort(order)
        ends_in_order = end[last_segment][order]
        resumes = np.append(np.searchsorted(ends_in_order, start, side="right"), part[count:])
        needs = np.full((len(part), 2), NONE)
        needs[count:] = np.stack([part[head], part[tail]], axis=1)
        firsts = np.flatnonzero(np.diff(self.sentence[last_segment][order], prepend=-1, append=-1))
        forced = np.append(self.segments.is_fixed, np.zeros(len(head), np.bool_))
        return Space(ints(firsts), ints(resumes[order]), ints(needs[order]), forced[order]), part


def propose_segments(context: LayerContext, fixed: Spans, types: list[str]) -> ProposedSegments:
    """The `fixed` spans, the decoder's, and other likely ones. States index `types`, of which those
    of the outermost level come first."""
    plan, workings, batch = context.finder.plan, context.draft.workings, context.batch
    parts, shares, best_count = [fixed], [np.ones(len(fixed.start))], len(fixed.start)
    if plan.has_weights:
        _, scores, bonuses, best, of_best = workings.decoded
        lattice, ruling = plan.book.decoder.lattice, workings.ruling
        *_, likely, of_likely = expectations(
            lattice, scores, bonuses, batch.edges, SEGMENT_FLOOR, 0
        )
        taken = ruling.given | covered(ruling.fixed.start, ruling.fixed.end, len(ruling.given))
        is_rival = ~among(likely, best) & ~overlapping(likely.start, likely.end, taken)
        parts += [spans._replace(state=spans.state - 1) for spans in (best, likely.take(is_rival))]
        shares += [of_best, of_likely[is_rival]]
        best_count += len(of_best)
    spans = Spans.joined(parts)
    order = np.lexsort((spans.state, -spans.end, spans.start))
    spans = spans.take(order)
    mentions = Mentions(spans, types, batch.document_numbers(spans.start), np.arange(len(order)))
    probability = np.concatenate(shares)[order]
    return ProposedSegments(mentions, probability, order < best_count, order < len(fixed.start))


def propose_links(
    segments: ProposedSegments, context: LayerContext, related: Container[tuple[int, int]]
) -> Proposals:
    """No link is proposed for two segments whose starts are `related` already."""
    mentions, probability, is_best, _ = segments
    # Around its two segments, a pair's frame shows what the markers alone would choose.
    entity_pairs = EntityPairs(context.batch, mentions, np.flatnonzero(is_best))
    first, second = near = _near_segments(entity_pairs)
    is_likely = probability[first] * probability[second] >= PAIR_FLOOR
    first, second = near[:, is_likely | (is_best[first] & is_best[second])]
    pairs = Candidates(mentions, np.append(first, second), np.append(second, first))
    if related:
        start = mentions.spans.start
        starts = zip(start[pairs.head].tolist(), start[pairs.tail].tolist(), strict=True)
        pairs = pairs.take(np.array([both not in related for both in starts], bool))
    chunks = [ProposedLinks(ints([]), ints([]), ints([]), np.empty(0), np.empty(0))]
    for scored in score_pairs(entity_pairs, pairs, context):
        margins = scored.scores[:, 1:] - scored.scores[:, :1]
        margins[list(scored.ruled)] = -np.inf  # the grammar has the last word on these
        pair, relation = np.nonzero(margins > MARGIN_FLOOR)
        _, head, tail = scored.pairs.take(pair)
        shares = probabilities(scored.scores[pair], relation + 1)
        chunks.append(ProposedLinks(head, tail, relation, margins[pair, relation], shares))
    links = _strongest(ProposedLinks(*map(np.concatenate, zip(*chunks, strict=True))))
    return Proposals(segments, entity_pairs.sentence, near, links, context.plan.weighed(RELATIONS))


def index_pairs(past: np.ndarray, first: np.ndarray | None = None) -> np.ndarray:
    """(2, pairs): each index `i` with each from `first[i]`, by default `i + 1`, up to `past[i]`."""
    index = np.arange(len(past))
    first = index + 1 if first is None else first
    counts = np.maximum(past - first, 0)
    return np.stack([np.repeat(index, counts), ranges(first, counts)])


def _near_segments(entity_pairs: EntityPairs) -> np.ndarray:
    """`Proposals.near`. Segments may overlap, so only the best count as lying between two."""
    start, end, _ = entity_pairs.mentions.spans
    last = entity_pairs.last_place
    best = np.append(np.flatnonzero(entity_pairs.unit >= 0), len(entity_pairs.unit))
    by_entities = best.take(np.searchsorted(best, last + 1) + MOST_BETWEEN, mode="clip")
    by_sentence = entity_pairs.edges[entity_pairs.sentence]
    reach = np.minimum(np.minimum(by_entities, by_sentence), last + FURTHEST + 1)
    past = np.searchsorted(entity_pairs.first_place, reach, side="right")
    return index_pairs(past, np.searchsorted(start, end))


def _strongest(links: ProposedLinks) -> ProposedLinks:
    """The links that are among the MOST_LINKS best of both their segments."""
    ends = np.append(links.head, links.tail)
    order = np.lexsort((-np.tile(links.margin, 2), ends))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    kept = rank.reshape(2, -1).max(axis=0) < MOST_LINKS
    return ProposedLinks(*(column[kept] for column in links))
