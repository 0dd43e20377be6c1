"""Seeds: names with their types, from a seeds file, a word list or a register.

A seeds file has a name, a tab and a type on each line. Further cells are ignored, so the sheet
that `suggest` writes is one too.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from patternner.book.cells import escape_formula, tsv_text, unescape_formula
from patternner.errors import InputError
from patternner.files.reading import open_bytes, plain_name, reading
from patternner.formats.notes import Report
from patternner.formats.register import is_register, read_register
from patternner.formats.source import ReadOptions, Source
from patternner.formats.tables.cells import TableRow, all_rows, split_rows

NOT_AN_ENTITY = "-"
Seeds: TypeAlias = Mapping[str, str] | Path | str
"""The type of each name, or the path of a file of them."""

_Answer: TypeAlias = tuple[int, str, str]
"""A line's number, its name and its type."""

_DASHES = frozenset("-‐‑–—−")
_NAME = re.compile(r"#? ?(names?|seeds?|entity|term|nom|nome|nombre|naam|名称)", re.IGNORECASE)
_TYPE = re.compile(
    r"types?|typ|label|tag|kind|class|[ck]at[eé]gor(y|ie|[ií]a)|tipo|soort|类型", re.IGNORECASE
)


def seeds_of(seeds: Seeds | None, language: str | None) -> dict[str, str]:
    return read_seeds(seeds, language) if isinstance(seeds, Path | str) else dict(seeds or {})


def renamed_seeds(seeds: Mapping[str, str], renames: Mapping[str, str]) -> dict[str, str]:
    """The names of a type that is dropped are no entities."""
    return {name: renames.get(type, type) or NOT_AN_ENTITY for name, type in seeds.items()}


def read_seeds(
    path: Path | str,
    language: str | None = None,
    *,
    encoding: str | None = None,
    report: Report | None = None,
) -> dict[str, str]:
    """The type of each name in a file. Of two lines about a name, the later holds. In a word list
    or a register without types, all the names have the file's name for their type."""
    path = Path(path)
    stem = plain_name(path).stem
    if is_register(path, language):
        register = read_register(path, encoding=encoding, language=language, report=report)
        return {
            n: entry.type or stem for entry in register for n in (*entry.names, *entry.surnames)
        }
    with reading(path), open_bytes(path) as stream:
        options = ReadOptions(encoding=encoding, language=language, report=report)
        source = Source(path, stem, stream, options)
        if source.head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise source.error("this is a workbook or an archive. Save the seeds as CSV or TSV.")
        text = source.text()
        if separator := _separator(text, source):
            return _typed_names(all_rows(text, separator, TableRow(0, []), source), source)
        names = [name for line in text.splitlines() if (name := _clean(line)) and name[0] != "#"]
        if names:
            source.note("doubt", f"no line has a tab and a type, so all are of the type {stem!r}")
        return dict.fromkeys(names, stem)


def seeds_bytes(seeds: Mapping[str, str]) -> bytes:
    """A seeds file."""
    return sheet_text(seeds.items()).encode()


def sheet_text(rows: Iterable[Sequence[str]], more_headings: Sequence[str] = ()) -> str:
    """Rows that start with a name and a type. Only a sheet with further cells has a header."""
    cells = (
        [cell if cell == NOT_AN_ENTITY else escape_formula(cell) for cell in row] for row in rows
    )
    text = tsv_text(("name", "type", *more_headings), cells)
    return text if more_headings else text.partition("\n")[2]


def _separator(text: str, source: Source) -> str | None:
    """None for a plain list. A name may hold a comma, so one separates only under a header, in a
    file called .csv, or before a few types that recur."""
    if "\t" in text:
        return "\t"
    for separator in ";,|":
        try:
            rows = [cells for _, cells in split_rows(text, separator) if cells[0][:1] != "#"]
        except csv.Error as error:
            raise InputError(f"{error.args[0]}.", source.path, error.args[1]) from None
        types = [cells[1].strip() for cells in rows if len(cells) > 1]
        is_regular = len(types) >= max(len(rows) - 1, 1)
        is_table = source.suffix == ".csv" or separator != "," or 2 * len(set(types)) <= len(types)
        if any(map(_header, rows)) or (is_regular and is_table):
            return separator
    return None


def _header(cells: list[str]) -> tuple[int, int] | None:
    """If a row is a header, the columns of the name and of the type."""
    name, type = (
        next((n for n, cell in enumerate(cells) if heading.fullmatch(_clean(cell))), None)
        for heading in (_NAME, _TYPE)
    )
    return None if name is None or type is None else (name, type)


def _typed_names(rows: list[TableRow], source: Source) -> dict[str, str]:
    seeds: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, name, type in _without_other_header(list(_answers(rows, source)), source):
        usual = spellings.setdefault(type.casefold(), type)
        if usual != type:
            source.note("repair", "type read in its first spelling", f"{type!r} as {usual!r}", line)
        seeds.pop(name, None)
        seeds[name] = NOT_AN_ENTITY if type in _DASHES else usual
    return seeds


def _without_other_header(answers: list[_Answer], source: Source) -> list[_Answer]:
    """Headings may be in any language, so a first row is suspect if no other has its type."""
    others = {type for _, _, type in answers[1:]} - _DASHES
    if not others:
        return answers
    line, name, type = answers[0]
    if type in _DASHES or type.casefold() in map(str.casefold, others):
        return answers
    if _NAME.fullmatch(name):
        source.note("repair", "row read as a header", f"{name!r}, {type!r}", line)
        return answers[1:]
    if _TYPE.fullmatch(type) or (type.istitle() and not any(map(str.istitle, others))):
        detail = f"{name!r}, {type!r}. A header should say name and type"
        source.note("doubt", "row read as a seed, though it looks like a header", detail, line)
    return answers


def _answers(rows: list[TableRow], source: Source) -> Iterator[_Answer]:
    """Each line with its name and type. A header may come anywhere, since sheets get appended."""
    columns, has_begun = None, False
    for line, row in rows:
        cells = list(map(_clean, row))
        if header := _header(cells):
            columns = header
            continue
        filled = list(filter(None, cells))
        if not filled or cells[0].startswith("# ") or (cells[0][:1] == "#" and len(filled) == 1):
            continue
        if len(filled) == 1 and len(cells) == 1 and has_begun and not columns:
            cause = "expected a name, a tab and a type. The type - means that it is not an entity."
            raise source.error(cause, line)
        if not columns and len(filled) == 2:
            cells = filled  # tabs that only line up the types
        name, type = (cells[n] if n < len(cells) else "" for n in columns or (0, 1))
        if name and type:
            has_begun = True
            yield line, name, type
        else:
            source.note("loss", "row without a name and a type not read", line=line)


def _clean(cell: str) -> str:
    return " ".join(unescape_formula(cell.replace("\ufeff", "").strip()).split())
