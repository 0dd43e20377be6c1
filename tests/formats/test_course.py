from dataclasses import replace

import pytest

from benchmarks.corpora import cec
from patternner import InputError, compare, read, write
from patternner.formats.columns import course
from patternner.text.analysis import Analyser

SALE = "甲 A_Buyer|厂 A_Buyer|8 A_Time|月 A_Time|收购 T_Business|了 O|乙厂 A_Org"


def rows(*instances):
    return "".join(rows.replace(" ", "\t").replace("|", "\n") + "\n\n" for rows in instances)


def events(document):
    text = document.text
    return [
        (text[slice(*event.trigger)], *(text[a.start : a.end] for a in event.arguments))
        for event in document.events
    ]


@pytest.fixture
def parse(tmp_path):
    def parse(text, encoding="utf-8", **options):
        path = tmp_path / "train.txt"
        path.write_bytes(text.encode(encoding))
        return list(read([path], **options))

    return parse


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (rows(SALE), "utf-8"),
        (rows(SALE).replace("\t", ",").replace("\n\n", "\n,\n"), "utf-8"),
        ('"' + rows(SALE).strip().replace("\t", '";"').replace("\n", '"\n"') + '"', "utf-8"),
        (rows(SALE).replace("\n", "\r\n").rstrip(), "utf-8-sig"),
        (rows(SALE).replace("\n", "\t\n"), "utf-16"),
        (rows(SALE).replace("\t", " "), "gb18030"),
    ],
)
def test_neighbours_with_one_label_are_one_span(parse, saved, encoding):
    (document,) = parse(saved, encoding)
    assert document.text == "甲厂8月收购了乙厂"
    assert events(document) == [("收购", "甲厂", "8月", "乙厂")]
    assert (document.events[0].type, document.entities) == ("Business", ())


def test_an_argument_goes_to_the_trigger_of_its_clause(parse):
    (document,) = parse(
        rows("Ada A_Who|left T_Go|, O|Ben A_Who|then O|slowly O|came T_Go|home A_To")
    )
    assert events(document) == [("left", "Ada"), ("came", "Ben", "home")]


def test_arguments_without_a_trigger_are_entities_and_are_scored_as_tokens(parse):
    gold = parse(rows("Ada A_Who|Quill A_Who|left O"))
    assert [entity[:3] for entity in gold[0].entities] == [(0, 9, "A_Who")]
    report = compare(gold, parse(rows("Ada O|Quill A_To|left O")))
    assert list(report.tokens) == ["arguments"]
    assert (report.tokens["arguments"].hits.recall, report.tokens["arguments"].type_correct) == (
        0.5,
        0,
    )


def test_a_result_file_is_gold_unless_its_predictions_are_asked_for(parse):
    result = rows("Ada O T_Go|left T_Go O")
    (gold,) = parse(result)
    assert events(gold) == [("left",)]
    assert (
        events(course.predictions(gold)) == events(parse(result, columns=(1, 3))[0]) == [("Ada",)]
    )


@pytest.mark.parametrize("row", ["了", "了 X_Y", "了 O O"])
def test_a_bad_row_is_named(parse, row):
    with pytest.raises(InputError, match=r"train\.txt:9: .* is not a word and a label"):
        parse(rows(SALE, row))


def test_prefixed_tags_are_not_the_courses(parse):
    (document,) = parse(rows("Ada B-T_Who|left O|T_Rex O"))
    assert [entity.type for entity in document.entities] == ["T_Who"]


def test_cec_keeps_its_labels_through_a_file(corpora, tmp_path):
    gold = Analyser("zh").splitter.with_tokens(list(cec.read(corpora / "events" / "cec", "dev")))
    notes = []
    write(gold, "course", tmp_path / "dev.txt", report=notes.append)
    again = list(read([tmp_path / "dev.txt"]))
    write(again, "course", tmp_path / "again.txt")
    assert (tmp_path / "again.txt").read_bytes() == (tmp_path / "dev.txt").read_bytes()
    same = [
        (replace(a, tokens=None), b) for a, b in zip(gold, again, strict=True) if a.text == b.text
    ]
    report = compare(*zip(*same, strict=True))
    assert len(same) > 0.9 * len(gold)
    assert report.events.triggers.overall.f1 > 0.95
    assert report.events.arguments.overall.f1 > 0.85
    assert "span changed to fit one label on each word" in {note.what for note in notes}
