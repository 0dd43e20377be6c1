"""What the writers of inline tags share: entities that nest, and tags put into a text."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from patternner.document import Entity, nesting_levels
from patternner.formats.notes import Remark, describe_entity


class Insertion(NamedTuple):
    place: int
    order: int
    """The depth for an opening tag and minus that for a closing one, so that they sort to nest."""
    tag: str


def insert_tags(
    text: str, insertions: Iterable[Insertion], escape: Callable[[str], str] = str
) -> str:
    """The text with the tags in it. `escape` is applied to what lies between them."""
    pieces, at = [], 0
    for place, _, tag in sorted(insertions):
        pieces += [escape(text[at:place]), tag]
        at = place
    return "".join(pieces) + escape(text[at:])


def writable_levels(entities: Sequence[Entity], remark: Remark) -> list[list[Entity]]:
    """The entities by depth. Those that fit no level are reported."""
    levels = nesting_levels(entities)
    if sum(map(len, levels)) < len(entities):
        for entity in (Counter(entities) - Counter(chain.from_iterable(levels))).elements():
            remark("loss", "crossing or repeated entity not written", describe_entity(entity))
    return levels
