"""Sentences that are all in capitals, or all in lower case."""

import pytest

import patternner
from patternner import Document
from patternner.files.resources import SAMPLE
from patternner.text.analysis import Analyser
from patternner.text.casing import spellings_of, usual_spellings

CORPUS = """We met McKay of NATO in New Haven. He has a new house, and a new car.
They sent the bill to NATO. The bill was new to McKay."""


def analysed(text):
    return Analyser("en").analyse([Document(text)])


def learned(text):
    analysis = analysed(text)
    return usual_spellings(analysis.layout, analysis.words.forms, "en")


def read(analysis):
    return " ".join(analysis.words.forms[word] for word in analysis.words.at if word)


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize(
    "usual",
    ["McKay left NATO", "A new house in New Haven", "The bill of Zorvek", "A Zorvek-based firm"],
)
def test_a_sentence_in_one_case_is_read_as_it_is_usually_spelled(usual, case):
    analysis = analysed(case(usual)).in_usual_case(spellings_of(learned(CORPUS)))
    assert read(analysis) == usual
    assert read(analysis.as_written()) == case(usual)


@pytest.mark.parametrize("text", ["We left nato and NEW HAVEN", "NEW HAVEN", "id zorvek"])
def test_mixed_case_and_short_lines_stay(text):
    assert read(analysed(text).in_usual_case(spellings_of(learned(CORPUS)))) == text


def test_a_corpus_without_capitals_teaches_no_spellings():
    assert learned(CORPUS.lower()) is None


def test_a_mined_book_finds_names_in_either_case_and_a_grammar_sees_what_is_written(tmp_path):
    book, text = patternner.mine(SAMPLE, language="en"), "Zorvek Ulmanis flew to Lisbon on Monday."
    found = [entity[:3] for entity in book(text).entities]
    assert len(found) >= 2
    for case in (str.lower, str.upper):
        assert [entity[:3] for entity in book(case(text)).entities] == found
    (grammar := tmp_path / "codes.rules").write_text('<code> "FLEW" </code>\n')
    types = {entity.type for entity in book.with_grammar(grammar)(text.upper()).entities}
    assert "code" in types
