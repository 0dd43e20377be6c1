"""The word lists of relations: typical heads and tails, and the words that stand between them."""

from collections.abc import Sequence, Set

import numpy as np

from patternner.arrays.ragged import ints, ranges
from patternner.arrays.spans import Spans
from patternner.layers.gold import LayerGold
from patternner.layers.relations.pairs import are_apart
from patternner.learn.lists.roles import (
    NO_ROLE,
    ROLES,
    Counts,
    Cut,
    LearnedList,
    list_labels,
    named_for_unit,
)
from patternner.learn.lists.words import Blend, CorpusWords, Shares, WordListLearner
from patternner.text.vectors import Vectors

IN_HEAD, IN_TAIL, HEAD_FIRST, TAIL_FIRST = PAIR_ROLES = range(len(ROLES), len(ROLES) + 4)

# All of these were chosen on dev splits.
_OF_ENDS = (
    (0.12, "maybe_", "can be"),
    (0.3, "often_", "is often"),
    (0.5, "likely_", "is usually"),
    (0.75, "surely_", "is nearly always"),
)
_OF_LINKS = (
    (0.12, "may_state_", "can stand"),
    (0.3, "often_states_", "often stands"),
    (0.6, "states_", "usually stands"),
)
CUTS = (
    *(
        Cut(role, share, f"{name}{end}_of_{{}}", f"{verb} in the {end} of {{}}")
        for role, end in ((IN_HEAD, "head"), (IN_TAIL, "tail"))
        for share, name, verb in _OF_ENDS
    ),
    *(
        Cut(role, share, f"{name}{{}}{suffix}", f"{verb} between {order} of {{}}")
        for role, suffix, order in (
            (HEAD_FIRST, "", "the head and the tail"),
            (TAIL_FIRST, "_backwards", "the tail and the head"),
        )
        for share, name, verb in _OF_LINKS
    ),
)
RELATED = 0.5
"""The share of its places in heads and tails from which a word is a `related_word`."""
NEAR = 10
"""A word counts as between a pair if it is within so many tokens of both entities."""
IN_A_PAIR, BETWEEN_A_PAIR = Blend(3.0, 2.0), Blend(4.0, 3.0)


class PairListLearner(WordListLearner):
    def __init__(
        self,
        tokens: CorpusWords,
        gold: LayerGold,
        unit: str,
        vectors: Vectors | None,
        shipped: Sequence[Set[str]],
        *,
        names: bool,
    ) -> None:
        ends, links = _pair_counts(gold, len(tokens.at))
        types = gold.levels[0].columns.types
        self._blends = (ends, IN_A_PAIR), (links, BETWEEN_A_PAIR)
        related = ints(np.flatnonzero(np.any(ends.states, axis=0)))
        spans = Spans(related, related + 1, np.ones_like(related))
        super().__init__(tokens, spans, _lists_for(types, unit), vectors, shipped, names=names)

    def _estimates(self, spans: Spans, design: np.ndarray) -> list[Shares]:
        return [self._estimate(counts, blend, design) for counts, blend in self._blends]

    def _members(self, shares: np.ndarray) -> np.ndarray:
        by_role = np.split(shares, len(PAIR_ROLES), axis=1)
        related = (by_role[0] + by_role[1]).sum(axis=1, keepdims=True) >= RELATED
        cut = [by_role[PAIR_ROLES.index(role)] >= share for role, share, *_ in CUTS]
        return np.hstack([*cut, related, ~related])


def _lists_for(types: Sequence[str], unit: str) -> list[LearnedList]:
    lists = [
        LearnedList(name.format(label), meaning.format(type), role, type, unit)
        for role, _, name, meaning in CUTS
        for type, label in zip(types, list_labels(types, "entity"), strict=True)
    ]
    lists += [
        LearnedList("related_word", "is usually in a head or a tail", NO_ROLE, "", unit, True),
        LearnedList("unrelated_word", "is usually in no head or tail", NO_ROLE, "", unit, True),
    ]
    return named_for_unit(lists)


def _pair_counts(gold: LayerGold, size: int) -> tuple[Counts, Counts]:
    """The counts at `size` positions for IN_HEAD and IN_TAIL, and then for HEAD_FIRST and
    TAIL_FIRST. A word of several related pairs counts for the closest."""
    _, frames, (level,) = gold
    anchor, relation = frames.labels["anchor"].column, level.states(frames.size + 1)[1:]
    first, second = np.flatnonzero(anchor >= 0).reshape(-1, 2).T
    order = np.argsort(first - second, kind="stable")
    first, second, relation = first[order], second[order], relation[order]
    is_backwards = anchor[first] > 0

    def paint(start: np.ndarray, end: np.ndarray, state: np.ndarray) -> np.ndarray:
        states, lengths = np.zeros(size, np.int32), np.maximum(end - start, 0) * (state > 0)
        states[ranges(start, lengths)] = np.repeat(state, lengths)
        return states

    def counts(*roles: tuple[np.ndarray, np.ndarray, np.ndarray]) -> Counts:
        places = [paint(start, end, np.ones_like(start)) for start, end, _ in roles]
        return Counts(np.any(places, axis=0), [paint(*role) for role in roles])

    start, end = frames.first, frames.source + 1
    head, tail = np.where(is_backwards, second, first), np.where(is_backwards, first, second)
    ends = counts((start[head], end[head], relation), (start[tail], end[tail], relation))
    # A subject stands in another sentence, so only the other entity is near.
    left = np.maximum(first + 1, second - NEAR)
    right = np.where(are_apart(frames)[order], second, np.minimum(second, first + 1 + NEAR))
    between = start[left], np.where(left < right, start[right], 0)
    links = counts((*between, relation * ~is_backwards), (*between, relation * is_backwards))
    return ends, links._replace(places=links.places & ~ends.places)
