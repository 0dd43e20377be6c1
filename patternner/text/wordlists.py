"""Word lists: text files with an entry per line. An entry may have several words.

A word in lower case matches in any case, and a capitalised word only with a capital, unless
the sentence has none at all. A tab may follow an entry, and then its id.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial, reduce
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from patternner.arrays.itemise import Trie
from patternner.arrays.ragged import Ragged, from_rows, group, ints, offsets_of, stacked
from patternner.errors import InputError
from patternner.files import cache
from patternner.files.reading import read_text
from patternner.files.resources import PACKS
from patternner.kernels.engine import LONGEST_ENTRY, build_trie, fold, number_strings
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import meaning_of, unit_of
from patternner.text.markup import may_have_markup, plain
from patternner.text.pack import LISTS
from patternner.text.simplified import simplify
from patternner.text.spelling import normal
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.words import Words

T = TypeVar("T")
LONG_LIST = 1_000_000
"""In characters."""


def read_lists(folder: Path, language: str) -> dict[str, str]:
    """The text of each list in a folder, by name."""
    return {path.stem: read_text(path, None, language) for path in sorted(folder.glob("*.txt"))}


def pack_lists(language: str, pack: Path | None = None) -> dict[str, str]:
    """The lists of names that serve every language, the language's own, and those of a user's
    `pack`. Of two with one name, the later counts."""
    lists: dict[str, str] = {}
    for folder in dict.fromkeys((PACKS / "common", PACKS / language, pack or PACKS / language)):
        lists |= read_lists(folder / LISTS, language)
    return lists


def entries(text: str) -> list[str]:
    """A line for each line of a list, empty where that is a comment. A tab ends an entry."""
    lines = text.splitlines()
    if "\t" not in text and "#" not in text:
        return lines
    return ["" if line[:1] == "#" else line.partition("\t")[0] for line in lines]


def ambiguous_entries(text: str) -> dict[str, list[str]]:
    """The entries that a list gives several ids, each with those."""
    return {entry: ids for entry, ids, _ in _ambiguities(text)} if "\t" in text else {}


def _sure_ids(text: str) -> list[str]:
    ids = list(map(_id_on, text.splitlines()))
    for _, _, numbers in _ambiguities(text):
        for number in numbers:
            ids[number] = ""
    return ids


def _id_on(line: str) -> str:
    return line.partition("\t")[2].partition("\t")[0].strip()


def _ambiguities(text: str) -> list[tuple[str, list[str], list[int]]]:
    """Each entry with several ids, those ids, and the numbers of its lines."""
    return remembered(partial(_find_ambiguities, text), "ambiguities", text)


def _find_ambiguities(text: str) -> list[tuple[str, list[str], list[int]]]:
    listed, lines = entries(text), text.splitlines()
    # Sorting hashes finds the few lines that may repeat an entry, without a table of a million.
    bare = map("".join, map(str.split, map(normal, listed)))
    hashes = np.fromiter(map(hash, bare), np.int64, len(listed))
    order = np.argsort(hashes)
    is_repeat = hashes[order[1:]] == hashes[order[:-1]]
    by_entry = defaultdict[str, list[int]](list)
    for number in np.union1d(order[1:][is_repeat], order[:-1][is_repeat]).tolist():
        by_entry[" ".join(normal(listed[number]).split())].append(number)
    found = (
        (entry, list(dict.fromkeys(filter(None, (_id_on(lines[n]) for n in numbers)))), numbers)
        for entry, numbers in by_entry.items()
    )
    return [(entry, ids, numbers) for entry, ids, numbers in found if entry and len(ids) > 1]


class WordLists:
    """Several word lists as one trie, with which a kernel finds all their entries at once. The
    learned lists of single words are left to the lexicon."""

    def __init__(self, texts: Mapping[str, str], tokeniser: Tokeniser) -> None:
        self.texts, self._tokeniser = texts, tokeniser

    @property
    def trie(self) -> Trie:
        return self._compiled[0]

    @property
    def vocabulary(self) -> Vocabulary:
        """The entries' words, as items of the kind `lower`."""
        return self._compiled[1]

    def listed(self, words: Words) -> Ragged:
        """Each word's items in the lists' vocabulary."""
        return item_rows([self.vocabulary.numbers("lower", words.lower)], len(words))

    def ids(self) -> list[list[str]]:
        """For each list, the id on each line. An entry that has several ids has none. A list that
        has no ids has no lines."""
        return [
            remembered(partial(_sure_ids, text), "ids", text) if "\t" in text else []
            for text in self.texts.values()
        ]

    @cached_property
    def _compiled(self) -> tuple[Trie, Vocabulary]:
        vocabulary = Vocabulary()
        texts = (
            "" if unit_of(text) or name == USUAL_SPELLING else text
            for name, text in self.texts.items()
        )
        tables = list(map(partial(self._keys, vocabulary), self.texts, texts))
        vocabulary.close()
        keys = reduce(stacked, (rows for rows, _ in tables), from_rows([]))
        owner = np.repeat(np.arange(len(tables)), [len(lines) for _, lines in tables] or 0)
        line = np.concatenate([ints([]), *(lines for _, lines in tables)])
        moves, final_state = build_trie(*keys)
        # Of the same entry twice in a list, the first line counts.
        order = np.argsort(line, kind="stable")
        codes = (final_state.astype(np.int64) * len(tables) + owner)[order]
        kept = order[np.unique(codes, return_index=True)[1]]
        finals = group(final_state[kept], kept, int(final_state.max(initial=0)) + 1)
        return Trie(moves, finals, ints(owner), ints(line)), vocabulary

    def _keys(self, vocabulary: Vocabulary, name: str, text: str) -> tuple[Ragged, np.ndarray]:
        """A row of keys for each entry, and its line. A word's key is twice the number of its lower
        case, plus one if it needs a capital."""
        split = remembered(
            partial(_split, name, text, self._tokeniser), "split", text, self._tokeniser
        )
        keys = 2 * vocabulary.numbers("lower", split.lower.split("\n")) + split.has_capital
        return split.rows._replace(values=keys[split.rows.values]), split.lines


