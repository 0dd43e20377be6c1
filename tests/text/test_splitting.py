"""Tokens and sentences. In an expected result, blanks part tokens and ` ¶ ` parts sentences."""

import unicodedata
from random import Random

import pytest

from patternner.arrays.ragged import ints, offsets_of
from patternner.document import Document, Tokens
from patternner.kernels.engine import number_strings
from patternner.text.analysis import Analyser
from tests.examples import tagged


def split(*documents, language="en", **options):
    batch = Analyser(language).splitter.split(documents, **options)
    return " ".join(batch.forms[word] or "¶" for word in batch.words[1:-1])


EXAMPLES = [
    ("en", "Ada didn't pay. She's broke!", "Ada did n't pay . ¶ She 's broke !"),
    ("en", "Dr. J. R. O'Neill's well-known firm", "Dr. J. R. O'Neill 's well-known firm"),
    ("en", "It left the U.S. The end came.", "It left the U.S. ¶ The end came ."),
    ("en", "AT&T paid $1,200.50 (3.5%) at 9:30.", "AT&T paid $ 1,200.50 ( 3.5 % ) at 9:30 ."),
    ("en", "In 1914-1918, e.g. here... or not", "In 1914 - 1918 , e.g. here ... or not"),
    ("en", '"Go." "Why?" he asked.', '" Go . " ¶ " Why ? " he asked .'),
    (
        "en",
        "Ask a.b@example.org, or www.example.org.",
        "Ask a.b@example.org , or www.example.org .",
    ),
    ("en", "A title\n\nA wrapped\nline", "A title ¶ A wrapped line"),
    ("fr", "L'État n'a-t-il qu'un rendez-vous ?", "L' État n' a -t-il qu' un rendez-vous ?"),
    ("fr", "Aujourd'hui, J.-P. Roux dort.", "Aujourd'hui , J.-P. Roux dort ."),
    ("fr", "« Viens ! » Il part le 3 févr. 2020.", "« Viens ! » ¶ Il part le 3 févr. 2020 ."),
    ("fr", "Voici M.Émile et É. Roy.", "Voici M. Émile et É. Roy ."),
    ("zh", "他去北京。她买了iPhone 15！", "他 去 北 京 。 ¶ 她 买 了 iPhone 15 ！"),
    ("zh", "他说：“好。”我走了。", "他 说 ： “ 好 。 ” ¶ 我 走 了 。"),
    ("de", "Am 3. Mai kam Dr. Roth. Er blieb.", "Am 3 . Mai kam Dr. Roth . ¶ Er blieb ."),
    ("de", "„Es kostet 1.000 Euro.“ Karl ging.", "„ Es kostet 1.000 Euro . “ ¶ Karl ging ."),
    ("es", "Vino el Sr. Ruiz de EE. UU. ayer. ¿Sí?", "Vino el Sr. Ruiz de EE. UU. ayer . ¶ ¿ Sí ?"),
    ("nl", "Dhr. Bos is 's avonds in 's-Gravenhage.", "Dhr. Bos is 's avonds in 's-Gravenhage ."),
    ("xx", "No pack. Still works.", "No pack . ¶ Still works ."),
]
SAVED_AS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "byte-order mark": lambda text: "\ufeff" + text,
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_tokens_and_sentences(saved):
    found = [split(Document(SAVED_AS[saved](text)), language=code) for code, text, _ in EXAMPLES]
    assert found == [expected for _, _, expected in EXAMPLES]


def test_a_soft_hyphen_does_not_change_a_word():
    assert split(Document("Lju\u00adbljana")) == "Ljubljana"


def test_every_visible_character_is_in_exactly_one_token():
    random = Random(0)
    pieces = [*"aA1.,'’-&@/ \n\té\u0301股😀\ud800\u3000\x1b", "n't", "l'", "-il", "www.", "Mr."]
    documents = [Document("".join(random.choices(pieces, k=12))) for _ in range(500)]
    for language in ("en", "fr"):
        found = Analyser(language).splitter.split(documents).tokens()
        for document, tokens in zip(documents, found, strict=True):
            words = [document.text[s:e] for s, e in zip(tokens.starts, tokens.ends, strict=True)]
            assert all(words)
            assert "".join("".join(words).split()) == "".join(document.text.split())


@pytest.mark.parametrize(
    "unit", ["a", "A.", "A.-", "a.", "a-", "a@", "1.", "a's", "www.", "(", "股"]
)
def test_a_long_line_without_blanks(unit):
    """Quadratic time would not finish."""
    text = unit * (1_000_000 if unit == "a" else 50_000) + "A"
    starts, ends = Analyser("en").splitter.tokeniser.spans(text)
    assert (ends - starts).sum() == len(text)


def test_distinct_words_are_numbered_in_order_of_appearance():
    random = Random(0)
    words = ["".join(random.choices("ab😀", k=random.randint(1, 5))) for _ in range(2000)]
    bounds = offsets_of(list(map(len, words)))
    distinct, numbers = number_strings("".join(words), bounds[:-1], bounds[1:])
    assert distinct == ["", *dict.fromkeys(words)]
    assert [distinct[number] for number in numbers] == words


@pytest.mark.parametrize(("unit", "length"), [("A B c d ", 120_003), ("A B C D ", 125_000)])
def test_a_text_without_stops_is_cut_where_no_name_is_likely(unit, length):
    sentences = split(Document(unit * 32_000)).split("¶")
    assert [len(sentence.split()) for sentence in sentences] == [length, 128_000 - length]


def test_documents_never_share_a_sentence():
    assert split(*map(Document, ["", "no stop", " \n", "goes on", ""])) == "no stop ¶ goes on"


def test_mining_cuts_a_token_where_an_entity_ends():
    document = tagged("an <loc>Oslo</loc>-based firm")
    assert split(document, around_entities=True) == "an Oslo -based firm"
    assert split(document) == "an Oslo-based firm"


def test_mining_guesses_no_sentence_break_inside_an_entity():
    document = tagged("We saw <org>Go! Team</org>. <pers>Ada</pers> left.")
    assert split(document, around_entities=True) == "We saw Go ! Team . ¶ Ada left ."
    assert split(document) == "We saw Go ! ¶ Team . ¶ Ada left ."


def test_given_tokens_and_sentences_are_kept_beside_raw_text():
    starts, ends = ints([0, 9, 11, 15]), ints([8, 10, 14, 19])
    given = Document("New York . Ada left", tokens=Tokens(starts, ends, ints([0, 3])))
    assert split(Document("It's raw"), given) == "It 's raw ¶ New York . Ada ¶ left"
    unmarked = Document(given.text, tokens=Tokens(starts, ends))
    assert split(unmarked) == "New York . ¶ Ada left"
