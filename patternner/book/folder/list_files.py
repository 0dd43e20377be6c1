"""A book's word lists on disk, read with their verdicts in force.

Each list has a file in lists/. The entries that quote the corpus stand apart, in one table for all
the lists, so that a book can be shared without them.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.cells import escape_formula, tsv_text, unescape_formula
from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.mined_copies import KEY_LINE
from patternner.book.verdicts.common import apply_hand_edits
from patternner.book.verdicts.entries import (
    ADD,
    ENTRY_VERDICTS,
    EntryKey,
    EntryVerdict,
    EntryVerdicts,
    lists_in_force,
)
from patternner.book.verdicts.entry_checker import EntryChecker
from patternner.book.verdicts.list_edits import EditedLines, NumberedLines, list_edits
from patternner.book.word_lists import NAME_LISTS, PRIVATE, list_text
from patternner.errors import InputError
from patternner.rules.scanner import did_you_mean
from patternner.text.pack import LISTS
from patternner.text.wordlists import pack_lists, read_lists

_HEADER = ("list", "entry")
_PLAIN_ENTRY = r"\w[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029\"]*+(?<!\s)\n"
_PLAIN_ROWS = re.compile(rf"^(\w+)\t{_PLAIN_ENTRY}(?:\1\t{_PLAIN_ENTRY})*+", re.MULTILINE)
"""Rows of one list with nothing to unquote, unescape or strip."""


class ReviewedLists(NamedTuple):
    texts: dict[str, str]
    """As the verdicts leave them."""
    verdicts: EntryVerdicts
    """All that stand, hand edits included."""
    edits: EntryVerdicts


def list_file(name: str) -> str:
    return f"{LISTS}/{name}.txt"


def split_lists(texts: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """The text of each list's public file, and that of NAME_LISTS, which may be empty."""
    public, rows = dict(texts), list[list[str]]()
    for name, text in texts.items():
        shared, line, private = text.rpartition(f"{PRIVATE}\n")
        if line:
            public[name] = shared + line
            rows += ([name, *map(escape_formula, row.split("\t"))] for row in private.splitlines())
    return public, tsv_text(_HEADER, rows) if rows else ""


def read_reviewed_lists(folder: BookFolder) -> ReviewedLists:
    """The lists as mined, with the stored verdicts and the hand edits applied to them."""
    texts, edited_files = _read_as_mined(folder)
    checker = EntryChecker(texts, folder.language, folder.pack, folder.manifest.settings)
    edits: dict[EntryKey, EntryVerdict] = {}
    for name, files in edited_files.items():
        edits |= list_edits(name, files, checker)
    verdicts = apply_hand_edits(ENTRY_VERDICTS.read(folder.path, folder.language), edits)
    for key, edit in edits.items():
        if edit.kind == verdicts[key].kind == ADD:  # an entry stays in the file where it was typed
            verdicts[key] = verdicts[key]._replace(private=edit.private)
    return ReviewedLists(lists_in_force(texts, verdicts), verdicts, edits)


def read_mined_lists(folder: BookFolder) -> dict[str, str]:
    """The lists before any verdict or hand edit."""
    return _read_as_mined(folder)[0]


