"""Entities for writers of tags, which must nest."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from patternner.document import Entity, nesting_levels
from patternner.formats.notes import Remark, describe


def writable_levels(entities: Sequence[Entity], remark: Remark) -> list[list[Entity]]:
    """The entities by depth. Those that fit no level are reported."""
    levels = nesting_levels(entities)
    if sum(map(len, levels)) < len(entities):
        for entity in (Counter(entities) - Counter(chain.from_iterable(levels))).elements():
            remark("loss", "crossing or repeated entity not written", describe(entity))
    return levels
