"""Find every pattern in one pass, in time linear in the text.

A pattern's matches are those that lie inside no longer match of it, so a repeat takes as much as
it can, and a slot falls at most once on any gap. Within a match, earlier repeats are greedy.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import (
    BIT,
    ELASTIC,
    FIRST_FINAL,
    FIRST_MOVE,
    FIRST_SLOT,
    ROOT,
    SLOT,
    SLOT_STEP,
    STEP,
    SYMBOL,
    TARGET,
    Automaton,
    first_probe,
)
from patternner.kernels.items import Items
from patternner.kernels.kernel import kernel, leaf
from patternner.kernels.ragged import grown

# A thread is one way through the automaton. It points to the thread that it was one token ago.
# It is three cells of one array, and is known by the place of the first.
STATE, START, PARENT, THREAD = range(4)
# So is an elastic match, while it waits for its sentence to end.
PATTERN, END, LAST, MATCH = range(4)


class Firings(NamedTuple):
    """Slots that fell on gaps. The slots of one match stand together, in their own order."""

    gap: np.ndarray
    slot: np.ndarray


class _Progress(NamedTuple):
    position: int
    live: int
    top: int
    """The threads from `live` up to `top` have taken the last token."""
    waiting: int
    total: int
    owed: int
    """How many more firings the sentence so far and one more position can give at most."""
    listed: int


@kernel
def match(automaton: Automaton, items: Items) -> Firings:
    symbols, states, slots = len(automaton.takers), len(automaton.states), len(automaton.slots)
    marks = np.full(
        symbols + states + len(automaton.patterns) + 3 * len(items.of_word.offsets), -1, np.int32
    )
    spare = np.empty(2 * symbols + len(automaton.moves) + len(items.of_word.values) + 4, np.int32)
    threads = np.empty(THREAD * states + 999, np.int32)
    pending = np.empty(MATCH * len(automaton.finals) + 99, np.int32)
    gaps = np.empty(3 * slots + 4 * len(items.words), np.int32)
    fired = np.empty(len(gaps), np.int32)
    zero = np.int64(0).item()  # a literal would be a type of its own
    at = _Progress(zero, zero, zero, zero, zero, slots, zero)
    while True:
        at = _advance(automaton, items, marks, spare, threads, pending, gaps, fired, at)
        if at.position == len(items.words):
            return Firings(gaps[: at.total], fired[: at.total])
        threads = grown(threads, at.top + THREAD * states)
        pending = grown(pending, at.waiting + MATCH * len(automaton.finals))
        gaps, fired = grown(gaps, at.total + at.owed), grown(fired, at.total + at.owed)


@leaf
def _advance(
    automaton: Automaton,
    items: Items,
    marks: np.ndarray,
    spare: np.ndarray,
    threads: np.ndarray,
    pending: np.ndarray,
    gaps: np.ndarray,
    fired: np.ndarray,
    progress: _Progress,
) -> _Progress:
    """Go on to the end, or to a position for which an array might be too short."""
    symbol, takers, states, moves, table, finals, patterns, slots = automaton
    _, words, (word_offsets, of_word), (position_offsets, of_position) = items
    begin, live, top, waiting, total, owed, listed_count = progress
    # The last position at which each symbol held, each state was reached, each pattern ended.
    held_at, reached_at = marks, marks[len(takers) :]
    ended_at = reached_at[len(states) :]
    # A word's symbols are listed when it is first met: from where, to where, and if one starts.
    known = ended_at[len(patterns) :]
    held, offered = spare, spare[len(takers) + 1 :]
    taken = offered[len(takers) + 1 :]
    listed = taken[len(moves) + 1 :]
    for position in range(begin, len(words)):
        word = words[position]
        if known[3 * word] < 0:
            known[3 * word], starts = listed_count, np.int64(word == 0)
            for i in range(word_offsets[word], word_offsets[word + 1]):
                own = symbol[of_word[i]]
                listed[listed_count] = own
                listed_count += own > 0
                starts |= takers[own] & 1
            known[3 * word + 1], known[3 * word + 2] = listed_count, starts
        first, past = position_offsets[position], position_offsets[position + 1]
        if live == top and first == past and not known[3 * word + 2]:
            continue
        if (
            top + THREAD * len(states) > len(threads)
            or waiting + MATCH * len(finals) > len(pending)
            or total + owed > len(gaps)
        ):
            return _Progress(position, live, top, waiting, total, owed, listed_count)
        hashed = 0
        for i in range(known[3 * word], known[3 * word + 1]):
            held[hashed] = listed[i]
            hashed += (held_at[listed[i]] != position) & (takers[listed[i]] != 0)
            held_at[listed[i]] = position
        for i in range(first, past):
            own = symbol[of_position[i]]
            held[hashed] = own
            hashed += (held_at[own] != position) & (takers[own] != 0)
            held_at[own] = position
        # The new thread comes last, so where two meet, the one that started earlier goes on.
        threads[top + STATE], threads[top + START], threads[top + PARENT] = ROOT, position, -1
        newest = top
        top += THREAD
        for thread in range(live, top, THREAD):
            state, start = threads[thread + STATE], threads[thread + START]
            count = 0
            bit = states[state, BIT]
            if bit < 0:
                for move in range(states[state, FIRST_MOVE], states[state + 1, FIRST_MOVE]):
                    taken[count] = move
                    count += held_at[moves[move, SYMBOL]] == position
            else:
                offers = 0
                for i in range(hashed):
                    offered[offers] = held[i]
                    offers += takers[held[i]] >> bit & 1
                for i in range(offers):
                    probe = first_probe(state, offered[i], len(table))
                    while table[probe, 0] >= 0:
                        if table[probe, 0] == state and table[probe, 1] == offered[i]:
                            place = count  # keep the moves in order of preference
                            while place and taken[place - 1] > table[probe, 2]:
                                taken[place] = taken[place - 1]
                                place -= 1
                            taken[place] = table[probe, 2]
                            count += 1
                        probe = (probe + 1) & (len(table) - 1)
            for i in range(count):
                after = moves[taken[i], TARGET]
                if reached_at[after] == position:
                    continue
                reached_at[after] = position
                threads[top + STATE], threads[top + START] = after, start
                threads[top + PARENT] = thread
                lasts = states[after, FIRST_MOVE] < states[after + 1, FIRST_MOVE]
                for j in range(states[after, FIRST_FINAL], states[after + 1, FIRST_FINAL]):
                    pattern = finals[j]
                    first, past = patterns[pattern, FIRST_SLOT], patterns[pattern + 1, FIRST_SLOT]
                    if not patterns[pattern, ELASTIC]:
                        for k in range(first, past):
                            gaps[total], fired[total] = start + slots[k, SLOT_STEP], slots[k, SLOT]
                            total += 1
                        continue
                    lasts = True
                    if ended_at[pattern] != position and (states[after, STEP] or word):
                        ended_at[pattern] = position
                        pending[waiting + PATTERN], pending[waiting + END] = pattern, position + 1
                        pending[waiting + LAST] = top
                        waiting += MATCH
                        owed += past - first
                top += THREAD * lasts
        live = newest + THREAD
        if word == 0:
            if waiting:
                total = _settle(automaton, threads, pending[:waiting], ended_at, gaps, fired, total)
            live, top = 0, _restart(threads, live, top, newest)
            waiting = _hold_over(automaton, threads[:top], pending) if top else 0
            owed = 2 * len(slots)
    return _Progress(len(words), live, top, waiting, total, owed, listed_count)


@leaf
def _settle(
    automaton: Automaton,
    threads: np.ndarray,
    pending: np.ndarray,
    earliest: np.ndarray,
    gaps: np.ndarray,
    fired: np.ndarray,
    total: int,
) -> int:
    """Fire those of a sentence's elastic matches that no later one contains. Returns the new total
    of firings. `earliest` is scratch space, one cell per pattern."""
    states, patterns, slots = automaton.states, automaton.patterns, automaton.slots
    for i in range(0, len(pending), MATCH):
        earliest[pending[i + PATTERN]] = pending[i + END]
    for i in range(len(pending) - MATCH, -1, -MATCH):
        pattern, last = pending[i + PATTERN], pending[i + LAST]
        if threads[last + START] >= earliest[pattern]:
            continue
        earliest[pattern] = threads[last + START]
        for k in range(patterns[pattern, FIRST_SLOT], patterns[pattern + 1, FIRST_SLOT]):
            thread, gaps[total], fired[total] = last, pending[i + END], slots[k, SLOT]
            while thread >= 0 and states[threads[thread + STATE], STEP] >= slots[k, SLOT_STEP]:
                thread = threads[thread + PARENT]
                gaps[total] -= 1
            total += 1
    return total


@leaf
def _restart(threads: np.ndarray, live: int, top: int, root: int) -> int:
    """At an edge, drop all threads but those that have just begun on it. Returns the new top."""
    kept, start = 0, threads[root + START]
    for thread in range(live, top, THREAD):
        if threads[thread + PARENT] == root:
            threads[kept + STATE] = threads[thread + STATE]
            threads[kept + START], threads[kept + PARENT] = start, -1
            kept += THREAD
    return kept


@leaf
def _hold_over(automaton: Automaton, begun: np.ndarray, pending: np.ndarray) -> int:
    """An elastic match of a sentence's start alone competes with that sentence's longer ones.
    Returns how many cells of `pending` these take."""
    states, finals, patterns = automaton.states, automaton.finals, automaton.patterns
    waiting = 0
    for thread in range(0, len(begun), THREAD):
        state = begun[thread + STATE]
        for j in range(states[state, FIRST_FINAL], states[state + 1, FIRST_FINAL]):
            pattern = finals[j]
            if patterns[pattern, ELASTIC] and states[state, STEP] == 0:
                pending[waiting + PATTERN], pending[waiting + LAST] = pattern, thread
                pending[waiting + END] = begun[thread + START] + 1
                waiting += MATCH
    return waiting
