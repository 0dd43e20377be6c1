"""The rules of a short book while they are chosen: search, add the best, weigh, drop the idle."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.items import spread
from patternner.kernels.likelihood import OUTSIDE_ROW
from patternner.kernels.ragged import Ragged, from_rows, ints, stacked
from patternner.kernels.rule_forms import ANY_TYPE, WHOLE
from patternner.kernels.rule_search import PENALTY
from patternner.learn import stepwise
from patternner.learn.firings import OVERLAP
from patternner.learn.matches import Matched
from patternner.learn.paper.search import Thresholds
from patternner.learn.reviewed import Reviewed
from patternner.learn.spans.brevity import Brevity
from patternner.learn.spans.candidates import GOES_ON, MARKER_KINDS, OPENS, Candidate
from patternner.learn.spans.likelihood import Places, SpanLikelihood
from patternner.learn.spans.search import Proposal, SpanSearch
from patternner.learn.spans.sites import Sites
from patternner.learn.spans.token_tests import TokenTests
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import OUTSIDE, tests_findings

LEAST_GAIN = 2.0
"""What a rule must gain to be added: twice the fall in loss, less what it costs to read."""
POOL, STEPS = 300, 3
"""How many proposals a round weighs up at least, and how many steps its fit takes at most."""
HIDDEN = 4
"""One sentence in so many is learned without the first pass's findings. Rules that test those would
otherwise crowd out the rules that the first pass needs."""
SHARPNESS = 1.75
"""How much larger than a book's the weights are while they are fitted. At their fitted size they
would make scores too sure on new text. The factor changes no decision."""

SecondPass = Callable[[Spans], tuple[Ragged, Reviewed]]
"""Given what a first pass found: each position's items, and the verdicts' matches with them."""


class Chosen(NamedTuple):
    proposal: Proposal
    places: Places


class Selection:
    """Its weights are those of the rules that verdicts keep, and then those of the mined ones."""

    def __init__(
        self,
        corpus: TrainingSet,
        tests: TokenTests,
        thresholds: Thresholds,
        reviewed: Reviewed,
        second_pass: SecondPass | None,
    ) -> None:
        self.corpus, self.tests, self._second_pass = corpus, tests, second_pass
        self._states, self._random = len(corpus.columns.types) + 1, np.random.default_rng(0)
        self.search = SpanSearch(tests, thresholds, corpus.spans, self._states)
        self.worth = np.empty(0)
        """Once settled, by how much the loss would rise without each rule."""
        self.findings: Ragged | None = None
        """The items that the latest first pass gave."""
        self._brevity = Brevity(corpus.spans, len(corpus.gold), self._states)
        self._review(reviewed)
        state = ANY_TYPE if self._states > 2 else 1
        self._intercept = Candidate(OPENS, state)
        density = len(corpus.spans.start) / len(corpus.gold) / (self._states - 1)
        self.rules, self.weights = list[Chosen](), SHARPNESS * self.kept.weights()
        for candidate, weight in (
            (self._intercept, np.log(density) - 1),
            (Candidate(GOES_ON, state), -1),
        ):
            if self._add(self._chosen(candidate, -1)):
                self.weights = np.append(self.weights, weight)

    def grow(self, sentences: int, count: int, most: int) -> None:
        """One round, on so many sentences: add up to `count` rules, and end with at most `most`."""
        sites, size = self._sites(sentences), int(self.corpus.edges[sentences]) + 1
        known = {rule.proposal.candidate for rule in self.rules}
        proposals = [p for p in self.search.proposals(sites, size) if p.candidate not in known]
        proposals = proposals[: POOL + 3 * count]
        candidates, first = [proposal.candidate for proposal in proposals], len(self.weights)
        gradient, hessian = self._slopes(sites, size, candidates)
        gradient[:first] -= PENALTY * self.weights
        ease = np.array([p.sign * self.search.ease(p.candidate) for p in proposals])

        def accepts(number: int) -> bool:
            plain = self.search.plainest(proposals[number])
            return plain is not None and self._add(self._chosen(*plain[:2]))

        added = stepwise.forward(
            gradient, hessian, ease, LEAST_GAIN + self._brevity.costs(proposals), count, accepts
        )
        used = np.r_[np.arange(first), first + np.array(added, int)]
        self.weights = np.append(self.weights, np.zeros(len(added)))
        self._weigh(sentences, hessian := hessian[np.ix_(used, used)], STEPS + 5 * (most < 50))
        costs = self._brevity.costs([rule.proposal for rule in self.rules])
        self._drop(hessian, most, 0.7 * (LEAST_GAIN + costs * size / len(self.corpus.gold)))
        self._brevity.adjust(places for proposal, places in self.rules if proposal.sign > 0)

    def settle(self, sentences: int, most: int) -> None:
        """Drop rules, some at a time, down to `most`, and weigh the rest well."""
        while True:
            count, size = len(self.rules), int(self.corpus.edges[sentences]) + 1
            hessian = self._slopes(self._sites(sentences), size, [])[1]
            self._weigh(sentences, hessian, 6)
            self.worth = self._drop(hessian, max(most, int(0.8 * count)), 0)
            if len(self.rules) == count:
                return

    def run_first_pass(self) -> None:
        """Let the rules see what they themselves find in the rest of the document."""
        if not self._second_pass:
            return
        waits = [self.tests.needs_findings(rule.proposal.candidate) for rule in self.rules]
        kept = map(tests_findings, self.kept.rules)
        everywhere = self.likelihood(0, len(self.corpus.edges) - 1)
        found = everywhere.found(np.where([*kept, *waits], 0, self.weights))
        findings, reviewed = self._second_pass(found)
        sentence = spread(np.arange(len(self.corpus.edges) - 1), self.corpus.edges)
        self.findings = findings.take(np.arange(len(sentence)) * (sentence % HIDDEN > 0))
        self.search.use_findings(self.findings)
        self._review(reviewed)
        self.rules = [
            self._chosen(*rule.proposal[:2]) if wait else rule
            for rule, wait in zip(self.rules, waits, strict=True)
        ]

    def likelihood(self, first: int, past: int) -> SpanLikelihood:
        places = [*self._kept_places, *([rule.places] for rule in self.rules)]
        return SpanLikelihood(self.corpus, places, first, past)

    def _review(self, reviewed: Reviewed) -> None:
        self.reviewed, self.kept = reviewed, reviewed.kept()
        self._kept_places = [list(self._places(each)) for each in self.kept.matched]
        # A rule with both ends of an entity has a twin about the whole entity.
        self._barred = [
            places
            for rule, gaps in reviewed.matched
            if len(rule.marks) == 1 or (len(rule.marks) == 2 and rule.balanced)
            for places in self._places(Matched(rule._replace(whole=len(rule.marks) == 2), gaps))
        ]

    def _places(self, matched: Matched) -> Iterator[Places]:
        rule, gaps = matched
        names = ["", *self.corpus.columns.types]
        if rule.whole:
            gaps = gaps[gaps[:, 0] < gaps[:, 1]]
        for at, (_, marker) in zip(gaps.T, rule.marks[: 1 if rule.whole else None], strict=False):
            if marker == OUTSIDE:
                yield Places(OUTSIDE_ROW, ints(at), ints(at))
            elif marker.kind in MARKER_KINDS and marker.type in names:
                kind = WHOLE if rule.whole else MARKER_KINDS.index(marker.kind)
                state = names.index(marker.type) if self._states > 2 else 1
                yield Places(
                    kind * self._states + state, ints(at), ints(gaps[:, 1] if rule.whole else at)
                )

    def _sites(self, sentences: int) -> Sites:
        likelihood = self.likelihood(0, sentences)
        likely = likelihood.likely(self.weights, int(self._random.integers(1, 1 << 40)))
        return Sites(*likely, likelihood.gold, self._states, self._random)

    def _slopes(
        self, sites: Sites, size: int, others: list[Candidate]
    ) -> tuple[np.ndarray, np.ndarray]:
        kept = [
            [
                site
                for row, start, end in rule
                if row != OUTSIDE_ROW
                for site in sites.among(row, start, end).tolist()
            ]
            for rule in self._kept_places
        ]
        candidates = [*(rule.proposal.candidate for rule in self.rules), *others]
        matched = self.search.matched(candidates, sites, size)
        gradient, hessian = sites.slopes(stacked(from_rows(kept), matched))
        # A weight that may not move can make up for no other.
        fixed = np.flatnonzero(~self.kept.refitted())
        gradient[fixed] = hessian[fixed] = hessian[:, fixed] = 0
        return gradient, hessian + PENALTY * np.eye(len(gradient))

    def _weigh(self, sentences: int, hessian: np.ndarray, steps: int) -> None:
        """Where no rule speaks there must be no entity, so the intercept stays below 0."""
        likelihood = self.likelihood(0, sentences)
        is_free = np.append(self.kept.refitted(), np.ones(len(self.rules), np.bool_))
        mined = [rule.proposal.candidate == self._intercept for rule in self.rules]
        is_intercept = np.append(np.zeros(len(self.kept.verdicts), np.bool_), mined) > 0
        while True:
            at_bound = is_intercept & (self.weights >= -1)
            self.weights[at_bound] = -1
            self.weights = likelihood.fitted(self.weights, hessian, is_free & ~at_bound, steps)
            if (self.weights[is_intercept] <= -1).all():
                return

    def _drop(self, hessian: np.ndarray, most: int, costs: np.ndarray | float) -> np.ndarray:
        """Also any rule that has turned unsound or changed its sign. Returns the others' worth."""
        first, ease = len(self.kept.verdicts), np.full(len(self.weights), np.inf)
        for i, (proposal, _) in enumerate(self.rules, first):
            if proposal.candidate != self._intercept:
                is_sound = self.search.is_sound(proposal) and self.weights[i] * proposal.sign > 0.05
                ease[i] = self.search.ease(proposal.candidate) * is_sound
        costs = np.append(np.zeros(first), np.broadcast_to(costs, len(self.rules)))
        is_kept, weights, worth = stepwise.backward(
            self.weights, hessian, ease, costs, first + most
        )
        self.rules = [rule for rule, kept in zip(self.rules, is_kept[first:], strict=True) if kept]
        self.weights = weights[is_kept]
        return worth[is_kept]

    def _add(self, new: Chosen) -> bool:
        """Unless it has a near twin in the book, or among the rules that were reviewed."""
        others = [*self._barred, *(rule.places for rule in self.rules)]
        if is_new := not any(_are_twins(places, new.places) for places in others):
            self.rules.append(new)
        return is_new

    def _chosen(self, candidate: Candidate, sign: int) -> Chosen:
        support, occurrences, _, start, end, _ = self.search.occurrences.find([candidate])
        proposal = Proposal(candidate, sign, int(support[0]), int(occurrences[0]))
        return Chosen(proposal, Places(candidate.row(self._states), start, end))


def _are_twins(one: Places, other: Places) -> bool:
    sizes = len(one.start), len(other.start)
    if one.row != other.row or min(sizes) < OVERLAP * max(*sizes, 1):
        return False
    same = np.minimum(one.start.searchsorted(other.start), sizes[0] - 1)
    shared = ((one.start[same] == other.start) & (one.end[same] == other.end)).sum()
    return shared >= OVERLAP * (sum(sizes) - shared)
