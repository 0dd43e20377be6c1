"""Selecting the rules for pairs: the book grows in rounds, until it is full or stops growing."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from patternner.arrays.ragged import ints
from patternner.learn.matches import Matched, Places
from patternner.learn.pairs.likelihood import PairErrors, PairLikelihood
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.pairs.search import PairSearch
from patternner.learn.pairs.token_tests import PairRule, PairTests
from patternner.learn.reviewed import Reviewed
from patternner.learn.search import Proposal
from patternner.learn.selection import DECIMALS, USUAL_SIZE, Chosen, Round, Selection
from patternner.learn.thresholds import Thresholds
from patternner.learn.weigh import fit_within_bounds
from patternner.rules.rule import Mark, Rule
from patternner.settings import Progress

# All of these were chosen on dev splits.
LEAST_GAIN = 6.0
"""What a rule must gain to be added. Half of it is enough to stay."""
FIRST_RULES, GROWTH = 30, 0.5
"""A round adds so many rules or this share, whichever is more."""
LAST_ROUNDS = 2
"""Those that only exchange rules, once the book is full or has stopped growing."""
SHARPNESS = 1.5
"""About how much larger than a book's the weights are while they are fitted."""


class PairSelection(Selection[PairRule, PairErrors]):
    """The intercept's weight stands between those of the verdicts and those of the mined rules."""

    search: PairSearch

    def __init__(
        self,
        corpus: PairSet,
        tests: PairTests,
        thresholds: Thresholds,
        reviewed: Reviewed,
        most: int | None,
    ) -> None:
        """`most` bounds the mined rules, with the intercept."""
        kept = reviewed.kept()
        search = PairSearch(corpus, tests, thresholds)
        super().__init__(search, reviewed, SHARPNESS * kept.weights())
        self._tests, self._columns, self._likelihood = tests, corpus.columns, PairLikelihood(corpus)
        self._all_pairs = ints(np.arange(len(corpus.relation)))
        self._barred = list(map(self._places_of, reviewed.matched))
        self._given = list(map(self._places_of, kept.matched))
        """The places of the rules that are not mined."""
        is_refitted = kept.is_refitted()[:, None]
        self._given_bounds = np.where(is_refitted, (-np.inf, np.inf), self.weights[:, None])
        self._has_intercept = 0 not in reviewed.intercepts()
        if self._has_intercept:  # where no rule speaks there must be no relation
            everywhere = Places(0, self._all_pairs, self._all_pairs)
            self._given.append(everywhere)
            self._barred.append(everywhere)
            self.weights = np.append(self.weights, 1.0)
            self._given_bounds = np.vstack([self._given_bounds, (0.5, np.inf)])
        self._size = max((USUAL_SIZE if most is None else most) - self._has_intercept, 0)

    def rounds(self, progress: Progress) -> Iterator[Round]:
        self.weigh(10)
        last_rounds = LAST_ROUNDS
        while last_rounds and self._size:
            before = len(self.rules)
            room = self._size - before + max(self._size // 4, 5)
            additions = min(max(FIRST_RULES, int(GROWTH * before)), room)
            yield Round(additions, 15, self._size)
            if len(self.rules) == self._size or len(self.rules) <= before + additions // 4:
                last_rounds -= 1

    def errors(self) -> PairErrors:
        return self._likelihood.errors(self._likelihood.cells(self._places()), self.weights)

    def weigh(self, steps: int) -> None:
        cells = self._likelihood.cells(self._places())
        curvature = cells @ self._likelihood.errors(cells, self.weights).variance.ravel()
        loss = partial(self._likelihood.loss, cells)
        self.weights = fit_within_bounds(loss, self.weights, curvature, self._bounds(), steps)

    def drop_weakest(self, size: int) -> None:
        self._estimate_hessian()
        self._drop(size, 0.5 * LEAST_GAIN)
        self.weights = self.weights.clip(*self._bounds().T)

    def settle(self) -> None:
        while True:
            before = len(self.rules)
            self.weigh(60)
            self.drop_weakest(self._size)
            if len(self.rules) == before:
                return

    def weighted_rules(self) -> list[Matched]:
        """With the intercept first."""
        rules = super().weighted_rules()
        if self._has_intercept:
            weight = float(self._book_weights().round(DECIMALS)[len(self._given) - 1])
            intercept = Rule((), (Mark(0, self._columns.markers[0]),), weight)
            rules.insert(0, Matched(intercept, self._all_pairs[:, None] + 1))
        return rules

    def _bounds(self) -> np.ndarray:
        """The least and the most that each weight may be. A mined rule keeps its sign."""
        mined = [(0, np.inf) if rule.proposal.sign > 0 else (-np.inf, 0) for rule in self.rules]
        return np.vstack([self._given_bounds, *mined])

    def _places(self) -> list[Places]:
        return [*self._given, *(rule.places for rule in self.rules)]

    def _places_of(self, matched: Matched) -> Places:
        """Those of a reviewed rule. One for a relation that the corpus lacks has none."""
        rule, gaps = matched
        columns = self._columns.known(rule.marks[0].marker)
        if not columns:
            return Places(0, ints([]), ints([]))
        pairs = ints(gaps[:, 0] - 1) if rule.steps else self._all_pairs
        return Places(columns[0], pairs, pairs)

    def _costs(self, proposals: Sequence[Proposal[PairRule]]) -> np.ndarray:
        return np.full(len(proposals), LEAST_GAIN)

    def _likelihood_slopes(
        self, errors: PairErrors, candidates: Sequence[PairRule]
    ) -> tuple[np.ndarray, np.ndarray]:
        places = [*self._places(), *map(self.search.places, candidates)]
        return self._likelihood.slopes(self._likelihood.cells(places), errors.error)

    def _locate(self, candidate: PairRule, sign: int) -> Chosen[PairRule]:
        (proposal,) = self.search.count([candidate], sign)
        return Chosen(proposal, self.search.places(candidate))

    def _matched(self, chosen: Chosen[PairRule]) -> Matched:
        gaps = chosen.places.start[:, None] + 1
        return Matched(self._tests.rule(chosen.proposal.candidate), gaps)

    def _book_weights(self) -> np.ndarray:
        cells = self._likelihood.cells(self._places())
        return self.weights * self._likelihood.calibration(cells, self.weights)
