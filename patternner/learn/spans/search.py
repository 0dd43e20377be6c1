"""Search for the rules that would mend most of a model's errors, by adding one test at a time.

A match is a transaction, whose items are the tests that hold in each slot. The search keeps a beam
of the rules that promise most, and narrows those that are not yet confident enough.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.occurrences import Matches
from patternner.kernels.ragged import Ragged, ints, side_by_side
from patternner.kernels.rule_forms import (
    AFTER,
    AFTER_NEXT,
    ANY_TYPE,
    BEFORE,
    BEFORE_LAST,
    TOKEN,
    WHOLE,
)
from patternner.kernels.rule_search import (
    DAMP,
    IDLE,
    PENALTY,
    SLOT_COUNT,
    WRONG,
    best_tests,
    item_totals,
    match_sums,
)
from patternner.learn.paper.search import Thresholds
from patternner.learn.spans.candidates import ENTRY, FIXED, MARKERS, RUNS, Candidate, RuleForm
from patternner.learn.spans.occurrences import Occurrences
from patternner.learn.spans.sites import Sites
from patternner.learn.spans.token_tests import TokenTests

MOST_TESTS = 4
EASE = 0.75
"""A factor on a rule's gain for each thing that makes it harder to read."""
WIDTH, CHILDREN, FIRST_CHILDREN = 60, 3, 8
"""How many rules are narrowed at each depth, and in how many ways each, for and against."""
SAMPLED_SITES = 40_000


class Proposal(NamedTuple):
    candidate: Candidate
    sign: int
    """-1 for an exception."""
    support: int
    occurrences: int


