"""Token tags such as B-PER, in any of the usual schemes."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

UNTYPED = "entity"
"""The type given to tags that are only B or I."""

_PREFIXED = re.compile(r"([BIESLUM])-(.+)|([BIbi])[-_](.+)|([eslum])-(.+)")
_SUFFIXED = re.compile(r"(.+)-([BIES])")


class Tag(NamedTuple):
    """A token's place in an entity, and the entity's type."""

    place: str
    """B, I, E, S, L, U or M; O outside an entity; empty for a type alone."""
    type: str


OUTSIDE = Tag("O", "")


@lru_cache(maxsize=4096)
def parse_tag(cell: str) -> Tag:
    cell = cell.strip()
    if cell in ("O", "o"):
        return OUTSIDE
    if cell in ("B", "I", "E", "S", "M"):
        return Tag(cell, UNTYPED)
    if match := _PREFIXED.fullmatch(cell):
        place, name = filter(None, match.groups())
        return Tag(place.upper(), name)
    if match := _SUFFIXED.fullmatch(cell):
        return Tag(match[2], match[1])
    return Tag("", cell)


def spans(
    tags: Iterable[tuple[int, Tag]], breaks: Container[int] = ()
) -> Iterator[tuple[int, int, str]]:
    """The first token, last token and type of each entity.

    `tags` are those other than O, with their token's index; `breaks` are the tokens that open a
    sentence. One reading serves every scheme, since none gives a letter a conflicting sense.
    """
    first, last, previous = -1, -1, OUTSIDE
    for index, tag in tags:
        if (
            index != last + 1
            or tag.type != previous.type
            or tag.place in ("B", "S", "U")
            or previous.place in ("E", "L", "S", "U")
            or index in breaks
        ):
            if first >= 0:
                yield first, last, previous.type
            first = index
        last, previous = index, tag
    if first >= 0:
        yield first, last, previous.type


def name_scheme(places: set[str], opened_with_b: int, opened_with_i: int) -> str:
    """The name of a file's scheme, from the places it uses and how its entities open."""
    if places & {"L", "U"}:
        return "BILOU"
    if "M" in places:
        return "BMES"
    if "S" in places or {"B", "E"} <= places:
        return "BIOES"
    if "E" in places:
        return "IOE"
    if "B" in places:
        return "IOB1" if opened_with_i > opened_with_b else "IOB2"
    return "IO"
