"""The probabilities of spans, markers and tags, over all that the decoder could choose."""

from typing import Any

import cython

from patternner.kernels.common.bits import noise_of
from patternner.kernels.common.buffers import to_numpy, zeros
from patternner.kernels.common.types import Floats, Index, Long
from patternner.kernels.engine.forward_backward import ForwardBackward, odds_of
from patternner.kernels.engine.lattice import Transitions
from patternner.kernels.engine.score import ScoreSheet
from patternner.kernels.engine.spans import SpanList


@cython.cfunc
def _bonus_of(bonuses: SpanList, first: Index, start: Index, end: Index, state: Index) -> float:
    """`first` is the first bonus that starts at `start` or later."""
    while first < bonuses.size and bonuses.start[first] == start:
        if bonuses.end[first] == end and bonuses.state[first] == state:
            return bonuses.value[first]
        first += 1
    return 0.0


@cython.cfunc
def weigh_spans(sums: ForwardBackward, scores: ScoreSheet, spans: SpanList) -> None:
    """Give each span, as its value, the probability of all the sequences that hold exactly it.
    They are in the order of their sentences."""
    types, bonuses = sums.ways.types, scores.bonuses
    sentence: Index = 0
    first: Index = -1
    for i in range(spans.size):
        start, end, state = spans.start[i], spans.end[i], spans.state[i]
        while scores.edges[sentence + 1] < end:
            sentence += 1
        if first != scores.edges[sentence] + 1:
            first = scores.edges[sentence] + 1
            sums.run(scores, first, first, scores.edges[sentence + 1] + 1 - first)
        share = sums.opening[(start - first) * types + state - 1]
        for gap in range(start + 1 - first, end - first):
            share *= sums.staying[gap * types + state - 1]
        share *= odds_of(_bonus_of(bonuses, bonuses.first_from(start), start, end, state))
        share *= sums.closing[(end - first) * types + state - 1]
        spans.value[i] = share if share < 1.0 else 1.0


@cython.cfunc
def _add_likely(
    sums: ForwardBackward,
    bonuses: SpanList,
    first: Index,
    gaps: Index,
    floor: float,
    seed: Long,
    likely: SpanList,
) -> None:
    types, bonus = sums.ways.types, bonuses.first_from(first)
    for start in range(first, first + gaps - 1):
        while bonus < bonuses.size and bonuses.start[bonus] < start:
            bonus += 1
        for state in range(1, types + 1):
            node = (start - first) * types + state - 1
            reached = sums.opening[node]
            left = reached * sums.onward[node]
            lot = noise_of(start * (types + 1) + state + seed) >> 40 & 65535
            bound = floor * (lot + 1) / 65536 if seed else floor
            for end in range(start + 1, first + gaps):
                if left < bound * (1 - 1e-6):
                    break
                node += types
                share = reached * odds_of(_bonus_of(bonuses, bonus, start, end, state))
                share *= sums.closing[node]
                if share >= bound:
                    likely.add(start, end, state, min(max(share, floor), 1.0))
                reached, left = reached * sums.staying[node], left - share


def span_probabilities(lattice: Any, scores: Any, bonuses: Any, edges: Any, spans: Any) -> Any:
    """For each span, the probability of all the sequences that hold exactly it."""
    weighed = SpanList(spans)
    weigh_spans(ForwardBackward(Transitions(lattice)), ScoreSheet(scores, bonuses, edges), weighed)
    return weighed.values()


def expect(lattice: Any, scores: Any, bonuses: Any, edges: Any, floor: float, seed: Long) -> Any:
    """The fields of `Expectations`."""
    from numpy import zeros_like

    sums, sheet = ForwardBackward(Transitions(lattice)), ScoreSheet(scores, bonuses, edges)
    cells, likely, log_total = zeros_like(scores, "f", "C"), SpanList(), 0.0
    sums.cells, sums.of_bonuses = cells.ravel(), zeros(sheet.bonuses.size, "d")
    for sentence in range(sheet.sentence_count):
        first = sheet.edges[sentence] + 1
        gaps = sheet.edges[sentence + 1] + 1 - first
        log_total += sums.run(sheet, first, first, gaps)
        if floor <= 1:
            _add_likely(sums, sheet.bonuses, first, gaps, floor, seed, likely)
    of_bonuses = to_numpy(sums.of_bonuses, sheet.bonuses.size)
    return log_total, cells, of_bonuses, likely.arrays(), likely.values()


def opening_probabilities(lattice: Any, scores: Any, bonuses: Any, edges: Any) -> Any:
    """(gaps, types): how probable it is that a span opens there; and that one goes on."""
    sums, sheet = ForwardBackward(Transitions(lattice)), ScoreSheet(scores, bonuses, edges)
    types, gaps = sums.ways.types, sheet.gap_count()
    opens: Floats = zeros(gaps * types, "f")
    sums.cells = zeros(gaps * sheet.width, "f")
    for sentence in range(sheet.sentence_count):
        first, past = sheet.edges[sentence] + 1, sheet.edges[sentence + 1] + 1
        sums.run(sheet, first, first, past - first)
        for node in range((past - first) * types):
            opens[first * types + node] = sums.opening[node] * sums.onward[node]
    cells = to_numpy(sums.cells, gaps * sheet.width).reshape(gaps, sheet.width)
    return to_numpy(opens, gaps * types).reshape(gaps, types), cells[:, 1 : types + 1]
