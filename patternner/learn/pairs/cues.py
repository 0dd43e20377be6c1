"""The pairs that relations are learned from, and the candidate cues. Each speaks of a pair's whole
frame, so it says where its words stand from the two entities, and skips what lies between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patternner.kernels.automaton import NO_STEP, SKIP_STEP
from patternner.kernels.items import ANY
from patternner.kernels.links import by_sentence
from patternner.kernels.match import Firings
from patternner.kernels.ragged import ints, ranges
from patternner.learn.cues.candidates import Cues, pad_steps
from patternner.learn.training_set import TrainingSet
from patternner.rules.layers import HEAD
from patternner.text.kinds import ELSEWHERE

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


@dataclass(frozen=True)
class PairSet(TrainingSet):
    """Its items are those of the pairs' frames, and its gaps the pairs."""

    lone_tests: Sequence[int] = ()
    """Items that speak of the whole pair, so that each is a cue by itself."""

    @cached_property
    def edges(self) -> np.ndarray:
        return ints(np.arange(len(self.items.edges)))

    def at_gaps(self, firings: Firings, slot_count: int) -> Firings:
        return by_sentence(firings, self.items.edges, slot_count)

    @cached_property
    def anchors(self) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the position of the entity that comes first, and of the second."""
        first, second = np.flatnonzero(self.attributes["anchor"] >= 0).reshape(-1, 2).T
        return first, second

    @cached_property
    def relation(self) -> np.ndarray:
        """For each pair, the column of its relation, or 0."""
        return self.gold[1:-1, 0]

    @cached_property
    def ends(self) -> np.ndarray:
        """(pairs, 2): the items, such as `ARG1:pers`, for the types of the head and the tail."""
        typed = self.attributes["typed anchor"][np.transpose(self.anchors)]
        is_head = self.attributes["anchor"][self.anchors[0]] == self.vocabulary.of_kind(HEAD)[""]
        return np.where(is_head[:, None], typed, typed[:, ::-1])

    @cached_property
    def apart(self) -> np.ndarray:
        """For each pair, whether its first entity is a subject from another sentence."""
        elsewhere = self.vocabulary.of_kind(ELSEWHERE.kind).get(ELSEWHERE.value)
        return self.attributes["distance"][self.anchors[0]] == elsewhere

    @cached_property
    def anchor_attributes(self) -> tuple[str, ...]:
        """Rules name the entities' types only if the corpus relates more than one pair of them."""
        typed = np.unique(self.attributes["typed anchor"][np.append(*self.anchors)])
        return ("anchor", "typed anchor")[: 1 + (len(typed) > 2)]

    def at(self, attribute: str, positions: np.ndarray) -> np.ndarray:
        """Steps that test a attribute; _MISSING where it has no item."""
        items = self.attributes[attribute].take(positions, mode="clip")
        return np.where(items >= 0, items, _MISSING)


def link_cues(corpus: PairSet) -> Cues:
    rows = [_frequent(columns) for columns in _templates(corpus)]
    steps = np.unique(np.concatenate(rows), axis=0)
    return Cues.counted(steps, (steps != NO_STEP).sum(axis=1), corpus)


