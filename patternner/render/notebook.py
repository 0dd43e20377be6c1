"""What a notebook shows for a document, an account of one, and a rule book."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from patternner.document import Document
from patternner.render.html import document_html, rule_html, style
from patternner.render.markup import Html, Palette, element
from patternner.rules.rule import Rule

if TYPE_CHECKING:
    from patternner.explain.account import Account

# A notebook stores its output, and grows slow with much of it.
MOST_CHARACTERS, MOST_EXPLANATIONS, MOST_RULES = 20_000, 30, 20
# One for the whole notebook, so that a type keeps its colour from cell to cell.
_PALETTE = Palette()


def show(value: "Document | Account") -> Html:
    return _cell(*_text(value)) if isinstance(value, Document) else _account(value)


def _account(account: "Account") -> Html:
    """The text, then each thing that was found, which unfolds into its explanation."""
    from patternner.explain.html import claim_html, explanation_html

    text, claims = account.document.text, account.claims
    folded = (
        element(
            "details",
            element("summary", claim_html(claim, text, _PALETTE)),
            explanation_html(account.why(claim), text, _PALETTE),
        )
        for claim in claims[:MOST_EXPLANATIONS]
    )
    rest = _rest(len(claims) - MOST_EXPLANATIONS, "findings")
    return _cell(*_text(account.document), *folded, rest)


def show_rules(title: str, rules: Sequence[Rule]) -> Html:
    header = (element("th", name) for name in ("Rule", "Weight", "Support", "Confidence"))
    rows = (
        element(
            "tr",
            element("td", rule_html(rule, _PALETTE)),
            element("td", "" if rule.marker_weight is None else f"{rule.marker_weight:+.2f}"),
            element("td", "" if rule.support is None else f"{rule.support:,}"),
            element("td", "" if rule.confidence is None else f"{rule.confidence:.0%}"),
        )
        for rule in islice(rules, MOST_RULES)
    )
    table = element("table", element("tr", *header), *rows) if rules else ""
    return _cell(element("p", title), table, _rest(len(rules) - MOST_RULES, "lines"))


def _text(document: Document) -> list[str]:
    rest = _rest(len(document.text) - MOST_CHARACTERS, "characters")
    return [document_html(document, _PALETTE, MOST_CHARACTERS), rest]


def _rest(count: int, what: str) -> str:
    return element("p", f"… and {count:,} more {what}") if count > 0 else ""


def _cell(*parts: str) -> Html:
    # The other two classes stop notebooks from reading what lies between two $ as a formula.
    return element("div.patternner.tex2jax_ignore.mathjax_ignore", style(), *parts)
