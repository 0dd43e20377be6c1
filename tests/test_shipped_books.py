import re

import pytest

import patternner
from patternner.cli import main
from patternner.files.resources import BOOKS
from patternner.rules.spell import rule_id
from tests.examples import markup, tagged

EXAMPLES = {
    "en": "On <time>3 May</time>, Mrs <pers>Ada Quill</pers> sold <org>Acme Ltd</org> in "
    "<loc>Lisbon</loc> for <amount>12 million euros</amount>.",
    "fr": "<pers>Anne Morel</pers> a versé <amount>trois millions d'euros</amount> à la "
    "<org>SNCF</org> à <loc>Lyon</loc>.",
    "pt": "<pers>Ana Costa</pers> visitou o <org>Banco do Brasil</org> em <loc>São Paulo</loc>.",
    "zh": "<pers>王小明</pers>去了<loc>上海</loc>。",
}
SHORT = ("en", "fr", "pt")
IN_ANY_CASE = EXAMPLES | {
    "en": "<pers>Ada Quill</pers> told us that <org>Google</org> is in the <loc>US</loc>."
}


@pytest.mark.parametrize("language", EXAMPLES)
def test_each_book_works_as_it_ships(language):
    book = patternner.load(language)
    assert markup(book(tagged(EXAMPLES[language]).text)) == EXAMPLES[language]
    assert not book.contents.edits


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("language", SHORT)
def test_a_book_finds_names_in_text_of_one_case(language, case):
    def names(document):
        return [entity[:3] for entity in document.entities if entity.type in ("pers", "loc", "org")]

    gold = tagged(IN_ANY_CASE[language])
    assert names(patternner.load(language)(case(gold.text))) == names(gold)


@pytest.mark.parametrize("language", SHORT)
def test_a_short_book_has_its_own_lists_and_points_at_the_packs(language):
    book = patternner.load(language).contents
    assert len(book.rules) <= 300
    assert {"likely_pers", "city"} <= book.lists.keys()
    assert (BOOKS / language / "lists" / "likely_pers.txt").is_file()
    assert not (BOOKS / language / "lists" / "city.txt").exists()


def test_a_rule_of_a_books_grammar_can_be_shown(capsys):
    key = rule_id(next(patternner.load("en").contents.grammar.rules))
    with pytest.raises(SystemExit) as stop:
        main(["rules", "show", key, "--lang", "en"])
    assert stop.value.code == 0
    assert re.match(r".*\.rules:\d+: .*<\w+>", capsys.readouterr().out)
