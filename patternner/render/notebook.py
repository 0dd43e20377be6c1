"""What a notebook's cell shows for a document and for a rule book."""

from collections.abc import Sequence
from itertools import islice

from patternner.document import Document
from patternner.render.html import document_html, rule_figures, rule_html, style
from patternner.render.markup import Html, Palette, element
from patternner.rules.rule import Rule

# A notebook stores its output, and grows slow with much of it.
MOST_CHARACTERS, MOST_RULES = 20_000, 20
PALETTE = Palette()
"""One for the whole notebook, so that a type keeps its colour from cell to cell."""


def show(document: Document, *below: str) -> Html:
    """The start of a text with what is marked in it, and any further parts under that."""
    text = document_html(document, PALETTE, MOST_CHARACTERS)
    return _cell(text, and_more(len(document.text) - MOST_CHARACTERS, "characters"), *below)


def show_rules(title: str, rules: Sequence[Rule]) -> Html:
    header = (element("th", name) for name in ("Rule", "Weight", "Support", "Confidence"))
    rows = (
        element(
            "tr",
            element("td", rule_html(rule, PALETTE)),
            *(element("td", figure) for figure in rule_figures(rule)),
        )
        for rule in islice(rules, MOST_RULES)
    )
    table = element("table", element("tr", *header), *rows) if rules else ""
    return _cell(element("p", title), table, and_more(len(rules) - MOST_RULES, "lines"))


def and_more(count: int, what: str) -> str:
    """Says how much was left out, if anything was."""
    return element("p", f"… and {count:,} more {what}") if count > 0 else ""


def _cell(*parts: str) -> Html:
    # The other two classes stop notebooks from reading what lies between two $ as a formula.
    return element("div.patternner.tex2jax_ignore.mathjax_ignore", style(), *parts)
