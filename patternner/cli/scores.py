"""The tables of `patternner evaluate`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from patternner import coupling
from patternner.cli.console import print_table
from patternner.coupling.gap_rules import Filler
from patternner.files.terminal import safe
from patternner.scoring import Matches, Report
from patternner.scoring.changes import changes_by_type, fault_changes
from patternner.scoring.matches import TypedMatches

_MATCHES = ("gold", "found", "right", "precision", "recall", "F1")
_FAULTS = ("insertions", "deletions", "type", "extent", "both")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _shares(own: Matches) -> list[str]:
    return list(map(_percent, (own.precision, own.recall, own.f1)))


def _cells(own: Matches) -> list[object]:
    return [own.gold, own.predicted, own.correct, *_shares(own)]


def _print_matches(title: str, kind: str, rows: Iterable[tuple[str, Matches]]) -> None:
    print_table(title, (kind, *_MATCHES), ((name, *_cells(own)) for name, own in rows))


def _rows(scores: Report | TypedMatches) -> list[tuple[str, Matches]]:
    return [*scores.by_type.items(), ("all", scores.overall)]


class Scored(NamedTuple):
    reports: dict[str, Report]
    """One with no name; or those of a grammar, of mined rules and of their hybrid."""
    baseline: Report | None
    fillers: list[Filler] | None
    """Only with those three."""


def print_scores(scored: Scored, *, nested: bool, given_entities: bool, as_json: bool) -> None:
    (reports, baseline, fillers), which = scored, "All" if nested else "Outermost"
    if as_json:
        record = reports[""].as_dict() if fillers is None else coupling.as_dict(reports, fillers)
        print(json.dumps(record | ({"baseline": baseline.as_dict()} if baseline else {})))
    elif fillers is None:
        if reports[""].overall.gold and not given_entities:
            _print_entities(reports[""], which)
        _print_links(reports[""])
        if baseline:
            _print_baseline(baseline, reports[""])
    else:
        if baseline:
            _print_baseline(baseline, reports["hybrid"])  # first, for the rules to paste come last
        _print_coupling(reports, fillers, which)


def _print_links(report: Report) -> None:
    """The tables of the relations and events, if the gold has any."""
    if relations := report.relations:
        macro = _percent(relations.macro_f1)
        title = f"Relations, exact type, direction and entities (macro F1 {macro})"
        _print_matches(title, "type", _rows(relations))
    if descriptors := report.descriptors:
        rows = [("complete", descriptors.complete), ("partial", descriptors.partial)]
        _print_matches("Descriptors", "match", rows)
    if events := report.events:
        rows = [*_rows(events.triggers), ("all, span alone", events.trigger_spans)]
        _print_matches("Triggers, exact span and type", "type", rows)
    if events and events.arguments.overall.gold:
        title = "Arguments, exact event type, role and span"
        _print_matches(title, "type", _rows(events.arguments))
        _print_matches("The same arguments by role", "role", _rows(events.roles))
    if report.tokens:
        print_table(
            "Tokens that have a label, whatever its type",
            ("", *_MATCHES, "type_correct", "accuracy"),
            (
                (name, *_cells(own.hits), _percent(own.type_correct), _percent(own.accuracy))
                for name, own in report.tokens.items()
            ),
        )


def _print_baseline(baseline: Report, report: Report) -> None:
    def measures(own: Report) -> dict[str, list[str]]:
        rows = {name: _shares(matches) for name, matches in own.headlines.items()}
        for name, tokens in own.tokens.items():
            rows[f"tokens of {name}"] = _shares(tokens.hits)
            rows["  type_correct of " + name] = ["", "", _percent(tokens.type_correct)]
        return rows

    ours, theirs = measures(report), measures(baseline)
    names = [name for name in ours if not name.startswith(("relations", "descriptors"))]
    print_table(
        "Beside a hidden Markov model (HMM)",
        ("", "HMM\nprecision", "HMM\nrecall", "HMM\nF1", "\nprecision", "\nrecall", "\nF1"),
        ((name, *theirs[name], *ours[name]) for name in names),
    )


def _print_entities(report: Report, which: str) -> None:
    _print_matches(f"{which} entities, exact span and type", "type", _rows(report))
    costs = report.slot_errors.costs
    print_table(
        f"Slot errors ({costs.name} costs: insertion {costs.insertion:g}, "
        f"deletion {costs.deletion:g}, type {costs.type:g}, extent {costs.extent:g}, "
        f"both {costs.both:g})",
        ("type", *_FAULTS, "slot error rate"),
        (
            (
                name,
                e.insertions,
                e.deletions,
                e.type_errors,
                e.extent_errors,
                e.both,
                _percent(e.rate),
            )
            for name, e in (*report.slot_errors_by_type.items(), ("all", report.slot_errors))
        ),
    )
    # An opening is never taken for a closing, so the matrix is two narrower ones.
    for title, closing in (("Openings", False), ("Closings", True)):
        markers = [m for m in report.confusion if m[0] != "<" or m.startswith("</") == closing]
        print_table(
            f"{title}: gold marker down, found marker across",
            ("", *markers),
            (
                (m, *(report.confusion[m].get(other, "") or "." for other in markers))
                for m in markers
            ),
        )


def _print_coupling(reports: Mapping[str, Report], fillers: Sequence[Filler], which: str) -> None:
    hybrid = reports["hybrid"]
    types = sorted({name for report in reports.values() for name in report.by_type})
    print_table(
        f"{which} entities: F1, and slot error rate (SER, {hybrid.slot_errors.costs.name} costs)",
        ("type", *(f"{measure}\n{name}" for measure in ("F1", "SER") for name in reports)),
        [(name, *_measures(reports, name)) for name in types] + [("all", *_measures(reports))],
    )
    _print_links(hybrid)
    for half, called in (("grammar", "the grammar"), ("mined", "the mined rules")):
        rows = [
            *changes_by_type(reports[half], hybrid).items(),
            ("all", fault_changes(reports[half].slot_errors, hybrid.slot_errors)),
        ]
        print_table(
            f"Change in errors, from {called} to the hybrid",
            ("type", *_FAULTS),
            ((name, *(f"{n:+,}" if n else "." for n in own.values())) for name, own in rows),
        )
    if not fillers:
        print("# No mined rule that a grammar can hold would lower its slot error rate here.")
        return
    print("# Mined rules that fill the grammar's gaps. A gain is the cost of the slot errors")
    print("# that one rule saves on this text, so gains may overlap. Paste at the grammar's end.")
    print("# Tests that only a book has, such as its learned lists, were dropped or made general.")
    print("pass mined:")
    for filler in fillers:
        print(safe(filler.line))


def _measures(reports: Mapping[str, Report], name: str | None = None) -> list[str]:
    matches = [own.by_type.get(name) if name else own.overall for own in reports.values()]
    errors = [r.slot_errors_by_type.get(name) if name else r.slot_errors for r in reports.values()]
    shares = [own.f1 if own and own.gold else None for own in matches]
    return list(map(_percent, [*shares, *(own.rate if own else None for own in errors)]))
