"""The short form of relations: its search against regular expressions, and the books it writes."""

import re
from itertools import product

import numpy as np
import pytest

import patternner
from patternner.arrays.ragged import from_rows, ints
from patternner.kernels import mining
from patternner.learn.pairs.patterns import PairMatcher, PairStep, add_test, generalisations
from patternner.review.concordances.search import Concordance
from patternner.rules.rule import lists_in
from tests.layers.stories import mined, staff, story, triples

TESTS = 4


def matches(steps, frame):
    """A token is spelled as the letter for its set of tests."""
    pattern = ""
    for tests, skips in steps:
        wanted = sum(1 << test for test in set(tests))
        letters = "".join(chr(97 + held) for held in range(1 << TESTS) if held & wanted == wanted)
        pattern += ".*" * skips + f"[{letters}]"
    return bool(re.search(pattern, "".join(chr(97 + held) for held in frame)))


@pytest.mark.parametrize("seed", range(10))
def test_every_way_to_narrow_a_pattern_is_counted_as_regular_expressions_would(seed):
    random = np.random.default_rng(seed)
    frames = [random.integers(1 << TESTS, size=random.integers(1, 9)).tolist() for _ in range(40)]
    tokens = [held for frame in frames for held in (0, *frame)] + [0]
    tests = from_rows([[t for t in range(TESTS) if held >> t & 1] for held in tokens])
    matcher = PairMatcher(tests, ints(np.cumsum([0, *(len(f) + 1 for f in frames)])), TESTS)
    steps = tuple(
        PairStep((int(random.integers(TESTS)),), bool(i == 0 or random.integers(2)))
        for i in range(1 + seed % 3)
    )
    pairs = matcher.pairs(steps)
    totals = matcher.totals(steps, pairs, np.ones((len(pairs), 1), np.float32))
    for index, test in product(range(len(steps) + 1), range(TESTS)):
        ways = [mining.ON_STEP] * (index < len(steps))
        if index == len(steps) or steps[index].skips:
            ways += [mining.ANYWHERE, *[mining.JUST_AFTER] * (index > 0)]
            ways += [mining.JUST_BEFORE] * (index < len(steps))
            ways += [mining.ALONE] * (0 < index < len(steps))
        for way in ways:
            if way == mining.ON_STEP and test in steps[index].tests:
                continue
            child = add_test(steps, index, way, test)
            wanted = [i for i, frame in enumerate(frames) if matches(child, frame)]
            assert matcher.pairs(child).tolist() == wanted
            assert totals[index, way, test, 0] == len(wanted)
            assert (test, steps) in generalisations(child)


@pytest.fixture(scope="module")
def book():
    return mined(staff(), given_entities=True, preset="rules")


def test_a_few_sound_rules_decide(book):
    assert len(book.rules) < 60 and all(rule.support is not None for rule in book.rules)
    speaking = [rule for rule in book.rules if rule.steps and rule.weight > 0]
    assert all(rule.support >= 5 and rule.confidence >= 0.5 for rule in speaking)
    found = book(story("Last year [org Xy] hired [pers Qu]."))
    assert triples(found) == [("Qu", "works_for", "Xy")]
    assert not book(story("[pers Qu] often criticised [org Xy].")).relations


def test_with_every_rule_for_a_relation_rejected_none_is_found(book, tmp_path):
    book.save(tmp_path / "book")
    review = patternner.Review(tmp_path / "book")
    for key, rule in list(review.rules.items()):
        if rule.marks[0].marker.type:
            review.reject(key)
    assert not review.book(story("Last year [org Xy] hired [pers Qu].")).relations


def test_the_lists_of_a_head_are_those_of_all_its_words_when_mining_and_after():
    """Only the first word of a name tells, and never the last, which its token copies."""
    corpus = [
        story(f"[pers {title} Q{i}] met [org Acme] {i} times.", *[("leads", 0, 1)] * (i % 8 < 4))
        for i, title in enumerate(["Xa", "Xb", "Xc", "Xd", "Ya", "Yb", "Yc", "Yd"] * 15)
    ]
    book = patternner.mine(corpus, language="en", given_entities=True, preset="rules", max_rules=3)
    rule = next(rule for rule in book.rules if rule.steps and rule.weight > 0)
    name = next(name for name in lists_in(rule.steps) if name.endswith("head_of_leads"))
    assert "in the head of leads" in book.contents.lists[name]
    (hits,) = Concordance(book.contents, corpus).find([rule])
    assert hits.right.sum() == rule.support == 60
