"""Which language a text is in."""

import re
from collections.abc import Iterable
from itertools import islice

import simplemma

from patternner.document import Document
from patternner.errors import PatternnerError

_CANDIDATES = ("en", "fr", "pt")
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,4})*")
_HAN, _KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")
_DOCUMENTS, _CHARACTERS = 50, 20_000


def language_code(given: str) -> str:
    """`fr-FR` and `FR` are `fr`."""
    if not (code := _CODE.fullmatch(given.strip().lower())):
        raise PatternnerError(
            f"{given!r} is not a language code. Use one such as en, fr, pt or zh."
        )
    return code[1]


def detect_language(documents: Iterable[Document]) -> str:
    sample = "\n".join(d.text[:_CHARACTERS] for d in islice(documents, _DOCUMENTS))[:_CHARACTERS]
    letters, kana = sum(map(str.isalpha, sample)), len(_KANA.findall(sample))
    if 5 * kana > letters:
        return "ja"
    if 3 * len(_HAN.findall(sample)) > letters and not kana:
        return "zh"
    shares = dict(simplemma.langdetect(sample, _CANDIDATES, low_memory=True))
    (second, _), (share, best) = sorted((shares.get(code, 0), code) for code in _CANDIDATES)[-2:]
    if share < 0.7 or share - second < 0.1:
        raise PatternnerError(
            "the text's language is unclear. Name it, such as --lang en or --lang de."
        )
    return best
