"""Line tokens up with their text."""

import numpy as np

from patternner.kernels.kernel import kernel


@kernel
def with_edges(
    starts: np.ndarray, ends: np.ndarray, words: np.ndarray, begins: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """(3, positions): the start, the end and the word of each. And the positions of the edges."""
    count = 1
    for token in range(len(begins)):
        count += begins[token]
    table, edges = np.empty((3, len(words) + count), np.int32), np.empty(count, np.int32)
    count = 0
    for token in range(len(words) + 1):
        if token == len(words) or begins[token]:
            edges[count], start = token + count, starts[token] if token < len(words) else length
            table[0, token + count], table[1, token + count] = start, start
            table[2, token + count] = 0
            count += 1
        if token < len(words):
            table[0, token + count], table[1, token + count] = starts[token], ends[token]
            table[2, token + count] = words[token]
    return table, edges


_SPACE = ord(" ")


@kernel
def align(spaced: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    """What lies between tokens never starts one, so each is at its first character's next place."""
    spans = np.empty((2, count), np.int32)
    at = offset = 0
    for token in range(count):
        while codes[offset] != spaced[at]:
            offset += 1
        spans[0, token] = offset
        while at < len(spaced) and spaced[at] != _SPACE:
            at, offset = at + 1, offset + 1
        spans[1, token], at = offset, at + 1
    return spans
