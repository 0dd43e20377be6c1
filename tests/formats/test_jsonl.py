import json
import pickle

import pytest

from patternner.document import Relation
from patternner.errors import InputError
from patternner.formats import write
from patternner.formats.standoff import jsonl

TEXT = "Ada Quill joined Acme."


def record(**keys):
    return json.dumps({"text": TEXT} | keys, ensure_ascii=False) + "\n"


def test_a_record_passes_through(load, capsys):
    line = record(
        id=7,
        entities=[
            {"start": 0, "end": 9, "type": "pers", "text": "Ada Quill", "score": 0.5},
            {"start": 17, "end": 21, "type": "org", "text": "Acme"},
        ],
        relations=[
            {
                "type": "at",
                "head": 0,
                "tail": 1,
                "descriptor": {"start": 10, "end": 16, "text": "joined"},
                "score": 0.5,
            }
        ],
        events=[
            {
                "type": "Hire",
                "trigger": {"start": 10, "end": 16, "text": "joined"},
                "score": 0.5,
                "arguments": [
                    {"role": "Person", "start": 0, "end": 9, "text": "Ada Quill", "score": 0.25}
                ],
            }
        ],
        label=["news"],
        meta={"page": [1, None]},
    )
    loaded = load("a.jsonl", line)
    write(loaded.documents, "jsonl")
    assert json.loads(capsys.readouterr().out) == json.loads(line)
    assert (loaded.documents[0].id, loaded.remarks) == ("7", [])


@pytest.mark.parametrize(
    "keys",
    [
        {"label": [[0, 9, "pers"]]},
        {"labels": [[0.0, "9", "pers"]], "entities": None},
        {"entities": [{"id": 4, "start_offset": 0, "end_offset": 9, "label": "pers"}]},
    ],
)
def test_doccano_records(load, keys):
    loaded = load("a.txt", record(**keys))
    assert (loaded.entities, loaded.documents[0].extra) == ([("Ada Quill", "pers")], {})


def test_relations_follow_their_entities(load):
    entities = [
        {"id": number, "start": start, "end": end, "type": "x"}
        for number, start, end in [(7, 3, 4), (8, 0, 3), (9, 17, 21)]
    ]
    relations = [{"type": "a", "head": 0, "tail": 1}, {"type": "b", "from_id": 9, "to_id": 8}]
    loaded = load("a.jsonl", record(entities=entities, relations=relations))
    assert loaded.documents[0].relations == (Relation("b", 1, 0),)
    assert loaded.remarks == [(1, "empty span dropped"), (1, "relation dropped with its span")]


def test_utf16_offsets(load):
    span = {"start": 3, "end": 6, "type": "pers"}
    quoted = load("a.jsonl", record(text="😀 Ada left", entities=[span | {"text": "Ada"}]))
    assert quoted.entities == [("Ada", "pers")]


@pytest.mark.parametrize(
    ("text", "span", "keys", "words", "remark"),
    [
        ("😀 Ada left", [3, 6], {}, "Ada", "offsets converted"),
        ("😀 Ada left", [2, 5], {}, "Ada", None),
        ("Hi 😀 Ada", [6, 9], {}, "Ada", "offsets converted"),
        ("😀在北京了", [3, 5], {"Comments": []}, "北京", None),
        ("😀在北京了", [2, 4], {}, "北京", "offsets may count UTF-16 units"),
    ],
)
def test_offsets_that_quote_nothing_after_an_emoji(load, text, span, keys, words, remark):
    loaded = load("a.jsonl", record(text=text, label=[[*span, "x"]], **keys))
    assert (loaded.entities, loaded.remarks) == ([(words, "x")], [(1, remark)] * bool(remark))


def test_what_is_not_read_is_reported(load):
    content = record(entities=[{"start": 0, "end": 3, "type": "x", "kb": 1}]) + record(spans=[{}])
    assert load("a.jsonl", content).remarks == [
        (1, "key not read"),
        (2, "annotation under an unknown key"),
    ]


@pytest.mark.parametrize(
    "bad",
    [
        '{"text": "cut\n',
        "[1]\n",
        '{"text": "\\ud83d"}\n',
        record(text=None),
        record(id={}),
        record(entities="pers"),
        record(entities=[[0, 99, "pers"]]),
        record(entities=[[-1, 3, "pers"]]),
        record(entities=[[True, 3, "pers"]]),
        record(entities=[[0, 3]]),
        record(entities=[[0, 3, ""]]),
        record(entities=[{"start": 0, "end": 3, "type": "x", "text": "Zed"}]),
        record(entities=[{"start": 0, "end": 3, "type": "x", "score": "high"}]),
        record(relations=[{"type": "x", "head": 0, "tail": 1}]),
        record(events=[{"type": "x"}]),
        record(events=[3]),
    ],
)
def test_one_bad_record_among_many(load, bad):
    content, errors = record() + "\n" + bad + record(), []
    loaded = load("a.jsonl", content, on_error=errors.append)
    assert [document.id for document in loaded.documents] == ["a-1", "a-4"]
    assert [error.line for error in errors] == [3]
    with pytest.raises(InputError, match=r"a\.jsonl:3"):
        load("a.jsonl", content)


def test_stray_bytes_spoil_only_their_own_record(load):
    good, errors = record(text="à Zoé"), []
    content = good.encode() + b"\x81 \n" + good.encode("cp1252")
    loaded = load("a.jsonl", content, on_error=errors.append)
    assert [document.text for document in loaded.documents] == ["à Zoé"] * 2
    assert ([error.line for error in errors], loaded.remarks) == ([2], [(3, "not UTF-8")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_a_block(load, encoding):
    text = "é\u2028" * 50_000
    documents = load("a.jsonl", (record(text=text) * 9).encode(encoding)).documents
    assert [(d.id, d.text == text) for d in documents] == [(f"a-{n}", True) for n in range(1, 10)]


@pytest.mark.parametrize("name", ["a.jsonl", "a"])
def test_a_stray_byte_among_accents_costs_its_record(load, name):
    good, errors = record(text="à Zoé").encode(), []
    loaded = load(name, good + good.replace(b" Z", b"\x92Z") + good, on_error=errors.append)
    assert [document.text for document in loaded.documents] == ["à Zoé"] * 2
    assert [error.line for error in errors] == [2]


@pytest.mark.parametrize(
    "number",
    ["1" * 23, "-" + "9" * 19, "1.10", "1E3", "1e400", "0.1" + "0" * 20 + "7", "2.5", "7" * 5000],
    ids=lambda number: number[:30],
)
def test_numbers_pass_through_as_written(load, tmp_path, number):
    line = f'{{"id":{number},"text":"Ada","entities":[],"n":{number},"m":{{"k":[{number}]}}}}\n'
    [document] = pickle.loads(pickle.dumps(load("a.jsonl", line).documents))
    write([document], "jsonl", tmp_path / "out")
    assert (document.id, (tmp_path / "out").read_text()) == (number, line)
    assert jsonl.with_id(line.encode(), "b").decode() == line.replace(number, '"b"', 1)
