"""The Python interface for mining and scoring."""

from dataclasses import replace

import pytest

import patternner
from patternner import Document, Entity, Event, PatternnerError, Relation, Settings, Span
from patternner.settings import Choices
from patternner.text.analysis import Analyser
from tests.examples import STAFF, hand_made, markup, quoted_entities, tagged

PAPER = {"language": "en", "preset": "paper"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"support": 0.05}, "not a share"),
        ({"support": 0}, "--support"),
        ({"support": float("inf")}, "--support"),
        ({"confidence": 50}, r"For 50%, give 0\.5"),
        ({"confidence": float("nan")}, "--conf"),
        ({"preset": "papper"}, "no preset"),
        ({"max_length": 0}, "--max-length"),
        ({"max_rules": 0}, "--max-rules"),
    ],
)
def test_settings_that_cannot_be_meant_are_refused(settings, cause):
    with pytest.raises(PatternnerError, match=cause):
        Settings(**settings)


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        ([], "no documents"),
        ([Document("Nothing is marked.")], "no entities"),
        ([Document("")], "no entities"),
        ([tagged("only a<x> </x>blank")], "no entities"),
        ([Document("Ada", (Entity(0, 9, "pers"),))], "from 0 to 9"),
        ([Document("Ada", events=(Event("Go", Span(2, 7)),))], "from 2 to 7"),
        ([Document("Ada", (Entity(0, 3, "x"),), relations=(Relation("r", 0, 1),))], "0 to 1"),
        ([tagged(" ".join(f"<t{n}>a</t{n}>" for n in range(201)))], "201 types"),
    ],
)
def test_a_corpus_that_cannot_be_mined_is_refused(corpus, cause):
    with pytest.raises(PatternnerError, match=cause):
        patternner.mine(corpus, **PAPER)


def test_each_entity_is_learned_or_counted_as_left_out():
    nested = tagged("<org>Bank of <loc>Oslo</loc></org>, <loc>Lima</loc>-based <org>Go! Team</org>")
    crossing = Document("Ada Ben Eva", (Entity(0, 7, "pers"), Entity(4, 11, "pers")))
    summary = patternner.mine([Document(""), nested, Document(" "), crossing], **PAPER).summary
    assert (summary.entities, summary.entities_left_out) == ({"loc": 1, "org": 2, "pers": 1}, 2)
    assert (summary.documents, summary.sentences, summary.tokens) == (4, 2, 12)


def test_chinese_is_mined():
    corpus = [tagged(f"他去<loc>{city}</loc>了。") for city in ["北京", "上海", "广州"] * 4]
    assert (
        markup(patternner.mine(corpus, preset="paper")("他去南京了。")) == "他去<loc>南京</loc>了。"
    )


def test_gold_does_not_help_the_splitter_when_scoring():
    book = hand_made('<no entity> +1\n<loc> "Oslo" </loc> +9\n<org> "Go" "!" "Team" </org> +0.9')
    gold = tagged("<loc>Oslo</loc> has an <loc>Oslo</loc>-based <org>Go! Team</org>")
    overall = patternner.evaluate([gold], book).overall
    assert (overall.gold, overall.predicted, overall.correct) == (3, 1, 1)


def test_no_fold_is_annotated_by_a_book_that_saw_it():
    corpus = [tagged(STAFF.replace("loc>", f"loc{n}>") * 2, str(n)) for n in range(3)]
    gold, predicted = patternner.held_out_predictions(corpus, 3, **PAPER)
    assert gold == corpus
    for document in predicted:
        types = {entity.type for entity in document.entities}
        assert "pers" in types and f"loc{document.id}" not in types


@pytest.mark.parametrize("given", ["raw text", "tokens", "tokens and sentences"])
def test_one_document_is_cut_into_runs_of_sentences(given):
    document = tagged(STAFF * 4)
    if given != "raw text":
        (tokens,) = Analyser("en").splitter.split([document]).tokens()
        tokens = replace(tokens, sentences=None) if given == "tokens" else tokens
        document = replace(document, tokens=tokens)
    gold, predicted = patternner.held_out_predictions([document], 4, **PAPER)
    assert list(map(markup, gold)) == list(map(markup, predicted)) == [STAFF] * 4


def test_gold_does_not_help_the_splitter_in_cross_validation():
    document = tagged("We left an <loc>Oslo</loc>-based firm.\n" * 20)
    _, predicted = patternner.held_out_predictions([document], 2, **PAPER)
    assert ("Oslo", "loc") not in quoted_entities(predicted[0])


@pytest.mark.parametrize("folds", [-1, 1, 8, 10**12])
def test_an_impossible_number_of_folds_is_refused(folds):
    with pytest.raises(PatternnerError, match="--folds"):
        patternner.held_out_predictions([tagged(STAFF)], folds, **PAPER)


def test_the_type_hints_of_mine_follow_the_settings():
    recorded = {"features", "columns", "given_tokens"}
    fields = Settings.__annotations__.items()
    assert Choices.__annotations__ == {name: hint for name, hint in fields if name not in recorded}
