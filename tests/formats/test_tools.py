"""What annotation tools and taggers export, and what goes back to them."""

import csv
import gzip
import json
import sys

import conllu
import pytest

from patternner.document import Relation
from patternner.errors import InputError, PatternnerError
from patternner.formats import write

WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_SP=webanno.custom.Mood|kind
#T_RL=webanno.custom.Link|label|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity


#Text=😀 Ada runs Oslo Bank
1-1\t0-2\t😀\t_\t_\tglad\t_\t_\t
1-2\t3-6\tAda\tQ1\tpers\t_\t_\t_\t
1-3\t7-11\truns\t_\t_\t_\t_\t_\t
1-4\t12-16\tOslo\t*[1]|*[2]\tan\\_org[1]|loc[2]\t_\truns\t1-2[0_1]\t
1-5\t17-21\tBank\t*[1]\tan\\_org[1]\t_\t_\t_\t

#Text=😀Bo_s
2-1\t23-29\t😀Bo\\_s\t_\t_\t_\t_\t_\t
2-1.1\t25-27\tBo\t*\tpers\t_\t_\t_\t
"""
CONLLU = """# newdoc id = port
# sent_id = 1
# text = Ana vient du Havre.
1\tAna\tAna\tPROPN\t_\t_\t2\tnsubj\t_\tname=B-pers
2\tvient\tvenir\tVERB\t_\t_\t0\troot\t_\tname=O
2.1\tpart\tpartir\tVERB\t_\t_\t_\t_\t0:root\t_
3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_
3\tde\tde\tADP\t_\t_\t5\tcase\t_\tname=O
4\tle\tle\tDET\t_\t_\t5\tdet\t_\tname=O
5\tHavre\tHavre\tPROPN\t_\t_\t2\tobl\t_\tname=B-loc|SpaceAfter=No
6\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\tname=O

