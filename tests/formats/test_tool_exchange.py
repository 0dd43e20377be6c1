"""What Label Studio, Prodigy, doccano and spaCy make of what they get back."""

import json

import pytest

from patternner.document import Document, Entity, Span
from patternner.formats import write
from patternner.text.analysis import Analyser
from tests.formats.test_tools import LINK, RESULT, TEXT, region

FOUND = Entity(6, 12, "act", 0.5)
CONFIG = """<View><Relations><Relation value="at"/></Relations><Text name="t" value="$story"/>
<Labels name="ner" toName="t"><Label value="pers"/><Label value="org"/><Label value="act"/></Labels>
<Choices name="topic" toName="t"><Choice value="news"/></Choices></View>"""
CHOICE = {"type": "choices", "from_name": "topic", "to_name": "t", "value": {"choices": ["news"]}}
WORK = [
    {"completed_by": 2, "ground_truth": True, "result": [*RESULT[:2], LINK, CHOICE]},
    {"completed_by": 3, "result": []},
]


@pytest.fixture
def written(capsys):
    def written(documents, format, cut=True):
        if format in ("prodigy", "conll"):
            documents = Analyser("en").splitter.with_tokens(documents, cut=cut)
        write(documents, format)
        return capsys.readouterr().out

    return written


def test_label_studio_gets_back_its_peoples_work_beside_the_predictions(load, written):
    (document,) = load(
        "a.json", json.dumps([{"data": {"story": TEXT}, "annotations": WORK}])
    ).documents
    (task,) = json.loads(written([document.extended([FOUND])], "label-studio"))
    assert task["annotations"] == WORK
    assert [result["value"]["text"] for result in task["predictions"][0]["result"]] == ["joined"]
    (replaced,) = json.loads(written([document.unannotated().extended([FOUND])], "label-studio"))
    assert replaced.keys() == {"data", "predictions"}
    (renamed,) = json.loads(written([document.renamed({"pers": "act"})], "label-studio"))
    interface = pytest.importorskip("label_studio_sdk.label_interface").LabelInterface(CONFIG)
    assert interface.validate_prediction(task["predictions"][0], return_errors=True) == []
    assert interface.validate_annotation(renamed["annotations"][0])
    assert renamed["annotations"][0]["result"][0]["value"]["labels"] == ["act"]


def test_given_entities_of_any_format_are_annotations_in_label_studio(written):
    (task,) = json.loads(written([Document(TEXT, (Entity(2, 5, "pers"), FOUND))], "label-studio"))
    assert [len(task[key][0]["result"]) for key in ("annotations", "predictions")] == [1, 1]


def test_json_min_has_a_document_for_each_task(load, written):
    def row(task, annotation, day, *regions):
        keys = {"id": task, "text": TEXT, "annotation_id": annotation, "created_at": day}
        return keys | ({"ner": [result["value"] for result in regions]} if regions else {})

    rows = [row(1, 5, "2020-01-02", RESULT[1]), row(1, 4, "2020-01-01", RESULT[0])]
    loaded = load("a.json", json.dumps([*rows, row(2, None, None), row(3, 6, "2020-01-01")]))
    assert loaded.entities == [("Acme", "org")]
    again = load("b.json", written(loaded.documents, "label-studio"))
    assert again.documents[:2] == loaded.documents[:2]
    assert [bool(d.unannotated_passages) for d in loaded.documents] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "quote"), [("A\nB", r"A\nB"), ("A\r\nB", r"A\n\nB"), (r"A\nB", r"A\nB")]
)
def test_label_studio_quotes_a_line_break_as_two_characters(load, text, quote):
    task = {"data": {"text": text}, "annotations": [{"result": [region(0, len(text), quote, "x")]}]}
    assert load("a.json", json.dumps([task])).entities == [(text, "x")]


def test_doccano_counts_utf16_units_both_ways(load, written):
    document = Document("😀在北京了", (Entity(2, 4, "loc"),), "d")
    line = written([document], "doccano")
    assert json.loads(line)["label"] == [[3, 5, "loc"]]
    assert load("a.jsonl", line).documents == [document]
    task = written(load("a.jsonl", line).documents, "prodigy")
    assert load("c.jsonl", task).documents == [document]
    assert load("b.jsonl", written(load("a.jsonl", line).documents, "jsonl")).documents == [
        document
    ]


@pytest.mark.parametrize(
    ("keys", "is_gold"),
    [
        ({"_view_id": "ner_manual"}, True),
        ({"_view_id": "blocks", "tokens": [], "options": []}, True),
        ({"_view_id": "choice", "options": [], "accept": []}, False),
        ({"_view_id": "classification", "label": "news"}, False),
        ({"options": [], "accept": []}, False),
    ],
)
def test_only_prodigy_tasks_about_all_spans_are_gold(load, keys, is_gold):
    task = {"text": TEXT, "_input_hash": 1, "answer": "accept"} | keys
    assert bool(load("a.jsonl", json.dumps(task)).documents[0].unannotated_passages) != is_gold


def test_prodigy_spans_keep_their_makers(load, written):
    span = {"start": 2, "end": 5, "label": "pers", "source": "ann", "kb_id": "Q1"}
    tasks = [{"text": TEXT, "spans": [span], "answer": answer} for answer in ("accept", "reject")]
    documents = load("a.jsonl", "\n".join(map(json.dumps, tasks))).documents
    lines = written([document.extended([FOUND]) for document in documents], "prodigy").splitlines()
    accepted, rejected = map(json.loads, lines)
    assert [(span["source"], span.get("kb_id")) for span in accepted["spans"]] == [
        ("ann", "Q1"),
        ("patternner", None),
    ]
    assert (rejected["spans"], rejected["answer"]) == ([span], "reject")


def test_a_docbin_has_its_span_group_its_ids_and_its_gaps(load, tmp_path):
    spacy = pytest.importorskip("spacy")
    given = Document(
        "Ada met Bo", (Entity(0, 3, "pers", ref="Q1"),), "d", unannotated_passages=(Span(8, 10),)
    )
    write(Analyser("en").splitter.with_tokens([given]), "docbin", tmp_path / "a.spacy")
    (doc,) = spacy.tokens.DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.vocab.Vocab())
    assert [token.ent_iob_ for token in doc] == ["B", "O", ""]
    assert [(span.text, span.kb_id_) for span in (*doc.ents, *doc.spans["sc"])] == [
        ("Ada", "Q1")
    ] * 2
    assert load(tmp_path / "a.spacy").documents == [given]


def test_a_span_inside_a_word_is_reported_and_widened_in_columns(load, written):
    record = {"text": "Parisians like Rome-style art", "label": [[0, 5, "x"], [15, 19, "x"]]}
    loaded = load("a.jsonl", json.dumps(record))
    assert loaded.remarks == [(1, "span begins or ends inside a word")]
    rows = written(loaded.documents, "conll", cut=False).splitlines()
    assert [row for row in rows if "B-x" in row] == ["Parisians\tB-x", "Rome\tB-x"]
