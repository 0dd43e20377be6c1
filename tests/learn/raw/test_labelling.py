import random

import pytest

from patternner import Document, PatternnerError, compare
from patternner.learn.raw.labelling import Labelling
from patternner.learn.raw.sample import sample as sample_of
from patternner.learn.raw.text import RawText
from patternner.text.analysis import Analyser
from tests.examples import markup, tagged

CLINIC = """\
Patients with myotonic dystrophy (DM) were seen at the clinic. The doctors treated DM for years.
She has Wiskott-Aldrich syndrome (WAS), and the child was well. WAS was ruled out in the twin.
He has Pendred syndrome. The nurse took a sample, and the result came in the evening.
A boy with muscular dystrophy had a test. The test and the sample went to the laboratory.
"""


def labelled(text, seeds, annotated=(), language="en"):
    analysed = RawText([Document(text), *map(tagged, annotated)], Analyser(language))
    return markup(Labelling(analysed, 1, seeds).documents()[0])


def test_names_in_lower_case_spread_through_short_forms_and_heads():
    found = labelled(CLINIC, {"myotonic dystrophy": "disease", "WAS": "disease"})
    for name in ("DM", "Wiskott-Aldrich syndrome", "Pendred syndrome", "muscular dystrophy"):
        assert f"<disease>{name}</disease>" in found
    assert found.count("<disease>") == 8


def test_seeds_for_people_do_not_make_places_and_dates_people():
    text = "On Monday, Maria Lindqvist met Peter Okafor in Norway. In May, Anna Kowalski left Peru."
    assert labelled(text, {"Maria Lindqvist": "pers"}).strip() == (
        "On Monday, <pers>Maria Lindqvist</pers> met <pers>Peter Okafor</pers> in Norway. "
        "In May, <pers>Anna Kowalski</pers> left Peru."
    )


def test_a_seed_is_found_however_it_is_typed_or_the_text_is_split():
    text = "They saw OSLO and Saint - Denis, and then went to Lima for a cure of gout."
    found = labelled(text, {"Oslo": "e", "Saint-Denis": "f", "lima": "c", "Gout": "d"})
    for tag in ("<e>OSLO<", "<f>Saint - Denis<", "<c>Lima<", "<d>gout<"):
        assert tag in found


def test_a_refused_name_stays_untagged():
    found = labelled("We flew to Norway, to Peru and to Chad.", {"Norway": "loc", "Chad": "-"})
    assert "<loc>Peru</loc> and to Chad." in found


def test_an_annotated_sentence_holds_in_the_text_against_the_seeds():
    text = "We flew to Norway. Then Norway won the cup."
    found = labelled(text, {"Norway": "loc"}, ["Then <org>Norway</org> won the cup."])
    assert found.strip() == "We flew to <loc>Norway</loc>. Then <org>Norway</org> won the cup."


@pytest.mark.parametrize(
    ("language", "text", "seed", "other"),
    [
        ("fr", "Il quitte Paris pour la Norvège, puis le Pérou.", "Norvège", "Pérou"),
        ("da", "Hun bor i Odense, og han bor i Aarhus.", "Odense", "Aarhus"),
        ("zh", "他从法国来到德国，然后去了日本。", "法国", "日本"),
    ],
)
def test_other_languages(language, text, seed, other):
    assert f"<loc>{other}</loc>" in labelled(text, {seed: "loc"}, language=language)


def test_seeds_that_do_not_occur_are_refused():
    with pytest.raises(PatternnerError, match="none of the seeds"):
        labelled("We flew to Norway.", {"Peru": "loc", "Norway": "-"})


def test_fifteen_names_label_most_of_the_sample(sample, texts, seeds):
    found = Labelling(RawText(texts, Analyser("en")), len(texts), seeds).documents()
    assert compare(sample[:45], found).by_type["pers"].f1 > 0.7


def test_occurrences_are_those_of_a_search_of_all_spans():
    draw = random.Random(0)
    words = ["a", "b", "ab", "A", "ba", "."]
    text = RawText([Document(" ".join(draw.choices(words, k=300)))], Analyser("en"))
    keys = ["a", "ab", "abab", "bb", "b.", "c"]
    assert set(text.occurrences(keys)) == {
        (start, end, key)
        for start in range(text.size)
        for end in range(start + 1, start + 6)
        if all(part := text.written[start:end]) and (key := "".join(part).lower()) in keys
    }


def test_a_sample_is_of_whole_lines_and_knows_where_they_were():
    text = "".join(f"Line {number} is here.\n" for number in range(9_000))
    passages = sample_of([Document(text)], 50_000)
    assert 50_000 <= sum(len(document.text) for document, _ in passages) < 70_000
    for document, start in passages:
        assert text.startswith(document.text, start)
        assert document.text.startswith("Line")
