"""The tables by which kernels give each position of a batch its items."""

from __future__ import annotations

from typing import Any, NamedTuple

from patternner.arrays.items import Items
from patternner.arrays.layout import Layout
from patternner.arrays.ragged import Ragged
from patternner.arrays.spans import Spans
from patternner.kernels import engine
from patternner.lazy import np


class Trie(NamedTuple):
    """The entries of several lists. A word's key is twice its item, plus 1 if it has a capital."""

    moves: np.ndarray
    """A hash table of state, key and next state."""
    finals: Ragged
    """For each state, the entries that end in it."""
    owner: np.ndarray
    line: np.ndarray
    """For each entry, its list and its line there."""


class Entries(NamedTuple):
    """Those that were found. The state of a span is its list."""

    spans: Spans
    line: np.ndarray

    @classmethod
    def of(cls, arrays: Any) -> Entries:
        """From a kernel's plain tuples."""
        return cls(Spans(*arrays[0]), arrays[1])


class Share(NamedTuple):
    """The numbers that stand for one vocabulary's items."""

    first: int
    past: int


class Wanted(NamedTuple):
    """A vocabulary's numbers for the items that depend on a token's place, or -1."""

    fixed: np.ndarray
    """A row for each of the fixed kinds, which starts with -1."""
    phrases: np.ndarray
    leads: np.ndarray
    """For no tag and then for each: its kind of phrase or -1, and whether it starts one."""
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


def read_items(reader: Reader, layout: Layout, listed: np.ndarray, tags: np.ndarray) -> Items:
    """`listed` has the items that the lexicon gave."""
    return Items.of(engine.read_lexicon_items(reader, layout, listed, tags))


def in_context(
    layout: Layout, tags: np.ndarray, of_word: Ragged, listed: Ragged, wanted: Wanted
) -> tuple[Items, np.ndarray]:
    """Add the items of each place to those of its word. `listed` has each word's items in the
    word lists' own vocabulary. Also returns the columns of the kinds with at most one item to a
    token."""
    of_position, columns = engine.items_in_context(wanted, layout, tags, of_word, listed)
    return Items(layout.edges, layout.words, of_word, Ragged(*of_position)), columns


def find_entries(lists: Trie, layout: Layout, listed: Ragged, list_count: int) -> Entries:
    """Where entries of one list overlap, the leftmost wins, then the longest, then the first."""
    return Entries.of(engine.find_list_entries(lists, layout, listed, list_count))
