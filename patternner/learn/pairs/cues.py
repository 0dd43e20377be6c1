"""The candidate cues for relations.

Each speaks of a pair's whole frame, so it says where its words stand from the two entities, and
skips what lies between.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from patternner.arrays.automaton import SKIP_STEP
from patternner.arrays.ragged import ints, ranges
from patternner.kernels.engine import ANY, NO_STEP
from patternner.learn.cues.candidates import Cues, pad_steps
from patternner.learn.pairs.pair_set import PairSet

# What cues may test of an entity, of a word anywhere in the frame, and of a word by the pair.
OF_ENTITY = (
    *("spelling", "first spelling", "word", "shape", "tag", "suffix 2", "suffix 3", "prefix 4"),
    *(f"{prefix}class {size}" for prefix in ("", "word.", "first ") for size in range(4)),
    *(f"{guess} {place}" for guess in ("hint", "maybe", "likely") for place in range(4)),
)
OF_WORD = ("spelling", "word", "tag", "other", "class 0", "class 2", "class 3", "word.class 2")
OF_NEIGHBOUR = ("spelling", "word", "tag", "other", "class 2")
CONJUNCTIONS = (
    *(f"anchor&{name}" for name in OF_ENTITY),
    *("typed anchor&distance", "typed anchor&between", "anchor&name"),
)
LONGEST_CUE = 7
_LONGEST_BETWEEN = 5
_MISSING = np.iinfo(np.int32).min


def pair_cues(corpus: PairSet) -> Cues:
    rows = [_frequent(columns) for columns in _shapes(corpus)]
    steps = np.unique(np.concatenate(rows), axis=0)
    return Cues.of(steps, (steps != NO_STEP).sum(axis=1), corpus)


def _shapes(corpus: PairSet) -> Iterator[Sequence[np.ndarray | int]]:
    """The shapes of cue, each with a column for each step and a row for each place it occurs."""
    at, skip = partial(_steps, corpus), SKIP_STEP
    edges, (first, second) = corpus.items.edges, corpus.anchors

    def zone(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positions from each start to its end, with the two entities of their pair."""
        lengths = np.maximum(end - start, 0)
        return ranges(start, lengths), np.repeat(first, lengths), np.repeat(second, lengths)

    yield [ints(corpus.lone_tests)]
    yield from _subject_shapes(corpus)
    # A subject's name says which document this is, and nothing of the relation.
    named = np.where(corpus.apart, 0, first)
    for name in _present(corpus, (f"anchor&{name}" for name in OF_ENTITY)):
        yield [at(name, np.append(named, second))]
        yield at(name, named), skip, at("anchor", second)
        yield at("anchor", first), skip, at(name, second)
    for name in _present(corpus, ("anchor&class 0", "anchor&class 1", "anchor&word.class 0")):
        yield at(name, named), skip, at(name, second)
    for name in ("typed anchor&distance", "typed anchor&between"):
        yield at("typed anchor", first), skip, at(name, second)
    yield at("anchor", first), skip, at("anchor&name", second)
    for anchor in corpus.anchor_attributes:
        left, right = at(anchor, first), at(anchor, second)
        yield left, skip, right
        for name in _present(corpus, OF_WORD):
            place, one, two = zone(first + 1, second)
            yield at(anchor, one), skip, at(name, place), skip, at(anchor, two)
        for name in _present(corpus, ("spelling", "class 2", "word")):
            place, one, two = zone(edges[:-1] + 1, first)
            yield at(name, place), skip, at(anchor, one), skip, at(anchor, two)
            place, one, two = zone(second + 1, edges[1:])
            yield at(anchor, one), skip, at(anchor, two), skip, at(name, place)
        for name in _present(corpus, OF_NEIGHBOUR):
            yield at(name, first - 1), left, skip, right
            yield left, at(name, first + 1), skip, right
            yield left, skip, at(name, second - 1), right
            yield left, skip, right, at(name, second + 1)
        for name in _present(corpus, ("spelling", "tag")):
            place, one, two = zone(first + 1, second - 1)
            yield at(anchor, one), skip, at(name, place), at(name, place + 1), skip, at(anchor, two)
            yield at(name, first - 2), at(name, first - 1), left, skip, right
            yield left, at(name, first + 1), at(name, first + 2), skip, right
            yield left, skip, at(name, second - 2), at(name, second - 1), right
            for count in range(_LONGEST_BETWEEN + 1):
                start = first[second - first == count + 1]
                words = (at(name, start + 1 + i) for i in range(count))
                yield at(anchor, start), *words, at(anchor, start + count + 1)


def _subject_shapes(corpus: PairSet) -> Iterator[Sequence[np.ndarray | int]]:
    """A subject stands in another sentence, so the other entity's surroundings get finer cues."""
    at, skip = partial(_steps, corpus), SKIP_STEP
    first, second = (anchor[corpus.apart] for anchor in corpus.anchors)
    left, right = at("anchor", first), at("anchor", second)
    for name in _present(corpus, ("spelling", "word", "tag", "class 0", "class 2")):
        for gap in (1, 2, 3):
            yield left, skip, at(name, second - gap - 1), *[ANY] * gap, right
        yield left, skip, right, ANY, at(name, second + 2)
    for name in _present(corpus, ("spelling", "tag")):
        yield left, skip, right, at(name, second + 1), at(name, second + 2)
    between = second - first - 1
    for name in _present(
        corpus, ("anchor&shape", "anchor&class 0", "anchor&likely 0", "anchor&tag")
    ):
        yield at("spelling", second - 1), at(name, second)
        yield at(name, second), at("spelling", second + 1)
    for name in _present(corpus, ("anchor&shape", "anchor&class 0")):
        yield at("spelling", ranges(first + 1, between)), skip, at(name, second.repeat(between))


def _frequent(columns: Sequence[np.ndarray | int]) -> np.ndarray:
    """The distinct rows of one shape that occur often enough."""
    rows = np.stack(np.broadcast_arrays(*columns), axis=1)
    rows = rows[(rows != _MISSING).all(axis=1)]
    factors = np.random.default_rng(0).integers(1 << 62, size=rows.shape[1]) | 1
    _, firsts, counts = np.unique(rows @ factors, return_index=True, return_counts=True)
    # One word beside the two entities may have been seen once. A phrase would then quote a record.
    is_phrase = sum(isinstance(column, np.ndarray) for column in columns) > 3
    return pad_steps(rows[firsts[counts > is_phrase]], LONGEST_CUE)


def _steps(corpus: PairSet, attribute: str, positions: np.ndarray) -> np.ndarray:
    """Steps that test an attribute at some positions; _MISSING where it has no item."""
    items = corpus.attributes[attribute].take(positions, mode="clip")
    return np.where(items >= 0, items, _MISSING)


def _present(corpus: PairSet, names: Iterable[str]) -> list[str]:
    """Those of some attributes that the corpus has."""
    return [name for name in names if name in corpus.attributes]
