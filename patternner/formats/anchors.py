"""Anchors, by which a mention is found again after its text was edited or wrapped anew."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

WIDTH = 40
"""The characters of context on each side, blanks apart."""


class Anchor(NamedTuple):
    """Where a mention stands, and the text on each side of it, without blanks."""

    start: int
    before: str
    after: str

    @classmethod
    def at(cls, text: str, start: int, end: int) -> "Anchor":
        return cls.of(start, *context(text, start, end))

    @classmethod
    def of(cls, start: int, before: str, after: str) -> "Anchor":
        return cls(start, "".join(before.split())[-WIDTH:], "".join(after.split())[:WIDTH])


def context(text: str, start: int, end: int) -> tuple[str, str]:
    """The words on each side of a span, enough for an anchor and on one line."""
    reach = 2 * WIDTH
    while True:
        before, after = text[max(start - reach, 0) : start], text[end : end + reach]
        sides = (before, start <= reach), (after, end + reach >= len(text))
        if all(is_all or len("".join(side.split())) >= WIDTH for side, is_all in sides):
            return " ".join(before.split()), " ".join(after.split())
        reach *= 4


def pair_up(
    earlier: Sequence[Anchor], present: Sequence[Anchor], *, by_one_side: Sequence[bool]
) -> dict[int, int]:
    """For the earlier mentions of a name, which of its present ones each is, by index.

    Both sides must agree. Failing that, one will do for a mention that may go `by_one_side`.
    Among equals, the nearest is taken.
    """
    by_sides = defaultdict[tuple[str | None, str | None], set[int]](set)
    for number, anchor in enumerate(present):
        for key in _keys(anchor):
            by_sides[key].add(number)
    pairs: dict[int, int] = {}

    def pair(number: int, options: set[int]) -> None:
        start = earlier[number].start
        pairs[number] = best = min(options, key=lambda i: (abs(present[i].start - start), i))
        for key in _keys(present[best]):
            by_sides[key].discard(best)

    # Those that have not moved come first, which keeps a text of many equal lines linear.
    unmoved = {anchor: number for number, anchor in enumerate(present)}
    for number, anchor in enumerate(earlier):
        if anchor in unmoved:
            pair(number, {unmoved.pop(anchor)})
    for number, (_, before, after) in enumerate(earlier):
        if number not in pairs and (options := by_sides[before, after]):
            pair(number, options)
    for number, (_, before, after) in enumerate(earlier):
        is_open = number not in pairs and by_one_side[number]
        if is_open and (options := by_sides[before, None] | by_sides[None, after]):
            pair(number, options)
    return pairs


def _keys(anchor: Anchor) -> Iterator[tuple[str | None, str | None]]:
    yield anchor.before, anchor.after
    if anchor.before:
        yield anchor.before, None
    if anchor.after:
        yield None, anchor.after
