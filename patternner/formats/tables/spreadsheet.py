"""CSV and TSV: a document on each row, under a header that names the column of texts."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from patternner.document import Document
from patternner.formats import limits
from patternner.formats.columns.layout import has_tag_column
from patternner.formats.exact_json import json_line
from patternner.formats.notes import Remark
from patternner.formats.source import Source
from patternner.formats.standoff.jsonl import entity_record
from patternner.formats.standoff.records import Record
from patternner.formats.tables.cells import (
    TableRow,
    all_rows,
    header_bytes,
    row_bytes,
    split_rows,
    unguard,
)

_TEXT_HEADINGS = ("text", "texte", "texto", "文本", "content", "body", "sentence")
_ROWS_ABOVE_HEADER = 20
_ENTITIES = "entities"


class _Cells(dict[str, Any]):
    """A row's other cells, with the place of its text among them."""

    headings: tuple[str, ...] = ()
    text_heading = "text"


def recognise(source: Source) -> bool:
    if source.options.columns:  # numbers are for tokens and tags
        return source.column_name is not None
    return not has_tag_column(source)


def read(source: Source) -> Iterator[Document]:
    text = source.text()
    if not text.strip():
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.LARGEST_FILE))
    separator, header, column = _find_header(text, source)
    rows = [row for row in all_rows(text, separator, header, source) if row.line != header.line]
    body = [row for row in rows if row.line > header.line]
    for row in rows[: len(rows) - len(body)]:
        source.note("repair", "row above the header skipped", line=row.line)
    headings = _distinct_headings(header, column, body, source)
    source.note("read", "columns", f"texts under {headings[column]!r}, divided by {separator!r}")
    yield from source.read_each(
        enumerate(body, 1), lambda numbered: _document(*numbered, headings, column, source)
    )


def _find_header(text: str, source: Source) -> tuple[str, TableRow, int]:
    """The separator, the first row that names a column of texts, and that column."""
    wanted = (source.column_name.strip().lower(),) if source.column_name else _TEXT_HEADINGS
    found = []
    for separator in "\t,;|" if source.suffix == ".tsv" else ",;\t|":
        with suppress(csv.Error):
            for row in islice(split_rows(text[:1_000_000], separator), _ROWS_ABOVE_HEADER):
                headings = [cell.strip().lower() for cell in row.cells]
                if name := next((name for name in wanted if name in headings), None):
                    found.append((separator, row, headings.index(name)))
                    break
    if not found:
        raise source.error(
            f"no column is headed {wanted[0]!r}. Name the column of texts with --columns NAME, "
            "or the columns of tokens and tags by number, such as 1,4, or give --from text.",
            1,
        )
    return min(found, key=lambda header: (-len(header[1].cells), header[1].line))


def _distinct_headings(
    header: TableRow, column: int, body: list[TableRow], source: Source
) -> tuple[str, ...]:
    """The headings, with a number on any that is repeated or that means something else to us."""
    headings: dict[str, None] = {}
    for index, cell in enumerate(header.cells):
        name = unguard(cell.strip())
        cells = (row.cells[index] for row in body if index < len(row.cells))
        is_reserved = index != column and (
            name in ("text", "relations", "events", "unannotated")
            or (
                name == _ENTITIES and not all(re.match(r"\Z|\[(?:\]|\{)", value) for value in cells)
            )
        )
        while is_reserved or name in headings:
            name, is_reserved = f"{name}~{index + 1}", False
            source.note("repair", "heading numbered", repr(name), header.line)
        headings[name] = None
    return tuple(headings)


def _document(
    number: int, row: TableRow, headings: tuple[str, ...], column: int, source: Source
) -> Document:
    if any(cell.strip() for cell in row.cells[len(headings) :]):
        raise source.error(
            f"this row has {len(row.cells)} cells under {len(headings)} headings. "
            "Put quotes round a cell that holds the separator.",
            row.line,
        )
    if len(row.cells) < len(headings):
        source.note("repair", "short row filled with empty cells", line=row.line)
    cells = _Cells(zip(headings, chain(row.cells, [""] * len(headings)), strict=False))
    cells.headings, cells.text_heading = headings, headings[column]
    if _ENTITIES in cells and cells.text_heading != _ENTITIES:  # so we wrote it
        cells.update({heading: unguard(cell) for heading, cell in cells.items()})
        try:
            cells[_ENTITIES] = orjson.loads(cells[_ENTITIES] or "[]")
        except orjson.JSONDecodeError as error:
            cause = f"the entities are not JSON: {error.msg}. Correct or empty the cell."
            raise source.error(cause, row.line) from None
    given_id = cells.get("id") if cells.text_heading != "id" else None
    document = Record(cells, source, row.line, number).document(cells.text_heading)
    if given_id is not None:
        cells["id"] = given_id
    return document


def dump_all(documents: Iterable[Document], remark: Remark, *, separator: str) -> Iterator[bytes]:
    """The first document settles the columns."""
    headings: list[str] = []
    text_heading = "text"
    for document in documents:
        extra = document.extra
        if not headings:
            given = ("id", "text", *extra)
            if isinstance(extra, _Cells):
                given, text_heading = extra.headings, extra.text_heading
            headings = list(dict.fromkeys([*given, _ENTITIES]))
            yield header_bytes(headings, separator, remark)
        for key in sorted(extra.keys() - {"id", *headings}):
            remark("loss", "key without a column not written", repr(key))
        entities = [entity_record(entity, document.text) for entity in document.entities]
        values = {"id": document.id, **extra, text_heading: document.text, _ENTITIES: entities}
        cells = [
            value if isinstance(value, str) else json_line(value, document).decode().rstrip()
            for value in (values.get(heading, "") for heading in headings)
        ]
        yield row_bytes(cells, separator, remark)
