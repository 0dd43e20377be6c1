"""Find where sentences start, given the tokens.

A blank line always ends a sentence, and a single line break does unless it wraps prose.
Abbreviations and initials hold their own full stop, so names stay in one sentence.
A text with no stops is cut now and then, since the decoder's memory grows with a sentence.
"""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Index
from patternner.kernels.engine.lines import LineEnds
from patternner.kernels.engine.outline import (
    ABBREVIATION,
    CLOSER,
    CONTINUER,
    FIGURES,
    OTHER,
    QUOTE,
    SHORT_DATE,
    STARTER,
    STOP,
    WIDE_STOP,
)
from patternner.kernels.engine.page import Page
from patternner.kernels.engine.strings import read_codes

LONG_SENTENCE, LONGEST_SENTENCE = 120_000, 125_000
"""In tokens. After the first, a sentence ends between two words in lower case."""
_LINE_FEED, _FULL_STOP, _PARAGRAPH = map(ord, "\n.\u2029")


@cython.final
@cython.cclass
class SentenceSplitter:
    page: Page
    line_ends: LineEnds
    breaks: IntList
    begins: IntList
    """For each token: how many line ends come before it, up to 2, and if it starts a sentence."""

    def __init__(self, page: Page) -> None:
        self.page, self.line_ends = page, LineEnds(page)
        self.breaks, self.begins = IntList(), IntList()

    @cython.cfunc
    def split(self) -> None:
        page, begins = self.page, self.begins
        self._count_breaks()
        self.line_ends.mark(self.breaks, begins)
        last = OTHER  # the role of the last token, looking past closing quotes and brackets
        first: Index = 0
        for i in range(1, page.count):
            before, role = page.role(i - 1), page.role(i)
            if before not in (CLOSER, QUOTE) or begins.values[i - 1]:
                last = before
            spaced = page.starts[i] > page.ends[i - 1]
            if last == STOP:
                in_date = (
                    i > 1
                    and page.has(i - 2, SHORT_DATE)
                    and page.codes[page.starts[i - 1]] == _FULL_STOP
                    and page.has(i, FIGURES | SHORT_DATE)
                )
                begins.values[i] |= spaced and not in_date and role not in (STOP, CLOSER, CONTINUER)
            elif last == WIDE_STOP:
                begins.values[i] |= role not in (WIDE_STOP, CLOSER)
            elif last == ABBREVIATION:
                begins.values[i] |= role == STARTER
            if i - first >= LONG_SENTENCE:
                is_plain = spaced and role == CONTINUER and last == CONTINUER
                begins.values[i] |= is_plain or i - first >= LONGEST_SENTENCE
            first = i if begins.values[i] else first

    @cython.cfunc
    def _count_breaks(self) -> None:
        page, breaks = self.page, self.breaks
        breaks.fill(page.count, 2)
        self.begins.fill(page.count, True)
        for i in range(1, page.count):
            feeds = others = 0
            for k in range(page.ends[i - 1], page.starts[i]):
                code = page.codes[k]
                if code != 32:
                    feeds += (code == _LINE_FEED) + 2 * (code == _PARAGRAPH)
                    others += code in (11, 12, 13, 0x85, 0x2028)
            breaks.values[i] = min(feeds or others, 2)  # a return ends a line only with no feed
            self.begins.values[i] = breaks.values[i] > 1


def sentence_starts(
    text: Any, joints: Any, starts: Any, ends: Any, words: Any, outlines: Any
) -> Any:
    """For each token, whether a sentence starts with it. The arguments are as in a Page."""
    page, codes = Page(), IntList()
    read_codes(text, codes)
    page.codes, page.joints, page.outlines = codes.values, flat(joints, "i"), flat(outlines, "i")
    page.starts, page.ends, page.words = flat(starts, "i"), flat(ends, "i"), flat(words, "i")
    page.count = len(page.words)
    splitter = SentenceSplitter(page)
    splitter.split()
    return splitter.begins.array() > 0
