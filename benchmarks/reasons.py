"""How many rules a reader must look at to see why an entity was found."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from patternner import Document, RuleBook
from patternner.document import outermost


def reason_counts(book: RuleBook, documents: Iterable[Document]) -> Iterator[int]:
    """For each outermost entity that the book finds, the lines that add a positive weight to it:
    to the whole of it, to either end, or to a gap inside it."""
    for document in documents:
        account = book.explain(replace(document, entities=()))
        outer = {entity[:3] for entity in outermost(account.document.entities)}
        for claim, _, chosen, *_ in account.explanations("entities"):
            if chosen and claim[:3] in outer:
                gaps = (gap for gap in chosen.gaps if claim.start <= gap.offset <= claim.end)
                yield len({rule for gap in gaps for rule, weight, _ in gap.reasons if weight > 0})
