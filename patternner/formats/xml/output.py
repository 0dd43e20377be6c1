"""Where XML files are written: to one stream, to a folder, or over their originals.

With `as_tei`, a document from XML of another kind gets a new TEI file.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.atomic import replacing
from patternner.files.reading import plain_name, reading
from patternner.formats.folders import file_name, output_folder
from patternner.formats.notes import Remark
from patternner.formats.reporter import WriteReporter
from patternner.formats.xml.reading import Origin, XmlFile
from patternner.formats.xml.tei import TEI
from patternner.formats.xml.writing import new_file, tagged_file


def dump_all(
    documents: Iterable[Document], remark: Remark, *, as_tei: bool = False
) -> Iterator[bytes]:
    files = (
        tagged_file(file, own, remark) if file else new_file(own, remark)
        for file, own in _by_file(documents, as_tei)
    )
    if len(first := list(islice(files, 2))) > 1:
        raise PatternnerError(
            "several XML files cannot be written as one. Give --out a folder, whose name has no "
            "suffix, or have annotate tag them --in-place."
        )
    yield from first


def write_folder(
    documents: Iterable[Document], out: Path, clerk: WriteReporter, *, as_tei: bool = False
) -> None:
    with output_folder(out, clerk) as folder:
        for file, group in _by_file(documents, as_tei):
            if file:
                suffix, held = plain_name(file.path).suffix or ".xml", list(group)
                with clerk.attempt(str(file.path), len(held)):
                    data = tagged_file(file, clerk.revisit(held), clerk.remark)
                    folder.add(file.name, {suffix: data}, held)
                continue
            for document in clerk.revisit(group):
                with clerk.attempt(f"document {document.id!r}"):
                    data = new_file([document], clerk.remark)
                    folder.add(file_name(document.id, clerk.remark), {".xml": data}, [document])


def write_in_place(documents: Iterable[Document], clerk: WriteReporter) -> None:
    for file, own in _by_file(documents, as_tei=False):
        if not file or not file.path.is_file() or plain_name(file.path) != file.path:
            raise PatternnerError(
                f"--in-place adds tags to plain XML files, and {next(own).id!r} is not from one. "
                "Leave it out, or use --out."
            )
        original, held = file.markup.text.encode(file.markup.encoding), list(own)
        with clerk.attempt(str(file.path), len(held)):
            data = tagged_file(file, clerk.revisit(held), clerk.remark)
            # Under another of its hard links, the file may have been tagged already.
            if (present := _contents(file.path)) not in (original, data):
                raise PatternnerError(
                    f"{file.path} was changed while it was being tagged. Run again."
                )
            if data != present:
                with replacing(file.path) as stream:
                    stream.write(data)
                clerk.written.append(file.path)


def _by_file(
    documents: Iterable[Document], as_tei: bool
) -> Iterator[tuple[XmlFile | None, Iterator[Document]]]:
    def file_of(document: Document) -> XmlFile | None:
        if not isinstance(origin := document.origin, Origin):
            return None
        return None if as_tei and origin.file.dialect.name != TEI.name else origin.file

    return groupby(documents, file_of)


def _contents(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()
