"""What a rule book holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from patternner.book.entry_verdicts import EntryVerdicts
from patternner.book.verdicts import Verdicts
from patternner.formats.tables.facts import Fact
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.settings import Settings
from patternner.text.classes import ClassTable
from patternner.text.pack import Pack

MINED, CUES, NAMES = "mined.rules", "cues.rules", "names.rules"
RULE_FILES = (MINED, NAMES, CUES)


class Learned(NamedTuple):
    """The rules for one level, and how many were found and passed the filter on the way."""

    rules: list[Rule]
    found: int
    informative: int


@dataclass(frozen=True)
class Summary:
    """What mining read and found."""

    fingerprint: str
    documents: int
    sentences: int
    tokens: int
    entities: Mapping[str, int]
    """Those that were learned from, by type."""
    entities_left_out: int
    """Those that cross another, or are nested deeper than the book goes."""
    rules_found: int
    """Rules that met the support and the confidence."""
    rules_informative: int
    """Those of them that passed the filter, and were weighed."""
    layers: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each layer after the entities, what was learned from, by type."""
    signatures: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For each relation, the types of head and tail that it had. It is tried on no others."""
    subjects: Mapping[str, str] = field(default_factory=dict)
    """The types that are related across sentences, and which entity of each: first or latest."""
    mutual: Sequence[str] = ()
    """The relations that may hold of a pair which is also related the other way."""
    described: Sequence[Sequence[str]] = ()
    """The types of head and tail that had a descriptor. Its weights are tried on no others."""
    head_first: bool = False
    """Whether the head always came before the tail in those pairs."""

    @property
    def types(self) -> set[str]:
        """Those of every layer."""
        return set(self.entities).union(*self.layers.values())


@dataclass(frozen=True)
class Book:
    language: str
    settings: Settings
    summary: Summary
    rules: Sequence[Rule]
    pack: Pack
    lists: Mapping[str, str] = field(default_factory=dict)
    """The text of each word list, by name, as the verdicts leave it."""
    classes: ClassTable | None = None
    grammar: Grammar | None = None
    """The grammar whose matches the rules weigh."""
    warnings: Sequence[str] = ()
    verdicts: Verdicts = field(default_factory=dict)
    """All that stand, hand edits included."""
    edits: Verdicts = field(default_factory=dict)
    """The hand edits of the rule files."""
    lines: Sequence[Rule] = ()
    """Of a book on disk, the rules as its files have them. `rules` are those in force."""
    facts: Sequence[Fact] = ()
    """What paths lead through: the corpus's relations, and the facts that the user knows."""
    folder: Path | None = None
    """Where it was read, or where the book was that it is mined to succeed."""
    entry_verdicts: EntryVerdicts = field(default_factory=dict)
    """All that stand on entries of word lists, hand edits included."""
    entry_edits: EntryVerdicts = field(default_factory=dict)
    """The hand edits of the lists' files."""
    is_grouped: bool = True
    """Whether its rules stand by type. In format 1 they stand by usefulness alone."""
