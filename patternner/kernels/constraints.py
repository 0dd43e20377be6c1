"""Bind the decoder to what the input and a grammar have settled.

A span that is settled stays on the lattice, so the gaps at its ends are scored as they would be had
the decoder chosen it, and its neighbours are read the same.
"""

import numpy as np

from patternner.kernels.bonuses import BARRED, FORCED, Bonuses, with_bonus
from patternner.kernels.decode import Spans, room_for_spans
from patternner.kernels.kernel import kernel, subkernel
from patternner.kernels.nesting import Decoder
from patternner.kernels.spans import any_within, decode, first_fit


@kernel
def decode_around(
    decoder: Decoder,
    scores: np.ndarray,
    bonuses: Bonuses,
    edges: np.ndarray,
    taken: np.ndarray,
    settled: Spans,
    barred: Spans,
) -> tuple[Bonuses, Spans, np.ndarray]:
    """The bonuses with the constraints, the best spans that hold no `taken` position and are not
    `barred`, and their probabilities. The `settled` spans are those that took the positions. Both
    kinds have types for states. The scores are changed in place."""
    types, blocked = decoder.types, taken.copy()
    forced = _outermost(settled, types, edges)
    for i in range(len(forced.start)):
        for position in range(forced.start[i], forced.end[i]):
            blocked[position] = False
        # Over many gaps, the other ways could add up to more than the odds of any bonus.
        for gap in range(forced.start[i] + 1, forced.end[i]):
            for column in range(scores.shape[1]):
                scores[gap, column] = -np.inf
            for state in range(1, len(types)):
                if types[state] == forced.state[i]:
                    scores[gap, decoder.lattice.column[state]] = 0
    for position in range(len(taken)):
        for i in range(len(decoder.entering) if blocked[position] else 0):
            scores[position, decoder.entering[i]] = -np.inf
    bonuses = _on_types(bonuses, barred, types, taken, BARRED)
    bonuses = _on_types(bonuses, forced, types, blocked, FORCED)
    (starts, ends, states), probabilities = decode(decoder.lattice, scores, bonuses, edges)
    count = 0
    for i in range(len(starts)):
        starts[count], ends[count], states[count] = starts[i], ends[i], states[i]
        probabilities[count] = probabilities[i]
        count += not any_within(taken, starts[i], ends[i])
    return bonuses, Spans(starts[:count], ends[:count], states[:count]), probabilities[:count]


@subkernel
def _outermost(spans: Spans, types: np.ndarray, edges: np.ndarray) -> Spans:
    """Of the spans in no other, those that the decoder could find: in a sentence, of its types."""
    start, end, state = spans
    if not len(start):
        return spans
    is_unknown, sentence = np.ones(len(start), np.int32), np.empty(edges[-1] + 1, np.int32)
    for number in range(len(edges) - 1):
        for gap in range(edges[number] + 1, edges[number + 1] + 1):
            sentence[gap] = number
    is_span = np.empty(len(start), np.bool_)
    for i in range(len(start)):
        is_span[i] = start[i] < end[i]
        for known in types:
            is_unknown[i] &= known == 0 or known != state[i]
    kept, count = room_for_spans(len(start)), 0
    for i in first_fit(start, end, is_unknown, is_span, len(sentence)):
        kept.start[count], kept.end[count], kept.state[count] = start[i], end[i], state[i]
        count += not is_unknown[i] and sentence[start[i]] == sentence[end[i]]
    return Spans(kept.start[:count], kept.end[:count], kept.state[:count])


@subkernel
def _on_types(
    bonuses: Bonuses, spans: Spans, types: np.ndarray, excepted: np.ndarray, value: float
) -> Bonuses:
    """With a value on the spans that hold no `excepted` position, in each state of their type."""
    (start, end, states), count = room_for_spans(len(spans.start) * len(types)), 0
    for i in range(len(spans.start)):
        if spans.start[i] < spans.end[i] and not any_within(excepted, spans.start[i], spans.end[i]):
            for state in range(1, len(types)):
                start[count], end[count], states[count] = spans.start[i], spans.end[i], state
                count += types[state] == spans.state[i]
    return with_bonus(bonuses, start[:count], end[:count], states[:count], value)
