"""Traditional Chinese characters as simplified ones, in which all text and rules are compared.

OpenCC converts one character at a time. A character then has the same spelling in a rule and in
any text, and offsets stay as they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

# 乾 is simplified in "dry" but not in names. The signs are those of Taiwan and Hong Kong.
_EXCEPTIONS = str.maketrans("乾「」『』‧・", "乾“”‘'··")
_NO_RANGE_END = re.compile(r"(?<!-)[^\0-\x7f](?!-)")


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class _Simplifications(dict[int, int]):
    """For `str.translate`. It asks OpenCC about each character when that is first met."""

    def __missing__(self, code: int) -> int:
        self[code] = code
        if chr(code).isalpha() and code >= 0x3400:
            # Some rare characters have a simplified form that only the standards know.
            converted = _converter().convert(chr(code))
            if len(converted) == 1 and "\u4e00" <= converted <= "\u9fff":
                self[code] = self[ord(converted)]
        return self[code]


_SIMPLIFICATIONS = _Simplifications(_EXCEPTIONS)


def simplify(text: str) -> str:
    return text.translate(_SIMPLIFICATIONS)


def compared_form(text: str, language: str) -> str:
    return simplify(text) if language == "zh" else text


def by_compared_form(values: Iterable[str]) -> dict[str, list[str]]:
    """The values that Chinese rules test, under the spelling in which each is compared. The ends
    of a regular expression's range stay."""
    groups = defaultdict[str, list[str]](list)
    for value in values:
        simple = value
        if simplify(value) != value:
            simple = _NO_RANGE_END.sub(lambda character: simplify(character[0]), value)
        groups[simple].append(value)
    return groups
