"""Matching a document's annotation with that of the file it was read from.

A writer that edits the original file must know which annotations are still there, and which are
new.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from patternner.document import Entity

Key = TypeVar("Key", bound=Hashable)


def match_originals(
    originals: Mapping[Key, Hashable], present: Sequence[Hashable]
) -> list[Key | None]:
    """For each item that is present, the key of an equal original. No key is given twice."""
    keys = defaultdict[Hashable, deque[Key]](deque)
    for key, original in originals.items():
        keys[original].append(key)
    return [left.popleft() if (left := keys.get(item)) else None for item in present]


def match_entities(originals: Mapping[Key, Entity], entities: Sequence[Entity]) -> list[Key | None]:
    """An entity whose type was renamed is still the same entity. A finding, which has a score,
    does not pass for a person's entity that was dropped from its place."""
    typed = {key: entity[:3] for key, entity in originals.items()}
    keys = match_originals(typed, [entity[:3] for entity in entities])
    taken = set(keys)
    places = {key: _place(entity) for key, entity in originals.items() if key not in taken}
    unmatched = [index for index, key in enumerate(keys) if key is None]
    renamed = match_originals(places, [_place(entities[index]) for index in unmatched])
    for index, key in zip(unmatched, renamed, strict=True):
        keys[index] = key
    return keys


def _place(entity: Entity) -> tuple[int, int, bool]:
    return entity.start, entity.end, entity.score is None
