"""Where to cut a long document into excerpts. They overlap, so each token sees all its context."""

from bisect import bisect_left
from collections.abc import Sequence

from patternner.kernels.engine import DISTANCE, REACH
from patternner.text.markup import LONGEST_EMPHASIS

# Near a cut, markup may lack its other half, and a line the lines that show it to be wrapped.
_MARGIN = DISTANCE + REACH + LONGEST_EMPHASIS


def sure_part(edges: Sequence[int], offsets: Sequence[int]) -> tuple[int, int]:
    """For an excerpt that is not the last, two offsets: up to where it reads as the whole text
    would, and where the next must start to do so from there on. They are 0 if it is too short.
    Its sentences start at these `edges`, which are positions, and at these `offsets`."""

    def two_margins_before(sentence: int) -> int:
        """The sentence two margins before this one: a token sees what the first pass found within
        one margin, and that pass saw one margin more."""
        for _ in range(2):
            sentence = bisect_left(edges, edges[max(sentence, 0)] - _MARGIN) - 1
        return sentence

    # The last sentence may be cut short, and the word at the cut may have started one by mistake.
    sure = two_margins_before(len(edges) - 3)
    again = two_margins_before(sure) - 1
    if again <= 0:
        return 0, 0
    return offsets[sure], offsets[again]
