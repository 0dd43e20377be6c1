"""Find where sentences start, given the tokens.

A blank line always ends a sentence and a single line break never does, so wrapping changes
nothing. Abbreviations and initials hold their own full stop, so names stay in one sentence.
A text with no stops is cut now and then, since the decoder's memory grows with a sentence.
"""

import numpy as np

from patternner.engine.kernel import kernel
from patternner.text.outline import (
    ABBREVIATION,
    CLOSER,
    CONTINUER,
    OTHER,
    QUOTE,
    ROLE,
    STARTER,
    STOP,
    WIDE_STOP,
)

LONG_SENTENCE, LONGEST_SENTENCE = 120_000, 125_000
"""In tokens. After the first, a sentence ends between two words in lower case."""
_LINE_FEED, _RETURN, _PARAGRAPH = 10, 13, 0x2029


@kernel
def sentence_starts(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, words: np.ndarray, outlines: np.ndarray
) -> np.ndarray:
    """For each token, whether a sentence starts with it."""
    begins = np.ones(len(starts), np.bool_)
    last = OTHER  # the role of the last token, looking past closing quotes and brackets
    first = 0
    for i in range(1, len(starts)):
        if outlines[words[i - 1], ROLE] not in (CLOSER, QUOTE) or begins[i - 1]:
            last = outlines[words[i - 1], ROLE]
        feeds = returns = 0
        for k in range(ends[i - 1], starts[i]):
            feeds += (codes[k] == _LINE_FEED) + 2 * (codes[k] == _PARAGRAPH)
            returns += codes[k] == _RETURN
        breaks = feeds or returns  # a return is a line end only where it is the only kind
        spaced, role = starts[i] > ends[i - 1], outlines[words[i], ROLE]
        if last == STOP:
            begins[i] = spaced and role not in (STOP, CLOSER, CONTINUER)
        elif last == WIDE_STOP:
            begins[i] = role not in (WIDE_STOP, CLOSER)
        else:
            begins[i] = last == ABBREVIATION and role == STARTER
        is_plain = spaced and role == CONTINUER and last == CONTINUER
        begins[i] |= breaks > 1 or i - first >= (LONG_SENTENCE if is_plain else LONGEST_SENTENCE)
        first = i if begins[i] else first
    return begins
