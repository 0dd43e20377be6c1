"""The tokeniser. It splits each distinct run of characters between blanks only once."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from patternner.kernels.tokens import align
from patternner.text.memo import Memo
from patternner.text.pack import Conventions
from patternner.text.spelling import code_points

# Scripts written without spaces have a token per character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}ʼ]]"
_BREAKS_LETTERS = regex.compile(rf"{_UNSPACED}|ʼ", regex.VERSION1)
_APOSTROPHE, _HYPHEN = "['’ʼ]", "[-‐‑]"


def _any_of(words: Iterable[str]) -> str:
    spellings = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    spelled = (
        regex.escape(word).replace("'", _APOSTROPHE).replace(r"\-", _HYPHEN)
        for word in sorted(spellings, key=len, reverse=True)
    )
    return f"(?:{'|'.join(spelled) or '(*FAIL)'})"


class Tokeniser:
    """Splits plain text into tokens, by the conventions of a language."""

    def __init__(self, conventions: Conventions, language: str = "und") -> None:
        self.language = language
        self._conventions, self._runs = conventions, Memo(self._split)

    def words(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._runs.__getitem__, text.split())))

    def spans(self, text: str, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the text's tokens."""
        return spans_of(self.words(text), codes)

    def _split(self, run: str) -> Sequence[str]:
        """Most runs are letters alone, or with one sign that cannot belong to them."""
        if _is_plain(run):
            return (run,)
        word, sign, whole = run[:-1], run[-1], self._kept_whole
        if sign in ",.;:)" and len(word) > 1 and _is_plain(word) and run.lower() not in whole:
            return word, sign
        return tuple(self._token.findall(run))

    @cached_property
    def _kept_whole(self) -> set[str]:
        conventions = self._conventions
        words = conventions.abbreviations | conventions.whole_words | conventions.elisions
        return {unicodedata.normalize("NFC", word).lower() for word in words}

    @cached_property
    def _token(self) -> regex.Pattern[str]:
        conventions = self._conventions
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
        return regex.compile("|".join(kinds), regex.VERSION1)


def _is_plain(run: str) -> bool:
    return run.isalpha() and (run.isascii() or not _BREAKS_LETTERS.search(run))


def spans_of(tokens: Sequence[str], codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of a text's tokens."""
    spans = align(code_points(" ".join(tokens)), codes, len(tokens))
    return spans[0], spans[1]
