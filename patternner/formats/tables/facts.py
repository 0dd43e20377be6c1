"""A file of known facts: a table with a head, a relation and a tail on each row."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from patternner.errors import PatternnerError
from patternner.files.addresses import locate
from patternner.files.reading import open_bytes, reading
from patternner.formats.notes import Report
from patternner.formats.source import ReadOptions, Source
from patternner.formats.tables.cells import TableRow, all_rows, row_bytes, split_rows, unguard
from patternner.formats.unicode import normalise

_HEADINGS = (
    re.compile(r"head|subject|source|from|(?:arg|entity|e)[ _]?1|sujet|sujeito|主体|头实体"),
    re.compile(r"(?:relation(?:ship)?|rel)(?:[ _]type)?|predicate|prédicat|relação|predicado|关系"),
    re.compile(r"tail|object|target|to|(?:arg|entity|e)[ _]?2|objet|objeto|客体|尾实体"),
)
_REF = re.compile(r"(head|tail)[ _-]?ref", re.IGNORECASE)
_FIRST_ROWS = 20
_NOT_A_ROW = re.compile(r"#|sep=")  # a comment, or Excel's line that names the separator


class Fact(NamedTuple):
    head: str
    relation: str
    tail: str


Facts = Iterable[tuple[str, str, str]] | Path | str
"""Heads, relations and tails, or the path of a file of them."""


def known_facts(facts: Facts, language: str | None = None) -> list[Fact]:
    """The facts that a caller gave, as a path or as triples, checked."""
    if isinstance(facts, Path | str):
        return read_facts(facts, language=language)
    rows = list(facts)
    for row in rows:
        filled = [isinstance(cell, str) and bool(cell.strip()) for cell in row]
        if isinstance(row, str) or len(filled) != 3 or not all(filled):
            raise PatternnerError(f"{row!r} is no fact. Give a head, a relation and a tail.")
    return [Fact(*(" ".join(cell.split()) for cell in row)) for row in rows]


def read_facts(
    path: Path | str,
    *,
    encoding: str | None = None,
    language: str | None = None,
    report: Report | None = None,
) -> list[Fact]:
    """The distinct facts of a CSV or TSV file, in order: three columns, or `--to facts` output."""
    path = locate(path)
    with reading(path), open_bytes(path) as stream:
        options = ReadOptions(encoding=encoding, language=language, report=report)
        source = Source(path, path.stem, stream, options)
        if source.head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise source.error("this is a workbook or an archive. Save the facts as CSV.")
        text = source.text()
    if not text.strip():
        return []
    separator, widest = _separator(text, source)
    rows = all_rows(text, separator, widest, source)
    for index, row in enumerate(rows[:_FIRST_ROWS]):
        is_first = all(len(_filled_columns(above)) < 3 for above in rows[:index])
        if columns := _named_columns(row, is_first):
            for above in rows[:index]:
                source.note("repair", "row above the header skipped", line=above.line)
            return _facts(rows[index + 1 :], columns, len(row.cells), source, header=row)
    rows = list(dropwhile(lambda row: _is_title(row, source), rows))
    first = next((column for column in range(len(widest.cells)) if _has(rows, column)), 0)
    return _facts(rows, [first, first + 1, first + 2], first + 3, source)


def facts_text(facts: Iterable[Fact]) -> str:
    """As a TSV file that `read_facts` reads back."""
    rows = (row_bytes(list(row), "\t", lambda *_: None) for row in (Fact._fields, *facts))
    return b"".join(rows).decode()


def _is_title(row: TableRow, source: Source) -> bool:
    # A fact written with another separator is no title.
    is_title = len(_filled_columns(row)) == 1 and not re.search(
        r"[\t;|,].*[\t;|,]", "".join(row.cells)
    )
    if is_title:
        source.note("repair", "title row skipped", line=row.line)
    return is_title


def _has(rows: list[TableRow], column: int) -> bool:
    return any(cell.strip() for row in rows for cell in row.cells[column : column + 1])


def _filled_columns(row: TableRow) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell.strip()]


def _separator(text: str, source: Source) -> tuple[str, TableRow]:
    """The separator that gives three cells to most of the first rows, and the first such row."""
    found: dict[str, list[TableRow]] = {}
    for separator in "\t;|,":  # names hold commas more often than the others
        with suppress(csv.Error):
            rows = islice(split_rows(text[:1_000_000], separator), _FIRST_ROWS)
            found[separator] = [row for row in rows if len(row.cells) >= 3]
    if not any(found.values()):
        raise source.error(
            "no row has three cells. Write a head, a relation and a tail on each line, divided by "
            "commas, semicolons or tabs.",
            1,
        )
    separator = max(found, key=lambda candidate: len(found[candidate]))
    return separator, found[separator][0]


def _named_columns(row: TableRow, is_first: bool) -> list[int] | None:
    """The columns of the head, the relation and the tail, if the row is a header."""
    names = [_clean(cell).casefold() for cell in row.cells]
    heads, relations, tails = (
        [column for column, name in enumerate(names) if heading.fullmatch(name)]
        for heading in _HEADINGS
    )
    if heads and relations and tails:
        return [heads[0], relations[0], tails[0]]
    filled = _filled_columns(row)
    if len(filled) != 3 or not is_first:  # further down, such words are a fact's own
        return None
    if heads and tails:
        return [heads[0], *(set(filled) - {heads[0], tails[0]}), tails[0]]
    if relations:  # as in Person, Relation, Company
        head, tail = (column for column in filled if column != relations[0])
        return [head, relations[0], tail]
    return None


def _facts(
    rows: list[TableRow],
    columns: list[int],
    width: int,
    source: Source,
    header: TableRow | None = None,
) -> list[Fact]:
    facts: dict[Fact, None] = {}
    headings = list(map(_clean, header.cells)) if header else []
    # An entity that has a ref is known by it.
    matches = enumerate(map(_REF.fullmatch, headings))
    refs = {match[1].lower(): column for column, match in matches if match}
    for row in rows:
        cells = [*map(_clean, row.cells), *[""] * (width - len(row.cells))]
        fact = Fact(*(cells[column] for column in columns))
        is_repeated_header = cells == headings
        if is_repeated_header or (not all(fact) and _NOT_A_ROW.match(cells[0])):
            continue
        if any(cells[width:]):
            raise source.error(
                "this row has more cells than expected. Put quotes round a name that holds the "
                "separator, or head the columns 'head', 'relation' and 'tail'.",
                row.line,
            )
        if not all(fact):
            missing = Fact._fields[fact.index("")]
            raise source.error(f"this row has no {missing}. Fill it in, or remove it.", row.line)
        facts[fact._replace(**{end: cells[at] for end, at in refs.items() if cells[at]})] = None
    return list(facts)


def _clean(cell: str) -> str:
    # Files that were joined end to end bring their byte-order marks along.
    return " ".join(normalise("NFC", unguard(cell.strip("\ufeff "))).split())
