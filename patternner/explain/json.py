"""Explanations as plain data, for JSON."""

from dataclasses import replace
from typing import Any

from patternner.book.listing import ListedRule
from patternner.book.verdicts.rules import Verdicts
from patternner.document import Document, Entity
from patternner.explain.account import Account
from patternner.explain.explanation import Explanation, JointComparison, JointPart, Reading, Reason
from patternner.layers.findings import Finding
from patternner.rules.rule import Rule
from patternner.rules.spell import spell_gap, spell_rule

Record = dict[str, Any]


class ExplanationRecords:
    """Makes the records of one book's explanations."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        # An entity has a hundred reasons. They are the same objects again and again, so each
        # has one record, found by its identity. Keeping the reason keeps that unique.
        self._by_identity: dict[int, Record] = {}
        self._kept: list[Reason] = []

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
            "chosen": self._reading(chosen, text) if chosen else None,
            "rival": self._reading(rival, text) if rival else None,
            "remark": remark or None,
            "rule": self._rule(rule) if rule else None,
            "losers": list(map(self._rule, losers)),
            "instead": finding_record(instead, text) if instead else None,
            "chains": [[fact._asdict() for fact in chain] for chain in chains],
            "joint": self._joint(joint, text) if joint else None,
        }

    def _reading(self, reading: Reading, text: str) -> Record:
        known = self._by_identity.get
        return {
            "entities": [span_record(entity, text) for entity in reading.entities],
            "score": reading.score,
            "gaps": [
                {
                    "offset": gap.offset,
                    "markers": spell_gap(gap.markers),
                    "score": gap.score,
                    "rules": [known(id(reason)) or self._keep(reason) for reason in gap.reasons],
                }
                for gap in reading.gaps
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
        entry = ListedRule.of(rule, self._verdicts)
        return {"id": entry.id, "rule": spell_rule(rule), "file": entry.file, "line": entry.line}


def finding_record(finding: Finding, text: str) -> Record:
    keys = ("head", "tail") if finding.spec.is_paired else ("trigger",)
    anchors = zip(keys, finding.anchors, strict=False)
    record = {"layer": finding.layer, **span_record(finding, text)}
    return record | {key: span_record(anchor, text) for key, anchor in anchors}


def span_record(span: Entity | Finding, text: str) -> Record:
    start, end, name, *_ = span
    return {"start": start, "end": end, "type": name or None, "text": text[start:end]}
