"""What a reviewer decided about rules. A verdict holds its rule, so it outlives the rule's line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patternner.book.verdicts.common import NOTE
from patternner.errors import InputError
from patternner.files.reading import read_text
from patternner.rules.parse import parse_rules, parse_section
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id, spell_rule, spell_weight

ACCEPT, REJECT, PIN = "accept", "reject", "pin"
KINDS = (ACCEPT, REJECT, PIN, NOTE)
VERDICTS, NAME_VERDICTS = "verdicts.tsv", "names.verdicts.tsv"
_HEADER = ("id", "verdict", "level", "rule", "weight", "note", "over")
# A spreadsheet would take such a cell for a formula.
_GUARDED = re.compile(r"'*[=+\-@\t\r]")


class Verdict(NamedTuple):
    kind: str
    """`accept`: never pruned. `pin`: its weight is fixed too. `note`: no decision."""
    rule: Rule
    note: str = ""
    private: bool = False
    """Whether the rule quotes the corpus."""
    over: str = ""
    """The hand edit of the rule's line that this verdict came after, and so overrules."""

    @property
    def decision(self) -> tuple[str, object]:
        """What was decided. Mining may weigh any but a pinned rule anew."""
        return self.kind, self.kind == PIN and self.rule.weight

    @property
    def state(self) -> str:
        return self.kind if self.kind == REJECT else f"{self.kind} {spell_weight(self.rule)}"


Verdicts = Mapping[str, Verdict]
"""By rule id."""


def in_force(
    lines: Iterable[Rule], verdicts: Verdicts, ids: Iterable[str] | None = None
) -> list[Rule]:
    """A book's lines as the verdicts leave them. `ids` are the lines', if they are known."""
    lines = list(lines)
    if not verdicts:
        return lines
    rules, unseen = [], dict(verdicts)
    for rule, name in zip(lines, ids or map(rule_id, lines), strict=True):
        verdict, first = verdicts.get(name), unseen.pop(name, None)
        if verdict is None or verdict.kind in (ACCEPT, NOTE):
            rules.append(rule)
        elif verdict.kind == PIN and first:
            rules.append(rule._replace(weight=verdict.rule.weight))
    return rules + [verdict.rule for verdict in unseen.values() if verdict.kind in (ACCEPT, PIN)]


def read_verdicts(folder: Path, language: str) -> dict[str, Verdict]:
    verdicts = (
        _verdict(cells, path, line)
        for path in (folder / VERDICTS, folder / NAME_VERDICTS)
        for line, cells in read_rows(path, _HEADER, language)
    )
    return {rule_id(verdict.rule): verdict for verdict in verdicts}


def verdict_files(verdicts: Verdicts) -> dict[str, str]:
    """The text of both files, by name."""
    rows = {VERDICTS: list[Sequence[str]](), NAME_VERDICTS: []}
    for key, (kind, rule, note, private, over) in verdicts.items():
        text, note = guarded(spell_rule(rule)), guarded(note.replace("\r", ""))
        level = str(rule.section).removeprefix("level ")
        row = key, kind, level, text, spell_weight(rule), note, over
        rows[NAME_VERDICTS if private else VERDICTS].append(row)
    return {name: table_text(_HEADER, each) for name, each in rows.items()}


def read_rows(path: Path, header: Sequence[str], language: str) -> Iterator[tuple[int, list[str]]]:
    """Those of a file of verdicts, if it is there: each with its line, and a cell for a column."""
    text = read_text(path, None, language) if path.exists() else ""
    rows = csv.reader(io.StringIO(text, newline=""), "excel-tab")
    try:
        for row in rows:
            cells = [*(unguarded(cell).strip() for cell in row), *[""] * len(header)][: len(header)]
            if any(cells) and cells[:2] != list(header[:2]):
                yield rows.line_num, cells
    except csv.Error as error:
        raise InputError(f"{error}.", path, rows.line_num) from None


def table_text(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    csv.writer(file := io.StringIO(), "excel-tab", lineterminator="\n").writerows([header, *rows])
    return file.getvalue()


def guarded(cell: str) -> str:
    return f"'{cell}" if _GUARDED.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


def _verdict(cells: list[str], path: Path, line: int) -> Verdict:
    _, kind, level, text, weight, note, over = cells
    if kind.lower() not in KINDS or not (section := parse_section(level)):
        cause = f"expected, between tabs: an id, one of {', '.join(KINDS)}, a level and a rule."
        raise InputError(cause, path, line)
    sign = "+" if weight[:1].isdigit() else ""  # a spreadsheet drops it
    try:
        rule = next(parse_rules(f"{text} {sign}{weight}", str(path), section), None)
    except InputError as error:
        raise InputError(error.cause, path, line) from None
    if rule is None or rule.weight is None:
        raise InputError("this verdict lacks its rule or its weight.", path, line)
    rule = rule._replace(line=line)
    return Verdict(kind.lower(), rule, note, path.name == NAME_VERDICTS, over)
