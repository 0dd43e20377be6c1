"""What `patternner evaluate` prints: tables, or JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from patternner import coupling
from patternner.cli.console import print_lines, print_table
from patternner.coupling.gap_rules import Filler
from patternner.scoring import NO_MARKER, MatchCounts, Report
from patternner.scoring.matches import TypedCounts
from patternner.scoring.report import changes_by_type, fault_changes
from patternner.scoring.slots import FAULTS

_MATCH_HEADER = ("gold", "found", "right", "precision", "recall", "F1")
_FAULT_HEADER = ("insertions", "deletions", "type", "extent", "both")
_BEFORE_FILLERS = """\
# Mined rules that fill the grammar's gaps. A gain is the cost of the slot errors
# that one rule saves on this text, so gains may overlap. Paste at the grammar's end.
# Tests that only a book has, such as its learned lists, were dropped or made general.
pass mined:"""


def print_report(
    report: Report, baseline: Report | None, *, nested: bool, entities: bool, as_json: bool
) -> None:
    """The scores of one system. Without `entities`, only those of the later layers."""
    if as_json:
        _print_json(report.as_dict(), baseline)
        return
    if entities and report.overall.gold:
        _print_entities(report, nested)
    _print_relations_and_events(report)
    if baseline:
        _print_baseline(baseline, report)


def print_coupling(
    reports: Mapping[str, Report],
    fillers: Sequence[Filler],
    baseline: Report | None,
    *,
    nested: bool,
    as_json: bool,
) -> None:
    """A grammar, mined rules and their hybrid side by side, and last the rules to paste."""
    if as_json:
        _print_json(coupling.as_dict(dict(reports), fillers), baseline)
        return
    if baseline:
        _print_baseline(baseline, reports["hybrid"])
    _print_systems(reports, nested)
    if fillers:
        print_lines([_BEFORE_FILLERS, *(filler.line for filler in fillers)])
    else:
        print("# No mined rule that a grammar can hold would lower its slot error rate here.")


def _print_json(record: dict[str, Any], baseline: Report | None) -> None:
    print(json.dumps(record | ({"baseline": baseline.as_dict()} if baseline else {})))


def _print_entities(report: Report, nested: bool) -> None:
    """Precision and recall, slot errors and the confusion of markers."""
    _print_matches(f"{_which(nested)} entities, exact span and type", "type", _by_type(report))
    costs = report.slot_errors.costs
    print_table(
        f"Slot errors ({costs.name} costs: insertion {costs.insertion:g}, "
        f"deletion {costs.deletion:g}, type {costs.type:g}, extent {costs.extent:g}, "
        f"both {costs.both:g})",
        ("type", *_FAULT_HEADER, "slot error rate"),
        (
            (name, *(getattr(errors, fault) for fault in FAULTS), _percent(errors.rate))
            for name, errors in (*report.slot_errors_by_type.items(), ("all", report.slot_errors))
        ),
    )
    # An opening is never taken for a closing, so the matrix is two narrower ones.
    for title, closes in (("Openings", False), ("Closings", True)):
        markers = [m for m in report.confusion if m == NO_MARKER or m.startswith("</") == closes]
        rows = (
            (gold, *(report.confusion[gold].get(found) or "." for found in markers))
            for gold in markers
        )
        print_table(f"{title}: gold marker down, found marker across", ("", *markers), rows)


def _print_relations_and_events(report: Report) -> None:
    """The tables of each such layer that the gold has."""
    if relations := report.relations:
        macro = _percent(relations.macro_f1)
        title = f"Relations, exact type, direction and entities (macro F1 {macro})"
        _print_matches(title, "type", _by_type(relations))
    if descriptors := report.descriptors:
        rows = [("complete", descriptors.complete), ("partial", descriptors.partial)]
        _print_matches("Descriptors", "match", rows)
    if events := report.events:
        rows = [*_by_type(events.triggers), ("all, span alone", events.trigger_spans)]
        _print_matches("Triggers, exact span and type", "type", rows)
    if events and events.arguments.overall.gold:
        title = "Arguments, exact event type, role and span"
        _print_matches(title, "type", _by_type(events.arguments))
        _print_matches("The same arguments by role", "role", _by_type(events.roles))
    if report.tokens:
        print_table(
            "Tokens that have a label, whatever its type",
            ("", *_MATCH_HEADER, "type_correct", "accuracy"),
            (
                (name, *_cells(task.hits), _percent(task.type_correct), _percent(task.accuracy))
                for name, task in report.tokens.items()
            ),
        )


def _print_baseline(baseline: Report, report: Report) -> None:
    """The main measures of a hidden Markov model, which finds no relations, beside a report's."""

    def measures(side: Report) -> dict[str, list[str]]:
        rows = {name: _shares(matches) for name, matches in side.headlines.items()}
        for name, tokens in side.tokens.items():
            rows[f"tokens of {name}"] = _shares(tokens.hits)
            rows[f"  type_correct of {name}"] = ["", "", _percent(tokens.type_correct)]
        return rows

    ours, theirs = measures(report), measures(baseline)
    names = [name for name in ours if not name.startswith(("relations", "descriptors"))]
    print_table(
        "Beside a hidden Markov model (HMM)",
        ("", "HMM\nprecision", "HMM\nrecall", "HMM\nF1", "\nprecision", "\nrecall", "\nF1"),
        ((name, *theirs[name], *ours[name]) for name in names),
    )


def _print_systems(reports: Mapping[str, Report], nested: bool) -> None:
    """Each system's F1 and slot error rate, and what the hybrid changes from either half."""

    def measures(name: str | None) -> list[str]:
        """For a type, or for all types."""
        f1, rates = [], []
        for report in reports.values():
            matches = report.by_type.get(name) if name else report.overall
            errors = report.slot_errors_by_type.get(name) if name else report.slot_errors
            f1.append(_percent(matches.f1 if matches and matches.gold else None))
            rates.append(_percent(errors.rate if errors else None))
        return [*f1, *rates]

    hybrid = reports["hybrid"]
    costs = hybrid.slot_errors.costs.name
    types = sorted({name for report in reports.values() for name in report.by_type})
    print_table(
        f"{_which(nested)} entities: F1, and slot error rate (SER, {costs} costs)",
        ("type", *(f"{measure}\n{name}" for measure in ("F1", "SER") for name in reports)),
        [(name or "all", *measures(name)) for name in (*types, None)],
    )
    _print_relations_and_events(hybrid)
    for half, called in (("grammar", "the grammar"), ("mined", "the mined rules")):
        overall = fault_changes(reports[half].slot_errors, hybrid.slot_errors)
        rows = (
            (name, *(f"{change:+,}" if change else "." for change in changes.values()))
            for name, changes in (*changes_by_type(reports[half], hybrid).items(), ("all", overall))
        )
        title = f"Change in errors, from {called} to the hybrid"
        print_table(title, ("type", *_FAULT_HEADER), rows)


def _print_matches(title: str, kind: str, rows: Iterable[tuple[str, MatchCounts]]) -> None:
    print_table(title, (kind, *_MATCH_HEADER), ((name, *_cells(matches)) for name, matches in rows))


def _by_type(scores: Report | TypedCounts) -> list[tuple[str, MatchCounts]]:
    return [*scores.by_type.items(), ("all", scores.overall)]


def _cells(matches: MatchCounts) -> list[object]:
    return [matches.gold, matches.predicted, matches.correct, *_shares(matches)]


def _shares(matches: MatchCounts) -> list[str]:
    return list(map(_percent, (matches.precision, matches.recall, matches.f1)))


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _which(nested: bool) -> str:
    return "All" if nested else "Outermost"
