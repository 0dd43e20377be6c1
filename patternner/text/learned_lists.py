"""Word lists that mining learned: single words as they are spelled, and endings for all others.

Two of them, the names and the ordinary words, together hold every word that the book knows. Any
other word is also looked up under its usual spelling, or else by its shape and its longest ending,
as in `shape:Xx&*son`. The line `not:Word` keeps a word out of a list whatever else says, and
`also:Word` puts it in without making it known.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from patternner.text.classes import other_spelling
from patternner.text.spelling import collapse, long_shape, normal

WORDS, CHARACTERS, NAMES = "words", "characters", "names"
"""What a learned list holds. In Chinese, a token is a character and belongs to a word. A list of
names is read like any list that a person writes."""
SPELLINGS = "spellings"
UNITS = (WORDS, CHARACTERS)
SHAPE, ENDING, LONGEST_ENDING = "shape:", "&*", 4
NOT, ALSO = MARKS = ("not:", "also:")
KNOWN = "# A word that stands here is known, and so is not looked up by its ending."
_FIRST_LINE = re.compile(
    rf"# Learned ({WORDS}|{CHARACTERS}|{NAMES}|{SPELLINGS}): each ([^\r\n]*)\."
)
_MARKED = re.compile(rf"\n[ \t]*(({NOT}|{ALSO})[^\r\n]*)")
_KNOWN, _BARRED, _FIRST_LIST = "!", "-", ord("0")
_MENTION = re.compile(f"({_BARRED}?)([^{_KNOWN}{_BARRED}])")


@dataclass(frozen=True)
class WordTable:
    """Some learned lists of one unit, merged so that one look-up gives all the lists of a word."""

    rows: Mapping[str, str]
    """By entry, a letter for each list that mentions it: `0` for the first list, and so on. A `-`
    before the letter says that the list bars the entry, and a `!` after it that the list makes it
    known. Rows are strings so that the cache can load them quickly."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "WordTable":
        rows: dict[str, str] = {}
        for number, text in enumerate(texts):
            letter, get = chr(_FIRST_LIST + number) + _KNOWN * knows_words(text), rows.get
            rows.update({entry: get(entry, "") + letter for entry in entries_of(text)})
            for line, mark in _MARKED.findall(text):
                rows.pop(line := normal(line.strip()), None)
                entry = line.removeprefix(mark)
                rows[entry] = _BARRED * (mark == NOT) + letter[0] + get(entry, "")
        return cls(rows)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and _KNOWN in self.rows.get(word, "")

    def lists_of(self, form: str) -> list[int]:
        """The numbers of a word's lists. Of two entries that disagree, the more specific holds."""
        row = self.rows.get(escape_word(form), "")
        if _KNOWN not in row:
            row += "".join(self.rows[key] for key in self._stand_ins(form))
        if _BARRED in row:
            barred = {letter: bar for bar, letter in reversed(_MENTION.findall(row))}
            row = "".join(letter for letter, bar in barred.items() if not bar)
        return [ord(letter) - _FIRST_LIST for letter in dict.fromkeys(row) if letter != _KNOWN]

    def entries_for(self, form: str) -> Iterator[tuple[int, str]]:
        """Each of a word's lists, with the entry that puts it there."""
        keys = [escape_word(form), *self._stand_ins(form)]
        for number in sorted(self.lists_of(form)):
            letter = chr(_FIRST_LIST + number)
            yield number, next(key for key in keys if letter in self.rows.get(key, ""))

    def _stand_ins(self, form: str) -> Iterator[str]:
        """The entries under which an unknown word is looked up, as far as the first known one."""
        usual = other_spelling(self, escape_word(form))
        for key in [usual] if usual else ending_keys(form):
            if row := self.rows.get(key, ""):
                yield key
                if _KNOWN in row:
                    return


def ending_keys(form: str) -> list[str]:
    """The entries that could stand for a word which no list has, the most specific first."""
    shape = SHAPE + collapse(long_shape(form))
    lengths = range(min(LONGEST_ENDING, len(form) - 2), 0, -1)
    return [*(shape + ENDING + form[-n:] for n in lengths if form[-n:].isalpha()), shape]


def first_line(unit: str, meaning: str) -> str:
    """`meaning` is what each entry does: `is usually part of a pers entity`."""
    return f"# Learned {unit}: each {meaning}."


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


def escape_word(word: str) -> str:
    """A word as an entry, which must not look like a comment, a shape or a marked line."""
    return f"\\{word}" if word.startswith(("#", "\\", SHAPE, *MARKS)) else word
