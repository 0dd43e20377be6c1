"""Inconsistencies: places where a corpus annotates some words otherwise than it usually does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from patternner.document import Document, Entity, outermost, overlap_test

# In scripts written without blanks, any character may start a name.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_PIECE = regex.compile(rf"[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*|\S")

Words = tuple[str, ...]


class Inconsistency(NamedTuple):
    document: Document
    entity: Entity
    """Its type is empty if the words are not annotated here."""
    usual: str
    times: int
    out_of: int
    """The words have their usual type that many times, out of so many mentions."""


def inconsistencies(documents: Sequence[Document]) -> list[Inconsistency]:
    """Words that have one type in most places and another, or none, here. The surest first."""
    places = defaultdict[Words, list[tuple[Document, Entity]]](list)
    for document in documents:
        for entity in outermost(document.entities):
            if words := tuple(_PIECE.findall(document.text[entity.start : entity.end])):
                places[words].append((document, entity))
    repeated = defaultdict[str, list[Words]](list)
    for words in sorted(places, key=len, reverse=True):
        if len(places[words]) > 1:
            repeated[words[0]].append(words)
    for document in documents:
        for words, entity in _unannotated_mentions(document, repeated):
            places[words].append((document, entity))
    found = []
    for mentions in places.values():
        ((usual, times),) = Counter(entity.type for _, entity in mentions).most_common(1)
        if usual and 2 * times > len(mentions):
            found += [
                Inconsistency(document, entity, usual, times, len(mentions))
                for document, entity in mentions
                if entity.type != usual and usual not in document.unannotated_types
            ]
    return sorted(found, key=lambda doubt: -doubt.times / doubt.out_of)


def _unannotated_mentions(
    document: Document, by_first: dict[str, list[Words]]
) -> Iterator[tuple[Words, Entity]]:
    """Where a document has some of the names, which are listed by first word, with no entity."""
    pieces = list(_PIECE.finditer(document.text))
    words = tuple(piece[0] for piece in pieces)
    is_taken = overlap_test([*document.entities, *document.unannotated_passages])
    for first, word in enumerate(words):
        for wanted in by_first.get(word, ()):
            if words[first : first + len(wanted)] == wanted:
                start, end = pieces[first].start(), pieces[first + len(wanted) - 1].end()
                if not is_taken(start, end):
                    yield wanted, Entity(start, end, "")
                    break
