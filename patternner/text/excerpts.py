"""Where to cut a long document into excerpts. They overlap, so each token sees all its context."""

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

    def two_margins_before(sentence: int) -> int:
        """The sentence two margins before this one: a token sees what the first pass found within
        one margin, and that pass saw one margin more."""
        for _ in range(2):
            sentence = int(np.searchsorted(edges, edges[max(sentence, 0)] - _MARGIN)) - 1
        return sentence

    # The last sentence may be cut short, and the word at the cut may have started one by mistake.
    sure = two_margins_before(len(edges) - 3)
    again = two_margins_before(sure) - 1
    if again <= 0:
        return 0, 0
    return int(batch.starts[edges[sure]]), int(batch.starts[edges[again]])
