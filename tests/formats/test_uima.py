"""CAS files, made and checked with dkpro-cassis."""

import io
import json
import zipfile

import pytest

from patternner.document import Document, Entity, Relation
from patternner.errors import InputError, PatternnerError
from patternner.formats import write

cassis = pytest.importorskip("cassis")

TEXT = "😀 Ada joined Acme\r\nin Oslo"
NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
SYNTAXES = pytest.mark.parametrize(("format", "suffix"), [("xmi", ".xmi"), ("cas-json", ".json")])


@pytest.fixture(scope="module")
def types():
    types = cassis.TypeSystem()
    for name, features in {
        NAMED_ENTITY: ("value", "identifier"),
        "custom.Span": ("note", "label"),
        "custom.Relation": ("label", "Governor", "Dependent"),
    }.items():
        layer = types.create_type(name)
        for key in features:
            types.create_feature(
                layer, key, "uima.cas.String" if key.islower() else "uima.tcas.Annotation"
            )
    return types


@pytest.fixture
def cas(types):
    cas = cassis.Cas(types, sofa_string=TEXT)
    span, relation = types.get_type("custom.Span"), types.get_type("custom.Relation")
    ada, acme = span(begin=2, end=5, note="sure", label="pers"), span(begin=13, end=17, label="org")
    cas.add_all([ada, acme, relation(begin=13, end=17, Governor=ada, Dependent=acme, label="at")])
    return cas


def dumped(cas, suffix=".xmi"):
    return cas.to_xmi() if suffix == ".xmi" else cas.to_json()


def opened(path, types=None):
    if path.suffix == ".json":
        return cassis.load_cas_from_json(path.read_text("utf-8"))
    return cassis.load_cas_from_xmi(
        path, types or cassis.load_typesystem(path.with_name("TypeSystem.xml"))
    )


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@SYNTAXES
def test_custom_layers_are_read_without_a_type_system(load, cas, format, suffix):
    loaded = load(f"a{suffix}", dumped(cas, suffix))
    assert (loaded.documents[0].text, loaded.detail("format")) == (TEXT, format)
    assert loaded.entities == [("Ada", "pers"), ("Acme", "org")]
    assert loaded.documents[0].relations == (Relation("at", 0, 1),)
    assert loaded.detail("feature not read") == "Span.note (1)"


def test_named_entities_come_first_and_another_layer_can_be_chosen(load, cas, types):
    cas.add(types.get_type(NAMED_ENTITY)(begin=22, end=26, value="LOC", identifier="Q585"))
    loaded = load("a.xml", dumped(cas))
    assert loaded.documents[0].entities == (Entity(22, 26, "LOC", ref="Q585"),)
    assert [note.detail for note in loaded.notes if note.kind == "loss"] == [
        "Relation (1)",
        "Span (2)",
    ]
    assert len(load("a.xmi", dumped(cas), columns="Span").entities) == 2
    assert load("a.xmi", dumped(cas), columns="Span.note").entities == [("Ada", "sure")]


@SYNTAXES
def test_new_annotation_joins_a_persons(load, cas, types, tmp_path, format, suffix):
    (document,) = load(f"a{suffix}", dumped(cas, suffix)).documents
    write([document.extended([Entity(22, 26, "loc", 0.9)])], format, tmp_path / f"b{suffix}")
    written = opened(tmp_path / f"b{suffix}", types)
    spans = [(fs.get_covered_text(), fs.label, fs.note) for fs in written.select("custom.Span")]
    assert spans == [("Ada", "pers", "sure"), ("Acme", "org", None), ("Oslo", "loc", None)]
    assert [fs.Governor.label for fs in written.select("custom.Relation")] == ["pers"]


@SYNTAXES
def test_replaced_annotation_stays_on_its_layer(load, cas, types, tmp_path, format, suffix):
    (document,) = load(f"a{suffix}", dumped(cas, suffix)).documents
    for changed in (
        document.unannotated().extended([Entity(2, 5, "x")]),
        document.renamed({"pers": "x", "org": ""}),
    ):
        write([changed], format, tmp_path / f"b{suffix}")
        assert [
            fs.label for fs in opened(tmp_path / f"b{suffix}", types).select("custom.Span")
        ] == ["x"]


@SYNTAXES
def test_a_new_cas(load, tmp_path, format, suffix):
    (given,) = load("d.conll", "😀\tO\nAda\tB-pers\n\nR&D\tB-org\n").documents
    entities = (given.entities[0]._replace(ref="Q1"), given.entities[1])
    document = Document(given.text, entities, "d", (Relation("at", 0, 1),), tokens=given.tokens)
    write([document], format, tmp_path / "out")
    written = opened(tmp_path / f"out/d{suffix}")
    assert [(fs.get_covered_text(), fs.identifier) for fs in written.select(NAMED_ENTITY)] == [
        ("Ada", "Q1"),
        ("R&D", None),
    ]
    assert [fs.Dependent.value for fs in written.select("webanno.custom.Relation")] == ["org"]
    (again,) = load(tmp_path / "out").documents
    assert (again, again.tokens.sentences.tolist()) == (document, [0, 2])
    with pytest.raises(PatternnerError, match="Give --out a folder"):
        write([document] * 2, format, tmp_path / f"a{suffix}")


