"""The entries of a book's word lists, ready to be searched."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from patternner.book.word_lists import entries_in
from patternner.review.page.word_search import search, searchable


class _IndexedList(NamedTuple):
    text: str
    entries: list[str]
    spellings: list[str]
    """The entries, as a search compares them."""


class ListIndex:
    """A book may have a million entries, so a list is read again only when it has changed."""

    def __init__(self) -> None:
        self._lists: dict[str, _IndexedList] = {}

    def search(self, lists: Mapping[str, str], query: str) -> dict[str, Sequence[str]]:
        """The entries of each list that fit the query, the shortest first. With no query, all
        of them, the corpus's first."""
        indexed = [self._indexed(name, text) for name, text in lists.items()]
        if not query.split():
            return {name: each.entries for name, each in zip(lists, indexed, strict=True)}
        starts = list(accumulate((len(each.entries) for each in indexed), initial=0))
        found: list[list[str]] = [[] for _ in indexed]
        for number in search(query, list(chain.from_iterable(each.spellings for each in indexed))):
            owner = bisect_right(starts, number) - 1
            found[owner].append(indexed[owner].entries[number - starts[owner]])
        return {name: sorted(each, key=len) for name, each in zip(lists, found, strict=True)}

    def _indexed(self, name: str, text: str) -> _IndexedList:
        if name not in self._lists or self._lists[name].text != text:
            entries = entries_in(text)
            self._lists[name] = _IndexedList(text, entries, list(map(searchable, entries)))
        return self._lists[name]
