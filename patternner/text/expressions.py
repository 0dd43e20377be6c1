"""Regular expressions on single words, with a bound on their time."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from math import inf, prod
from typing import Generic, TypeVar

from patternner.errors import PatternnerError
from patternner.lazy import regex
from patternner.text.memo import Memo

T = TypeVar("T")

# A hundred times what a sound regular expression needs.
_SECONDS, _SECONDS_PER_WORD = 2.0, 1e-4
_SHORT_WORD, _PREFIX = 32, 2
LONGEST_TESTED = 2_000
"""In characters. Even a sound expression may take quadratic time, so a longer word matches none."""
_MOST_WAYS = 1_200_000
_PIECES = re.compile(
    r"(?P<one>\\[pP]\{\w+\}|\\[\WbBdDsSwW]|\[\^?(?:\\.|[^][\\])+\]|[^\\[(){|*+?])"
    r"|(?P<repeat>(?:[*+?]|\{(?P<least>\d\d?)(?:,(?P<most>\d\d?))?\})[?+]?)"
    r"|\(\?i\)|(?P<open>\((?:\?:|(?![?*])))|(?P<close>\))|(?P<option>\|)|(?P<unknown>.)",
    re.DOTALL,
)
# All that may look at more than the characters which it takes, and so at a word's next ones.
_LOOKS_AROUND = re.compile(r"\(\?(?!:|i\))|\(\*|\\[^dDsSwWpP\W]|\$|[*+?}]\+|(?<![pP])\{[^\d,]|<")


class Expression:
    """A user's regular expression, which raises an error rather than run for long."""

    def __init__(self, source: str) -> None:
        self.source, self._matches = source, regex.compile(source).fullmatch
        self._seconds, self._looks_around = _SECONDS, bool(_LOOKS_AROUND.search(source))
        # Watching the clock costs ten times as much as a match, so a short word may be spared it.
        self.match_short = self._matches if ways_through(source) <= _MOST_WAYS else self.match

    def may_start_with(self, prefix: str) -> bool:
        return self._looks_around or self._matches(prefix, partial=True) is not None

    def match(self, word: str) -> object:
        """Match all of a word. Matches share a budget of time, to which each word adds a little."""
        allowed, start = min(self._seconds + _SECONDS_PER_WORD, _SECONDS), time.thread_time()
        try:
            found = self._matches(word, timeout=max(allowed, 0))
        except TimeoutError:
            self._seconds = _SECONDS
            raise PatternnerError(
                f"the regular expression /{self.source}/ takes far too long on some word. "
                "Rewrite it without a repeat inside a repeat."
            ) from None
        self._seconds = allowed - (time.thread_time() - start)
        return found


class Expressions(Generic[T]):
    """Several expressions. A word is tried only against those that its first characters fit."""

    def __init__(self, values: Mapping[str, T]) -> None:
        """`values` has what each source stands for."""
        everything = [(Expression(source), value) for source, value in values.items()]
        self._candidates = Memo(self._narrowed, {"": everything})

    def matching(self, word: str) -> list[T]:
        """The values of those that match all of a word."""
        candidates = self._candidates[word[:_PREFIX]] if 0 < len(word) <= LONGEST_TESTED else []
        if len(word) > _SHORT_WORD:
            return [value for expression, value in candidates if expression.match(word)]
        return [value for expression, value in candidates if expression.match_short(word)]

    def _narrowed(self, prefix: str) -> list[tuple[Expression, T]]:
        return [pair for pair in self._candidates[prefix[:-1]] if pair[0].may_start_with(prefix)]


def ways_through(source: str) -> float:
    """A bound on the ways in which a valid expression can be tried on a short word. It is infinite
    for any but the common syntax."""
    groups = [[[1.0]]]  # for each open group and each of its options, the ways through each part
    for piece in _PIECES.finditer(source):
        parts = groups[-1][-1]
        match piece.lastgroup:
            case "one":
                parts.append(1.0)
            case "repeat":
                least = int(piece["least"] or piece[0][0] == "+")
                most = int(piece["most"] or piece["least"] or 0)
                most = {"?": 1, "*": _SHORT_WORD, "+": _SHORT_WORD}.get(piece[0][0], most)
                parts[-1] = sum(prod([parts[-1]] * count) for count in range(least, most + 1))
            case "open":
                groups.append([[1.0]])
            case "close":
                options = groups.pop()
                groups[-1][-1].append(sum(map(prod, options)))
            case "option":
                groups[-1].append([1.0])
            case "unknown":
                return inf
    return sum(map(prod, groups[0]))
