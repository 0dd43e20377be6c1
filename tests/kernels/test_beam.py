"""The beam search, against trying every answer."""

from itertools import combinations, product

import numpy as np
import pytest

from patternner.arrays.joint import Space, Terms
from patternner.arrays.ragged import ints
from patternner.kernels.engine import NONE, best_parts, perceptron

FEATURES = 12


def random_problem(random, sentences=2):
    """Also returns each part's tokens, as a set. A link has none."""
    firsts, resumes, needs, forced, tokens, ends = [0], [], [], [], [], []
    for sentence in range(sentences):
        base = 10 * sentence
        spans = {
            (base + a, base + a + int(random.integers(1, 3))) for a in random.integers(5, size=5)
        }
        segments = []
        for start, end in sorted(spans, key=lambda own: own[::-1]):
            own, alone = len(ends), sum(a < end and start < b for a, b in spans) == 1
            resumes.append(sum(earlier <= start for earlier in ends))
            needs.append((NONE, NONE))
            forced.append(alone and random.random() < 0.4)
            tokens.append(set(range(start, end)))
            ends.append(end)
            for other in [i for i in segments if ends[i] <= start and random.random() < 0.6]:
                resumes.append(len(ends))
                needs.append((other, own))
                forced.append(False)
                tokens.append(set())
                ends.append(end)
            segments.append(own)
        firsts.append(len(ends))
    offsets, others = [0], []
    for part in range(len(ends)):
        earlier = np.arange(max(own for own in firsts if own <= part), part)
        for count in range(min(len(earlier), 2) + 1):
            others.append([*random.choice(earlier, count, replace=False), NONE, NONE][:2])
        offsets.append(len(others))
    space = Space(ints(firsts), ints(resumes), ints(needs), np.array(forced))
    features = ints(random.integers(FEATURES, size=len(others)))
    return space, Terms(ints(offsets), ints(others), features, random.random(len(others))), tokens


def counts(terms, held):
    total = np.zeros(FEATURES)
    for part in held:
        for term in range(*terms.offsets[part : part + 2]):
            if set(terms.others[term]) <= {NONE, *held}:
                total[terms.feature[term]] += terms.value[term]
    return total


def answers(space, tokens, sentence):
    parts = range(*space.sentences[sentence : sentence + 2])
    for mask in product((False, True), repeat=len(parts)):
        held = {part for part, own in zip(parts, mask, strict=True) if own}
        if (
            all(part in held for part in parts if space.forced[part])
            and not any(tokens[a] & tokens[b] for a, b in combinations(held, 2))
            and all(set(space.needs[part]) <= {NONE, *held} for part in held)
        ):
            yield held


@pytest.mark.parametrize("seed", range(25))
def test_a_wide_beam_finds_the_best_answer_and_a_narrow_one_a_possible_one(seed):
    random = np.random.default_rng(seed)
    space, terms, tokens = random_problem(random)
    weights, bonus = random.normal(0.3, 1, FEATURES), random.normal(0, 0.3, len(tokens))
    wide, narrow = (best_parts(space, terms, weights, bonus, width) for width in (4096, 2))
    for sentence in range(2):
        parts = set(range(*space.sentences[sentence : sentence + 2]))
        every = list(answers(space, tokens, sentence))
        best = max(every, key=lambda held: counts(terms, held) @ weights + bonus[list(held)].sum())
        assert set(np.flatnonzero(wide)) & parts == best
        assert set(np.flatnonzero(narrow)) & parts in every


@pytest.mark.parametrize("width", [1, 8])
def test_the_perceptron_learns_what_some_weights_would_choose(width):
    random = np.random.default_rng(0)
    space, terms, tokens = random_problem(random, sentences=12)
    none = np.zeros(len(tokens))
    gold = best_parts(space, terms, random.normal(0.3, 1, FEATURES), none, width)
    order = ints(np.tile(np.arange(12), 3000))
    start, rates = np.zeros(FEATURES), np.ones(FEATURES)
    assert (best_parts(space, terms, start, none, width) != gold).any()
    learned = perceptron(space, terms, gold, none, start, rates, order, width)
    assert (best_parts(space, terms, learned, none, width) == gold).all()


def test_an_update_comes_early_and_the_weights_are_averaged():
    """Three segments in a row. Gold has none, and a beam of one loses it at the first."""
    space = Space(ints([0, 3]), ints([0, 1, 2]), ints([[NONE, NONE]] * 3), np.zeros(3, bool))
    terms = Terms(ints([0, 1, 2, 3]), space.needs, ints([0, 1, 2]), np.ones(3))
    gold, none, ones = np.zeros(3, bool), np.zeros(3), np.ones(3)

    def trained(visits, width):
        return perceptron(space, terms, gold, none, ones, 2 * ones, ints([0] * visits), width)

    assert trained(1, width=1).tolist() == [-1, 1, 1]
    assert trained(2, width=1).tolist() == [-1, 0, 1]
    assert trained(1, width=8).tolist() == [-1, -1, -1]
