"""A long document is read in excerpts that overlap, so that each token sees all of its context."""

import numpy as np

from patternner.kernels.context import DISTANCE
from patternner.kernels.lines import REACH
from patternner.text.batch import Batch
from patternner.text.markup import LONGEST_EMPHASIS

# Near a cut, markup may lack its other half, and a line the lines that show it to be wrapped.
_MARGIN = DISTANCE + REACH + LONGEST_EMPHASIS


def sure_part(batch: Batch) -> tuple[int, int]:
    """For an excerpt that is not the last, two offsets: up to where it reads as the whole text
    would, and where the next must start to do so from there on. They are 0 if it is too short."""
    edges = batch.edges

    def back(sentence: int) -> int:
        """What a first pass finds in the context hangs on whole sentences, and on their context."""
        for _ in range(2):
            sentence = int(np.searchsorted(edges, edges[max(sentence, 0)] - _MARGIN)) - 1
        return sentence

    # The last sentence may be cut short, and the word at the cut may have started one by mistake.
    sure = back(len(edges) - 3)
    again = back(sure) - 1
    return (
        (int(batch.starts[edges[sure]]), int(batch.starts[edges[again]])) if again > 0 else (0, 0)
    )
