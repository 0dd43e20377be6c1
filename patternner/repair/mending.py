"""Mend a whole passage, and hold a book to its examples.

A trial only foresees what a repair does. Here the repaired book is compiled and run, and whatever
it still gets wrong is repaired in turn: an inner entity, or what two repairs do together.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from patternner.book.verdicts.examples import PassageVerdict
from patternner.document import Document
from patternner.repair.corrections import Correction, PassageMistake
from patternner.repair.repairer import Repairer
from patternner.repair.repairs import Repair, RepairProposal, merged, named, with_repairs
from patternner.rulebook import RuleBook, warn_of

_MOST_ROUNDS = 5


class Mending(NamedTuple):
    book: RuleBook
    """In memory, with the repairs."""
    repairs: list[Repair]
    left: list[RepairProposal]
    """The mistakes that remain."""


def mend(
    repairer: Repairer, corrections: Sequence[Correction], first: Sequence[Repair] = ()
) -> Mending:
    """Make the `first` repairs, and then the best one for each mistake that is left. The book's
    examples that held before go on holding."""
    contents = repairer.book.contents
    corrections = [correction._replace(focus=None) for correction in corrections]
    given = {correction.example.passage.text: correction.example for correction in corrections}
    others = [example for text, example in contents.examples.items() if text not in given]
    failed = [example for example, _ in repairer.failing(others)]
    holding = [example for example in others if example not in failed]
    contents = replace(contents, examples={**contents.examples, **given})
    repairs, step = list[Repair](), list(first)
    for rounds_left in reversed(range(_MOST_ROUNDS + 1)):
        if step:
            repairs += step
            contents = with_repairs(contents, step)
            repairer = repairer.for_book(RuleBook(contents))
        broken = [Correction.of(example) for example, _ in repairer.failing(holding)]
        left = [p for correction in (*corrections, *broken) for p in repairer.propose(correction)]
        step = [proposal.repairs[0] for proposal in left if proposal.repairs]
        if not (step and rounds_left):
            break
    return Mending(repairer.book, repairs, left)


def honour_examples(book: RuleBook, corpus: Iterable[Document]) -> RuleBook:
    """A book that was just mined, repaired wherever it fails one of its examples."""
    examples = list(book.contents.examples.values())
    if not (examples and book.annotator.plan.entities.has_weights):
        return book
    repairer = Repairer(book, corpus, only_adds=True)
    if failing := [Correction.of(example) for example, _ in repairer.failing(examples)]:
        book, repairs, _ = mend(repairer, failing)
        book = book.reviewed(replace(book.contents, repaired=merged(repairs)[0].keys()))
        warn_of(f"no repair was found for {failure}" for failure in example_failures(book))
    return book


def example_failures(book: RuleBook) -> Iterator[str]:
    """A message for each of the book's examples that it gets wrong."""
    for example, mistakes in Repairer(book).failing(list(book.contents.examples.values())):
        yield f"{example.place or 'an example'}: " + "; ".join(_told(example, m) for m in mistakes)


def _told(example: PassageVerdict, mistake: PassageMistake) -> str:
    text = example.passage.text
    return f"wanted {named(mistake.wanted, text)}, found {named(mistake.found, text)}"
