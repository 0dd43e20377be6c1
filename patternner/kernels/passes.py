"""Run passes of unweighed rules, each on what the earlier ones found.

A later pass sees an entity of an earlier one as items of its type, and no longer sees its words.
It may wrap such an entity in a larger one or give it another type, but it cannot cut it.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import Automata, nth
from patternner.kernels.decode import Spans, first_spans, room_for_spans
from patternner.kernels.items import Clauses, Items, derived, marked, word_items
from patternner.kernels.kernel import kernel, leaf, subkernel
from patternner.kernels.match import Firings, match
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import Ragged, count_to, grown, side_by_side
from patternner.kernels.spans import any_within, first_fit

PLAIN, MUST, NEVER = range(3)
"""The force of a rule."""
UNFIT, FIT, REPLACED, WON = range(4)
"""What became of a proposal. One that was REPLACED won, and later got another type."""
START, END, STATE, RULE, OUTCOME, PASS, NEXT_BARRED, CELLS = range(8)
"""The cells of a proposal, which is known by the place of the first."""
INSIDE_ROWS = 4


class Passes(NamedTuple):
    automata: Automata
    """Their slots are numbered throughout. Each pair of slots proposes a span."""
    rule: np.ndarray
    state: np.ndarray
    """For each pair of slots."""
    force: np.ndarray
    """For each rule."""
    clauses: Clauses
    inside: Ragged
    """The items of a token in an entity, by `INSIDE_ROWS * state + is_first + 2 * is_last`."""


class Findings(NamedTuple):
    entities: Spans
    """At every depth; the outer come later."""
    rule: np.ndarray
    parent: np.ndarray
    """For each entity, the one directly around it, or -1."""
    barred: Spans
    proposals: np.ndarray
    """Every span that a rule matched."""


@kernel
def run_passes(passes: Passes, items: Items, taken: np.ndarray) -> Findings:
    """No entity overlaps the positions that are `taken`."""
    size = len(items.words)
    words, rows = _alike(items)
    each = word_items(items.edges, count_to(len(rows.offsets) - 1), rows)
    first_inside = len(each.words)
    rows = _end_to_end(side_by_side(rows, derived(each, passes.clauses)), passes.inside)
    seen = word_items(items.edges, words, rows)
    # At each position: the outermost entity there, and the first barred span that starts there.
    owner, barred = np.full(size + 1, -1, np.int32), np.full(size + 1, -1, np.int32)
    log, past = np.empty(size, np.int32), 0
    for number in range(len(passes.automata.bounds) - 1):
        firings = match(nth(passes.automata, number), seen)
        if not len(firings.gap):
            continue
        first, past = past, past + len(firings.gap) // 2 * CELLS
        log = grown(log, past)
        _propose(passes, firings, log, first, barred)
        for winner in _winners(passes.force, log[:past], first, owner, barred, taken):
            own = first + winner * CELLS
            start, end, earlier = log[own + START], log[own + END], owner[log[own + START]]
            if earlier >= 0 and _same_extent(log, own, earlier):
                log[earlier + OUTCOME] = REPLACED
            log[own + OUTCOME] = WON
            for position in range(start, end):
                row = (
                    INSIDE_ROWS * log[own + STATE] + (position == start) + 2 * (position == end - 1)
                )
                owner[position], words[position] = own, first_inside + row
        for own in range(first, past, CELLS):
            log[own + PASS] = number
    return _findings(passes.force, log[:past], barred)


@subkernel
def no_findings() -> Findings:
    none = np.empty(0, np.int32)
    return Findings(Spans(none, none, none), none, none, Spans(none, none, none), none)


@subkernel
def evidence(findings: Findings, parts: np.ndarray, kin: np.ndarray, size: int) -> Ragged:
    """Items for each position. `parts` has rows for `marked`: two for each state, as an
    outermost entity and as an inner one, and then those that `kin` gives, two to each rule.
    An entity adds nothing under a row that one around it has."""
    (start, end, state), rule, parent, _, _ = findings
    spans, count = room_for_spans(3 * len(start)), 0
    rows = np.empty((len(start), 3), np.int32)
    for i in range(len(start) - 1, -1, -1):
        rows[i, 0] = 2 * state[i] + (parent[i] >= 0)
        rows[i, 1], rows[i, 2] = kin[2 * rule[i]], kin[2 * rule[i] + 1]
        for column in range(3):
            around = parent[i]
            while around >= 0 and rows[around, column] != rows[i, column]:
                around = parent[around]
            spans.start[count], spans.end[count] = start[i], end[i]
            spans.state[count] = rows[i, column]
            count += around < 0
    return marked(first_spans(spans, count), parts, size)


@subkernel
def _alike(items: Items) -> tuple[np.ndarray, Ragged]:
    """Positions with the same items become one word, so that each pass has few to look at."""
    _, words, (word_offsets, of_word), (position_offsets, of_position) = items
    by_word = np.zeros(len(word_offsets), np.int64)
    for word in range(len(word_offsets) - 1):
        for i in range(word_offsets[word], word_offsets[word + 1]):
            by_word[word] += scrambled(of_word[i])
    size = 16
    while size < 2 * len(words):
        size *= 2
    table, digests = np.full(size, -1, np.int32), np.zeros(len(words), np.int64)
    offsets, values = np.zeros(len(words) + 1, np.int64), np.empty(len(of_word), np.int32)
    merged, count = np.empty(len(words), np.int32), 0
    for position in range(len(words)):
        word, first, past = (
            words[position],
            position_offsets[position],
            position_offsets[position + 1],
        )
        digest = by_word[word]
        for i in range(first, past):
            digest += scrambled(of_position[i])
        probe = digest & (size - 1)
        while table[probe] >= 0 and digests[table[probe]] != digest:
            probe = (probe + 1) & (size - 1)
        if table[probe] < 0:
            table[probe], digests[count], own = (
                count,
                digest,
                word_offsets[word + 1] - word_offsets[word],
            )
            offsets[count + 1] = offsets[count] + own + past - first
            values = grown(values, offsets[count + 1])
            for i in range(own + past - first):
                item = of_word[word_offsets[word] + i] if i < own else of_position[first + i - own]
                values[offsets[count] + i] = item
            count += 1
        merged[position] = table[probe]
    return merged, Ragged(offsets[: count + 1], values[: offsets[count]])


@subkernel
def _end_to_end(first: Ragged, second: Ragged) -> Ragged:
    rows, cells = len(first.offsets) - 1, len(first.values)
    offsets = np.zeros(rows + len(second.offsets), np.int64)
    values = np.empty(cells + len(second.values), np.int32)
    for i in range(len(offsets)):
        offsets[i] = first.offsets[i] if i < rows else cells + second.offsets[i - rows]
    for i in range(len(values)):
        values[i] = first.values[i] if i < cells else second.values[i - cells]
    return Ragged(offsets, values)


@leaf
def _propose(
    passes: Passes, firings: Firings, log: np.ndarray, first: int, barred: np.ndarray
) -> None:
    for i in range(0, len(firings.gap), 2):
        own, start, pair = first + i // 2 * CELLS, firings.gap[i], firings.slot[i] // 2
        log[own + START], log[own + END], log[own + OUTCOME] = start, firings.gap[i + 1], UNFIT
        log[own + STATE], log[own + RULE] = passes.state[pair], passes.rule[pair]
        if passes.force[passes.rule[pair]] == NEVER:
            log[own + NEXT_BARRED], barred[start] = barred[start], own


@subkernel
def _winners(
    force: np.ndarray,
    log: np.ndarray,
    first: int,
    owner: np.ndarray,
    barred: np.ndarray,
    taken: np.ndarray,
) -> np.ndarray:
    """Mark the proposals from `first` on that could stand beside what was found and barred.
    Returns those that win, counted from there."""
    count = (len(log) - first) // CELLS
    (starts, ends, rules), fit = room_for_spans(count), np.zeros(count, np.bool_)
    for i in range(count):
        own = first + i * CELLS
        start, end = log[own + START], log[own + END]
        starts[i], ends[i], rules[i] = start, end, log[own + RULE]
        if start >= end or _is_barred(log, own, barred) or any_within(taken, start, end):
            continue
        left, right = owner[start], owner[end]
        if (left >= 0 and log[left + START] < start) or (right >= 0 and log[right + START] < end):
            continue
        is_settled = left >= 0 and _same_extent(log, own, left)
        if is_settled and (
            log[left + STATE] == log[own + STATE] or force[log[left + RULE]] == MUST
        ):
            continue
        fit[i], log[own + OUTCOME] = True, FIT
    return first_fit(starts, ends, rules, fit, len(owner))


@leaf
def _same_extent(log: np.ndarray, one: int, other: int) -> bool:
    return log[one + START] == log[other + START] and log[one + END] == log[other + END]


@leaf
def _is_barred(log: np.ndarray, own: int, barred: np.ndarray) -> bool:
    other = barred[log[own + START]]
    while other >= 0:
        if log[other + END] == log[own + END] and log[other + STATE] == log[own + STATE]:
            return True
        other = log[other + NEXT_BARRED]
    return False


@subkernel
def _findings(force: np.ndarray, log: np.ndarray, barred: np.ndarray) -> Findings:
    entities, never = room_for_spans(len(log) // CELLS), room_for_spans(len(log) // CELLS)
    rule, count, never_count = np.empty(len(log) // CELLS, np.int32), 0, 0
    for own in range(0, len(log), CELLS):
        start, end, state = log[own + START], log[own + END], log[own + STATE]
        if force[log[own + RULE]] == NEVER:
            never.start[never_count], never.end[never_count] = start, end
            never.state[never_count] = state
            never_count += 1
        # A `never` that tests entities comes after them.
        elif log[own + OUTCOME] == WON and not _is_barred(log, own, barred):
            entities.start[count], entities.end[count], entities.state[count] = start, end, state
            rule[count] = log[own + RULE]
            count += 1
    parent, innermost = np.empty(count, np.int32), np.full(len(barred), -1, np.int32)
    for i in range(count - 1, -1, -1):
        parent[i] = innermost[entities.start[i]]
        for position in range(entities.start[i], entities.end[i]):
            innermost[position] = i
    never = first_spans(never, never_count)
    return Findings(first_spans(entities, count), rule[:count], parent, never, log)
