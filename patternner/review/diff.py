"""What changed between two books: in their rules and lists, and in what they find."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from patternner.book.word_lists import entries_in
from patternner.document import Document
from patternner.layers.findings import Finding, findings_of, scored_as
from patternner.rulebook import RuleBook
from patternner.rules.layers import LAYER_NAMES
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id
from patternner.scoring.report import compare, scorable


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


class FindingChange(NamedTuple):
    kind: str
    """`gained` or `lost`."""
    document: Document
    finding: Finding
    right: bool | None
    """Whether the text's annotation has it; None if it does not say."""


class BookDiff(NamedTuple):
    rules: list[RuleChange]
    lists: list[ListChange]
    findings: dict[str, list[FindingChange]]
    """For each layer that either book has."""
    f1: dict[str, tuple[float, float]]
    """Before and after, for each of the main measures of the texts' annotation."""


def diff_books(old: RuleBook, new: RuleBook, documents: Sequence[Document]) -> BookDiff:
    found = [book.predict(documents) for book in (old, new)]
    changes = list(_finding_changes(documents, *found))
    layers = {rule.layer for rule in (*old.rules, *new.rules)}
    layers |= {change.finding.layer for change in changes}
    before, after = (compare(documents, side).headlines for side in found)
    return BookDiff(
        _rule_changes(old.rules, new.rules),
        list(_list_changes(old.contents.lists, new.contents.lists)),
        {
            layer: [change for change in changes if change.finding.layer == layer]
            for layer in LAYER_NAMES
            if layer in layers
        },
        {name: (before[name].f1, after[name].f1) for name in before},
    )


def _rule_changes(before: Sequence[Rule], after: Sequence[Rule]) -> list[RuleChange]:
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


def _list_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[ListChange]:
    """By name. Of each list's entries, the corpus's come first."""
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            old, new = (dict.fromkeys(entries_in(lists.get(name, ""))) for lists in (before, after))
            gained = [entry for entry in new if entry not in old]
            lost = [entry for entry in old if entry not in new]
            kind = "removed" if name not in after else "changed" if name in before else "added"
            if gained or lost or kind != "changed":
                yield ListChange(name, kind, gained, lost)


def _finding_changes(
    documents: Sequence[Document], before: Sequence[Document], after: Sequence[Document]
) -> Iterator[FindingChange]:
    """In the order of the text. `before` and `after` are the documents as two books tag them."""
    gold_layers = {finding.layer for document in documents for finding in findings_of(document)}
    for document, *sides in zip(documents, before, after, strict=True):
        old, new = ({finding.bare for finding in findings_of(side)} for side in sides)
        gold = set(map(scored_as, findings_of(document)))
        scored = {f.bare for side in sides for f in findings_of(scorable(side, document))}
        for finding in sorted(old ^ new):
            is_scored = finding in scored and finding.layer in gold_layers
            right = scored_as(finding) in gold if is_scored else None
            yield FindingChange("gained" if finding in new else "lost", document, finding, right)