def gain(error: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Twice the fall in loss that Newton's step would give, were it kept from running far."""
    return error * error / (curvature + DAMP * np.abs(error))


class SpanSearch:
    def __init__(self, tests: TokenTests, thresholds: Thresholds, gold: Spans, states: int) -> None:
        self._tests, self._thresholds, self._states = tests, thresholds, states
        self.occurrences = Occurrences(tests, gold, states)
        self._at, self._random = tests.at, np.random.default_rng(0)
        counts = np.bincount(gold.state, minlength=states)
        counts[ANY_TYPE] = len(gold.start) * (states > 2)
        self._roots = [
            c for s in np.flatnonzero(counts >= thresholds.support).tolist() for c in self._forms(s)
        ]
        self._confidence = float(thresholds.confidence)
        self._most_spans = 2 * len(gold.start) + 100
        self._totals = np.zeros((SLOT_COUNT * len(tests.items), 4), np.float32)
        self.sound: set[Candidate] = set()
        """All that were ever proposed."""
        self.ease = cache(self._ease)

    def use_findings(self, items: Ragged) -> None:
        """With what a first pass found, in place of any earlier findings."""
        tests = self._tests.numbered(items)
        self._at = side_by_side(self._tests.at, tests)
        self.occurrences.replace(tests, self._tests.of_findings)

    def proposals(self, sites: Sites, size: int) -> list[Proposal]:
        """The rules and exceptions that might gain, the most promising first. They are sound on the
        first `size` positions, where the sites are."""
        values, wanted = self._sample(sites)
        found: list[tuple[float, Proposal]] = []
        level, seen = dict.fromkeys(self._roots, np.inf), set(self._roots)
        while level:
            candidates = list(level)
            support, occurrences, *_ = matches = self.occurrences.find(candidates, wanted, size)
            matched = self._sites_of(candidates, matches, sites)
            error, variance, _, spread = match_sums(Ragged(matches.offsets, matched), values).T
            narrows = occurrences <= IDLE * np.array(list(level.values()))
            promise = gain(error, variance + PENALTY) * list(map(self.ease, candidates)) * narrows
            signs = np.where(error > 0, 1, -1).tolist()
            proposals = map(Proposal, candidates, signs, support.tolist(), occurrences.tolist())
            found += zip(promise.tolist(), proposals, strict=True)
            nearness = np.minimum(support / np.maximum(occurrences, 1) / self._confidence, 1)
            nearness = nearness**0.5 * (support >= self._thresholds.support)
            hope = promise * np.where(error > 0, nearness, 1) + 0.01 * spread * narrows
            hope *= np.exp(self._random.normal(0, 0.5, len(hope)))
            sizes = np.array([candidate.size for candidate in candidates])
            hope[sizes >= MOST_TESTS] = 0
            best = np.argsort(-hope, kind="stable")[: WIDTH // (2 if 0 in sizes else 1)]
            level = {}
            for i in np.union1d(best[hope[best] > 0], np.flatnonzero(sizes == 0)).tolist():
                for child in self._children(candidates[i], i, matches, matched, values):
                    if child not in seen and child.length <= self._thresholds.length:
                        level[child] = occurrences[i]
                        seen.add(child)
        found.sort(key=itemgetter(0), reverse=True)
        sound = [
            proposal for promise, proposal in found if promise > 0.2 and self.is_sound(proposal)
        ]
        self.sound.update(proposal.candidate for proposal in sound)
        return sound

    def matched(self, candidates: Sequence[Candidate], sites: Sites, size: int) -> Ragged:
        """The sites of each."""
        matches = self.occurrences.find(
            candidates, self.occurrences.places(sites.row, sites.gap), size
        )
        matched = Ragged(matches.offsets, self._sites_of(candidates, matches, sites))
        return matched.renumbered(np.append(np.arange(len(sites.row)), -1))

    def plainest(self, proposal: Proposal) -> Proposal | None:
        """Counted on the whole corpus, and without the tests that add nothing. None if unsound."""
        candidate, sign, *_ = proposal
        tests = candidate.tests
        parts = [candidate._replace(tests=tests[:i] + tests[i + 1 :]) for i in range(len(tests))]
        support, occurrences = (
            counts.tolist() for counts in self.occurrences.count([candidate, *parts])
        )
        proposal, *simpler = map(Proposal, [candidate, *parts], repeat(sign), support, occurrences)
        for part in simpler:
            if (
                IDLE * part.occurrences < proposal.occurrences < part.occurrences / IDLE
                and self.is_sound(part)
            ):
                return self.plainest(part)
        return proposal if self.is_sound(proposal) else None

    def is_sound(self, proposal: Proposal) -> bool:
        candidate, sign, support, occurrences = proposal
        if sign > 0:
            is_sound = self._thresholds.admit(support, occurrences)
        else:  # an exception for whole spans that matched most words would slow the book down
            most = self._most_spans if candidate.form.kind == WHOLE else np.inf
            is_sound = self._thresholds.support <= occurrences <= most
            is_sound &= support <= occurrences / 2
        if not is_sound or not candidate.is_complete:
            return False
        allowed = self._tests.allowed(candidate.form, candidate.state)[int(sign < 0)]
        return all(allowed[slot, test] for slot, test in candidate.tests)

    def _ease(self, candidate: Candidate) -> float:
        """A factor on the gain of a rule, which is lower the harder the rule is to read."""
        tests, slots = candidate.tests, [slot for slot, _ in candidate.filled]
        skipped, shared = len(slots) - len(tests), len(slots) - len(set(slots))
        hurdles = candidate.size + 2 * skipped + shared
        return EASE ** max(hurdles - 1, 0) * prod(self._tests.ease[test] for _, test in tests)

    def _sites_of(
        self, candidates: Sequence[Candidate], matches: Matches, sites: Sites
    ) -> np.ndarray:
        return sites.of(
            ints([candidate.row(self._states) for candidate in candidates]), *matches[2:5]
        )

    def _forms(self, state: int) -> Iterator[Candidate]:
        repeated, entries = self._tests.bodies(state)
        forms = [Candidate(form, state) for form in (*MARKERS, *FIXED)]
        forms += [Candidate(form, state, (), test) for form in RUNS for test in repeated]
        forms += [Candidate(ENTRY, state, (), test) for test in entries]
        return (form for form in forms if form.length <= self._thresholds.length)

    def _sample(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Weighted values for a sample of the sites, which favours large errors, and its places."""
        size = np.abs(sites.error) + 0.03 * sites.is_gold + 1e-9
        chance = np.minimum(size * max(SAMPLED_SITES / size.sum(), 1e-3), 1)
        kept = np.flatnonzero(self._random.random(len(chance)) < chance)
        values = np.zeros((len(chance) + 1, 4), np.float32)
        columns = (
            sites.error[kept],
            sites.variance[kept],
            sites.is_gold[kept],
            np.abs(sites.error[kept]),
        )
        values[kept] = np.transpose(columns / chance[kept])
        return values, self.occurrences.places(sites.row[kept], sites.gap[kept])

    def _children(
        self,
        candidate: Candidate,
        number: int,
        matches: Matches,
        matched: np.ndarray,
        values: np.ndarray,
    ) -> Iterator[Candidate]:
        """The best ways to add a test."""
        errors = matches.occurrences[number] - matches.support[number]
        wrong = matches.wrong[number][matches.wrong[number, :, 0] > 0]
        start, end = (np.append(ends, wrong[:, i]) for i, ends in enumerate(matches.of(number)))
        matched = matched[matches.offsets[number] : matches.offsets[number + 1]]
        values = values[np.append(matched, np.full(len(wrong), -1))]
        values[:, WRONG] = 0
        values[len(matched) :, WRONG] = errors / max(len(wrong), 1)
        allowed = self._tests.allowed(candidate.form, candidate.state)
        factors = _slot_factors(candidate.form, tuple(slot for slot, _ in candidate.tests))
        item_totals(self._at, start, end, values, factors, self._totals)
        if len(negated := self._tests.negated):
            totals = self._totals.reshape(SLOT_COUNT, -1, 4)
            totals[:, -len(negated) :] = totals[:, TOKEN, None] - totals[:, negated]
        count = FIRST_CHILDREN if candidate.size == 0 else CHILDREN
        best = best_tests(
            self._totals,
            allowed,
            factors,
            values.sum(axis=0),
            self._thresholds.support,
            self._confidence,
            count,
        )
        return (
            candidate.with_test(*divmod(item, allowed.shape[2]))
            for item in best.tolist()
            if item >= 0
        )


@cache
def _slot_factors(form: RuleForm, tested: tuple[int, ...]) -> np.ndarray:
    """How much less a new test is worth in each slot, for making its rule harder to read."""
    factors, taken = (
        np.zeros(SLOT_COUNT, np.float32),
        np.bincount(ints(tested), minlength=SLOT_COUNT),
    )
    is_open = form.least and not taken[list(form.slots)].all()
    factors[list(form.slots if is_open else form.open_slots)] = 1
    factors *= np.array([1, EASE, 0])[taken]
    for far, near in ((BEFORE_LAST, BEFORE), (AFTER_NEXT, AFTER)):
        factors[far] *= 1 if taken[near] else EASE
    return factors
