"""What changed between two books: in their rules and lists, and in what they find."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from patternner.book.word_lists import entries_in
from patternner.document import Document
from patternner.layers.findings import Finding, findings_of, scored_as
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id
from patternner.scoring.report import judged_layers


class RuleChange(NamedTuple):
    id: str
    before: Rule | None
    after: Rule | None

    @property
    def kind(self) -> str:
        return "removed" if not self.after else "reweighed" if self.before else "added"

    @property
    def rule(self) -> Rule:
        return next(filter(None, (self.after, self.before)))

    @property
    def weights(self) -> list[float | None]:
        return [rule.marker_weight if rule else None for rule in (self.before, self.after)]


class ListChange(NamedTuple):
    name: str
    kind: str
    """`added`, `removed` or `changed`."""
    gained: list[str]
    lost: list[str]


class ClaimChange(NamedTuple):
    kind: str
    """`gained` or `lost`."""
    document: Document
    claim: Finding
    right: bool | None
    """Whether the text's own annotation has it; None if it does not say."""


def rule_changes(before: Sequence[Rule], after: Sequence[Rule]) -> list[RuleChange]:
    """Rules before cues, each with the largest change of weight first."""
    old, new = ({rule_id(rule): rule for rule in rules} for rules in (before, after))
    changes = [
        RuleChange(key, old.get(key), new.get(key))
        for key in old | new
        if key not in old or key not in new or old[key].weight != new[key].weight
    ]

    def rank(change: RuleChange) -> tuple[bool, float]:
        first, second = change.weights
        return change.rule.support is None, -abs((first or 0) - (second or 0))

    return sorted(changes, key=rank)


def list_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[ListChange]:
    """By name. Of each list's entries, the corpus's come first."""
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            old, new = (dict.fromkeys(entries_in(lists.get(name, ""))) for lists in (before, after))
            gained, lost = [e for e in new if e not in old], [e for e in old if e not in new]
            kind = "removed" if name not in after else "changed" if name in before else "added"
            if gained or lost or kind != "changed":
                yield ListChange(name, kind, gained, lost)


def claim_changes(
    documents: Sequence[Document], before: Sequence[Document], after: Sequence[Document]
) -> Iterator[ClaimChange]:
    """In the order of the text. `before` and `after` are the documents as two books tag them."""
    labelled = {claim.layer for document in documents for claim in findings_of(document)}
    for document, *sides in zip(documents, before, after, strict=True):
        old, new = ({claim.bare for claim in findings_of(side)} for side in sides)
        gold = set(map(scored_as, findings_of(document)))
        known = {
            claim.bare for side in sides for claim in findings_of(judged_layers(side, document))
        }
        for claim in sorted(old ^ new):
            right = scored_as(claim) in gold if claim in known and claim.layer in labelled else None
            yield ClaimChange("gained" if claim in new else "lost", document, claim, right)
