"""The elements of TEI P5, and the smallest file that holds a text."""

from collections.abc import Sequence
from dataclasses import replace

from patternner.formats.xml.dialect import AGENT, Dialect, names
from patternner.formats.xml.markup import NOT_XML
from patternner.formats.xml.name_parts import PARTS
from patternner.formats.xml.schema import tei_schema
from patternner.formats.xml.tree import Element

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_KINDS = {"pers": "person", "loc": "place", "org": "org organisation organization"}
TEI = Dialect(
    name="TEI",
    namespace=NAMESPACE,
    tags={
        "persName": "pers",
        "placeName": "loc",
        "orgName": "org",
        "date": "time",
        "time": "time",
        **dict.fromkeys(("geogName", "settlement", "region", "country"), "loc"),
        **{
            f"{element}[type={kind}]": name
            for element in ("rs", "name")
            for name, kinds in _KINDS.items()
            for kind in kinds.split()
        },
        "rs": "@type",
        "name": "@type",
        "rs[type=entity]": "@n",
    },
    documents=names("TEI TEI.2"),
    ids=("xml:id", "n"),
    blocks=names(
        "text front body back group floatingText div div1 div2 div3 div4 div5 div6 div7 p ab head "
        "s lg sp speaker u list item label table row cell opener closer dateline salute signed "
        "postscript byline argument epigraph trailer titlePage titlePart docTitle docAuthor "
        "docImprint castList castItem listBibl entry sense surface zone"
    ),
    spaces=names("l line lb pb cb gb addrLine space gap"),
    line_ends=names("line lb pb cb gb"),
    fields=PARTS | names("author editor title publisher pubPlace biblScope"),
    asides=names("note figure stage witDetail"),
    skipped=names(
        "teiHeader facsimile standOff fw del surplus metamark desc index formula binaryObject "
        "interp interpGrp spanGrp fs certainty listPerson listPlace listOrg listEvent listWit"
    ),
    choices={
        "choice": names("corr reg expan ex"),
        "app": names("lem"),
        "rdgGrp": names("lem"),
        "subst": names("add"),
    },
)

# A parser would change the white space that is escaped here.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUES = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def dialect(root: Element, *, forced: bool) -> Dialect | None:
    """TEI's dialect, if the file is TEI. It may be a fragment, lack its namespace, or stand inside
    a harvester's envelope."""
    for element in root.descendants():
        if element.namespace == NAMESPACE or element.name in TEI.documents:
            return in_namespace(element.namespace)
    return in_namespace(root.namespace) if forced else None


def in_namespace(namespace: str) -> Dialect:
    return replace(TEI, namespace=namespace, schema=tei_schema())


def storable(text: str) -> str:
    """The text with a space, which keeps the offsets, for each character that XML forbids."""
    return NOT_XML.sub(" ", text)


def quote_value(value: str) -> str:
    return f'"{storable(value).translate(_IN_VALUES)}"'


def block(text: str) -> str:
    """An element that reads back as the same text, with the same white space."""
    return f'<ab xml:space="preserve">{_escape(text)}</ab>'


def whole_file(blocks: Sequence[tuple[str, str]]) -> str:
    """Given each document's id and block: one TEI element, or a corpus of several."""
    alone = len(blocks) == 1
    markup = "".join(
        f'<TEI xmlns="{NAMESPACE}" n={quote_value(name)}>\n{_header(name, declares_agent=alone)}'
        f"  <text><body>{body}</body></text>\n</TEI>\n"
        for name, body in blocks
    )
    if not alone:
        header = _header("Corpus", declares_agent=True)
        markup = f'<teiCorpus xmlns="{NAMESPACE}">\n{header}{markup}</teiCorpus>\n'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{markup}'


def _header(title: str, *, declares_agent: bool) -> str:
    agent = (
        f'<respStmt xml:id="{AGENT[1:]}"><resp>Automatic tags</resp><name>patternner</name>'
        "</respStmt>"
    )
    return (
        "  <teiHeader>\n    <fileDesc>\n"
        f"      <titleStmt><title>{_escape(title)}</title>{agent * declares_agent}</titleStmt>\n"
        "      <publicationStmt><p>Unpublished.</p></publicationStmt>\n"
        "      <sourceDesc><p>Converted by patternner.</p></sourceDesc>\n"
        "    </fileDesc>\n  </teiHeader>\n"
    )


def _escape(text: str) -> str:
    return storable(text).translate(_IN_TEXT)
