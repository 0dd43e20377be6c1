"""Signatures: the types of a head and a tail. They limit the pairs on which rules are tried."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.rules.layers import HEAD, TAIL
from patternner.rules.rule import Both, Rule
from patternner.text.vocabulary import Item

Signature = tuple[str, str]
"""The empty type stands for any."""
EVERY_PAIR = ("", "")


class Scope(NamedTuple):
    """The pairs on which the rules of one layer are tried."""

    of_weights: Mapping[str, Sequence[Signature]]
    """For each type that has rules with a weight."""
    of_grammar: Sequence[Signature]
    """For all the rules without a weight."""
    head_first: bool = False
    """Whether the weights are only for a head that comes before its tail."""


def signature(rule: Rule) -> Signature:
    """The types that a rule asks of its pair, where it asks for just one."""
    asked = {}
    for step in rule.steps:
        for test in step.tests if isinstance(step, Both) else [step]:
            if isinstance(test, Item) and test.value:
                asked[test.kind] = test.value
    return asked.get(HEAD, ""), asked.get(TAIL, "")


def signatures_in(rules: Iterable[Rule], layer: str) -> list[Signature]:
    return sorted({signature(rule) for rule in rules if rule.layer == layer})


def admits(signatures: Iterable[Signature], types: Sequence[str]) -> np.ndarray:
    """Whether any signature admits each two `types`, numbered as by `Candidates.signatures`."""
    admitted, names = np.zeros((len(types), len(types)), np.bool_), np.array(types, str)
    for head, tail in signatures:
        admitted |= np.outer((names == head) | (not head), (names == tail) | (not tail))
    return admitted.ravel()
