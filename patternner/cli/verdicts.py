"""patternner rules accept, reject, withdraw, edit and add"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from patternner.cli.console import say

if TYPE_CHECKING:
    from patternner.review.verdicts import Review

Model = Annotated[Path, Option("--model", metavar="DIR", help="The rule book under review.")]
Ids = Annotated[list[str], Argument(metavar="ID", help="As `rules list` shows them.")]
Note = Annotated[str | None, Option("--note", metavar="TEXT", help="Why, for later readers.")]

_DONE = {"accept": "Accepted", "reject": "Rejected", "pin": "Pinned", "": "No verdict on"}


def accept(ids: Ids, model: Model, note: Note = None) -> None:
    """Keep rules: mining again may reweigh them, but never drops them."""
    review = open_review(model)
    review.accept(*ids, note=note)
    _report(review, ids)


def reject(ids: Ids, model: Model, note: Note = None) -> None:
    """Switch rules off now, and keep them out when you mine again."""
    review = open_review(model)
    review.reject(*ids, note=note)
    _report(review, ids)


def withdraw(ids: Ids, model: Model) -> None:
    """Take back the verdicts on some rules."""
    from patternner.book.listing import plain_id

    review = open_review(model)
    review.decide(dict.fromkeys(ids, (None, None)))
    rules = review.rules
    _report(review, (key for key in ids if plain_id(key) in rules))
    for key in (key for key in ids if plain_id(key) not in rules):
        say(f"No verdict on {key}. The book has no such line now, though mining may find it.")


def edit(
    key: Annotated[str, Argument(metavar="ID")],
    text: Annotated[str, Argument(metavar="RULE", help="A new rule in quotes, or only a weight.")],
    model: Model,
    note: Note = None,
) -> None:
    """Put another rule in a rule's place, or pin its weight."""
    from patternner.book.listing import plain_id

    review = open_review(model)
    _report(review, dict.fromkeys([plain_id(key), review.edit(key, text, note=note)]))


def add(
    text: Annotated[
        str, Argument(metavar="RULE", help="With its weight, as in 'travel to <loc> PROPN +2'.")
    ],
    model: Model,
    layer: Annotated[
        str | None,
        Option(
            "--layer",
            metavar="LAYER",
            help="triggers, arguments… [default: as the rule's form or its type shows]",
        ),
    ] = None,
    level: Annotated[int, Option(metavar="N", min=1, max=99, help="2 for inner entities.")] = 1,
    note: Note = None,
) -> None:
    """Add a rule of your own. Its weight stays as you give it."""
    review = open_review(model)
    _report(review, [review.add(text, layer=layer, level=level, note=note)])


def open_review(model: Path) -> "Review":
    from patternner.review.verdicts import Review
    from patternner.rulebook import warn_of

    review = Review(model)
    warn_of(review.book.contents.warnings)
    return review


def _report(review: "Review", ids: Iterable[str]) -> None:
    from patternner.book.listing import ListedRule, find_rule, section_note
    from patternner.rules.spell import spell_rule

    rules = review.rules
    for key in ids:
        entry = ListedRule.of(rule := find_rule(key, rules), review.verdicts)
        line = f"{entry.id}: {spell_rule(rule)}  {rule.marker_weight:+g}  {section_note(rule)}"
        say(f"{_DONE[entry.verdict]} {line.rstrip()}")
