"""Verdicts from a spreadsheet that `rules export` wrote and a reviewer filled in."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from patternner.book.listing import ListedRule, find_rule, plain_id
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT
from patternner.errors import InputError, PatternnerError
from patternner.review.sheets import AS_EXPORTED, candidate_tables, storable
from patternner.review.verdicts import Decision, Review
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id, spell_rule

_SPELLINGS = {
    **dict.fromkeys((ACCEPT, "accepted", "yes", "keep"), ACCEPT),
    **dict.fromkeys((REJECT, "rejected", "no"), REJECT),
    **dict.fromkeys((PIN, "pinned"), PIN),
    "": "",
}


class SheetChanges(NamedTuple):
    """What importing a sheet would do."""

    decisions: list[Decision]
    """Those that change something. `Review.record` stores them."""
    ignored_weights: list[int]
    """The rows whose weight was changed but not pinned."""


class _SheetRow(NamedTuple):
    """A row's cells by column, with the verdict, weight and note that they give."""

    cells: Mapping[str, str]
    kind: str
    weight: float | None
    note: str | None
    """None if the sheet has no such column."""

    @classmethod
    def of(cls, cells: Mapping[str, str]) -> "_SheetRow":
        if (typed := normalize("NFKC", cells["verdict"]).lower().strip(" .!")) not in _SPELLINGS:
            raise PatternnerError(
                f"there is no verdict {cells['verdict']!r}. "
                f"Write {ACCEPT}, {REJECT}, {PIN} or nothing."
            )
        return cls(cells, _SPELLINGS[typed], _number(cells.get("weight", "")), cells.get("note"))

    @property
    def reweighed(self) -> bool:
        return "weight" in self.cells and self.weight != self.exported.weight

    @property
    def exported(self) -> "_SheetRow":
        """The row before the reviewer had it."""
        kind, weight, note = [*self.cells.get(AS_EXPORTED, "").split(" ", 2), "", ""][:3]
        return _SheetRow({}, _SPELLINGS.get(kind.lower(), ""), _number(weight), note)


def read_sheet(review: Review, path: Path, encoding: str | None = None) -> SheetChanges:
    """What a sheet would change. A cell that is as it was exported undoes no later verdict."""
    rules, ignored = review.rules, []
    decided: dict[str, tuple[int, Decision]] = {}
    for line, cells in _records(path, encoding, review.book.language):
        try:
            row = _SheetRow.of(cells)
            if row.kind != PIN and row.reweighed and row.exported.weight is not None:
                ignored.append(line)
            if not (decision := _decision(row, review, rules)):
                continue
            first, earlier = decided.setdefault(rule_id(decision.rule), (line, decision))
            if earlier != decision:
                raise PatternnerError(
                    f"row {first} has the same rule, decided otherwise. Drop one."
                )
        except PatternnerError as error:
            cause = error.cause if isinstance(error, InputError) else str(error)
            raise InputError(f"{cause} Nothing was imported.", path, line) from None
    return SheetChanges([decision for _, decision in decided.values()], ignored)


def refuse_losing_verdicts(folder: Path, path: Path) -> None:
    """Raise if the file is a sheet with work in it that the book in the folder does not have."""
    if not path.is_file():
        return
    review = Review(folder)
    try:
        unsaved = bool(read_sheet(review, path).decisions)
    except InputError as error:
        unsaved = error.line is not None  # a fault in a row, so it is such a sheet
    if unsaved:
        raise PatternnerError(
            f"{path} has verdicts that the book lacks. Import it or delete it first, "
            "or give --out another name."
        )


def _records(
    path: Path, encoding: str | None, language: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the header, by their numbers in a spreadsheet."""
    for table in candidate_tables(path, encoding, language):
        for top, row in enumerate(table, 1):
            header = [" ".join(cell.lower().replace("_", " ").split()) for cell in row]
            if "verdict" not in header or {"id", "rule"}.isdisjoint(header):
                continue
            if header.count("verdict") > 1:
                raise InputError("two columns are named verdict. Rename one.", path, top)
            for line, cells in enumerate(table[top:], top + 1):
                if any(cells[len(header) :]):
                    cause = "this row has more cells than the header. Save it from a spreadsheet."
                    raise InputError(cause, path, line)
                if cells != row:
                    yield line, dict(zip(header, [*cells, *[""] * len(header)], strict=False))
            return
    cause = "no row names the columns id and verdict. Start from `patternner rules export`."
    raise InputError(cause, path)


def _decision(row: _SheetRow, review: Review, rules: Mapping[str, Rule]) -> Decision | None:
    """What a row changes. A cell counts if the reviewer changed it, or if the book has nothing."""
    exported, rule = row.exported, rules.get(plain_id(row.cells.get("id", "")))
    text = row.cells.get("rule", "")
    if rule and text and _skeleton(text) != _skeleton(spell_rule(rule)):
        raise PatternnerError(
            f"the rule {rule_id(rule)} is {spell_rule(rule)}, not {text}. To change a rule, "
            "use `patternner rules edit`; to add one, leave its id empty."
        )
    if not (row.kind or row.note or exported.kind or exported.note):
        return None
    rule = rule or _from_text(row, review, rules)
    current = ListedRule.of(rule, review.verdicts)
    kind, decided, note = current.verdict, rule, current.note
    if not kind or row.kind != exported.kind or (row.kind == PIN and row.reweighed):
        kind = PIN if (kind, row.kind) == (PIN, ACCEPT) else row.kind
        decided = rule._replace(weight=_pinned_weight(row)) if row.kind == PIN else rule
    if row.note is not None and (not note or row.note not in (exported.note, storable(note))):
        note = row.note
    if (kind, decided.marker_weight, note) == (current.verdict, rule.marker_weight, current.note):
        return None
    # A list of weights is shown as one figure, which must not take its place.
    decided = rule if decided.marker_weight == rule.marker_weight else decided
    return Decision(kind or (NOTE if note else None), decided, note)


def _from_text(row: _SheetRow, review: Review, rules: Mapping[str, Rule]) -> Rule:
    """A rule whose id was mangled or left out, or that mining has dropped since the export."""
    if not (text := row.cells.get("rule")):
        return find_rule(row.cells.get("id") or "that this row should have", rules)
    level = _number(row.cells.get("level", "")) or 1
    if level not in range(1, 100):
        raise PatternnerError("the level must be a small whole number, usually 1.")
    layer = row.cells.get("layer")
    rule = review.parse(text, int(level), layer, runnable=row.kind != REJECT)
    return rules.get(rule_id(rule)) or rule._replace(weight=_pinned_weight(row))


def _pinned_weight(row: _SheetRow) -> float:
    if row.weight is None or not abs(row.weight) < 1000:
        # Where the comma is the decimal sign, a spreadsheet reads 2.104 as two thousand.
        raise PatternnerError(
            f"{row.cells.get('weight', '')!r} is no likely weight. Write one such as 1.5 or 1,5."
        )
    return row.weight


def _number(cell: str) -> float | None:
    try:
        return float(normalize("NFKC", cell).replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def _skeleton(text: str) -> str:
    """What is left of a rule's text after any encoding, and after a spreadsheet's curly quotes."""
    return re.sub(r"""[^!-~]|["'?]""", "", text)
