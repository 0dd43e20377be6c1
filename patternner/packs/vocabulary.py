"""The words that get a vector: a language's most frequent ones, as its texts spell them."""

from itertools import islice, product

import simplemma
import wordfreq

from patternner.errors import PatternnerError

_LISTED_AS = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
_DOTTED_I = ("az", "tr")


def common_words(language: str, count: int) -> list[str]:
    """At most `count` forms, the most frequent first, each in lower case and capitalised."""
    # Asked for a language that it lacks, wordfreq gives a neighbour's words: Spanish for Basque.
    listed, available = _LISTED_AS.get(language, language), wordfreq.available_languages()
    if listed not in available:
        raise PatternnerError(
            f"wordfreq has no words of the language {language!r}. With --words 0 the pack is built "
            f"without vectors. It has {', '.join(sorted([*available, *_LISTED_AS]))}."
        )
    words = [w for w in wordfreq.top_n_list(listed, count) if any(map(str.isalpha, w))]
    if language in ("zh", "ja"):  # characters are tokens too
        words += [character for word in words for character in word if not character.isascii()]
    forms: dict[str, None] = {}
    for word in words:
        for spelling in _spellings(word, language):
            forms[spelling] = forms[_capitalised(spelling, language)] = None
        if len(forms) >= count:
            break
    return list(islice(forms, count))


def _spellings(word: str, language: str) -> list[str]:
    """wordfreq folds case, which turns ß into ss and a final ς into σ."""
    if word.endswith("σ"):
        return [word[:-1] + "ς"]
    if language != "de" or "ss" not in word:
        return [word]
    first, *rest = word.split("ss")
    spellings = (
        first + "".join(map(str.__add__, letters, rest))
        for letters in product(("ß", "ss"), repeat=len(rest))
    )
    return [s for s in spellings if s == word or simplemma.is_known(s, language)]


def _capitalised(word: str, language: str) -> str:
    if language == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    if language in _DOTTED_I and word.startswith("i"):
        return "İ" + word[1:]
    return word.capitalize()
