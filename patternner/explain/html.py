"""An explanation as HTML: the reading that won, beside its rival."""

from collections.abc import Sequence
from math import fsum
from pathlib import Path

from patternner.document import Entity
from patternner.explain.contests import by_themselves
from patternner.explain.explanation import (
    Contest,
    Explanation,
    Gap,
    Reading,
    Reason,
    total,
)
from patternner.layers.findings import Finding
from patternner.render.html import marker_html, passage_html, rule_html
from patternner.render.markup import Html, Palette, element, joined
from patternner.rules.layers import RELATIONS, spec_of
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id

_STRONGEST, _CONTEXT = 4, 18


def claim_html(claim: Finding, text: str, palette: Palette) -> Html:
    """Its words in their colours, with those of its pair or its trigger."""
    anchors = [_span(anchor, text, palette) for anchor in claim.anchors]
    if claim.layer == RELATIONS:
        name = element(f"b.marker.{palette[claim.type]}", f"{claim.type} →".strip())
        return joined([anchors[0], name, anchors[1]], " ")
    own = _span(Entity(*claim[:3]), text, palette)
    return joined([own, joined(anchors, " → ")], " of ") if anchors else own


def explanation_html(explanation: Explanation, text: str, palette: Palette) -> Html:
    claim, found, chosen, rival, remark, rule, losers, instead, chains, contest = explanation
    parts = [element("h3", "Why " if found else "Why not ", claim_html(claim, text, palette), "?")]
    if remark:
        parts.append(element("p", remark))
    if instead:
        parts.append(element("p", "Instead: ", claim_html(instead, text, palette)))
    if rule:
        parts.append(_row(rule, "", palette))
    if contest:
        parts += _contest(contest, text, palette)
        parts += [element("p", by_themselves(claim))] if chosen else []
    if chosen and rival:
        agree = explanation.weights_agree
        other = "the best reading without it" if agree else "the best reading with it"
        lead = f"The chosen reading scores {chosen.score - rival.score:.2f} more than {other}."
        whose = "Its probability" if agree else "The probability of yours"
        odds = "" if claim.score is None else f" {whose} is {claim.score:.2f}."
        cells = [
            _heading("Chosen", chosen, claim.layer, text, palette),
            _heading(
                "Runner-up" if agree else "With it" if found else "Yours",
                rival,
                claim.layer,
                text,
                palette,
            ),
        ]
        same = element("div.gap.same", "The same in both readings")
        for ours, theirs in zip(chosen.gaps, rival.gaps, strict=True):
            cells.append(_gap(ours, text, palette))
            cells.append(same if theirs == ours else _gap(theirs, text, palette))
        parts += [element("p", lead, odds), element("div.readings", *cells)]
    parts += [element("p", "Known: ", "; ".join(map(" → ".join, chain))) for chain in chains]
    if losers:
        parts.append(element("p", "These rules of a grammar matched there too, and lost:"))
        parts += [_row(loser, "", palette) for loser in losers]
    return element("section.explanation", *parts)


def _contest(contest: Contest, text: str, palette: Palette) -> list[Html]:
    remarks = [element("p", contest.remark)] if contest.remark else []
    if not (contest.chosen or contest.rival):
        return remarks
    sides = {"Only in its answer": contest.chosen, "Only in the other": contest.rival}
    cells = [element("h4", element("span", own), _weight(total(sides[own]))) for own in sides]
    for parts in sides.values():
        rows = []
        for part in parts:
            named = element("span", claim_html(part.claim, text, palette))
            rows += [element("h5", named, _weight(part.score)), *_rows(part.reasons, palette)]
        cells.append(element("div.gap", *rows) if rows else element("div.gap.same", "Nothing"))
    lead = f"The joint search's answer leads the best other one by {contest.margin:.2f}."
    return [element("p", lead), *remarks, element("div.readings", *cells)]


def _span(span: Entity, text: str, palette: Palette) -> Html:
    return passage_html(text, span.start, span.end, [span] if span.type else [], palette)


def _heading(title: str, reading: Reading, layer: str, text: str, palette: Palette) -> Html:
    marked = [_span(own, text, palette) for own in reading.entities]
    marked += [marker_html(reading.link, palette)] if reading.link else []
    heading = element("span", f"{title}: ", joined(marked, " ") or f"no {spec_of(layer).noun}")
    return element("h4", heading, _weight(reading.score))


def _gap(gap: Gap, text: str, palette: Palette) -> Html:
    before = text[max(gap.offset - _CONTEXT, 0) : gap.offset]
    after = text[gap.offset : gap.offset + _CONTEXT]
    # Whole words only, where the text has blanks.
    before = before.partition(" ")[2] or before if gap.offset > _CONTEXT else before
    after = after.rpartition(" ")[0] or after if gap.offset + _CONTEXT < len(text) else after
    markers = (marker_html(marker, palette) for marker in gap.markers)
    place = element("h5", element("span", before, *markers, after), _weight(gap.score))
    # A pair has only this gap, so it needs no heading and has room for more lines.
    place, most = (Html(), 3 * _STRONGEST) if gap.markers[0].kind == "link" else (place, _STRONGEST)
    reasons = sorted(gap.reasons, key=lambda reason: -abs(reason.weight))
    rows = _rows(reasons[:most], palette)
    if rest := reasons[most:]:
        summed = _weight(fsum(reason.weight for reason in rest))
        summary = element("summary.reason", element("span", f"{len(rest)} more"), summed)
        rows.append(element("details", summary, *_rows(rest, palette)))
    return element("div.gap", place, *rows)


def _rows(reasons: Sequence[Reason], palette: Palette) -> list[Html]:
    return [_row(rule, _weight(weight), palette) for rule, weight in reasons]


def _row(rule: Rule, weight: str, palette: Palette) -> Html:
    name = Path(rule.file).name
    source = element("small", f"{name}:{rule.line}" if rule.line else name)
    key = rule_id(rule) if weight else ""
    return element("div.reason", rule_html(rule, palette), source, weight, data_rule=key)


def _weight(weight: float) -> Html:
    return element("span.weight.against" if weight < 0 else "span.weight", f"{weight:+.3f}")
