"""What `patternner evaluate --errors` prints."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.cli.console import count
from patternner.document import Document
from patternner.explain.json import claim_record, entity_record
from patternner.explain.text import named
from patternner.files.terminal import safe
from patternner.layers.findings import Finding
from patternner.review.concordances.survey import quote_claims
from patternner.review.mistakes.blame import Blame, blame
from patternner.review.mistakes.inconsistencies import Inconsistency, inconsistencies
from patternner.rulebook import RuleBook
from patternner.rules.layers import LAYER_NAMES, RELATIONS
from patternner.rules.spell import spell_rule
from patternner.scoring import Report

MOST_CAUSES, MOST_EXAMPLES, MOST_DOUBTS = 15, 3, 15


def print_errors(
    book: RuleBook,
    gold: Sequence[Document],
    found: Sequence[Document],
    report: Report,
    min_score: float,
    *,
    nested: bool,
    given_entities: bool,
    as_json: bool,
) -> None:
    blames = blame(
        gold, found, book.explainer, min_score, nested=nested, given_entities=given_entities
    )
    findings = blames, inconsistencies(gold), book.contents.verdicts
    if as_json:
        print(json.dumps(report.as_dict() | _record(*findings)))
    else:
        for name, own in report.headlines.items():
            print(f"F1 {100 * own.f1:.1f}, on {own.gold:,} {name}.")
        _print_findings(*findings)


def _print_findings(
    blames: Sequence[Blame], doubts: Sequence[Inconsistency], verdicts: Verdicts
) -> None:
    by_layer = {own: [b for b in blames if b.mistakes[0].layer == own] for own in LAYER_NAMES}
    lines = [
        line for layer, own in by_layer.items() if own for line in _blamed(own, layer, verdicts)
    ]
    lines = lines or ["\nNo mistakes"]
    if doubts:
        lines.append(f"\n{count(len(doubts), 'place')} where the corpus may be inconsistent")
    for document, entity, usual, times, out_of in doubts[:MOST_DOUBTS]:
        quotation = quote_claims(document, [Finding(*entity[:3])], marked=bool(entity.type))
        lines.append(f"\n      {quotation}")
        lines.append(
            f"        “{document.words(entity)}” is {usual} in {times:,} "
            f"of {out_of:,} places, but {entity.type or 'not annotated'} in {document.id}"
        )
    if len(doubts) > MOST_DOUBTS:
        lines.append(f"\n      and {len(doubts) - MOST_DOUBTS:,} more; --json has them all")
    print(safe("\n".join(lines)))


def _blamed(blames: Sequence[Blame], layer: str, verdicts: Verdicts) -> Iterator[str]:
    by_rules = [own for own in blames if not isinstance(own.cause, str)]
    total = sum(len(own.mistakes) for own in blames)
    yield f"\n{count(total, 'mistake')} in {layer}, by the rule most to blame"
    for cause, mistakes in [*by_rules[:MOST_CAUSES], *blames[len(by_rules) :]]:
        if not isinstance(cause, str):
            entry = ListedRule.of(cause, verdicts)
            weight = "" if cause.weight is None else f"  {cause.marker_weight:+.2f}"
            cause = f"{entry.id}  {entry.place}  {spell_rule(cause)}{weight}"
        yield f"\n{len(mistakes):4,}  {cause}"
        for document, gold, found in mistakes[:MOST_EXAMPLES]:
            yield f"      {quote_claims(document, gold or found, marked=bool(gold))}"
            wanted = f"wanted {named(gold, document.text, layer)}, " * (layer == RELATIONS)
            yield f"        {wanted}found {named(found, document.text, layer)}, in {document.id}"
    if rest := by_rules[MOST_CAUSES:]:
        number = sum(len(own.mistakes) for own in rest)
        yield f"\n{number:4,}  by {count(len(rest), 'other rule')}; --json has them all"


def _record(
    blames: Sequence[Blame], doubts: Sequence[Inconsistency], verdicts: Verdicts
) -> dict[str, Any]:
    return {
        "errors": [
            {
                "layer": mistakes[0].layer,
                "rule": None
                if isinstance(cause, str)
                else ListedRule.of(cause, verdicts).as_dict(),
                "remark": cause if isinstance(cause, str) else None,
                "mistakes": [
                    {
                        "document": document.id,
                        "gold": [claim_record(claim, document.text) for claim in gold],
                        "found": [claim_record(claim, document.text) for claim in found],
                    }
                    for document, gold, found in mistakes
                ],
            }
            for cause, mistakes in blames
        ],
        "inconsistencies": [
            {"document": document.id, **entity_record(entity, document.text)}
            | {"usual": usual, "times": times, "out_of": out_of}
            for document, entity, usual, times, out_of in doubts
        ],
    }
