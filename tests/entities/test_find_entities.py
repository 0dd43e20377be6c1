"""Annotating with rule books made by hand."""

import math
import unicodedata
from dataclasses import replace

import pytest

from patternner.document import Document, Entity, Relation
from patternner.errors import InputError
from tests.examples import hand_made, markup, quoted_entities, tagged

BASE = "<no entity> +1\n"
PEOPLE = f"""{BASE}
<pers> "Ada" "Quill"? </pers> +9
<org> "Acme" </org> +9
"""
NESTED = f"""{BASE}
<org> "Bank" <in org> of <in org> "New" <in org> "York" </org> +9
level 2:
{BASE}
<loc> "New" <in loc> "York"&within:org </loc> +4
level 3:
{BASE}
<name> "York"&within:loc </name> +4
"""


def test_adjacent_entities_stay_apart():
    found = hand_made(PEOPLE)("give Ada Acme Acme shares")
    assert markup(found) == "give <pers>Ada</pers> <org>Acme</org> <org>Acme</org> shares"


def test_one_rule_may_open_an_entity_and_another_close_it():
    book = hand_made(f"{BASE}fly to <loc> +5\n</loc> on NUM +5")
    assert markup(book("We flew to San Remo on 3 May")) == "We flew to <loc>San Remo</loc> on 3 May"


def test_a_negative_weight_is_evidence_against():
    book = hand_made(f'{BASE}<pers> "May" </pers> +5\n<pers> "May" </pers> NUM -20')
    assert markup(book("Ask May before May 12")) == "Ask <pers>May</pers> before May 12"


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("city", ["cities", "City"]),
        ('"City"', ["City"]),
        ("lower:CITY", ["City"]),
        ("*ville", ["Melville"]),
        ("Mc*", ["McKay"]),
        ("shape:Xx&!*ville", ["Two", "City"]),
        ("number:year", ["1999"]),
        ("ADP", ["in"]),
    ],
)
def test_token_tests(test, words):
    book = hand_made(f"{BASE}<x> {test} </x> +9\n<in x> -99")
    found = book("Two cities met McKay and Melville and City in 1999")
    assert [word for word, _ in quoted_entities(found)] == words


def test_of_two_types_that_tie_the_first_in_the_alphabet_wins_with_half_the_score():
    (entity,) = hand_made('<pers> "Ada" </pers> +20\n<org> "Ada" </org> +20')("Ada").entities
    assert entity == Entity(0, 3, "org", 0.5)


def test_a_score_follows_from_the_weights():
    book, score = hand_made('<pers> "Ada" </pers> +0.5'), round(1 / (1 + math.exp(-1)), 4)
    assert book("Ada", min_score=score).entities == (Entity(0, 3, "pers", score),)
    assert book("Ada", min_score=score + 0.001).entities == ()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(" ", "\r\n"),
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\u202f"),
        lambda text: text.replace("'", "’"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("Hier", "İ😀 Hier"),
    ],
    ids=["wrapped with CRLF", "two spaces", "no-break", "curly", "decomposed", "wide characters"],
)
def test_text_as_people_save_it_gives_the_same_entities(change):
    book = hand_made(f"""{BASE}"l'" <org> "École" "d'" "été" </org> +9""", "fr")
    text = "Hier, l'<org>École d'été</org> a fermé."
    assert markup(book(tagged(change(text)).text)) == change(text)


def test_chinese_is_marked_by_the_character():
    book = hand_made(f'{BASE}"去" <loc> word:北京+ </loc> +9', "zh")
    found = book.pipe(["😀他去北京。", "", "他去\ud800了"])
    assert [quoted_entities(document) for document in found] == [[("北京", "loc")], [], []]


@pytest.mark.parametrize("language", ["en", "zh", "xx"])
@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b"])
def test_a_text_without_tokens(language, text):
    book = hand_made(f"{NESTED}<x> @city doc:lower run:1 +1", language, city="Oslo")
    assert book(text) == Document(text)


@pytest.mark.parametrize("rules", ["", BASE, 'level 2:\n<pers> "Ada" </pers> +9'])
def test_a_book_without_outermost_rules_adds_nothing(rules):
    document = tagged("Ada left <org>Acme</org>")
    assert hand_made(rules)(document) == document


def test_entities_of_the_input_stay_and_nothing_overlaps_them():
    found = hand_made(PEOPLE)(tagged("<ship>Ada</ship> Acme, <x>Ac</x>me and Ada"))
    assert markup(found) == "<ship>Ada</ship> <org>Acme</org>, <x>Ac</x>me and <pers>Ada</pers>"


def test_a_new_entity_does_not_swallow_one_of_the_input():
    found = hand_made(NESTED)(tagged("Bank <x>of</x> New York"))
    assert all(entity.end <= 5 or entity.start >= 7 for entity in found.entities if entity.score)


def test_annotating_twice_changes_nothing():
    book = hand_made(NESTED)
    once = book("The Bank of New York shut.")
    assert book(once) == once


def test_relations_follow_their_entities():
    given = tagged("Ada saw <pers>Ben</pers> at <org>Beta</org>")
    found = hand_made(PEOPLE)(replace(given, relations=(Relation("at", 0, 1),)))
    assert found.relations == (Relation("at", 1, 2),)


def test_each_level_looks_inside_the_one_before():
    _, found = hand_made(NESTED).pipe(["New York", "In New York, the Bank of New York shut."])
    assert markup(found) == (
        "In New York, the <org>Bank of <loc>New <name>York</name></loc></org> shut."
    )
    outer, middle, inner = (entity.score for entity in found.entities)
    assert outer > middle > inner


def test_an_inner_entity_may_share_a_span_but_not_also_a_type():
    levels = [f'level {n}:\n<{t}> "Oslo" </{t}> +9' for n, t in enumerate(["org", "loc", "org"], 1)]
    assert quoted_entities(hand_made("\n".join(levels))("Oslo")) == [
        ("Oslo", "org"),
        ("Oslo", "loc"),
    ]


def test_a_rule_without_a_weight_is_refused():
    with pytest.raises(InputError, match=r"mined\.rules:2: this rule has no weight"):
        hand_made(f"{BASE}<pers> PROPN 1.5")("Ada")


def test_results_do_not_depend_on_batching(sample, paper_book, monkeypatch):
    in_context = hand_made(f"{BASE}<x> doc:longer </x> +5\n<y> doc.before:the </y> +5")
    texts = [text for document in sample[:12] for text in (document.text, "", 'a "')]
    for book in (paper_book, in_context):
        together = list(book.pipe(texts))
        assert any(document.entities for document in together)
        assert together == [book(text) for text in texts]
        with monkeypatch.context() as patch:
            patch.setattr("patternner.layers.entities.find._BATCH_CHARACTERS", 3000)
            assert together == list(book.pipe(texts))


def test_pipe_refuses_a_single_text():
    with pytest.raises(TypeError, match="many texts"):
        next(hand_made(PEOPLE).pipe("Ada"))
