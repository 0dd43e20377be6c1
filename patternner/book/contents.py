"""The contents of a rule book, in memory."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from patternner.book.verdicts.entries import EntryVerdicts
from patternner.book.verdicts.examples import Examples
from patternner.book.verdicts.rules import Verdicts
from patternner.formats.tables.facts import Fact
from patternner.layers.summary import Summary
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.settings import Settings
from patternner.text.classes import ClassTable
from patternner.text.pack import Pack

MINED, CUES, NAMES = "mined.rules", "cues.rules", "names.rules"
RULE_FILES = (MINED, NAMES, CUES)


@dataclass(frozen=True)
class Book:
    """A rule book as data. `RuleBook` runs one."""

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
    """The verdicts on rules, hand edits included."""
    edits: Verdicts = field(default_factory=dict)
    """The hand edits of the rule files."""
    lines: Sequence[Rule] = ()
    """If the book was read from disk, the rules as its files have them, before any verdict."""
    facts: Sequence[Fact] = ()
    """What paths lead through: the corpus's relations, and the facts that the user knows."""
    folder: Path | None = None
    """The folder that it was read from, or that of the earlier book which it is to replace."""
    entry_verdicts: EntryVerdicts = field(default_factory=dict)
    """The verdicts on entries of word lists, hand edits included."""
    entry_edits: EntryVerdicts = field(default_factory=dict)
    """The hand edits of the lists' files."""
    name_tables: Mapping[str, str] = field(default_factory=dict)
    """The text of those of the NAME_TABLES that it has: verdicts on names, and the corpus's ids."""
    examples: Examples = field(default_factory=dict)
    """The passages that a reviewer has corrected, and that the book must go on getting right."""
    repaired: Set[str] = frozenset()
    """The ids of the verdicts that mining added for those, and that are not yet in any folder."""
    is_grouped: bool = True
    """Whether its rules stand by type. In format 1 they stand by usefulness alone."""
