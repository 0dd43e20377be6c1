"""Explanations as plain data, for JSON."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.document import Document, Entity
from patternner.explain.account import Account
from patternner.explain.explanation import (
    Explanation,
    Ground,
    JointComparison,
    JointPart,
    Reading,
    Reason,
    total,
)
from patternner.layers.findings import Finding
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_gap, spell_rule

Record = dict[str, Any]
_spell_gap = lru_cache(4096)(spell_gap)


class ExplanationRecords:
    """Makes the records of one book's explanations."""

    def __init__(self, verdicts: Verdicts, most: int = 3) -> None:
        """A record starts with the `most` lines that speak for the decision."""
        self._verdicts, self._most = verdicts, most
        # An entity has a hundred reasons. They are the same objects again and again, so each
        # has one record, found by its identity. Keeping the reason keeps that unique.
        self._by_identity: dict[int, Record] = {}
        self._kept: list[Reason | Rule] = []

    def __call__(self, account: Account) -> Document:
        """The annotated document, with a key that explains all that it has, its entities first."""
        document = account.document
        records = [self.of(explanation, document.text) for explanation in account.explanations()]
        return replace(document, extra={**document.extra, "explanations": records})

    def of(self, explanation: Explanation, text: str) -> Record:
        claim, found, chosen, rival, remark, rule, losers, instead, chains, joint = explanation
        return finding_record(claim, text) | {
            "found": found,
            "probability": claim.score,
            "grounds": [self._ground(ground, text) for ground in explanation.grounds(self._most)],
            "chosen": self._reading(chosen, text) if chosen else None,
            "rival": self._reading(rival, text) if rival else None,
            "remark": remark or None,
            "rule": self._rule(rule) if rule else None,
            "losers": list(map(self._rule, losers)),
            "instead": finding_record(instead, text) if instead else None,
            "chains": [[fact._asdict() for fact in chain] for chain in chains],
            "joint": self._joint(joint, text) if joint else None,
        }

    def _ground(self, ground: Ground, text: str) -> Record:
        rule, lead, gloss, uses = ground
        entries = [
            {"start": start, "end": end, "text": text[start:end], "list": name, "entry": entry}
            for start, end, name, entry in uses
        ]
        return self._rule(rule) | {"lead": lead, "gloss": gloss, "entries": entries}

    def _reading(self, reading: Reading, text: str) -> Record:
        known, scores = self._by_identity.get, [gap.score for gap in reading.gaps]
        return {
            "entities": [span_record(entity, text) for entity in reading.entities],
            "score": total(scores),
            "gaps": [
                {
                    "offset": gap.offset,
                    "markers": _spell_gap(gap.markers),
                    "score": score,
                    "rules": [known(id(reason)) or self._keep(reason) for reason in gap.reasons],
                }
                for gap, score in zip(reading.gaps, scores, strict=True)
            ],
        }

    def _joint(self, joint: JointComparison, text: str) -> Record:
        def record(part: JointPart) -> Record:
            rules = list(map(self._reason, part.reasons))
            return finding_record(part.claim, text) | {"score": part.score, "rules": rules}

        return {
            "chosen": list(map(record, joint.chosen)),
            "rival": list(map(record, joint.rival)),
            "remark": joint.remark or None,
        }

    def _keep(self, reason: Reason) -> Record:
        self._kept.append(reason)
        return self._by_identity.setdefault(id(reason), self._reason(reason))

    def _reason(self, reason: Reason) -> Record:
        return self._rule(reason.rule) | {"weight": reason.weight}

    def _rule(self, rule: Rule) -> Record:
        if id(rule) not in self._by_identity:
            key, *_, file, line = ListedRule.of(rule, self._verdicts)
            record = {"id": key, "rule": spell_rule(rule), "file": file, "line": line}
            self._by_identity[id(rule)] = record
            self._kept.append(rule)
        return self._by_identity[id(rule)]


def finding_record(finding: Finding, text: str) -> Record:
    keys = ("head", "tail") if finding.spec.is_paired else ("trigger",)
    anchors = zip(keys, finding.anchors, strict=False)
    record = {"layer": finding.layer, **span_record(finding, text)}
    return record | {key: span_record(anchor, text) for key, anchor in anchors}


def span_record(span: Entity | Finding, text: str) -> Record:
    start, end, name, *_ = span
    return {"start": start, "end": end, "type": name or None, "text": text[start:end]}
