"""Detect the language of a text, and notice a text that is not in the language of a book."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.text.dictionary import dictionary, has_dictionary, known_shares
from patternner.text.function_words import FUNCTION_WORDS, NAMES, PARTICLES

_CANDIDATES, _RARER_CANDIDATES = ("en", "fr", "pt"), ("de", "es", "nl")
"""Dictionaries are slow to open, so of the rarer ones only the likeliest is tried."""
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,4})*")
_HAN, _KANA = "[\u4e00-\u9fff]", "[\u3040-\u30ff]"  # slow to compile, and seldom needed
_DOCUMENTS, _CHARACTERS = 50, 20_000
_CHECKED_CHARACTERS = 2_000
_FEWEST_WORDS, _FEWEST_LETTERS = 4, 20
"""The distinct function words of another language, or the letters, that show a mismatch."""
_WORD, _LATIN = re.compile(r"[^\W\d_]+"), re.compile("[A-Za-zÀ-ɏ]")
_ANY_FUNCTION_WORD = frozenset[str]().union(*FUNCTION_WORDS.values())
# Older editions have these in xml:lang, though it asks for the shortest code.
_THREE_LETTERS = {
    **{"eng": "en", "fra": "fr", "fre": "fr", "deu": "de", "ger": "de", "spa": "es", "por": "pt"},
    **{"ita": "it", "nld": "nl", "dut": "nl", "lat": "la", "rus": "ru", "zho": "zh", "chi": "zh"},
}


def language_code(given: str) -> str:
    """`fr-FR` and `FR` are `fr`."""
    if not (code := _CODE.fullmatch(given.strip().lower())):
        raise PatternnerError(
            f"{given!r} is not a language code. Use one such as en, fr, pt or zh."
        )
    return code[1]


def detect_language(documents: Iterable[Document]) -> str:
    """The language that the documents declare, or else the one that their text shows."""
    first = list(islice(documents, _DOCUMENTS))
    if declared := _declared(first):
        return declared
    sample = _sample(first, _CHARACTERS)
    letters, kana = sum(map(str.isalpha, sample)), len(re.findall(_KANA, sample))
    if 5 * kana > letters:
        return "ja"
    if 3 * len(re.findall(_HAN, sample)) > letters and not kana:
        return "zh"
    likeliest = _by_function_words(Counter(_WORD.findall(sample.lower())))
    codes = (*_CANDIDATES, likeliest) if likeliest in _RARER_CANDIDATES else _CANDIDATES
    shares = known_shares(sample, codes)
    (second, _), (share, best) = sorted((shares.get(code, 0), code) for code in codes)[-2:]
    if share < 0.7 or share - second < 0.1:
        raise PatternnerError(
            "the text's language is unclear. Name it, such as --lang en or --lang de."
        )
    return best


def language_mismatch(documents: Iterable[Document], language: str) -> str | None:
    """What to say if the first of some documents are plainly not in the language."""
    seeming = _other_language(_sample(documents, _CHECKED_CHARACTERS), language)
    return seeming and (
        f"it seems to be in {seeming}, but is read as {NAMES.get(language, language)}, so little "
        "will be right. Check --lang and --model."
    )


def _other_language(sample: str, language: str) -> str | None:
    """The name of the language that a sample seems to be in, if that is plainly another."""
    if not sample.isascii() and language in FUNCTION_WORDS and language != "ru":
        letters = sum(map(str.isalpha, sample))
        if letters >= _FEWEST_LETTERS and 5 * len(_LATIN.findall(sample)) < letters:
            return "another script"
    # Only words in lower case count, and no particle, so that names say nothing.
    words = _WORD.findall(sample.lower() if sample.isupper() else sample)
    if not (counts := Counter(filter(_ANY_FUNCTION_WORD.__contains__, words))):
        return None
    if language in FUNCTION_WORDS:
        native = counts.keys() & FUNCTION_WORDS[language]
    elif language in ("zh", "ja"):
        native, counts[""] = {""}, len(re.findall(_HAN, sample)) // 2
    elif has_dictionary(language):
        native = set(filter(dictionary(language), counts))
    else:
        return None

    def count(function_words: Iterable[str]) -> int:
        return sum(map(counts.__getitem__, function_words))

    likeliest = _by_function_words(counts)
    foreign = FUNCTION_WORDS[likeliest] & counts.keys() - native - PARTICLES
    least = max(len(words) / 12, 4 * count(native - FUNCTION_WORDS[likeliest]))
    return NAMES[likeliest] if len(foreign) >= _FEWEST_WORDS and count(foreign) >= least else None


def _by_function_words(counts: Counter[str]) -> str:
    return max(
        FUNCTION_WORDS,
        key=lambda code: sum(counts[word] for word in FUNCTION_WORDS[code] & counts.keys()),
    )


def language_warning(documents: Iterable[Document], language: str) -> str | None:
    mismatch = language_mismatch(documents, language)
    return mismatch and f"this text is in another language than the book's: {mismatch}"


def _declared(documents: Sequence[Document]) -> str | None:
    """The language that the documents declare for most of the text. A TEI file may give only that
    of its header, so the text must not speak against it."""
    sizes = Counter[str]()
    for document in documents:
        sizes[re.split("[-_]", document.language.strip().lower())[0]] += len(document.text)
    code = max(sizes, key=sizes.__getitem__, default="")
    code = _THREE_LETTERS.get(code, code)
    is_language = _CODE.fullmatch(code) and code not in ("und", "mul", "zxx", "mis")
    return code if is_language and not language_mismatch(documents, code) else None


def _sample(documents: Iterable[Document], size: int) -> str:
    texts = []
    for document in islice(documents, _DOCUMENTS):
        texts.append(document.text[:size])
        if (size := size - len(texts[-1]) - 1) <= 0:
            break
    return "\n".join(texts)
