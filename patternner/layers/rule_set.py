"""All that the layers compile their plans from: the parts of a book, and how it is to run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patternner.layers.summary import Summary
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.text.classes import ClassTable
from patternner.text.tokens import Tokeniser


class RuleSet(NamedTuple):
    language: str
    tokeniser: Tokeniser
    summary: Summary
    rules: Sequence[Rule]
    """The book's rules that are in force."""
    reviewed: Sequence[Rule]
    """Those of them, for the layers after the entities, that a reviewer wrote or weighed."""
    lists: Mapping[str, str]
    classes: ClassTable | None
    grammar: Grammar | None
    """The book's grammar, whose matches its rules weigh."""
    unweighed: Grammar | None
    """A grammar in front of the book, whose matches stand."""
    mined_renames: Mapping[str, str]
    """The new names that types were given when the book was mined."""
    renames: Mapping[str, str]
    """The new names that types are given now."""
