"""The short book's loss and its stepwise choice, against doing each the long way."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from patternner.arrays.items import word_items
from patternner.arrays.ragged import from_rows, ints, offsets_of
from patternner.arrays.spans import Spans
from patternner.kernels.mining import ANY_TYPE, CLOSE, INSIDE, OPEN, OUTSIDE_ROW, PENALTY, WHOLE
from patternner.learn import stepwise
from patternner.learn.matches import Places
from patternner.learn.spans.likelihood import SpanLikelihood
from patternner.learn.training_set import TrainingSet
from patternner.learn.weigh import fit_from_hessian
from patternner.rules.columns import Columns
from patternner.text.vocabulary import Vocabulary
from tests.kernels.readings import TYPES, annotations, listed

STATES = 3
seeds = pytest.mark.parametrize("seed", range(6))


def sites_of(annotation, gaps):
    """The row, start and end of all that a rule could weigh in it."""
    sites = {(OUTSIDE_ROW, gap, gap) for gap in gaps}
    for start, end, state in annotation:
        sites -= {(OUTSIDE_ROW, gap, gap) for gap in range(start, end + 1)}
        marks = [(WHOLE, start, end), (OPEN, start, start), (CLOSE, end, end)]
        marks += [(INSIDE, gap, gap) for gap in range(start + 1, end)]
        sites |= {(kind * STATES + s, a, b) for kind, a, b in marks for s in (state, ANY_TYPE)}
    return sites


class Problem:
    """Four short sentences, and a rule with random places for each row of sites."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        edges = ints(offsets_of(random.integers(2, 6, size=4)))
        self.sentences = []
        for left, right in pairwise(edges.tolist()):
            sites = {
                one: sites_of(one, range(left + 1, right + 1))
                for one in annotations(right, left + 1)
            }
            self.sentences.append((list(sites)[random.integers(len(sites))], sites))
        every = sorted(set().union(*(s for _, sites in self.sentences for s in sites.values())))
        rows = range(OUTSIDE_ROW, (WHOLE + 1) * STATES)
        self.rules = [[s for s in every if s[0] == row and random.random() < 0.5] for row in rows]
        self.places = [
            [Places(row, *map(ints, ints(rule).reshape(-1, 3).T[1:]))]
            for row, rule in zip(rows, self.rules, strict=True)
        ]
        spans = ints([span for gold, _ in self.sentences for span in gold]).reshape(-1, 3)
        words = ints(~np.isin(np.arange(edges[-1] + 1), edges))
        items, gold = word_items(edges, words, from_rows([[], []])), Spans(*map(ints, spans.T))
        self.corpus = TrainingSet(items, {}, Vocabulary(), gold, Columns(TYPES))
        self.weights = random.normal(0, 1.5, len(self.rules))

    def counts(self, sites):
        return np.array(
            [[len(held.intersection(r)) for r in self.rules] for held in sites.values()]
        )


@seeds
@pytest.mark.parametrize(("first", "past"), [(0, 4), (1, 3)])
def test_the_loss_and_its_gradient(seed, first, past):
    problem, false, miss = Problem(seed), 0.6, 2.0
    loss, gradient, best = 0.0, 0.0, []
    for gold, sites in problem.sentences[first:past]:
        counts = problem.counts(sites)
        counts -= counts[list(sites).index(gold)]
        costs = [false * len({*one} - {*gold}) + miss * len({*gold} - {*one}) for one in sites]
        scores = counts @ problem.weights
        loss, gradient = (
            loss + logsumexp(scores + costs),
            gradient + softmax(scores + costs) @ counts,
        )
        best.append({one for one, s in zip(sites, scores, strict=True) if s > scores.max() - 1e-5})
    likelihood = SpanLikelihood(problem.corpus, problem.places, first, past)
    value, slope = likelihood.loss(problem.weights, (false, miss))
    assert value == pytest.approx(loss, abs=1e-3)
    assert slope == pytest.approx(gradient, abs=1e-3)
    edges = problem.corpus.edges[first : past + 1].tolist()
    found = [
        (a + edges[0], b + edges[0], t) for a, b, t in listed(likelihood.decode(problem.weights))
    ]
    for (left, right), tied in zip(pairwise(edges), best, strict=True):
        assert tuple(span for span in found if left < span[0] < right) in tied


