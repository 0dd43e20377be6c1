"""Find where sentences start, given the tokens.

A blank line always ends a sentence, and a single line break does unless it wraps prose.
Abbreviations and initials hold their own full stop, so names stay in one sentence.
A text with no stops is cut now and then, since the decoder's memory grows with a sentence.
"""

import numpy as np

from patternner.kernels.kernel import kernel
from patternner.kernels.lines import Page, mark_line_ends
from patternner.kernels.outline import (
    ABBREVIATION,
    CLOSER,
    CONTINUER,
    FIGURES,
    OTHER,
    QUOTE,
    ROLE,
    SHORT_DATE,
    STARTER,
    STOP,
    TRAITS,
    WIDE_STOP,
)

LONG_SENTENCE, LONGEST_SENTENCE = 120_000, 125_000
"""In tokens. After the first, a sentence ends between two words in lower case."""
_LINE_FEED, _SPACE, _FULL_STOP, _PARAGRAPH = map(ord, "\n .\u2029")
_OTHER_LINE_ENDS = (11, 12, 13, 0x85, 0x2028)


@kernel
def sentence_starts(
    codes: np.ndarray,
    joints: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
    outlines: np.ndarray,
) -> np.ndarray:
    """For each token, whether a sentence starts with it. The arguments are those of a Page."""
    begins, breaks = np.ones(len(starts), np.bool_), np.full(len(starts), 2, np.int8)
    for i in range(1, len(starts)):
        feeds = others = 0
        for k in range(ends[i - 1], starts[i]):
            feeds += (codes[k] == _LINE_FEED) + 2 * (codes[k] == _PARAGRAPH)
            others += codes[k] != _SPACE and codes[k] in _OTHER_LINE_ENDS
        breaks[i] = min(feeds or others, 2)  # a return is a line end only where no feed is
        begins[i] = breaks[i] > 1
    mark_line_ends(Page(codes, joints, starts, ends, words, outlines), breaks, begins)
    last = OTHER  # the role of the last token, looking past closing quotes and brackets
    first = 0
    for i in range(1, len(starts)):
        if outlines[words[i - 1], ROLE] not in (CLOSER, QUOTE) or begins[i - 1]:
            last = outlines[words[i - 1], ROLE]
        spaced, role = starts[i] > ends[i - 1], outlines[words[i], ROLE]
        if last == STOP:
            in_date = (
                i > 1
                and outlines[words[i - 2], TRAITS] & SHORT_DATE > 0
                and codes[starts[i - 1]] == _FULL_STOP
                and (outlines[words[i], TRAITS] & (FIGURES | SHORT_DATE) > 0)
            )
            begins[i] |= spaced and not in_date and role not in (STOP, CLOSER, CONTINUER)
        elif last == WIDE_STOP:
            begins[i] |= role not in (WIDE_STOP, CLOSER)
        else:
            begins[i] |= last == ABBREVIATION and role == STARTER
        is_plain = spaced and role == CONTINUER and last == CONTINUER
        begins[i] |= i - first >= (LONG_SENTENCE if is_plain else LONGEST_SENTENCE)
        first = i if begins[i] else first
    return begins
