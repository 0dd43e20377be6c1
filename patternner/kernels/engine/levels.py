"""Find the spans of one level of nesting, within what the input and a grammar have settled.

A span that is settled stays on the lattice, so the gaps at its ends are scored as they would be had
the decoder chosen it, and its neighbours are read the same. A nested level is the same job again,
with each outer span as a sentence of its own.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY

from patternner.kernels.common.buffers import IntList, flat, int_list
from patternner.kernels.common.types import Flag, Index, Ints
from patternner.kernels.engine.forward_backward import ForwardBackward
from patternner.kernels.engine.items import BatchItems, Windows
from patternner.kernels.engine.lattice import Transitions
from patternner.kernels.engine.marginals import weigh_spans
from patternner.kernels.engine.score import GapScorer, ScoreSheet
from patternner.kernels.engine.spans import SpanList, SpanSums, any_within, first_fit
from patternner.kernels.engine.viterbi import Viterbi

FORCED = 1e9
"""The bonus of a span that is given. One that is ruled out has minus infinity."""


@cython.final
@cython.cclass
class LevelDecoder:
    """Runs a `Decoder`."""

    scorer: GapScorer
    viterbi: Viterbi
    sums: ForwardBackward
    entering: Ints
    types: Ints
    within: Ints
    windows: Windows
    scores: ScoreSheet
    found: SpanList
    """The best spans, with their probabilities for values."""
    candidates: SpanList
    outermost: IntList
    blocked: IntList

    def __init__(self, decoder: Any) -> None:
        ways = Transitions(decoder.lattice)
        self.scorer, self.viterbi = GapScorer(decoder.scorer), Viterbi(ways)
        self.sums, self.entering = ForwardBackward(ways), flat(decoder.entering, "i")
        self.types, self.within = flat(decoder.types, "i"), flat(decoder.within, "i")
        self.windows, self.scores, self.found = Windows(), ScoreSheet(), SpanList()
        self.candidates, self.outermost, self.blocked = SpanList(), IntList(), IntList()

    @cython.cfunc
    def score(self, items: BatchItems) -> None:
        self.scorer.score(items, self.windows, self.scores)

    @cython.cfunc
    def choose(self) -> None:
        self.scores.list_bonuses()
        self.viterbi.decode(self.scores, self.found)

    @cython.cfunc
    def decode(self) -> None:
        self.choose()
        weigh_spans(self.sums, self.scores, self.found)

    @cython.cfunc
    def decode_around(self, taken: IntList, settled: SpanList, barred: SpanList) -> None:
        """Find the best spans that hold no `taken` position and are not `barred`. The `settled`
        spans are those that took positions. Both kinds have types for states."""
        scores, blocked, found = self.scores, self.blocked, self.found
        blocked.size = 0
        blocked.extend(taken.values, 0, taken.size)
        for i in range(barred.size):
            if not any_within(taken, barred.start[i], barred.end[i]):
                self._add_bonus(barred.start[i], barred.end[i], barred.state[i], -INFINITY)
        self._force(settled)
        for position in range(blocked.size):
            for i in range(len(self.entering) if blocked.values[position] else 0):
                scores.values[position * scores.width + self.entering[i]] = -INFINITY
        self.decode()
        count, found.size = found.size, 0
        for i in range(count):
            if not any_within(taken, found.start[i], found.end[i]):
                found.add(found.start[i], found.end[i], found.state[i], found.value[i])

    @cython.cfunc
    def arrays(self, items: BatchItems) -> Any:
        """The fields of a `Decoded`."""
        return items.arrays(), *self.scores.arrays(), self.found.arrays(), self.found.values()

    @cython.cfunc
    def _force(self, settled: SpanList) -> None:
        """Of the spans in no other, force those that the decoder could find: in a sentence, and of
        its types."""
        scores, spans = self.scores, self.candidates
        spans.size = 0
        for i in range(settled.size):
            if settled.start[i] < settled.end[i]:
                is_unknown = not self._knows(settled.state[i])
                spans.add(settled.start[i], settled.end[i], settled.state[i], is_unknown)
        first_fit(spans, scores.gap_count(), self.outermost)
        sentence: Index = 0
        for k in range(self.outermost.size):
            i = self.outermost.values[k]
            start, end, wanted = spans.start[i], spans.end[i], spans.state[i]
            while scores.edges[sentence + 1] < start:
                sentence += 1
            if spans.value[i] or scores.edges[sentence + 1] < end:
                continue
            for position in range(start, end):
                self.blocked.values[position] = False
            # Over many gaps, the other ways could add up to more than the odds of any bonus.
            for gap in range(start + 1, end):
                for column in range(scores.width):
                    goes_on = 0 < column < len(self.types) and self.types[column] == wanted
                    scores.values[gap * scores.width + column] = 0.0 if goes_on else -INFINITY
            self._add_bonus(start, end, wanted, FORCED)

    @cython.cfunc
    def _knows(self, wanted: Index) -> Flag:
        count = 0
        for state in range(len(self.types)):
            count += self.types[state] == wanted
        return wanted != 0 and count > 0

    @cython.cfunc
    def _add_bonus(self, start: Index, end: Index, wanted: Index, value: float) -> None:
        """To a span, in each state of a type."""
        for state in range(1, len(self.types) if start < end else 0):
            if self.types[state] == wanted:
                self.scores.sums.add(start, end, state, value)


@cython.final
@cython.cclass
class InnerLevel:
    decoder: LevelDecoder
    items: BatchItems
    edges: IntList
    words: IntList
    source: IntList
    """For each position of `items`, the one of the whole batch that it copies. Edges copy 0."""
    spans: SpanList
    """What it found, in the whole batch. A probability includes those of the spans around."""

    def __init__(self, decoder: Any) -> None:
        self.decoder, self.items, self.spans = LevelDecoder(decoder), BatchItems(), SpanList()
        self.edges, self.words, self.source = IntList(), IntList(), IntList()

    @cython.cfunc
    def find(self, whole: BatchItems, outer: SpanList, within: Ints, taken: SpanSums) -> None:
        """`within` has the item of the tokens in each state of the `outer` spans. No span is found
        that is `taken`, by its type, and those that are found are added to them."""
        self._copy_interiors(whole, outer, within)
        self.decoder.score(self.items)
        self.decoder.decode()
        found, types = self.decoder.found, self.decoder.types
        self.spans.size = 0
        around: Index = 0
        for i in range(found.size):
            while self.edges.values[around + 1] < found.start[i]:
                around += 1
            start, end = (
                self.source.values[found.start[i]],
                self.source.values[found.end[i] - 1] + 1,
            )
            if not taken.has(start, end, types[found.state[i]]):
                self.spans.add(start, end, found.state[i], found.value[i] * outer.value[around])
                taken.add(start, end, types[found.state[i]], 0.0)

    @cython.cfunc
    def _copy_interiors(self, whole: BatchItems, outer: SpanList, within: Ints) -> None:
        items = self.items
        self.edges.size = self.words.size = self.source.size = 0
        items.of_position.clear()
        for i in range(outer.size):
            self.edges.append(self.words.size)
            self._copy(whole, 0, -1)
            for position in range(outer.start[i], outer.end[i]):
                self._copy(whole, position, within[outer.state[i]])
        self.edges.append(self.words.size)
        self._copy(whole, 0, -1)
        items.edges, items.words, items.of_word = (
            self.edges.values,
            self.words.values,
            whole.of_word,
        )
        items.size, items.sentence_count = self.words.size, outer.size

    @cython.cfunc
    def _copy(self, whole: BatchItems, position: Index, label: Index) -> Index:
        self.source.append(position)
        self.words.append(whole.words[position])
        self.items.of_position.add_row(whole.of_position, position)
        if label >= 0:
            self.items.of_position.add(label)
        return self.items.of_position.end_row()


@cython.cfunc
def find_inner(
    levels: list, whole: BatchItems, outer: SpanList, types: Ints, within: Ints, taken: SpanSums
) -> Index:
    """Run the levels in turn, as far as there are spans to look in. Returns how many ran."""
    level: InnerLevel
    count: Index = 0
    for i in range(outer.size):
        taken.add(outer.start[i], outer.end[i], types[outer.state[i]], 0.0)
    while outer.size and count < len(levels):
        level = levels[count]
        level.find(whole, outer, within, taken)
        outer, within = level.spans, level.decoder.within
        count += 1
    return count


def decode_items(decoder: Any, items: Any, taken: Any, settled: Any, barred: Any) -> Any:
    """The scores, the bonuses with the constraints, the best spans and their probabilities."""
    level = LevelDecoder(decoder)
    level.score(BatchItems(items))
    level.decode_around(int_list(taken), SpanList(settled), SpanList(barred))
    return *level.scores.arrays(), level.found.arrays(), level.found.values()


def decode_inner(decoders: Any, items: Any, found: Any, probabilities: Any, barred: Any) -> Any:
    """For each level after the first, its spans, their probabilities, its source and `arrays`."""
    whole, taken, outer = BatchItems(items), SpanSums(), decoders[0]
    taken.clear(whole.size + 1)
    taken.add_all(SpanList(barred))
    levels = list(map(InnerLevel, decoders[1:]))
    types, within = flat(outer.types, "i"), flat(outer.within, "i")
    count = find_inner(levels, whole, SpanList(found, probabilities), types, within, taken)
    level: InnerLevel
    results = []
    for level in levels[:count]:
        spans, decoded = level.spans, level.decoder.arrays(level.items)
        results.append((spans.arrays(), spans.values(), level.source.array(), decoded))
    return results
