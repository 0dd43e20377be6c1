"""Give each position of a batch its items."""

from typing import NamedTuple

import numpy as np

from patternner.kernels.chunks import CHUNKS, PHRASES, phrase_of, starts_phrase
from patternner.kernels.context import (
    DOCUMENT_CASES,
    RUN_LENGTHS,
    SENTENCE_CASES,
    Layout,
    borrow,
    context_of,
    sentence_cases,
)
from patternner.kernels.entries import Entries, Trie, find_entries
from patternner.kernels.items import Items, marked
from patternner.kernels.kernel import kernel, subkernel
from patternner.kernels.ragged import Ragged, side_by_side
from patternner.kernels.tagger import TAGS

NEXT_WORD = -1


class Share(NamedTuple):
    """The numbers that stand for one vocabulary's items."""

    first: int
    past: int


@subkernel
def share_of(listed: np.ndarray, share: Share, word_count: int) -> Ragged:
    """One vocabulary's items of each word, from those that a lexicon listed."""
    offsets, values = np.zeros(word_count + 1, np.int64), np.empty(len(listed), np.int32)
    word = count = 0
    for number in listed:
        word += number == NEXT_WORD
        values[count] = number - share.first
        count += (share.first <= number) & (number < share.past)
        offsets[word] = count
    return Ragged(offsets, values[:count])


# The items that are known beforehand, by kind. A token has several only from the last row.
FIXED_ITEMS = {
    "tag": TAGS,
    "chunk": CHUNKS[: len(PHRASES)],
    "chunk start": CHUNKS[len(PHRASES) : -len(PHRASES)],
    "chunk end": CHUNKS[-len(PHRASES) :],
    "sentence": SENTENCE_CASES,
    "run": RUN_LENGTHS,
    "doc": DOCUMENT_CASES,
}
_TAG, _CHUNK, _CHUNK_START, _CHUNK_END, _SENTENCE, _RUN, _DOC = range(len(FIXED_ITEMS))
_LONGEST_RUN, _DOCUMENT_CASES = len(RUN_LENGTHS), len(DOCUMENT_CASES)


class Wanted(NamedTuple):
    """A vocabulary's numbers for the items that depend on a token's place, or -1."""

    fixed: np.ndarray
    """A row for each of the fixed kinds, which ends in -1."""
    in_list: np.ndarray
    """(word lists, PARTS)."""
    trie: Trie
    links: np.ndarray
    """(items, RELATIVES), or no rows if no item needs the context."""


class Reader(NamedTuple):
    """How a closed vocabulary gets its items, by way of a lexicon."""

    words: Share
    listed: Share
    wanted: Wanted


@kernel
def read_items(
    reader: Reader, layout: Layout, listed: np.ndarray, tags: np.ndarray
) -> tuple[Items, Entries]:
    """`listed` has the items that the lexicon gave."""
    of_word = share_of(listed, reader.words, len(layout.outlines))
    in_lists = share_of(listed, reader.listed, len(layout.outlines))
    items, _, entries = in_context(layout, tags, of_word, in_lists, reader.wanted)
    return items, entries


@kernel
def in_context(
    layout: Layout, tags: np.ndarray, of_word: Ragged, listed: Ragged, wanted: Wanted
) -> tuple[Items, np.ndarray, Entries]:
    """Add the items of each place to those of its word. `listed` has each word's items in the
    word lists' own vocabulary. Also returns the columns of the kinds with at most one item to a
    token, and the lists' entries."""
    size, fixed = len(layout.words), wanted.fixed
    cases = sentence_cases(layout)
    run_length, elsewhere, related = context_of(layout, len(wanted.links) > 0)
    columns = np.empty((_DOC, size), np.int32)
    offsets = np.zeros(size + 1, np.int64)
    values, count = np.empty((_DOC + _DOCUMENT_CASES) * size, np.int32), 0
    has_chunks = False
    for cell in range(fixed.shape[1]):
        has_chunks |= (
            max(fixed[_CHUNK, cell], fixed[_CHUNK_START, cell], fixed[_CHUNK_END, cell]) >= 0
        )
    for position in range(size):
        tag = tags[position]
        columns[_TAG, position] = fixed[_TAG, tag]
        phrase = phrase_of(tag) if has_chunks else -1
        first = phrase if phrase >= 0 and starts_phrase(tags[position - 1], tag) else -1
        last = phrase if phrase >= 0 and starts_phrase(tag, tags[position + 1]) else -1
        columns[_CHUNK, position] = fixed[_CHUNK, phrase]
        columns[_CHUNK_START, position] = fixed[_CHUNK_START, first]
        columns[_CHUNK_END, position] = fixed[_CHUNK_END, last]
        columns[_SENTENCE, position] = fixed[_SENTENCE, cases[position]]
        columns[_RUN, position] = fixed[_RUN, min(run_length[position], _LONGEST_RUN) - 1]
        for kind in range(_DOC):
            values[count] = columns[kind, position]
            count += values[count] >= 0
        for case in range(_DOCUMENT_CASES if elsewhere[position] else 0):
            values[count] = fixed[_DOC, case]
            count += (values[count] >= 0) & elsewhere[position] >> case
        offsets[position + 1] = count
    entries = find_entries(wanted.trie, layout, cases, listed, len(wanted.in_list))
    own = side_by_side(marked(entries.spans, wanted.in_list, size), Ragged(offsets, values[:count]))
    if len(related.values):
        own = side_by_side(own, borrow(related, layout.words, of_word, wanted.links))
    return Items(layout.edges, layout.words, of_word, own), columns, entries
