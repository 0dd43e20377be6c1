"""The tokeniser, against the same rules as one regular expression."""

import unicodedata
from dataclasses import replace
from random import Random

import pytest
import regex

from patternner.text.pack import Pack
from patternner.text.tokens import Tokeniser

# Scripts written without spaces have a token per character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}ʼ]]"
_APOSTROPHE, _HYPHEN = "['’ʼ]", "[-‐‑]"


def _any_of(words):
    spellings = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    spelled = (
        regex.escape(word).replace("'", _APOSTROPHE).replace(r"\-", _HYPHEN)
        for word in sorted(spellings, key=len, reverse=True)
    )
    return f"(?:{'|'.join(spelled) or '(*FAIL)'})"


def expression(conventions):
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


PIECES = [
    *"aAéÉ1290.,;:-‐'’ʼ&/@+_)(股\u0301\u00ad\u200b\0²",
    *["..", "  ", " ", " ", "\n", "1984", "2001", "www.", "http://", "ada@x.org", "e.g.", "J.-P."],
    *["word", "Word", "WORD"] * 2,
]


@pytest.mark.parametrize("split_hyphens", [False, True])
@pytest.mark.parametrize("language", ["en", "fr", "pt", "xx"])
def test_random_text_is_split_as_the_expression_splits_it(language, split_hyphens):
    conventions = replace(Pack.of(language).conventions(), split_hyphens=split_hyphens)
    tokeniser, find = Tokeniser(conventions), expression(conventions).findall
    random, pieces = Random(0), list(PIECES)
    for kind in ("abbreviations", "whole_words", "elisions", "clitics"):
        words = sorted(getattr(conventions, kind))
        pieces += [
            case(word) for word in words[:: len(words) // 5 + 1] for case in (str, str.upper)
        ]
    for _ in range(4_000):
        text = "".join(random.choices(pieces, k=random.randint(1, 8)))
        assert tokeniser.words(text) == [token for run in text.split() for token in find(run)], text
