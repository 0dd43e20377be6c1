"""Explanations as plain data, for JSON."""

from dataclasses import replace
from typing import Any

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.document import Document, Entity
from patternner.explain.account import Account
from patternner.explain.explanation import Contest, Explanation, Reading, Reason
from patternner.layers.findings import Finding
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_gap, spell_rule

Record = dict[str, Any]


class Records:
    """For the explanations of one book."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        # An entity has a hundred reasons. They are the same objects again and again, so each
        # has one record, found by its identity. Keeping the reason keeps that unique.
        self._of_reason: dict[int, Record] = {}
        self._reasons: list[Reason] = []

    def __call__(self, account: Account) -> Document:
        """The annotated document, with a key that explains all that it has, its entities first."""
        document = account.document
        records = [self.of(own, document.text) for own in account.explanations()]
        return replace(document, extra={**document.extra, "explanations": records})

    def of(self, explanation: Explanation, text: str) -> Record:
        claim, found, chosen, rival, remark, rule, losers, instead, chains, contest = explanation
        return claim_record(claim, text) | {
            "found": found,
            "probability": claim.score,
            "chosen": self._reading(chosen, text) if chosen else None,
            "rival": self._reading(rival, text) if rival else None,
            "remark": remark or None,
            "rule": self._rule(rule) if rule else None,
            "losers": list(map(self._rule, losers)),
            "instead": claim_record(instead, text) if instead else None,
            "chains": [[fact._asdict() for fact in chain] for chain in chains],
            "joint": self._contest(contest, text) if contest else None,
        }

    def _reading(self, reading: Reading, text: str) -> Record:
        known = self._of_reason.get
        return {
            "entities": [entity_record(entity, text) for entity in reading.entities],
            "score": reading.score,
            "gaps": [
                {
                    "offset": gap.offset,
                    "markers": spell_gap(gap.markers),
                    "score": gap.score,
                    "rules": [known(id(own)) or self._remembered(own) for own in gap.reasons],
                }
                for gap in reading.gaps
            ],
        }

    def _contest(self, contest: Contest, text: str) -> Record:
        chosen, rival = (
            [
                claim_record(part.claim, text)
                | {"score": part.score, "rules": list(map(self._reason, part.reasons))}
                for part in parts
            ]
            for parts in (contest.chosen, contest.rival)
        )
        return {"chosen": chosen, "rival": rival, "remark": contest.remark or None}

    def _remembered(self, reason: Reason) -> Record:
        self._reasons.append(reason)
        return self._of_reason.setdefault(id(reason), self._reason(reason))

    def _reason(self, reason: Reason) -> Record:
        return self._rule(reason.rule) | {"weight": reason.weight}

    def _rule(self, rule: Rule) -> Record:
        entry = ListedRule.of(rule, self._verdicts)
        return {"id": entry.id, "rule": spell_rule(rule), "file": entry.file, "line": entry.line}


def claim_record(claim: Finding, text: str) -> Record:
    keys = ("head", "tail") if len(claim.anchors) == 2 else ("trigger",)
    anchors = zip(keys, claim.anchors, strict=False)
    own = {"layer": claim.layer, **entity_record(claim, text)}
    return own | {key: entity_record(anchor, text) for key, anchor in anchors}


def entity_record(entity: Entity | Finding, text: str) -> Record:
    start, end, name, *_ = entity
    return {"start": start, "end": end, "type": name or None, "text": text[start:end]}
