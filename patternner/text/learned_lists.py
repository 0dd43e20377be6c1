"""Word lists that mining learned: single words as they are spelled, and endings for all others.

Two of them, the names and the ordinary words, together hold every word that the book knows. Any
other word is also looked up under its usual spelling, or else by its shape and its longest ending,
as in `shape:Xx&*son`. The line `not:Word` keeps a word out of a list whatever else says, and
`also:Word` puts it in without making it known.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, count

from patternner.kernels.engine import ALSO, IS_KNOWN, MARKS, NOT, ListRows
from patternner.lazy import np
from patternner.text.spelling import normal

WORDS, CHARACTERS, NAMES = "words", "characters", "names"
"""What a learned list holds. In Chinese, a token is a character and belongs to a word. A list of
names is read like any list that a person writes."""
SPELLINGS = "spellings"
UNITS = (WORDS, CHARACTERS)
KNOWN = "# A word that stands here is known, and so is not looked up by its ending."
_FIRST_LINE = re.compile(
    rf"# Learned ({WORDS}|{CHARACTERS}|{NAMES}|{SPELLINGS}): each ([^\r\n]*)\."
)
_MARKED = re.compile(rf"\n[ \t]*(({NOT}|{ALSO})[^\r\n]*)")
_BARRED, _FIRST_LIST = "-", ord("0")
_MENTION = re.compile(f"({_BARRED}?)([^{IS_KNOWN}{_BARRED}])")


@dataclass(frozen=True)
class WordTable:
    """Some learned lists of one unit, merged so that one look-up gives all the lists of a word."""

    rows: Mapping[str, str]
    """By entry, a letter for each list that mentions it: `0` for the first list, and so on. A `-`
    before the letter says that the list bars the entry, and a `!` after it that the list makes it
    known. Rows are strings so that the cache can load them quickly."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> WordTable:
        """The latest tables are kept, since most verdicts leave the lists as they are."""
        return cls._of(tuple(texts))

    @classmethod
    @lru_cache(maxsize=len(UNITS))
    def _of(cls, texts: tuple[str, ...]) -> WordTable:
        letters = [chr(_FIRST_LIST + n) + IS_KNOWN * knows_words(t) for n, t in enumerate(texts)]
        rows = _rows_by_entry(texts, letters)
        for letter, text in zip(letters, texts, strict=True):
            for line, mark in _MARKED.findall(text):
                rows.pop(line := normal(line.strip()), None)
                entry = line.removeprefix(mark)
                rows[entry] = _BARRED * (mark == NOT) + letter[0] + rows.get(entry, "")
        return cls(rows)

    @cached_property
    def finder(self) -> ListRows:
        return ListRows(self.rows)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word in self.finder

    def lists_of(self, form: str) -> list[int]:
        return lists_in_row(self.finder.row_of(form))

    def entries_for(self, form: str) -> Iterator[tuple[int, str]]:
        """Each of a word's lists, with the entry that puts it there."""
        for number in sorted(self.lists_of(form)):
            yield number, self.entry_for(form, number) or ""

    def entry_for(self, form: str, number: int) -> str | None:
        """The entry that puts a word in one list, if it is in that."""
        letter = chr(_FIRST_LIST + number)
        for key in self.finder.keys_of(form):
            if (place := (row := self.rows.get(key, "")).find(letter)) >= 0:
                return None if row[place - 1 : place] == _BARRED else key
        return None


def _rows_by_entry(texts: Sequence[str], letters: Sequence[str]) -> dict[str, str]:
    """The letters of the lists that have each entry. There may be a million lines, but few of them
    differ, so Python looks only at the distinct lines and the distinct rows."""
    lines = defaultdict[str, int](count().__next__)
    by_list = [np.fromiter(map(lines.__getitem__, text.splitlines()), np.int32) for text in texts]
    entries = defaultdict[str, int](count().__next__)
    stripped = map(str.strip, lines)
    of_line = np.array([entries["" if line[:1] == "#" else normal(line)] for line in stripped], int)
    bits = np.zeros((len(entries), len(texts) // 8 + 1), np.uint8)
    for number, listed in enumerate(by_list):
        bits[of_line[listed], number // 8] |= 128 >> number % 8
    distinct, row = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_inverse=True)
    flags = np.unpackbits(distinct.view(np.uint8).reshape(-1, bits.shape[1]), axis=1).tolist()
    spelled = ["".join(compress(letters, has)) for has in flags]
    rows = dict(zip(entries, map(spelled.__getitem__, row.tolist()), strict=True))
    rows.pop("", None)
    return rows


def lists_in_row(row: str) -> list[int]:
    """The numbers of a word's lists. Of two entries that disagree, the more specific holds."""
    if _BARRED in row:
        barred = {letter: bar for bar, letter in reversed(_MENTION.findall(row))}
        row = "".join(letter for letter, bar in barred.items() if not bar)
    return [ord(letter) - _FIRST_LIST for letter in dict.fromkeys(row) if letter != IS_KNOWN]


def first_line(unit: str, meaning: str) -> str:
    """`meaning` is what each entry does: `is usually part of a pers entity`."""
    return f"# Learned {unit}: each {meaning}."


def first_lines(texts: Mapping[str, str]) -> dict[str, str]:
    """Of some lists, all that says what their entries are."""
    return {name: text[: text.find("\n") + 1] for name, text in texts.items()}


def is_learned(text: str) -> bool:
    return bool(_FIRST_LINE.match(text))


def unit_of(text: str) -> str:
    """One of UNITS, or the empty string for a list whose entries may have several words."""
    found = _FIRST_LINE.match(text)
    return found[1] if found and found[1] in UNITS else ""


def meaning_of(text: str) -> str:
    """What a learned list's first line says that its entries do."""
    found = _FIRST_LINE.match(text)
    return found[2] if found else ""


def knows_words(text: str) -> bool:
    """Whether the book knows the words of this list, and so does not guess at them."""
    return KNOWN in text[:1000]


def lists_of_words(texts: Mapping[str, str]) -> frozenset[str]:
    """The names of the learned lists whose entries are all single words."""
    return frozenset(name for name, text in texts.items() if unit_of(text))


def entries_of(text: str) -> Iterable[str]:
    lines = map(str.strip, text.splitlines())
    return dict.fromkeys(normal(line) for line in lines if line and line[0] != "#")


def split_mark(line: str) -> tuple[str, str]:
    """One of MARKS or nothing, and the entry."""
    mark = line[: line.index(":") + 1] if line.startswith(MARKS) else ""
    return mark, line.removeprefix(mark)
