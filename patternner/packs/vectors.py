"""Shrinking encoders' vectors to the 32 bytes a word that a pack keeps."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from patternner.text.vectors import Vectors

_DIMENSIONS, _CODEBOOKS, _CODEBOOK_SIZE = 128, 32, 256
_SAMPLE = 40_000


def compress(words: Sequence[str], encoded: Sequence[np.ndarray]) -> Vectors:
    """`encoded` has an array from each encoder, with a row for each word."""
    joined = np.hstack(
        [part / part.std(axis=0, dtype=np.float32).mean(keepdims=True) for part in encoded]
    )
    random = np.random.default_rng(0)
    return _quantise(list(words), _reduce(joined, random), random)


def _reduce(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Principal components, half whitened, then rotated so that each codebook gets a fair share."""
    vectors = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    axes = (axes / np.abs(variances) ** 0.25)[:, ::-1][:, :_DIMENSIONS]
    rotation = np.linalg.qr(random.normal(size=(_DIMENSIONS, _DIMENSIONS)))[0]
    reduced = vectors @ (axes @ rotation[: axes.shape[1]]).astype(np.float32)
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)


def _quantise(words: list[str], vectors: np.ndarray, random: np.random.Generator) -> Vectors:
    parts = np.split(vectors, _CODEBOOKS, axis=1)
    sample = random.permutation(len(vectors))[:_SAMPLE]
    models = [
        KMeans(_CODEBOOK_SIZE, init="random", n_init=1, max_iter=20, random_state=0).fit(p[sample])
        for p in parts
    ]
    codes = [model.predict(part) for model, part in zip(models, parts, strict=True)]
    codebooks = np.stack([model.cluster_centers_ for model in models]).astype(np.float32)
    return Vectors(words, np.stack(codes, axis=1).astype(np.uint8), codebooks)
