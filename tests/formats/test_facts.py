import csv
from dataclasses import replace

import networkx
import pytest

from patternner import InputError
from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.formats import write
from patternner.formats.tables.facts import read_facts

NEWS = Document(
    "Rui Paz, chefe\nda Casa Sol, saiu",
    (Entity(0, 7, "pers", 0.9), Entity(18, 26, "org", ref="Q1")),
    "d1",
    (Relation("related", 0, 1, Span(9, 17), 0.5), Relation("employs", 1, 0)),
    (
        Event("Quit", Span(28, 32), (Argument("Who", 0, 7, 0.25), Argument("Job", 9, 14)), 0.75),
        Event("Move", Span(28, 32)),
    ),
)
HOSTILE = Document(
    "=1+1 <b>&\x0e", (Entity(0, 4, "@x"), Entity(5, 10, "y")), "-a", (Relation("+r", 0, 1),)
)


def table(documents, format, out):
    write(documents, format, out)
    with out.open(encoding="utf-8-sig", newline="") as file:
        return [",".join(row) for row in csv.reader(file)]


def test_a_relation_is_a_row_that_opens_with_its_triple(tmp_path):
    assert table([NEWS], "facts", tmp_path / "out.csv")[1:] == [
        "Rui Paz,chefe da,Casa Sol,chefe da,pers,org,,Q1,0.5,d1,0,7,18,26,9,17",
        "Casa Sol,employs,Rui Paz,,org,pers,Q1,,,d1,18,26,0,7,,",
    ]


def test_an_event_has_a_row_for_each_argument_and_at_least_one(tmp_path):
    assert table([NEWS], "events", tmp_path / "out.csv")[1:] == [
        "1,Quit,saiu,Who,Rui Paz,pers,,0.75,0.25,d1,28,32,0,7",
        "1,Quit,saiu,Job,chefe,,,0.75,,d1,28,32,9,14",
        "2,Move,saiu,,,,,,,d1,28,32,,",
    ]


def test_no_cell_is_a_formula_and_the_table_is_read_back(tmp_path):
    rows = table([HOSTILE, NEWS, NEWS], "facts", tmp_path / "out.csv")
    assert not any(cell.startswith(tuple("=+-@")) for cell in rows[1].split(","))
    assert read_facts(tmp_path / "out.csv") == [
        ("=1+1", "+r", "<b>&\x0e"),
        ("Rui Paz", "chefe da", "Q1"),
        ("Q1", "employs", "Rui Paz"),
    ]


def test_an_empty_table_says_so(tmp_path):
    notes = []
    write([HOSTILE], "events", tmp_path / "out.csv", report=notes.append)
    assert str(notes[-1]).endswith("the table is empty: no document has events")


def test_a_fact_is_not_taken_for_a_header(save):
    assert len(read_facts(save("known.csv", "Bo,son,Zoé\nBo,relationship,Ada\n"))) == 2


def test_the_mentions_of_an_entity_are_one_node(tmp_path):
    again = replace(
        NEWS,
        text="RUI PAZ, Chefe da Sol, SA., saiu",
        relations=(NEWS.relations[0]._replace(score=0.75),),
    )
    write([NEWS, again, HOSTILE], "graphml", tmp_path / "out.graphml")
    graph = networkx.read_graphml(tmp_path / "out.graphml", force_multigraph=True)
    assert [data for _, data in graph.nodes(data=True)] == [
        {"label": "Rui Paz", "type": "pers", "count": 2, "score": 0.9},
        {"label": "Casa Sol", "type": "org", "count": 2, "ref": "Q1"},
        {"label": "=1+1", "type": "@x", "count": 1},
        {"label": "<b>& ", "type": "y", "count": 1},
    ]
    assert list(graph.edges(data=True))[:2] == [
        ("n0", "n1", {"label": "chefe da", "type": "related", "count": 2, "score": 0.75}),
        ("n1", "n0", {"label": "employs", "type": "employs", "count": 1}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        'Zoé,works for,"Sol, SA"\nBo,son,Zoé\n',
        'Zoé, works for, "Sol, SA"\nBo, son, Zoé',
        "# known\nZoé\tworks for\tSol, SA\t\n\nBo \tson\tZoe\u0301\n",
        "sep=;\r\nZoé;works for;Sol, SA;;\r\nBo;son;Zoé;;\r\n;;;;\r\n".encode("cp1252"),
        "Subject\tPredicate\tObject\r\nZoé\tworks for\tSol, SA\r\nBo\tson\tZoé".encode("utf-16"),
        "Our facts;;;\nid;Target;Source;Relation\n1;Sol, SA;Zoé;works for\n2;Zoé;Bo;son\n",
        "Person|Other|Relation\nZoé|Sol, SA|works for\n\ufeffPerson|Other|Relation\nBo|Zoé|son\n",
        "Source;Target;Type\nZoé;Sol, SA;works for\nBo;Zoé;son\n",
        "Known facts;;\nZoé;works for;Sol, SA\nBo;son;Zoé\n",
        ";Zoé;works for;Sol, SA\n;Bo;son;Zoé\n",
    ],
)
def test_known_facts_as_people_save_them(save, content):
    facts = read_facts(save("known.csv", content))
    assert facts == [("Zoé", "works for", "Sol, SA"), ("Bo", "son", "Zoé")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Bo son Zoé\n", ":1: no row has three cells"),
        ("Bo,son,Zoé\nZoé,works for,Sol, SA\n", ":2: this row has more cells"),
        ("Bo,son,Zoé\nZoé,,Sol\n", ":2: this row has no relation"),
        ('Bo,son,Zoé\n"Zoé,at,Sol\n', ":2: a quote is out of place"),
        (b"PK\3\4\x14\0", "Save the facts as CSV"),
    ],
)
def test_a_bad_file_of_facts_is_refused(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_facts(save("known.csv", content))


@pytest.mark.parametrize("format", ["facts", "events"])
def test_a_table_named_tsv_has_tabs(format, tmp_path):
    write([NEWS], format, out := tmp_path / "found.TSV")
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, "excel-tab"))
    assert len(rows[0]) > 10
    assert list(map(",".join, rows)) == table([NEWS], format, tmp_path / "found.csv")


def test_the_scores_of_every_layer_count_as_not_written(tmp_path):
    notes = []
    write([NEWS], "brat", tmp_path / "out", report=notes.append)
    assert [note.detail[0] for note in notes if note.what == "scores not written"] == ["4"]
