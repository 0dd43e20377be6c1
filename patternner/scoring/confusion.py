"""The confusion matrix of markers: which was predicted where the gold text has which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

from patternner.document import Entity

NO_MARKER = "none"


def confusion_matrix(
    gold: Iterable[set[Entity]], predicted: Iterable[set[Entity]], types: Iterable[str]
) -> dict[str, dict[str, int]]:
    """Counts by gold marker, then by predicted marker. Each side has a set for each document."""
    counts = Counter(chain.from_iterable(map(_marker_pairs, gold, predicted)))
    markers = [NO_MARKER, *(marker for name in types for marker in (f"<{name}>", f"</{name}>"))]
    matrix = {row: {column: counts[row, column] for column in markers} for row in markers}
    del matrix[NO_MARKER][NO_MARKER]
    return matrix


def _marker_pairs(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Iterator[tuple[str, str]]:
    """Yield (gold marker, predicted marker) for every marker of either side in one text."""
    gold_markers, predicted_markers = _markers(gold), _markers(predicted)
    for place in gold_markers.keys() | predicted_markers.keys():
        wanted, found = gold_markers[place], predicted_markers[place]
        if wanted != found and wanted and found:
            # Nested entities can put several markers at one place; equal ones pair first.
            shared = Counter(wanted) & Counter(found)
            wanted, found = _shared_first(wanted, shared), _shared_first(found, shared)
        yield from zip_longest(wanted, found, fillvalue=NO_MARKER)


def _markers(entities: Iterable[Entity]) -> defaultdict[tuple[int, str], list[str]]:
    markers = defaultdict(list)
    for entity in entities:
        markers[entity.start, "opens"].append(f"<{entity.type}>")
        markers[entity.end, "closes"].append(f"</{entity.type}>")
    return markers


def _shared_first(markers: list[str], shared: Counter[str]) -> list[str]:
    return sorted(shared.elements()) + sorted((Counter(markers) - shared).elements())
