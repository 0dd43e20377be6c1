"""A language pack's word vectors, from which mining makes word classes."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from patternner.errors import InputError


@dataclass(frozen=True)
class Vectors:
    """Product-quantised: a vector is one entry from each codebook, end to end."""

    words: list[str]
    """The most frequent first."""
    codes: np.ndarray
    """(words, codebooks), uint8."""
    codebooks: np.ndarray
    """(codebooks, 256, dimensions of each)."""
    is_kept: np.ndarray | None = None
    """If these are only some of a pack's words, which of them."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each word's place among all those of the pack."""
        return np.arange(len(self.words)) if self.is_kept is None else np.flatnonzero(self.is_kept)

    def lots(self, random: np.random.Generator) -> np.ndarray:
        """A number below 1 for each word, which does not depend on what others are kept."""
        return random.random(len(self.words if self.is_kept is None else self.is_kept))[self.ranks]

    def only_for(self, forms: Iterable[str]) -> "Vectors":
        """Without the words that are no spelling of these, nor of their parts."""
        keys = {form.casefold().replace(".", "") for form in forms}
        keys.update(*(key.split("-") for key in keys if "-" in key))
        bare = "\n".join(self.words).casefold().replace(".", "").split("\n")
        is_kept = np.fromiter(map(keys.__contains__, bare), np.bool_, len(bare))
        words = list(compress(self.words, is_kept))
        return Vectors(words, self.codes[is_kept], self.codebooks, is_kept)

    def unit(self, rows: np.ndarray | slice) -> np.ndarray:
        """Vectors of length 1, as float32."""
        books, entries, width = self.codebooks.shape
        cells = self.codes[rows] + np.arange(books) * entries
        vectors = self.codebooks.reshape(-1, width).take(cells, axis=0).reshape(-1, books * width)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return vectors

    def save(self, file: Path | BinaryIO) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        np.savez_compressed(file, words=words, codes=self.codes, codebooks=self.codebooks)

    @classmethod
    def load(cls, path: Path) -> "Vectors":
        try:
            with np.load(path) as stored:
                words = stored["words"].tobytes().decode().split("\n")
                return cls(words, stored["codes"], stored["codebooks"])
        except (EOFError, ValueError, KeyError, zipfile.BadZipFile):
            raise InputError("these word vectors are damaged. Copy the file again.", path) from None
