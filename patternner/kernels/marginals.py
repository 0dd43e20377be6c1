"""Sums over all the sequences that the decoder could choose."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import Bonuses, bonus_of, first_from, past_group
from patternner.kernels.decode import Lattice, Spans, longest_sentence
from patternner.kernels.kernel import inlined, kernel, subkernel
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import int_list

# Scores are cut to this size, so that products of their odds stay within a float64.
LARGEST = 150.0


class Sums(NamedTuple):
    """What `forward_backward` finds for one sentence, with a row for each gap.

    The probability of a span is `opening` at its start, times `staying` at each gap inside it,
    times `closing` at its end, times the odds of its bonus.
    """

    arcs: np.ndarray
    """The probability of each arc."""
    opening: np.ndarray
    staying: np.ndarray
    closing: np.ndarray
    after: np.ndarray
    """For each state, all the ways on from there for a span that has no bonus to come."""
    odds: np.ndarray
    scale: np.ndarray
    apart: np.ndarray


@kernel
def room_for(lattice: Lattice, columns: int, edges: np.ndarray) -> Sums:
    gaps = longest_sentence(edges) + 1
    by_state = gaps, lattice.states
    return Sums(
        np.empty((gaps, len(lattice.source))),
        np.empty(by_state),
        np.empty(by_state),
        np.empty(by_state),
        np.empty((gaps, lattice.nodes)),
        np.empty((gaps, columns)),
        np.empty(gaps),
        np.empty((gaps, lattice.states, 2)),
    )


@subkernel
def _exponentials(scores: np.ndarray, odds: np.ndarray) -> None:
    """The 1,024th power of a short series is as exact as a float32, and vectorises."""
    for i in range(len(scores)):
        x = min(max(np.float64(scores[i]), -LARGEST), LARGEST) / 1024
        power = 1.0
        for term in range(7, 0, -1):
            power = 1.0 + power * x * (1.0 / term)
        for _ in range(10):
            power *= power
        odds[i] = power


@inlined
def _odds(bonus: float) -> float:
    return np.exp(min(bonus, LARGEST)) if bonus else 1.0


@kernel
def forward_backward(
    lattice: Lattice,
    scores: np.ndarray,
    first: int,
    bonuses: Bonuses,
    sums: Sums,
    of_bonuses: np.ndarray,
) -> float:
    """Fill `sums` for the sentence whose gaps, from number `first` on, are the rows of `scores`,
    and `of_bonuses` with the probabilities of its spans that have one. Returns the logarithm of the
    sum over all sequences."""
    states, nodes, source, target, column, done = lattice
    arcs, opening, staying, closing, after, odds, scale, apart = sums
    out, gaps = nodes - states, len(scores)
    lowest, bonus = first_from(bonuses, first), first_from(bonuses, first + gaps)
    _exponentials(scores.ravel(), odds.ravel())
    for state in range(states):
        after[gaps, state] = state == 0 or state == done
    total, logarithm, product = 1.0 + (done > 0), 0.0, 1.0
    for gap in range(gaps - 1, -1, -1):
        scale[gap], product = 1.0 / total, product * total
        if not 1e-30 < product < 1e30:
            logarithm, product = logarithm + np.log(product), 1.0
        for node in range(out):
            after[gap, node] = 0.0
        for state in range(states):
            after[gap, out + state] = after[gap + 1, state] * scale[gap]
            staying[gap, state] = odds[gap, column[state]] * scale[gap]
            apart[gap, state, 0] = apart[gap, state, 1] = 0.0
        while bonus > lowest and bonuses.start[bonus - 1] == first + gap:
            state, end = bonuses.state[bonus - 1], bonuses.end[bonus - 1] - first
            onward = staying[end, state] * after[end + 1, state]
            while end > gap:
                factor = 1.0
                if (
                    bonus > lowest
                    and bonuses.end[bonus - 1] == first + end
                    and bonuses.start[bonus - 1] == first + gap
                    and bonuses.state[bonus - 1] == state
                ):
                    bonus -= 1
                    factor = of_bonuses[bonus] = _odds(bonuses.value[bonus])
                onward += factor * closing[end, state]
                end -= 1
                onward *= staying[end, state] if end > gap else scale[gap]
            after[gap, out + state] = onward
        for arc in range(len(source) - 1, states - 1, -1):
            arcs[gap, arc] = odds[gap, column[arc]] * after[gap, target[arc]]
            after[gap, source[arc]] += arcs[gap, arc]
        total = 0.0
        for state in range(states):
            closing[gap, state] = after[gap, state]
            after[gap, state] += staying[gap, state] * after[gap + 1, state]
            total += after[gap, state]
    before, stays, inside = np.zeros(nodes), np.empty(states), np.zeros(states)
    before[0], inside[0] = 1.0 / after[0, 0], 1.0
    for gap in range(gaps):
        for state in range(states):
            stays[state] = before[state] * staying[gap, state] + apart[gap, state, 1]
            before[state] += apart[gap, state, 0]
            # What does not close stays, whether or not it was followed apart.
            inside[state] = max(inside[state] - before[state] * closing[gap, state], 0.0)
            arcs[gap, state] = inside[state]
        for node in range(states, nodes):
            before[node] = 0.0
        for arc in range(states, len(source)):
            arcs[gap, arc] *= before[source[arc]]
            before[target[arc]] += before[source[arc]] * odds[gap, column[arc]]
        for state in range(states):
            inside[state] += before[out + state] * after[gap, out + state]
            opening[gap, state] = before[out + state] * scale[gap]
            before[state] = stays[state] + opening[gap, state]
        while bonus < len(bonuses.start) and bonuses.start[bonus] == first + gap:
            state, past = bonuses.state[bonus], past_group(bonuses, bonus)
            mass, before[state] = opening[gap, state], stays[state]
            for end in range(gap + 1, bonuses.end[past - 1] - first + 1):
                closes = mass
                if bonuses.end[bonus] == first + end:
                    closes *= of_bonuses[bonus]
                    of_bonuses[bonus] = closes * closing[end, state]
                    bonus += 1
                apart[end, state, 0] += closes
                mass *= staying[end, state]
            apart[bonuses.end[past - 1] - first, state, 1] += mass
    return logarithm + np.log(product * after[0, 0])


@kernel
def span_probabilities(
    lattice: Lattice, scores: np.ndarray, bonuses: Bonuses, edges: np.ndarray, spans: Spans
) -> np.ndarray:
    """For each span, the probability of all the sequences that hold exactly it."""
    sums, of_bonuses = room_for(lattice, scores.shape[1], edges), np.empty(len(bonuses.start))
    probabilities = np.empty(len(spans.start))
    sentence, first = 0, -1
    for i, state in enumerate(spans.state):
        start, end = spans.start[i], spans.end[i]
        while edges[sentence + 1] < end:
            sentence += 1
        if first != edges[sentence] + 1:
            first, past = edges[sentence] + 1, edges[sentence + 1] + 1
            forward_backward(lattice, scores[first:past], first, bonuses, sums, of_bonuses)
        reached = sums.opening[start - first, state]
        for gap in range(start + 1, end):
            reached *= sums.staying[gap - first, state]
        factor = _odds(bonus_of(bonuses, first_from(bonuses, start), start, end, state))
        probabilities[i] = min(reached * factor * sums.closing[end - first, state], 1.0)
    return probabilities


class Expectations(NamedTuple):
    log_total: float
    """The logarithm of the sum over all sequences."""
    cells: np.ndarray
    """(gaps, columns): the probability that the column is scored."""
    of_bonuses: np.ndarray
    likely: Spans
    of_likely: np.ndarray


@kernel
def expectations(
    lattice: Lattice,
    scores: np.ndarray,
    bonuses: Bonuses,
    edges: np.ndarray,
    floor: float,
    seed: int,
) -> Expectations:
    """The likely spans are those whose probability is at least `floor`, in
    the order of bonuses. At most 1 / `floor` of them hold any one position.

    With a `seed` other than 0, a less likely span is drawn with a chance that is its share of the
    floor, and is given the floor for its probability. Sums over the spans are then unbiased.
    """
    sums, of_bonuses = room_for(lattice, scores.shape[1], edges), np.zeros(len(bonuses.start))
    cells, log_total = np.zeros(scores.shape, np.float32), 0.0
    starts, ends, states = int_list(), int_list(), int_list()
    probabilities = [0.0 for _ in range(0)]
    for sentence in range(len(edges) - 1):
        first, past = edges[sentence] + 1, edges[sentence + 1] + 1
        log_total += forward_backward(lattice, scores[first:past], first, bonuses, sums, of_bonuses)
        for gap in range(past - first):
            for arc in range(len(lattice.column)):
                cells[first + gap, lattice.column[arc]] += sums.arcs[gap, arc]
        bonus, out = first_from(bonuses, first), lattice.nodes - lattice.states
        for start in range(past - first - 1 if floor <= 1 else 0):
            while bonus < len(bonuses.start) and bonuses.start[bonus] < first + start:
                bonus += 1
            for state in range(1, lattice.states):
                reached = sums.opening[start, state]
                left = reached * sums.after[start, out + state] / sums.scale[start]
                lot = scrambled((first + start) * lattice.states + state + seed) >> 40 & 65535
                bound = floor * (lot + 1) / 65536 if seed else floor
                for end in range(start + 1, past - first if state != lattice.done else 0):
                    if left < bound * (1 - 1e-6):
                        break
                    value = bonus_of(bonuses, bonus, first + start, first + end, state)
                    share = reached * _odds(value) * sums.closing[end, state]
                    if share >= bound:
                        starts.append(np.int32(first + start))
                        ends.append(np.int32(first + end))
                        states.append(np.int32(state))
                        probabilities.append(min(max(share, floor), 1.0))
                    reached, left = reached * sums.staying[end, state], left - share
    likely = Spans(np.array(starts), np.array(ends), np.array(states))
    return Expectations(log_total, cells, of_bonuses, likely, np.array(probabilities))
