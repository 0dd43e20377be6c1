"""What a document is about: the person of a biography, the patient of a record. The subject is
related to entities in sentences that do not name it."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from patternner.document import Document
from patternner.layers.frames import Mentions
from patternner.text.batch import Batch

LATEST, FIRST = WAYS = ("latest", "first")
"""Which entity of a type is the subject: the last one before a sentence, or the document's first.
Until there has been one, the first is also the latest."""
# A subject must account for this many instances of some relation, and for this share of them.
FEWEST, SHARE = 5, 1 / 3

Subjects = Mapping[str, str]
"""For each type that can be a subject, one of WAYS."""


def subject_of(mentions: Mentions, sentence: np.ndarray, name: str, way: str) -> np.ndarray:
    """For each mention, its subject of a type, if that is in another sentence; else -1.
    `sentence` has a rising number for each mention."""
    if name not in mentions.types:
        return np.full(len(sentence), -1)
    own, document = (
        np.flatnonzero(mentions.spans.state == mentions.types.index(name)),
        mentions.document,
    )
    place = np.searchsorted(document[own], document)
    if way == LATEST:
        place = np.maximum(place, np.searchsorted(sentence[own], sentence) - 1)
    subject = own.take(place, mode="clip")
    return np.where((document[subject] == document) & (sentence[subject] != sentence), subject, -1)


def learn_subjects(documents: Sequence[Document], batch: Batch) -> dict[str, str]:
    """The type that reaches most relations across sentences, then the one that reaches most of
    the rest, and so on while they are often related so."""
    mentions = Mentions.of(batch, [document.entities for document in documents])
    sentence = np.searchsorted(batch.edges, mentions.spans.start)
    numbers = {key: number for number, key in enumerate(mentions.keys())}
    rows = [
        (name, numbers[number, head], numbers[number, tail])
        for number, document in enumerate(documents)
        for name, head, tail, *_ in document.relations
        if (number, head) in numbers and (number, tail) in numbers
    ]
    if not rows:
        return {}
    names, head, tail = map(np.array, zip(*rows, strict=True))
    totals, reach = Counter(names.tolist()), {}
    for name in mentions.types:
        for way in WAYS:
            subject = subject_of(mentions, sentence, name, way)
            reach[name, way] = (subject[tail] == head) | (subject[head] == tail)
    subjects, left = dict[str, str](), np.ones(len(rows), np.bool_)

    def is_often(reached: np.ndarray) -> bool:
        counts = Counter(names[reached & left].tolist())
        return any(count >= max(FEWEST, SHARE * totals[own]) for own, count in counts.items())

    while options := [own for own in reach if own[0] not in subjects and is_often(reach[own])]:
        name, way = max(options, key=lambda own: np.count_nonzero(reach[own] & left))
        subjects[name], left = way, left & ~reach[name, way]
    return subjects