def _templates(corpus: PairSet) -> Iterator[Sequence[np.ndarray | int]]:
    """Each is a column for each step, with a row for each place where it occurs."""
    at, (first, second), skip = corpus.at, corpus.anchors, SKIP_STEP
    edges, has = corpus.items.edges, corpus.attributes.keys().__contains__

    def zone(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positions from each start to its end, with the two entities of their pair."""
        lengths = np.maximum(end - start, 0)
        return ranges(start, lengths), np.repeat(first, lengths), np.repeat(second, lengths)

    yield [ints(corpus.lone_tests)]
    yield from _subject_templates(corpus)
    # A subject's name says which document this is, and nothing of the relation.
    named = np.where(corpus.apart, 0, first)
    for name in filter(has, (f"anchor&{own}" for own in OF_ENTITY)):
        yield [at(name, np.append(named, second))]
        yield at(name, named), skip, at("anchor", second)
        yield at("anchor", first), skip, at(name, second)
    for name in filter(has, ("anchor&class 0", "anchor&class 1", "anchor&word.class 0")):
        yield at(name, named), skip, at(name, second)
    for name in ("typed anchor&distance", "typed anchor&between"):
        yield at("typed anchor", first), skip, at(name, second)
    yield at("anchor", first), skip, at("anchor&name", second)
    for anchor in corpus.anchor_attributes:
        left, right = at(anchor, first), at(anchor, second)
        yield left, skip, right
        for name in filter(has, OF_WORD):
            place, one, two = zone(first + 1, second)
            yield at(anchor, one), skip, at(name, place), skip, at(anchor, two)
        for name in filter(has, ("spelling", "class 2", "word")):
            place, one, two = zone(edges[:-1] + 1, first)
            yield at(name, place), skip, at(anchor, one), skip, at(anchor, two)
            place, one, two = zone(second + 1, edges[1:])
            yield at(anchor, one), skip, at(anchor, two), skip, at(name, place)
        for name in filter(has, OF_NEIGHBOUR):
            yield at(name, first - 1), left, skip, right
            yield left, at(name, first + 1), skip, right
            yield left, skip, at(name, second - 1), right
            yield left, skip, right, at(name, second + 1)
        for name in filter(has, ("spelling", "tag")):
            place, one, two = zone(first + 1, second - 1)
            yield at(anchor, one), skip, at(name, place), at(name, place + 1), skip, at(anchor, two)
            yield at(name, first - 2), at(name, first - 1), left, skip, right
            yield left, at(name, first + 1), at(name, first + 2), skip, right
            yield left, skip, at(name, second - 2), at(name, second - 1), right
            for count in range(_LONGEST_BETWEEN + 1):
                own = first[second - first == count + 1]
                words = (at(name, own + 1 + i) for i in range(count))
                yield at(anchor, own), *words, at(anchor, own + count + 1)


def _subject_templates(corpus: PairSet) -> Iterator[Sequence[np.ndarray | int]]:
    """With a subject, all hangs on the other entity, so its surroundings get finer cues."""
    at, skip, has = corpus.at, SKIP_STEP, corpus.attributes.keys().__contains__
    first, second = (own[corpus.apart] for own in corpus.anchors)
    left, right = at("anchor", first), at("anchor", second)
    for name in filter(has, ("spelling", "word", "tag", "class 0", "class 2")):
        for gap in (1, 2, 3):
            yield left, skip, at(name, second - gap - 1), *[ANY] * gap, right
        yield left, skip, right, ANY, at(name, second + 2)
    for name in filter(has, ("spelling", "tag")):
        yield left, skip, right, at(name, second + 1), at(name, second + 2)
    between = second - first - 1
    for name in filter(has, ("anchor&shape", "anchor&class 0", "anchor&likely 0", "anchor&tag")):
        yield at("spelling", second - 1), at(name, second)
        yield at(name, second), at("spelling", second + 1)
    for name in filter(has, ("anchor&shape", "anchor&class 0")):
        yield at("spelling", ranges(first + 1, between)), skip, at(name, second.repeat(between))


def _frequent(columns: Sequence[np.ndarray | int]) -> np.ndarray:
    rows = np.stack(np.broadcast_arrays(*columns), axis=1)
    rows = rows[(rows != _MISSING).all(axis=1)]
    factors = np.random.default_rng(0).integers(1 << 62, size=rows.shape[1]) | 1
    _, firsts, counts = np.unique(rows @ factors, return_index=True, return_counts=True)
    # One word beside the two entities may have been seen once. A phrase would then quote a record.
    is_phrase = sum(isinstance(column, np.ndarray) for column in columns) > 3
    return pad_steps(rows[firsts[counts > is_phrase]], LONGEST_CUE)
