"""The beam search for rules about spans and markers."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import prod

import numpy as np

from patternner.arrays.ragged import Ragged, ints, side_by_side
from patternner.arrays.spans import Spans
from patternner.kernels.mining import (
    AFTER,
    AFTER_NEXT,
    ANY_TYPE,
    BEFORE,
    BEFORE_LAST,
    IDLE,
    SLOT_COUNT,
    TOKEN,
    WHOLE,
    WRONG,
    best_tests,
    item_totals,
    match_sums,
)
from patternner.learn.search import EASE, LEAST_PROMISE, BeamSearch, Proposal, gain
from patternner.learn.spans.candidates import ENTRY, FIXED, MARKERS, RUNS, Candidate, RuleForm
from patternner.learn.spans.occurrences import Matches, Occurrences
from patternner.learn.spans.sites import Sites
from patternner.learn.spans.token_tests import TokenTests
from patternner.learn.thresholds import Thresholds

MOST_TESTS = 4
WIDTH, CHILDREN, FIRST_CHILDREN = 60, 3, 8
"""How many rules are narrowed at each depth, and in how many ways each, for and against."""
SAMPLED_SITES = 40_000


class SpanSearch(BeamSearch[Candidate, Sites]):
    def __init__(self, tests: TokenTests, thresholds: Thresholds, gold: Spans, states: int) -> None:
        super().__init__(thresholds)
        self._tests, self._tests_at, self._states = tests, tests.at, states
        self.occurrences = Occurrences(tests, gold, states)
        spans_by_state = np.bincount(gold.state, minlength=states)
        spans_by_state[ANY_TYPE] = len(gold.start) * (states > 2)
        frequent = np.flatnonzero(spans_by_state >= thresholds.support).tolist()
        self._roots = [root for state in frequent for root in self._roots_of(state)]
        self._most_spans = 2 * len(gold.start) + 100
        self._totals = np.zeros((SLOT_COUNT * len(tests.items), 4), np.float32)
        self._eases: dict[Candidate, float] = {}

    def use_findings(self, items: Ragged) -> None:
        """Go on with what a first pass found, in place of any earlier findings."""
        tests = self._tests.from_items(items)
        self._tests_at = side_by_side(self._tests.at, tests)
        self.occurrences.replace(tests, self._tests.of_findings)

    def matched_sites(self, candidates: Sequence[Candidate], sites: Sites) -> Ragged:
        """For each candidate, the sites that it matches."""
        wanted = self.occurrences.places(sites.row, sites.gap)
        matches = self.occurrences.find(candidates, wanted, sites.positions)
        matched = Ragged(matches.offsets, self._sites_of(candidates, matches, sites))
        return matched.renumbered(np.append(np.arange(len(sites.row)), -1))

    def count(self, candidates: Sequence[Candidate], sign: int) -> list[Proposal[Candidate]]:
        support, occurrences = self.occurrences.count(candidates)
        counted = zip(candidates, support.tolist(), occurrences.tolist(), strict=True)
        return [Proposal(candidate, sign, right, total) for candidate, right, total in counted]

    def ease(self, candidate: Candidate) -> float:
        """Each test after the first makes a rule harder to read. So does a second test of one
        token, and, twice over, a token that is stepped over."""
        if candidate not in self._eases:
            slots = [slot for slot, _ in candidate.filled]
            skipped, shared = len(slots) - len(candidate.tests), len(slots) - len(set(slots))
            hurdles = max(candidate.size + 2 * skipped + shared - 1, 0)
            of_tests = prod(self._tests.ease[test] for _, test in candidate.tests)
            self._eases[candidate] = EASE**hurdles * of_tests
        return self._eases[candidate]

    def _explore(self, errors: Sites) -> Iterator[tuple[float, Proposal[Candidate]]]:
        """The counts are those of the sentences that the sites are in."""
        values, wanted = self._sample(errors)
        # The candidates of one depth, each with the occurrences of the rule that it narrows.
        level, seen = dict.fromkeys(self._roots, np.inf), set(self._roots)
        while level:
            candidates = list(level)
            matches = self.occurrences.find(candidates, wanted, errors.positions)
            support, occurrences = matches.support, matches.occurrences
            sites = Ragged(matches.offsets, self._sites_of(candidates, matches, errors))
            error, variance, _, absolute_error = match_sums(sites, values).T
            is_narrower = occurrences <= IDLE * np.array(list(level.values()))
            promise = gain(error, variance) * list(map(self.ease, candidates)) * is_narrower
            for i in np.flatnonzero(promise > LEAST_PROMISE).tolist():
                sign = 1 if error[i] > 0 else -1
                proposal = Proposal(candidates[i], sign, int(support[i]), int(occurrences[i]))
                yield float(promise[i]), proposal
            # A rule is worth narrowing if it is near the thresholds, or its errors cancel out.
            hope = promise * np.where(error > 0, self._nearness(support, occurrences), 1)
            hope += 0.01 * absolute_error * is_narrower
            level = {}
            for i in self._to_narrow(candidates, hope):
                for child in self._children(candidates[i], matches, i, values, sites.row(i)):
                    if child not in seen and child.length <= self._thresholds.length:
                        level[child] = occurrences[i]
                        seen.add(child)

    def _is_sensible(self, proposal: Proposal[Candidate]) -> bool:
        candidate, sign, _, occurrences = proposal
        if sign < 0 and candidate.form.kind == WHOLE and occurrences > self._most_spans:
            return False  # an exception for whole spans that matched most words would be slow
        if not candidate.is_complete:
            return False
        allowed = self._tests.allowed(candidate.form, candidate.state)[int(sign < 0)]
        return all(allowed[slot, test] for slot, test in candidate.tests)

    def _without_one_test(self, candidate: Candidate) -> Iterator[Candidate]:
        tests = candidate.tests
        return (candidate._replace(tests=tests[:i] + tests[i + 1 :]) for i in range(len(tests)))

    def _roots_of(self, state: int) -> Iterator[Candidate]:
        """Each form of rule for one type, before any test is added."""
        repeated, entries = self._tests.bodies(state)
        roots = [Candidate(form, state) for form in (*MARKERS, *FIXED)]
        roots += [Candidate(form, state, (), test) for form in RUNS for test in repeated]
        roots += [Candidate(ENTRY, state, (), test) for test in entries]
        return (root for root in roots if root.length <= self._thresholds.length)

    def _sites_of(
        self, candidates: Sequence[Candidate], matches: Matches, sites: Sites
    ) -> np.ndarray:
        rows = ints([candidate.row(self._states) for candidate in candidates])
        return sites.of(rows, matches.offsets, matches.start, matches.end)

    def _sample(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Sample the sites, favouring large errors. Returns a row for each site, divided by its
        chance, or zeros: its error, its variance, whether it is gold, and its absolute error. The
        last row is for a match that has no site. Also returns the sample's places."""
        absolute_error = np.abs(sites.error)
        size = absolute_error + 0.03 * sites.is_gold + 1e-9
        chance = np.minimum(size * max(SAMPLED_SITES / size.sum(), 1e-3), 1)
        kept = np.flatnonzero(self._random.random(len(chance)) < chance)
        columns = sites.error, sites.variance, sites.is_gold, absolute_error
        values = np.zeros((len(chance) + 1, 4), np.float32)
        values[kept] = np.transpose([column[kept] / chance[kept] for column in columns])
        return values, self.occurrences.places(sites.row[kept], sites.gap[kept])

    def _nearness(self, support: np.ndarray, occurrences: np.ndarray) -> np.ndarray:
        """From 0 to 1, how near each rule is to being confident enough; 0 if it is too rare."""
        confidence = support / np.maximum(occurrences, 1)
        nearness = np.minimum(confidence / float(self._thresholds.confidence), 1)
        return nearness**0.5 * (support >= self._thresholds.support)

    def _to_narrow(self, candidates: Sequence[Candidate], hope: np.ndarray) -> list[int]:
        """The numbers of those in the beam, and of all that have no test yet."""
        sizes = np.array([candidate.size for candidate in candidates])
        hope = np.where(sizes < MOST_TESTS, hope, 0)
        beam = self._beam(hope, WIDTH // 2 if 0 in sizes else WIDTH)
        return np.union1d(beam[hope[beam] > 0], np.flatnonzero(sizes == 0)).tolist()

    def _children(
        self,
        candidate: Candidate,
        matches: Matches,
        number: int,
        values: np.ndarray,
        sites: np.ndarray,
    ) -> Iterator[Candidate]:
        """The best ways to add a test to the rule that is `number` in `matches`, and has `sites`.
        They are judged on its sampled sites, and on a sample of its wrong matches."""
        wrong = matches.wrong[number][matches.wrong[number, :, 0] > 0]
        start, end = (np.append(ends, wrong[:, i]) for i, ends in enumerate(matches.of(number)))
        values = values[np.append(sites, np.full(len(wrong), -1))]
        all_wrong = matches.occurrences[number] - matches.support[number]
        values[: len(sites), WRONG] = 0
        values[len(sites) :, WRONG] = all_wrong / max(len(wrong), 1)
        allowed = self._tests.allowed(candidate.form, candidate.state)
        factors = _slot_factors(candidate.form, tuple(slot for slot, _ in candidate.tests))
        item_totals(self._tests_at, start, end, values, factors, self._totals)
        if len(negated := self._tests.negated):
            totals = self._totals.reshape(SLOT_COUNT, -1, 4)
            totals[:, -len(negated) :] = totals[:, TOKEN, None] - totals[:, negated]
        support, confidence = self._thresholds.support, float(self._thresholds.confidence)
        count = CHILDREN if candidate.size else FIRST_CHILDREN
        best = best_tests(
            self._totals, allowed, factors, values.sum(axis=0), support, confidence, count
        )
        for cell in best[best >= 0].tolist():
            yield candidate.with_test(*divmod(cell, len(self._tests.items)))


@cache
def _slot_factors(form: RuleForm, tested: tuple[int, ...]) -> np.ndarray:
    """A factor on the gain of a new test in each slot, given the slots that are `tested` already.
    It is 0 where none may be added."""
    tests_in = np.bincount(ints(tested), minlength=SLOT_COUNT)
    # A run must first say what its first or last word is.
    is_unfinished = form.least and not tests_in[list(form.slots)].all()
    factors = np.zeros(SLOT_COUNT, np.float32)
    factors[list(form.slots if is_unfinished else form.open_slots)] = 1
    factors *= np.array([1, EASE, 0])[tests_in]
    for far, near in ((BEFORE_LAST, BEFORE), (AFTER_NEXT, AFTER)):
        factors[far] *= 1 if tests_in[near] else EASE
    return factors
