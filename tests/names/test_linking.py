import json
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner import Document, Entity, InputError
from patternner.formats.register import RegisterEntry, is_register, read_register
from patternner.names.ids import ids_text, parse_ids
from patternner.names.linking import Linker
from tests.examples import STAFF, contents, tagged

REGISTER = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><standOff>
<listPerson>
  <person xml:id="ada" sex="F">
    <persName><surname>Quill</surname>, <forename>Ada</forename></persName>
    <persName type="variant">Addie<note>in the family</note></persName>
    <birth><placeName>Oslo</placeName></birth>
  </person>
  <person xml:id="tom"><persName>Quill, Tom (1790-1850)</persName></person>
  <person xml:id="ivo"><persName><forename>Ivo</forename><nameLink>van</nameLink>
    <surname>Lund</surname></persName></person>
  <person><persName>Nobody</persName></person>
</listPerson>
<listPlace>
  <place xml:id="koeln"><placeName>Köln</placeName><placeName>Cologne</placeName>
    <country>Germany</country>
    <place><placeName>Deutz</placeName><idno>https://example.org/deutz</idno></place>
  </place>
</listPlace>
<listOrg><org xml:id="acme"><orgName>The Acme Company</orgName></org></listOrg>
</standOff></TEI>"""


@pytest.fixture
def register(write):
    return write(REGISTER, "register.xml")


@pytest.fixture
def link(register):
    """The id of each entity of a text, or the ids that it might have."""

    def link(markup, learned=(), language="en"):
        document = Linker(read_register(register), learned, language).link(tagged(markup))
        options = {span: set(ids) for span, ids in document.ambiguous}
        return [entity.ref or options.get(entity[:2]) for entity in document.entities]

    return link


def test_a_register_in_tei(register):
    notes = []
    entries = {entry.id: entry for entry in read_register(register, report=notes.append)}
    assert entries["#ada"] == RegisterEntry("#ada", "pers", ("Ada Quill", "Addie"), ("Quill",), "f")
    assert "Tom Quill" in entries["#tom"].names
    assert entries["#ivo"].names == ("Ivo van Lund",)
    assert entries["#koeln"][1:3] == ("loc", ("Köln", "Cologne"))
    assert entries["https://example.org/deutz"].names == ("Deutz",)
    assert [(note.kind, note.line) for note in notes] == [("loss", 11)]


@pytest.mark.parametrize(
    "table",
    [
        "id,name,type,variants\np1,Ada Quill,pers,Addie|A. Q.\n",
        "\ufeffAll\r\nName;Type;ID;Alias 1;Alias 2\r\nAda Quill;pers;p1;Addie;A. Q.\r\n;;;;\r\n",
        "key\tforename\tsurname\ttype\tother names\np1\tAda\tQuill\tpers\tAddie; A. Q.\n",
        "viaf,Prénom,Nom,type,variantes,id\n7,Ada,Quill,pers,Addie|A. Q.,p1\n",
    ],
)
def test_a_register_as_a_table(write, table):
    assert is_register(path := write(table, "people.csv"))
    assert [entry[:3] for entry in read_register(path)] == [
        ("p1", "pers", ("Ada Quill", "Addie", "A. Q."))
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ada Quill\nTom Quill\n", "headings 'name' and 'id'"),
        ("id,name\np1,Quill, Ada\n", "more cells"),
        ("<TEI><text><p>Dear Ada</p></text></TEI>", "no entry"),
    ],
)
def test_what_is_no_register_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_register(write(text, "people"))


@pytest.mark.parametrize(
    ("markup", "ids"),
    [
        ("<pers>Addie</pers> <PER>TOM QUILL</PER> <loc>Koln</loc>", ["#ada", "#tom", "#koeln"]),
        ("<org>Acme Company</org> <pers>Cologne</pers> <loc>Oslo</loc>", ["#acme", None, None]),
        ("<pers>Lund's</pers> <pers>Dr I. van Lund</pers>", ["#ivo", "#ivo"]),
        ("<pers>Mrs Lund</pers> <pers>Eva Lund</pers>", [None, None]),
        ("<pers>Tom</pers> <loc>Colog.</loc> <loc>Colog</loc>", [None, "#koeln", None]),
        ("<pers>Quill</pers>", [{"#ada", "#tom"}]),
        ("<pers>Mr Quill</pers> <pers>Miss Quill</pers>", ["#tom", "#ada"]),
        ("<pers>Quill</pers> <pers>Tom Quill</pers>", ["#tom", "#tom"]),
        ("<pers>Quill</pers> <pers>Addie</pers>", ["#ada", "#ada"]),
        ("<pers>Ada Quill</pers> <pers>Mr Quill</pers>", ["#ada", "#tom"]),
        (
            "<pers>Ada Quill</pers> <pers>T. Quill</pers> <pers>Quill</pers>",
            ["#ada", "#tom", {"#ada", "#tom"}],
        ),
        ("<pers>Eva Lund</pers> <pers>Lund</pers>", [None, {"#ivo", "a namesake with no id"}]),
    ],
)
def test_which_id_a_name_gets(link, markup, ids):
    assert link(markup) == ids


def test_a_bare_surname_in_a_register_is_one_more_namesake(write):
    write("<person xml:id='a'><persName><surname>Holt</surname></persName></person>", "all/a.xml")
    path = write(
        "<person xml:id='b'><persName>Ann <surname>Holt</surname></persName></person>", "all/b.xml"
    )
    document = Linker(read_register(path.parent), [], "en").link(tagged("<pers>Holt</pers>"))
    assert document.ambiguous[0][1] == ("#a", "#b")


def test_an_id_that_is_far_outnumbered_is_a_slip():
    def ids(usual):
        refs = ["#a"] * usual + ["#b"]
        corpus = [Document("Ada", (Entity(0, 3, "pers", ref=ref),)) for ref in refs]
        return [entry.id for entry in parse_ids(ids_text(corpus, "en"), "")]

    assert (ids(9), ids(10)) == (["#a", "#b"], ["#a"])


def test_types_that_the_book_lacks_are_named(run, folder, write):
    write("id,name,type\np1,Ada,poet\n", "poets.csv")
    command = "annotate --model hand --register poets.csv"
    assert "--map poet=TYPE" in run(command, stdin="We met Ada.").err
    ran = run(f"{command} --map poet=pers", stdin="We met Ada.")
    assert '"ref":"p1"' in ran.out
    assert "warning" not in ran.err


def test_a_german_genitive(link):
    assert link("<pers>Lunds</pers>", language="de") == ["#ivo"]
    assert link("<pers>Lunds</pers>") == [None]


def test_the_register_s_ids_are_spelled_as_the_corpus_has_them(link):
    learned = [RegisterEntry("people.xml#ada", "pers", ("Mother",))]
    assert link("<pers>Mother</pers> <pers>Lund</pers>", learned) == [
        "people.xml#ada",
        "people.xml#ivo",
    ]


def linked_corpus():
    document = tagged(STAFF)
    refs = {"Oslo": "Q585", "Ada Quill": "#ada", "Lima": "Q2868"}
    linked = document.with_entities(
        e._replace(ref=refs.get(document.words(e))) for e in document.entities
    )
    other = (e._replace(ref="Q-ohio") if e.ref == "Q2868" else e for e in linked.entities)
    return [linked, replace(linked.with_entities(other), id="2")]


def test_ids_are_learned(tmp_path):
    patternner.mine(linked_corpus(), language="en", preset="paper").save(tmp_path / "book")
    book = patternner.load(tmp_path / "book")
    document = book("Soon, Ada Quill flew to Oslo. Later, Mia Dunn flew to Lima.")
    assert [entity.ref for entity in document.entities] == ["#ada", "Q585", None, None]
    assert [ids for _, ids in document.ambiguous] == [("Q-ohio", "Q2868")]
    assert book(tagged("<loc>Oslo</loc>")).entities[0].ref is None
    holders = [name for name, data in contents(tmp_path / "book").items() if b"Q585" in data]
    assert holders == [Path("names.ids.tsv")]


def test_no_ids_are_learned_without_names():
    book = patternner.mine(linked_corpus(), language="en", preset="paper", names=False)
    assert not book.contents.name_tables


@pytest.mark.parametrize("jobs", [1, 2])
def test_tags_get_ids_and_nothing_else_changes(run, folder, register, letter, jobs):
    body = (
        "<p><persName{} >Addie</persName> and <persName ref={} n='>'>Lund</persName> went {}. "
        "<persName ref='#other'>Tom Quill</persName> stayed.</p>"
    )
    path = letter(body.format("", "''", "to Köln"))
    new = 'to <placeName ref="#koeln" cert="high" resp="#patternner">Köln</placeName>'
    expected = letter(body.format(' ref="#ada"', '"#ivo"', new), "expected.xml").read_text()
    for _ in range(2):
        run(f"annotate drafts --model hand --register register.xml --in-place --jobs {jobs}")
        assert path.read_text() == expected


def test_an_ambiguous_name_is_reported(run, folder, register):
    ran = run("annotate --model hand --register register.xml", stdin="We met Quill.")
    assert "ref" not in json.loads(ran.out)["entities"][0]
    assert "ambiguous name given no id: #ada or #tom at 7-12" in ran.err
    ran = run("names list - --model hand --register register.xml", stdin="We met Quill.")
    assert "ambiguous id" in ran.out


def test_a_register_is_a_word_list_whose_ambiguous_entries_give_no_id(grammar, register):
    with pytest.warns(UserWarning, match="Quill may be #ada or #tom"):
        book = grammar('list known from "register.xml"\n<name> @known </name>')
    assert [e.ref for e in book("Addie and Quill left Cologne.").entities] == [
        "#ada",
        None,
        "#koeln",
    ]
