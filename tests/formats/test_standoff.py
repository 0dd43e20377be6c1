"""BioC, PubTator, i2b2, MedTator, Dataturks and spaCy's pairs."""

import json

import pytest

from patternner.document import Relation
from patternner.errors import InputError

BIOC = """<?xml version="1.0"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source/><date/><key/><document><id>7</id><infon key="year">1990</infon>
<passage><offset>0</offset><text>β-blockers help</text>
 <annotation id="a"><infon key="type">Drug</infon><infon key="identifier">D1</infon>
  <location offset="0" length="10"/><text>β-blockers</text></annotation></passage>
<passage><offset>16</offset><sentence><offset>16</offset><text>In mild heart failure.</text>
 <annotation id="b"><infon key="type">Illness</infon><location offset="24" length="5"/>
  <location offset="30" length="7"/><text>heart failure</text></annotation>
 <annotation id="c"><infon key="type">Illness</infon><location offset="19" length="4"/>
  <location offset="30" length="7"/><text>mild failure</text></annotation></sentence></passage>
<relation id="r"><infon key="type">treats</infon>
 <node refid="b" role="target"/><node refid="a" role="source"/></relation>
<relation id="s"><infon key="relation">CID</infon></relation>
</document></collection>"""
PUBTATOR = """7|t|Zinc | colds
7|a|Zinc helps.
7\t0\t4\tZinc\tChemical\tD1
7\t13\t17\tZinc\tChemical\t-1
7\tCID\tD1\tD2

8|t|Flu
8|a|
8\t0\t3\tFlu\tDisease
"""
I2B2 = """<deIdi2b2><TEXT><![CDATA[
Ada <left> Oslo]]></TEXT><TAGS>
<NAME id="P0" start="1" end="4" text="Ada" TYPE="PATIENT" comment=""/>
<LOCATION id="P1" start="12" end="16" text="Oslo" TYPE="CITY"/>
<TLINK id="L" fromID="P0" fromText="Ada" toID="P1" toText="Oslo" type="LEFT"/>
</TAGS></deIdi2b2>"""
MEDTATOR = """<TASK><TEXT><![CDATA[😀 very sore arm]]></TEXT><TAGS>
<AE spans="8~12,13~16" text="sore...arm" id="A0" type="local" comment="NA"/>
<SVRT spans="3~7" text="very" id="S0"/><NOTE spans="-1~-1" text="" id="N0"/>
<HOW id="L0" link_AEID="A0" link_AEText="sore...arm" link_SVRTID="S0"/></TAGS></TASK>"""
DATATURKS = (
    '{"content": "Ada left", "annotation": [{"label": ["x", "y"], "points": '
    '[{"start": 0, "end": 2, "text": "Ada"}]}], "extras": null}\n'
    '{"content": "Bo", "annotation": null, "extras": null}\n'
)
PAIR = ["Zoé's", {"entities": [[0, 3, "x"]]}]


@pytest.mark.parametrize("syntax", ["xml", "json", "bytes"])
def test_bioc(load, syntax):
    content = BIOC
    if syntax == "json":
        pytest.importorskip("bioc")
        from bioc import biocjson, biocxml

        content = biocjson.dumps(biocxml.loads(BIOC))
    if syntax == "bytes":
        content = content.replace('length="10"', 'length="11"')
    loaded = load("a.json" if syntax == "json" else "a.xml", content)
    (document,) = loaded.documents
    assert (document.id, document.text) == ("7", "β-blockers help\nIn mild heart failure.")
    assert loaded.entities == [("β-blockers", "Drug"), ("heart failure", "Illness")]
    assert (document.entities[0].ref, document.extra) == ("D1", {"year": "1990"})
    assert document.relations == (Relation("treats", 0, 1),)
    assert [note.what for note in loaded.notes if note.kind == "loss"] == [
        "discontinuous span dropped",
        "relation between concepts not read",
    ]


@pytest.mark.parametrize(
    "content", [PUBTATOR, PUBTATOR.replace("\n\n", "\n").replace("\n", "\r\n")]
)
def test_pubtator(load, content):
    loaded = load("a.txt", content)
    assert [(d.id, d.text) for d in loaded.documents] == [
        ("7", "Zinc | colds\nZinc helps."),
        ("8", "Flu"),
    ]
    assert [name for _, name in loaded.entities] == ["Chemical", "Chemical", "Disease"]
    assert [entity.ref for entity in loaded.documents[0].entities] == ["D1", None]
    assert loaded.remarks == [(5, "relation between concepts not read")]


def test_blanks_added_after_a_pubtator_title_move_nothing(load):
    loaded = load("a.txt", PUBTATOR.replace("\n", "  \n"))
    assert loaded.documents == load("b.txt", PUBTATOR).documents


