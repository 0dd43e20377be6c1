"""TEI as editors have it: valid against the schema, with broken words, parts of names and notes."""

import json
import random
from itertools import combinations

import pytest
from lxml import etree

import patternner
from patternner import Entity, PatternnerError
from patternner.files.resources import TEI_TABLE
from patternner.formats import write
from patternner.formats.xml.schema import tei_schema
from patternner.formats.xml.tei import NAMESPACE
from patternner.text.language import detect_language
from scripts.build_tei_table import RNG, Schema, table

TAGS = {
    "{": '<persName cert="unknown" resp="#patternner">',
    "}": "</persName>",
    "[": '<placeName cert="unknown" resp="#patternner">',
    "]": "</placeName>",
}
RULES = """
<pers> "Ada" "Quill" </pers>
<pers> ("Ada" | "Quill" | "Bo") </pers>
<loc> ("Marseille" | "Aix-en-Provence" | "Saint-Denis" | "PARIS" | "Lisbon") </loc>
"""


@pytest.fixture
def check(xml, tei, grammar):
    """Tag a body without its {people} and [places], twice, and expect them back."""
    book = grammar(RULES, "fr")

    def check(body):
        first = xml(tei(body.translate(dict.fromkeys(map(ord, TAGS)))))
        once = first.written(book.pipe(first.documents))
        assert once.decode() == tei(body.translate(str.maketrans(TAGS)))
        second = xml(once)
        assert second.text == first.text and second.written(book.pipe(second.documents)) == once

    return check


@pytest.mark.parametrize(
    "name",
    [
        "Mar-<lb/>seille",
        "Mar¬\r\n   <lb n='2'/> seille",
        "Mar&#173;<lb/>seille",
        "Mar-\n   seille",
        "Mar<lb break='no'/>seille",
        "Mar<pc>-</pc><fw>12</fw><pb/><lb/>seille",
        "Saint-<lb/>Denis",
        "Saint¬<lb break='no'/>Denis",
        "Aix-<lb break='no'/>en-Provence",
        "PA-<lb break='no'/>RIS",
    ],
)
def test_a_broken_name_is_tagged_whole(check, name):
    check(f"<p>Il part pour [{name}] demain.</p>")


@pytest.mark.parametrize(
    "body",
    [
        "Mar-<lb break='yes'/>seille",
        "{Ada} -<lb/>[Lisbon]",
        "{<forename>Bo</forename> <surname>Quill</surname>} dort",
        "{<forename>Zed</forename><surname>Quill</surname>}",
        "{<roleName>Dr</roleName> <forename>Bo</forename> <nameLink>de</nameLink>\n<surname>Lisbon</surname>}",  # noqa: E501
        "{<surname>Quill</surname>, <forename>Zed</forename>}, {<surname>Bo</surname>}",
        "{<forename>Bo</forename> <surname>Fox</surname>} {<forename>Ada</forename>}",
        "<persName><forename>Ada</forename> <surname>Quill</surname></persName>",
        "<forename>Zed</forename> <surname>Fox</surname>",
    ],
)
def test_one_tag_goes_around_the_parts_of_a_name_and_no_further(check, body):
    check(f"<p>{body}</p>")


@pytest.mark.parametrize(
    "body",
    [
        "<imprint><pubPlace>{Ada}</pubPlace> <publisher>{Quill}</publisher></imprint>",
        "<bibl><author>{Bo}</author><pubPlace>[Lisbon]</pubPlace></bibl>",
        "<monogr><series>Ada Quill</series></monogr>",
        "<dimensions><height>Ada</height></dimensions>",
        "<p>Ada <stage>aside</stage> Quill</p>",
        "<p>{Ada} <newer>{Bo} dort</newer></p>",
        "<div>Not valid, {Ada}.</div>",
    ],
)
def test_a_tag_stands_only_where_the_schema_lets_it(check, body):
    check(body)


def test_a_tag_gets_no_attribute_that_its_element_lacks(xml, tei, write):
    write('measure = "amount"', ".patternner-tags.toml")
    file = xml(tei("<p>Ada</p>"))
    assert b'<measure cert="unknown" resp="#patternner">' in file.tagged("Ada", "amount", ref="#a")
    assert file.losses == ["id that its element has no attribute for not written"]
    assert b'key="#100%"' in file.tagged("Ada", ref="#100%")


