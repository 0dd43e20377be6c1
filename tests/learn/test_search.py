"""The miner and the informative filter, against brute force."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpgrowth

from patternner.arrays.ragged import ints
from patternner.errors import PatternnerError
from patternner.kernels.engine import END, NO_STEP, START
from patternner.kernels.mining import NO_MARK
from patternner.learn.paper.search import Ladder, frequent_rules
from patternner.learn.thresholds import Thresholds
from patternner.settings import Settings

NOUN, VERB, PROPN = 3, 4, 5
TAG_OF_LEMMA = {6: NOUN, 7: NOUN, 8: VERB}
TOKENS = [(PROPN, NO_STEP), *((tag, lemma) for lemma, tag in TAG_OF_LEMMA.items())]


def random_ladder(random, *, edges=False):
    """Sentences in which half of the entities follow from the words, and many are adjacent."""
    edge = (START if edges else NO_STEP, NO_STEP)
    rows, entities = [edge], []
    for _ in range(random.randint(4, 9)):
        for _ in range(random.randint(1, 4)):
            words = random.choices(TOKENS, k=random.randint(1, 2))
            if words[0][0] == PROPN or random.random() < 0.3:
                entities.append((len(rows), len(rows) + len(words), random.randrange(2)))
            rows += words
        rows.append(edge)
    steps, marks = ints(rows), np.full((len(rows) + 1, 2), NO_MARK, np.int32)
    for start, end, kind in entities:
        marks[start, 1], marks[end, 0] = kind, 2 + kind
    is_token = steps[:, 0] > END
    return Ladder(steps, marks, is_token, ints(np.flatnonzero(is_token[:-1] | edges)))


def occurrences(ladder, length):
    """Each occurrence of each pattern, as its steps and the gaps around them."""

    def grow(steps, gaps):
        if steps and steps != (START,):
            yield steps, gaps
        at = gaps[-1]
        if len(steps) == length or END in steps:
            return
        for step in ladder.steps[at].tolist():
            if step == START:
                yield from grow((*steps, END if steps else START), (*gaps, at + 1))
            elif step >= 0:
                yield from grow((*steps, step), (*gaps, at + 1))

    for start in ladder.starts.tolist():
        yield from grow((), (start,))


def brute_force(ladder, thresholds):
    """From each rule, as steps and markers, to its support and its pattern's count."""
    totals, supports = Counter(), Counter()
    for steps, gaps in occurrences(ladder, thresholds.length):
        totals[steps] += 1
        markers = [
            (step, side, int(ladder.marks[gaps[step], side]))
            for step in range(START in steps, len(gaps) - (END in steps))
            for side in (0, 1)
            if ladder.marks[gaps[step], side] != NO_MARK
        ]
        for size in range(1, len(markers) + 1):
            supports.update((steps, chosen) for chosen in combinations(markers, size))
    return {
        rule: (support, totals[rule[0]])
        for rule, support in supports.items()
        if support >= thresholds.support
        and Fraction(support, totals[rule[0]]) >= thresholds.confidence
    }


def as_dict(found):
    rules = {}
    for steps, marks, support, total, _ in zip(*found, strict=True):
        places = np.argwhere(marks != NO_MARK).tolist()
        markers = tuple((step, side, int(marks[step, side])) for step, side in places)
        rules[tuple(steps[steps != NO_STEP].tolist()), markers] = int(support), int(total)
    assert len(rules) == len(found.support), "a rule was found twice"
    return rules


def random_thresholds(random):
    confidence = random.choice(["1/10", "1/3", "1/2", "2/3", "1"])
    return Thresholds(random.randint(1, 4), Fraction(confidence), random.randint(1, 4))


@pytest.mark.parametrize("edges", [False, True])
def test_the_miner_finds_what_brute_force_finds(edges):
    for seed in range(25):
        random = Random(seed)
        ladder = random_ladder(random, edges=edges)
        thresholds = random_thresholds(random)
        found, count = frequent_rules(ladder, thresholds, informative=False)
        expected = brute_force(ladder, thresholds)
        assert (as_dict(found), count) == (expected, len(expected))


