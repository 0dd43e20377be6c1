"""Parts of speech, from weights on the words within two tokens."""

import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np

from patternner.engine.items import word_items
from patternner.engine.kernel import kernel
from patternner.engine.ragged import Ragged, ints
from patternner.engine.score import Weights, near_scores
from patternner.errors import InputError
from patternner.formats.tagsets import UNIVERSAL
from patternner.text.pack import TAGGER, Pack
from patternner.text.vocabulary import Item, Vocabulary, item_rows
from patternner.text.words import Words

TAGS = UNIVERSAL
KINDS = ("form", "lower", "lemma", "shape", "is", "ending")
_TAG_COUNT = len(TAGS)


@kernel
def best_tags(
    weights: Weights, edges: np.ndarray, words: np.ndarray, of_word: Ragged
) -> np.ndarray:
    """A token's tag is scored at the gap before it."""
    items = word_items(edges, words, of_word)
    scores = near_scores(np.zeros(_TAG_COUNT, np.float32), weights, items)
    tags = np.empty(len(words), np.int32)
    for position in range(len(words)):
        best, highest = 0, scores[position, 0]
        for tag in range(1, _TAG_COUNT):
            best = tag if scores[position, tag] > highest else best
            highest = max(highest, scores[position, tag])
        tags[position] = best if words[position] else -1
    return tags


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
