"""Parts of speech, from weights on the words within two tokens."""

import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np

from patternner.errors import InputError
from patternner.kernels.ragged import Ragged, ints
from patternner.kernels.score import Weights
from patternner.kernels.tagger import best_tags
from patternner.text.pack import TAGGER, Pack
from patternner.text.vocabulary import Item, Vocabulary, item_rows
from patternner.text.words import Words

KINDS = ("form", "lower", "lemma", "shape", "is", "ending")


class Tagger:
    def __init__(self, vocabulary: Vocabulary, weights: Weights) -> None:
        vocabulary.close()
        self.vocabulary, self.weights = vocabulary, weights

    def tag(self, words: Words, edges: np.ndarray) -> np.ndarray:
        """An index into TAGS for each position; -1 at edges."""
        columns = list(words.columns(self.vocabulary, KINDS).values())
        return best_tags(self.weights, edges, words.at, item_rows(columns, len(words)))

    def save(self, path: Path) -> None:
        names = "\n".join(f"{kind}\t{value}" for kind, value in self.vocabulary.items)
        np.savez_compressed(
            path,
            items=np.frombuffer(names.encode(), np.uint8),
            offsets=self.weights.columns.offsets,
            columns=self.weights.columns.values.astype(np.uint8),
            values=self.weights.values.astype(np.float16),
        )

    @classmethod
    def load(cls, pack: Pack) -> "Tagger":
        vocabulary = Vocabulary()
        try:
            with np.load(BytesIO(pack.files[TAGGER])) as stored:
                for line in stored["items"].tobytes().decode().split("\n"):
                    vocabulary.add(Item(*line.split("\t")))
                columns = Ragged(stored["offsets"], ints(stored["columns"]))
                return cls(vocabulary, Weights(columns, stored["values"].astype(np.float32)))
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
            cause = "this tagger is damaged. Copy the file again."
            raise InputError(cause, pack.folder / TAGGER) from None
