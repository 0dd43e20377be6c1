"""Search for the rules about pairs that would mend most of a model's errors, a test at a time."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from patternner.kernels.pair_patterns import ON_STEP
from patternner.kernels.rule_forms import TOKEN
from patternner.kernels.rule_search import IDLE, PENALTY
from patternner.learn.pairs.cues import PairSet
from patternner.learn.pairs.patterns import PairMatcher, add_test, generalisations
from patternner.learn.pairs.token_tests import PairRule, PairTests
from patternner.learn.paper.search import Thresholds
from patternner.learn.spans.search import gain

MOST_TESTS = 3
"""Beside those of the head and the tail."""
WIDTH, CHILDREN, FIRST_CHILDREN = 50, 3, 6
"""How many rules are narrowed at each depth, and in how many ways each, for and against."""
SAMPLED_PAIRS = 600


class PairProposal(NamedTuple):
    rule: PairRule
    sign: int
    """-1 for an exception."""


class PairSearch:
    def __init__(self, corpus: PairSet, tests: PairTests, thresholds: Thresholds) -> None:
        self._tests, self._thresholds, self._relation = tests, thresholds, corpus.relation
        self.matcher = PairMatcher(tests.at, corpus.items.edges, len(tests.items))
        self.counts, self.ease = cache(self._counts), cache(tests.ease_of)
        self._roots = [root for root in tests.roots() if self.counts(root)[0] >= thresholds.support]
        self._random = np.random.default_rng(0)
        self.sound: set[PairRule] = set()
        """All that were ever proposed."""

    def proposals(self, error: np.ndarray, variance: np.ndarray) -> list[PairProposal]:
        """The sound rules and exceptions that might gain, the most promising first. `error` and
        `variance` are (columns, pairs)."""
        found: list[tuple[float, PairProposal]] = []
        level, seen = self._roots, set(self._roots)
        for depth in range(MOST_TESTS + 1):
            hopes = []
            for rule in level:
                pairs = self.matcher.pairs(rule.steps)
                errors, curvature = error[rule.column, pairs], variance[rule.column, pairs].sum()
                total = errors.sum()
                promise = float(gain(total, curvature + PENALTY)) * self.ease(rule.steps)
                found.append((promise, PairProposal(rule, 1 if total > 0 else -1)))
                hopes.append(promise + 0.01 * np.abs(errors).sum())
            # Chance keeps one round from searching just where the last one did.
            hope = np.array(hopes) * np.exp(self._random.normal(0, 0.5, len(hopes)))
            best = np.argsort(-hope, kind="stable")[: WIDTH * (1 if depth else 2)]
            children = (
                child
                for i in (best.tolist() if depth < MOST_TESTS else ())
                for child in self._children(
                    level[i], error, variance, CHILDREN if depth else FIRST_CHILDREN
                )
            )
            level = [child for child in dict.fromkeys(children) if child not in seen]
            seen.update(level)
        found.sort(key=itemgetter(0), reverse=True)
        sound = [each for promise, each in found if promise > 0.2 and self.is_sound(each)]
        self.sound.update(proposal.rule for proposal in sound)
        return sound

    def is_sound(self, proposal: PairProposal) -> bool:
        rule, sign = proposal
        support, occurrences = self.counts(rule)
        if sign > 0:
            is_sound = self._thresholds.admit(support, occurrences)
        else:
            is_sound = rule.column > 0 and occurrences >= max(2 * support, self._thresholds.support)
        return is_sound and self._tests.is_sensible(rule, sign)

    def plainest(self, proposal: PairProposal) -> PairProposal:
        """Without the tests that add nothing."""
        rule, sign = proposal
        for test, steps in generalisations(rule.steps):
            if test != TOKEN and not self._tests.is_anchor(test):
                part = PairProposal(rule._replace(steps=steps), sign)
                if IDLE * self.counts(part.rule)[1] < self.counts(rule)[1] and self.is_sound(part):
                    return self.plainest(part)
        return proposal

    def _counts(self, rule: PairRule) -> tuple[int, int]:
        """Its support and its occurrences."""
        pairs = self.matcher.pairs(rule.steps)
        return int(np.count_nonzero(self._relation[pairs] == rule.column)), len(pairs)

    def _children(
        self, rule: PairRule, error: np.ndarray, variance: np.ndarray, count: int
    ) -> Iterator[PairRule]:
        """The best ways to add a test, judged on a sample that favours large errors."""
        pairs, thresholds = self.matcher.pairs(rule.steps), self._thresholds
        errors, is_right = error[rule.column, pairs], self._relation[pairs] == rule.column
        size = np.abs(errors) + 0.01 + 0.05 * is_right * (rule.column > 0)
        chance = np.minimum(size * SAMPLED_PAIRS / max(size.sum(), 1e-9), 1)
        kept = self._random.random(len(pairs)) < chance
        values = np.c_[errors, variance[rule.column, pairs], is_right, np.ones(len(pairs))]
        values = (values[kept] / chance[kept, None]).astype(np.float32)
        totals = self.matcher.totals(rule.steps, pairs[kept], values)
        where = np.nonzero(np.abs(totals[..., 0]) > 0.5)
        total, curvature, right, matches = (totals[..., column][where] for column in range(4))
        index, way, test = where
        is_against = total < 0
        score = gain(total, curvature + PENALTY) * (matches <= IDLE * values[:, 3].sum())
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
