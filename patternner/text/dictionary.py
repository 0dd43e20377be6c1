"""Dictionaries and lemmas, from simplemma.

It is imported only for a new word's lemma, since many texts and books never need it.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from patternner.files.cache import fetch_or_make, installed_version, key
from patternner.kernels.engine import StringMap, fold, has_letter
from patternner.text.german import GERMAN, is_common_noun

# The lemmatiser's time grows faster than a word's length, and no dictionary has longer words.
LONGEST_WORD = 48


def has_dictionary(language: str) -> bool:
    return len(_entries(language)) > 0


@cache
def _entries(language: str) -> Any:
    """simplemma's own form of a dictionary is slow to unpack, and to look words up in."""
    version = installed_version("simplemma") or ""
    return fetch_or_make(f"lemmas-{language}-{key([version])}", partial(_unpacked, language))


def _unpacked(language: str) -> StringMap:
    from simplemma.strategies import DefaultDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    is_known = language in SUPPORTED_LANGUAGES
    return StringMap.of(DefaultDictionaryFactory().get_dictionary(language) if is_known else {})


class _CachedDictionaries:
    """What simplemma calls a dictionary factory."""

    get_dictionary = staticmethod(_entries)


def dictionary(language: str) -> Callable[[str], str | None]:
    """Gives a word's lemma only if the dictionary has the word in just that case."""
    return _entries(language).get


def dictionary_status(language: str) -> Callable[[str], str]:
    """Tells of a word in lower case whether the dictionary has it as a `common` word, only as a
    `name`, or not at all (`unknown`). An unknown word with no letter case has no status."""
    look_up = dictionary(language)

    def status(lower: str) -> str:
        if (lemma := look_up(lower)) and lemma.islower():
            return "common"
        if lemma := lemma or look_up(lower.capitalize()):
            return "common" if language == GERMAN and is_common_noun(lemma, look_up) else "name"
        return "unknown" if lower.islower() else ""

    return status


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """Lemmas are in lower case. Without a dictionary, a word is its own lemma. Numbers and
    punctuation have none: rules quote their form."""
    look_up = _strategy().get_lemma  # its Lemmatizer adds only checks, at half as much again
    longest = LONGEST_WORD if has_dictionary(language) else 0

    def lemma(form: str) -> str:
        if not has_letter(form):
            return ""
        return fold((len(form) <= longest and look_up(form, language)) or form)

    return lemma


def known_shares(text: str, languages: tuple[str, ...]) -> dict[str, float]:
    """For each language, the share of a text's commonest words that its dictionary knows."""
    from simplemma import LanguageDetector

    detector = LanguageDetector(languages, lemmatization_strategy=_strategy())
    return detector.proportion_in_each_language(text)


def _strategy() -> Any:
    from simplemma.strategies import DefaultStrategy

    return DefaultStrategy(dictionary_factory=_CachedDictionaries())
