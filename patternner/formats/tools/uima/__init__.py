"""UIMA's CAS, as INCEpTION and WebAnno export it: XMI, JSON, or a project's zip file.

Its modules are imported on first use, since every command imports the table of formats.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from patternner.document import Document
from patternner.formats.notes import Remark
from patternner.formats.reporter import WriteReporter
from patternner.formats.source import Source
from patternner.formats.standoff.records import looks_like_json
from patternner.formats.xml_root import root_name


def recognise(format: str, source: Source) -> bool:
    if format == "xmi":
        return root_name(source) == "XMI" and b"uima/cas.ecore" in source.head
    signs = rb'"%(?:TYPES|FEATURE_STRUCTURES|VIEWS|HEADER)"\s*:'
    return looks_like_json(source) and re.search(signs, source.head[:1000]) is not None


def read(format: str, source: Source) -> Iterator[Document]:
    from patternner.formats.tools.uima.archive import read_zip
    from patternner.formats.tools.uima.reading import read_json, read_xmi

    if format == "inception":
        return read_zip(source)
    return read_xmi(source) if format == "xmi" else read_json(source)


def dump_all(format: str, documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    from patternner.formats.tools.uima import output

    return output.dump_all(format, documents, remark)


def write_folder(
    format: str, documents: Iterable[Document], out: Path, clerk: WriteReporter
) -> None:
    from patternner.formats.tools.uima import output

    output.write_folder(format, documents, out, clerk)
