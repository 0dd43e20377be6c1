"""Explanations as text for a terminal."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from textwrap import wrap

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.document import Document
from patternner.explain.account import Account
from patternner.explain.explanation import Explanation
from patternner.explain.wording import (
    REPEATED,
    Grounds,
    Phrase,
    Side,
    Statement,
    entry_sentences,
    figure,
    outline,
)
from patternner.files.terminal import safe
from patternner.layers.findings import Finding
from patternner.rules.describe import describe, describe_intercept
from patternner.rules.rule import Marker, Rule
from patternner.rules.spell import spell_marker, spell_rule

_WIDTH = 88


def explanation_text(explanation: Explanation, text: str, verdicts: Verdicts, top: int = 3) -> str:
    """Its lines and then a blank one, with nothing in them that could steer a terminal."""
    heading, paragraphs = outline(explanation, text, top, top)
    lines = [_phrase(heading, text)]
    for paragraph in paragraphs:
        if isinstance(paragraph, Statement):
            lines.append(f"  {_phrase(paragraph.phrase, text)}")
            for rule in paragraph.rules:
                place = ListedRule.of(rule, verdicts).place
                lines.append(f"    {place:21} {spell_rule(rule)}  ({describe(rule)})")
        elif isinstance(paragraph, Grounds):
            lines += _grounds(paragraph, text, verdicts)
        else:
            for side in paragraph:
                lines += _side(side, text, verdicts)
    return safe("\n".join(lines)) + "\n\n"


def as_text(verdicts: Verdicts) -> Callable[[Account], Document]:
    """For `annotate --explain` on a terminal, where a worker may be the one who words them."""

    def with_explanations(account: Account) -> Document:
        document = account.document
        texts = (explanation_text(why, document.text, verdicts) for why in account.explanations())
        return replace(document, extra={"explanations": "".join(texts)})

    return with_explanations


def _grounds(paragraph: Grounds, text: str, verdicts: Verdicts) -> Iterator[str]:
    yield f"  {_phrase(paragraph.heading, text)}"
    for rule, lead, gloss, uses in paragraph.grounds:
        first, *rest = wrap(gloss, _WIDTH, break_long_words=False, break_on_hyphens=False)
        yield f"{abs(lead):9.2f}  {first}"
        for line in (*rest, *entry_sentences(uses, text), _weighted_rule(rule, verdicts)):
            yield f"{'':11}{line}"


def _side(side: Side, text: str, verdicts: Verdicts) -> Iterator[str]:
    score = f", score {figure(side.score)}" if side.groups else ""
    yield f"  {_phrase(side.heading, text)}{score}"
    for group in side.groups:
        heading = f"    {figure(group.score):>7}  {_phrase(group.heading, text)}"
        if group.is_repeat:
            yield f"{heading}   ({REPEATED})"
            continue
        if group.heading:
            yield heading
        for rule, weight, _ in group.strongest:
            yield f"{figure(weight):>18}  {_weighted_rule(rule, verdicts)}"
        if group.weaker:
            yield f"{figure(group.weaker_score):>18}  {group.weaker_label}"


def _weighted_rule(rule: Rule, verdicts: Verdicts) -> str:
    entry = ListedRule.of(rule, verdicts)
    gloss = "" if rule.steps else f"  ({describe_intercept(rule)})"
    verdict = f"  [{entry.verdict}]" if entry.verdict else ""
    return f"{entry.id}  {entry.place:17} {spell_rule(rule)}{gloss}{verdict}"


def _phrase(phrase: Phrase, text: str) -> str:
    def spell(piece: str | Finding | Marker) -> str:
        if isinstance(piece, Finding):
            return piece.named(text)
        return spell_marker(piece) if isinstance(piece, Marker) else piece

    return "".join(map(spell, phrase))
