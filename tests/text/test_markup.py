"""Broken words, invisible characters, footnote marks and light markup change nothing."""

import re
from random import Random

import numpy as np
import pytest

import patternner
from patternner.document import Document
from patternner.formats.unicode import normalise
from patternner.layers.entities import find as find_entities
from patternner.text.analysis import Analyser
from patternner.text.edits import Edit, EditedText
from tests.examples import tagged
from tests.text.test_lines import ENDED, WRAPPED
from tests.text.test_splitting import split

BROKEN = {
    "en": "Man|chester, Hender|son, Whit|lock, Zor|vex, govern|ment, MAN|CHESTER, Mc|Gregor, "
    "Kyo|to, with|out, well-|known, Leeds-|based, Anne-|Marie, COVID-|19, X-|ray, "
    "state-of-the-|art, Stratford-|upon-Avon, 1914-|18",
    "fr": "Bor|deaux, gouverne|ment, Saint-|Étienne, peut-|être, Aix-|en-Provence, dit-|il",
    "de": "Frank|furt, Baden-|Württemberg",
    "xx": "Lju|bljana, Novo-|Mesto",
}
SAME = [
    ("_Oslo_, __Lyon__, *Graz*, ***Porto*** and `Bern`", "Oslo, Lyon, Graz, Porto and Bern"),
    ("**Ada _Quill_**'s ~~old~~ *long\nname*", "Ada Quill's old long\nname"),
    ("**Name:**Ada, **Ada *Quill***", "Name:Ada, Ada Quill"),
    ("[Ada Quill](https://example.org/a_(b)) left", "Ada Quill left"),
    ('<b>Ada</b> <a href="x">Qu<i>i</i>ll</a><br>Omar', "Ada Quill\n\nOmar"),
    ("## Ada Quill\nleft early.", "Ada Quill\n\nleft early."),
    ("> We met Ada\n> Quill there.\n>\n>> Oslo", "We met Ada Quill there.\n\nOslo"),
    ("Ada&nbsp;Quill, Jos&eacute; O&#39;Neil, &#x4c;yon", "Ada Quill, José O'Neil, Lyon"),
    ("AT&amp;T, Pike &amp;amp; Tarn, Os&shy;lo", "AT&T, Pike & Tarn, Oslo"),
    (
        "Os\u200blo, Ly\u2060on, \u202aGraz\u202c, Be\u200drn\ufeff, Ro\0me",
        "Oslo, Lyon, Graz, Bern, Rome",
    ),
    ("Dr\u200b. Quill\u200e left\u00ad.", "Dr. Quill left."),
    ("Oslo[1] and Lyon.[2][3] Then Graz[^a], Bern[b].", "Oslo and Lyon. Then Graz, Bern."),
    (
        "Quill¹, Li²˒³ and Reed† left in 1999.⁴ ⁵Oslo* too",
        "Quill, Li and Reed left in 1999. Oslo too",
    ),
    ("Oslo<sup>12</sup>[citation needed]", "Oslo"),
    ("Shefﬁeld", "Sheffield"),
    ("\x1b[1;31mOslo\x1b[0m", "Oslo"),
    ("Man¬ chester, Man\u00ad chester, Man-\n\nchester", "Manchester, Manchester, Manchester"),
    ("他在**北京**[1]工作", "他在北京工作"),
]
KEPT = [
    "5 km² and 10³ of Ca²⁺ or ¹⁴C",
    "2*3 * 4, a_b_c, 2**3 and 4**5, M. de R***, ______",
    "benzo[a]pyrene, word[s], [1999] and as in [12]",
    "R&D; &nosuch; <PER> a < b > c #tag",
    "> 5 mg",
    "pre-\nand post-war - \nor not",
    "王*明和李*华",
    "می\u200cخواهم",
]


@pytest.mark.parametrize("sign", ["-\n", "‐ \r\n  ", "¬\n", "-\n> "])
def test_a_broken_word_is_whole_and_a_true_hyphen_stays(sign):
    for language, text in BROKEN.items():
        broken = Document(re.sub(r"-?\|", sign, text))
        clean = Document(text.replace("|", ""))
        assert split(broken, language=language) == split(clean, language=language)


def test_soft_and_repeated_hyphens():
    assert split(Document("to\u00ad\nday in Mac\u00ad\r\nLeod")) == "today in MacLeod"
    assert split(Document("guarda-\n-chuva"), language="pt") == "guarda-chuva"


@pytest.mark.parametrize("mining", [False, True])
def test_markup_gives_the_words_of_clean_text(mining):
    found = [split(Document(text), around_entities=mining) for text, _ in SAME]
    assert found == [split(Document(clean)) for _, clean in SAME]


@pytest.mark.parametrize("text", KEPT)
def test_what_only_looks_like_markup_stays(text):
    assert Analyser("en").splitter.split([Document(text)]).plain.text == text


def test_nothing_reaches_from_one_document_into_the_next():
    assert split(*map(Document, ["a *Man-", "chester** b"])) == "a * Man - ¶ chester b"


