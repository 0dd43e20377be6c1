"""On which pairs of entities the rules for relations and descriptors are tried."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.layers.summary import Summary
from patternner.rules.layers import DESCRIPTORS, HEAD, RELATIONS, TAIL
from patternner.rules.rule import Both, Rule
from patternner.text.vocabulary import Item

Signature = tuple[str, str]
"""The types of a head and a tail. The empty one stands for any."""
EVERY_PAIR = ("", "")


class Constraints(NamedTuple):
    """For relations."""

    signatures: Mapping[str, Collection[Signature]]
    """For each relation that has weights, the pairs on which it is tried."""
    of_grammar: Collection[Signature]
    mutual: Collection[str]
    subjects: Mapping[str, str]

    @classmethod
    def of(
        cls,
        summary: Summary,
        weighted: Sequence[Rule],
        by_hand: Sequence[Rule],
        unweighed: Sequence[Rule],
    ) -> "Constraints":
        """The corpus's pairs, and those that the weighted rules written `by_hand` name. A relation
        that has neither is tried on every pair."""
        known = {name: _pairs(own) for name, own in summary.signatures.items()}
        for rule in (own for own in by_hand if own.layer == RELATIONS):
            name, named = rule.marks[0].marker.type, signature(rule)
            speaks_for = (rule.marker_weight or 0) > 0
            if speaks_for and (all(named) or name not in summary.signatures):
                known.setdefault(name, set()).add(named)
        names = sorted({rule.marks[0].marker.type for rule in weighted if rule.layer == RELATIONS})
        return cls(
            {name: sorted(known.get(name) or [EVERY_PAIR]) for name in names},
            _asked_by(unweighed, RELATIONS),
            summary.mutual,
            summary.subjects,
        )


class Scope(NamedTuple):
    """For descriptors."""

    of_weights: Collection[Signature]
    head_first: bool
    """Whether the weights are only for a head that comes before its tail."""
    of_grammar: Collection[Signature]

    @classmethod
    def of(
        cls,
        summary: Summary,
        weighted: Sequence[Rule],
        by_hand: Sequence[Rule],
        unweighed: Sequence[Rule],
    ) -> "Scope":
        known, named = _pairs(summary.described), _asked_by(by_hand, DESCRIPTORS)
        known |= {own for own in named if all(own) or not known}
        return cls(
            sorted(known) if any(rule.layer == DESCRIPTORS for rule in weighted) else [],
            summary.head_first and not named,
            _asked_by(unweighed, DESCRIPTORS),
        )


def signature(rule: Rule) -> Signature:
    """The types that a rule asks of its pair, where it asks for just one."""
    tests = (
        test for step in rule.steps for test in (step.tests if isinstance(step, Both) else [step])
    )
    asked = {test.kind: test.value for test in tests if isinstance(test, Item) and test.value}
    return asked.get(HEAD, ""), asked.get(TAIL, "")


def admits(signatures: Iterable[Signature], types: Sequence[str]) -> np.ndarray:
    """For each head's type and tail's type, as one number, whether a signature admits them."""
    admitted, names = np.zeros((len(types), len(types)), np.bool_), np.array(types, str)
    for head, tail in signatures:
        admitted |= np.outer((names == head) | (not head), (names == tail) | (not tail))
    return admitted.ravel()


def _pairs(listed: Iterable[Sequence[str]]) -> set[Signature]:
    return {(head, tail) for head, tail in listed}


def _asked_by(rules: Iterable[Rule], layer: str) -> list[Signature]:
    return sorted({signature(rule) for rule in rules if rule.layer == layer})
