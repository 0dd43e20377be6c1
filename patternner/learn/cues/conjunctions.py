"""Tests that join two attributes of one token, such as `side:before&~drug`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from patternner.arrays.automaton import Clauses, derive, deriver
from patternner.arrays.ragged import from_rows, group, ints
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import Both

T = TypeVar("T", bound=TrainingSet)

FEWEST = 2
"""How often a conjunction must occur."""


def add_conjunctions(corpus: T, names: Iterable[str], fewest: int = FEWEST) -> T:
    """The corpus with an attribute for each name such as `side&tag`, if it has both parts. One may
    be an earlier conjunction."""
    vocabulary, attributes = corpus.vocabulary, dict(corpus.attributes)
    parts: dict[int, tuple[int, ...]] = {}
    for name in names:
        left, _, right = name.rpartition("&")
        if left not in attributes or right not in attributes:
            continue
        both = np.flatnonzero((attributes[left] >= 0) & (attributes[right] >= 0))
        keys, which, counts = np.unique(
            attributes[left][both].astype(np.int64) << 32 | attributes[right][both],
            return_inverse=True,
            return_counts=True,
        )
        kept = counts >= fewest
        joined = [
            (*parts.get(key >> 32, (key >> 32,)), key & 0xFFFFFFFF) for key in keys[kept].tolist()
        ]
        tests = [Both(tuple(vocabulary.items[item] for item in items)) for items in joined]
        numbers = np.full(len(keys), -1, np.int32)
        numbers[kept] = vocabulary.numbers("condition", tests)
        parts |= zip(numbers[kept].tolist(), joined, strict=True)
        attributes[name] = np.full(len(attributes[left]), -1, np.int32)
        attributes[name][both] = numbers[which]
    if not parts:
        return corpus
    # They are derived from the items, as when annotating: a token may have more of one kind than
    # its attribute shows.
    literals = from_rows(list(parts.values()))
    rarest = literals.values[literals.offsets[1:] - 1]
    by_trigger = group(rarest, np.arange(len(rarest)), len(vocabulary))
    clauses = Clauses(by_trigger, literals, ints(list(parts)))
    items = derive(corpus.items, deriver(clauses, clauses.result, len(vocabulary)))
    return replace(corpus, items=items, attributes=attributes)
