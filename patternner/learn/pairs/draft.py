"""Learn the short book of relations: search, add the best rules, weigh, and drop the idle."""

from collections.abc import Iterator

import numpy as np

from patternner.kernels.ragged import ints
from patternner.kernels.rule_search import PENALTY
from patternner.learn import stepwise
from patternner.learn.firings import OVERLAP
from patternner.learn.matches import Matched
from patternner.learn.pairs.cues import PairSet
from patternner.learn.pairs.likelihood import PairLikelihood, Votes
from patternner.learn.pairs.search import PairProposal, PairSearch
from patternner.learn.pairs.token_tests import PairTests
from patternner.learn.paper.search import Thresholds
from patternner.learn.reviewed import Reviewed
from patternner.learn.spans.grow import DECIMALS
from patternner.rules.rule import Mark, Rule

# All of these were chosen on dev splits.
LEAST_GAIN = 6.0
"""What a rule must gain to be added: twice the fall in loss."""
FIRST_RULES, GROWTH, POOL = 30, 0.5, 300
"""A round adds so many rules or this share, whichever is more, from at least so many proposals."""
LAST_ROUNDS = 2
"""Those that only exchange rules, once the book is full or has stopped growing."""
SHARPNESS = 1.5
"""About how much larger than a book's the weights are while they are fitted."""


