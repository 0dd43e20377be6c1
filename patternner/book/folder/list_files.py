"""A book's word lists on disk. Each has a file in lists/, and the entries that quote the corpus
stand apart, in one file for all lists."""

import csv
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from patternner.book.verdicts.rules import guarded, table_text, unguarded
from patternner.book.word_lists import PRIVATE, list_text
from patternner.errors import InputError
from patternner.rules.scanner import did_you_mean
from patternner.text.pack import LISTS

KEY = "# Keep this line, which unlocks the copy as mined: "
_HEADER = ("list", "entry")

Lines = dict[int, str]
"""By their numbers in a file."""


def list_file(name: str) -> str:
    return f"{LISTS}/{name}.txt"


def with_private_lines(text: str, private: Collection[str]) -> str:
    """A list's text, from that of its file. What somebody typed at the file's end stays public."""
    if not private and PRIVATE not in text:
        return text
    return list_text([], [text.replace(PRIVATE, "").rstrip("\r\n")], private)


def split_lists(texts: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """The text of each list's own file, and that of NAME_LISTS, which may be empty."""
    public, rows = {}, list[list[str]]()
    for name, text in texts.items():
        shared, line, private = text.rpartition(f"{PRIVATE}\n")
        public[name] = shared + line if line else text
        rows += ([name, *map(guarded, row.split("\t"))] for row in private.splitlines() if line)
    return public, table_text(_HEADER, rows) if rows else ""


def private_lines(text: str, path: Path, names: Collection[str]) -> dict[str, Lines]:
    """The rows of NAME_LISTS, by list. A comment goes with the next row, or else the last."""
    lines, comments, name = defaultdict[str, Lines](dict), Lines(), ""
    for number, line in enumerate(text.splitlines(), 1):
        row = "\t".join(next(csv.reader([line], "excel-tab")) if '"' in line else [line]).strip()
        first, rest = [*row.lstrip("#@ ").split("\t" if "\t" in row else " ", 1), ""][:2]
        if not row or row.startswith(KEY) or (first.lower(), rest.lower()) == _HEADER:
            continue
        if row[0] == "#" and (first not in names or "\t" not in row):
            comments[number] = row
            continue
        if first not in names or not rest:
            cause = f"there is no word list named {first}.{did_you_mean(first, names)} "
            advice = "A row has a list, a tab and an entry."
            raise InputError(cause * (first not in names) + advice, path, number)
        name, entry = first, "\t".join(unguarded(cell.strip()) for cell in rest.split("\t"))
        lines[name] |= {**comments, number: "# " * (row[0] == "#") + entry}
        comments = {}
    if name:
        lines[name] |= comments
    return lines
