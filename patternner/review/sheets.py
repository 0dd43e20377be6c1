"""Writing rules as a spreadsheet with a column for verdicts, and reading its cells back."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from zipfile import BadZipFile, is_zipfile

from patternner.book.cells import escape_formula, unescape_formula
from patternner.book.contents import Book
from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT
from patternner.errors import InputError, PatternnerError
from patternner.files.reading import read_text, reading
from patternner.review.concordances.survey import Survey
from patternner.rules.describe import describe
from patternner.rules.spell import spell_rule

AS_EXPORTED = "as exported"
"""The column that tells a cell that was changed from one that is only out of date."""
_WIDTHS = {"id": 14, "verdict": 10, "note": 24, "rule": 46, "weight": 9, "support": 9}
_WIDTHS |= {"confidence": 12, "reading": 70, "layer": 11, "level": 7, AS_EXPORTED: 16}
_CORPUS_WIDTHS = {"matches": 10, "precision": 10, "examples": 80, "counter-examples": 100}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

Cell = str | float | None
Table = list[list[str]]


def as_csv(book: Book, entries: Sequence[ListedRule], survey: Survey | None) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
        for row in _rows(book, entries, survey)
    )
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a code page


def as_xlsx(book: Book, entries: Sequence[ListedRule], survey: Survey | None) -> bytes:
    openpyxl = _openpyxl()
    workbook = openpyxl.Workbook()
    sheet, wrapped = workbook.active, openpyxl.styles.Alignment(wrap_text=True, vertical="top")
    sheet.title, sheet.freeze_panes = "rules", "E2"
    for number, row in enumerate(_rows(book, entries, survey), 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, None if value == "" else value)
            cell.alignment = wrapped
            if isinstance(value, str):  # never a formula, even once it has been edited
                cell.data_type, cell.number_format = "s", "@"
    for cell in sheet[1]:
        cell.font = openpyxl.styles.Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = (_WIDTHS | _CORPUS_WIDTHS)[cell.value]
    choices = openpyxl.worksheet.datavalidation.DataValidation(
        "list", f'"{ACCEPT},{REJECT},{PIN}"', allow_blank=True
    )
    choices.add(f"B2:B{len(entries) + 2}")
    sheet.add_data_validation(choices)
    sheet.auto_filter.ref = sheet.dimensions
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def candidate_tables(path: Path, encoding: str | None, language: str) -> Iterator[Table]:
    """The cells of each sheet of a workbook, or of a text file under each usual separator."""
    if is_zipfile(path):
        yield from _sheets(path)
        return
    text = read_text(path, encoding, language)
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            yield [[unescape_formula(cell).strip() for cell in row] for row in rows]
        except csv.Error as error:
            raise InputError(f"{error}. Save it again as CSV.", path, rows.line_num) from None


def storable(text: str) -> str:
    """Text without the characters that a workbook cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)


def _sheets(path: Path) -> list[Table]:
    with reading(path):
        try:
            workbook = _openpyxl().load_workbook(io.BytesIO(path.read_bytes()))
        except (BadZipFile, KeyError, OSError, SyntaxError, ValueError):
            raise PatternnerError("this is no xlsx workbook. Save it as xlsx or CSV.") from None
    return [
        [["" if cell is None else str(cell).strip() for cell in row] for row in sheet.values]
        for sheet in workbook.worksheets
    ]


def _rows(book: Book, entries: Sequence[ListedRule], survey: Survey | None) -> Iterator[list[Cell]]:
    *columns, last = _WIDTHS
    yield [*columns, *(_CORPUS_WIDTHS if survey else ()), last]
    for number, (key, rule, verdict, note, *_) in enumerate(entries):
        # A spreadsheet would read the bare id 1234e56789 as a number.
        row: list[Cell] = [f"r{key}", verdict, note, spell_rule(rule), rule.marker_weight]
        row += [rule.support, rule.confidence, describe(rule, book.lists), rule.layer, rule.level]
        if survey:
            usage = survey.usages[number]
            row += [
                None if rule.is_joint else usage.matches,
                usage.precision and round(usage.precision, 3),
            ]
            row += [
                "\n".join(map(str, texts)) for texts in (usage.examples, usage.counter_examples)
            ]
        row.append(f"{verdict or 'none'} {rule.marker_weight} {note}".strip())
        yield [storable(cell) if isinstance(cell, str) else cell for cell in row]


def _openpyxl() -> ModuleType:
    try:
        import openpyxl
    except ImportError:
        raise PatternnerError(
            "xlsx needs one more library: pip install 'patternner[xlsx]'. Or use CSV."
        ) from None
    return openpyxl
