"""Shrink the output of `encode_words.py` to a language pack's vectors.npz.

python scripts/build_vectors.py fr build/fr-vectors.npz
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from patternner.files.resources import PACKS
from patternner.text.pack import VECTORS
from patternner.text.vectors import Vectors

DIMENSIONS, CODEBOOKS = 128, 32
# With the tagger and the word lists, this keeps a pack under 10 MB.
MOST_WORDS = 220_000
SAMPLE = 40_000


def reduce(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Principal components, half whitened, then rotated so that each codebook gets a fair share."""
    vectors = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    axes = (axes / np.abs(variances) ** 0.25)[:, ::-1][:, :DIMENSIONS]
    rotation = np.linalg.qr(random.normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    reduced = vectors @ (axes @ rotation).astype(np.float32)
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)


def quantise(words: list[str], vectors: np.ndarray, random: np.random.Generator) -> Vectors:
    parts = np.split(vectors, CODEBOOKS, axis=1)
    sample = random.permutation(len(vectors))[:SAMPLE]
    models = [
        KMeans(256, init="random", n_init=1, max_iter=20, random_state=0).fit(p[sample])
        for p in parts
    ]
    codes = [model.predict(part) for model, part in zip(models, parts, strict=True)]
    codebooks = np.stack([model.cluster_centers_ for model in models]).astype(np.float32)
    return Vectors(words, np.stack(codes, axis=1).astype(np.uint8), codebooks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("encoded", type=Path, nargs="+", help="the same words, by one model each")
    parser.add_argument("--pack", type=Path, help="default: data/packs/LANGUAGE")
    options = parser.parse_args()
    parts = []
    for path in options.encoded:
        with np.load(path) as stored:
            words, part = stored["words"][:MOST_WORDS].tolist(), stored["vectors"][:MOST_WORDS]
        parts.append(part / part.std(axis=0, dtype=np.float32).mean(keepdims=True))
    random = np.random.default_rng(0)
    pack = options.pack or PACKS / options.language
    pack.mkdir(parents=True, exist_ok=True)
    quantise(words, reduce(np.hstack(parts), random), random).save(pack / VECTORS)


if __name__ == "__main__":
    main()