"""
TREETAGGER = """<org>
Banque\tNOM\tbanque
du\tPRP:det\tdu
<loc>
Zorm\tNAM\t<unknown>
</loc>
</org>
.\tSENT\t.
Il\tPRO:PER\til
est\tVER:pres\têtre
là\tADV\tlà
quand\tKON\tquand
"""
TEXT = "😀 Ada joined Acme"


def region(start, end, text, label):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": text, "type": "labels", "from_name": "ner", "to_name": "t", "value": value}


LINK = {
    "type": "relation",
    "from_id": "Acme",
    "to_id": "Ada",
    "direction": "left",
    "labels": ["at"],
}
RESULT = [region(3, 6, "Ada", "pers"), region(14, 18, "Acme", "org"), LINK]
LABEL_STUDIO = json.dumps(
    [
        {"id": 7, "data": {"story": TEXT}, "annotations": [{"result": []}, {"result": RESULT}]},
        {"data": {"story": TEXT}, "annotations": [{"result": RESULT, "was_cancelled": True}]},
        {"data": {"story": TEXT}, "annotations": [], "predictions": [{"result": RESULT}]},
    ]
)
ADA, ACME = {"start": 2, "end": 5, "label": "pers"}, {"start": 13, "end": 17, "label": "org"}
PRODIGY = "".join(
    json.dumps({"text": TEXT, "_input_hash": 1} | task) + "\n"
    for task in [
        {
            "spans": [ADA, ACME],
            "relations": [{"head_span": ADA, "child_span": ACME, "label": "at"}],
            "answer": "accept",
        },
        {"spans": [ADA], "answer": "reject"},
        {"spans": [ADA], "answer": "ignore"},
        {"spans": [ADA | {"answer": "reject"}]},
    ]
)
TABLE = 'id,Text,note\r\n007,"Ada said ""no"",\nthen left",=SUM(A1)\r\n8,@Bo,-5\r\n'


def test_webanno(load):
    loaded = load("a.tsv", WEBANNO)
    (document,) = loaded.documents
    assert document.text == "😀 Ada runs Oslo Bank\n 😀Bo_s"
    assert loaded.entities == [
        ("Ada", "pers"),
        ("Oslo Bank", "an_org"),
        ("Oslo", "loc"),
        ("Bo", "pers"),
    ]
    assert (document.entities[0].ref, document.relations) == ("Q1", (Relation("runs", 0, 1),))
    assert loaded.detail("feature not read").startswith("Mood.kind")


def test_a_webanno_layer_can_be_chosen(load):
    assert load("a.tsv", WEBANNO, columns="Mood").entities == [("😀", "glad")]
    with pytest.raises(InputError, match=r"one of: .*Mood\.kind"):
        load("a.tsv", WEBANNO, columns="Moo")


@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt"])
@pytest.mark.parametrize("comment", ["# text", "# other"])
def test_conllu_ranges_are_the_surface_text(load, name, comment):
    loaded = load(name, CONLLU.replace("# text", comment))
    (document,) = loaded.documents
    assert (document.id, document.text) == ("port", "Ana vient du Havre.")
    assert loaded.entities == [("Ana", "pers"), ("Havre", "loc")]
    assert document.tokens.lemmas == ("Ana", "venir", "de", "Havre", ".")
    assert document.tokens.tags == ("PROPN", "VERB", "ADP", "PROPN", "PUNCT")


def test_an_entity_that_opens_inside_a_range_takes_all_of_it(load):
    content = CONLLU.replace("B-loc", "I-loc").replace("det\t_\tname=O", "det\t_\tname=B-loc")
    loaded = load("a.conllu", content)
    assert loaded.entities[1] == ("du Havre", "loc")
    assert loaded.remarks == [(7, "entity widened to a whole contraction")]


def test_conllu_goes_back_with_only_its_tags_changed(load, capsys):
    (document,) = load("a.conllu", CONLLU).documents
    write([document.renamed({"loc": "town"})], "conllu")
    written = capsys.readouterr().out
    assert written == CONLLU.replace("B-loc", "B-town")
    assert conllu.parse(written)[0][-2]["misc"]["name"] == "B-town"


def test_french_treetagger(load):
    loaded = load("a.txt", TREETAGGER)
    tokens = loaded.documents[0].tokens
    assert loaded.entities == [("Banque du Zorm", "org"), ("Zorm", "loc")]
    assert " ".join(tokens.tags) == "NOUN ADP PROPN PUNCT PRON AUX ADV SCONJ"
    assert (tokens.lemmas[2], tokens.sentences.tolist()) == ("", [0, 4])


def test_english_treetagger_with_a_column_of_entities(load, capsys):
    loaded = load("a.txt", "Ada\tNP\tAda\tB-pers\nhas\tVHZ\thave\tO\nrun\tVVN\trun\tO\n")
    assert loaded.documents[0].tokens.tags == ("PROPN", "AUX", "VERB")
    write(loaded.documents, "treetagger")
    assert "<pers>\nAda\tNP\tAda\n</pers>\nhas\tVHZ\thave\n" in capsys.readouterr().out


def test_label_studio_gold_is_what_somebody_submitted(load):
    loaded = load("a.json", LABEL_STUDIO)
    assert loaded.entities == [("Ada", "pers"), ("Acme", "org")]
    assert loaded.documents[0].relations == (Relation("at", 0, 1),)
    assert [bool(d.unannotated_passages) for d in loaded.documents] == [False, True, True]
    assert "UTF-16" in loaded.detail("offsets converted")


def test_label_studio_gets_its_own_names_back_and_guesses_as_predictions(load, capsys):
    document = load("a.json", LABEL_STUDIO).documents[0]
    write(
        [document.with_entities(e._replace(score=0.5) for e in document.entities)], "label-studio"
    )
    (task,) = json.loads(capsys.readouterr().out)
    assert task["data"] == {"story": TEXT, "id": 7}
    assert [result["from_name"] for result in task["predictions"][0]["result"]] == ["ner", "ner"]


def test_label_studio_json_min(load):
    tasks = [{"text": TEXT, "annotation_id": 1, "ner": [RESULT[0]["value"]]}]
    assert load("a.json", json.dumps(tasks, indent=2)).entities == [("Ada", "pers")]


def test_a_bad_record_of_an_array_is_named_by_its_number(load):
    errors = []
    loaded = load("a.json", json.dumps([{"text": "a"}, {}, {"text": "c"}]), on_error=errors.append)
    assert [document.text for document in loaded.documents] == ["a", "c"]
    assert [error.cause[:9] for error in errors] == ["record 2:"]


def test_prodigy_answers_other_than_accept_are_not_gold(load):
    loaded = load("a.jsonl", PRODIGY)
    assert loaded.entities == [("Ada", "pers"), ("Acme", "org")]
    assert loaded.documents[0].relations == (Relation("at", 0, 1),)
    assert [bool(d.unannotated_passages) for d in loaded.documents] == [False, True, True, False]
    assert [line for line, _ in loaded.remarks] == [2, 3, 4]


def test_a_docbin_made_by_spacy(load):
    spacy = pytest.importorskip("spacy")
    words = ["Ada", "ran", "\n", "Bo"]
    tagged = {"lemmas": ["Ada", "run", "\n", "Bo"], "pos": ["PROPN", "VERB", "SPACE", "PROPN"]}
    doc = spacy.tokens.Doc(spacy.Vocab(), words, ents=["B-pers", "O", "O", None], **tagged)
    loaded = load("a.spacy", spacy.tokens.DocBin(docs=[doc]).to_bytes())
    (document,) = loaded.documents
    assert (loaded.entities, loaded.words) == ([("Ada", "pers")], ["Ada", "ran", "Bo"])
    assert (document.tokens.lemmas[1], document.tokens.tags[1]) == ("run", "VERB")
    assert [document.text[a:b] for a, b in document.unannotated_passages] == ["Bo"]


def test_a_docbin_without_spacy_says_what_to_install(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(PatternnerError, match=r"patternner\[spacy\]"):
        load("a.spacy", b"")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,Ada left\n"),
        ("a.csv", "sep=;\nLetters\n\nID; Text \n1;Ada left\n;\n"),
        ("a.csv", 'id, text\n1, "Ada left"\n'),
        ("a.tsv", 'text\tsaid\nAda left\t"No" twice\n'),
        ("a.csv.gz", gzip.compress("\ufefftext\r\nAda left".encode("utf-16-le"), mtime=0)),
    ],
)
def test_tables_as_people_save_them(load, name, content):
    assert [document.text for document in load(name, content).documents] == ["Ada left"]


def test_the_column_of_texts_can_be_named(load):
    with pytest.raises(InputError, match="--columns NAME"):
        load("a.csv", "n,letter\n1,Hi\n")
    assert load("a.csv", "n,letter\n1,Hi\n", columns="Letter").documents[0].extra == {"n": "1"}


@pytest.mark.parametrize("row", ["1,Ada, then Bo", '1,"Ada'])
def test_a_broken_row_of_a_table_is_refused_with_its_line(load, row):
    with pytest.raises(InputError, match=r"a\.csv:3: "):
        load("a.csv", f"id,text\n0,Hi\n{row}\n2,Bye\n")


def test_cells_pass_through_and_stay_text(load, tmp_path):
    documents = load("a.csv", TABLE).documents
    write(documents, "csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["id", "Text", "note", "entities"],
            ["007", 'Ada said "no",\nthen left', "'=SUM(A1)", "[]"],
            ["8", "'@Bo", "-5", "[]"],
        ]
    again = load(tmp_path / "out.csv").documents
    assert [(d, d.extra) for d in again] == [(d, d.extra) for d in documents]


def test_a_column_headed_unannotated_is_only_a_column(load):
    [document] = load("a.csv", "text,unannotated\nAda left,yes\n").documents
    assert (document.text, document.extra) == ("Ada left", {"unannotated~2": "yes"})


@pytest.mark.parametrize("heading", ["id", "ID", "Id"])
def test_the_heading_of_ids_in_any_case(load, tmp_path, heading):
    documents = load("a.csv", f"{heading},Text\nx7,Ada\n").documents
    assert documents[0].id == "x7"
    write(documents, "csv", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8-sig") == f"{heading},Text,entities\nx7,Ada,[]\n"
