"""The decoder, span probabilities and the gradient, against a list of every sequence."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import softmax

from patternner.engine.decode import Spans, best_path, spans
from patternner.engine.marginals import span_probabilities
from patternner.engine.ragged import from_rows, ints, offsets_of
from patternner.engine.spans import MOST_SHADOWS, decode
from patternner.engine.train import SETTLED, Examples, Regime, train_pass, untrained
from patternner.rules.columns import Columns, FirstSpan, OneSpan
from patternner.rules.rule import FIRST, OUTSIDE, Marker

TYPES = ["loc", "pers"]
PAIRS = [
    (Marker("close", "pers"), Marker("open", "loc")),
    (Marker("close", "loc"), Marker("open", "loc")),
]


def annotations(length, start=0):
    """Every flat set of spans, each as its start, end and state."""
    if start == length:
        yield ()
        return
    yield from annotations(length, start + 1)
    for end, state in product(range(start + 1, length + 1), (1, 2)):
        yield from (((start, end, state), *rest) for rest in annotations(length, end))


def cells(annotation, length, columns, pairs):
    """The gap and column of each score that an annotation takes; None if it is impossible."""
    taken = []
    for gap in range(length + 1):
        markers = (
            *(Marker("close", TYPES[t - 1]) for _, end, t in annotation if end == gap),
            *(Marker("open", TYPES[t - 1]) for start, _, t in annotation if start == gap),
            *(Marker("inside", TYPES[t - 1]) for start, end, t in annotation if start < gap < end),
        ) or (OUTSIDE,)
        if pairs is None or len(markers) == 1:
            taken += [(gap, columns.markers.index(marker)) for marker in markers]
        elif markers in pairs:
            taken.append((gap, *columns.of_gap(markers)))
        else:
            return None
    if annotation and FIRST in columns.markers:
        taken.append((annotation[0][0], columns.markers.index(FIRST)))
    return tuple(zip(*taken, strict=True))


def scored_annotations(scores, columns, pairs):
    length = len(scores) - 1
    possible = (one for one in annotations(length) if len(one) < 2 or type(columns) is not OneSpan)
    taken = {one: cells(one, length, columns, pairs) for one in possible}
    return {one: scores[own].sum(dtype=float) for one, own in taken.items() if own}


def decoded(columns, scores, edges):
    lattice = columns.lattice()
    found = spans(lattice, best_path(lattice, scores, edges))
    probabilities = span_probabilities(lattice, scores, edges, found)
    return dict(zip(zip(*(c.tolist() for c in found), strict=True), probabilities, strict=True))


each_lattice = pytest.mark.parametrize(
    ("columns", "pairs"),
    [
        (Columns(TYPES), None),
        (Columns(TYPES, PAIRS), PAIRS),
        (OneSpan(TYPES), None),
        (FirstSpan(TYPES), None),
    ],
    ids=["summed pairs", "listed pairs", "one span", "first span"],
)


@each_lattice
@pytest.mark.parametrize("spread", [1, 30])
def test_the_best_spans_and_their_probabilities(columns, pairs, spread):
    for seed in range(15):
        random = np.random.default_rng(seed)
        edges = ints(offsets_of(random.integers(2, 6, size=3)))
        scores = random.normal(0, spread, (edges[-1] + 2, len(columns))).astype(np.float32)
        expected = {}
        for left, right in pairwise(edges.tolist()):
            totals = scored_annotations(scores[left + 1 : right + 1], columns, pairs)
            shares = dict(zip(totals, softmax(list(totals.values())), strict=True))
            for span in max(totals, key=totals.get):
                placed = (span[0] + left + 1, span[1] + left + 1, span[2])
                expected[placed] = sum(share for one, share in shares.items() if span in one)
        assert decoded(columns, scores, edges) == pytest.approx(expected, abs=1e-4)


def decoded_without(barred, columns, scores, edges):
    found, shares = decode(
        columns.lattice(), scores, edges, Spans(*map(ints, zip(*barred, strict=True)))
    )
    return dict(zip(zip(*(c.tolist() for c in found), strict=True), shares, strict=True))


@each_lattice
@pytest.mark.parametrize("spread", [1, 10])
def test_barred_spans_are_neither_found_nor_given_a_share(columns, pairs, spread):
    for seed in range(25):
        random = np.random.default_rng(seed)
        edges = ints(offsets_of(random.integers(2, 6, size=4)))
        scores = random.normal(0, spread, (edges[-1] + 2, len(columns))).astype(np.float32)
        expected, barred = {}, []
        for left, right in pairwise(edges.tolist()):
            totals = scored_annotations(scores[left + 1 : right + 1], columns, pairs)
            share = random.choice([0, 0.2, 0.7])
            own = {span for span in sorted(set().union(*totals)) if random.random() < share}
            barred += [(start + left + 1, end + left + 1, state) for start, end, state in own]
            totals = {one: total for one, total in totals.items() if own.isdisjoint(one)}
            shares = dict(zip(totals, softmax(list(totals.values())), strict=True))
            for span in max(totals, key=totals.get):
                placed = (span[0] + left + 1, span[1] + left + 1, span[2])
                expected[placed] = sum(share for one, share in shares.items() if span in one)
        if barred:
            found = decoded_without(barred, columns, scores, edges)
            assert found == pytest.approx(expected, abs=1e-4)


def test_past_the_limit_barred_spans_are_still_never_found():
    columns, length = Columns(["pers"]), 3 * MOST_SHADOWS
    scores = np.zeros((length + 3, len(columns)), np.float32)
    scores[:, 2:] = 5
    barred = [(start, start + 1, 1) for start in range(1, length + 1)]
    found = decoded_without(barred, columns, scores, ints([0, length + 1]))
    assert list(found) == [(start, start + 2, 1) for start in range(1, length, 2)]


@pytest.mark.parametrize("pairs", [None, PAIRS], ids=["summed pairs", "listed pairs"])
def test_huge_weights_still_give_probabilities(pairs):
    columns = Columns(TYPES, pairs)
    scores = np.random.default_rng(0).normal(0, 1e5, (502, len(columns))).astype(np.float32)
    probabilities = decoded(columns, scores, ints([0, 500])).values()
    assert probabilities
    assert all(0 <= probability <= 1 for probability in probabilities)


def test_without_evidence_nothing_is_marked():
    columns = Columns(TYPES)
    assert decoded(columns, np.zeros((7, len(columns)), np.float32), ints([0, 5])) == {}


def test_the_probability_of_a_very_long_span_does_not_underflow():
    columns = Columns(["pers"])
    scores = np.full((20_002, len(columns)), -40, np.float32)
    scores[1, 2] = scores[2:-2, 1] = scores[-2, 3] = -10
    assert decoded(columns, scores, ints([0, 20_000])) == {(1, 20_000, 1): pytest.approx(1)}


@pytest.mark.parametrize("kind", [Columns, FirstSpan, OneSpan])
@pytest.mark.parametrize("seed", range(8))
def test_one_step_of_training_follows_the_gradient(seed, kind):
    """Each gap has one feature of each kind to itself, so each weight takes a single step."""
    random, columns, length = np.random.default_rng(seed), kind(TYPES), 4
    gaps, width = length + 1, len(columns)
    choices = [one for one in annotations(length) if len(one) < 2 or kind is Columns]
    gold = choices[random.integers(1, len(choices))]
    start, end, state = map(ints, zip(*gold, strict=True))
    features = from_rows([[], *([gap] for gap in range(gaps)), []])
    single_column = ints(random.integers(width, size=gaps))
    examples = Examples(
        edges=ints([0, gaps]),
        gold=columns.gold(Spans(start + 1, end + 1, state), ints([0, gaps])),
        rows=features,
        singles=features,
        single_weight=ints(range(gaps)),
        single_column=single_column,
    )
    regime = Regime(0.5, 0.25, row_dropout=0.0, single_dropout=0.0, margin=1.0, miss_margin=0.5)
    parameters = untrained(gaps, width, gaps, damping=2.0)
    rows, singles = parameters.rows[:, 0, :width], parameters.singles[:, 0]
    rows[:], singles[:] = random.normal(size=rows.shape), 1 + random.random(gaps)

    truth = np.zeros((gaps, width))
    truth[cells(gold, length, columns, None)] = 1
    scores = regime.row_rate * rows - regime.margin * truth
    scores[range(gaps), single_column] += regime.single_rate * singles
    scores[:, 0] += regime.miss_margin * (1 - truth[:, 0])
    totals = scored_annotations(scores, columns, None)
    gradient = -truth
    for one, share in zip(totals, softmax(list(totals.values())), strict=True):
        gradient[cells(one, length, columns, None)] += share
    gradient[np.abs(gradient).max(axis=1) < SETTLED] = 0
    step = gradient / np.sqrt(2 + gradient**2)
    expected_rows, expected_singles = rows - step, singles - step[range(gaps), single_column]

    train_pass(columns.lattice(), examples, parameters, regime, ints([0]), seed)
    assert rows == pytest.approx(expected_rows, abs=1e-4)
    assert singles == pytest.approx(expected_singles, abs=1e-4)
