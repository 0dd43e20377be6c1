"""The tokeniser: a language's conventions and Unicode's classes, for the kernel that scans text."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Set
from functools import cache, cached_property
from types import SimpleNamespace

from patternner.kernels import engine
from patternner.lazy import np, regex
from patternner.text.pack import Conventions

_BY_CATEGORY = {
    "Lu": engine.UPPER,
    "Ll": engine.LOWER,
    "Nd": engine.DIGIT | engine.IN_ADDRESS,
    "Pc": engine.IN_ADDRESS,
    "Cf": engine.UNSEEN,
    "L": engine.LETTER | engine.ALPHABETIC | engine.IN_WORD | engine.IN_ADDRESS,
    "M": engine.ACCENT | engine.IN_WORD | engine.IN_ADDRESS,
    "N": engine.IN_WORD,
}
_BY_CHARACTER = {"\0": engine.UNSEEN, **dict.fromkeys("\u00ad\u200c\u200d", engine.IN_WORD)}
_FIRST_UNSPACED = "\u2e80"


class Tokeniser:
    """Splits plain text into tokens, by the conventions of a language."""

    def __init__(self, conventions: Conventions, language: str = "und") -> None:
        self.language, self._conventions = language, conventions

    @property
    def description(self) -> str:
        """Differs for any two tokenisers that could split a text differently."""
        settings = vars(self._conventions).items()
        return ascii(
            [
                self.language,
                *((name, sorted(v) if isinstance(v, Set) else v) for name, v in settings),
            ]
        )

    def spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the text's tokens."""
        return engine.TokenScanner(self.rules).spans(text)

    def words(self, text: str) -> list[str]:
        starts, ends = self.spans(text)
        return list(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist())))

    @cached_property
    def rules(self) -> engine.TokenRules:
        conventions = self._conventions
        spelled = SimpleNamespace(
            abbreviations=_spellings(conventions.abbreviations),
            whole_words=_spellings(map(str.lower, conventions.whole_words)),
            elisions=_spellings(map(str.lower, conventions.elisions)),
            clitics=_spellings(map(str.lower, conventions.clitics)),
            split_hyphens=conventions.split_hyphens,
        )
        return engine.TokenRules(_classes_of, spelled)


def _spellings(words: Iterable[str]) -> set[str]:
    return {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}


def _classes_of(character: str) -> int:
    if character.isspace():
        return engine.BLANK
    category = unicodedata.category(character)
    classes = _BY_CATEGORY.get(category, 0) | _BY_CATEGORY.get(category[0], 0)
    classes |= _BY_CHARACTER.get(character, 0)
    if character == "ʼ" or (character >= _FIRST_UNSPACED and _unspaced().match(character)):
        classes &= ~(engine.IN_WORD | engine.ALPHABETIC)
    return classes | ord(character.lower()[0]) << engine.FOLDED


@cache
def _unspaced() -> regex.Pattern[str]:
    """The scripts that are written without blanks have a token for each character."""
    return regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
