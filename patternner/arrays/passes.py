"""A grammar's passes as the kernel runs them, and what they find."""

from __future__ import annotations

from typing import Any, NamedTuple

from patternner.arrays.automaton import Automaton
from patternner.arrays.ragged import Ragged
from patternner.arrays.spans import Spans
from patternner.lazy import np


class Passes(NamedTuple):
    automata: list[Automaton]
    """Their slots are numbered throughout. Each pair of slots proposes a span."""
    rule: np.ndarray
    state: np.ndarray
    """For each pair of slots."""
    force: np.ndarray
    """For each rule."""
    inside: Ragged
    """The items of a token in an entity, by `INSIDE_ROWS * state + is_first + 2 * is_last`."""


class Findings(NamedTuple):
    entities: Spans
    """At every depth; the outer come later."""
    rule: np.ndarray
    parent: np.ndarray
    """For each entity, the one directly around it, or -1."""
    proposals: Spans
    proposed_by: np.ndarray
    outcome: np.ndarray
    """Every span that a rule matched, that rule, and what became of it."""
    pass_ends: np.ndarray
    """For each pass, the number of proposals up to its end."""

    @classmethod
    def of(cls, arrays: Any) -> Findings:
        """From a kernel's plain tuples."""
        entities, rule, parent, proposals, *rest = arrays
        return cls(Spans(*entities), rule, parent, Spans(*proposals), *rest)
