"""The spelling under which mentions count as one name, and the search for names in a text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from patternner.document import Span
from patternner.text.markup import plain
from patternner.text.spelling import normal

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W_{_IDEOGRAPHS}]|[\u0300-\u036f])"
_WORD = re.compile(rf"{_LETTER}+|\S")
# Not part of each name's pattern, since these classes take a millisecond to compile.
_WITHIN_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_BLANK = r"(?:[^\S\n]+\n?|\n)[^\S\n]*"
"""A name may be wrapped, but does not run over an empty line."""
_APOSTROPHES, _HYPHENS = "['’ʼ]", "[-‐‑]"


def spell_name(words: str, language: str) -> str:
    """On one line, with broken words joined and with plain apostrophes. Letter case counts."""
    if words.isalpha():
        return normal(words)
    return " ".join(normal(plain(words, language)).split())


class NameSearch:
    """Finds where a text has any of some names, as whole words."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_first_word = defaultdict[str, list[str]](list)
        for name in names:
            if word := _WORD.match(name):
                self._by_first_word[word[0]].append(name)

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Each place and its name, in the order of their starts. Places may overlap."""
        known = self._by_first_word
        for word in _WORD.finditer(text) if known else ():
            for name in known.get(normal(word[0]), ()):
                found = _pattern(name).match(text, word.start())
                if found and not _WITHIN_WORD.match(text, found.end()):
                    yield Span(*found.span()), name


def exact_places(text: str, name: str) -> Iterator[tuple[int, int]]:
    """Where a text has a name as it is typed, but not inside a word of a script with case."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        around = text[max(start - 1, 0) : start] + text[end : end + 1]
        if around.lower() == around.upper() and not any(map(str.isdigit, around)):
            yield start, end
        start = text.find(name, end)


@lru_cache(maxsize=100_000)
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("".join(map(_any_spelling, name)))


def _any_spelling(character: str) -> str:
    if pattern := {" ": _BLANK, "'": _APOSTROPHES, "-": _HYPHENS}.get(character):
        return pattern
    decomposed = unicodedata.normalize("NFD", character)
    return re.escape(character) if decomposed == character else f"(?:{character}|{decomposed})"
