"""Selecting the rules for spans: the book grows in rounds, and held-out text says how far."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from patternner.arrays.items import spread
from patternner.arrays.ragged import from_rows, ints, stacked
from patternner.kernels.mining import ANY_TYPE, OUTSIDE_ROW, WHOLE
from patternner.learn.matches import Matched, Places
from patternner.learn.reviewed import Reviewed
from patternner.learn.search import Proposal
from patternner.learn.selection import USUAL_SIZE, Chosen, Round, Selection
from patternner.learn.spans.brevity import Brevity
from patternner.learn.spans.candidates import GOES_ON, MARKER_KINDS, OPENS, Candidate
from patternner.learn.spans.likelihood import SpanLikelihood
from patternner.learn.spans.search import SpanSearch
from patternner.learn.spans.second_pass import SecondPass
from patternner.learn.spans.sites import Sites
from patternner.learn.spans.token_tests import TokenTests
from patternner.learn.thresholds import Thresholds
from patternner.learn.training_set import TrainingSet
from patternner.learn.weigh import fit_from_hessian
from patternner.rules.rule import OUTSIDE, tests_findings
from patternner.settings import Progress

# All of these were chosen on dev splits.
LEAST_GAIN = 2.0
"""What a rule must gain to be added, beside what it adds to explanations."""
GROWTH = 0.35
"""The share of rules that a round adds."""
LARGEST_SIZE = 2_000
REPAYS = 0.1
"""A book passes its usual size if its last round took this much off the held-out loss of each
entity, and more than chance would."""
OVERFITS = 0.05
"""It goes back to a smaller size if the held-out loss has since risen by this share."""
FIRST_PASS_FROM = 40
"""With fewer rules, what the book finds is no evidence."""
HIDDEN = 4
"""One sentence in so many is learned without the first pass's findings. Rules that test those would
otherwise crowd out the rules that the first pass needs."""
SHARPNESS = 1.75
"""How much larger than a book's the weights are while they are fitted."""