def test_i2b2(load):
    loaded = load("a.xml", I2B2)
    assert (loaded.entities, loaded.remarks) == ([("Ada", "PATIENT"), ("Oslo", "CITY")], [])
    assert loaded.documents[0].relations == (Relation("LEFT", 0, 1),)
    assert load("a.xml", I2B2, columns="element").entities == [
        ("Ada", "NAME"),
        ("Oslo", "LOCATION"),
    ]


def test_medtator(load):
    loaded = load("a.txt.xml", MEDTATOR)
    assert loaded.entities == [("sore arm", "AE"), ("very", "SVRT")]
    assert loaded.documents[0].relations == (Relation("HOW", 0, 1),)
    assert loaded.remarks[:2] == [(2, "attribute not read"), (3, "tag without a span not read")]


def test_dataturks(load):
    loaded = load("a.json", DATATURKS)
    assert loaded.entities == [("Ada", "x"), ("Ada", "y")]
    assert [bool(document.unannotated_passages) for document in loaded.documents] == [False, True]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([PAIR, PAIR], indent=2)),
        ("a.jsonl", f"{json.dumps(PAIR)}\n" * 2),
        ("a.json", json.dumps({"classes": ["x"], "annotations": [PAIR, None, PAIR]})),
        ("a.py", f"# data\nTRAIN_DATA = [\n  {tuple(PAIR)!r},\n  {tuple(PAIR)!r},\n]\n"),
    ],
)
def test_spacy_pairs(load, name, content):
    assert load(name, content).entities == [("Zoé", "x")] * 2


def test_python_around_spacy_pairs_is_not_run(load, tmp_path):
    with pytest.raises(InputError, match="neither JSON nor one Python list"):
        load("a.py", f"X = [{tuple(PAIR)!r}, open({str(tmp_path / 'ran')!r}, 'w')]")
    assert not (tmp_path / "ran").exists()


def test_the_pubtator_corpus_as_the_bioc_library_reads_it(corpora, load):
    pubtator = pytest.importorskip("bioc.pubtator")
    path = corpora / "formats/pubtator/tmVar.Normalization.txt"
    theirs = [
        (
            article.pmid,
            sorted((mention.start, mention.end, mention.type) for mention in article.annotations),
        )
        for article in pubtator.loads(path.read_text("utf-8"))
    ]
    assert [(d.id, sorted(e[:3] for e in d.entities)) for d in load(path).documents] == theirs


def test_bioc_files_as_the_bioc_library_reads_them(corpora, load):
    biocxml = pytest.importorskip("bioc.biocxml")
    paths = sorted((corpora / "formats/bioc").glob("*.xml"))
    for path in paths:
        totals = []
        for document in biocxml.loads(path.read_text("utf-8")).documents:
            sentences = [
                sentence for passage in document.passages for sentence in passage.sentences
            ]
            parts = [document, *document.passages, *sentences]
            totals.append((document.id, sum(len(part.annotations) for part in parts)))
        assert [(d.id, len(d.entities)) for d in load(path).documents] == totals
    assert paths


@pytest.mark.parametrize("parts", ["passages", "sentences"])
def test_a_bioc_relation_is_between_annotations_of_its_part(load, parts):
    def link(*ids):
        return {"infons": {"type": "met"}, "nodes": [{"refid": key} for key in ids]}

    def part(offset, ids, *relations):
        annotations = [
            {"id": key, "infons": {"type": "pers"}, "locations": [{"offset": at, "length": 3}]}
            for key, at in zip(ids, (offset, offset + 8), strict=True)
        ]
        keys = {"offset": offset, "text": "Ada met Bob", "annotations": annotations}
        return keys | {"relations": relations}

    pieces = [part(0, "ab", link(*"ab")), part(12, "ab", link(*"ba")), part(24, "ac")]
    pieces.append(part(36, "ad", link(*"ac")))
    passages = pieces if parts == "passages" else [{"offset": 0, "sentences": pieces}]
    document = {"id": "1", "passages": passages, "relations": [link(*"cd"), link(*"ad")]}
    loaded = load("a.json", json.dumps({"documents": [document]}))
    pairs = sorted((relation.head, relation.tail) for relation in loaded.documents[0].relations)
    assert pairs == [(0, 1), (3, 2), (5, 7), (6, 5)]
    assert any("several annotations have its id" in what for _, what in loaded.remarks)


@pytest.mark.parametrize(
    ("declared", "saved", "given"),
    [
        ("UTF-8", "utf-8-sig", None),
        ("UTF-16", "utf-16", None),
        ("windows-1252", "cp1252", None),
        ("UTF-8", "cp1252", "cp1252"),
    ],
)
def test_standoff_xml_is_read_in_its_encoding(load, declared, saved, given):
    markup = (
        f'<?xml version="1.0" encoding="{declared}"?><r><TEXT>€<!-- a note -->5 à Zoë</TEXT>'
        '<TAGS><NAME start="5" end="8" text="Zoë"/></TAGS></r>'
    )
    assert load("a.xml", markup.encode(saved), encoding=given).entities == [("Zoë", "NAME")]
