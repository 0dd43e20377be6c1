"""Chinese reads the same in traditional and in simplified characters."""

import pytest

import patternner
from patternner.document import Document
from patternner.layers.entities.cascade import Cascade
from patternner.rules.grammar_files import read_grammar
from patternner.text.analysis import Analyser
from tests.examples import markup

TRADITIONAL = "陳國華從廣州飛到美國，參觀了「哈佛大學」。後來他在蘇州見了張學東。"
SIMPLIFIED = "陈国华从广州飞到美国，参观了“哈佛大学”。后来他在苏州见了张学东。"


def test_the_book_that_ships_finds_the_same_in_both():
    book = patternner.load("zh")
    found = book(TRADITIONAL)
    assert found.text == TRADITIONAL
    assert len(found.entities) >= 5
    assert found.entities == book(SIMPLIFIED).entities


def test_a_line_may_wrap_inside_a_word():
    book = patternner.load("zh")
    wrapped = book("\n".join(TRADITIONAL[at : at + 9] for at in range(0, 36, 9)))
    found = [(wrapped.words(e).replace(" ", ""), e.score) for e in wrapped.entities]
    assert found == [(TRADITIONAL[e.start : e.end], e.score) for e in book(TRADITIONAL).entities]


@pytest.mark.parametrize(
    "pattern",
    ['"廣" "州"', "'廣' 州", "廣* *州", "@town", "word:廣州+", "/[廣東]/ /[一-龥]/", '"广" "州"'],
)
def test_a_rule_in_either_matches_text_in_either(write, pattern):
    path = write(f'list town = 廣州\n<loc> {pattern} </loc>\nnever <loc> "广" </loc>')
    book, analyser = patternner.load_grammar(path, language="zh"), Analyser("zh")
    # Mining runs a grammar without the lexicon.
    cascade = Cascade(read_grammar([path], "zh"), analyser.splitter.tokeniser, None, {})
    for text in ("他到廣州去", "他到广州去"):
        assert [entity[:2] for entity in book(text).entities] == [(2, 4)]
        spans = cascade.run(analyser.analyse([Document(text)])).findings.entities
        assert (spans.start.tolist(), spans.end.tolist()) == ([3], [5])


def test_a_trigger_may_be_tested_in_traditional_characters(grammar):
    rules = 'triggers:\n<Buy> "購" "買" </Buy>\narguments:\n<Item> "書"&trigger:購買 </Item>'
    for text in ("他購買書", "他购买书"):
        (event,) = grammar(rules, "zh")(text).events
        assert [argument[:3] for argument in event.arguments] == [("Item", 3, 4)]


def test_japanese_is_left_as_it_is(grammar):
    assert markup(grammar('<x> "機" </x>', "ja")("机と機")) == "机と<x>機</x>"


def test_the_book_that_ships_scores_the_same_on_a_corpus_in_both(corpora):
    book, types = patternner.load("zh"), {"PER": "pers", "LOC": "loc", "ORG": "org"}

    def scores(name):
        gold = patternner.read([corpora / f"entities/uner-zh-{name}/zh_{name}-ud-test.iob2"])
        return patternner.evaluate([document.renamed(types) for document in gold], book)

    traditional, simplified = scores("gsd"), scores("gsdsimp")
    assert 0.5 < simplified.overall.f1 <= 1
    assert traditional.overall.f1 == pytest.approx(simplified.overall.f1, abs=0.01)
