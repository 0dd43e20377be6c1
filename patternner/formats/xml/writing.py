"""Writing XML: to one stream, to a folder, or over the original files.

A document that was read from XML is written as that file with tags added. Any other gets a new TEI
file, and with `as_tei` so does one from XML that is not TEI.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.atomic import replacing
from patternner.files.reading import plain_name, reading
from patternner.formats.folders import output_folder
from patternner.formats.nesting import Insertion, insert_tags
from patternner.formats.notes import Remark
from patternner.formats.reporter import WriteReporter
from patternner.formats.unannotated import marks_as_entities
from patternner.formats.xml import tei
from patternner.formats.xml.flow import Flow
from patternner.formats.xml.markup import NOT_XML, parse_xml
from patternner.formats.xml.placing import insertions
from patternner.formats.xml.reading import XmlFile, XmlOrigin, document_elements
from patternner.formats.xml.tei import TEI
from patternner.formats.xml.tree import Element, parse


def dump_all(
    documents: Iterable[Document], remark: Remark, *, as_tei: bool = False
) -> Iterator[bytes]:
    files = (
        tagged_file(file, group, remark) if file else new_file(group, remark)
        for file, group in _by_file(documents, as_tei)
    )
    if len(first := list(islice(files, 2))) > 1:
        raise PatternnerError(
            "several XML files cannot be written as one. Give --out a folder, whose name has no "
            "suffix, or have annotate tag them --in-place."
        )
    yield from first


def write_folder(
    documents: Iterable[Document], out: Path, reporter: WriteReporter, *, as_tei: bool = False
) -> None:
    with output_folder(out, reporter) as folder:
        for file, group in _by_file(documents, as_tei):
            if file:
                suffix, held = plain_name(file.path).suffix or ".xml", list(group)
                with reporter.attempt(str(file.path), len(held)):
                    data = tagged_file(file, reporter.revisit(held), reporter.remark)
                    folder.add(file.name, {suffix: data}, held)
                continue
            for document in reporter.revisit(group):
                with reporter.attempt(f"document {document.id!r}"):
                    data = new_file([document], reporter.remark)
                    folder.add_document(document, {".xml": data})


def tag_in_place(documents: Iterable[Document], reporter: WriteReporter) -> None:
    for file, group in _by_file(documents, as_tei=False):
        if not file or not file.path.is_file() or plain_name(file.path) != file.path:
            raise PatternnerError(
                f"--in-place adds tags to plain XML files, and {next(group).id!r} is not from one. "
                "Leave it out, or use --out."
            )
        original, held = file.markup.text.encode(file.markup.encoding), list(group)
        with reporter.attempt(str(file.path), len(held)):
            data = tagged_file(file, reporter.revisit(held), reporter.remark)
            # Under another of its hard links, the file may have been tagged already.
            if (present := _contents(file.path)) not in (original, data):
                raise PatternnerError(
                    f"{file.path} was changed while it was being tagged. Run again."
                )
            if data != present:
                with replacing(file.path) as stream:
                    stream.write(data)
                reporter.written.append(file.path)


def _by_file(
    documents: Iterable[Document], as_tei: bool
) -> Iterator[tuple[XmlFile | None, Iterator[Document]]]:
    """Runs of documents, each with the file that they go back into, or None if they need new
    ones."""

    def file_of(document: Document) -> XmlFile | None:
        if not isinstance(origin := document.origin, XmlOrigin):
            return None
        return None if as_tei and origin.file.dialect.name != TEI.name else origin.file

    return groupby(documents, file_of)


def _contents(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()


def tagged_file(file: XmlFile, documents: Iterable[Document], remark: Remark) -> bytes:
    """A file's own bytes, with tags for its documents' new entities."""
    text, encoding, is_exact = file.markup
    if not is_exact:
        raise PatternnerError(
            f"{file.path} cannot be written back byte for byte in {encoding}. Save it as UTF-8."
        )
    parts = document_elements(_root(text, file.path), file.dialect)
    tags: dict[int, list[Insertion]] = {}
    for document in documents:
        assert isinstance(document.origin, XmlOrigin)
        flow = Flow(parts[document.origin.number], file.dialect)
        if flow.text != document.text:
            raise PatternnerError(
                f"the text of {document.id!r} is no longer that of {file.path}, so tags cannot be "
                "put there. Set the document's origin to None to have a new file written."
            )
        found = insertions(list(document.entities), flow, file.dialect, lambda _: True, remark)
        tags[document.origin.number] = list(found)
    markup = insert_tags(text, chain.from_iterable(tags.values()))
    data = markup.encode(encoding, "xmlcharrefreplace")
    parse_xml(data.decode(encoding), Path(f"{file.path} with its new tags"))  # must be well-formed
    return data


def new_file(documents: Iterable[Document], remark: Remark) -> bytes:
    return tei.whole_file(
        [(document.id, _tagged_block(document, remark)) for document in documents]
    ).encode()


def _tagged_block(document: Document, remark: Remark) -> str:
    if number := len(NOT_XML.findall(document.text)):
        remark("loss", "characters that XML forbids written as spaces", str(number))
    markup, dialect = tei.block(document.text), tei.in_namespace("")
    flow = Flow(_root(markup, Path(document.id)), dialect)
    entities = list(marks_as_entities(document).entities)
    tags = insertions(entities, flow, dialect, lambda entity: entity.score is not None, remark)
    return insert_tags(markup, tags)


def _root(markup: str, path: Path) -> Element:
    return parse(markup, path, lambda name, line: None)
