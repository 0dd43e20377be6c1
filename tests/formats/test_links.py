"""Relations and events in each format that holds them."""

import json
import random

import pytest

from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.formats import write

TEXT = "Ada joined Acme and Bo left it"
WORDS = [Span(*span) for span in [(0, 3), (4, 10), (11, 15), (20, 22), (23, 27), (23, 30), (0, 15)]]
ENTITIES = (Entity(0, 3, "pers"), Entity(11, 15, "org"))


def test_min_score_applies_to_every_layer():
    arguments = (Argument("a", 0, 3, 0.4), Argument("b", 0, 3, 0.5), Argument("c", 0, 3))
    document = Document(
        TEXT,
        (Entity(20, 22, "pers", 0.1), *ENTITIES),
        relations=tuple(
            Relation("r", *fields) for fields in [(0, 1), (1, 2, None, 0.4), (2, 1, None, 0.9)]
        ),
        events=(Event("low", WORDS[1], (), 0.4), Event("high", WORDS[1], arguments, 0.6)),
    ).above(0.5)
    assert document.relations == (Relation("r", 1, 0, None, 0.9),)
    assert document.events == (Event("high", WORDS[1], arguments[1:], 0.6),)


@pytest.mark.parametrize("format", ["brat", "jsonl"])
def test_shared_nested_and_doubled_events_come_back_with_the_same_entities(format, tmp_path, load):
    rng = random.Random(0)

    def event():
        roles = rng.choices(["Theme", "Arg1", "人物"], k=rng.randrange(4))
        arguments = tuple(Argument(role, *rng.choice(WORDS)) for role in roles)
        return Event(rng.choice(["Hire", "Move"]), rng.choice(WORDS), arguments)

    documents = [
        Document(
            TEXT,
            tuple(Entity(*span, rng.choice(["pers", "Hire"])) for span in rng.sample(WORDS, 3)),
            f"d{number:02}",
            (Relation("related", 0, 2, rng.choice(WORDS)), Relation("at", 2, 1)),
            tuple(event() for _ in range(4)),
        )
        for number in range(50)
    ]
    write(documents, format, tmp_path / "out")
    assert load(tmp_path / "out").documents == documents


def brat(save, load, lines):
    save("a.ann", "\n".join(lines))
    return load("a.txt", TEXT)


def test_discontinuous_triggers_and_arguments(save, load):
    lines = ["T1\tHire 4 10;28 30\tjoined it", "T2\tpers 20 22;0 3\tBo Ada", "E1\tHire:T1 Who:T2"]
    loaded = brat(save, load, lines)
    arguments = (Argument("Who", 0, 3), Argument("Who", 20, 22))
    assert loaded.documents[0].events == (Event("Hire", Span(4, 10), arguments),)
    assert loaded.remarks == [
        (2, "discontinuous span dropped"),
        (3, "discontinuous argument read as several"),
        (3, "discontinuous trigger cut to its longest piece"),
    ]


def test_fragments_that_miss_their_quote_are_not_an_argument(save, load):
    lines = ["T1\tHire 4 10\tjoined", "T2\tpers 1 4;20 22\tAda Bo", "E1\tHire:T1 Who:T2"]
    assert brat(save, load, lines).documents[0].events == (Event("Hire", Span(4, 10)),)


def test_an_entity_may_be_a_trigger_and_a_trigger_may_start_two_events(save, load):
    lines = ["T1\tpers 0 3\tAda", "T2\tpers 20 22\tBo", "T3\tTrigger 4 10\tjoined"]
    loaded = brat(save, load, [*lines, "E1\tBirth:T2", "E2\tHire:T3", "E3\tMove:T3"])
    assert loaded.entities == [("Ada", "pers"), ("Bo", "pers")]
    assert [event.type for event in loaded.documents[0].events] == ["Birth", "Hire", "Move"]


def test_a_descriptor_needs_no_type_and_its_quote_shows_what_offsets_count(load):
    descriptor = {"start": 7, "end": 9, "text": "of"}
    record = {
        "text": "😀 Ada of Acme of Rome",
        "entities": [[3, 6, "pers"], [10, 14, "org"]],
        "relations": [{"head": 0, "tail": 1, "descriptor": descriptor}],
    }
    [document] = load("a.jsonl", json.dumps(record)).documents
    assert document.relations == (Relation("related", 0, 1, Span(6, 8)),)
    assert document.triple(document.relations[0]) == ("Ada", "of", "Acme")


def test_doccano_gets_one_shape_for_the_whole_file(capsys):
    linked = Document(TEXT, ENTITIES, relations=(Relation("at", 0, 1),))
    write([Document(TEXT, ENTITIES), linked], "doccano")
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert [entity["id"] for entity in first["entities"] + second["entities"]] == [0, 1, 2, 3]
    assert second["relations"] == [{"id": 0, "from_id": 2, "to_id": 3, "type": "at"}]


def test_label_studio_gets_found_relations_as_predictions_and_may_point_both_ways(load, capsys):
    write(
        [Document(TEXT, ENTITIES, relations=(Relation("related", 0, 1, None, 0.5),))],
        "label-studio",
    )
    [task] = json.loads(capsys.readouterr().out)
    task["annotations"] = task.pop("predictions")
    link = task["annotations"][0]["result"][-1]
    assert link["labels"] == []
    link["direction"] = "bi"
    [document] = load("a.json", json.dumps([task])).documents
    assert document.relations == (Relation("related", 0, 1), Relation("related", 1, 0))


def test_prodigy_arcs_may_name_only_tokens(load):
    spans = [
        {"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": "pers"},
        {"start": 11, "end": 22, "token_start": 2, "token_end": 4, "label": "org"},
    ]
    arcs = [{"head": 0, "child": 3, "label": "at"}, {"head": 0, "child": 1, "label": "subject"}]
    tasks = [{"text": TEXT, "spans": spans, "relations": arcs}, {"text": TEXT, "relations": arcs}]
    loaded = load("a.jsonl", "\n".join(map(json.dumps, tasks)))
    assert [document.relations for document in loaded.documents] == [(Relation("at", 0, 1),), ()]
    assert [line for line, _ in loaded.remarks] == [1, 2, 2]


def test_prodigy_tasks_that_went_to_label_studio_are_recognised_as_its(load, tmp_path):
    document = Document(TEXT, ENTITIES, "a", (Relation("at", 0, 1),), extra={"_input_hash": 1})
    write([document], "label-studio", tmp_path / "out.json")
    assert load(tmp_path / "out.json").documents == [document]
