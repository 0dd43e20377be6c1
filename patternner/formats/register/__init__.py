"""Registers: the people, places and organisations of an edition, each with an id and its names.

A register is TEI with a listPerson, a listPlace or a listOrg, or a table whose header names a
column of names and one of ids.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from patternner.errors import InputError
from patternner.files.addresses import locate
from patternner.files.reading import open_bytes, reading
from patternner.formats.notes import Report
from patternner.formats.register.entry import RegisterEntry as RegisterEntry
from patternner.formats.register.table import find_header, table_entries
from patternner.formats.source import ReadOptions, Source

Register: TypeAlias = Iterable[RegisterEntry] | Path | str
"""Entries, or the path of a file of them."""


def register_entries(register: Register, language: str | None = None) -> list[RegisterEntry]:
    if isinstance(register, Path | str):
        return read_register(register, language=language)
    return list(register)


def is_register(path: Path | str, language: str | None = None) -> bool:
    """Whether a file is to be read as a register, where a plain list of names could stand too."""
    if locate(path).is_dir():
        return True
    with _opened(locate(path), ReadOptions(language=language)) as source:
        return _is_xml(source) or find_header(source.sample) is not None


def read_register(
    path: Path | str,
    *,
    encoding: str | None = None,
    language: str | None = None,
    report: Report | None = None,
) -> list[RegisterEntry]:
    """The entries of a TEI file, of a folder of them, or of a table. One that lacks an id or a name
    is reported as lost."""
    path, options = locate(path), ReadOptions(encoding=encoding, language=language, report=report)
    with reading(path):
        files = sorted(path.rglob("[!.]*.xml")) if path.is_dir() else [path]
    if not (entries := [entry for file in files for entry in _whole_entries(file, options)]):
        raise InputError(
            "this register has no entry with both a name and an id. In TEI, give each person, "
            "place or org an xml:id, and a persName, placeName or orgName.",
            path,
        )
    return entries


def word_list_text(path: Path, text: str, language: str) -> str:
    """The text of a file that is to serve as a word list. A register gives a line for each of its
    names and surnames, with a tab and the id."""
    if not is_register(path, language):
        return text
    entries = read_register(path, language=language)
    lines = (
        f"{name}\t{entry.id}\n" for entry in entries for name in (*entry.names, *entry.surnames)
    )
    return "".join(dict.fromkeys(lines))


@contextmanager
def _opened(path: Path, options: ReadOptions) -> Iterator[Source]:
    with reading(path), open_bytes(path) as stream:
        yield Source(path, path.stem, stream, options)


def _is_xml(source: Source) -> bool:
    """A plain list may open with an entry such as <unk>."""
    return bool(source.xml_root) and b"</" in source.head


def _entries(source: Source) -> Iterator[tuple[int, RegisterEntry]]:
    """Each with its line."""
    if not _is_xml(source):
        return table_entries(source)
    from patternner.formats.register.tei import tei_entries  # lxml is slow to import

    return tei_entries(source)


def _whole_entries(path: Path, options: ReadOptions) -> Iterator[RegisterEntry]:
    with _opened(path, options) as source:
        if source.head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise source.error("this is a workbook or an archive. Save the register as CSV.")
        for line, entry in _entries(source):
            if entry.id and entry.names:
                yield entry
            else:
                lacking = "a name" if entry.id else "an id"
                source.note("loss", f"entry of the register without {lacking} not read", line=line)
