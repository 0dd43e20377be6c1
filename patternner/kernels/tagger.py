"""Choose parts of speech, from weights on the words within two tokens."""

import numpy as np

from patternner.formats.columns.tagsets import UNIVERSAL
from patternner.kernels.items import word_items
from patternner.kernels.kernel import kernel
from patternner.kernels.ragged import Ragged
from patternner.kernels.score import Weights, near_scores

TAGS = UNIVERSAL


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
