"""Writing XML: to one stream, to a folder, or over the original files.

A document that was read from XML is written as that file with tags added. Any other gets a new TEI
file, and with `as_tei` so does one from XML that is not TEI.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from patternner.document import Document, Entity, Span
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
from patternner.formats.xml.history import AddedTag, History, save_history
from patternner.formats.xml.markup import NOT_XML, parse_xml
from patternner.formats.xml.placing import insertions
from patternner.formats.xml.reading import XmlFile, XmlOrigin, document_elements, history_key
from patternner.formats.xml.retagging import Replacement, new_ids, refused_tags, removal, replaced
from patternner.formats.xml.tei import TEI
from patternner.formats.xml.tree import Element, parse


class TaggedFile(NamedTuple):
    data: bytes
    history: History


def write_file(
    documents: Iterable[Document],
    stream: BinaryIO,
    reporter: WriteReporter,
    *,
    as_tei: bool = False,
) -> Callable[[Path], None]:
    """Write one file. Returns what saves its history, once the file has its place."""
    files = (
        tagged_file(file, list(group), reporter) if file else new_file(group, reporter.remark)
        for file, group in _by_file(documents, as_tei)
    )
    if len(first := list(islice(files, 2))) > 1:
        raise PatternnerError(
            "several XML files cannot be written as one. Give --out a folder, whose name has no "
            "suffix, or have annotate tag them --in-place."
        )
    data, history = first[0] if first else (b"", {})
    stream.write(data)
    return lambda path: save_history(path, history)


def write_folder(
    documents: Iterable[Document], out: Path, reporter: WriteReporter, *, as_tei: bool = False
) -> None:
    histories: dict[Path, History] = {}
    with output_folder(out, reporter) as folder:
        for file, group in _by_file(documents, as_tei):
            if file:
                suffix, held = plain_name(file.path).suffix or ".xml", list(group)
                with reporter.attempt(str(file.path), len(held)):
                    data, history = tagged_file(file, held, reporter)
                    stem = folder.add(file.name, {suffix: data}, held)
                    histories[out / f"{stem}{suffix}"] = history
                continue
            for document in reporter.revisit(group):
                with reporter.attempt(f"document {document.id!r}"):
                    data, history = new_file([document], reporter.remark)
                    stem = folder.add_document(document, {".xml": data})
                    histories[out / f"{stem}.xml"] = history
    for path in reporter.written:
        save_history(path, histories[path])


def tag_in_place(documents: Iterable[Document], reporter: WriteReporter) -> None:
    for file, group in _by_file(documents, as_tei=False):
        if not file or not file.path.is_file() or plain_name(file.path) != file.path:
            raise PatternnerError(
                f"--in-place adds tags to plain XML files, and {next(group).id!r} is not from one. "
                "Leave it out, or use --out."
            )
        original, held = file.markup.text.encode(file.markup.encoding), list(group)
        with reporter.attempt(str(file.path), len(held)):
            data, history = tagged_file(file, held, reporter)
            # Under another of its hard links, the file may have been tagged already.
            if (present := _contents(file.path)) not in (original, data):
                raise PatternnerError(
                    f"{file.path} was changed while it was being tagged. Run again."
                )
            if data != present:
                with replacing(file.path) as stream:
                    stream.write(data)
                reporter.written.append(file.path)
            save_history(file.path, history)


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


def tagged_file(
    file: XmlFile, documents: Sequence[Document], reporter: WriteReporter
) -> TaggedFile:
    """A file's own bytes, with tags for its documents' new entities."""
    text, encoding, is_exact = file.markup
    if not is_exact:
        raise PatternnerError(
            f"{file.path} cannot be written back byte for byte in {encoding}. Save it as UTF-8."
        )
    dialect, history, remark = file.dialect, dict(file.history), reporter.remark
    parts = document_elements(_root(text, file.path), dialect)
    refused = {
        origin.number: refused_tags(document, Flow(parts[origin.number], dialect), dialect)
        for document in documents
        if document.refused and isinstance(origin := document.origin, XmlOrigin)
    }
    if cuts := [cut for tags in refused.values() for tag in tags for cut in removal(tag, text)]:
        text = replaced(text, cuts)
        parts = document_elements(_root(text, file.path), dialect)
    changes: dict[int, list[Replacement]] = {}
    for document in reporter.revisit(documents):
        origin = document.origin
        assert isinstance(origin, XmlOrigin)
        part = parts[origin.number]
        flow = Flow(part, dialect)
        if flow.text != document.text:
            raise PatternnerError(
                f"the text of {document.id!r} is no longer that of {file.path}, so tags cannot be "
                "put there. Set the document's origin to None to have a new file written."
            )
        edits = list(new_ids(document, flow, dialect, text, remark))
        tags = list(insertions(list(document.entities), flow, dialect, lambda _: True, remark))
        edits += (Replacement(at, at, tag) for at, _, tag in sorted(_insertions_of(tags)))
        changes[origin.number] = edits
        added = {*origin.added, *document.automatic}.difference(
            refused.get(origin.number, {}).values()
        )
        added.update(Span(*entity[:2]) for entity, *_ in tags)
        history[history_key(part, origin.number)] = _added_tags(document.text, added)
    data = replaced(text, [*chain(*changes.values())]).encode(encoding, "xmlcharrefreplace")
    parse_xml(data.decode(encoding), Path(f"{file.path} with its new tags"))  # must be well-formed
    return TaggedFile(data, history)


def new_file(documents: Iterable[Document], remark: Remark) -> TaggedFile:
    blocks, history = [], {}
    for number, document in enumerate(documents):
        block, history[str(number)] = _tagged_block(document, remark)
        blocks.append((document.id, block))
    return TaggedFile(tei.whole_file(blocks).encode(), history)


def _tagged_block(document: Document, remark: Remark) -> tuple[str, list[AddedTag]]:
    if number := len(NOT_XML.findall(document.text)):
        remark("loss", "characters that XML forbids written as spaces", str(number))
    markup, dialect = tei.block(document.text), tei.in_namespace("")
    flow = Flow(_root(markup, Path(document.id)), dialect)
    entities = list(marks_as_entities(document).entities)
    tags = list(insertions(entities, flow, dialect, _has_score, remark))
    added = {Span(*entity[:2]) for entity, *_ in tags if _has_score(entity)}
    return insert_tags(markup, _insertions_of(tags)), _added_tags(flow.text, added)


def _has_score(entity: Entity) -> bool:
    return entity.score is not None


def _insertions_of(tags: Iterable[tuple[Entity, Insertion, Insertion]]) -> Iterator[Insertion]:
    return chain.from_iterable(pair[1:] for pair in tags)


def _added_tags(text: str, spans: Iterable[Span]) -> list[AddedTag]:
    return [AddedTag.at(text, span) for span in sorted(spans)]


def _root(markup: str, path: Path) -> Element:
    return parse(markup, path, lambda name, line: None)
