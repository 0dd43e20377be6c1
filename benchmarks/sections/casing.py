"""F1 on text that is all in capitals or all in lower case, for a book mined from ordinary text."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.corpora.catalogue import CONLL, WINER
from benchmarks.output import percent, table
from benchmarks.run import Run
from patternner import Document, RuleBook, evaluate

BOOKS = {"": {}, ", without `usual_spelling`": {"without": ("spellings",)}}


def report(run: Run) -> Iterator[str]:
    yield "## Capitals and lower case"
    yield "F1 on copies of the held-out text in one case. The books learned from the text as it is."
    rows = []
    for corpus in (CONLL, WINER):
        for remark, settings in BOOKS.items():
            book, outcome = run.mined(corpus, **settings)
            copies = (
                [cased(each, case) for each in outcome.gold] for case in (str.upper, str.lower)
            )
            scores = (evaluate(copy, RuleBook(book)).overall.f1 for copy in copies)
            rows.append([corpus + remark, *map(percent, (outcome.f1(), *scores))])
    yield table(["Book", "As written", "Capitals", "Lower case"], rows)


def cased(document: Document, case: Callable[[str], str]) -> Document:
    """A letter such as ß stays, so that the offsets do."""
    letters = (other if len(other := case(letter)) == 1 else letter for letter in document.text)
    return replace(document, text="".join(letters))
