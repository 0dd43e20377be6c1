"""Verdicts on rules. A verdict holds its rule, so it outlives the rule's line in the book."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.cells import escape_formula
from patternner.book.folder.manifest import RULE_VERDICT_FILE
from patternner.book.verdicts.common import NOTE, VerdictFiles
from patternner.errors import InputError
from patternner.rules.parse import parse_rules, parse_section
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id, spell_rule, spell_weight

ACCEPT, REJECT, PIN = "accept", "reject", "pin"
KINDS = (ACCEPT, REJECT, PIN, NOTE)
_REJECTED_PIN = f"{REJECT} {PIN}"


class Verdict(NamedTuple):
    """What a reviewer decided about a rule."""

    kind: str
    """`accept`: never pruned. `pin`: its weight is fixed too. `reject`: off. `note`: undecided."""
    rule: Rule
    note: str = ""
    private: bool = False
    """Whether the rule quotes the corpus."""
    over: str = ""
    """The `state` of the hand edit that this verdict came after, and so overrules."""
    was_pinned: bool = False
    """Whether a rejected rule had a pinned weight, which accepting it brings back."""

    @property
    def fixes_weight(self) -> bool:
        return self.kind == PIN or self.was_pinned

    @property
    def keeps_rule(self) -> bool:
        return self.kind in (ACCEPT, PIN)

    @property
    def decision(self) -> tuple[str, object]:
        """What was decided. Mining may weigh any but a pinned rule anew."""
        return self.kind, self.rule.weight if self.kind == PIN else None

    @property
    def state(self) -> str:
        """Text that changes when the rule's line is edited again."""
        return self.kind if self.kind == REJECT else f"{self.kind} {spell_weight(self.rule)}"


Verdicts = Mapping[str, Verdict]
"""By rule id."""


def rules_in_force(
    lines: Iterable[Rule], verdicts: Verdicts, ids: Iterable[str] | None = None
) -> list[Rule]:
    """A book's lines as the verdicts leave them. `ids` are the lines', if they are known."""
    lines = list(lines)
    if not verdicts:
        return lines
    rules, without_line = [], dict(verdicts)
    for rule, key in zip(lines, ids or map(rule_id, lines), strict=True):
        verdict = verdicts.get(key)
        is_first_line = without_line.pop(key, None) is not None
        if verdict is None or verdict.kind in (ACCEPT, NOTE):
            rules.append(rule)
        elif verdict.kind == PIN and is_first_line:
            rules.append(rule._replace(weight=verdict.rule.weight))
    return rules + [verdict.rule for verdict in without_line.values() if verdict.keeps_rule]


def _parse_row(cells: list[str], path: Path, line: int) -> tuple[str, Verdict]:
    _, kind, level, text, weight, note, over = cells
    was_pinned = kind.lower() == _REJECTED_PIN
    kind = REJECT if was_pinned else kind.lower()
    if kind not in KINDS or not (section := parse_section(level)):
        cause = f"expected, between tabs: an id, one of {', '.join(KINDS)}, a level and a rule."
        raise InputError(cause, path, line)
    sign = "+" if weight[:1].isdigit() else ""  # a spreadsheet drops it
    try:
        rule = next(parse_rules(f"{text} {sign}{weight}", str(path), section), None)
    except InputError as error:
        raise InputError(error.cause, path, line) from None
    if rule is None or rule.weight is None:
        raise InputError("this verdict lacks its rule or its weight.", path, line)
    return rule_id(rule), Verdict(kind, rule._replace(line=line), note, False, over, was_pinned)


def _format_row(key: str, verdict: Verdict) -> Iterable[str]:
    kind, rule, note, _, over, was_pinned = verdict
    text, note = escape_formula(spell_rule(rule)), escape_formula(note.replace("\r", ""))
    level = str(rule.section).removeprefix("level ")
    return key, _REJECTED_PIN if was_pinned else kind, level, text, spell_weight(rule), note, over


RULE_VERDICTS = VerdictFiles(
    RULE_VERDICT_FILE,
    f"names.{RULE_VERDICT_FILE}",
    ("id", "verdict", "level", "rule", "weight", "note", "over"),
    _parse_row,
    _format_row,
)
