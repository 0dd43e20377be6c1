"""Rows of cells as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from patternner.formats.notes import Remark
from patternner.formats.source import Source

# What a spreadsheet would run, behind any quotes that an earlier pass put there. Not "-5".
_FORMULA = re.compile(r"(?![-+][\d.,]+\Z)'*[=+\-@\t\r]")


class TableRow(NamedTuple):
    """The cells of one row, and the line on which it starts."""

    line: int
    cells: list[str]


def split_rows(text: str, separator: str, **dialect: Any) -> Iterator[TableRow]:
    """The rows that are not blank. A `csv.Error` gets the row's line as its second argument."""
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, **dialect), 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield TableRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(str(error), line) from None


def all_rows(text: str, separator: str, header: TableRow, source: Source) -> list[TableRow]:
    """Every row of a table, read in the style of its header. Broken quoting is refused."""
    is_spaced = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    try:
        return list(split_rows(text, separator, strict=True, skipinitialspace=is_spaced))
    except csv.Error as error:
        if separator == "\t":  # only spreadsheets quote between tabs
            return list(split_rows(text, separator, quoting=csv.QUOTE_NONE))
        cause = f'a quote is out of place ({error.args[0]}). Inside a quoted cell, write it as "".'
        raise source.error(cause, error.args[1]) from None


def unguard(cell: str) -> str:
    """A cell without the quote that `row_bytes` put before it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def header_bytes(headings: list[str], separator: str, remark: Remark) -> bytes:
    # Without the mark, Excel reads UTF-8 as the system's own encoding.
    return "\ufeff".encode() + row_bytes(headings, separator, remark)


def row_bytes(cells: list[str], separator: str, remark: Remark) -> bytes:
    """One row as it is saved. A cell that a spreadsheet would run gets a quote before it."""
    guarded = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]
    if guarded != cells:
        remark("repair", "quote put before a cell that looks like a formula")
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(guarded)
    return line.getvalue().encode()
