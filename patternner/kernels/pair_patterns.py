"""Match patterns over the frames of pairs."""

import numpy as np

from patternner.kernels.kernel import kernel, leaf
from patternner.kernels.ragged import Ragged

ANYWHERE, JUST_AFTER, JUST_BEFORE, ALONE, ON_STEP = WAYS = range(5)
"""Where a new test goes. The first four are in the skip before a step: anywhere, just after the
previous step, just before this one, or as the only token between the two."""
WAY_COUNT = len(WAYS)


@leaf
def _read(tests: Ragged, first: int, size: int, bits: np.ndarray, held: np.ndarray) -> None:
    """The bits of the tests that each token of a frame passes."""
    for token in range(size):
        mask = 0
        for i in range(tests.offsets[first + token], tests.offsets[first + token + 1]):
            mask |= bits[np.uint32(tests.values[np.uint64(i)])]
        held[token] = mask


@leaf
def _reach(pattern: np.ndarray, held: np.ndarray, size: int, way: int, free: np.ndarray) -> bool:
    """Walk a frame forwards (`way` 1) or backwards (-1), and say whether the pattern matches. For
    the skip before each step and the one at the end, `free` is 1 at the tokens that lie past the
    steps which the walk has taken, and 2 where they adjoin them."""
    count, is_found = len(pattern), True
    free[0 if way > 0 else count, :size] = 1
    for taken in range(count):
        step = taken if way > 0 else count - 1 - taken
        here = step + (way < 0)
        least = 1 if here == count or pattern[here, 1] else 2
        is_found, adjoins = False, False
        for k in range(size):
            token = k if way > 0 else size - 1 - k
            free[here + way, token] = int(is_found) + int(adjoins)
            adjoins = free[here, token] >= least and pattern[step, 0] & ~held[token] == 0
            is_found |= adjoins
    return is_found


@kernel
def matching_pairs(
    tests: Ragged, edges: np.ndarray, bits: np.ndarray, pattern: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    longest = _longest(edges, pairs)
    held, free = np.empty(longest, np.int32), np.empty((len(pattern) + 1, longest), np.int8)
    matches = np.zeros(len(pairs), np.bool_)
    for i, pair in enumerate(pairs):
        first, size = edges[pair] + 1, edges[pair + 1] - edges[pair] - 1
        _read(tests, first, size, bits, held)
        matches[i] = _reach(pattern, held, size, 1, free)
    return matches


@leaf
def _longest(edges: np.ndarray, pairs: np.ndarray) -> int:
    longest = 0
    for pair in pairs:
        longest = max(longest, edges[pair + 1] - edges[pair])
    return longest


@kernel
def add_totals(
    tests: Ragged,
    edges: np.ndarray,
    bits: np.ndarray,
    pattern: np.ndarray,
    pairs: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
) -> None:
    count, longest = len(pattern), _longest(edges, pairs)
    held = np.empty(longest, np.int32)
    left, right = np.empty((count + 1, longest), np.int8), np.empty((count + 1, longest), np.int8)
    counted_for = np.full((count + 1, WAY_COUNT, len(bits)), -1, np.int32)
    for i, pair in enumerate(pairs):
        first, size = edges[pair] + 1, edges[pair + 1] - edges[pair] - 1
        _read(tests, first, size, bits, held)
        _reach(pattern, held, size, 1, left)
        _reach(pattern, held, size, -1, right)
        for step in range(count + 1):
            skips = step == count or pattern[step, 1] != 0
            for token in range(size):
                after, before = left[step, token], right[step, token]
                ways = 0
                if skips and after and before:
                    ways = 1 << ANYWHERE | (after == 2) << JUST_AFTER | (before == 2) << JUST_BEFORE
                    ways |= (after + before == 4) << ALONE
                if step < count and after >= 2 - skips and pattern[step, 0] & ~held[token] == 0:
                    is_last = step + 1 == count
                    if is_last or right[step + 1, token] >= 2 - pattern[step + 1, 1]:
                        ways |= 1 << ON_STEP
                for way in range(WAY_COUNT if ways else 0):
                    if not ways >> way & 1:
                        continue
                    for j in range(tests.offsets[first + token], tests.offsets[first + token + 1]):
                        test = np.uint32(tests.values[np.uint64(j)])
                        if counted_for[step, way, test] != i:
                            counted_for[step, way, test] = i
                            for column in range(values.shape[1]):
                                totals[step, way, test, column] += values[i, column]