def test_a_project(load, cas, types):
    names = {"curated.txt": "CURATION_FINISHED", "done.txt": "", "begun.txt": "", "new.txt": "NEW"}
    work = [("done.txt", "ann", "FINISHED", 1), ("done.txt", "bo", "IN_PROGRESS", 2)]
    work += [("curated.txt", "ann", "FINISHED", 1), ("begun.txt", "bo", "IN_PROGRESS", 1)]
    project = {
        "source_documents": [{"name": name, "state": state} for name, state in names.items()],
        "annotation_documents": [
            dict(zip(("name", "user", "state", "updated"), row, strict=True)) for row in work
        ],
    }
    empty = dumped(cassis.Cas(types, sofa_string=TEXT))
    files = {
        "exportedproject123.json": json.dumps(project),
        "curation/curated.txt/CURATION_USER.zip": zipped(
            {"a.xmi": dumped(cas), "TypeSystem.xml": ""}
        ),
        "annotation/curated.txt/ann.xmi": empty,
        "annotation/done.txt/ann.json": dumped(cas, ".json"),
        "annotation/done.txt/bo.xmi": empty,
        "annotation/begun.txt/bo.xmi": dumped(cas),
        "source/new.txt": "Bo",
    }
    documents = load("a.zip", zipped(files)).documents
    assert [(d.id, len(d.entities), d.unannotated_passages) for d in documents] == [
        ("begun", 2, ((17, 26),)),
        ("curated", 2, ()),
        ("done", 2, ()),
        ("new", 0, ((0, 2),)),
    ]
    del files["annotation/begun.txt/bo.xmi"]
    with pytest.raises(InputError, match=r"begun\.txt is annotated, but not in a UIMA format"):
        load("a.zip", zipped(files))


def test_other_zip_files(load, cas):
    assert len(load("a.zip", zipped({"a.xmi": dumped(cas), "TypeSystem.xml": ""})).entities) == 2
    with pytest.raises(InputError, match="no INCEpTION project"):
        load("a.zip", zipped({"a.txt": "Ada"}))


def test_a_serialised_cas_has_what_its_projects_log_says(corpora, load):
    pytest.importorskip("javaobj")
    path = corpora / "formats/uima/test-project-with-recommenders.zip"
    with zipfile.ZipFile(path) as archive:
        events = list(map(json.loads, archive.read("event.log").splitlines()))
    updates = [event["details"] for event in events if event["event"] == "FeatureValueUpdatedEvent"]
    logged = [
        (edit["annotation"]["begin"], edit["annotation"]["end"], edit["value"]) for edit in updates
    ]
    assert logged and [entity[:3] for entity in load(path).documents[0].entities] == sorted(logged)


def test_xmi_files_have_the_annotation_of_their_tsv_twins(corpora, load):
    def contents(loaded):
        return sorted(loaded.entities), sorted(
            relation.type for relation in loaded.documents[0].relations
        )

    paths = sorted((corpora / "formats/uima/tsv3-suite").glob("*/reference.xmi"))
    for path in paths:
        twin = load(path.with_suffix(".tsv"))
        layer = next((note.detail.rstrip(".") for note in twin.notes if note.what == "layer"), None)
        is_shared = layer and f":{layer.partition('.')[0]} " in path.read_text("utf-8")
        assert contents(load(path, columns=layer if is_shared else None)) == contents(twin), (
            path.parent.name
        )
    assert paths


@SYNTAXES
def test_a_renamed_span_keeps_its_features_and_the_other_layers(
    load, tmp_path, types, cas, format, suffix
):
    cas.add(types.get_type("uima.tcas.Annotation")(begin=0, end=1))
    (document,) = load(f"a{suffix}", dumped(cas, suffix), columns="Span").documents
    write([document.renamed({"pers": "PER"})], format, tmp_path / "out")
    written = opened(tmp_path / "out" / f"a{suffix}", types)
    spans = [(span.label, span.note) for span in written.select("custom.Span")]
    assert spans == [("PER", "sure"), ("org", None)]
    assert len(written.select_all_annotations()) == len(cas.select_all_annotations())
    assert written.select("custom.Relation")[0].Governor.label == "PER"


def test_a_second_batch_adds_to_the_type_system(tmp_path):
    entities, out = (Entity(2, 5, "pers", ref="Q1"), Entity(13, 17, "org")), tmp_path / "out"
    write([Document(TEXT, entities, "a", (Relation("at", 0, 1),))], "xmi", out)
    write([Document(TEXT, entities[1:], "b")], "xmi", out)
    assert len(opened(out / "a.xmi").select("webanno.custom.Relation")) == 1
    assert opened(out / "a.xmi").select(NAMED_ENTITY)[0].identifier == "Q1"


def test_a_persons_type_system_stays_and_what_it_lacks_is_reported(save, types):
    path, notes = save("out/TypeSystem.xml", types.to_xml()), []
    entities = (Entity(2, 5, "pers"), Entity(13, 17, "org"))
    document = Document(TEXT, entities, "a", (Relation("at", 0, 1),))
    write([document], "xmi", path.parent, report=notes.append)
    assert path.read_text("utf-8") == types.to_xml()
    assert [n.detail for n in notes if "lacks types" in n.what] == ["add webanno.custom.Relation"]
