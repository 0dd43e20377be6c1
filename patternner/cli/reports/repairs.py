"""What `patternner fix` prints, and `evaluate --errors` of repairs."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from patternner.book.contents import Book
from patternner.book.verdicts.examples import inline_markup
from patternner.cli.reports.mistakes import Offers
from patternner.explain.json import span_record
from patternner.layers.findings import Finding
from patternner.repair.repairs import Difference, Repair, RepairProposal, named
from patternner.review.concordances.quotations import quote_findings
from patternner.review.mistakes.offers import Offer
from patternner.rules.spell import rule_id, spell_rule


def proposal_lines(
    proposals: Sequence[RepairProposal], book: Book, examples: int, *, judged: bool
) -> Iterator[str]:
    """The repairs are numbered through all the mistakes."""
    number = 0
    for passage, wanted, found, repairs, remark in proposals:
        yield f"Wanted {named(wanted, passage.text)}, found {named(found, passage.text)}."
        if remark:
            yield f"  {remark}"
        for repair in repairs:
            number += 1
            first, *rest = repair_lines(repair, book, examples, judged=judged)
            yield f"\n{number:3}. {first}"
            yield from (f"   {line}" for line in rest)
        yield ""


def repair_lines(repair: Repair, book: Book, examples: int, *, judged: bool) -> Iterator[str]:
    yield str(repair)
    if gloss := repair.gloss(book):
        yield f"  {gloss}"
    if not judged:
        return
    others = f", and changes {len(repair.unjudged):,} more" if repair.unjudged else ""
    gains, losses = len(repair.gains), len(repair.losses)
    yield f"  In the corpus it gains {gains:,} and loses {losses:,}{others}."
    for sign, differences in (("+", repair.gains), ("-", repair.losses), ("~", repair.unjudged)):
        for document, before, after in differences[:examples]:
            findings = [Finding(*entity[:3]) for entity in after or before]
            quotation = quote_findings(document, findings, tagged=bool(after))
            yield f"    {sign} {quotation}  [was {named(before, document.text)}, in {document.id}]"


def offer_report(offers: Sequence[Offer], book: Book, arguments: Sequence[str]) -> Offers:
    """Each with the command that stores it. `arguments` are those of `fix` after the passage."""
    lines, records = ["\nThe repairs that gain most"] if offers else [], []
    for repair, passage in offers:
        markup = inline_markup(passage)
        # A passage that starts with a dash would be taken for an option.
        command = shlex.join(
            ["patternner", "fix", " " * markup.startswith("-") + markup, *arguments]
        )
        first, *rest = repair_lines(repair, book, 1, judged=True)
        lines += [f"\n{repair.net_gain:+4,}  {first}", *(f"    {line}" for line in rest)]
        lines.append(f"      {command}")
        records.append(repair_record(repair, book) | {"passage": markup, "command": command})
    return Offers(lines, records)


def proposal_records(proposals: Sequence[RepairProposal], book: Book) -> Iterator[dict[str, Any]]:
    for passage, wanted, found, repairs, remark in proposals:
        yield {
            "wanted": [span_record(entity, passage.text) for entity in wanted],
            "found": [span_record(entity, passage.text) for entity in found],
            "repairs": [repair_record(repair, book) for repair in repairs],
            "remark": remark or None,
        }


def repair_record(repair: Repair, book: Book) -> dict[str, Any]:
    return {
        "kind": repair.kind,
        "summary": str(repair),
        "gloss": repair.gloss(book) or None,
        "verdicts": [
            {
                "verdict": kind,
                "id": rule_id(rule),
                "rule": spell_rule(rule),
                "weight": rule.marker_weight,
                "level": rule.level,
            }
            for kind, rule, *_ in repair.verdicts
        ],
        "entries": [
            {"verdict": kind, "list": name, "entry": entry} for kind, name, entry in repair.entries
        ],
        "gains": list(map(_difference_record, repair.gains)),
        "losses": list(map(_difference_record, repair.losses)),
        "unjudged": list(map(_difference_record, repair.unjudged)),
    }


def _difference_record(difference: Difference) -> dict[str, Any]:
    document, before, after = difference
    return {
        "document": document.id,
        "before": [span_record(entity, document.text) for entity in before],
        "after": [span_record(entity, document.text) for entity in after],
    }
