"""Beam search over segments and the links between them, and its structured perceptron.

A *part* is a segment or a link. Parts are decided one by one: the segments that end at a token,
then their links to earlier segments, and so on to the next token. Whatever is scored is a *term*,
which counts when an answer holds all of its one to three parts.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY

from patternner.kernels.common.buffers import flat, to_numpy, zeros
from patternner.kernels.common.types import Doubles, Flag, Index, Ints

BEAM_WIDTH = 8
NONE = -1


@cython.final
@cython.cclass
class JointBeam:
    """Searches a `Space` under some `Terms`. An answer is a node, which adds a part to its parent.
    Node 0 is the empty answer."""

    sentences: Ints
    resumes: Ints
    needs: Ints
    forced: Ints
    offsets: Ints
    others: Ints
    feature: Ints
    value: Doubles
    weights: Doubles
    bonus: Doubles
    gold: Ints
    """If it is not empty, the search stops as soon as the gold answer falls off the beam."""

    width: Index
    parent: Ints
    part: Ints
    score: Doubles
    wrong: Ints
    """For each node, the parts held that are not gold, less those that are."""
    beams: Ints
    """Before each part of the sentence, `width` answers, the best first, then NONE."""
    held_by: Ints
    """After a cell for NONE, for each part the last answer that was seen to hold it."""
    chosen: Ints
    """Whether the best answer of its sentence holds each part."""

    def __init__(self, space: Any, terms: Any, weights: Any, bonus: Any, width: Index) -> None:
        self.sentences, self.resumes = flat(space.sentences, "i"), flat(space.resumes, "i")
        self.needs, self.forced = flat(space.needs, "i"), flat(space.forced, "i")
        self.offsets, self.others = flat(terms.offsets, "i"), flat(terms.others, "i")
        self.feature, self.value = flat(terms.feature, "i"), flat(terms.value, "d")
        self.weights, self.bonus, self.gold = flat(weights, "d"), flat(bonus, "d"), zeros(0, "i")
        most: Index = 0
        for sentence in range(len(self.sentences) - 1):
            most = max(most, self.sentences[sentence + 1] - self.sentences[sentence])
        size, self.width = most * width + 1, width
        self.parent, self.part, self.wrong = zeros(size, "i"), zeros(size, "i"), zeros(size, "i")
        self.score, self.beams = zeros(size, "d"), zeros((most + 1) * width, "i")
        self.held_by, self.chosen = zeros(len(self.resumes) + 1, "i"), zeros(len(self.resumes), "i")
        self.part[0] = NONE

    @cython.cfunc
    def search(self, sentence: Index) -> Index:
        """Mark what is chosen. Returns the first part that was not decided."""
        first, past = self.sentences[sentence], self.sentences[sentence + 1]
        for part in range(first, past):
            self.held_by[part + 1], self.chosen[part] = NONE, False
        for place in range(self.width):
            self.beams[place] = NONE if place else 0
        count: Index = 1
        gold_so_far, next_gold, part = 0, first, first
        while part < past:
            count = self._decide(part, first, count)
            part += 1
            if len(self.gold):
                gold_so_far += self.gold[part - 1]
                while next_gold < past and (next_gold < part or not self.gold[next_gold]):
                    next_gold += 1
                # Inside a gold segment, the gold answer has no business on the beam.
                is_due = next_gold == past or self.resumes[next_gold] >= part
                if is_due and not self._has_gold(part - first, gold_so_far):
                    break
        node = self.beams[(part - first) * self.width]
        while node > 0:
            self.chosen[self.part[node]] = True
            node = self.parent[node]
        return part

    @cython.cfunc
    def _decide(self, part: Index, first: Index, count: Index) -> Index:
        """Fill the beam after a part. Returns the new `count` of nodes."""
        width, beam = self.width, (part - first + 1) * self.width
        for place in range(beam, beam + width):
            self.beams[place] = NONE if self.forced[part] else self.beams[place - width]
        reach, resumed = self._earliest_asked(part), (self.resumes[part] - first) * width
        for place in range(resumed, resumed + width):
            node = before = self.beams[place]
            if before == NONE:
                break
            while self.part[node] >= reach:
                self.held_by[self.part[node] + 1], node = before, self.parent[node]
            total = self.score[before] + self.bonus[part] + self._gain(part, before)
            if total > -INFINITY and self._enter(beam, count, total):
                self.parent[count], self.part[count], self.score[count] = before, part, total
                is_gold = len(self.gold) > 0 and self.gold[part] != 0
                self.wrong[count] = self.wrong[before] + (-1 if is_gold else 1)
                count += 1
        return count

    @cython.cfunc
    def _has_gold(self, beam: Index, gold_so_far: Index) -> Flag:
        count = 0
        for place in range(beam * self.width, (beam + 1) * self.width):
            count += self.beams[place] != NONE and self.wrong[self.beams[place]] == -gold_so_far
        return count > 0

    @cython.cfunc
    def _earliest_asked(self, part: Index) -> Index:
        """How far back an answer must be read to score a part, which keeps long sentences cheap."""
        earliest = part
        for cell in range(2 * part, 2 * part + 2):
            if self.needs[cell] != NONE:
                earliest = min(earliest, self.needs[cell])
        for cell in range(2 * self.offsets[part], 2 * self.offsets[part + 1]):
            if self.others[cell] != NONE:
                earliest = min(earliest, self.others[cell])
        return earliest

    @cython.cfunc
    def _gain(self, part: Index, answer: Index) -> float:
        self.held_by[NONE + 1] = answer
        if not self._holds(answer, self.needs[2 * part], self.needs[2 * part + 1]):
            return -INFINITY
        gain = 0.0
        for term in range(self.offsets[part], self.offsets[part + 1]):
            if self._holds(answer, self.others[2 * term], self.others[2 * term + 1]):
                gain += self.weights[self.feature[term]] * self.value[term]
        return gain

    @cython.cfunc
    def _holds(self, answer: Index, one: Index, other: Index) -> Flag:
        return self.held_by[one + 1] == answer and self.held_by[other + 1] == answer

    @cython.cfunc
    def _enter(self, beam: Index, node: Index, total: float) -> Flag:
        """Put a node in its place, if it has one. Of two that tie, the older stays ahead."""
        place = past = beam + self.width
        while place > beam and (
            self.beams[place - 1] == NONE or self.score[self.beams[place - 1]] < total
        ):
            place -= 1
            if place + 1 < past:
                self.beams[place + 1] = self.beams[place]
        if place < past:
            self.beams[place] = node
        return place < past


def best_parts(space: Any, terms: Any, weights: Any, bonus: Any, width: Index) -> Any:
    """Whether the best answer holds each part. `bonus` is added for each that it holds."""
    beam = JointBeam(space, terms, weights, bonus, width)
    for sentence in range(len(beam.sentences) - 1):
        beam.search(sentence)
    return to_numpy(beam.chosen, len(beam.chosen)) > 0


def perceptron(
    space: Any,
    terms: Any,
    gold: Any,
    margins: Any,
    start: Any,
    rates: Any,
    order: Any,
    width: Index,
) -> Any:
    """The mean of the weights over a run through the sentences in `order`. An update comes as
    soon as the gold answer falls off the beam, and covers the parts decided until then.
    `start` and `rates` are by feature; `gold` and `margins`, the search's bonus, by part."""
    beam, count = JointBeam(space, terms, start.astype(float), margins, width), len(start)
    beam.gold = flat(gold, "i")
    steps: Doubles = flat(rates, "d")
    lag: Doubles = zeros(count, "d")
    sentences: Ints = flat(order, "i")
    for time in range(len(sentences)):
        past = beam.search(sentences[time])
        for part in range(beam.sentences[sentences[time]], past):
            for term in range(beam.offsets[part], beam.offsets[part + 1]):
                wanted, got = beam.gold[part], beam.chosen[part]
                for cell in range(2 * term, 2 * term + 2):
                    if beam.others[cell] != NONE:
                        wanted &= beam.gold[beam.others[cell]]
                        got &= beam.chosen[beam.others[cell]]
                if wanted != got:
                    feature = beam.feature[term]
                    step = steps[feature] * beam.value[term] * (wanted - got)
                    beam.weights[feature] += step
                    lag[feature] += step * time
    return to_numpy(beam.weights, count) - to_numpy(lag, count) / max(len(sentences), 1)
