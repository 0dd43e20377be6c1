"""The short book's search, against the matcher, against trying every rule, and against mlxtend."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise, product
from random import Random

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori

from patternner.arrays.nesting import Interior
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Document
from patternner.kernels.mining import (
    AFTER,
    AFTER_NEXT,
    BEFORE,
    BEFORE_LAST,
    EDGE,
    OFFSETS,
    SECOND,
    SLOTS,
    TOKEN,
    item_totals,
)
from patternner.learn.matches import by_rule, is_right
from patternner.learn.search import Proposal, gain
from patternner.learn.spans import token_tests
from patternner.learn.spans.candidates import ENTRY, FIXED, MARKERS, RUNS, Candidate
from patternner.learn.spans.search import SpanSearch
from patternner.learn.spans.sites import Sites
from patternner.learn.thresholds import Thresholds
from patternner.learn.training_set import TrainingSet
from patternner.rules.columns import Columns
from patternner.rules.locate import Locator
from patternner.rules.parse import parse_rules
from patternner.rules.spell import spell_rule
from patternner.text.analysis import Analyser
from patternner.text.itemise import itemise
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists
from tests.kernels.readings import TYPES, listed

WORDS, STATES = ["Ada", "Oslo", "Bay", "to", "saw"], 3
THRESHOLDS = Thresholds(3, Fraction(1, 2), 7)


class Case:
    """Random sentences over five words. Most runs of capitalised ones are entities."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        sentences = (random.choices(WORDS, k=random.randint(1, 9)) for _ in range(60))
        analyser = Analyser("xx")
        self.analysis = analyser.analyse([Document(" ".join(words)) for words in sentences])
        towns = {"town": "Oslo\nOslo Bay\nAda to Bay"}
        self.lists, vocabulary = WordLists(towns, analyser.splitter.tokeniser), Vocabulary()
        items = itemise(self.analysis, vocabulary, self.lists, None, ("form", "case")).items
        # Kinds that would only repeat these.
        is_kept = [
            i < 3 or k in ("form", "case", "list") for i, (k, _) in enumerate(vocabulary.items)
        ]
        numbers = np.where(is_kept, np.arange(len(is_kept)), -1)
        items = items._replace(of_position=items.of_position.renumbered(numbers))
        forms = np.array(self.analysis.words.forms)[items.words]
        named = np.isin(forms, WORDS[:3]) & [random.random() < 0.85 for _ in forms]
        start, end = (np.flatnonzero(np.diff(named * 1) == step) + 1 for step in (1, -1))
        gold = Spans(ints(start), ints(end), ints(1 + (forms[start] == "Ada")))
        self.size, self.gold = len(forms), set(listed(gold))
        source = ints(np.arange(self.size))
        self.corpus = TrainingSet(items, {}, vocabulary, gold, Columns(TYPES), source)
        self.tests = token_tests.TokenTests(self.corpus, {}, 1)
        self.search = SpanSearch(self.tests, THRESHOLDS, gold, STATES)

    def spans(self, length):
        edges = pairwise(self.corpus.edges.tolist())
        return [
            (a, a + length) for left, right in edges for a in range(left + 1, right - length + 1)
        ]

    def items(self, start, end, slots):
        """The slots and tests that hold of a span, without looking past its sentence."""
        at = {slot: (end if slot > SECOND else start) + OFFSETS[slot] for slot in slots}
        for far, near in ((BEFORE_LAST, start - 1), (AFTER_NEXT, end)):
            if not self.corpus.items.words[near]:
                at.pop(far, None)
        return {(slot, test) for slot in at for test in self.tests.at.row(at[slot]).tolist()}

    def random_candidate(self, form):
        """Its tests all hold of some span, so that most have matches."""
        random, body = self.random, -1
        if form.is_entry:
            (body,) = self.tests.ends
        elif form.least:
            body = random.randrange(2, len(self.tests.items))
        length = len(form.slots) + (body >= 0) * random.randint(1, 2)
        items = self.items(*random.choice(self.spans(length)), form.open_slots)
        items = sorted(item for item in items if item[1] != TOKEN)
        tests = random.sample(items, min(random.randint(0, 4), len(items)))
        return Candidate(form, random.randrange(STATES), tuple(sorted(tests)), body)

    def by_the_matcher(self, candidates):
        """Each goes by way of its line in a book."""
        text = "\n".join(spell_rule(self.tests.rule(one)) + " +1" for one in candidates)
        locator = Locator(list(parse_rules(text, "mined.rules")))
        items = itemise(self.analysis, locator.vocabulary, self.lists, None).items
        return by_rule(locator.rules, locator.fire(items))


