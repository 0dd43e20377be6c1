"""Hand edits of a rule file, read as verdicts by comparing the file with its text as mined.

A deleted line is rejected, an added line or a changed weight is pinned, and a comment is a note.
"""

import re
from collections.abc import Iterable, Sequence

from patternner.book.verdicts.common import NOTE, join_notes
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict, Verdicts
from patternner.errors import InputError
from patternner.formats.source import split_lines
from patternner.rules.parse import parse_rules
from patternner.rules.patterns import LITERALS
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id

_COUNTS = re.compile(r"^#\s*support \d+, confidence [\d.]+")


def rule_edits(
    mined: str, edited: str, rules: Sequence[Rule], name: str, *, private: bool
) -> dict[str, Verdict]:
    """The verdicts in the `edited` text of the file `name`, which parses to `rules`. A comment
    goes to the rule on its line, or else to the next, or else to the last."""
    new_lines = _new_lines(edited, mined)
    original = {rule_id(rule): rule for rule in parse_rules(mined, name)}
    # Each rule counts as rejected until its line is found.
    verdicts = {key: Verdict(REJECT, rule, "", private) for key, rule in original.items()}
    for number, line in enumerate(new_lines):
        if (key := _commented_out(line)) in original:
            verdicts[key] = verdicts[key]._replace(note=_comment(line.lstrip("# \t")))
            new_lines[number] = ""
    start, seen = 0, dict[str, Rule]()
    for rule in rules:
        end = len(new_lines) if rule is rules[-1] else rule.line
        note = " ".join(filter(None, map(_comment, new_lines[start:end])))
        key, start = rule_id(rule), rule.line
        twin = seen.get(key)
        if twin and isinstance(twin.weight, float) and isinstance(rule.weight, float):
            rule = rule._replace(weight=round(twin.weight + rule.weight, 6))  # both lines count
        seen[key] = rule
        is_changed = key not in original or original[key].weight != rule.weight
        verdicts[key] = Verdict(PIN if is_changed else NOTE, rule, note, private)
    return {key: edit for key, edit in verdicts.items() if edit.kind != NOTE or edit.note}


def merge_edits(edits_by_file: Iterable[Verdicts]) -> dict[str, Verdict]:
    """The edits of several files. A line that moved to another file was not rejected."""
    verdicts: dict[str, Verdict] = {}
    for edits in edits_by_file:
        for key, edit in edits.items():
            first = verdicts.setdefault(key, edit)
            if {edit.kind, first.kind} == {REJECT, PIN}:
                gone, moved = (edit, first) if edit.kind == REJECT else (first, edit)
                kind = ACCEPT if gone.rule.weight == moved.rule.weight else PIN
                verdicts[key] = moved._replace(kind=kind, private=gone.private or moved.private)
            elif first is not edit:
                decisive = first if edit.kind == NOTE else edit
                verdicts[key] = decisive._replace(note=join_notes(first.note, edit.note))
    return verdicts


def has_stray_comment(mined: str, edited: str) -> bool:
    """Whether a comment was written in a file that has no rule left to carry it as a note."""
    known = set(map(rule_id, parse_rules(mined, "")))
    lines = [line for line in _new_lines(edited, mined) if _commented_out(line) not in known]
    return any(map(_comment, lines)) and not any(parse_rules(edited, ""))


def _new_lines(edited: str, mined: str) -> list[str]:
    """The edited text's lines, left blank where mining wrote them. A gloss is still mining's if
    an editor has indented it, or commented it out along with its rule."""
    written = set(split_lines(mined))
    glosses = {line.strip("# \t") for line in written if line.startswith("#")}
    return [
        "" if line in written or line.strip("# \t") in glosses else line
        for line in split_lines(edited)
    ]


def _commented_out(line: str) -> str:
    """The id of the rule that a comment line spells, if it spells one."""
    if not line.lstrip().startswith("#"):
        return ""
    try:
        rules = parse_rules(line.lstrip("# \t"), "")
        return next((rule_id(rule) for rule in rules if rule.weight is not None), "")
    except InputError:
        return ""


def _comment(line: str) -> str:
    """A line's comment, without the counts that mining writes there."""
    comment = next((found[0] for found in LITERALS.finditer(line) if found[0][0] == "#"), "")
    return _COUNTS.sub("", comment).strip(" #,;")
