"""Lemmas, from simplemma."""

from collections.abc import Callable, Mapping
from functools import cache

import simplemma
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from patternner.files.cache import fetch_or_make, key
from patternner.files.serialisation import LazyTable
from patternner.text.spelling import fold, has_letter

# The lemmatiser's time grows faster than a word's length, and no dictionary has longer words.
LONGEST_WORD = 48


@cache
def _entries(language: str) -> Mapping[str, str]:
    """simplemma's own form of a dictionary is slow to unpack, and to look words up in."""
    if language not in SUPPORTED_LANGUAGES:
        return {}
    name = f"lemmas-{language}-{key([simplemma.__version__])}"
    return fetch_or_make(
        name, lambda: LazyTable.of(DefaultDictionaryFactory().get_dictionary(language))
    )


class _Dictionaries:
    get_dictionary = staticmethod(_entries)


STRATEGY = DefaultStrategy(dictionary_factory=_Dictionaries())


def has_dictionary(language: str) -> bool:
    return language in SUPPORTED_LANGUAGES


def dictionary(language: str) -> Callable[[str], str | None]:
    """Gives a word's lemma only if the dictionary has the word in just that case."""
    return _entries(language).get


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """Lemmas are in lower case. Without a dictionary, a word is its own lemma. Numbers and
    punctuation have none: rules quote their form."""
    look_up = simplemma.Lemmatizer(0, lemmatization_strategy=STRATEGY).lemmatize
    longest = LONGEST_WORD if language in SUPPORTED_LANGUAGES else 0

    def lemma(form: str) -> str:
        if not has_letter(form):
            return ""
        return fold(look_up(form, language) if len(form) <= longest else form)

    return lemma
