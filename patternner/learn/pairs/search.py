"""The beam search for rules about pairs."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from patternner.kernels.mining import IDLE, ON_STEP
from patternner.learn.matches import Places
from patternner.learn.pairs.likelihood import PairErrors
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.pairs.patterns import PairMatcher, add_test, generalisations
from patternner.learn.pairs.token_tests import PairRule, PairTests
from patternner.learn.search import LEAST_PROMISE, BeamSearch, Proposal, gain
from patternner.learn.thresholds import Thresholds

MOST_TESTS = 3
"""Beside those of the head and the tail."""
WIDTH, CHILDREN = 50, 3
"""How many rules are narrowed at each depth, and in how many ways each, for and against. Both are
doubled for the rules that have no test yet."""
SAMPLED_PAIRS = 600


class PairSearch(BeamSearch[PairRule, PairErrors]):
    def __init__(self, corpus: PairSet, tests: PairTests, thresholds: Thresholds) -> None:
        super().__init__(thresholds)
        self._tests, self._relation = tests, corpus.relation
        self._matcher = PairMatcher(tests.at, corpus.items.edges, len(tests.items))
        self._counts, self._ease = cache(self._count), cache(tests.ease_of)
        self._roots = [
            root for root in tests.roots() if self._counts(root)[0] >= thresholds.support
        ]

    def places(self, candidate: PairRule) -> Places:
        pairs = self._matcher.pairs(candidate.steps)
        return Places(candidate.column, pairs, pairs)

    def count(self, candidates: Sequence[PairRule], sign: int) -> list[Proposal[PairRule]]:
        return [Proposal(rule, sign, *self._counts(rule)) for rule in candidates]

    def ease(self, candidate: PairRule) -> float:
        return self._ease(candidate.steps)

    def _explore(self, errors: PairErrors) -> Iterator[tuple[float, Proposal[PairRule]]]:
        rules, seen = self._roots, set(self._roots)
        for depth in range(MOST_TESTS + 1):
            hope = np.empty(len(rules))
            for number, rule in enumerate(rules):
                matches = rule.column, self._matcher.pairs(rule.steps)
                error = errors.error[matches]
                total = error.sum()
                promise = float(gain(total, errors.variance[matches].sum())) * self.ease(rule)
                if promise > LEAST_PROMISE:
                    yield promise, Proposal(rule, 1 if total > 0 else -1, *self._counts(rule))
                # Errors that cancel out may yet be parted by another test.
                hope[number] = promise + 0.01 * np.abs(error).sum()
            factor = 1 if depth else 2
            beam = self._beam(hope, factor * WIDTH)
            if depth < MOST_TESTS:
                children = dict.fromkeys(
                    child
                    for number in beam.tolist()
                    for child in self._children(rules[number], errors, factor * CHILDREN)
                )
                rules = [child for child in children if child not in seen]
                seen.update(rules)

    def _is_sensible(self, proposal: Proposal[PairRule]) -> bool:
        return self._tests.is_sensible(proposal.candidate, proposal.sign)

    def _without_one_test(self, candidate: PairRule) -> Iterator[PairRule]:
        for test, steps in generalisations(candidate.steps):
            if self._tests.describes(test):
                yield candidate._replace(steps=steps)

    def _count(self, rule: PairRule) -> tuple[int, int]:
        """Its support and its occurrences."""
        pairs = self._matcher.pairs(rule.steps)
        return int(np.count_nonzero(self._relation[pairs] == rule.column)), len(pairs)

    def _children(self, rule: PairRule, errors: PairErrors, count: int) -> Iterator[PairRule]:
        """The `count` best ways to add a test for the relation, and as many against it."""
        thresholds = self._thresholds
        pairs, values = self._sample(rule, errors)
        totals = self._matcher.totals(rule.steps, pairs, values)
        index, way, test = np.nonzero(np.abs(totals[..., 0]) > 0.5)
        error, variance, right, matches = (totals[index, way, test, column] for column in range(4))
        is_against = error < 0
        score = gain(error, variance) * (matches <= IDLE * values[:, 3].sum())
        score *= self._tests.allowed(rule)[is_against.astype(int), index, way, test]
        nearness = np.minimum(right / matches / float(thresholds.confidence), 1)
        score *= np.where(is_against, 1, nearness)
        score *= np.where(is_against, matches, right) >= thresholds.support
        words = sum(not any(map(self._tests.is_anchor, step.tests)) for step in rule.steps)
        score *= (way == ON_STEP) | (words < thresholds.length)
        for side in (np.flatnonzero(~is_against), np.flatnonzero(is_against)):
            # Tests with one score hold of the same pairs.
            scores, firsts = np.unique(-score[side], return_index=True)
            for i in side[firsts[scores < 0][:count]].tolist():
                steps = add_test(rule.steps, int(index[i]), int(way[i]), int(test[i]))
                yield rule._replace(steps=steps)

    def _sample(self, rule: PairRule, errors: PairErrors) -> tuple[np.ndarray, np.ndarray]:
        """Some of a rule's pairs, favouring large errors. Also a row for each, divided by its
        chance: its error, its variance, whether it has the relation, and 1."""
        pairs = self._matcher.pairs(rule.steps)
        error, is_right = errors.error[rule.column, pairs], self._relation[pairs] == rule.column
        size = np.abs(error) + 0.01 + 0.05 * is_right * (rule.column > 0)
        chance = np.minimum(size * SAMPLED_PAIRS / max(size.sum(), 1e-9), 1)
        is_kept = self._random.random(len(pairs)) < chance
        values = np.c_[error, errors.variance[rule.column, pairs], is_right, np.ones(len(pairs))]
        return pairs[is_kept], (values[is_kept] / chance[is_kept, None]).astype(np.float32)
