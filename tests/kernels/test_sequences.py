"""The decoder, the sums over sequences and the gradient, against a list of every sequence."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from patternner.arrays.bonuses import BARRED, collected, no_bonuses
from patternner.arrays.decode import GOES_ON, OPENS, best_spans, expectations, token_marginals
from patternner.arrays.ragged import from_rows, ints, offsets_of
from patternner.arrays.spans import Spans
from patternner.arrays.train import Examples, Regime, untrained
from patternner.kernels.engine import FORCED, SETTLED, span_probabilities, train_pass
from patternner.rules.columns import Columns, FirstSpan, OneSpan, Succession
from patternner.rules.rule import Marker
from tests.kernels.readings import (
    TYPES,
    annotations,
    cells,
    listed,
    scored_annotations,
    with_probabilities,
)

PAIRS = [
    (Marker("close", "pers"), Marker("open", "loc")),
    (Marker("close", "loc"), Marker("open", "loc")),
]
FOLLOWERS = [Marker("follows", "loc", "pers"), Marker("follows", "pers", "pers")]
LATTICES = {
    "summed pairs": (Columns(TYPES), None),
    "listed pairs": (Columns(TYPES, PAIRS), PAIRS),
    "succession": (Succession(TYPES, FOLLOWERS), None),
    "one span": (OneSpan(TYPES), None),
    "first span": (FirstSpan(TYPES), None),
}


def decode(*arguments):
    found = best_spans(*arguments)
    return found, span_probabilities(*arguments, found)


def spans_of(rows):
    return Spans(*map(ints, ints(rows).reshape(-1, 3).T))


def bonuses_of(values):
    return collected(*spans_of(list(values)), np.array(list(values.values()), float))[0]


def every_span(length):
    places = product(range(length), range(length + 1), (1, 2))
    return [span for span in places if span[0] < span[1]]


class Batch:
    """A few short sentences with random scores and bonuses, and what trying everything finds."""

    def __init__(self, columns, pairs, spread, seed):
        random = np.random.default_rng(seed)
        self.edges = edges = ints(offsets_of(random.integers(2, 6, size=3)))
        self.scores = random.normal(0, spread, (edges[-1] + 2, len(columns))).astype(np.float32)
        self.best, self.of_spans, self.log_total = [], Counter(), 0.0
        self.cells, given = np.zeros(self.scores.shape), {}
        for left, right in pairwise(edges.tolist()):
            first, length = left + 1, right - left - 1
            scores, share = self.scores[first : right + 1], random.choice([0, 0.3, 1])
            values = {
                span: BARRED if random.random() < 0.25 else random.normal(0, spread)
                for span in every_span(length)
                if random.random() < share
            }
            totals = scored_annotations(scores, columns, pairs, values)
            totals = {one: total for one, total in totals.items() if total > BARRED}
            some = list(totals)[random.integers(len(totals))] if seed % 2 else ()
            forced = {span for span in some if random.random() < 0.6}
            totals = {one: total for one, total in totals.items() if forced <= set(one)}
            values |= dict.fromkeys(forced, FORCED)
            placed = {(a, b, t): (first + a, first + b, t) for a, b, t in every_span(length)}
            given |= {placed[span]: value for span, value in values.items()}
            self.best += map(placed.get, max(totals, key=totals.get))
            self.log_total += logsumexp(list(totals.values()))
            self.of_spans.update(dict.fromkeys(placed.values(), 0))
            for one, probability in with_probabilities(totals):
                self.of_spans.update({placed[span]: probability for span in one})
                self.cells[first:][cells(one, length, columns, pairs)] += probability
        self.has_forced = FORCED in given.values()
        self.arguments = columns.lattice(), self.scores, bonuses_of(given), edges


@pytest.fixture(
    scope="module", params=product(LATTICES, [1, 12]), ids=lambda pair: f"{pair[0]}-{pair[1]}"
)
def batches(request):
    name, spread = request.param
    return [Batch(*LATTICES[name], spread, seed) for seed in range(16)]


def test_the_best_spans_and_their_probabilities(batches):
    for batch in batches:
        found, probabilities = decode(*batch.arguments)
        assert listed(found) == batch.best
        assert probabilities == pytest.approx([batch.of_spans[s] for s in batch.best], abs=1e-4)


def test_the_probability_of_any_span(batches):
    for batch in batches:
        found = span_probabilities(*batch.arguments, spans_of(list(batch.of_spans)))
        assert found == pytest.approx(list(batch.of_spans.values()), abs=1e-4)


@pytest.mark.parametrize("floor", [0.01, 0.3])
def test_expectations(batches, floor):
    for batch in batches:
        found, bonuses = expectations(*batch.arguments, floor, 0), batch.arguments[2]
        assert batch.has_forced or found.log_total == pytest.approx(batch.log_total, abs=1e-3)
        np.testing.assert_allclose(found.cells, batch.cells, atol=1e-4)
        of_bonuses = [batch.of_spans[span] for span in listed(bonuses)]
        assert found.of_bonuses == pytest.approx(of_bonuses, abs=1e-4)
        likely = {span: share for span, share in batch.of_spans.items() if share >= floor}
        assert dict(zip(listed(found.likely), found.of_likely, strict=True)) == pytest.approx(
            likely, abs=1e-4
        )


def test_a_sample_of_the_unlikely_spans_is_unbiased(batches):
    batch, means = batches[0], dict.fromkeys(batches[0].of_spans, 0.0)
    for seed in np.random.default_rng(0).integers(1, 1 << 40, 1_000).tolist():
        found = expectations(*batch.arguments, 0.1, seed)
        for span, share in zip(listed(found.likely), found.of_likely, strict=True):
            means[span] += share / 1_000
    assert means == pytest.approx(dict(batch.of_spans), abs=0.008)


def test_token_marginals(batches):
    for batch in batches:
        found, expected = token_marginals(*batch.arguments), np.zeros((batch.edges[-1] + 1, 3, 2))
        for (start, end, state), share in batch.of_spans.items():
            expected[start, state, OPENS] += share
            expected[start + 1 : end, state, GOES_ON] += share
        np.testing.assert_allclose(found[:, 1:3], expected[:, 1:], atol=1e-4)
        assert np.delete(found.sum(axis=(1, 2)), batch.edges) == pytest.approx(1, abs=1e-4)


def decoded(columns, scores, edges, bonuses=None):
    bonuses = bonuses_of(bonuses) if bonuses else no_bonuses()
    found, probabilities = decode(columns.lattice(), scores, bonuses, edges)
    return dict(zip(listed(found), probabilities, strict=True))


def test_any_number_of_spans_can_be_barred():
    columns, length = Columns(["pers"]), 300
    scores = np.zeros((length + 3, len(columns)), np.float32)
    scores[:, 2:] = 5
    barred = {(start, start + n, 1): BARRED for start in range(1, length) for n in (1, 2)}
    found = decoded(columns, scores, ints([0, length + 1]), barred | {(300, 301, 1): BARRED})
    assert list(found) == [(start, start + 3, 1) for start in range(1, length, 3)]


@pytest.mark.parametrize("pairs", [None, PAIRS], ids=["summed pairs", "listed pairs"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_huge_weights_still_give_probabilities(pairs, share):
    columns, random = Columns(TYPES, pairs), np.random.default_rng(0)
    scores = random.normal(0, 1e5, (502, len(columns))).astype(np.float32)
    spans = product(range(1, 490), range(1, 5), (1, 2))
    bonuses = {(a, a + n, t): random.normal(0, 1e5) for a, n, t in spans if random.random() < share}
    probabilities = decoded(columns, scores, ints([0, 500]), bonuses).values()
    assert probabilities
    assert all(0 <= probability <= 1 for probability in probabilities)


def test_without_evidence_nothing_is_marked():
    columns = Columns(TYPES)
    assert decoded(columns, np.zeros((7, len(columns)), np.float32), ints([0, 5])) == {}


@pytest.mark.parametrize("bonus", [None, {(1, 20_000, 1): 2.0}])
def test_the_probability_of_a_very_long_span_does_not_underflow(bonus):
    columns = Columns(["pers"])
    scores = np.full((20_002, len(columns)), -40, np.float32)
    scores[1, 2] = scores[2:-2, 1] = scores[-2, 3] = -10
    assert decoded(columns, scores, ints([0, 20_000]), bonus) == {(1, 20_000, 1): pytest.approx(1)}


@pytest.mark.parametrize("kind", [Columns, FirstSpan, OneSpan])
@pytest.mark.parametrize("seed", range(8))
def test_one_step_of_training_follows_the_gradient(seed, kind):
    """Each gap and each weighed span has features to itself, so each weight takes a single step."""
    random, columns, length = np.random.default_rng(seed), kind(TYPES), 4
    gaps, width = length + 1, len(columns)
    choices = [one for one in annotations(length) if len(one) < 2 or kind is Columns]
    gold = choices[random.integers(1, len(choices))]
    start, end, state = spans_of(gold)
    features = from_rows([[], *([gap] for gap in range(gaps)), []])
    single_column = ints(random.integers(width, size=gaps))
    some = [span for span in every_span(length) if random.random() < 0.5]
    bonuses = bonuses_of({(a + 1, b + 1, t): 0.0 for a, b, t in some})
    weighed = [(a - 1, b - 1, t) for a, b, t in listed(bonuses)]
    examples = Examples(
        edges=ints([0, gaps]),
        gold=columns.gold(Spans(start + 1, end + 1, state), ints([0, gaps])),
        rows=features,
        singles=features,
        single_weight=ints(range(gaps)),
        single_column=single_column,
        spans=bonuses,
        span_weights=from_rows([[gaps + number] for number in range(len(weighed))]),
        is_gold=np.array([span in gold for span in weighed]),
    )
    regime = Regime(0.5, 0.25, row_dropout=0.0, single_dropout=0.0, margin=1.0, miss_margin=0.5)
    parameters = untrained(gaps, width, gaps + len(weighed), damping=2.0)
    rows, singles = parameters.rows[:, 0, :width], parameters.singles[:, 0]
    rows[:], singles[:] = random.normal(size=rows.shape), 1 + random.random(len(singles))

    truth = np.zeros((gaps, width))
    truth[cells(gold, length, columns)] = 1
    scores = regime.row_rate * rows - regime.margin * truth
    scores[range(gaps), single_column] += regime.single_rate * singles[:gaps]
    scores[:, 0] += regime.miss_margin * (1 - truth[:, 0])
    values = dict(zip(weighed, regime.single_rate * singles[gaps:], strict=True))
    gradient, of_spans = -truth, -examples.is_gold.astype(float)
    for one, share in with_probabilities(scored_annotations(scores, columns, None, values)):
        gradient[cells(one, length, columns)] += share
        of_spans += [share * (span in one) for span in weighed]
    gradient[np.abs(gradient).max(axis=1) < SETTLED] = of_spans[np.abs(of_spans) < SETTLED] = 0
    step, span_step = (slope / np.sqrt(2 + slope**2) for slope in (gradient, of_spans))
    expected_rows = rows - step
    expected_singles = singles - np.append(step[range(gaps), single_column], span_step)

    train_pass(columns.lattice(), examples, parameters, regime, ints([0]), seed)
    assert rows == pytest.approx(expected_rows, abs=1e-4)
    assert singles == pytest.approx(expected_singles, abs=1e-4)