def test_editors_can_leave_elements_out(check, write):
    check("<p>{Ada}<note ana='#late #unannotated'>Bo</note><note>{Bo}</note></p>")
    write('skip = ["note[type=editorial]", "*[xml:lang=la]", "stage"]', ".patternner-tags.toml")
    check(
        "<p>{Ada <note type='editorial'>Bo</note>Quill}<note type='author'>{Bo}</note> et "
        "{Ada} <foreign xml:lang='la'>Bo</foreign> {Quill}<stage>Bo</stage></p>"
    )
    write('skip = ["//note"]', ".patternner-tags.toml")
    with pytest.raises(PatternnerError, match="not an element to skip"):
        check("<p/>")


@pytest.mark.parametrize(
    ("root", "body", "language"),
    [
        ("de", "<p>Kam.</p>", "de"),
        ("en", "<p>A</p><div xml:lang='fre'><p>Vu.<note>Hier.</note></p></div>", "fr"),
        ("pt-BR", "<p>Vi <foreign xml:lang='la'>eum</foreign> ontem.</p>", "pt"),
        ("en", "<p>Il est parti pour la ville avec une valise, et elle ne le sait pas.</p>", "fr"),
        ("und", "<p>She left for the city with a suitcase and a letter.</p>", "en"),
    ],
)
def test_the_file_gives_the_language(xml, tei, root, body, language):
    file = xml(tei(body).replace("<TEI ", f'<TEI xml:lang="{root}" '))
    assert detect_language(file.documents) == language


@pytest.fixture(scope="module")
def schema(corpora):
    return Schema(corpora / "formats/tei/tei_all.rng")


@pytest.fixture(scope="module")
def is_valid(schema):
    """Of a whole file, or of any element alone."""
    root = etree.fromstring(etree.tostring(schema.root))
    start = root.find(f"{RNG}start/{RNG}choice")
    for define in root.iter(f"{RNG}define"):
        if define.find(f"{RNG}element[@name]") is not None:
            etree.SubElement(start, f"{RNG}ref", name=define.get("name"))
    validator = etree.RelaxNG(root)
    return lambda data: validator.validate(etree.fromstring(data))


def test_the_table_is_that_of_the_schema(schema):
    assert table(schema) == json.loads(TEI_TABLE.read_bytes())


def random_element(rng, name, depth=0):
    allowed = sorted(tei_schema().beside_text.get(name, ()))
    if name not in tei_schema().beside_text:
        return rng.choice([f"<{name}/>", f"<{name}><p>k l</p></{name}>"])
    children = rng.choices(allowed, k=2 - depth) if allowed else []
    parts = ["a", *(random_element(rng, child, depth + 1) for child in children), "z"]
    return f"<{name}>{' '.join(parts[rng.randrange(2) :])}</{name}>"


def test_a_valid_file_stays_valid_whatever_is_tagged(xml, is_valid):
    rng, valid, added = random.Random(0), 0, 0
    for name in sorted(tei_schema().beside_text) * 2:
        markup = random_element(rng, name).replace(">", f' xmlns="{NAMESPACE}">', 1)
        if not is_valid(markup):
            continue
        file, valid = xml(markup), valid + 1
        (document,) = file.documents
        ink = [at for at, character in enumerate(document.text) if character.strip()]
        spans = [(at, at + 1) for at in ink] + [(a, b + 1) for a, b in combinations(ink, 2)]
        found = [
            Entity(*span, rng.choice(["pers", "loc", "time", "a b"]), ref=rng.choice(["#a", "a b"]))
            for span in rng.sample(spans, min(3, len(spans)))
        ]
        output = file.written([document.extended(found)])
        assert is_valid(output), output
        added += output.count(b"#patternner")
    assert valid > 200 and added > 200


def test_a_new_file_is_valid(tmp_path, is_valid, sample):
    for count in (1, 3):
        write(sample[:count], "tei", out := tmp_path / f"{count}.xml")
        assert is_valid(out.read_bytes())
        assert len(list(patternner.read([out]))) == count
