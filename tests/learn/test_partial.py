from dataclasses import replace

import pytest

import patternner
from patternner import Document, Entity, PatternnerError
from patternner.document import Span
from patternner.formats import write
from patternner.formats.documents.inline import parse_inline
from patternner.learn.folds import held_out_predictions
from patternner.scoring import compare

PARTIAL = Document(
    "Ada left. Bo stayed.",
    (Entity(0, 3, "pers"),),
    "a",
    unannotated_passages=(Span(10, 20),),
    unannotated_types=("org",),
)
NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]


def lines(pattern, copies=1):
    return [parse_inline(pattern.format(name, other)) for name in NAMES for other in NAMES[:copies]]


def found(book, text):
    return [(text[entity.start : entity.end], entity.type) for entity in book(text).entities]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            '{"id": "a", "text": "Ada left. Bo stayed.", "entities": [[0, 3, "pers"]],'
            ' "unannotated": ["org", {"start": 10, "end": 20}]}',
        ),
        (
            "a.inline",
            "<pers>Ada</pers> <unannotated.org>left</unannotated.org>. "
            "<unannotated>Bo stayed.</unannotated>",
        ),
        (
            "a.xml",
            '<TEI><text ana="#unannotated.org"><p><persName>Ada</persName> left. '
            '<seg ana="#unannotated">Bo stayed.</seg></p></text></TEI>',
        ),
    ],
)
def test_ways_to_say_it(write, name, content):
    assert list(patternner.read([write(content, name)])) == [PARTIAL]


@pytest.mark.parametrize("format", ["jsonl", "inline", "brat", "tei"])
def test_it_is_written_and_read_back(tmp_path, format):
    notes, out = [], tmp_path / f"a.{format}"
    write([PARTIAL], format, out, report=notes.append)
    assert list(patternner.read([out])) == [PARTIAL]
    assert not notes


def test_a_format_with_no_place_for_it_says_so(tmp_path):
    notes = []
    write([PARTIAL], "text", tmp_path / "a.txt", report=notes.append)
    assert "unannotated passages and types not written" in [note.what for note in notes]


def test_it_follows_a_renamed_type():
    assert PARTIAL.renamed({"org": "ORG"}).unannotated_types == ("ORG",)
    assert PARTIAL.renamed({"org": ""}).unannotated_types == ()


def test_predictions_there_do_not_count():
    guesses = [(0, 3, "pers"), (4, 8, "org"), (8, 9, "loc"), (10, 12, "pers")]
    predicted = Document(PARTIAL.text, tuple(Entity(*guess) for guess in guesses))
    overall = compare([PARTIAL], [predicted]).overall
    assert (overall.gold, overall.predicted, overall.correct) == (1, 2, 1)


@pytest.mark.parametrize("preset", ["default", "cues", "paper"])
def test_a_passage_is_not_learned_as_no_entity(preset):
    whole = lines("We met <pers>{}</pers> there.")
    bare = lines("It rained. We met {} there with {}.", 4)
    partial = [replace(one, unannotated_passages=(Span(14, 17),)) for one in bare]
    book = patternner.mine(whole + partial, language="en", preset=preset)
    assert book.summary.sentences == len(whole) + len(partial)
    assert found(book, "We met Ada there.") == [("Ada", "pers")]


def test_given_tokens_go_with_their_sentence(write):
    rows = "We O\nmet O\n{} B-{}\n\n"
    columns = "".join(rows.format(name, kind) for name in NAMES for kind in ("unannotated", "pers"))
    book = patternner.mine(write(columns, "a.conll"), language="en", preset="paper")
    assert (book.summary.sentences, book.summary.tokens) == (8, 24)
    assert book.summary.entities == {"pers": 8}


def test_types_are_filled_in_from_the_documents_that_have_them():
    people = lines("We met <pers>{}</pers> and flew to {}ton today.", 4)
    places = lines("We met {} and flew to <loc>{}ville</loc> today.", 4)
    corpus = [
        *(replace(one, unannotated_types=("loc",)) for one in people),
        *(replace(one, unannotated_types=("pers",)) for one in places),
    ]
    book = patternner.mine(corpus, language="en", preset="paper")
    assert book.summary.entities == {"loc": 64, "pers": 64}
    text = "We met Ida and flew to Edton today."
    assert found(book, text) == [("Ida", "pers"), ("Edton", "loc")]


def test_a_type_that_is_nowhere_fully_annotated_is_refused():
    with pytest.raises(PatternnerError, match="'pers' occurs only in documents where"):
        patternner.mine([replace(PARTIAL, unannotated_types=("pers",))], language="en")


def test_passages_survive_being_cut_into_folds():
    document = parse_inline("We met <pers>Ada</pers> there. We met Bo there. " * 12)
    starts = range(18, len(document.text), 35)
    document = replace(document, unannotated_passages=tuple(Span(at, at + 2) for at in starts))
    gold, _ = held_out_predictions([document], 2, language="en", preset="paper")
    assert [one.text[a:b] for one in gold for a, b in one.unannotated_passages] == ["We"] * 12
