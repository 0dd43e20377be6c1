"""From a string to its positions and its words' items, leaving only for a word not met before."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat, zeros
from patternner.kernels.common.types import Index, Int, Ints, Longs
from patternner.kernels.engine.markup import shift_spans
from patternner.kernels.engine.outline import OUTLINE_WIDTH
from patternner.kernels.engine.page import Page
from patternner.kernels.engine.positions import PositionLists, Positions, WordKeys
from patternner.kernels.engine.sentences import SentenceSplitter
from patternner.kernels.engine.strings import RowMap, empty_row_map
from patternner.kernels.engine.tokens import TokenRules, TokenScanner

MOST_NEW_BYTES = 14_000_000
"""When the words that were met take more, which is about 70,000 of them, they are forgotten."""
MOST_IN_USE = 40_000


@cython.final
@cython.cclass
class TextReader:
    """Reads one text after another. If it raises an error, it must not be used again."""

    known: RowMap
    met: RowMap
    """By spelling, a word's outline and then its items: those known beforehand, and those met
    since. They are numbered as one table, whose first string is empty and stands for an edge."""
    describe: Any
    respell: Any
    scanner: TokenScanner
    page: Page
    splitter: SentenceSplitter
    lists: PositionLists
    entries: IntList
    """For each word in use, its number in the table. Words stay in use from text to text, so that
    what the kernels work out for them is kept."""
    numbers: IntList
    """For each word of the table, its number among those in use, or 0."""
    token_words: IntList
    outlines: IntList
    listed: IntList
    """The items of the words in use, end to end."""
    usual: IntList
    caseless: IntList
    positions: Positions
    no_joints: Ints
    one_origin: Longs

    def __init__(self, rules: TokenRules, known: RowMap, describe: Any, respell: Any) -> None:
        """`describe` gives the table's rows for a list of spellings. `respell`, unless it is None,
        gives a sentence's words in their usual letter case."""
        self.known, self.met = known, empty_row_map()
        self.describe, self.respell = describe, respell
        self.scanner, self.page, self.lists = TokenScanner(rules), Page(), PositionLists()
        self.splitter, self.positions = SentenceSplitter(self.page), Positions()
        self.entries, self.numbers, self.token_words = IntList(), IntList(), IntList()
        self.outlines, self.listed = IntList(), IntList()
        self.usual, self.caseless = IntList(), IntList()
        self.no_joints, self.one_origin = zeros(0, "i"), zeros(1, "q")

    @cython.cfunc
    def read(self, text: Any, origins: Any, edits: Any) -> None:
        """`origins` are where the text's documents start, or None for just one. If the text had
        markup, `edits` lead back to the original, and the origins are offsets there."""
        scanner, page, lists, positions = self.scanner, self.page, self.lists, self.positions
        scanner.scan(text)
        self._number_tokens()
        page.codes, page.words = scanner.codes.values, self.token_words.values
        page.starts, page.ends = scanner.starts.values, scanner.ends.values
        page.outlines, page.count = self.outlines.values, scanner.starts.size
        page.joints = self.no_joints
        length: Index = scanner.codes.size
        if edits is not None:
            page.joints, length = flat(edits.joints, "i"), len(edits.original)
        self.splitter.split()
        if edits is not None:
            shift_spans(page.starts, page.ends, page.count, edits)
        begins = self.splitter.begins
        lists.lay_out(page.starts, page.ends, page.words, begins.values, page.count, length)
        positions.starts, positions.ends = lists.starts.values, lists.ends.values
        positions.words, positions.written = lists.words.values, lists.words.values
        positions.edges, positions.outlines = lists.edges.values, self.outlines.values
        positions.size, positions.sentence_count = lists.words.size, lists.edges.size - 1
        positions.origins = self.one_origin
        if origins is not None:
            positions.origins = flat(origins, "q")
        if self.respell is not None:
            self._respell()
        positions.word_count = self.entries.size

    @cython.cfunc
    def _number_tokens(self) -> None:
        is_full = (
            self.met.keys.bounds[self.met.keys.count] + 4 * self.met.rows.size > MOST_NEW_BYTES
        )
        if is_full:
            self.met = empty_row_map()
        if is_full or not 0 < self.entries.size <= MOST_IN_USE:
            self.entries.fill(1, 0)
            self.numbers.size = self.outlines.size = 0
            self.listed, self.positions.keys = IntList(), WordKeys()
        scanner, words = self.scanner, self.token_words
        self.known.keys.find_all(scanner.codes, scanner.starts, scanner.ends, words)
        for token in range(words.size):
            entry: Index = words.values[token]
            if entry < 0:
                start, end = scanner.starts.values[token], scanner.ends.values[token]
                entry = self.met.keys.number_in(scanner.codes, start, end, True)
                entry += self.known.keys.count
            words.values[token] = self._number(entry)
        self._list_words()

    @cython.cfunc
    def _entry_of(self, spelling: Any) -> Index:
        entry = self.known.keys.number_of(spelling, False)
        if entry >= 0:
            return entry
        return self.known.keys.count + self.met.keys.number_of(spelling, True)

    @cython.cfunc
    def _spelling_of(self, entry: Index) -> Any:
        count = self.known.keys.count
        return self.known.keys.text(entry) if entry < count else self.met.keys.text(entry - count)

    @cython.cfunc
    def _number(self, entry: Index) -> Int:
        """Take a word of the table into use, unless it is."""
        while self.numbers.size <= entry:
            self.numbers.append(0)
        if not self.numbers.values[entry]:
            self.numbers.values[entry] = self.entries.size
            self.entries.append(entry)
        return self.numbers.values[entry]

    @cython.cfunc
    def _list_words(self) -> None:
        """List the outlines and the items of the words that were numbered since the last time."""
        table, rows = self.met, self.met.rows
        if rows.count < table.keys.count:
            spellings = [table.keys.text(entry) for entry in range(rows.count, table.keys.count)]
            for row in self.describe(spellings):
                table.add_row(row)
        for word in range(self.outlines.size // OUTLINE_WIDTH, self.entries.size):
            entry, rows = self.entries.values[word], self.known.rows
            if entry >= rows.count:
                entry, rows = entry - rows.count, table.rows
            first_item = rows.offsets[entry] + OUTLINE_WIDTH
            self.outlines.extend(rows.values, rows.offsets[entry], first_item)
            self.listed.extend(rows.values, first_item, rows.offsets[entry + 1])

    @cython.cfunc
    def _respell(self) -> None:
        """Give the words of the sentences that have only one case their usual spellings."""
        positions, usual = self.positions, self.usual
        positions.list_caseless(self.caseless)
        if not self.caseless.size:
            return
        usual.size = 0
        usual.extend(positions.written, 0, positions.size)
        for i in range(self.caseless.size):
            sentence = self.caseless.values[i]
            first, past = positions.edges[sentence] + 1, positions.edges[sentence + 1]
            written = []
            for position in range(first, past):
                written.append(self._spelling_of(self.entries.values[positions.written[position]]))
            forms = self.respell(written)
            for position in range(first, past):
                usual.values[position] = self._number(self._entry_of(forms[position - first]))
        self._list_words()
        positions.words, positions.outlines = usual.values, self.outlines.values
