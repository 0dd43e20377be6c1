"""Explanations as plain data, for JSON."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from patternner.document import Document, Entity
from patternner.model.listing import Entry
from patternner.model.verdicts import Verdicts
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_gap
from patternner.tasks.explaining.claims import Claim
from patternner.tasks.explaining.explain import Account
from patternner.tasks.explaining.explanation import Contest, Explanation, Reading, Reason


def with_explanations(account: Account, verdicts: Verdicts) -> Document:
    """The annotated document, with a key that explains all that it has, its entities first."""
    document = account.document
    records = [explanation_record(own, document.text, verdicts) for own in account.explanations()]
    return replace(document, extra={**document.extra, "explanations": records})


def explanation_record(explanation: Explanation, text: str, verdicts: Verdicts) -> dict[str, Any]:
    claim, found, chosen, rival, remark, rule, losers, instead, chains, contest = explanation
    return claim_record(claim, text) | {
        "found": found,
        "probability": claim.score,
        "chosen": _reading(chosen, text, verdicts) if chosen else None,
        "rival": _reading(rival, text, verdicts) if rival else None,
        "remark": remark or None,
        "rule": _rule(rule, verdicts) if rule else None,
        "losers": [_rule(loser, verdicts) for loser in losers],
        "instead": claim_record(instead, text) if instead else None,
        "chains": [[fact._asdict() for fact in chain] for chain in chains],
        "joint": _contest(contest, text, verdicts) if contest else None,
    }


def claim_record(claim: Claim, text: str) -> dict[str, Any]:
    keys = ("head", "tail") if len(claim.anchors) == 2 else ("trigger",)
    anchors = zip(keys, claim.anchors, strict=False)
    own = {"layer": claim.layer, **entity_record(claim, text)}
    return own | {key: entity_record(anchor, text) for key, anchor in anchors}


def entity_record(entity: Entity | Claim, text: str) -> dict[str, Any]:
    start, end, name, *_ = entity
    return {"start": start, "end": end, "type": name or None, "text": text[start:end]}


def _reading(reading: Reading, text: str, verdicts: Verdicts) -> dict[str, Any]:
    return {
        "entities": [entity_record(entity, text) for entity in reading.entities],
        "score": reading.score,
        "gaps": [
            {
                "offset": gap.offset,
                "markers": spell_gap(gap.markers),
                "score": gap.score,
                "rules": _reasons(gap.reasons, verdicts),
            }
            for gap in reading.gaps
        ],
    }


def _contest(contest: Contest, text: str, verdicts: Verdicts) -> dict[str, Any]:
    chosen, rival = (
        [
            claim_record(part.claim, text)
            | {"score": part.score, "rules": _reasons(part.reasons, verdicts)}
            for part in parts
        ]
        for parts in (contest.chosen, contest.rival)
    )
    return {"chosen": chosen, "rival": rival, "remark": contest.remark or None}


def _reasons(reasons: list[Reason], verdicts: Verdicts) -> list[dict[str, Any]]:
    return [_rule(rule, verdicts) | {"weight": own} for rule, own in reasons]


def _rule(rule: Rule, verdicts: Verdicts) -> dict[str, Any]:
    record = _unreviewed(rule)
    return _record(Entry.of(rule, verdicts)) if record["id"] in verdicts else dict(record)


@lru_cache(maxsize=1 << 16)
def _unreviewed(rule: Rule) -> dict[str, Any]:
    """An entity has a hundred reasons, and most of them come again and again."""
    return _record(Entry.of(rule, {}))


def _record(entry: Entry) -> dict[str, Any]:
    record = entry.as_dict()
    return {key: record[key] for key in ("id", "rule", "file", "line")}
