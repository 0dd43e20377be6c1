"""A vector for every word of a text, also for those that the language's pack lacks."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from patternner.kernels.engine import fold, other_spelling, short_shape
from patternner.text.vectors import Vectors

WIDTH = 128
"""If there is no pack."""
FREQUENT = 5
_RANDOM_VECTORS = 4096


def word_vectors(words: Sequence[str], counts: np.ndarray, pack: Vectors | None) -> np.ndarray:
    """Vectors of length 1. A word that is not in the pack, in any spelling, is like the words that
    have its shape or its ending, and like itself if it is frequent."""
    known = pack.rows if pack else {}
    spelled = (word if word in known else other_spelling(known, word) for word in words)
    rows = np.array([known.get(word, -1) for word in spelled])
    vectors = pack.unit(rows.clip(0)) if pack else np.zeros((len(words), WIDTH), np.float32)
    vectors[rows < 0] = 0
    random = np.random.default_rng(0).standard_normal((_RANDOM_VECTORS, vectors.shape[1]), "f")
    random = normalised(random)

    def hashed(keys: Iterable[str]) -> np.ndarray:
        return random[[crc32(key.encode(errors="replace")) % _RANDOM_VECTORS for key in keys]]

    shapes = [short_shape(word) for word in words]
    endings = [
        shape[:2] + fold(word[-3:]) * word.isalpha()
        for shape, word in zip(shapes, words, strict=True)
    ]
    _, ending = np.unique(endings, return_inverse=True)
    of_ending = normalised(sums(ending, np.arange(len(words)), vectors))[ending]
    guessed = of_ending + (hashed(shapes) + hashed(endings)) / 2
    guessed += hashed(map(fold, words)) * (counts >= FREQUENT)[:, None] * 0.7
    return np.where(rows[:, None] < 0, normalised(guessed), vectors)


def normalised(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)


def sums(groups: np.ndarray, rows: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each group, the sum of the table's rows that are paired with it."""
    from scipy.sparse import csr_array

    shape = int(groups.max(initial=-1)) + 1, len(table)
    return csr_array((np.ones(len(rows), np.float32), (groups, rows)), shape) @ table