class SpanSelection(Selection[Candidate, Sites]):
    search: SpanSearch

    def __init__(
        self,
        corpus: TrainingSet,
        tests: TokenTests,
        thresholds: Thresholds,
        reviewed: Reviewed,
        most: int | None,
        second_pass: SecondPass | None,
    ) -> None:
        """`most` bounds the mined rules. Without it, held-out text chooses their number."""
        self._states = len(corpus.columns.types) + 1
        search = SpanSearch(tests, thresholds, corpus.spans, self._states)
        super().__init__(search, reviewed, SHARPNESS * reviewed.kept().weights())
        self._corpus, self._tests, self._second_pass = corpus, tests, second_pass
        self._size, self._may_grow = USUAL_SIZE if most is None else most, most is None
        self._sentences = corpus.sentence_count
        """How many of the first sentences are learned from in this round."""
        self._random = np.random.default_rng(0)
        self._brevity = Brevity(corpus.spans, len(corpus.gold), self._states)
        self._use_verdicts(reviewed)
        state = ANY_TYPE if self._states > 2 else 1
        self._intercept = Candidate(OPENS, state)
        density = len(corpus.spans.start) / len(corpus.gold) / (self._states - 1)
        priors = {self._intercept: np.log(density) - 1, Candidate(GOES_ON, state): -1}
        for candidate, weight in priors.items():
            if self._add(candidate, -1):
                self.weights = np.append(self.weights, weight)

    def rounds(self, progress: Progress) -> Iterator[Round]:
        """Only the last one learns from the held-out sentences too."""
        self._size = yield from self._rounds_that_choose_size()
        progress(f"Weighing {min(self._size, len(self.rules)):,} rules")
        self._run_first_pass()
        self._sentences = self._corpus.sentence_count
        additions = max(self._size // 5, 10)
        yield _round(additions, self._size + additions)

    def _rounds_that_choose_size(self) -> Generator[Round, None, int]:
        """Grow somewhat past the best size, by the loss on the held-out sentences. Returns it."""
        corpus, limit, target = self._corpus, self._size, 2
        held_out_spans = np.count_nonzero(corpus.spans.start > corpus.edges[corpus.held_out])
        sizes, losses = list[int](), list[float]()
        while target < (ceiling := limit + max(limit // 4, 20)):
            target = min(target + max(8, int(GROWTH * target)), ceiling)
            if target > FIRST_PASS_FROM and len(sizes) % 2 == 0:
                self._run_first_pass()
            # A few rules need only a sample of the corpus, which is in random order.
            sample = int(np.searchsorted(corpus.edges, 20_000 + 800 * target))
            self._sentences = min(corpus.held_out, sample)
            yield _round(target - len(self.rules), target)
            sizes.append(len(self.rules))
            losses.append(self._held_out_loss())
            has_stalled = len(sizes) > 2 and sizes[-1] <= sizes[-3] < target / 2
            if has_stalled:
                break
            is_full = self._may_grow and target == ceiling and sizes[-1] > limit
            enough = REPAYS * held_out_spans + np.sqrt(held_out_spans)
            if is_full and losses[-2] - losses[-1] > enough:
                limit = min(2 * limit, LARGEST_SIZE)
        is_good = np.array(losses) <= (1 + OVERFITS) * min(losses)
        return limit if is_good[-1] else min(limit, max(np.array(sizes)[is_good].tolist()))

    def errors(self) -> Sites:
        likelihood = self._likelihood(0, self._sentences)
        likely = likelihood.likely_spans(self.weights, int(self._random.integers(1, 1 << 40)))
        return Sites(*likely, likelihood.gold, self._states, self._positions, self._random)

    def weigh(self, steps: int) -> None:
        """Where no rule speaks there must be no entity, so the intercept stays at or below -1."""
        loss = self._likelihood(0, self._sentences).loss
        is_refitted = self.reviewed.kept().is_refitted()
        is_free = np.append(is_refitted, np.ones(len(self.rules), np.bool_))
        is_intercept = np.array(
            [False] * len(is_refitted)
            + [self._is_intercept(rule.proposal.candidate) for rule in self.rules],
            np.bool_,
        )
        while True:
            at_bound = is_intercept & (self.weights >= -1)
            self.weights[at_bound] = -1
            may_move = is_free & ~at_bound
            self.weights = fit_from_hessian(loss, self.weights, self._hessian, may_move, steps)
            if (self.weights[is_intercept] <= -1).all():
                return

    def drop_weakest(self, size: int) -> None:
        # Gains are those of the round's sample, so prices are scaled to it.
        prices = self._brevity.prices([rule.proposal for rule in self.rules])
        self._drop(size, 0.7 * (LEAST_GAIN + prices * self._positions / len(self._corpus.gold)))
        self._brevity.adjust(places for proposal, places in self.rules if proposal.sign > 0)

    def settle(self) -> None:
        self._shrink_to_size()
        self._run_first_pass()
        self._shrink_to_size()

    def _shrink_to_size(self) -> None:
        """Drop a fifth of the rules at a time, so that the rest can be weighed in between."""
        while True:
            self._estimate_hessian()
            self.weigh(6)
            if not self._drop(max(self._size, int(0.8 * len(self.rules))), 0):
                return

    def _run_first_pass(self) -> None:
        """Let the rules see what they themselves find in the rest of the document."""
        if not self._second_pass:
            return
        edges, sentence_count = self._corpus.edges, self._corpus.sentence_count
        mined_wait = [self._tests.needs_findings(rule.proposal.candidate) for rule in self.rules]
        waits = [*map(tests_findings, self.reviewed.kept().rules), *mined_wait]
        found = self._likelihood(0, sentence_count).decode(np.where(waits, 0, self.weights))
        findings, reviewed = self._second_pass.evidence(found)
        sentence = spread(np.arange(sentence_count), edges)
        # Position 0 is an edge, which has no findings.
        self.findings = findings.take(np.arange(len(sentence)) * (sentence % HIDDEN > 0))
        self.search.use_findings(self.findings)
        self._use_verdicts(reviewed)
        for number in np.flatnonzero(mined_wait).tolist():
            candidate, sign, *_ = self.rules[number].proposal
            self.rules[number] = self._locate(candidate, sign)

    @property
    def _positions(self) -> int:
        """How many this round's sentences have."""
        return int(self._corpus.edges[self._sentences]) + 1

    def _likelihood(self, first: int, past: int) -> SpanLikelihood:
        places = [*self._kept_places, *([rule.places] for rule in self.rules)]
        return SpanLikelihood(self._corpus, places, first, past)

    def _held_out_loss(self) -> float:
        first, past = self._corpus.held_out, self._corpus.sentence_count
        return self._likelihood(first, past).loss(self.weights)[0] if first < past else 0

    def _use_verdicts(self, reviewed: Reviewed) -> None:
        self.reviewed = reviewed
        self._kept_places = [list(self._places_of(matched)) for matched in reviewed.kept().matched]
        self._barred = []
        for rule, gaps in reviewed.matched:
            # A rule with both ends of an entity is the twin of one about the whole entity.
            has_both_ends = len(rule.marks) == 2 and rule.balanced
            if has_both_ends or len(rule.marks) == 1:
                self._barred += self._places_of(Matched(rule._replace(whole=has_both_ends), gaps))

    def _places_of(self, matched: Matched) -> Iterator[Places]:
        """Those of a reviewed rule: one for each marker that the corpus has, or for its spans."""
        rule, gaps = matched
        types = ["", *self._corpus.columns.types]
        marks = rule.marks[:1] if rule.whole else rule.marks
        if rule.whole:
            gaps = gaps[gaps[:, 0] < gaps[:, 1]]
        for at, (_, marker) in zip(gaps.T, marks, strict=False):
            if marker == OUTSIDE:
                yield Places(OUTSIDE_ROW, ints(at), ints(at))
            elif marker.kind in MARKER_KINDS and marker.type in types:
                kind = WHOLE if rule.whole else MARKER_KINDS.index(marker.kind)
                state = types.index(marker.type) if self._states > 2 else 1
                end = gaps[:, 1] if rule.whole else at
                yield Places(kind * self._states + state, ints(at), ints(end))

    def _is_intercept(self, candidate: Candidate) -> bool:
        return candidate == self._intercept

    def _costs(self, proposals: Sequence[Proposal[Candidate]]) -> np.ndarray:
        return LEAST_GAIN + self._brevity.prices(proposals)

    def _likelihood_slopes(
        self, errors: Sites, candidates: Sequence[Candidate]
    ) -> tuple[np.ndarray, np.ndarray]:
        of_kept = from_rows([errors.among(places) for places in self._kept_places])
        mined = [*(rule.proposal.candidate for rule in self.rules), *candidates]
        return errors.slopes(stacked(of_kept, self.search.matched_sites(mined, errors)))

    def _locate(self, candidate: Candidate, sign: int) -> Chosen[Candidate]:
        support, occurrences, _, start, end, _ = self.search.occurrences.find([candidate])
        proposal = Proposal(candidate, sign, int(support[0]), int(occurrences[0]))
        return Chosen(proposal, Places(candidate.row(self._states), start, end))

    def _matched(self, chosen: Chosen[Candidate]) -> Matched:
        rule, (_, start, end) = self._tests.rule(chosen.proposal.candidate), chosen.places
        return Matched(rule, np.stack([start, end] if rule.whole else [start], axis=1))

    def _book_weights(self) -> np.ndarray:
        return self.weights / SHARPNESS


def _round(additions: int, size: int) -> Round:
    """The weights of a small book start far from their best, and are cheap to fit."""
    return Round(additions, 8 if size < 50 else 3, size)