@pytest.fixture(scope="module", params=range(3))
def case(request):
    return Case(request.param)


@pytest.mark.parametrize("form", [*MARKERS, *FIXED, *RUNS, ENTRY], ids=str)
def test_a_candidate_is_counted_as_the_matcher_would_count_its_rule(case, form):
    candidates, corpus = [case.random_candidate(form) for _ in range(120)], case.corpus
    found = case.search.occurrences.find(candidates)
    for number, (rule, gaps) in enumerate(case.by_the_matcher(candidates)):
        places = [(row[0], row[-1]) for row in gaps.tolist()]
        right = is_right(rule, gaps, corpus.columns, corpus.gold, corpus.spans)
        assert listed(found.of(number)) == places, spell_rule(rule)
        assert (found.support[number], found.occurrences[number]) == (right.sum(), len(places))
        wrong = {tuple(row) for row in found.wrong[number].tolist()} - {(0, 0)}
        assert wrong <= {place for place, is_so in zip(places, right, strict=True) if not is_so}
        assert bool(wrong) == (not right.all())
    assert np.count_nonzero(found.support) > 5
    counts = case.search.occurrences.count(candidates)
    assert np.array_equal(counts, found[:2])


def test_an_entry_that_a_nested_level_cuts_short_is_no_match(case):
    """Each outer span is a sentence there, and this one has only the first word of "Oslo Bay"."""
    words, at = case.analysis.words, case.corpus.items.words
    forms = np.array(words.forms)[at]
    start = ints(np.flatnonzero((forms[:-1] == "Oslo") & (forms[1:] == "Bay")))
    outer = Spans(np.append(start[0], start[1:]), np.append(start[0] + 1, start[1:] + 2), start)
    interior = Interior.of(Spans.joined([outer]))
    gold = interior.inward(Spans.joined([outer.take(np.arange(1, len(start))).typed(1)]))
    items, vocabulary = interior.items(case.corpus.items), case.corpus.vocabulary
    tests = token_tests.TokenTests(
        TrainingSet(items, {}, vocabulary, gold, Columns(TYPES), interior.source), {}, 1
    )
    search = SpanSearch(tests, THRESHOLDS, gold, STATES)
    found = search.occurrences.find([Candidate(ENTRY, 1, (), *tests.ends)])
    assert listed(found.of(0)) == [span[:2] for span in listed(gold)]


def test_only_the_first_sentences_can_be_searched(case):
    candidates = [case.random_candidate(form) for form in (*MARKERS, *FIXED, *RUNS, ENTRY) * 9]
    whole = case.search.occurrences.find(candidates)
    for edge in case.corpus.edges[1::7].tolist():
        part = case.search.occurrences.find(candidates, size=edge + 1)
        for number in range(len(candidates)):
            expected = [place for place in listed(whole.of(number)) if place[0] <= edge]
            assert listed(part.of(number)) == expected
            assert part.occurrences[number] == len(expected)


