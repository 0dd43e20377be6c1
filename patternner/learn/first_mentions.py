"""Corpora that tag only a name's first mention, as editors do: notice them, and tag the rest.

Left as they are, the later mentions would be learned as "no entity".
"""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from statistics import mean

from patternner.document import Document, Entity, outermost, overlap_test
from patternner.names.matching import kind_of
from patternner.names.spelling import NameSearch, exact_places, spell_name

FEWEST_NAMES = 8
"""So many names must recur in their documents for a habit to show."""
LATER_TAGGED, FIRST_TAGGED = 0.3, 0.75
"""At most and at least these shares of those names' later and first mentions are tagged."""
_SAMPLE, _PLACES = 1_000, 30
"""How many names are looked up, since every corpus is checked, and how many places of each."""


def with_later_mentions(
    documents: Sequence[Document], language: str, wanted: bool | None
) -> list[Document]:
    """The documents with their later mentions tagged, if that is `wanted`. By default it is if
    they lack them, and a warning says so."""
    if not (tags_first_mentions_only(documents) if wanted is None else wanted):
        return list(documents)
    names = [_names([document], language) for document in documents]
    if not _tags_each_document(documents, names):
        shared = _names(documents, language)
        names = [shared | of_document for of_document in names]
    filled = list(map(_tag_names, documents, names))
    if wanted is None:
        added = sum(
            len(new.entities) - len(old.entities)
            for new, old in zip(filled, documents, strict=True)
        )
        warnings.warn(
            f"this corpus seems to tag only the first mention of a name, so {added:,} later "
            "mentions are learned as entities too. If they are none, give --all-mentions.",
            stacklevel=3,
        )
    return filled


def tags_first_mentions_only(documents: Sequence[Document]) -> bool:
    """A corpus of relations or events is not judged: it may tag only what takes part in them."""
    if any(document.relations or document.events for document in documents):
        return False
    names = {
        (number, document.text[entity.start : entity.end]): None
        for number, document in enumerate(documents)
        for entity in document.entities
    }
    chosen = random.Random(0).sample(list(names), min(len(names), _SAMPLE))
    recurring = []
    for number, group in groupby(sorted(chosen), key=itemgetter(0)):
        document = documents[number]
        entities = {entity[:2] for entity in document.entities}
        is_covered = overlap_test([*document.entities, *document.unannotated_passages])
        for _, name in group:
            # Inside a longer name, it shows no habit.
            places = (
                p for p in exact_places(document.text, name) if p in entities or not is_covered(*p)
            )
            if len(tagged := [place in entities for place in islice(places, _PLACES)]) > 1:
                recurring.append(tagged)
    return (
        len(recurring) >= FEWEST_NAMES
        and mean(tagged[0] for tagged in recurring) >= FIRST_TAGGED
        and mean(mean(tagged[1:]) for tagged in recurring) <= LATER_TAGGED
    )


def _names(documents: Sequence[Document], language: str) -> dict[str, str]:
    """Each tagged name with its commonest type, and the ways in which it may come back: with or
    without a capital, as `Madame François`; and for a person, as one word of it."""
    types = defaultdict[str, Counter[str]](Counter)
    for document in documents:
        for entity in outermost(document.entities):
            if name := spell_name(document.text[entity.start : entity.end], language):
                types[name][entity.type] += 1
    tagged = {name: tally.most_common(1)[0][0] for name, tally in types.items()}
    variants = {}
    for name, type in tagged.items():
        first, *rest = name.split(" ")
        if first.islower() or any(word.istitle() for word in rest):
            variants[name[0].swapcase() + name[1:]] = type
        if rest and kind_of(type) == "pers" and rest[-1].istitle() and rest[-1][-1].isalpha():
            variants[rest[-1]] = type
    return variants | tagged


def _tags_each_document(documents: Sequence[Document], names: Sequence[Mapping[str, str]]) -> bool:
    """Whether a name is tagged anew in each document that has it, or once in the whole corpus."""
    holders = Counter(name for of_document in names for name in of_document)
    search = NameSearch(holders)
    mentioned = sum(
        len({name for _, name in search.find(d.text)} - tagged.keys())
        for d, tagged in zip(documents, names, strict=True)
    )
    return holders.total() - len(holders) > mentioned


def _tag_names(document: Document, names: Mapping[str, str]) -> Document:
    """Tag the names wherever nothing is tagged or was refused: the leftmost, then the longest."""
    is_taken = overlap_test([*document.entities, *document.refused])
    places = sorted(
        (start, -end, name) for (start, end), name in NameSearch(names).find(document.text)
    )
    added: list[Entity] = []
    for start, end, name in places:
        if not (is_taken(start, -end) or (added and start < added[-1].end)):
            added.append(Entity(start, -end, names[name]))
    return document.extended(added)
