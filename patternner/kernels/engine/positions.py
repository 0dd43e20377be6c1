"""An analysed batch as one row of positions, each a token or an edge between sentences."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat
from patternner.kernels.common.types import Index, Int, Ints, Longs
from patternner.kernels.engine.outline import (
    CAPITALISED,
    HAS_LOWER,
    KEY,
    KEY_HIGH,
    OUTLINE_WIDTH,
    ROLE,
    SHOWS_CASE,
    TRAITS,
)
from patternner.kernels.engine.strings import table_size

UNCASED, UPPER_CASE, MIXED_CASE = range(3)
"""The letter case of a sentence."""
FEWEST_WORDS = 3
"""A shorter line in one case may be a code or a label, which is read as it stands."""


@cython.final
@cython.cclass
class WordKeys:
    """For each of a growing list of words, the first that is the same in lower case."""

    firsts: IntList
    holders: IntList
    """A hash table of those, with -1 in its empty slots."""

    def __init__(self) -> None:
        self.firsts, self.holders = IntList(), IntList()

    @cython.cfunc
    def extend(self, outlines: Ints, count: Index) -> None:
        holders = self.holders
        if holders.size < table_size(count):
            holders.fill(table_size(2 * count), -1)
            self.firsts.size = 0
        for word in range(self.firsts.size, count):
            low = outlines[word * OUTLINE_WIDTH + KEY]
            high = outlines[word * OUTLINE_WIDTH + KEY_HIGH]
            slot = low & (holders.size - 1)
            while holders.values[slot] >= 0 and (
                outlines[holders.values[slot] * OUTLINE_WIDTH + KEY] != low
                or outlines[holders.values[slot] * OUTLINE_WIDTH + KEY_HIGH] != high
            ):
                slot = (slot + 1) & (holders.size - 1)
            if holders.values[slot] < 0:
                holders.values[slot] = word
            self.firsts.append(holders.values[slot])


@cython.final
@cython.cclass
class Positions:
    """A `Layout` on the kernels' side. Its arrays may be longer than its counts."""

    edges: Ints
    words: Ints
    written: Ints
    outlines: Ints
    starts: Ints
    ends: Ints
    origins: Longs
    size: Index
    sentence_count: Index
    word_count: Index
    keys: WordKeys

    def __init__(self, layout: Any = None) -> None:
        self.keys = WordKeys()
        if layout is not None:
            self.edges, self.words = flat(layout.edges, "i"), flat(layout.words, "i")
            self.written, self.outlines = flat(layout.written, "i"), flat(layout.outlines, "i")
            self.starts, self.ends = flat(layout.starts, "i"), flat(layout.ends, "i")
            self.origins, self.size = flat(layout.origins, "q"), len(self.words)
            self.sentence_count = len(self.edges) - 1
            self.word_count = len(self.outlines) // OUTLINE_WIDTH

    @cython.cfunc
    def as_written(self) -> Any:
        """What a hand-written grammar sees."""
        seen: Positions = Positions.__new__(Positions)
        seen.edges, seen.words, seen.written = self.edges, self.written, self.written
        seen.outlines, seen.origins, seen.keys = self.outlines, self.origins, self.keys
        seen.starts, seen.ends, seen.size = self.starts, self.ends, self.size
        seen.sentence_count, seen.word_count = self.sentence_count, self.word_count
        return seen

    @cython.cfunc
    def traits(self, position: Index) -> Int:
        return self.outlines[self.words[position] * OUTLINE_WIDTH + TRAITS]

    @cython.cfunc
    def role(self, position: Index) -> Int:
        return self.outlines[self.words[position] * OUTLINE_WIDTH + ROLE]

    @cython.cfunc
    def case_of(self, sentence: Index) -> Int:
        both, traits = SHOWS_CASE | HAS_LOWER, 0
        for position in range(self.edges[sentence] + 1, self.edges[sentence + 1]):
            traits |= self.outlines[self.written[position] * OUTLINE_WIDTH + TRAITS]
            if traits & both == both:
                return MIXED_CASE
        return UPPER_CASE if traits & SHOWS_CASE else UNCASED

    @cython.cfunc
    def list_cases(self, cases: IntList) -> None:
        """That of each position's sentence. An edge has MIXED_CASE."""
        cases.fill(self.size, MIXED_CASE)
        for sentence in range(self.sentence_count):
            case = self.case_of(sentence)
            if case != MIXED_CASE:
                for position in range(self.edges[sentence] + 1, self.edges[sentence + 1]):
                    cases.values[position] = case

    @cython.cfunc
    def list_caseless(self, sentences: IntList) -> None:
        """The sentences that say nothing of their words' case."""
        sentences.size = 0
        for sentence in range(self.sentence_count):
            if self.case_of(sentence) != MIXED_CASE:
                words = 0
                for position in range(self.edges[sentence] + 1, self.edges[sentence + 1]):
                    words += self.traits(position) & (CAPITALISED | HAS_LOWER) != 0
                if words >= FEWEST_WORDS:
                    sentences.append(sentence)


@cython.final
@cython.cclass
class PositionLists:
    """The arrays of a batch's Positions, made from its tokens."""

    starts: IntList
    ends: IntList
    words: IntList
    edges: IntList

    def __init__(self) -> None:
        self.starts, self.ends = IntList(), IntList()
        self.words, self.edges = IntList(), IntList()

    @cython.cfunc
    def lay_out(
        self, starts: Ints, ends: Ints, words: Ints, begins: Ints, count: Index, length: Index
    ) -> None:
        """Put an edge before each token that `begins` a sentence, and at the text's `length`."""
        self.starts.size = self.ends.size = self.words.size = self.edges.size = 0
        for token in range(count):
            if begins[token]:
                self.edges.append(self.words.size)
                self._add(starts[token], starts[token], 0)
            self._add(starts[token], ends[token], words[token])
        self.edges.append(self.words.size)
        self._add(length, length, 0)

    @cython.cfunc
    def _add(self, start: Int, end: Int, word: Int) -> Index:
        return self.starts.append(start) + self.ends.append(end) + self.words.append(word)


def with_edges(starts: Any, ends: Any, words: Any, begins: Any, length: Index) -> Any:
    """The start, the end and the word of each position, and the positions of the edges."""
    lists = PositionLists()
    lists.lay_out(
        flat(starts, "i"), flat(ends, "i"), flat(words, "i"), flat(begins, "i"), len(words), length
    )
    return lists.starts.array(), lists.ends.array(), lists.words.array(), lists.edges.array()


def sentence_cases(layout: Any) -> Any:
    """For each position. An edge has MIXED_CASE."""
    cases = IntList()
    Positions(layout).list_cases(cases)
    return cases.array()


def caseless_sentences(layout: Any) -> Any:
    sentences = IntList()
    Positions(layout).list_caseless(sentences)
    return sentences.array()
