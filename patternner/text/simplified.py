"""Chinese is compared in simplified characters, whichever the text and the rules are written in.

OpenCC converts one character at a time. A character then has the same spelling in a rule and in
any text, and offsets stay as they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

COMPARED_KINDS = ("form", "lower", "lemma", "prefix", "suffix", "regex", "word")
"""The kinds of item that quote characters."""

# 乾 is simplified in "dry" but not in names. The signs are those of Taiwan and Hong Kong.
_EXCEPTIONS = str.maketrans("乾「」『』‧・", "乾“”‘'··")
_NO_RANGE_END = re.compile(r"(?<!-)[^\0-\x7f](?!-)")


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class _Characters(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = code
        if chr(code).isalpha() and code >= 0x3400:
            # Some rare characters have a simplified form that only the standards know.
            converted = _converter().convert(chr(code))
            if len(converted) == 1 and "\u4e00" <= converted <= "\u9fff":
                self[code] = self[ord(converted)]
        return self[code]


_CHARACTERS = _Characters(_EXCEPTIONS)


def simplify(text: str) -> str:
    return text.translate(_CHARACTERS)


def compared_form(text: str, language: str) -> str:
    return simplify(text) if language == "zh" else text


def by_compared(values: Iterable[str], language: str) -> dict[str, list[str]]:
    """The values that rules test, under the spelling in which each is compared. The ends of a
    regular expression's range stay."""
    groups = defaultdict[str, list[str]](list)
    for value in values:
        is_same = language != "zh" or simplify(value) == value
        groups[value if is_same else _NO_RANGE_END.sub(_simplified_match, value)].append(value)
    return groups


def _simplified_match(found: re.Match[str]) -> str:
    return simplify(found[0])
