"""What `patternner rules diff` prints."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from patternner.book.contents import CUES
from patternner.book.listing import section_note
from patternner.cli.console import print_lines
from patternner.document import Document
from patternner.explain.json import finding_record
from patternner.review.concordances.quotations import quote_findings
from patternner.review.diff import BookDiff, FindingChange, ListChange, RuleChange, diff_books
from patternner.rulebook import RuleBook
from patternner.rules.layers import ENTITIES
from patternner.rules.spell import spell_rule

Change = TypeVar("Change", RuleChange, ListChange, FindingChange)


def print_diff(
    old: RuleBook, new: RuleBook, documents: Sequence[Document], limit: int, *, as_json: bool
) -> None:
    diff = diff_books(old, new, documents)
    if as_json:
        print(json.dumps(_record(diff)))
        return

    def print_changes(
        title: str, kind: str, changes: Sequence[Change], line: Callable[[Change], str]
    ) -> None:
        chosen = [change for change in changes if change.kind == kind]
        lines: list[str] = [f"{title} {kind}: {len(chosen):,}{_right_ones(chosen)}"]
        lines += [f"  {line(change)}" for change in chosen[:limit]]
        if len(chosen) > limit:
            lines.append(f"  and {len(chosen) - limit:,} more; see --limit")
        print_lines([*lines, ""])

    has_cues = any(rule.file.endswith(CUES) for rule in (*old.rules, *new.rules))
    for kind in ("added", "removed", "reweighed"):
        print_changes("Rules and cues" if has_cues else "Rules", kind, diff.rules, _rule_line)
    for kind in ("added", "removed", "changed"):
        print_changes("Word lists", kind, diff.lists, _list_line)
    for layer, changes in diff.findings.items() if documents else ():
        for kind in ("gained", "lost"):
            print_changes(layer.capitalize(), kind, changes, _finding_line)
    for name, (before, after) in diff.f1.items():
        of = f" of {name}" if len(diff.f1) > 1 else ""
        print(f"F1{of} went from {100 * before:.1f} to {100 * after:.1f}.")


def _right_ones(changes: Sequence[object]) -> str:
    """How many are right, if they are findings that the text's annotation can judge."""
    judged = [c.right for c in changes if isinstance(c, FindingChange) and c.right is not None]
    return f" ({sum(judged):,} right)" if judged else ""


def _rule_line(change: RuleChange) -> str:
    rule = change.rule
    weights = " → ".join(f"{weight:+.3f}" for weight in change.weights if weight is not None)
    return f"{change.id}  {spell_rule(rule):52} {weights}  {section_note(rule)}".rstrip()


def _list_line(change: ListChange) -> str:
    parts = (
        f"{sign}{len(entries):,} ({', '.join(entries[:3])}{', …' if len(entries) > 3 else ''})"
        for sign, entries in (("+", change.gained), ("-", change.lost))
        if entries
    )
    return f"@{change.name:22} {'  '.join(parts)}".rstrip()


def _finding_line(change: FindingChange) -> str:
    _, document, finding, right = change
    verdict = {True: "right  ", False: "wrong  ", None: ""}[right]
    relation = f"{finding.type}: " if finding.spec.is_link else ""
    return f"{verdict}{relation}{quote_findings(document, [finding])}"


def _record(diff: BookDiff) -> dict[str, Any]:
    rules = [
        {"change": change.kind, "id": change.id, "rule": spell_rule(change.rule)}
        | {"layer": change.rule.layer, "before": change.weights[0], "after": change.weights[1]}
        for change in diff.rules
    ]
    lists = [
        {"change": kind, "list": name, "gained": gained, "lost": lost}
        for name, kind, gained, lost in diff.lists
    ]
    record: dict[str, Any] = {"rules": rules, "lists": lists, ENTITIES: []}
    for layer, changes in diff.findings.items():
        record[layer] = [
            {"change": kind, "document": document.id}
            | {**finding_record(finding, document.text), "right": right}
            for kind, document, finding, right in changes
        ]
    return record | {"f1": diff.f1.get(ENTITIES), "f1_by_measure": diff.f1}
