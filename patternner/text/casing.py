"""Read a sentence that is all in capitals, or all in lower case, in its words' usual spellings.

A book mined from ordinary text leans on capitals. Its list `usual_spelling` has the words, and the
pairs of words, that its corpus spells otherwise than the dictionary suggests.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise

from patternner.arrays.layout import Layout
from patternner.kernels.engine import MIXED_CASE, fold, has_letter, sentence_cases
from patternner.lazy import np
from patternner.text.dictionary import dictionary, has_dictionary
from patternner.text.learned_lists import entries_of, is_learned

USUAL_SPELLING = "usual_spelling"
ORDINARY_TEXT = 0.6
"""The share of a corpus's words that must stand in sentences of mixed case."""


def spellings_in(lists: Mapping[str, str]) -> dict[str, str] | None:
    """The usual spellings among a book's word lists, if it has any."""
    text = lists.get(USUAL_SPELLING, "")
    return spellings_of(entries_of(text)) if is_learned(text) else None


def spellings_of(entries: Iterable[str]) -> dict[str, str]:
    """Some spellings, by their lower case. Of two that are then the same, the first holds."""
    return {fold(entry): entry for entry in reversed(list(entries))}


class Respeller:
    """Gives the words of a sentence their usual letter case."""

    def __init__(self, spellings: Mapping[str, str], language: str) -> None:
        self._get, self._look_up = spellings.get, dictionary(language)
        self._has_dictionary = has_dictionary(language)
        self._usual = cache(lambda word: self._get(word) or self.by_dictionary(word))

    def respell(self, forms: list[str]) -> list[str]:
        lower = list(map(fold, forms))
        usual = list(map(self._usual, lower))
        for i, pair in enumerate(map(" ".join, pairwise(lower))):
            if (spelled := self._get(pair)) and spelled.count(" ") == 1:
                usual[i : i + 2] = spelled.split(" ")
        first = next((i for i, word in enumerate(usual) if word[0].isalnum()), 0)
        usual[first] = usual[first][:1].upper() + usual[first][1:]
        return usual

    def by_dictionary(self, lower: str) -> str:
        """A word is taken for a name unless the dictionary has it in lower case."""
        if "-" in lower.strip("-") and not self._look_up(lower):
            return "-".join(
                self._get(part) or self.by_dictionary(part) for part in lower.split("-")
            )
        lemma = self._look_up(lower)
        if (
            not lower[:1].isalpha()
            or not self._has_dictionary
            or (lemma and not lemma[0].isupper())
        ):
            return lower
        is_code = "." in lower[:-1] or any(map(str.isdigit, lower))
        return lower.upper() if is_code else lower.capitalize()


def usual_spellings(layout: Layout, forms: list[str], language: str) -> list[str] | None:
    """Learn the list `usual_spelling`, the commonest first. None if a corpus shows little case."""
    at = layout.words
    is_mixed = (sentence_cases(layout) == MIXED_CASE) & (at > 0)
    if is_mixed.sum() < ORDINARY_TEXT * np.count_nonzero(at) or not is_mixed.any():
        return None
    is_lettered = np.array(list(map(has_letter, forms)))[at]
    # After a sentence's start, a quotation mark or a colon, any word may have a capital.
    opens = np.array([not form or form in "\"'“„«¿¡:-–—" for form in forms])[np.roll(at, 1)]
    shows_case = is_mixed & is_lettered & ~opens
    counts = np.bincount(at[shows_case], minlength=len(forms))
    guess = Respeller({}, language).by_dictionary
    words = list(_commonest(zip(forms, counts.tolist(), strict=True)))
    usual = spellings_of(words)
    codes = (at[:-1].astype(np.int64) * len(forms) + at[1:])[shows_case[:-1] & shows_case[1:]]
    codes, counts = np.unique(codes, return_counts=True)
    first, second = (column.tolist() for column in np.divmod(codes, len(forms)))
    pairs = (f"{forms[a]} {forms[b]}" for a, b in zip(first, second, strict=True))
    odd_words = [word for word in words if word != guess(fold(word)) and " " not in word]
    odd_pairs = [
        pair
        for pair in _commonest(zip(pairs, counts.tolist(), strict=True))
        if not pair.islower() and any(usual.get(fold(word)) != word for word in pair.split(" "))
    ]
    return odd_words + odd_pairs


def _commonest(counted: Iterable[tuple[str, int]]) -> Iterator[str]:
    """The commonest of each set of spellings that are the same in lower case."""
    groups = defaultdict[str, Counter[str]](Counter)
    for spelling, count in sorted(counted, key=lambda pair: -pair[1]):
        if count and spelling.isprintable() and spelling[0] != "#":
            groups[fold(spelling)][spelling] += count
    return (group.most_common(1)[0][0] for group in groups.values())
