import random
from collections import Counter

import pytest

import patternner
from patternner import PatternnerError


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>\n   Dear\n   <hi>A</hi>da <!-- who? --> <?page 3?>,\n</p>", "Dear Ada ,"),
        ("<head>One</head><p>Two</p>", "One\n\nTwo"),
        ("<lg><l>One</l><l>two</l></lg>", "One two"),
        ("<p>one<lb/>two</p>", "one two"),
        ('<p>Lis-\n  <lb break="no"/> bon, Saint-<lb break="no"/>Malo</p>', "Lisbon, Saint-Malo"),
        ('<p>Lis<fw>12</fw><pb break="no"/>bon</p>', "Lisbon"),
        ("<p>a <choice>\n<sic>teh</sic>\n<corr>the</corr>\n</choice>m</p>", "a them"),
        ("<p><app><rdg>x</rdg><lem>y</lem></app> <del>no</del><add>yes</add></p>", "y yes"),
        ("<p>Ada<note>A <note>Ha.</note>poet.</note> left.</p>", "Ada left.\n\nA poet.\n\nHa."),
        ("<p>A&amp;B <![CDATA[<&>]]> &#233;\u00a0x</p>", "A&B <&> é\u00a0x"),
        ('<p xml:space="preserve">a  b\r\nc</p>', "a  b\nc"),
    ],
)
def test_text_is_read_as_an_editor_reads_it(xml, tei, body, text):
    assert xml(tei(body)).text == text


def test_default_types_and_ids(xml, tei):
    file = xml(
        tei(
            '<p><persName ref="#a">Ada</persName> <orgName>Bank of <placeName key="R">'
            "<settlement>Rome</settlement></placeName></orgName> <date>today</date> "
            '<rs type="person">she</rs> <name type="ship">Gull</name></p>'
        )
    )
    assert file.entities == [
        *[("Ada", "pers"), ("Bank of Rome", "org"), ("Rome", "loc")],
        *[("today", "time"), ("she", "pers"), ("Gull", "ship")],
    ]
    assert [entity.ref for entity in file.documents[0].entities[:3]] == ["#a", None, "R"]


def test_settings_change_the_types_in_both_directions(xml, tei, write):
    write('roleName = "func"\nrs = ""\npersName = "PER"\n', ".patternner-tags.toml")
    body = '<p><roleName>Dr</roleName> <rs type="person">she</rs> Ada</p>'
    file = xml(tei(body), "letters/1.xml")
    assert file.entities == [("Dr", "func")]
    assert b'<persName cert="unknown" resp="#patternner">Ada</persName>' in file.tagged(
        "Ada", "PER"
    )


@pytest.mark.parametrize("line", ["persName = 3", "persName", '"a b" = "x"', 'rs = "@"'])
def test_bad_settings_are_refused(xml, tei, write, line):
    write(line, ".patternner-tags.toml")
    with pytest.raises(PatternnerError, match=r"patternner-tags\.toml.*Write lines such as"):
        xml(tei("<p>x</p>"))


def test_entities_of_the_dtd_are_expanded_and_nothing_is_fetched(xml, tei, write):
    private = write("private", "other.txt")
    dtd = write('<!ENTITY far "private">', "tei.dtd")
    prolog = (
        f'<!DOCTYPE TEI SYSTEM "{dtd}" [<!ENTITY q "<persName>Ada &amp; Co</persName>">'
        f'<!ENTITY other SYSTEM "{private}">]>'
    )
    file = xml(tei("<p>&q; caf&eacute; &other; &far;</p>", prolog))
    assert (file.text, file.entities) == ("Ada & Co café \ufffd", [("Ada & Co", "pers")])
    assert file.losses == ["XML entity from another file not read"] * 2


@pytest.mark.parametrize("core", ["ha", "<lb/>"])
def test_entities_that_multiply_are_refused(xml, tei, core):
    chain = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    with pytest.raises(PatternnerError, match="entities expand"):
        xml(tei("<p>&e9;</p>", f'<!DOCTYPE TEI [<!ENTITY e0 "{core}">{chain}]>'))


@pytest.mark.parametrize("depth", [200, 5000])
def test_nesting_has_a_limit(xml, tei, depth):
    assert xml(tei("<hi>" * 197 + "x" + "</hi>" * 197)).text == "x"
    with pytest.raises(PatternnerError, match="more than 200 deep"):
        xml(tei("<hi>" * depth + "x" + "</hi>" * depth))


def test_ill_formed_xml_is_refused_with_its_line(xml, tei):
    with pytest.raises(PatternnerError, match=r"letter\.xml:2:\d+: this is not well-formed"):
        xml(tei("<p>\nA & B</p>"))


