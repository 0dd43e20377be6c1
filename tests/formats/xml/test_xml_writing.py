import random
from xml.sax.saxutils import escape

import pytest
from click.testing import CliRunner

import patternner
from patternner import Document, Entity, PatternnerError
from patternner.cli import app
from patternner.document import Span, nesting_levels
from patternner.formats import write
from patternner.formats.writing import write_in_place

CROSSES = "entity with no valid place in the markup not written"
DTD = '<!DOCTYPE TEI [<!ENTITY two "Ada Quill"><!ENTITY hi "a<hi>b</hi><lb/>c">]>'
LETTERS = "abAB é股😀\u0301\u00a0\u2028&<>'\"-\t\n"


def marked(text):
    return text.replace("{", '<persName cert="unknown" resp="#patternner">').replace(
        "}", "</persName>"
    )


@pytest.mark.parametrize(
    "body",
    [
        "<p>To {Ada\r\n   Quill}.</p>",
        "<p>{<hi>A</hi>da Quill}</p>",
        "<p><hi>To {Ada Quill}</hi></p>",
        '<p>{A-<lb break="no"/>da<note>Who?</note> <!-- x -->Quil&#108;}<note>No.</note></p>',
        "<p>{<choice><abbr>A. Q.</abbr><expan>Ada Quill</expan></choice>}</p>",
        "<p>{<w>Ada</w> <w>Quill</w>}</p>",
        "<p>{&two;}</p>",
        "<p>{<![CDATA[Ada Quill]]>}</p>",
    ],
)
def test_where_a_tag_goes(xml, tei, body):
    file = xml(tei(body.replace("{", "").replace("}", ""), DTD))
    assert file.tagged("Ada Quill").decode() == tei(marked(body), DTD)


@pytest.mark.parametrize(
    "body",
    [
        "<p><hi>To Ada</hi> Quill</p>",
        "<lg><l>Ada</l><l>Quill</l></lg>",
        "<p><![CDATA[To Ada Quill]]></p>",
        "<p><idno>To Ada Quill</idno></p>",
        "<p>Ada <orgName>Quill Ltd</orgName></p>",
    ],
)
def test_a_span_that_would_cross_markup_is_a_loss(xml, tei, body):
    file = xml(tei(body))
    assert file.tagged("Ada Quill").decode() == tei(body)
    assert file.losses == [CROSSES]


def test_a_tag_has_the_prefix_and_the_encoding_of_its_file(xml):
    markup = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><t:TEI xmlns:t="http://www.tei-c.org/ns/1.0">'
        "<t:p>é {}</t:p></t:TEI>"
    )
    file = xml(markup.format("Zoé").encode("latin-1"))
    for ref, attribute in [("股", 'key="&#32929;"'), ("#zoé", 'ref="#zoé"')]:
        tag = f'<t:persName {attribute} cert="unknown" resp="#patternner">Zoé</t:persName>'
        assert file.tagged("Zoé", ref=ref) == markup.format(tag).encode("latin-1")


def test_a_tag_stays_when_its_entity_is_dropped_or_renamed(xml, tei):
    file = xml(tei("<p><persName>Ada</persName></p>"))
    for name in ("", "PER"):
        assert file.written([file.documents[0].renamed({"pers": name})]) == file.path.read_bytes()


def random_markup(rng, depth=0):
    def words():
        return escape("".join(rng.choices(LETTERS, k=rng.randrange(6)))) + rng.choice(["", "\r\n"])

    forms = [
        *("<hi>{}</hi>", "<note>{}</note>", "<orgName>{}</orgName>", "<del>{}</del>", "<w>{}</w>"),
        *("<choice> <sic>x</sic><corr>{}</corr></choice>", '<m:i xmlns:m="m">{}</m:i >'),
    ]
    atoms = [
        "<lb/>",
        '<lb break="no"/>',
        "<!-- > -->",
        "<![CDATA[a &b]]>",
        "&two;",
        "&hi;",
        "&#65;",
    ]
    parts = [words()]
    for _ in range(rng.randrange(4 - depth)):
        inner = rng.random() < 0.6 and rng.choice(forms).format(random_markup(rng, depth + 1))
        parts += [inner or rng.choice(atoms), words()]
    return "".join(parts)


def random_entities(rng, text, types):
    ink = [i for i, character in enumerate(text) if not character.isspace()]
    firsts = rng.sample(range(len(ink)), min(len(ink), 6))
    spans = {(ink[i], ink[min(i + rng.randrange(8), len(ink) - 1)] + 1) for i in firsts}
    entities = (Entity(*span, rng.choice(types), ref=rng.choice([None, 'a"&'])) for span in spans)
    return [entity for level in nesting_levels(entities) for entity in level]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1", "gb18030"])
def test_removing_the_added_tags_gives_the_original_bytes(xml, tei, untagged, encoding):
    rng, added = random.Random(encoding), 0
    prolog = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>{DTD}'
    for _ in range(40):
        markup = tei(f"<p>{random_markup(rng)}</p><p>{random_markup(rng)}</p>", prolog)
        file = xml(data := markup.encode(encoding, "xmlcharrefreplace"))
        (before,) = file.documents
        old = {entity[:2] for entity in before.entities}
        new = [e for e in random_entities(rng, file.text, ["loc", "a b"]) if e[:2] not in old]
        file.notes.clear()
        output = file.written([before.extended(new)])
        assert untagged(output.decode(encoding)).encode(encoding) == data
        again = xml(output)
        (after,) = again.documents
        assert after.text == before.text
        assert set(before.entities) <= set(after.entities) <= {*before.entities, *new}
        assert len(after.automatic) == len(new) - len(file.losses)
        assert again.written([after.extended(new)]) == output
        added += len(after.automatic)
    assert added > 50


