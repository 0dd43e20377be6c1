"""Subjects: what a document is about, such as the person of a biography or the patient of a record.

A subject is related to entities in sentences that do not name it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from patternner.document import Document
from patternner.layers.frames import Mentions
from patternner.text.batch import Batch

LATEST, FIRST = WAYS = ("latest", "first")
"""Which entity of a type is the subject: the last one before a sentence, or the document's first.
Until there has been one, the first is also the latest."""
FEWEST, SHARE = 5, 1 / 3
"""A subject must account for this many instances of some relation, and for this share of them."""

Subjects = Mapping[str, str]
"""For each type that can be a subject, one of WAYS."""


def subject_of(mentions: Mentions, sentence: np.ndarray, name: str, way: str) -> np.ndarray:
    """For each mention, its subject of the type `name` if that is in another sentence, or else -1.
    `sentence` has a rising number for each mention."""
    if name not in mentions.types:
        return np.full(len(sentence), -1)
    document = mentions.document
    of_type = np.flatnonzero(mentions.spans.state == mentions.types.index(name))
    place = np.searchsorted(document[of_type], document)
    if way == LATEST:
        place = np.maximum(place, np.searchsorted(sentence[of_type], sentence) - 1)
    subject = of_type.take(place, mode="clip")
    return np.where((document[subject] == document) & (sentence[subject] != sentence), subject, -1)


def learn_subjects(documents: Sequence[Document], batch: Batch) -> dict[str, str]:
    """Choose greedily: the type that reaches most relations across sentences, then the one that
    reaches most of the rest, and so on while one reaches enough."""
    if not any(document.relations for document in documents):
        return {}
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
    relations, head, tail = map(np.array, zip(*rows, strict=True))
    totals, reached = Counter(relations.tolist()), {}
    for name in mentions.types:
        for way in WAYS:
            subject = subject_of(mentions, sentence, name, way)
            reached[name, way] = (subject[tail] == head) | (subject[head] == tail)
    subjects, remaining = dict[str, str](), np.ones(len(rows), np.bool_)

    def is_worthwhile(option: tuple[str, str]) -> bool:
        counts = Counter(relations[reached[option] & remaining].tolist())
        is_often = (count >= max(FEWEST, SHARE * totals[name]) for name, count in counts.items())
        return option[0] not in subjects and any(is_often)

    while options := list(filter(is_worthwhile, reached)):
        name, way = max(options, key=lambda option: np.count_nonzero(reached[option] & remaining))
        subjects[name] = way
        remaining &= ~reached[name, way]
    return subjects
