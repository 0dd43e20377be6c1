"""Mining and finding triggers and their arguments."""

import pytest

import patternner
from patternner.book.contents import NAMES
from patternner.document import Document
from patternner.rules.spell import spell_rule
from tests.examples import hand_made
from tests.layers.stories import FIRMS, PEOPLE, deals, filled, happenings, mined, story


@pytest.fixture(scope="module")
def book():
    return patternner.mine(deals(), language="zh")


def test_one_trigger_starts_events_of_two_types(book):
    assert happenings(book("金田集团今天收购了白云公司。")) == [
        ("Buy", "收购", {"buyer": "金田集团", "target": "白云公司"}),
        ("Invest", "收购", {"backer": "金田集团", "target": "白云公司"}),
    ]


def test_two_events_of_a_sentence_share_an_argument(book):
    assert happenings(book("蓝河银行起诉了青石集团，并出售厂房。")) == [
        ("Sue", "起诉", {"plaintiff": "蓝河银行", "defendant": "青石集团"}),
        ("Sell", "出售", {"seller": "蓝河银行", "goods": "厂房"}),
    ]


@pytest.mark.parametrize("text", ["红山科技的天气很好。", ""])
def test_a_sentence_may_have_no_event(book, text):
    assert book(text) == Document(text)


def test_a_saved_book_finds_the_same_in_a_batch_as_alone(book, tmp_path):
    book.save(tmp_path)
    texts = [document.text for document in deals()[:12]]
    assert list(patternner.load(tmp_path).pipe(texts)) == list(map(book, texts))


def test_an_event_of_the_input_stays_and_its_trigger_gets_no_other(book):
    given = story("设备已经被青石公司[Trade! 出售]。")
    assert book(given).events == given.events


def test_a_least_score_drops_events_and_arguments():
    book = hand_made("triggers:\n<Buy> buy </Buy> +3\nTRIGGER <goods> _ </goods> +0.2")
    found = [happenings(book("They buy tea", min_score=least)) for least in (0, 0.8, 1)]
    assert found == [[("Buy", "buy", {"goods": "tea"})], [("Buy", "buy", {})], []]


def test_the_first_trigger_of_a_sentence_may_be_cheaper_than_the_next():
    rules = "triggers:\n<no entity> +1\n<Go> go </Go> +0.9\n<Go> run </Go> +0.8\n<no earlier> +1"
    assert happenings(hand_made(rules)("We run and go. They run.")) == [
        ("Go", "go", {}),
        ("Go", "run", {}),
    ]


def test_a_corpus_that_marks_parts_of_words_has_its_hyphens_split():
    frames = [("We saw [Harm.drug {d}]-[Harm! induced] [Harm.effect {e}] today.",)]
    words = {"d": ["lithium", "heparin", "aspirin"], "e": ["tremor", "rash", "fever", "nausea"]}
    book = mined(filled(frames, 40, **words))
    assert happenings(book("We saw quinine-induced deafness today.")) == [
        ("Harm", "induced", {"drug": "quinine", "effect": "deafness"})
    ]


@pytest.fixture(scope="module")
def hires():
    frames = [("Today [org+Hire.firm {o}] [Hire! zorked] [pers+Hire.person {p}].",)]
    return list(filled(frames, 60, o=FIRMS, p=PEOPLE))


def test_entities_and_events_are_learned_together(hires):
    book = mined(hires)
    found = book("Today Numex zorked Ann Shaw.")
    assert [entity.type for entity in found.entities] == ["org", "pers"]
    assert happenings(found) == [("Hire", "zorked", {"firm": "Numex", "person": "Ann Shaw"})]
    assert {rule.file for rule in book.rules if "zorked" in spell_rule(rule)} == {NAMES}


def test_no_names_keeps_private_triggers_and_arguments_out(hires):
    book = mined([hire.with_entities(()) for hire in hires], names=False)
    text = "\n".join(map(spell_rule, book.rules)).lower()
    assert "<hire>" in text
    assert not any(word in text for word in ("zorked", "zorbix", "quillco"))
