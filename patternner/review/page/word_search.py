"""Searching rules and list entries by their words, whatever the case, accents and apostrophes."""

import unicodedata
from collections.abc import Sequence

import regex

from patternner.text.spelling import normal

_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_LIGATURES = {"œ": "oe", "æ": "ae"}
# Chinese has no blanks, so there any character may start or end a word.
_LETTER = r"[^\W_\p{Han}]"


def searchable(text: str) -> str:
    """The spelling in which a text and a query are compared."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", normal(text).casefold()))
    for ligature, letters in _LIGATURES.items():
        plain = plain.replace(ligature, letters)
    return plain


def search(query: str, texts: Sequence[str]) -> Sequence[int]:
    """The numbers of the `searchable` texts that have each word of the query. A word that none of
    them has is taken for the start of one, since it may be half typed."""
    numbers: Sequence[int] = range(len(texts))
    for word in searchable(query).split():
        having = [number for number in numbers if word in texts[number]]
        start = rf"(?<!{_LETTER})" * bool(regex.match(_LETTER, word[0])) + regex.escape(word)
        whole = start + rf"(?!{_LETTER})" * bool(regex.match(_LETTER, word[-1]))
        for pattern in map(regex.compile, (whole, start)):
            if numbers := [number for number in having if pattern.search(texts[number])]:
                break
    return numbers