@seeds
def test_fitting_nears_the_least_loss_and_moves_only_free_weights(seed):
    from scipy.optimize import minimize

    problem = Problem(seed)
    likelihood, start = SpanLikelihood(problem.corpus, problem.places, 0, 4), problem.weights
    is_free = np.arange(len(start)) % 4 > 0

    def penalised(weights):
        loss, gradient = likelihood.loss(weights)
        return loss + PENALTY * weights @ weights / 2, (gradient + PENALTY * weights) * is_free

    fitted = fit_from_hessian(
        likelihood.loss, start, (PENALTY + 1) * np.eye(len(start)), is_free, 50
    )
    assert (fitted == start)[~is_free].all()
    assert penalised(fitted)[0] <= 1.01 * minimize(penalised, start, jac=True).fun


def quadratic(random, count=14):
    """Its gradient at 0, its Hessian, and what the best weights of some rules are and gain."""
    design = random.normal(size=(60, count)) + 0.7 * random.normal(size=(60, 1))
    gradient, hessian = 20 * random.normal(size=count), design.T @ design + PENALTY * np.eye(count)

    def refitted(rules):
        weights = np.linalg.solve(hessian[np.ix_(rules, rules)], gradient[rules])
        return weights, weights @ gradient[rules]

    return gradient, hessian, refitted


@seeds
def test_forward_adds_the_rule_that_gains_most_after_refitting(seed):
    random = np.random.default_rng(seed)
    (gradient, hessian, refitted), book = quadratic(random), [0, 1, 2]
    ease, cost = random.choice([-1, -0.5, 0.5, 1], 11), random.random(11)
    refused, expected = 4, []
    while len(expected) < 4:
        gains = {}
        for number in {*range(11)} - {refused, *expected}:
            weights, gain = refitted([*book, 3 + number])
            if weights[-1] * ease[number] > 0:
                gains[number] = (gain - refitted(book)[1]) * abs(ease[number]) - cost[number]
        if max(gains.values(), default=0) <= 0:
            break
        expected.append(max(gains, key=gains.get))
        book.append(3 + expected[-1])
    assert stepwise.forward(gradient, hessian, ease, cost, 4, refused.__ne__) == expected != []


def test_forward_passes_over_a_twin():
    hessian = np.full((2, 2), 50.0) + PENALTY * np.eye(2)
    gradient, ease = np.array([60.0, 59.0]), np.ones(2)
    assert stepwise.forward(gradient, hessian, ease, np.zeros(2), 2, lambda _: True) == [0]


@seeds
@pytest.mark.parametrize("most", [5, 14])
def test_backward_drops_the_rule_that_loses_least_after_refitting(seed, most):
    random = np.random.default_rng(seed)
    (_, hessian, refitted), book = quadratic(random), list(range(14))
    ease, cost = np.append(np.inf, 0.5 + random.random(13) / 2), 2 * random.random(14)
    is_kept, weights, worth = stepwise.backward(refitted(book)[0], hessian, ease, cost, most)
    while True:
        losses = {i: refitted(book)[1] - refitted([j for j in book if j != i])[1] for i in book}
        gains = {i: loss * ease[i] - cost[i] for i, loss in losses.items()}
        if len(book) <= most and min(gains.values()) > 0:
            break
        book.remove(min(gains, key=gains.get))
    assert np.flatnonzero(is_kept).tolist() == book
    assert weights[is_kept] == pytest.approx(refitted(book)[0])
    assert worth[is_kept] == pytest.approx(list(losses.values()))
