"""A grammar, mined rules and their hybrid, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from patternner.book.compiled.variant import Variant
from patternner.book.contents import Book
from patternner.coupling.gap_rules import Filler, best_fillers
from patternner.document import Document
from patternner.learn.folds import cross_validate
from patternner.rulebook import RuleBook
from patternner.rules.grammar import Grammar
from patternner.rules.spell import spell_rule
from patternner.scoring import COSTS, Report
from patternner.scoring.report import changes_by_type, fault_changes
from patternner.settings import Progress, silently

HALVES = ("grammar", "mined")


@dataclass(frozen=True)
class Coupling:
    """What the three systems found in the same gold documents."""

    gold: list[Document]
    found: dict[str, list[Document]]
    """By `grammar`, `mined` and `hybrid`."""
    grammar: RuleBook
    """The grammar alone."""
    books: Sequence[Book]
    """The mined ones: one, or one for each fold."""

    def fillers(self, costs: str = "etape") -> list[Filler]:
        """The mined rules that best fill the grammar's gaps."""
        grammar, renames = self.grammar.grammar, self.grammar.renames
        assert grammar
        found = self.found["grammar"]
        return best_fillers(self.books, grammar, renames, self.gold, found, COSTS[costs])


def couple(gold: Sequence[Document], hybrid: RuleBook) -> Coupling:
    """Score a book `with_grammar`, and each half of it. Its new type names hold for `gold` too."""
    book, renames = hybrid.contents, hybrid.renames
    gold = [document.renamed(renames) for document in gold]
    grammar = _alone(hybrid.grammar, book, renames)
    systems = {"grammar": grammar, "mined": RuleBook(book).renamed(renames), "hybrid": hybrid}
    found = {name: system.predict(gold) for name, system in systems.items()}
    return Coupling(gold, found, grammar, [book])


def couple_by_folds(
    corpus: Sequence[Document],
    folds: int,
    grammars: Sequence[Path | str],
    *,
    progress: Progress = silently,
    **options: Any,
) -> Coupling:
    """Cross-validate books mined with the grammars, and without. `options` go to `mine`."""
    gold, hybrid, weighed = cross_validate(
        corpus,
        folds,
        grammars=grammars,
        progress=lambda stage: progress(f"{stage}, with the grammar"),
        **options,
    )
    _, mined, books = cross_validate(corpus, folds, progress=progress, **options)
    grammar = _alone(weighed[0].grammar, weighed[0], weighed[0].settings.renames)
    found = {"grammar": grammar.predict(gold), "mined": mined, "hybrid": hybrid}
    return Coupling(gold, found, grammar, books)


def _alone(grammar: Grammar | None, book: Book, renames: Mapping[str, str]) -> RuleBook:
    """A grammar with a book's lists and classes, but none of its rules."""
    return RuleBook(replace(book, rules=[], grammar=None), Variant(grammar, renames))


def as_dict(reports: dict[str, Report], fillers: Sequence[Filler]) -> dict[str, Any]:
    """The hybrid's report, with all three reports and what sets them apart, ready for JSON."""
    hybrid = reports["hybrid"]
    return hybrid.as_dict() | {
        "systems": {name: report.as_dict() for name, report in reports.items()},
        "change_from": {
            half: {
                "overall": fault_changes(reports[half].slot_errors, hybrid.slot_errors),
                "by_type": changes_by_type(reports[half], hybrid),
            }
            for half in HALVES
        },
        "gap_rules": [filler._asdict() | {"rule": spell_rule(filler.rule)} for filler in fillers],
    }
