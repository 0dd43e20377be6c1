"""Why a corpus disagrees with a match of a rule, in a few words."""

from collections.abc import Sequence

from patternner.document import Entity, nesting_levels
from patternner.layers.findings import Finding
from patternner.review.concordances.search import ConcordanceLine
from patternner.rules.rule import Marker, Rule


def disagreement(line: ConcordanceLine, rule: Rule) -> str:
    """What the corpus has in place of the rule's markers: `loc “Oslo”`, `no entity`. A span of
    another level is named with its level, since it would otherwise seem to agree."""
    gold, text = line.gold(), line.document.text
    if rule.spec.is_link:
        return ", ".join(finding.type for finding in gold) or f"no {rule.spec.noun}"

    def named(span: Entity) -> str:
        return Finding(span.start, span.end, span.type or rule.spec.noun).named(text)

    levels = dict(enumerate(nesting_levels(Entity(*finding[:3]) for finding in gold), 1))
    for level, spans in levels.items():
        if level != rule.level and (agreeing := _agreeing(line, spans)):
            outer = _touched(line, levels.get(level - 1, []))
            place = f"inside {named(outer[0])}" if outer else "inside nothing"
            return f"{named(agreeing)} at level {level}, {place}"
    touched = _touched(line, levels.get(rule.level, []))
    at_level = f" at level {rule.level}" if rule.level > 1 else ""
    return (", ".join(map(named, touched)) or f"no {rule.spec.noun}") + at_level


def _agreeing(line: ConcordanceLine, spans: Sequence[Entity]) -> Entity | None:
    """The span that has the first marker, if the spans have them all."""
    holders = [
        next((span for span in spans if _has(span, offset, marker)), None)
        for offset, marker in line.markers
    ]
    return holders[0] if all(holders) else None


def _has(span: Entity, offset: int, marker: Marker) -> bool:
    places = {
        "open": offset == span.start,
        "close": offset == span.end,
        "inside": span.start < offset < span.end,
    }
    return places.get(marker.kind, False) and marker.type in ("", span.type)


def _touched(line: ConcordanceLine, spans: Sequence[Entity]) -> list[Entity]:
    """Those over the marked words, or over the words on either side of a single marker."""
    first, last, text = line.markers[0][0], line.markers[-1][0], line.document.text
    if first == last:
        first = line.start + len(text[line.start : first].rstrip()) - 1
        last = line.end - len(text[last : line.end].lstrip()) + 1
    return [span for span in spans if span.start < last and first < span.end]
