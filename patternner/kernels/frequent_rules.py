"""Exhaustive depth-first search for frequent rules."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.automaton import NO_STEP
from patternner.kernels.informative import is_informative
from patternner.kernels.items import END, START
from patternner.kernels.kernel import kernel
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import int_list

NO_MARK = -1


MOST_FOUND = 400_000_000


class Ladder(NamedTuple):
    """What the miner sees of a corpus."""

    steps: np.ndarray
    """(positions, rungs): each token's items, most general first, or NO_STEP. An edge may hold
    START."""
    marks: np.ndarray
    """(gaps, 2): the closing and the opening at each gap, as small numbers, or NO_MARK."""
    is_token: np.ndarray
    starts: np.ndarray
    """The positions at which an occurrence may start."""


@kernel
def search_patterns(
    ladder: Ladder,
    next_marker: np.ndarray,
    bounds: tuple[int, int, int, int],
    informative: bool,
    most_cells: int,
) -> tuple[np.ndarray, np.ndarray, int]:
    steps, marks, is_token, starts = ladder
    support, numerator, denominator, length = bounds
    rungs, size = steps.shape[1], len(starts)
    symbols = max(steps.max(), END) + 1
    total, promising = np.zeros(symbols, np.int64), np.zeros(symbols, np.int64)
    cursor = np.empty(symbols, np.int64)
    touched = np.empty(symbols + 1, np.int64)
    # Occurrences are start positions. A node's children are laid out after it and after the
    # siblings that still wait, so the pool is a stack.
    pool = np.empty(size * (1 + rungs * length), np.int32)
    pool[:size] = starts
    stack = [(0, NO_STEP, 0, size)]
    pattern = np.full(length, NO_STEP, np.int32)
    gaps = np.empty((size, length + 1), np.int32)
    scratch = _scratch(size, length, marks.max() + 1)
    cells, prints, found = int_list(), [i + 0 for i in range(0)], 0
    while stack and len(cells) <= most_cells and found <= MOST_FOUND:
        depth, step, low, high = stack.pop()
        count, marked = high - low, 0
        if depth:
            pattern[depth - 1] = step
        for i in range(count):
            for k in range(depth + 1):
                gaps[i, k] = pool[low + i] + k
            marked += next_marker[gaps[i, 0]] <= gaps[i, depth]
        need = max(support, -(-count * numerator // denominator))
        if depth > (pattern[0] == START) and marked >= need:
            found += _add_rules(
                ladder,
                pattern[:depth],
                gaps[:count],
                need,
                bounds,
                informative,
                scratch,
                cells,
                prints,
            )
        if depth == length or step == END:
            continue
        kinds, left, waiting = 0, length - depth - 1, len(stack)
        for filling in (False, True):
            for i in range(0 if filling and len(stack) == waiting else count):
                at, marker = gaps[i, depth], next_marker[gaps[i, 0]]
                for k in range(rungs):
                    if steps[at, k] == NO_STEP:
                        continue
                    symbol = END if depth and not is_token[at] else steps[at, k]
                    if not filling:
                        touched[kinds] = symbol
                        kinds += total[symbol] == 0
                        total[symbol] += 1
                        promising[symbol] += marker <= min(at + 1 + left, len(steps))
                    elif cursor[symbol] >= 0:
                        pool[cursor[symbol]] = gaps[i, 0]
                        cursor[symbol] += 1
            top = high
            for k in range(0 if filling else kinds):
                symbol = touched[k]
                cursor[symbol] = -1
                # A pattern that cannot grow must also meet the confidence.
                hopeless = not left and promising[symbol] * denominator < total[symbol] * numerator
                if promising[symbol] >= support and not hopeless:
                    cursor[symbol] = top
                    stack.append((depth + 1, symbol, top, top + total[symbol]))
                    top += total[symbol]
                total[symbol] = promising[symbol] = 0
    return np.array(cells), np.array(prints), found


class _Scratch(NamedTuple):
    pool: np.ndarray
    stack: np.ndarray
    tally: np.ndarray
    chosen: np.ndarray
    marked: np.ndarray
    """For each place, how many occurrences have a marker there."""
    seen: np.ndarray
    """(places, occurrences): that marker plus one."""


@kernel
def _scratch(size: int, length: int, markers: int) -> _Scratch:
    places = 2 * (length + 1)
    return _Scratch(
        np.empty(size * (1 + places * (places + 1) // 2) + 1, np.uint32),
        np.empty(5 * (1 + markers * places * places), np.int32),
        np.zeros(markers + 1, np.int32),
        np.empty(places, np.int32),
        np.empty(places, np.int32),
        np.empty((places, size), np.uint32),
    )


@kernel
def _add_rules(
    ladder: Ladder,
    pattern: np.ndarray,
    gaps: np.ndarray,
    need: int,
    bounds: tuple[int, int, int, int],
    informative: bool,
    scratch: _Scratch,
    cells: list[np.int32],
    prints: list[int],
) -> int:
    """Count, and store, each set of markers that `need` of a pattern's occurrences share.

    Row `i` of `gaps` has the gap before each step of occurrence `i`. A *place* is
    `2 * step + side`, and sets grow by adding a marker at a later place.
    """
    marks, (pool, stack, tally, chosen, marked, seen) = ladder.marks, scratch
    length = bounds[3]
    first_place = 2 * (pattern[0] == START)
    end_place = 2 * (len(pattern) + (pattern[-1] != END))
    for step in range(end_place // 2):
        closings = openings = 0
        for i in range(len(gaps)):
            gap = np.uint32(gaps[i, step])
            seen[2 * step, i], seen[2 * step + 1, i] = marks[gap, 0] + 1, marks[gap, 1] + 1
            closings += marks[gap, 0] != NO_MARK
            openings += marks[gap, 1] != NO_MARK
        marked[2 * step], marked[2 * step + 1] = closings, openings
    for i in range(len(gaps)):
        pool[i] = i
    stack[0], stack[1], stack[2], stack[3], stack[4] = first_place - 1, NO_MARK, 0, 0, len(gaps)
    chosen[:] = NO_MARK
    waiting, found = 5, 0
    while waiting:
        waiting -= 5
        place, marker, size = stack[waiting], stack[waiting + 1], stack[waiting + 2]
        low, high = stack[waiting + 3], stack[waiting + 4]
        if size:
            kept = 0  # of the markers chosen before, those of this set's parent come first
            for other in range(len(chosen)):
                kept += chosen[other] != NO_MARK
                if kept >= size:
                    chosen[other] = NO_MARK
            chosen[place] = marker
            found += 1
            rows = pool[low:high]
            if not informative or is_informative(
                ladder.steps, marks, pattern, chosen, gaps, rows, length
            ):
                _store(pattern, chosen, gaps, high - low, length, cells, prints)
        top = high
        for later in range(place + 1, end_place):
            if marked[later] < need:
                continue
            for i in range(np.uint32(low), np.uint32(high)):
                tally[seen[later, pool[i]]] += 1
            for value in range(len(tally) - 1):
                if tally[value + 1] >= need:
                    stack[waiting], stack[waiting + 1], stack[waiting + 2] = later, value, size + 1
                    stack[waiting + 3] = top
                    for i in range(np.uint32(low), np.uint32(high)):
                        pool[np.uint32(top)] = pool[i]
                        top += seen[later, pool[i]] == value + 1
                    stack[waiting + 4] = top
                    waiting += 5
            for value in range(len(tally)):
                tally[value] = 0
    return found


@kernel
def _store(
    pattern: np.ndarray,
    chosen: np.ndarray,
    gaps: np.ndarray,
    support: int,
    length: int,
    cells: list[np.int32],
    prints: list[int],
) -> None:
    for k in range(length):
        cells.append(pattern[k] if k < len(pattern) else np.int32(NO_STEP))
    fingerprint = 0
    for place, marker in enumerate(chosen):
        cells.append(marker)
        for i in range(0 if marker == NO_MARK else len(gaps)):
            fingerprint += scrambled(np.int64(gaps[i, place >> 1]) << 16 | marker)
    cells.append(np.int32(support))
    cells.append(np.int32(len(gaps)))
    prints.append(fingerprint)
