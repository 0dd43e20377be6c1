"""The word lists of relations: typical heads and tails, and the words that stand between them."""

from collections.abc import Sequence, Set

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.ragged import ints
from patternner.learn.lists.roles import NO_ROLE, ROLES, Counts, Cut, LearnedList, list_labels
from patternner.learn.lists.words import Blend, CorpusWords, Shares, WordListLearner
from patternner.text.learned_lists import CHARACTERS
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
IN_A_PAIR, BETWEEN_A_PAIR = Blend(3.0, 2.0), Blend(4.0, 3.0)


class PairListLearner(WordListLearner):
    def __init__(
        self,
        tokens: CorpusWords,
        ends: Counts,
        links: Counts,
        types: Sequence[str],
        unit: str,
        vectors: Vectors | None,
        shipped: Sequence[Set[str]],
        *,
        names: bool,
    ) -> None:
        """`ends` count the first two PAIR_ROLES, and `links` the others."""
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
    return [each._replace(name=each.name + "_character" * (unit == CHARACTERS)) for each in lists]
