"""The rules of one section while they are being selected, with their weights.

`mine.learn_section` takes a Selection through its rounds. This is the part that spans and pairs
share; `spans/selection.py` and `pairs/selection.py` add the loss and the plan of the rounds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Generic, NamedTuple

import numpy as np

from patternner.arrays.ragged import Ragged
from patternner.kernels.mining import PENALTY
from patternner.learn import stepwise
from patternner.learn.matches import Matched, Places
from patternner.learn.reviewed import Reviewed
from patternner.learn.search import BeamSearch, CandidateT, ErrorsT, Proposal
from patternner.settings import Progress

USUAL_SIZE = 300
"""How many rules a section has, unless `--max-rules` or held-out text says otherwise."""
POOL = 300
"""How many proposals a round compares, beside three for each rule that it may add."""
LEAST_WEIGHT = 0.05
"""While it is fitted. A rule with less is dropped."""
DECIMALS = 2


class Round(NamedTuple):
    additions: int
    """The most rules that it adds."""
    steps: int
    """The most steps that its fit takes."""
    size: int
    """The most rules that are left after it."""


class Chosen(NamedTuple, Generic[CandidateT]):
    """A mined rule that is in the book for now."""

    proposal: Proposal[CandidateT]
    places: Places


class Selection(ABC, Generic[CandidateT, ErrorsT]):
    """`weights` has those of the rules that verdicts keep first, and those of `rules` last."""

    def __init__(
        self, search: BeamSearch[CandidateT, ErrorsT], reviewed: Reviewed, weights: np.ndarray
    ) -> None:
        self.search, self.reviewed, self.weights = search, reviewed, weights
        self.rules: list[Chosen[CandidateT]] = []
        self.findings: Ragged | None = None
        """If the section reads its text twice, the items that the latest first pass gave."""
        self._barred: list[Places] = []
        """Those of the rules that were reviewed. No mined rule may be a near twin of one."""
        self._hessian = np.empty((0, 0))
        """The latest estimate, for the penalised loss."""
        self._worth = np.empty(0)
        """For each weight, by how much the loss would rise without it."""

    def add_best(
        self, proposals: Sequence[Proposal[CandidateT]], errors: ErrorsT, count: int
    ) -> None:
        """Add up to `count` of the proposals, with no weight yet: in turn, the one that lowers the
        loss most once all the other weights have adjusted."""
        known = {rule.proposal.candidate for rule in self.rules}
        proposals = [new for new in proposals if new.candidate not in known][: POOL + 3 * count]
        gradient, hessian = self._slopes(errors, [new.candidate for new in proposals])
        ease = np.array([new.sign * self.search.ease(new.candidate) for new in proposals])

        def accepts(number: int) -> bool:
            simplest = self.search.simplify(proposals[number])
            return simplest is not None and self._add(simplest.candidate, simplest.sign)

        added = stepwise.forward(gradient, hessian, ease, self._costs(proposals), count, accepts)
        first = len(self.weights)
        used = np.append(np.arange(first), first + np.array(added, int))
        self._hessian = hessian[np.ix_(used, used)]
        self.weights = np.append(self.weights, np.zeros(len(added)))

    def weighted_rules(self) -> list[Matched]:
        """The mined rules, the most useful first, and then those that verdicts keep."""
        weights, least = self._book_weights().round(DECIMALS), 10.0**-DECIMALS
        first = len(weights) - len(self.rules)
        # Of two rules that are worth as much, a reader should first see the more frequent.
        supports = [rule.proposal.support + 1 for rule in self.rules]
        usefulness = self._worth[first:] * np.sqrt(supports)
        rules = []
        for number in np.argsort(-usefulness, kind="stable").tolist():
            chosen = self.rules[number]
            weight = chosen.proposal.sign * max(abs(float(weights[first + number])), least)
            rule, gaps = self._matched(chosen)
            rules.append(Matched(rule._replace(weight=weight), gaps))
        kept = self.reviewed.kept()
        return rules + kept.with_weights(weights[: len(kept.verdicts)], least)

    def _add(self, candidate: CandidateT, sign: int) -> bool:
        """Add a rule, unless it has a near twin in the book or among the reviewed rules."""
        new = self._locate(candidate, sign)
        taken = [*self._barred, *(rule.places for rule in self.rules)]
        is_new = not any(places.is_near_twin(new.places) for places in taken)
        if is_new:
            self.rules.append(new)
        return is_new

    def _drop(self, size: int, costs: np.ndarray | float) -> int:
        """Drop mined rules down to `size`, and any that is not worth its cost, has turned unsound
        or has changed its sign. Returns how many went."""
        first = len(self.weights) - len(self.rules)
        ease = np.full(len(self.weights), np.inf)
        for number, (proposal, _) in enumerate(self.rules, first):
            if not self._is_intercept(proposal.candidate):
                has_weight = self.weights[number] * proposal.sign > LEAST_WEIGHT
                may_stay = has_weight and self.search.is_sound(proposal)
                ease[number] = self.search.ease(proposal.candidate) if may_stay else 0
        costs = np.append(np.zeros(first), np.broadcast_to(costs, len(self.rules)))
        is_kept, weights, worth = stepwise.backward(
            self.weights, self._hessian, ease, costs, first + size
        )
        self.rules = list(compress(self.rules, is_kept[first:]))
        self.weights, self._worth = weights[is_kept], worth[is_kept]
        return len(is_kept) - len(self.weights)

    def _slopes(
        self, errors: ErrorsT, candidates: Sequence[CandidateT] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `_likelihood_slopes`, with the penalty."""
        gradient, hessian = self._likelihood_slopes(errors, candidates)
        gradient[: len(self.weights)] -= PENALTY * self.weights
        # A weight that may not move can make up for no other.
        fixed = np.flatnonzero(~self.reviewed.kept().is_refitted())
        gradient[fixed] = hessian[fixed] = hessian[:, fixed] = 0
        return gradient, hessian + PENALTY * np.eye(len(gradient))

    def _estimate_hessian(self) -> None:
        self._hessian = self._slopes(self.errors())[1]

    def _is_intercept(self, candidate: CandidateT) -> bool:
        """Whether it is one of `rules` that is never dropped."""
        return False

    @abstractmethod
    def rounds(self, progress: Progress) -> Iterator[Round]:
        """Each is planned from how the earlier ones went."""

    @abstractmethod
    def errors(self) -> ErrorsT:
        """Where the rules err, with the weights that they have."""

    @abstractmethod
    def weigh(self, steps: int) -> None:
        """Fit the weights, with one of the functions of `weigh.py`."""

    @abstractmethod
    def drop_weakest(self, size: int) -> None:
        """End a round with at most `size` mined rules, each worth its line."""

    @abstractmethod
    def settle(self) -> None:
        """After the last round, come down to the final size and fit the weights well."""

    @abstractmethod
    def _costs(self, proposals: Sequence[Proposal[CandidateT]]) -> np.ndarray:
        """What each must gain to be added."""

    @abstractmethod
    def _likelihood_slopes(
        self, errors: ErrorsT, candidates: Sequence[CandidateT]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the likelihood and the Hessian of the loss, for the weights that there
        are and then for some candidates."""

    @abstractmethod
    def _locate(self, candidate: CandidateT, sign: int) -> Chosen[CandidateT]:
        """Count a rule in the whole corpus, and find where it adds its weight."""

    @abstractmethod
    def _matched(self, chosen: Chosen[CandidateT]) -> Matched:
        """A mined rule in the rule language, with no weight."""

    @abstractmethod
    def _book_weights(self) -> np.ndarray:
        """The weights, scaled so that scores are good probabilities. That changes no decision."""