class PairSelection:
    """Its weights are those of the rules that verdicts keep, the intercept's, and then those of
    the mined rules."""

    def __init__(
        self, corpus: PairSet, tests: PairTests, thresholds: Thresholds, reviewed: Reviewed
    ) -> None:
        self._tests, self._likelihood = tests, PairLikelihood(corpus)
        self.search = PairSearch(corpus, tests, thresholds)
        self._columns, self._everywhere = corpus.columns, ints(np.arange(len(corpus.relation)))
        self._kept, self._barred = reviewed.kept(), list(map(self._reviewed, reviewed.matched))
        self._given = list(map(self._reviewed, self._kept.matched))
        self._weights = SHARPNESS * self._kept.weights()
        is_free = self._kept.refitted()[:, None]
        self._limits = np.where(is_free, (-np.inf, np.inf), self._weights[:, None])
        self._has_intercept = 0 not in reviewed.intercepts()
        if self._has_intercept:  # where no rule speaks there must be no relation
            self._given.append(Votes(0, self._everywhere))
            self._weights = np.append(self._weights, 1.0)
            self._limits = np.vstack([self._limits, (0.5, np.inf)])
        self._rules: list[PairProposal] = []
        self._worth = np.zeros(len(self._given))

    def select(self, most: int) -> list[Matched]:
        """At most so many mined rules, the most useful first; then those that verdicts keep."""
        room, left = most - self._has_intercept, LAST_ROUNDS
        self._weigh(10)
        while left and room > 0:
            size = len(self._rules)
            count = min(max(FIRST_RULES, int(GROWTH * size)), room - size + max(room // 4, 5))
            self._grow(count)
            self._drop(room)
            left -= len(self._rules) == room or len(self._rules) <= size + count // 4
        self._weigh(60)
        while self._drop(max(room, 0)):
            self._weigh(60)
        return list(self._weighted())

    def _grow(self, count: int) -> None:
        book, known = self._book(), {proposal.rule for proposal in self._rules}
        error, variance = self._likelihood.errors(book, self._weights)
        proposals = [p for p in self.search.proposals(error, variance) if p.rule not in known]
        proposals = proposals[: POOL + 3 * count]
        gradient, hessian = self._slopes([*book, *map(self._votes, proposals)], error)
        ease = np.array([sign * self.search.ease(rule.steps) for rule, sign in proposals])

        def accepts(number: int) -> bool:
            votes = self._votes(plain := self.search.plainest(proposals[number]))
            if is_new := not any(_are_twins(votes, other) for other in (*self._barred, *book)):
                self._rules.append(plain)
                book.append(votes)
            return is_new

        costs = np.full(len(proposals), LEAST_GAIN)
        added = stepwise.forward(gradient, hessian, ease, costs, count, accepts)
        self._weights = np.append(self._weights, np.zeros(len(added)))
        self._weigh(15)

    def _drop(self, most: int) -> int:
        """Down to `most`, and any rule that is not worth its line. Returns how many went."""
        book, first = self._book(), len(self._given)
        hessian = self._slopes(book, self._likelihood.errors(book, self._weights)[0])[1]
        ease = np.array(
            [*[np.inf] * first, *(self.search.ease(rule.steps) for rule, _ in self._rules)]
        )
        ease[first:] *= self._weights[first:] * [sign for _, sign in self._rules] > 0.05
        costs = np.full(len(book), 0.5 * LEAST_GAIN)
        is_kept, weights, worth = stepwise.backward(
            self._weights, hessian, ease, costs, first + most
        )
        self._rules = [p for p, kept in zip(self._rules, is_kept[first:], strict=True) if kept]
        self._weights, self._worth = weights[is_kept].clip(*self._bounds().T), worth[is_kept]
        return len(book) - len(self._weights)

    def _slopes(self, rules: list[Votes], error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gradient, hessian = self._likelihood.slopes(rules, error)
        gradient[: len(self._weights)] -= PENALTY * self._weights
        # A weight that may not move can make up for no other.
        fixed = np.flatnonzero(~self._kept.refitted())
        gradient[fixed] = hessian[fixed] = hessian[:, fixed] = 0
        hessian[fixed, fixed] = PENALTY
        return gradient, hessian

    def _weigh(self, steps: int) -> None:
        self._weights = self._likelihood.fitted(self._book(), self._weights, self._bounds(), steps)

    def _bounds(self) -> np.ndarray:
        """A rule keeps its sign."""
        return np.vstack([self._limits, *(sorted((0, sign * np.inf)) for _, sign in self._rules)])

    def _book(self) -> list[Votes]:
        return [*self._given, *map(self._votes, self._rules)]

    def _votes(self, proposal: PairProposal) -> Votes:
        return Votes(proposal.rule.column, self.search.matcher.pairs(proposal.rule.steps))

    def _reviewed(self, matched: Matched) -> Votes:
        """A rule for a relation that the corpus lacks has none."""
        rule, gaps = matched
        columns = self._columns.known(rule.marks[0].marker)
        pairs = ints(gaps[:, 0] - 1) if rule.steps else self._everywhere
        return Votes(columns[0], pairs) if columns else Votes(0, ints([]))

    def _weighted(self) -> Iterator[Matched]:
        book, first, least = self._book(), len(self._given), 10.0**-DECIMALS
        weights = self._weights * self._likelihood.calibration(book, self._weights)
        weights, kept = weights.round(DECIMALS), self._kept
        if self._has_intercept:
            intercept = Rule((), (Mark(0, self._columns.markers[0]),), float(weights[first - 1]))
            yield Matched(intercept, self._everywhere[:, None] + 1)
        # What a rule is worth to the book, but more for one that speaks often.
        supports = [self.search.counts(rule)[0] + 1 for rule, _ in self._rules]
        for number in np.argsort(-self._worth[first:] * np.sqrt(supports), kind="stable").tolist():
            rule, sign = self._rules[number]
            weight = sign * max(abs(float(weights[first + number])), least)
            gaps = book[first + number].pairs[:, None] + 1
            yield Matched(self._tests.written(rule)._replace(weight=weight), gaps)
        rules = kept.reweighed(weights[: len(kept.verdicts)], least)
        yield from map(Matched, rules, (gaps for _, gaps in kept.matched))


def _are_twins(one: Votes, other: Votes) -> bool:
    sizes = len(one.pairs), len(other.pairs)
    if one.column != other.column or min(sizes) < OVERLAP * max(*sizes, 1):
        return False
    shared = len(np.intersect1d(one.pairs, other.pairs, assume_unique=True))
    return shared >= OVERLAP * (sum(sizes) - shared)
