"""What `patternner evaluate --errors` prints."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.cli.console import count, print_lines
from patternner.explain.json import finding_record, span_record
from patternner.layers.findings import Finding
from patternner.review.concordances.quotations import quote_findings
from patternner.review.mistakes.blame import Blame, Mistake
from patternner.review.mistakes.inconsistencies import Inconsistency
from patternner.rules.layers import LAYER_NAMES, spec_of
from patternner.rules.spell import spell_rule
from patternner.scoring import Report

MOST_CAUSES, MOST_EXAMPLES, MOST_INCONSISTENCIES = 15, 3, 15


class Offers(NamedTuple):
    """The repairs that gain most, in both forms."""

    lines: list[str]
    records: list[dict[str, Any]]


def print_mistakes(
    report: Report,
    blames: Sequence[Blame],
    inconsistencies: Sequence[Inconsistency],
    verdicts: Verdicts,
    offers: Offers | None,
    *,
    as_json: bool,
) -> None:
    if as_json:
        errors = [_blame_record(blame, verdicts) for blame in blames]
        doubts = list(map(_inconsistency_record, inconsistencies))
        more = {"errors": errors, "repairs": offers.records if offers else []}
        print(json.dumps(report.as_dict() | more | {"inconsistencies": doubts}))
        return
    for name, matches in report.headlines.items():
        print(f"F1 {100 * matches.f1:.1f}, on {matches.gold:,} {name}.")
    if not blames:
        print("\nNo mistakes")
    for layer in LAYER_NAMES:
        if of_layer := [blame for blame in blames if blame.layer == layer]:
            print_lines(_blame_lines(of_layer, verdicts))
    if offers:
        print_lines(offers.lines)
    if inconsistencies:
        print_lines(_inconsistency_lines(inconsistencies))


def _blame_lines(blames: Sequence[Blame], verdicts: Verdicts) -> Iterator[str]:
    """For one layer. The causes that are rules come first."""
    by_rules = [blame for blame in blames if not isinstance(blame.cause, str)]
    total = sum(len(blame.mistakes) for blame in blames)
    yield f"\n{count(total, 'mistake')} in {blames[0].layer}, by the rule most to blame"
    for _, cause, mistakes in [*by_rules[:MOST_CAUSES], *blames[len(by_rules) :]]:
        if not isinstance(cause, str):
            entry = ListedRule.of(cause, verdicts)
            weight = "" if cause.weight is None else f"  {cause.marker_weight:+.2f}"
            cause = f"{entry.id}  {entry.place}  {spell_rule(cause)}{weight}"
        yield f"\n{len(mistakes):4,}  {cause}"
        for mistake in mistakes[:MOST_EXAMPLES]:
            yield from _mistake_lines(mistake)
    if rest := by_rules[MOST_CAUSES:]:
        number = sum(len(blame.mistakes) for blame in rest)
        yield f"\n{number:4,}  by {count(len(rest), 'other rule')}; --json has them all"


def _mistake_lines(mistake: Mistake) -> Iterator[str]:
    (document, gold, found), spec = mistake, spec_of(mistake.layer)

    def names(findings: list[Finding]) -> str:
        return ", ".join(finding.named(document.text) for finding in findings) or f"no {spec.noun}"

    yield f"      {quote_findings(document, gold or found, tagged=bool(gold))}"
    # The quotation shows the corpus's spans, but it cannot show a relation.
    wanted = f"wanted {names(gold)}, " if spec.is_link else ""
    yield f"        {wanted}found {names(found)}, in {document.id}"


def _inconsistency_lines(inconsistencies: Sequence[Inconsistency]) -> Iterator[str]:
    yield f"\n{count(len(inconsistencies), 'place')} where the corpus may be inconsistent"
    alike: dict[tuple[str, str], list[Inconsistency]] = {}  # or one word could fill the list
    for each in inconsistencies:
        alike.setdefault((each.document.words(each.entity), each.entity.type), []).append(each)
    shown = list(alike.values())[:MOST_INCONSISTENCIES]
    for (document, entity, usual, times, out_of), *others in shown:
        quotation = quote_findings(document, [Finding(*entity[:3])], tagged=bool(entity.type))
        yield f"\n      {quotation}"
        yield (
            f"        “{document.words(entity)}” is {usual} in {times:,} "
            f"of {out_of:,} places, but {entity.type or 'not annotated'} in {document.id}"
            + (f" and {count(len(others), 'other place')}" if others else "")
        )
    if rest := len(inconsistencies) - sum(map(len, shown)):
        yield f"\n      and {rest:,} more; --json has them all"


def _blame_record(blame: Blame, verdicts: Verdicts) -> dict[str, Any]:
    layer, cause, mistakes = blame
    return {
        "layer": layer,
        "rule": None if isinstance(cause, str) else ListedRule.of(cause, verdicts).as_dict(),
        "remark": cause if isinstance(cause, str) else None,
        "mistakes": [
            {
                "document": document.id,
                "gold": [finding_record(finding, document.text) for finding in gold],
                "found": [finding_record(finding, document.text) for finding in found],
            }
            for document, gold, found in mistakes
        ],
    }


def _inconsistency_record(inconsistency: Inconsistency) -> dict[str, Any]:
    document, entity, usual, times, out_of = inconsistency
    place = {"document": document.id, **span_record(entity, document.text)}
    return place | {"usual": usual, "times": times, "out_of": out_of}