def test_offsets_index_the_untouched_text():
    expected = (
        "**<pers>Jos&eacute;&nbsp;Mar-\r\ntinez</pers>**[1] flew from _<loc>Os\u200blo</loc>_ to "
        "<loc>Man¬\nchester</loc>² with <pers>Ada Bront&euml;</pers>."
    )
    text = re.sub("<.*?>", "", expected)
    found = patternner.load("en")(text)
    assert found.text == text
    assert [text[e.start : e.end] for e in found.entities] == re.findall(
        r"(?s)[cs]>(?=[A-Z])(.*?)</", expected
    )


def test_a_firm_with_an_ampersand_is_one_name():
    def names(text, language="en"):
        found = patternner.load(language)(text)
        return [(found.words(e), e.type) for e in found.entities if "&" in found.words(e)]

    assert names("He sued Ernst &amp; Young and left Thompson & Harris.") == [
        ("Ernst &amp; Young", "org"),
        ("Thompson & Harris", "org"),
    ]
    assert names("Il a quitté Wilson &amp; Clark.", "fr") == [("Wilson &amp; Clark", "org")]
    assert names("We met Anna & Peter, and read Wilson & Clark (2004).") == []


def test_a_list_entry_may_have_markup_too(grammar):
    book = grammar("list firm = Zor\u200bvex, Pike &amp; Tarn\n<org> @firm </org>")
    found = book("Zorvex and Pike & Tarn")
    assert [found.words(entity) for entity in found.entities] == ["Zorvex", "Pike & Tarn"]


def test_mining_keeps_an_entity_that_ends_at_a_break():
    document = tagged("a **<loc>Zor</loc>-\nvex** firm")
    assert split(document, around_entities=True) == "a Zor vex firm"


def test_tokens_for_output_leave_no_markup_out():
    text = "**Ada** left.[1] _Omar_&nbsp;came to Os-\nlo."
    (document,) = Analyser("en").splitter.with_tokens([Document(text)])
    tokens = document.tokens
    words = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert " ".join(words) == "** Ada ** left . [1] _ Omar _&nbsp; came to Os-\nlo ."
    assert tokens.sentences.tolist() == [0, 6]
    assert split(document) == "** Ada ** left . [1] ¶ _ Omar _&nbsp; came to Oslo ."


def test_any_mixture_gives_ordered_tokens():
    random = Random(0)
    pieces = [
        *"ab*_`[]1. \n#>-¬²北\u200b\u00ad",
        "&amp;",
        "&nbsp;",
        "](x)",
        "<b>",
        "<br>",
        "# ",
        "Oslo",
    ]
    documents = [Document("".join(random.choices(pieces, k=14))) for _ in range(1500)]
    analyser, unseen = Analyser("zh"), re.compile(r"[\s\u200b\xad]")
    for document in analyser.splitter.with_tokens(documents):
        tokens = document.tokens
        words = [document.text[s:e] for s, e in zip(tokens.starts, tokens.ends, strict=True)]
        assert all(words)
        assert unseen.sub("", "".join(words)) == unseen.sub("", document.text)
    raw, mined = (analyser.analyse(documents, around_entities=mining) for mining in (False, True))
    assert np.array_equal(raw.batch.starts, mined.batch.starts)
    assert raw.words.forms == mined.words.forms


def test_offsets_go_there_and_back():
    text = EditedText("a**b&amp;c", [Edit(4, 9, "&"), Edit(1, 3), Edit(2, 4)])
    assert text.text == "ab&c"
    spans = text.to_original(np.arange(4), np.arange(1, 5))
    assert np.transpose(spans).tolist() == [[0, 1], [3, 4], [4, 9], [9, 10]]
    assert np.transpose(text.from_original(*spans)).tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]


def test_layout_and_markup_read_the_same_in_excerpts(monkeypatch):
    random, book = Random(0), patternner.load("en")
    parts = [*ENDED.values(), *WRAPPED, *(text for text, _ in SAME), "in Man-\nchester"]
    text = "".join(
        random.choice(parts) + random.choice(["\n", "\n", " ", "\n\n"]) for _ in range(2500)
    )
    whole = book(text.replace("¶", ""))
    monkeypatch.setattr(find_entities, "EXCERPT_CHARACTERS", 5_000)
    assert book(whole.text) == whole


@pytest.mark.parametrize(
    "unit",
    ["\u0301\u0323", "\u0f73", "\u200b", "*", "*a ", "[", "[a](", "&a", "<a x=", "a-\n", "> ", "²"],
)
def test_a_huge_run_takes_linear_time(unit):
    """Quadratic time would not finish."""
    count = 30_000 if unit.isascii() else 300_000
    batch = Analyser("en").splitter.split([Document(f"Oslo{unit * count} Lyon")])
    assert batch.forms[batch.words[-2]].endswith("Lyon")


def test_a_huge_word_does_not_stop_a_grammar(grammar):
    book = grammar("<x> /(.+-)?cent(-.+)?/ </x>")
    assert [entity[:2] for entity in book("deux-cent " + "a-" * 400_000 + "a").entities] == [(0, 9)]


def test_long_text_is_normalised_as_short_text_is():
    assert normalise("NFC", "e\u0323\u0302 " * 200) == "ệ " * 200