def remembered(
    work: Callable[[], T], what: str, text: str, tokeniser: Tokeniser | None = None
) -> T:
    """Some work on a list. For a long one it is kept in the cache, since the rules beside it change
    far more often than it does. A learned list is not, as it quotes the corpus."""
    if len(text) < LONG_LIST or meaning_of(text):
        return work()
    versions = cache.code_digest(), unicodedata.unidata_version
    key = cache.key([*versions, tokeniser.description if tokeniser else "", text])
    return cache.fetch_or_make(f"lists/{what}-{key}", work)


class _SplitList(NamedTuple):
    """A list's entries as tokens."""

    lower: str
    """A line for each distinct token."""
    has_capital: np.ndarray
    rows: Ragged
    """The tokens of each entry. One with a full stop has a row for each way to split it."""
    lines: np.ndarray
    """The line of each row."""


def _split(name: str, text: str, tokeniser: Tokeniser) -> _SplitList:
    listed, language = entries(text), tokeniser.language
    for number in compress(count(), map(may_have_markup, listed)):
        listed[number] = plain(listed[number], language)
    # Whether a full stop stays with its word depends on the letter case, as in `Mr.`.
    recased = [
        (number, cased)
        for number, entry in enumerate(listed)
        if "." in entry
        for cased in (entry.title(), entry.lower(), entry.upper())
        if cased != entry and len(cased) == len(entry)
    ]
    origin = np.append(np.arange(len(listed)), ints([number for number, _ in recased]))
    text = "\n".join([*listed, *(listed[number] for number, _ in recased)])
    as_split = "\n".join([*listed, *(cased for _, cased in recased)]) if recased else text
    starts, ends = tokeniser.spans(as_split)
    forms, words = number_strings(text, starts, ends)
    spellings = map(normal, forms)
    if language == "zh":
        spellings = map(simplify, spellings)
    lower = fold("\n".join(spellings))
    has_capital = np.array([form[:1].isupper() for form in forms])
    lengths = np.fromiter(map(len, listed), np.int64, len(listed))[origin]
    bounds = np.searchsorted(starts, offsets_of(lengths + 1))
    sizes = np.diff(bounds)
    if sizes.max(initial=0) > LONGEST_ENTRY:
        cause = f"this entry has over {LONGEST_ENTRY} words. Put one entry on each line."
        raise InputError(cause, f"word list {name}", int(origin[sizes.argmax()]) + 1)
    rows = Ragged(np.append(bounds[:-1][sizes > 0], len(words)), words)
    return _SplitList(lower, has_capital, rows, origin[sizes > 0])
