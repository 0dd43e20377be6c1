"""Split text into tokens. Each distinct run between blanks is split once."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import regex

from patternner.engine.ragged import from_rows, ints
from patternner.text.pack import Conventions
from patternner.text.spelling import distinct_words

_LAST_BLANK = 0x3000
_BLANK = np.array([chr(code).isspace() for code in range(_LAST_BLANK + 2)])

# Scripts written without spaces have a token per character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}ʼ]]"
_APOSTROPHE, _HYPHEN = "['’ʼ]", "[-‐‑]"


def _any_of(words: Iterable[str]) -> str:
    spellings = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    spelled = (
        regex.escape(word).replace("'", _APOSTROPHE).replace(r"\-", _HYPHEN)
        for word in sorted(spellings, key=len, reverse=True)
    )
    return f"(?:{'|'.join(spelled) or '(*FAIL)'})"


class Tokeniser:
    def __init__(self, conventions: Conventions) -> None:
        hyphen = rf"(?<=\d){_HYPHEN}(?=\d)" if conventions.split_hyphens else _HYPHEN
        clitic = rf"(?i:{_any_of(conventions.clitics)})"
        clitics_to_end = rf"{clitic}{{1,3}}(?!{_LETTER}|{_HYPHEN}{_LETTER})"
        joiner = rf"(?:(?:{hyphen}|{_APOSTROPHE}|(?<=\p{{Lu}})&(?=\p{{Lu}})|(?<=\d)[.,:/](?=\d)))"
        capital = r"\p{Lu}\p{M}*+"
        # Bounded, because a run that fails at its end is tried again from each of its letters.
        initials = rf"{capital}\.(?:{_HYPHEN}?{capital}\.){{0,9}}|(?:\p{{Ll}}\.){{2,10}}"
        kinds = [
            r"(?:https?://|www\.)[!-~]*[\w/]",
            r"[\w.+\-&&\p{ASCII}]{1,64}@[a-zA-Z\d\-]{1,63}(?:\.[a-zA-Z\d\-]+)+",
            rf"(?i:{_any_of(conventions.whole_words)})(?!{_LETTER})",
            rf"{_any_of(conventions.abbreviations)}(?!\.)",
            rf"(?i:{_any_of(conventions.elisions)})",
            rf"(?:{initials})(?!\.|{capital}(?!\p{{L}}))",
            rf"[12]\d{{3}}(?={_HYPHEN}[12]\d{{3}}(?!\d))",  # the first year of a range
            rf"(?<={_LETTER}|\.)(?={clitics_to_end}){clitic}",
            rf"{_LETTER}(?:(?!{clitics_to_end}){joiner}?{_LETTER})*",
            r"\.{2,}|-{2,}",
            r"[^\p{Cf}\x00]\p{M}*",
        ]
        self._token = regex.compile("|".join(kinds), regex.VERSION1)
        self._unspaced = regex.compile(rf"{_UNSPACED}|ʼ", regex.VERSION1)

    def spans(self, text: str, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the text's tokens."""
        blank = np.concatenate(([True], _BLANK.take(codes, mode="clip"), [True]))
        changes = np.flatnonzero(blank[1:] != blank[:-1])
        starts, ends = ints(changes[::2]), ints(changes[1::2])
        runs, run_numbers = distinct_words(text, codes, starts, ends)
        pieces = from_rows([self._split(run) for run in runs]).take(run_numbers)
        offsets = pieces.values + np.repeat(starts, pieces.lengths)
        return ints(offsets[::2]), ints(offsets[1::2])

    def words(self, run: str) -> list[str]:
        """The tokens of a string with no blank in it."""
        offsets = self._split(run)
        return [run[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)]

    def _split(self, run: str) -> list[int]:
        if run.isalpha() and (run.isascii() or not self._unspaced.search(run)):
            return [0, len(run)]
        return [offset for token in self._token.finditer(run) for offset in token.span()]