def test_an_undeclared_encoding_is_refused_until_it_is_named(xml, tei):
    data = tei("<p>café</p>").encode("latin-1")
    with pytest.raises(PatternnerError, match="--encoding"):
        xml(data)
    assert xml(data, encoding="latin-1").text == "café"


def test_tei_is_recognised_under_any_name(xml, tei):
    assert xml(tei("<p><persName>Ada</persName></p>"), "letter.txt").entities == [("Ada", "pers")]


def test_other_xml(xml):
    file = xml(
        '<all><doc id="a"><title>News</title><p><who>Ada</who> is <b>in</b> '
        '<ENAMEX TYPE="CITY">Rome</ENAMEX></p></doc><doc><p><who>Bo</who></p></doc></all>'
    )
    assert file.text == "News\n\nAda is in Rome"
    assert file.entities == [("Ada", "who"), ("Rome", "CITY"), ("Bo", "who")]
    assert [document.id for document in file.documents] == ["a", "letter-2"]


def test_harem(xml):
    file = xml(
        '<colHAREM><DOC DOCID="d1"><ALT><EM CATEG="OBRA|LOCAL">Casa de Rui</EM>|Casa de '
        '<EM CATEG="PESSOA">Rui</EM></ALT> abre. <OMITIDO>So long</OMITIDO></DOC></colHAREM>'
    )
    (document,) = file.documents
    assert (document.id, document.text) == ("d1", "Casa de Rui abre. So long")
    assert file.entities == [("Casa de Rui", "OBRA")]
    assert document.unannotated_passages == ((18, 25),)
    assert file.losses == ["tag in a reading not taken", "only the first of vague categories read"]


def test_harem_relations(xml):
    file = xml(
        '<colHAREM><DOC DOCID="d"><EM ID="a" CATEG="PESSOA" COREL="b c z" '
        'TIPOREL="natural_de vinculo_inst ident">Rui</EM>, de <EM ID="b" CATEG="LOCAL">Faro</EM>, '
        'na <EM ID="c" CATEG="ORGANIZACAO" COREL="b b" TIPOREL="ORGANIZACAO**ocorre_em**b**LOCAL '
        'LOCAL**ocorre_em**b**LOCAL">Casa Azul</EM></DOC></colHAREM>'
    )
    assert [relation[:3] for relation in file.documents[0].relations] == [
        ("natural_de", 0, 1),
        ("vinculo_inst", 0, 2),
        ("ocorre_em", 2, 1),
    ]
    assert file.losses == ["relation without two entities dropped"]


def test_damaged_files_give_only_our_errors(xml, tei):
    whole = tei(
        '<p ana="#unannotated.org">&q; <choice><sic>a</sic><corr>é</corr></choice><note>b</note>'
        '<lb break="no"/><![CDATA[c]]><rs type="x">d</rs></p>',
        '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE TEI [<!ENTITY q "<hi>Ada</hi>">]>',
    ).encode()
    rng, outcomes = random.Random(0), Counter()
    for _ in range(250):
        at, copied = rng.randrange(len(whole)), rng.randrange(len(whole))
        patch = rng.choice([b"", bytes([rng.randrange(256)]), whole[copied : copied + 8]])
        try:
            file = xml(whole[:at] + patch + whole[at + rng.randrange(4) :])
        except PatternnerError:
            outcomes["refused"] += 1
        else:
            assert file.written(file.documents) == file.path.read_bytes()
            outcomes["read"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 10


def test_zola(corpora):
    (document,) = patternner.read((corpora / "entities/tei-zola-fr").glob("*.xml"))
    assert Counter(entity.type for entity in document.entities) == {"pers": 257, "loc": 187}


@pytest.mark.parametrize(
    ("name", "size", "tags", "choices"),
    [
        ("CDPrimeiroHAREMMiniHAREM", 128, 3669, 57),
        ("CDPrimeiroHAREMprimeiroevento", 129, 5065, 68),
        ("CDSegundoHAREMReRelEM", 129, 7846, 411),
    ],
)
def test_every_tag_of_harem_is_read_or_noted(corpora, name, size, tags, choices):
    notes = []
    documents = list(
        patternner.read([corpora / "entities/harem-pt" / f"{name}.xml"], report=notes.append)
    )
    noted = Counter(note.what for note in notes)
    unread = noted["tag in a reading not taken"] + noted["tag with no type read as unannotated"]
    assert sum(len(document.entities) for document in documents) + unread == tags
    assert (len(documents), noted["alternative readings"]) == (size, choices)
