"""Cells of the tables that reviewers open in a spreadsheet, where text must stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# What a spreadsheet would take for a formula, behind any apostrophes that are the cell's own.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def tsv_text(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    file = io.StringIO()
    csv.writer(file, "excel-tab", lineterminator="\n").writerows([header, *rows])
    return file.getvalue()
