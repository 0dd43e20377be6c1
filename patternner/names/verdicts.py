"""Verdicts on names and on single mentions, and the table in which a book stores them."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from patternner.book.cells import escape_formula, tsv_text, unescape_formula
from patternner.errors import InputError
from patternner.formats.anchors import Anchor
from patternner.formats.tables.cells import split_rows
from patternner.names.spelling import spell_name

ACCEPT, RETYPE, REFUSE = KINDS = "accept", "retype", "refuse"
_PLACE = re.compile(r"(.*):(\d{1,12})", re.DOTALL)


class NameVerdict(NamedTuple):
    """What a reviewer decided about a name everywhere, or about one mention of it."""

    name: str
    kind: str
    """`accept` tags the name wherever it stands, `retype` changes its type where the book finds
    it, and `refuse` keeps it from being tagged."""
    type: str = ""
    note: str = ""
    mention: str = ""
    """For one mention, its document's id, a colon and its offset, as they were at the time."""
    before: str = ""
    after: str = ""
    """The words on each side of that mention, by which it is found again."""

    @property
    def key(self) -> tuple[str, ...]:
        """What it is about. A book has one verdict for each."""
        return self.name, self.mention, self.before, self.after

    @property
    def document(self) -> str:
        return self.mention.rpartition(":")[0]

    @property
    def anchor(self) -> Anchor:
        return Anchor.of(int(self.mention.rpartition(":")[2]), self.before, self.after)


_HEADER = ("name", "verdict", *NameVerdict._fields[2:])


def verdicts_text(verdicts: Iterable[NameVerdict]) -> str:
    return tsv_text(_HEADER, (map(escape_formula, verdict) for verdict in verdicts))


def parse_verdicts(text: str, path: Path | str, language: str) -> list[NameVerdict]:
    """Of two rows about the same thing, the later holds."""
    verdicts, headings = {}, list(_HEADER)
    separator = re.match(r'(?i)"?name"?([;,])', text)  # as a spreadsheet may have saved it
    try:
        for line, row in split_rows(text, separator[1] if separator else "\t"):
            cells = [unescape_formula(cell).strip() for cell in row]
            if {"name", "verdict"} <= set(map(str.lower, cells)):
                headings = list(map(str.lower, cells))
                continue
            by_heading = dict(zip(headings, cells, strict=False))
            name, kind, *rest = (by_heading.get(heading, "") for heading in _HEADER)
            verdict = NameVerdict(spell_name(name, language), kind.lower(), *rest)
            verdict = verdict._replace(type="") if verdict.kind == REFUSE else verdict
            if cause := _fault(verdict):
                raise InputError(cause, path, line)
            verdicts[verdict.key] = verdict
    except csv.Error as error:
        raise InputError(f"{error.args[0]}.", path, error.args[1]) from None
    return list(verdicts.values())


def _fault(verdict: NameVerdict) -> str | None:
    if not verdict.name or verdict.kind not in KINDS:
        return "expected, between tabs: a name; accept, retype or refuse; and a type."
    if verdict.kind != REFUSE and not verdict.type:
        return f"to {verdict.kind} a name, give its type after another tab."
    if (verdict.mention or verdict.before or verdict.after) and not _PLACE.fullmatch(
        verdict.mention
    ):
        return "a mention is a document's id, a colon and an offset, as `names show` prints it."
    return None
