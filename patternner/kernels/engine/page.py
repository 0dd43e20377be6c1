"""A text and its tokens, before they are put in sentences."""

import cython

from patternner.kernels.common.types import Flag, Index, Int, Ints
from patternner.kernels.engine.outline import OUTLINE_WIDTH, ROLE, TRAITS


@cython.final
@cython.cclass
class Page:
    codes: Ints
    joints: Ints
    """The offsets at which a word was broken over two lines, which are now one."""
    starts: Ints
    ends: Ints
    words: Ints
    count: Index
    """How many tokens there are."""
    outlines: Ints

    @cython.cfunc
    def has(self, token: Index, traits: Int) -> Flag:
        return self.outlines[self.words[token] * OUTLINE_WIDTH + TRAITS] & traits != 0

    @cython.cfunc
    def role(self, token: Index) -> Int:
        return self.outlines[self.words[token] * OUTLINE_WIDTH + ROLE]

    @cython.cfunc
    def sign(self, token: Index) -> Int:
        """The code point of a token that is one character, or 0."""
        return self.codes[self.starts[token]] if self.ends[token] == self.starts[token] + 1 else 0

    @cython.cfunc
    def is_spaced(self, token: Index, past: Index) -> Flag:
        """Whether a blank comes before a token, or the end of the line that stops at `past`."""
        return token >= past or self.starts[token] > self.ends[token - 1]
