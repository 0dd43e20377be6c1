"""Finding a file's annotations again in a document that has passed through a book."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from patternner.document import Entity

Key = TypeVar("Key", bound=Hashable)


def matched(originals: Mapping[Key, Hashable], present: Sequence[Hashable]) -> list[Key | None]:
    """For each that is present, the key of an equal original. No key is given twice."""
    keys = defaultdict[Hashable, deque[Key]](deque)
    for key, original in originals.items():
        keys[original].append(key)
    return [left.popleft() if (left := keys.get(one)) else None for one in present]


def matched_entities(
    originals: Mapping[Key, Entity], entities: Sequence[Entity]
) -> list[Key | None]:
    """An entity whose type was renamed is still the same entity. A finding, which has a score,
    does not pass for a person's entity that was dropped from its place."""
    same = matched({key: one[:3] for key, one in originals.items()}, [e[:3] for e in entities])
    taken = set(same)
    places = {key: _place(one) for key, one in originals.items() if key not in taken}
    rest = [_place(e) if key is None else None for key, e in zip(same, entities, strict=True)]
    renamed = matched(places, rest)
    return [other if one is None else one for one, other in zip(same, renamed, strict=True)]


def _place(entity: Entity) -> tuple[int, int, bool]:
    return entity.start, entity.end, entity.score is None
