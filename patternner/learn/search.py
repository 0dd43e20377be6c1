"""The beam search for rules, as far as it is the same for spans and for pairs.

It starts from rules that test nothing, and adds one test at a time to those that match where the
book errs most. `spans/search.py` and `pairs/search.py` say how a rule is counted and narrowed.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from patternner.kernels.mining import DAMP, IDLE, PENALTY
from patternner.learn.thresholds import Thresholds

CandidateT = TypeVar("CandidateT", bound=Hashable)
"""A rule as the search holds it: with numbers for its tests, and no weight."""
ErrorsT = TypeVar("ErrorsT")
"""Where the book errs, and by how much."""

EASE = 0.75
"""A factor on a rule's gain for each thing that makes it harder to read."""
LEAST_PROMISE = 0.2


class Proposal(NamedTuple, Generic[CandidateT]):
    """A candidate with its counts, as a rule (`sign` 1) or as an exception (-1)."""

    candidate: CandidateT
    sign: int
    support: int
    occurrences: int


def gain(error: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """What a rule would gain by itself, given the sums over its matches: twice the fall in loss
    from one Newton step on its weight, damped so that the step stays short."""
    return error * error / (variance + PENALTY + DAMP * np.abs(error))


class BeamSearch(ABC, Generic[CandidateT, ErrorsT]):
    """Finds and filters the candidates of one section, round after round."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._random = np.random.default_rng(0)
        self.sound: set[CandidateT] = set()
        """All the candidates that ever passed the filter."""

    def propose(self, errors: ErrorsT) -> list[Proposal[CandidateT]]:
        """The rules and exceptions that would mend some errors, the most promising first."""
        ranked = sorted(self._explore(errors), key=itemgetter(0), reverse=True)
        return [proposal for _, proposal in ranked]

    def keep_sound(self, proposals: Iterable[Proposal[CandidateT]]) -> list[Proposal[CandidateT]]:
        sound = list(filter(self.is_sound, proposals))
        self.sound.update(proposal.candidate for proposal in sound)
        return sound

    def is_sound(self, proposal: Proposal[CandidateT]) -> bool:
        """Whether it meets the thresholds, and would make sense to a reader."""
        admit = self._thresholds.admit if proposal.sign > 0 else self._thresholds.admit_exception
        return admit(proposal.support, proposal.occurrences) and self._is_sensible(proposal)

    def simplify(self, proposal: Proposal[CandidateT]) -> Proposal[CandidateT] | None:
        """The proposal without any test that nearly all its matches pass anyway, and counted on
        the whole corpus. None if it is not sound there."""
        candidates = [proposal.candidate, *self._without_one_test(proposal.candidate)]
        proposal, *shorter_ones = self.count(candidates, proposal.sign)
        for shorter in shorter_ones:
            lowest, highest = IDLE * shorter.occurrences, shorter.occurrences / IDLE
            if lowest < proposal.occurrences < highest and self.is_sound(shorter):
                return self.simplify(shorter)
        return proposal if self.is_sound(proposal) else None

    def _beam(self, hope: np.ndarray, width: int) -> np.ndarray:
        """The numbers of the `width` candidates with the most `hope`, the best first. Noise keeps
        a round from searching just where the last one did."""
        noise = np.exp(self._random.normal(0, 0.5, len(hope)))
        return np.argsort(-hope * noise, kind="stable")[:width]

    @abstractmethod
    def count(self, candidates: Sequence[CandidateT], sign: int) -> list[Proposal[CandidateT]]:
        """The candidates with their counts in the whole corpus."""

    @abstractmethod
    def ease(self, candidate: CandidateT) -> float:
        """A factor on the gain of a rule, which is lower the harder the rule is to read."""

    @abstractmethod
    def _explore(self, errors: ErrorsT) -> Iterator[tuple[float, Proposal[CandidateT]]]:
        """Run the beam. Yields each candidate whose promise, which is its gain times its ease, is
        above LEAST_PROMISE, after that promise."""

    @abstractmethod
    def _is_sensible(self, proposal: Proposal[CandidateT]) -> bool:
        """Whether each of its tests may stand where it does."""

    @abstractmethod
    def _without_one_test(self, candidate: CandidateT) -> Iterator[CandidateT]:
        """Each way to leave out one test."""
