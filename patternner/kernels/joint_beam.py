"""Beam search over segments and the links between them, and its structured perceptron.

A *part* is a segment or a link. Parts are decided one by one: the segments that end at a token,
then their links to earlier segments, and so on to the next token. Whatever is scored is a *term*,
which counts when an answer holds all of its one to three parts.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.kernel import kernel

WIDTH = 8
NONE = -1


class Space(NamedTuple):
    """The parts of some sentences, in the order in which they are decided."""

    sentences: np.ndarray
    """The first part of each sentence, then the number of parts."""
    resumes: np.ndarray
    """For each part, the first one that it rules out. It rules out all from there to itself, so
    a segment follows an answer that ends before it starts. A link has its own number."""
    needs: np.ndarray
    """(parts, 2): the segments that a link joins, or NONE."""
    forced: np.ndarray
    """The segments that every answer holds. No other segment overlaps them."""


class Terms(NamedTuple):
    offsets: np.ndarray
    """For each part, the range of the terms whose last part it is."""
    others: np.ndarray
    """(terms, 2): the other parts of each, or NONE."""
    feature: np.ndarray
    value: np.ndarray
    """A term adds its value times its feature's weight."""


class _Beams(NamedTuple):
    """Room for one sentence. An answer is a node, which adds a part to its parent. Node 0 is the
    empty answer."""

    parent: np.ndarray
    part: np.ndarray
    score: np.ndarray
    wrong: np.ndarray
    """The parts held that are not gold, less those that are."""
    nodes: np.ndarray
    """(parts + 1, width): the answers before each part, the best first, then NONE."""
    held_by: np.ndarray
    """For each part of the space, the last answer that was seen to hold it."""


@kernel
def best_parts(
    space: Space, terms: Terms, weights: np.ndarray, bonus: np.ndarray, width: int
) -> np.ndarray:
    """Whether the best answer holds each part. `bonus` is added for each that it holds."""
    chosen = np.zeros(len(space.resumes), np.bool_)
    beams, no_gold = _room(space, width), chosen[:0]
    for sentence in range(len(space.sentences) - 1):
        node, _ = _search(space, terms, weights, bonus, no_gold, sentence, beams)
        _mark(beams, node, chosen)
    return chosen


@kernel
def perceptron(
    space: Space,
    terms: Terms,
    gold: np.ndarray,
    margins: np.ndarray,
    start: np.ndarray,
    rates: np.ndarray,
    order: np.ndarray,
    width: int,
) -> np.ndarray:
    """The mean of the weights over a run through the sentences in `order`. An update comes as
    soon as the gold answer falls off the beam, and covers the parts decided until then.
    `start` and `rates` are by feature; `gold` and `margins`, the search's bonus, by part."""
    weights, lag = start.copy(), np.zeros(len(start))
    beams, found = _room(space, width), np.zeros(len(gold), np.bool_)
    for time, sentence in enumerate(order):
        first = space.sentences[sentence]
        node, past = _search(space, terms, weights, margins, gold, sentence, beams)
        found[first:past] = False
        _mark(beams, node, found)
        for part in range(first, past):
            for term in range(terms.offsets[part], terms.offsets[part + 1]):
                wanted, got = gold[part], found[part]
                for other in terms.others[term]:
                    if other != NONE:
                        wanted, got = wanted and gold[other], got and found[other]
                if wanted != got:
                    feature = terms.feature[term]
                    step = rates[feature] * terms.value[term] * (1 if wanted else -1)
                    weights[feature] += step
                    lag[feature] += step * time
    return weights - lag / max(len(order), 1)


@kernel
def _room(space: Space, width: int) -> _Beams:
    most = 0
    for sentence in range(len(space.sentences) - 1):
        most = max(most, space.sentences[sentence + 1] - space.sentences[sentence])
    size = most * width + 1
    return _Beams(
        np.zeros(size, np.int32),
        np.full(size, NONE, np.int32),
        np.zeros(size),
        np.zeros(size, np.int32),
        np.empty((most + 1, width), np.int32),
        np.empty(len(space.resumes) + 1, np.int32),
    )


@kernel
def _mark(beams: _Beams, node: int, chosen: np.ndarray) -> None:
    while node:
        chosen[beams.part[node]] = True
        node = beams.parent[node]


@kernel
def _search(
    space: Space,
    terms: Terms,
    weights: np.ndarray,
    bonus: np.ndarray,
    gold: np.ndarray,
    sentence: int,
    beams: _Beams,
) -> tuple[int, int]:
    """The best answer, and the first part that was not decided. With `gold`, it stops early."""
    parent, parts, score, wrong, nodes, held_by = beams
    first, past = space.sentences[sentence], space.sentences[sentence + 1]
    held_by[first:past] = NONE
    nodes[0], nodes[0, 0] = NONE, 0
    count, gold_so_far, next_gold = 1, 0, first
    for part in range(first, past):
        beam = nodes[part - first + 1]
        for place in range(len(beam)):
            beam[place] = NONE if space.forced[part] else nodes[part - first, place]
        reach = _earliest_asked(space, terms, part)
        for before in nodes[space.resumes[part] - first]:
            if before == NONE:
                break
            node = before
            while parts[node] >= reach:
                held_by[parts[node]], node = before, parent[node]
            total = (
                score[before] + bonus[part] + _gain(space, terms, weights, part, before, held_by)
            )
            if total > -np.inf and _enter(beam, score, count, total):
                parent[count], parts[count], score[count] = before, part, total
                wrong[count] = wrong[before] + (-1 if len(gold) and gold[part] else 1)
                count += 1
        if len(gold):
            gold_so_far += gold[part]
            while next_gold < past and (next_gold <= part or not gold[next_gold]):
                next_gold += 1
            # Inside a gold segment, the gold answer has no business on the beam.
            is_lost = next_gold == past or space.resumes[next_gold] > part
            for node in beam:
                is_lost &= node == NONE or wrong[node] != -gold_so_far
            if is_lost:
                return beam[0], part + 1
    return nodes[past - first, 0], past


@kernel
def _earliest_asked(space: Space, terms: Terms, part: int) -> int:
    """How far back an answer must be read to score a part, which keeps long sentences cheap."""
    earliest = np.int64(part)
    for side in range(2):
        if space.needs[part, side] != NONE:
            earliest = min(earliest, space.needs[part, side])
        for term in range(terms.offsets[part], terms.offsets[part + 1]):
            if terms.others[term, side] != NONE:
                earliest = min(earliest, terms.others[term, side])
    return int(earliest)


@kernel
def _gain(
    space: Space, terms: Terms, weights: np.ndarray, part: int, answer: int, held_by: np.ndarray
) -> float:
    held_by[NONE] = answer
    if held_by[space.needs[part, 0]] != answer or held_by[space.needs[part, 1]] != answer:
        return -np.inf
    gain = 0.0
    for term in range(terms.offsets[part], terms.offsets[part + 1]):
        if held_by[terms.others[term, 0]] == answer and held_by[terms.others[term, 1]] == answer:
            gain += weights[terms.feature[term]] * terms.value[term]
    return gain


@kernel
def _enter(beam: np.ndarray, score: np.ndarray, node: int, total: float) -> bool:
    """Put a node in its place, if it has one. Of two that tie, the older stays ahead."""
    place = len(beam)
    while place and (beam[place - 1] == NONE or score[beam[place - 1]] < total):
        place -= 1
        if place + 1 < len(beam):
            beam[place + 1] = beam[place]
    if place < len(beam):
        beam[place] = node
    return place < len(beam)
