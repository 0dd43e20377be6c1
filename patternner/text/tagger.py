"""The part-of-speech tagger: a linear model of the words within two tokens."""

import zipfile
from functools import cached_property
from io import BytesIO
from typing import BinaryIO

import numpy as np

from patternner.arrays.items import word_items
from patternner.arrays.ragged import Ragged, ints
from patternner.arrays.score import Weights
from patternner.errors import InputError
from patternner.kernels.engine import choose_tags
from patternner.text.lexicon import WordItems
from patternner.text.pack import TAGGER, Pack
from patternner.text.places import TAGS
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.words import Words


class Tagger:
    def __init__(self, vocabulary: Vocabulary, weights: Weights) -> None:
        vocabulary.close()
        self.vocabulary, self.weights = vocabulary, weights

    def tag(self, words: Words, edges: np.ndarray) -> np.ndarray:
        """An index into TAGS for each position; -1 at edges."""
        return choose_tags(
            self.weights, len(TAGS), word_items(edges, words.at, self._word_items.of(words))
        )

    @cached_property
    def _word_items(self) -> WordItems:
        return WordItems(self.vocabulary)

    def save(self, file: BinaryIO) -> None:
        names = "\n".join(f"{kind}\t{value}" for kind, value in self.vocabulary.items)
        np.savez_compressed(
            file,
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
