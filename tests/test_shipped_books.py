import re

import pytest

import patternner
from patternner.cli import main
from patternner.files.resources import BOOKS
from tests.examples import markup, tagged

EXAMPLES = {
    "en": "On <time>3 May</time>, Mrs <pers>Ada Quill</pers> sold <org>Acme Ltd</org> in "
    "<loc>Lisbon</loc> for <amount>12 million euros</amount>.",
    "fr": "<pers>Anne Morel</pers> a versé <amount>trois millions d'euros</amount> à la "
    "<org>SNCF</org> à <loc>Lyon</loc>.",
    "pt": "<pers>Ana Costa</pers> visitou o <org>Banco do Brasil</org> em <loc>São Paulo</loc>.",
    "zh": "<pers>王小明</pers>去了<loc>上海</loc>。",
}


@pytest.mark.parametrize("language", EXAMPLES)
def test_each_book_works_as_it_ships(language):
    book = patternner.load(language)
    assert markup(book(tagged(EXAMPLES[language]).text)) == EXAMPLES[language]
    assert not book.contents.edits


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_the_portuguese_book_reads_text_in_one_case(case):
    gold = tagged(EXAMPLES["pt"])
    found = patternner.load("pt")(case(gold.text))
    assert [entity[:3] for entity in found.entities] == [entity[:3] for entity in gold.entities]


def test_the_grammar_rule_that_a_line_weighs_can_be_shown(capsys):
    key = re.search(r"by:(\w+)\.", (BOOKS / "en" / "cues.rules").read_text("utf-8"))[1]
    with pytest.raises(SystemExit) as stop:
        main(["rules", "show", key, "--lang", "en"])
    assert stop.value.code == 0
    assert re.match(r".*\.rules:\d+: .*<\w+>", capsys.readouterr().out)
