"""Guesses of how a word is used, from what it is like: its vector, or else its ending."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

import numpy as np

from patternner.arrays.ragged import ints
from patternner.kernels.engine import LONGEST_ENDING, ending_keys
from patternner.text.vectors import Vectors

_CHUNK = 2048
CENTRES = 400
_SHARPNESS = 2.5
FEWEST_WORDS = 4
"""An ending that fewer words share would say little, and might give a name away."""


class Features:
    """What the regression knows of a word of the pack: its vector, its closeness to some words of
    the corpus, its case, its frequency, and the shipped lists that have it."""

    def __init__(
        self, vectors: Vectors, seen: np.ndarray, named: np.ndarray, lists: Sequence[Set[str]]
    ) -> None:
        """`seen` are the corpus's words, as rows of the pack, and each is a centre with a chance
        that grows with its share of `named` places."""
        self.vectors, row_of = vectors, vectors.rows
        self._is_capital = np.array([word[0].isupper() for word in vectors.words], np.float32)
        self._is_listed = np.zeros((len(vectors.words), len(lists)), np.bool_)
        for column, entries in enumerate(lists):
            self._is_listed[[row_of[word] for word in row_of.keys() & entries], column] = True
        # Lots are drawn for the pack's words, so that a corrected corpus keeps most of its centres.
        lots = vectors.lots(np.random.default_rng(0))[seen] / (named + 0.03)
        self._centres = vectors.unit(seen[np.argsort(lots)[:CENTRES]]).T.copy()

    def of(self, rows: np.ndarray) -> np.ndarray:
        unit, capital = self.vectors.unit(rows), self._is_capital[rows, None]
        rarity = np.log((self.vectors.ranks[rows, None] + 300) / 20_000, dtype=np.float32) / 4
        closeness = unit @ self._centres
        closeness -= 1
        closeness *= _SHARPNESS
        np.exp(closeness, out=closeness)
        closeness *= 2
        listed = self._is_listed[rows] * np.float32(0.5)
        marks = capital, 1 - capital, rarity, rarity * capital, listed
        return np.hstack([unit, unit * capital, closeness, *marks])

    def of_all(self) -> Iterator[np.ndarray]:
        count = len(self.vectors.words)
        return map(self.of, np.split(np.arange(count), range(_CHUNK, count, _CHUNK)))


def ridge(
    features: np.ndarray, shares: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of a weighted ridge regression, and what it would say of each word had it
    not seen that word."""
    from scipy.linalg import blas, cholesky

    used = np.flatnonzero(weights)
    root = np.sqrt(weights[used], dtype=np.float32)[:, None]
    design = features[used] * root
    gram = (design.T @ design).astype(float) + penalty * np.eye(design.shape[1])
    lower = cholesky(gram, lower=True).astype(np.float32)
    whitened = blas.strsm(1.0, lower, design.T, lower=True, overwrite_b=True)
    moments = whitened @ (shares[used] * root).astype(np.float32)
    coefficients = blas.strsm(1.0, lower, moments, lower=True, trans_a=True)
    leverage = np.zeros((len(features), 1), np.float32)
    leverage[used, 0] = np.einsum("ij,ij->j", whitened, whitened)
    return coefficients, (features @ coefficients - leverage * shares) / (1 - leverage)


class Endings:
    """The shapes and endings of a corpus's words. Each is a refinement of a shorter one."""

    def __init__(self, forms: Sequence[str], is_rare: np.ndarray) -> None:
        """Only the rare words tell what an unknown word is like."""
        chains = [ending_keys(form)[::-1] for form in forms]
        counts = Counter(key for word in np.flatnonzero(is_rare).tolist() for key in chains[word])
        self.keys = sorted(key for key, count in counts.items() if count >= FEWEST_WORDS)
        numbers = {key: number for number, key in enumerate(self.keys)}
        padding = [-1] * (LONGEST_ENDING + 1)
        # For each word, its keys from the shortest to the longest.
        rows = [
            ([numbers.get(key, -1) for key in chain] + padding)[: len(padding)] for chain in chains
        ]
        self._chains, self._is_rare = ints(rows).reshape(-1, len(padding)), is_rare

    def shares(self, shares: np.ndarray, is_known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From each word's `shares`: a guess for each key, and for each word from the others."""
        counted = (self._is_rare & is_known)[:, None]
        by_key = np.zeros((len(self.keys) + 1, shares.shape[1]), np.float32)
        by_word, parent = np.zeros_like(shares), np.full(len(shares), -1)
        for depth, key in enumerate(self._chains.T):
            sums, sizes = np.zeros_like(by_key), np.zeros((len(by_key), 1), np.float32)
            np.add.at(sums, key, shares * counted)
            np.add.at(sizes, key, counted)
            # A longer ending starts from the guess for the shorter one, worth `trust` words.
            has, trust = key >= 0, 8.0 if depth else 1.0
            by_key[key[has]] = ((sums[key] + trust * by_key[parent]) / (sizes[key] + trust))[has]
            others = sums[key] - shares * counted + trust * by_word, sizes[key] - counted + trust
            has &= (sizes[key] - counted)[:, 0] >= FEWEST_WORDS * (depth > 0)
            by_word[has], parent = np.divide(*others)[has], key
        return by_key[:-1], by_word
