from dataclasses import replace

import numpy as np
import pytest

from patternner.document import Span
from patternner.review.concordances.search import Concordance
from patternner.rules.locate import Locator
from patternner.rules.parse import parse_rules
from patternner.rules.rule import lists_in
from patternner.text.analysis import Analyser
from patternner.text.itemise import itemise
from patternner.text.wordlists import WordLists
from tests.examples import hand_made, tagged

RULES = [
    "in <loc> PROPN+ </loc>",
    "^ <pers> PROPN",
    "'euros' </amount> PUNCT $",
    "^ 'the' <org> _",
    "<time> @month number:year? </time>",
    "<org> Mar* _{0,2} *nk </org>",
    "(say | tell)? <pers> shape:Xx&!is:common",
    "<amount> /\\d+,\\d+/",
    "<org> run.last:'bank'",
    "<pers> doc:longer&run:1 </pers>",
    "<loc> doc.before:*n",
    "<no entity>",
    "'in' <loc> (@city | 'the' PROPN) </loc> !NOUN{2,3} VERB",
]


def parsed(text, level=1):
    return next(parse_rules(text, "typed"))._replace(level=level)


def counts(documents, text, level=1):
    (hits,) = Concordance(hand_made("").contents, documents).find([parsed(text, level)])
    return int(hits.right.sum()), len(hits.right)


@pytest.fixture(scope="module")
def concordance(mined, sample):
    return Concordance(mined.contents, sample)


@pytest.fixture(scope="module")
def analysis(sample):
    return Analyser("en").analyse(sample, around_entities=True)


@pytest.mark.parametrize("text", RULES)
def test_the_index_finds_what_reading_the_whole_corpus_does(mined, concordance, analysis, text):
    rule, book = parsed(text), mined.contents
    locator = Locator([rule])
    lists = {name: book.lists[name] for name in lists_in(rule.steps)}
    word_lists = WordLists(lists, Analyser("en").splitter.tokeniser)
    gaps, _ = locator.fire(itemise(analysis, locator.vocabulary, word_lists, book.classes).items)
    expected = sorted(gaps.reshape(-1, len(rule.marks)).tolist())
    assert expected
    assert sorted(concordance.find([rule])[0].gaps.tolist()) == expected


def test_a_rule_alone_matches_as_it_does_among_others(mined, concordance):
    for together in concordance.find(mined.rules):
        (alone,) = concordance.find([together.rule])
        assert np.array_equal(alone.gaps, together.gaps)
        assert np.array_equal(alone.right, together.right)


def test_a_word_that_the_corpus_lacks_matches_nothing(concordance):
    (hits,) = concordance.find([parsed("zzyzx <loc> _")])
    assert (hits.precision, hits.recall) == (None, 0)


def test_a_nested_rule_sees_only_the_inside_of_entities():
    text = "The <org>Bank of <loc>Oslo</loc></org> is north of Lima, by <org>A</org> <org>B</org>."
    assert counts([tagged(text)], "of <loc> within:org </loc> $", level=2) == (1, 1)


def test_matches_where_nobody_annotated_are_not_counted():
    whole, bare = tagged("We flew to <loc>Oslo</loc>."), tagged("We flew to Lima.")
    rule = "to <loc> _ </loc>"
    assert counts([whole, bare], rule) == (1, 2)
    assert counts([whole, replace(bare, unannotated_types=("loc",))], rule) == (1, 1)
    assert counts([whole, replace(bare, unannotated_types=("org",))], rule) == (1, 2)
    assert counts([whole, replace(bare, unannotated_passages=(Span(11, 15),))], rule) == (1, 1)
