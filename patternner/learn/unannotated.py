"""Stretches of a corpus that nobody annotated, such as its unfinished files: notice and mark them.

Left as they are, their names would be learned as "no entity". A stretch is one if it is long, has
no entity, and has names that the rest of the corpus nearly always tags.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from statistics import mean, median
from typing import NamedTuple

from patternner.document import Document, Span, overlap_test
from patternner.names.spelling import exact_places

SHORTEST, TIMES_USUAL = 1_000, 30
"""A long stretch has so many characters, and so many times the median between two entities."""
TAGGED = 0.8
"""The share of its places outside long stretches in which a telling name is tagged."""
FEWEST_NAMES, OF_EXPECTED = 3, 0.05
"""A stretch has so many telling names, and they are this share of the entities that it should."""
_NAMES, _PLACES = 1_000, 30
"""How many of the commonest names are looked up, and how many places of each."""


class Piece(NamedTuple):
    document: int
    start: int
    end: int


Stretch = list[Piece]
"""It goes on from one document to the next, since a document may be as short as a sentence."""


def without_unannotated_stretches(documents: Sequence[Document]) -> list[Document]:
    """Such documents are left out, and such parts of the others are marked. A warning says so."""
    if not (stretches := unannotated_stretches(documents)):
        return list(documents)
    warnings.warn(
        f"{describe(stretches, documents)} It is left out. If it has no entities, give "
        "--all-mentions.",
        stacklevel=3,
    )
    return [
        new
        for old, new in zip(documents, marked(documents, stretches), strict=True)
        if old.entities or new.unannotated_passages == old.unannotated_passages
    ]


def marked(documents: Sequence[Document], stretches: Sequence[Stretch]) -> list[Document]:
    marks = _by_document(stretches)
    return [
        replace(document, unannotated_passages=(*document.unannotated_passages, *marks[number]))
        for number, document in enumerate(documents)
    ]


def describe(stretches: Sequence[Stretch], documents: Sequence[Document]) -> str:
    share = sum(map(_length, stretches)) / sum(len(document.text) for document in documents)
    number, start, end = max(max(stretches, key=_length), key=lambda p: p.end - p.start)
    document = documents[number]
    where = f"characters {start:,} to {end:,}" if document.entities else "all"
    return (
        f"{max(share, 0.01):.0%} of this corpus seems never to have been annotated, such as "
        f"{where} of document {document.id or number + 1}: names that are tagged elsewhere have "
        "no tags there."
    )


def unannotated_stretches(documents: Sequence[Document]) -> list[Stretch]:
    """A corpus of relations or events is not judged: it may tag only what takes part in them."""
    if any(document.relations or document.events for document in documents):
        return []
    stretches = list(_between_entities(documents))
    least = max(SHORTEST, TIMES_USUAL * median(map(_length, stretches)))
    if not (long := [stretch for stretch in stretches if _length(stretch) >= least]):
        return []
    names = Counter(d.text[e.start : e.end] for d in documents for e in d.entities)
    commonest = [name for name, _ in names.most_common(_NAMES)]
    is_telling = _telling_test(documents, long)
    annotated = sum(len(document.text) for document in documents) - sum(map(_length, long))
    entities_a_character = names.total() / max(annotated, 1)

    def is_unannotated(stretch: Stretch) -> bool:
        text = "\n".join(documents[number].text[start:end] for number, start, end in stretch)
        found = Counter(name for name in commonest for _ in exact_places(text, name))
        counts = [count for name, count in found.items() if is_telling(name)]
        least = OF_EXPECTED * entities_a_character * len(text)
        return len(counts) >= FEWEST_NAMES and sum(counts) >= least

    return list(filter(is_unannotated, long))


def _between_entities(documents: Sequence[Document]) -> Iterator[Stretch]:
    """What is marked as unannotated is in none."""
    stretch = Stretch()
    for number, document in enumerate(documents):
        if document.unannotated_types:
            continue
        at = 0
        spans = [*(Span(e.start, e.end) for e in document.entities), *document.unannotated_passages]
        for start, end in sorted(spans):
            if start >= at:
                yield [*stretch, Piece(number, at, start)]
            stretch, at = [], max(at, end)
        stretch.append(Piece(number, at, len(document.text)))
    yield stretch


def _telling_test(documents: Sequence[Document], long: Sequence[Stretch]) -> Callable[[str], bool]:
    marks, pieces, entities, origin = _by_document(long), list[str](), list[Span](), 0
    for number, document in enumerate(documents):
        at = 0
        for start, end in sorted([*marks[number], *document.unannotated_passages]):
            pieces += document.text[at:start], "\n" * (end - max(start, at))
            at = max(at, end)
        pieces += document.text[at:], "\n"
        entities += (Span(origin + own.start, origin + own.end) for own in document.entities)
        origin += len(document.text) + 1
    annotated, is_tagged = "".join(pieces), overlap_test(entities)

    @cache
    def is_telling(name: str) -> bool:
        places = islice(exact_places(annotated, name), _PLACES)
        return mean([is_tagged(*place) for place in places] or [0]) >= TAGGED

    return is_telling


def _by_document(stretches: Sequence[Stretch]) -> defaultdict[int, list[Span]]:
    spans = defaultdict[int, list[Span]](list)
    for stretch in stretches:
        for number, start, end in stretch:
            if start < end:
                spans[number].append(Span(start, end))
    return spans


def _length(stretch: Stretch) -> int:
    return sum(end - start for _, start, end in stretch)