@pytest.mark.parametrize("count", [1, 100])
def test_new_tei_reads_back_the_same(tmp_path, count):
    rng, documents = random.Random(count), []
    for number in range(count):
        text = "".join(rng.choices(LETTERS + "\r]", k=rng.randrange(40)))
        types = ["pers", "time", "person", "entity", "work of art", "股份", "@n"]
        entities = random_entities(rng, text, types)
        documents.append(Document(text, id=f"d{number}").extended(entities))
    write(documents, "tei", tmp_path / "d0.xml")
    assert list(patternner.read([tmp_path / "d0.xml"])) == documents


def test_characters_that_xml_forbids_are_a_loss(tmp_path):
    notes, out = [], tmp_path / "a.xml"
    write([Document("\x0cAda", (Entity(1, 4, "pers", 0.9),))], "tei", out, report=notes.append)
    (document,) = patternner.read([out])
    assert (document.text, document.automatic) == (" Ada", {Span(1, 4)})
    assert "characters that XML forbids written as spaces" in [note.what for note in notes]


def test_a_second_run_changes_nothing(xml, tei, sample, paper_book):
    body = "".join(f"<p>{escape(document.text)}</p>" for document in sample)
    first = xml(tei(body.replace(" of ", " <hi>of</hi><lb/>")))
    once = first.written(paper_book.pipe(first.documents, min_score=0.5))
    second = xml(once)
    assert len(second.entities) > 100
    assert second.written(paper_book.pipe(second.documents, min_score=0.5)) == once


def test_automatic_tags_do_not_uncover_the_next_best_entity(xml, tei, grammar):
    book = grammar('<pers> "Ada" "Quill" </pers>\n<org> "Quill" "Ltd" </org>\n<org> "Ltd" </org>')
    first = xml(tei("<p>Ada Quill Ltd</p>"))
    second = xml(once := first.written(book.pipe(first.documents)))
    assert second.written(book.pipe(second.documents)) == once


def test_the_editors_tags_bind(xml, tei, grammar):
    file = xml(tei("<p><orgName>Ada Ltd</orgName> and Ada</p>"))
    output = file.written(grammar('<pers> "Ada" </pers>').pipe(file.documents))
    assert output.decode() == tei(marked("<p><orgName>Ada Ltd</orgName> and {Ada}</p>"))


@pytest.fixture
def annotate(xml, tei, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write('language en\n<pers> "Ada" </pers>')
    for name in ("letters/a.xml", "letters/1850/b.tei"):
        xml(tei("<p>To Ada</p>"), name)
    return lambda line: CliRunner().invoke(app, f"annotate --grammar main.rules {line}".split())


def test_files_go_to_a_folder_under_their_own_names(annotate, tei, tmp_path):
    assert annotate("letters --to tei --out tagged").exit_code == 0
    for name in ("a.xml", "1850/b.tei"):
        assert (tmp_path / "tagged" / name).read_text() == tei(marked("<p>To {Ada}</p>"))
    (tmp_path / "tagged/a.xml").write_text("corrected")
    (tmp_path / "letters/z.xml").write_bytes((tmp_path / "letters/a.xml").read_bytes())
    again = annotate("letters --to tei --out tagged")
    assert again.exit_code == 1 and "a.xml was changed" in again.output
    assert (tmp_path / "tagged/z.xml").exists()
    assert (tmp_path / "tagged/a.xml").read_text() == "corrected"
    assert "several XML files" in str(annotate("letters --to tei").exception)


def test_in_place(annotate, tei, tmp_path):
    for _ in range(2):
        assert annotate("letters --in-place").exit_code == 0
        assert (tmp_path / "letters/a.xml").read_text() == tei(marked("<p>To {Ada}</p>"))
    (tmp_path / "plain.txt").write_text("Ada")
    assert "plain XML files" in str(annotate("plain.txt --in-place").exception)


def test_a_file_saved_meanwhile_is_not_written_over(xml, tei):
    file = xml(tei("<p>Ada</p>"))
    file.path.write_text("newer")
    with pytest.raises(PatternnerError, match="was changed"):
        write_in_place([file.documents[0].extended([Entity(0, 3, "pers")])])
    assert file.path.read_text() == "newer"


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loss_names_its_own_document(xml, tei, tmp_path, in_place):
    files = [xml(tei("<p><hi>To Ada</hi> Quill</p>"), f"{name}.xml") for name in "ab"]
    documents = [file.documents[0].extended([Entity(3, 12, "pers")]) for file in files]
    documents.insert(1, xml(tei("<p>Ada</p>"), "other.xml").documents[0])
    notes = []
    if in_place:
        write_in_place(documents, report=notes.append)
    else:
        write(documents, "tei", tmp_path / "tagged", report=notes.append)
    assert [note.detail for note in notes] == [f"'pers' at 3-12 in document '{n}'" for n in "ab"]
