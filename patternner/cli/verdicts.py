"""patternner rules accept, reject, withdraw, edit, add and import"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Option, Positional
from patternner.cli.console import count, say
from patternner.cli.options import BookUnderReview, VerdictNote

if TYPE_CHECKING:
    from patternner.review.verdicts import Review

Ids = Annotated[list[str], Positional(metavar="ID", help="As `rules list` shows them.")]

_DONE = {"accept": "Accepted", "reject": "Rejected", "pin": "Pinned", "": "No verdict on"}


def accept(ids: Ids, model: BookUnderReview, note: VerdictNote = None) -> None:
    """Keep rules: mining again may reweigh them, but never drops them."""
    review = open_review(model)
    review.accept(*ids, note=note)
    _report(review, ids)


def reject(ids: Ids, model: BookUnderReview, note: VerdictNote = None) -> None:
    """Switch rules off now, and keep them out when you mine again."""
    review = open_review(model)
    review.reject(*ids, note=note)
    _report(review, ids)


def withdraw(ids: Ids, model: BookUnderReview) -> None:
    """Take back the verdicts on some rules."""
    from patternner.book.listing import plain_id

    review = open_review(model)
    review.decide(dict.fromkeys(ids, (None, None)))
    rules = review.rules
    _report(review, (key for key in ids if plain_id(key) in rules))
    for key in (key for key in ids if plain_id(key) not in rules):
        say(f"No verdict on {key}. The book has no such line now, though mining may find it.")


def edit(
    key: Annotated[str, Positional(metavar="ID")],
    text: Annotated[
        str, Positional(metavar="RULE", help="A new rule in quotes, or only a weight.")
    ],
    model: BookUnderReview,
    note: VerdictNote = None,
) -> None:
    """Put another rule in a rule's place, or pin its weight."""
    from patternner.book.listing import plain_id

    review = open_review(model)
    _report(review, dict.fromkeys([plain_id(key), review.edit(key, text, note=note)]))


def add(
    text: Annotated[
        str, Positional(metavar="RULE", help="With its weight, as in 'travel to <loc> PROPN +2'.")
    ],
    model: BookUnderReview,
    layer: Annotated[
        str | None,
        Option(
            "--layer",
            metavar="LAYER",
            help="triggers, arguments… [default: as the rule's form or its type shows]",
        ),
    ] = None,
    level: Annotated[int, Option(metavar="N", min=1, max=99, help="2 for inner entities.")] = 1,
    note: VerdictNote = None,
) -> None:
    """Add a rule of your own. Its weight stays as you give it."""
    review = open_review(model)
    _report(review, [review.add(text, layer=layer, level=level, note=note)])


def import_(
    sheet: Annotated[Path, Positional(metavar="FILE", help="An exported xlsx or CSV, filled in.")],
    model: BookUnderReview,
    encoding: options.Encoding = None,
) -> None:
    """Take the verdicts and notes from a spreadsheet."""
    from patternner.review.sheet_import import read_sheet

    review = open_review(model)
    decisions, ignored = read_sheet(review, sheet, encoding)
    review.record(decisions)
    kinds = Counter(decision.kind or "withdraw" for decision in decisions)
    tally = ", ".join(f"{kind} {number:,}" for kind, number in sorted(kinds.items()))
    say(f"Imported {count(len(decisions), 'change')}{f': {tally}' if tally else ''}.")
    if ignored:
        say(
            f"warning: ignored {count(len(ignored), 'changed weight')}, the first in row "
            f"{ignored[0]}. A weight is taken only with the verdict pin."
        )


def open_review(model: Path) -> "Review":
    """Open a book for verdicts, and pass on its warnings."""
    from patternner.review.verdicts import Review
    from patternner.rulebook import warn_of

    review = Review(model)
    warn_of(review.book.contents.warnings)
    return review


def _report(review: "Review", ids: Iterable[str]) -> None:
    """Say what the verdict on each rule now is."""
    from patternner.book.listing import ListedRule, find_rule, section_note
    from patternner.rules.spell import spell_rule

    rules = review.rules
    for key in ids:
        entry = ListedRule.of(rule := find_rule(key, rules), review.verdicts)
        line = f"{entry.id}: {spell_rule(rule)}  {rule.marker_weight:+g}  {section_note(rule)}"
        say(f"{_DONE[entry.verdict]} {line.rstrip()}")