@pytest.mark.parametrize("form", FIXED, ids=str)
def test_supports_agree_with_mlxtend(case, form):
    """A span is a transaction. Its items are its tests, and its type if it is an entity."""
    transactions = [
        {item for item in case.items(start, end, form.open_slots) if item[1] != TOKEN}
        | {state for state in (1, 2) if (start, end, state) in case.gold}
        for start, end in case.spans(len(form.slots))
    ]
    items = sorted(set().union(*transactions), key=str)
    table = pd.DataFrame([[item in held for item in items] for held in transactions])
    frequent = apriori(table, min_support=2.5 / len(table), max_len=3)
    counts = {
        frozenset(items[i] for i in itemset): round(share * len(table))
        for share, itemset in frequent.itertuples(index=False)
    }
    rules = [(held - {s}, s) for held in counts for s in (1, 2) if s in held and len(held) > 1]
    support, occurrences = case.search.occurrences.count(
        [Candidate(form, state, tuple(sorted(tests))) for tests, state in rules]
    )
    assert len(rules) > 20
    assert support.tolist() == [counts[tests | {state}] for tests, state in rules]
    assert occurrences.tolist() == [counts[tests] for tests, _ in rules]


def test_item_totals(case):
    spans, width = case.spans(1) + case.spans(3), len(case.tests.items)
    values = np.random.default_rng(0).normal(size=(len(spans), 4)).astype(np.float32)
    slots = case.random.sample(SLOTS, 6)
    expected = np.zeros((len(SLOTS), width, 4))
    for span, row in zip(spans, values, strict=True):
        for item in case.items(*span, slots):
            expected[item] += row
    totals, is_open = np.ones((len(SLOTS) * width, 4), np.float32), np.isin(SLOTS, slots)
    item_totals(case.tests.at, *map(ints, ints(spans).T), values, is_open.astype("f"), totals)
    np.testing.assert_allclose(totals, expected.reshape(-1, 4), atol=1e-3)


def test_the_search_finds_the_best_rule_of_up_to_two_tests(case):
    tests, search = case.tests, case.search
    likely = [(*span, state) for n in (1, 2, 3) for span in case.spans(n) for state in (1, 2)]
    spans, chances = Spans(*map(ints, ints(sorted(likely)).T)), np.full(len(likely), 0.02)
    sites = Sites(spans, chances, case.corpus.spans, STATES, case.size, np.random.default_rng(0))
    capital = tests.items.index(Item("case", "capital"))
    roots = [Candidate(form, state) for form in (*MARKERS, *FIXED) for state in range(STATES)]
    roots += [Candidate(form, state, (), capital) for form in RUNS for state in range(STATES)]
    every = [
        root._replace(tests=chosen)
        for root in roots
        for count in range(3 - root.size)
        for chosen in combinations(
            product(root.form.open_slots, range(EDGE, len(tests.items))), count
        )
        if not {(BEFORE, EDGE), (AFTER, EDGE)} & set(chosen) or count == 1
    ]

    def best_gain(proposals):
        candidates = [proposal.candidate for proposal in proposals]
        matched = search.matched_sites(candidates, sites)
        error, variance = (
            np.bincount(matched.row_numbers(), values[matched.values], len(candidates))
            for values in (sites.error, sites.variance)
        )
        is_right_sign = error * [proposal.sign for proposal in proposals] > 0
        gains = gain(error, variance) * list(map(search.ease, candidates))
        return (gains * is_right_sign).max()

    counts = zip(
        every, *(column.tolist() for column in search.occurrences.count(every)), strict=True
    )
    tried = (Proposal(one, sign, *rest) for one, *rest in counts for sign in (1, -1))
    sound, proposed = list(filter(search.is_sound, tried)), search.keep_sound(search.propose(sites))
    assert len(sound) > 1_000
    assert best_gain(proposed[:1]) >= best_gain(sound) * (1 - 1e-4)
    assert max(Counter(proposal.candidate for proposal in proposed).values()) == 1
    recounted = search.occurrences.count([proposal.candidate for proposal in proposed])
    assert listed(recounted) == [proposal[2:] for proposal in proposed]
