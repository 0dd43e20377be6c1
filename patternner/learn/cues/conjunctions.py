"""Tests that join the items of two rungs, such as `side:before&~drug`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from patternner.kernels.items import Clauses, derive
from patternner.kernels.ragged import from_rows, group, ints
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import Both

T = TypeVar("T", bound=TrainingSet)

FEWEST = 2


def conjoined(corpus: T, names: Iterable[str], fewest: int = FEWEST) -> T:
    """The corpus with a rung for each name such as `side&tag`, if it has both parts. A part may
    be an earlier conjunction."""
    vocabulary, rungs = corpus.vocabulary, dict(corpus.rungs)
    parts: dict[int, tuple[int, ...]] = {}
    for name in names:
        left, _, right = name.rpartition("&")
        if left not in rungs or right not in rungs:
            continue
        both = np.flatnonzero((rungs[left] >= 0) & (rungs[right] >= 0))
        keys, which, counts = np.unique(
            rungs[left][both].astype(np.int64) << 32 | rungs[right][both],
            return_inverse=True,
            return_counts=True,
        )
        kept = counts >= fewest
        joined = [
            (*parts.get(key >> 32, (key >> 32,)), key & 0xFFFFFFFF) for key in keys[kept].tolist()
        ]
        tests = [Both(tuple(map(vocabulary.items.__getitem__, own))) for own in joined]
        numbers = np.full(len(keys), -1, np.int32)
        numbers[kept] = vocabulary.numbers("condition", tests)
        parts |= zip(numbers[kept].tolist(), joined, strict=True)
        rungs[name] = np.full(len(rungs[left]), -1, np.int32)
        rungs[name][both] = numbers[which]
    if not parts:
        return corpus
    # As when annotating, since a token may have items that no rung shows.
    literals = from_rows(list(parts.values()))
    rarest = literals.values[literals.offsets[1:] - 1]
    by_trigger = group(rarest, np.arange(len(rarest)), len(vocabulary))
    items = derive(corpus.items, Clauses(by_trigger, literals, ints(list(parts))))
    return replace(corpus, items=items, rungs=rungs)
