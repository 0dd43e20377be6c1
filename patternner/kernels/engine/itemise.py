"""Give each position of a batch its items: its word's, and those that depend on its place."""

from typing import Any

import cython

from patternner.kernels.common.buffers import IntList, flat, int_list
from patternner.kernels.common.types import Flag, Index, Int, Ints
from patternner.kernels.engine.context import Borrower, DocumentContext
from patternner.kernels.engine.entries import EntryFinder
from patternner.kernels.engine.items import BatchItems
from patternner.kernels.engine.positions import Positions
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.shares import WordShare
from patternner.kernels.engine.spans import SpanMarks

_TAG, _CHUNK, _CHUNK_START, _CHUNK_END, _SENTENCE, _RUN, _DOC, _FIXED_KINDS = range(8)
_LONGEST_RUN, _DOCUMENT_CASES = 5, 4


@cython.final
@cython.cclass
class Itemiser:
    """Gives the items that are `Wanted`."""

    fixed: Ints
    width: Index
    phrases: Ints
    leads: Ints
    has_chunks: Flag
    in_list: Ints
    needs_context: Flag
    context: DocumentContext
    borrower: Borrower
    entries: EntryFinder
    marks: SpanMarks
    cases: IntList
    in_lists: Rows
    """Each word's items in the lists' own vocabulary."""
    share: WordShare
    share_of_lists: WordShare
    columns: IntList
    """If it is not None, for each position the item or -1 of each kind before _DOC."""
    items: BatchItems

    def __init__(self, wanted: Any, words: Any = (0, 0), listed: Any = (0, 0)) -> None:
        """`words` and `listed` are shares of a lexicon, as in a `Reader`."""
        self.fixed, self.in_list = flat(wanted.fixed, "i"), flat(wanted.in_list, "i")
        self.phrases, self.leads = flat(wanted.phrases, "i"), flat(wanted.leads, "i")
        self.width = len(self.fixed) // _FIXED_KINDS
        for cell in range(_CHUNK * self.width, _SENTENCE * self.width):
            self.has_chunks |= self.fixed[cell] >= 0
        self.context, self.borrower = DocumentContext(), Borrower(wanted.links)
        self.needs_context = len(self.borrower.links) > 0
        self.entries = EntryFinder(wanted.trie, len(self.in_list) // 3)
        self.marks, self.cases, self.in_lists = SpanMarks(), IntList(), Rows()
        self.items = BatchItems()
        self.share, self.share_of_lists = WordShare(*words), WordShare(*listed)

    @cython.cfunc
    def read(self, batch: Positions, listed: IntList, tags: IntList) -> None:
        """`listed` has the items that the lexicon gave."""
        self.items.of_word, self.in_lists = self.share.of(listed), self.share_of_lists.of(listed)
        self.in_context(batch, tags)

    @cython.cfunc
    def in_context(self, batch: Positions, tags: IntList) -> None:
        """Add the items of each place to those that the words already have."""
        items, context, rows = self.items, self.context, self.items.of_position
        items.edges, items.words = batch.edges, batch.words
        items.size, items.sentence_count = batch.size, batch.sentence_count
        batch.list_cases(self.cases)
        if self.needs_context:
            context.read(batch)
        if self.borrower.lends_any:
            context.relate(batch.size)
            self.borrower.borrow(context.related, batch.words, items.of_word)
        self.entries.find(batch, self.cases, self.in_lists)
        self.marks.mark(self.entries.found, self.in_list, batch.size)
        rows.clear()
        for position in range(batch.size):
            rows.add_row(self.marks.rows, position)
            rows.reserve(0, _DOC + _DOCUMENT_CASES)
            self._add_tag(rows, tags, position)
            self._add(rows, _SENTENCE, self.cases.values[position])
            length = context.run_length.values[position] if self.needs_context else 0
            self._add(rows, _RUN, min(length, _LONGEST_RUN) - 1)
            if length:
                cases = context.cases_elsewhere(batch, position)
                for case in range(_DOCUMENT_CASES):
                    self._add(rows, _DOC, case if cases >> case & 1 else -1)
            if self.borrower.lends_any:
                rows.add_row(self.borrower.rows, position)
            rows.end_row()

    @cython.cfunc
    def _add_tag(self, rows: Rows, tags: IntList, position: Index) -> Index:
        """The part of speech, and the shallow phrase that it is read as part of."""
        tag = tags.values[position]
        phrase = self.phrases[tag + 1] if self.has_chunks else -1
        is_first = phrase >= 0 and self._starts_phrase(tags.values[position - 1], tag)
        is_last = phrase >= 0 and self._starts_phrase(tag, tags.values[position + 1])
        self._add(rows, _TAG, tag)
        self._add(rows, _CHUNK, phrase)
        self._add(rows, _CHUNK_START, phrase if is_first else -1)
        return self._add(rows, _CHUNK_END, phrase if is_last else -1)

    @cython.cfunc
    def _starts_phrase(self, before: Int, tag: Int) -> Flag:
        is_other = self.phrases[tag + 1] != self.phrases[before + 1]
        return is_other | (self.leads[tag + 1] > self.leads[before + 1])

    @cython.cfunc
    def _add(self, rows: Rows, kind: Index, value: Index) -> Index:
        """Add the item for a value, which may be -1. There is room for it."""
        item = self.fixed[kind * self.width + value + 1]
        rows.values[rows.size] = item
        rows.size += item >= 0
        if self.columns is not None and kind < _DOC:
            self.columns.append(item)
        return 0


def read_lexicon_items(reader: Any, layout: Any, listed: Any, tags: Any) -> Any:
    itemiser = Itemiser(reader.wanted, reader.words, reader.listed)
    itemiser.read(Positions(layout), int_list(listed), int_list(tags))
    return itemiser.items.arrays()


def items_in_context(wanted: Any, layout: Any, tags: Any, of_word: Any, in_lists: Any) -> Any:
    """The rows of each position's items, and their columns, as (kinds, positions)."""
    itemiser = Itemiser(wanted)
    itemiser.items.of_word, itemiser.in_lists = Rows(of_word), Rows(in_lists)
    itemiser.columns = IntList()
    itemiser.in_context(Positions(layout), int_list(tags))
    return itemiser.items.of_position.arrays(), itemiser.columns.array().reshape(-1, _DOC).T.copy()