def _read_as_mined(folder: BookFolder) -> tuple[dict[str, str], dict[str, list[EditedLines]]]:
    """Each list's text before any hand edit, and the edits. A file whose copy as mined is lost is
    taken as it stands."""
    public = pack_lists(folder.language) if folder.manifest.shipped else {}
    public |= read_lists(folder.path / LISTS, folder.language)
    edited_files = defaultdict[str, list[EditedLines]](list)

    def record_edit(name: str, file: str, before: list[str], after: NumberedLines) -> list[str]:
        if file not in folder.manifest.files:  # its loss of lines was accepted, as no verdict
            left = set(after.values())
            before = [line for line in before if line in left or line.startswith("#")]
        edited_files[name].append(EditedLines(folder.path / file, before, after))
        return before

    for name, text in public.items():
        if (file := list_file(name)) in folder.changed and (mined := folder.as_mined(file, text)):
            lines = record_edit(
                name, file, mined.splitlines(), dict(enumerate(text.splitlines(), 1))
            )
            public[name] = "\n".join([*lines, ""])

    path = folder.path / NAME_LISTS
    table = folder.read_text(NAME_LISTS) if folder.has(NAME_LISTS) else ""
    if NAME_LISTS not in folder.changed:
        texts = _private_texts(table, path, public)
        return {name: _join_sides(public[name], texts[name]) for name in public}, edited_files
    rows = _parse_private_lines(table, path, public)
    private = {name: list(rows[name].values()) for name in public}
    if (mined := folder.as_mined(NAME_LISTS, table)) is not None:
        named = {row.partition("\t")[0] for row in mined.splitlines() if "\t" in row}
        mined_rows = _parse_private_lines(mined, path, {*public, *named})
        for name in public:
            if (lines := list(mined_rows[name].values())) != private[name]:
                private[name] = record_edit(name, NAME_LISTS, lines, rows[name])
    texts = {name: _entry_text(lines) for name, lines in private.items()}
    return {name: _join_sides(public[name], texts[name]) for name in public}, edited_files


def _entry_text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines if not line.startswith("#"))


def _join_sides(public: str, private: str) -> str:
    """A list's whole text. What somebody typed at the end of its public file stays public."""
    if public.endswith(f"\n{PRIVATE}\n") and public.count(PRIVATE) == 1:
        return public + private
    if not private and PRIVATE not in public:
        return public
    return list_text([], [public.replace(PRIVATE, "").rstrip("\r\n")], []) + private


def _private_texts(table: str, path: Path, names: Collection[str]) -> dict[str, str]:
    """Each list's lines in a NAME_LISTS that is as mining wrote it. It may have a hundred thousand
    rows, so a run of plain ones for one list is taken in one piece."""
    pieces, done = defaultdict[str, list[str]](list), 0

    def parse(rows: str) -> None:
        for name, lines in _parse_private_lines(rows, path, names).items():
            pieces[name].append(_entry_text(lines.values()))

    for run in _PLAIN_ROWS.finditer(table):
        if run[1] in names and run[1] != _HEADER[0]:
            parse(table[done : run.start()])
            pieces[run[1]].append(f"\n{run[0]}".replace(f"\n{run[1]}\t", "\n")[1:])
            done = run.end()
    parse(table[done:])
    return {name: "".join(pieces[name]) for name in names}


def _parse_private_lines(text: str, path: Path, names: Collection[str]) -> dict[str, NumberedLines]:
    """The rows of NAME_LISTS as the lines of each list. A comment goes to the list of the next
    row, or else of the last."""
    lines, comments, name = defaultdict[str, NumberedLines](dict), NumberedLines(), ""
    for number, line in enumerate(text.splitlines(), 1):
        row = "\t".join(next(csv.reader([line], "excel-tab")) if '"' in line else [line]).strip()
        first, _, rest = row.lstrip("#@ ").partition("\t" if "\t" in row else " ")
        if not row or row.startswith(KEY_LINE) or (first.lower(), rest.lower()) == _HEADER:
            continue
        is_comment = row.startswith("#")
        if is_comment and (first not in names or "\t" not in row):
            comments[number] = row
            continue
        advice = "A row has a list, a tab and an entry."
        if first not in names:
            cause = f"there is no word list named {first}.{did_you_mean(first, names)}"
            raise InputError(f"{cause} {advice}", path, number)
        if not rest:
            raise InputError(advice, path, number)
        name, entry = first, "\t".join(unescape_formula(cell.strip()) for cell in rest.split("\t"))
        lines[name] |= {**comments, number: f"# {entry}" if is_comment else entry}
        comments = {}
    if name:
        lines[name] |= comments
    return lines
