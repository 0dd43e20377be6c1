"""The published method: its counts, and its model as a rule book."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax

import patternner
from patternner.arrays.score import score
from patternner.errors import PatternnerError
from patternner.learn.paper import method as paper
from patternner.rules.compile import compile_rules
from patternner.rules.rule import Both, Marker
from patternner.text.analysis import Analyser
from patternner.text.itemise import itemise
from patternner.text.places import TAGS
from patternner.text.vocabulary import Item
from patternner.text.wordlists import WordLists
from tests.examples import STAFF, markup, tagged

ONE_WORD_EACH = [tagged("<pers>Ada</pers>")] * 6


def mine(corpus, **options):
    return patternner.mine(corpus, **{"language": "en", "preset": "paper"} | options)


def test_printed_counts_equal_a_recount_of_the_printed_rule(sample, paper_book, tmp_path):
    paper_book.save(tmp_path / "book")
    analysis = Analyser("en").analyse(sample, around_entities=True)
    batch, words = analysis.batch, analysis.words
    where = {}
    for position in np.flatnonzero(words.at).tolist():
        word, tag = words.at[position], TAGS[analysis.tags[position]]
        for item in (("form", words.forms[word]), ("lemma", words.lemmas[word]), ("tag", tag)):
            where.setdefault(Item(*item), set()).add(position)
    opens, closes = (
        {offset: position for position, offset in enumerate(offsets) if words.at[position]}
        for offsets in (batch.starts, batch.ends)
    )
    gold = set()
    for document, origin in zip(sample, batch.origins, strict=True):
        for start, end, name, *_ in document.entities:
            gold.add((opens[origin + start], Marker("open", name)))
            gold.add((closes[origin + end] + 1, Marker("close", name)))

    rules = [rule for rule in patternner.load(tmp_path / "book").rules if rule.support]
    assert len(rules) == paper_book.summary.rules_informative > 100
    for rule in rules:
        starts = set.intersection(
            *(
                {position - k for position in where[test]}
                for k, step in enumerate(rule.steps)
                for test in (step.tests if isinstance(step, Both) else [step])
            )
        )
        right = sum(all((at + k, marker) in gold for k, marker in rule.marks) for at in starts)
        assert (rule.support, rule.confidence) == (right, round(right / len(starts), 3))
        assert right >= 5 and 2 * right >= len(starts) and len(rule.steps) <= 4


@pytest.mark.parametrize("case", ["many classes", "two classes", "no rule", "no tagger"])
def test_a_saved_book_gives_scikit_learns_probabilities(case, sample, tmp_path, monkeypatch):
    corpus = ONE_WORD_EACH if case == "two classes" else sample[:15]
    options = {"no rule": {"support": 9999}, "no tagger": {"language": "xx"}}.get(case, {})
    fitted, fit = [], paper.fit_maxent

    def remembering(gaps):
        fitted.extend([gaps, fit(gaps)])
        return fitted[-1]

    monkeypatch.setattr(paper, "fit_maxent", remembering)
    mine(corpus, **options).save(tmp_path / "book")
    gaps, model = fitted
    assert (len(gaps.classes) == 2) == (case == "two classes")

    book = patternner.load(tmp_path / "book")
    rules, analyser = compile_rules(book.rules), book.annotator.analyser
    analysis = analyser.analyse(corpus, around_entities=True)
    no_lists = WordLists({}, analyser.splitter.tokeniser)
    items = itemise(analysis, rules.vocabulary, no_lists, None).items
    (level,) = rules.levels
    columns = [level.columns.of_gap(gap)[0] for gap in gaps.classes]
    scores = score(level.scorer, items)[0][1:-1, columns]
    np.testing.assert_allclose(
        softmax(scores, axis=1), model.predict_proba(gaps.features), atol=1e-4
    )


def test_rules_generalise_to_names_that_the_corpus_lacks():
    book = mine([tagged(STAFF)] * 2)
    assert markup(book("Soon, Mia Dunn flew to Bern.")) == (
        "Soon, <pers>Mia Dunn</pers> flew to <loc>Bern</loc>."
    )


def test_adjacent_entities_are_learned():
    example = "We gave <pers>Ada</pers> <amount>12</amount> and left."
    assert markup(mine([tagged(example)] * 9)(tagged(example).text)) == example


def test_a_corpus_with_only_two_classes_of_gap():
    assert markup(mine(ONE_WORD_EACH)("Ben")) == "<pers>Ben</pers>"


def test_a_book_without_rules_finds_nothing():
    book = mine([tagged(STAFF)], support=99)
    assert (book.summary.rules_found, book("Ada flew to Oslo.").entities) == (0, ())


def test_max_rules_bounds_the_weights_of_the_whole_book(sample):
    assert sum(rule.weight_count for rule in mine(sample[:15], max_rules=100).rules) == 100
    with pytest.raises(PatternnerError, match="leaves no room"):
        mine(sample[:15], max_rules=3)


def test_max_length_bounds_a_pattern():
    lengths = [
        max(len(rule.steps) for rule in mine([tagged(STAFF)], max_length=length).rules)
        for length in (1, None, 6)
    ]
    assert lengths == [1, 4, 6]


def test_higher_thresholds_find_fewer_rules(sample):
    found = [
        mine(sample[:10], support=support, confidence=confidence).summary.rules_found
        for support, confidence in ((10, 0.5), (5, 0.5), (5, 0.3))
    ]
    assert all(fewer < more for fewer, more in pairwise(found))


def test_a_model_that_would_fill_memory_is_refused(monkeypatch):
    monkeypatch.setattr(paper, "MOST_COEFFICIENTS", 10)
    with pytest.raises(PatternnerError, match="Raise --support"):
        mine([tagged(STAFF)])


def test_french_news_from_raw_text(corpora):
    book = mine(corpora / "entities/winer-fr/train", language="fr", support=5, confidence=0.5)
    assert patternner.evaluate(corpora / "entities/winer-fr/test", book).overall.f1 >= 0.65
