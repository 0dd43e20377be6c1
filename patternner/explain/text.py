"""Explanations on the terminal."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.cli.console import count
from patternner.document import Document
from patternner.explain.account import Account
from patternner.explain.contests import by_themselves
from patternner.explain.explanation import (
    Contest,
    Explanation,
    Gap,
    Reading,
    Reason,
    total,
)
from patternner.files.terminal import safe
from patternner.layers.findings import Finding
from patternner.rules.describe import describe_intercept
from patternner.rules.layers import spec_of
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_gap, spell_rule


def print_explanations(
    explanations: Iterable[Explanation], text: str, verdicts: Verdicts, top: int = 3
) -> None:
    for explanation in explanations:
        print(_spelt(explanation, text, verdicts, top), end="")


def as_text(verdicts: Verdicts) -> Callable[[Account], Document]:
    """For `annotate --explain` on a terminal, where a worker may be the one who spells them."""

    def explained(account: Account) -> Document:
        document = account.document
        spelt = (_spelt(one, document.text, verdicts, 3) for one in account.explanations())
        return replace(document, extra={"explanations": "".join(spelt)})

    return explained


def _spelt(explanation: Explanation, text: str, verdicts: Verdicts, top: int) -> str:
    return safe("\n".join(_lines(explanation, text, verdicts, top))) + "\n\n"


def named(claims: Iterable[Finding], text: str, layer: str) -> str:
    return ", ".join(claim.named(text) for claim in claims) or f"no {spec_of(layer).noun}"


def _lines(explanation: Explanation, text: str, verdicts: Verdicts, top: int) -> Iterator[str]:
    claim, found, chosen, rival, remark, rule, losers, instead, chains, contest = explanation
    place = f" at {claim.start}:{claim.end}{_probability(claim)}"
    yield f"{'Found' if found else 'Not found'}: {claim.named(text)}{place}"
    if contest:
        yield from _contest(contest, explanation.found, text, verdicts, top)
    if chosen and rival:
        if contest:
            yield f"  {by_themselves(claim)}"
        other = "Runner-up" if explanation.weights_agree else "With it" if found else "Asked for"
        for lead, reading, shown in (("Chosen", chosen, []), (other, rival, chosen.gaps)):
            marked = named((Finding(*own[:3]) for own in reading.entities), text, claim.layer)
            marked = reading.link.type or marked if reading.link else marked
            yield f"  {lead}: {marked}, score {_figure(reading.score)}"
            yield from _gaps(reading, text, verdicts, top, shown)
        yield f"  The chosen reading wins by {_figure(explanation.margin).lstrip('+')}."
    if remark:
        yield f"  {remark}"
    if instead:
        yield f"    {'instead':9}{instead.named(text)}{_probability(instead)}"
    yield from (f"    {'known':9}{'; '.join(map(' → '.join, chain))}" for chain in chains)
    for outcome, own in [*([("decided", rule)] if rule else []), *(("lost", r) for r in losers)]:
        yield f"    {outcome:9}{ListedRule.of(own, verdicts).place:22}{spell_rule(own)}"


def _probability(claim: Finding) -> str:
    return "" if claim.score is None else f", probability {claim.score:.2f}"


def _gaps(
    reading: Reading, text: str, verdicts: Verdicts, top: int, shown: list[Gap]
) -> Iterator[str]:
    for gap in reading.gaps:
        heading = f"    {_figure(gap.score):>7}  {_place(gap, text)}"
        if gap in shown:
            yield f"{heading}   (as above)"
            continue
        if not reading.link:  # a pair has one gap, whose score is the reading's
            yield heading
        yield from _reasons(gap.reasons, verdicts, top)


def _contest(
    contest: Contest, found: bool, text: str, verdicts: Verdicts, top: int
) -> Iterator[str]:
    if contest.chosen or contest.rival:
        other = "the best answer without it" if found else "the best other answer"
        yield f"  Where the joint search's answer differs from {other}:"
        for lead, parts in (("the search's", contest.chosen), ("the other", contest.rival)):
            yield f"  Only in {lead}: " + (f"score {_figure(total(parts))}" if parts else "nothing")
            for part in parts:
                yield f"    {_figure(part.score):>7}  {part.claim.named(text)}"
                yield from _reasons(part.reasons, verdicts, top)
        yield f"  The search's answer leads by {_figure(contest.margin).lstrip('+')}."
    if contest.remark:
        yield f"  {contest.remark}"


def _reasons(reasons: list[Reason], verdicts: Verdicts, top: int) -> Iterator[str]:
    strongest = sorted(reasons, key=lambda reason: -abs(reason.weight))
    cut = top + (len(strongest) == top + 1)
    for rule, weight in sorted(strongest[:cut], key=lambda reason: -reason.weight):
        yield f"{_figure(weight):>18}  {_rule(rule, verdicts)}"
    if rest := strongest[cut:]:
        summed = _figure(math.fsum(reason.weight for reason in rest))
        yield f"{summed:>18}  {count(len(rest), 'weaker line')}"


def _place(gap: Gap, text: str) -> str:
    before, after = text[max(gap.offset - 20, 0) : gap.offset], text[gap.offset : gap.offset + 20]
    left, right = "".join(before.split()[-1:]), "".join(after.split()[:1])
    return f"{left} {spell_gap(gap.markers)} {right}".strip()


def _rule(rule: Rule, verdicts: Verdicts) -> str:
    entry = ListedRule.of(rule, verdicts)
    remarks = f"  ({describe_intercept(rule)})" * (not rule.steps)
    remarks += f"  [{entry.verdict}]" * bool(entry.verdict)
    return f"{entry.id}  {entry.place:17} {spell_rule(rule)}{remarks}"


def _figure(weight: float) -> str:
    """With all its decimals, so that the figures add up."""
    text = f"{weight:+.6f}"
    return text[:-3] + text[-3:].rstrip("0")
