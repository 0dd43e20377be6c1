"""The ids that a corpus gives to its names, and the table in which a book stores them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from patternner.book.cells import escape_formula, tsv_text, unescape_formula
from patternner.document import Document
from patternner.errors import InputError
from patternner.formats.register.entry import RegisterEntry
from patternner.formats.tables.cells import split_rows
from patternner.names.matching import PERSON, kind_of
from patternner.names.spelling import spell_name

_HEADER = ["name", "type", "id", "mentions"]
OUTNUMBERED = 10
"""An id that a name has just once is taken for a slip, if the name has another so many times."""


def ids_text(documents: Iterable[Document], language: str) -> str:
    """A row for each name, type and id that occur together, or nothing if none do."""
    counts = Counter(
        (spell_name(document.text[start:end], language), name, " ".join(ref.split()))
        for document in documents
        for start, end, name, _, ref in document.entities
        if ref and ref.strip()
    )
    most = Counter[tuple[str, str]]()
    for (name, type, _), count in counts.items():
        most[name, type] = max(most[name, type], count)
    rows = [
        map(escape_formula, (name, type, ref, str(count)))
        for (name, type, ref), count in sorted(counts.items())
        if count > 1 or most[name, type] < OUTNUMBERED
        # "my mother" is somebody else in each letter.
        if not (name.islower() and kind_of(type) == PERSON)
    ]
    return tsv_text(_HEADER, rows) if rows else ""


def parse_ids(text: str, path: Path | str) -> Iterator[RegisterEntry]:
    try:
        for line, cells in split_rows(text, "\t"):
            if len(cells) < 3:
                raise InputError("expected, between tabs: a name, a type and an id.", path, line)
            if cells != _HEADER:
                name, type, ref = map(unescape_formula, cells[:3])
                yield RegisterEntry(ref, type, (name,))
    except csv.Error as error:
        raise InputError(f"{error.args[0]}.", path, error.args[1]) from None