def generalises(general, specific):
    """It has higher items, fewer items at either end, or fewer markers."""
    (steps, markers), (other_steps, other_markers) = general, specific
    return general != specific and any(
        all(a in (b, TAG_OF_LEMMA.get(b)) for a, b in zip(steps, other_steps[shift:], strict=False))
        and all((step + shift, *rest) in other_markers for step, *rest in markers)
        for shift in range(len(other_steps) - len(steps) + 1)
    )


def test_of_rules_that_occur_equally_often_only_the_most_specific_stays():
    for seed in range(40):
        random = Random(seed)
        ladder, thresholds = random_ladder(random), random_thresholds(random)
        thresholds = thresholds._replace(support=max(thresholds.support, thresholds.length - 1))
        every, by_support = brute_force(ladder, thresholds), defaultdict(list)
        for rule, (support, _) in every.items():
            by_support[support].append(rule)
        expected = {
            rule: counts
            for rule, counts in every.items()
            if not any(generalises(rule, other) for other in by_support[counts[0]])
        }
        found, count = frequent_rules(ladder, thresholds, informative=True)
        assert (as_dict(found), count) == (expected, len(every))


@pytest.mark.parametrize("length", [1, 2, 3])
def test_supports_agree_with_mlxtend_over_windows(length):
    ladder, support = random_ladder(Random(0)), 2
    windows = [
        {(k, "step", int(s)): True for k in range(length) for s in ladder.steps[at + k] if s >= 0}
        | {
            (k, side, int(marker)): True
            for k in range(length + 1)
            for side, marker in enumerate(ladder.marks[at + k])
            if marker != NO_MARK
        }
        for at in ladder.starts
        if ladder.is_token[at : at + length].all()
    ]
    names = list({name for window in windows for name in window})
    table = pd.DataFrame([[name in window for name in names] for window in windows])
    expected = {}
    for share, itemset in fpgrowth(table, (support - 0.5) / len(windows)).to_numpy():
        chosen = [names[column] for column in itemset]
        steps = sorted((k, value) for k, kind, value in chosen if kind == "step")
        markers = tuple(sorted(name for name in chosen if name[1] != "step"))
        if markers and [k for k, _ in steps] == list(range(length)):
            expected[tuple(value for _, value in steps), markers] = round(share * len(windows))
    found, _ = frequent_rules(ladder, Thresholds(support, Fraction(0), length), informative=False)
    assert expected
    assert {r: n for r, (n, _) in as_dict(found).items() if len(r[0]) == length} == expected


def ten_names(marked):
    """Ten sentences of one proper noun, of which some open an entity."""
    steps = ints([[NO_STEP], [PROPN]] * 10 + [[NO_STEP]])
    marks = np.full((22, 2), NO_MARK, np.int32)
    marks[1 : 2 * marked : 2, 1] = 0
    return Ladder(steps, marks, steps[:, 0] > 0, ints(range(1, 20, 2)))


@pytest.mark.parametrize(
    ("marked", "support", "confidence", "count"),
    [(3, 3, 0.3, 1), (3, 4, 0.3, 0), (3, 3, 0.3000001, 0), (7, 7, 0.7, 1), (3, 10**30, 0.3, 0)],
)
def test_bounds_are_inclusive_and_exact(marked, support, confidence, count):
    thresholds = Thresholds.of(Settings(support=support, confidence=confidence))
    assert frequent_rules(ten_names(marked), thresholds, informative=False)[1] == count


def test_rules_that_mark_the_same_gaps_share_a_fingerprint():
    ladder = ten_names(10)
    ladder = ladder._replace(
        steps=ints(np.hstack([ladder.steps, np.where(ladder.steps == PROPN, 6, NO_STEP)]))
    )
    found, _ = frequent_rules(ladder, Thresholds(1, Fraction(1), 1), informative=False)
    assert sorted(found.steps[:, 0]) == [PROPN, 6]
    assert len(set(found.fingerprint)) == 1


def test_a_search_that_would_fill_memory_stops_and_names_the_option(monkeypatch):
    monkeypatch.setattr("patternner.learn.paper.search.MOST_CELLS", 1000)
    ladder = random_ladder(Random(0))
    with pytest.raises(PatternnerError, match="Raise --support"):
        frequent_rules(ladder, Thresholds(1, Fraction(1), 10), informative=False)
