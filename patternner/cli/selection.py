"""What the `rules` commands share: which rules to take, and a corpus to find them in."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from patternner.cli.inputs import InputReader

if TYPE_CHECKING:
    from patternner.book.contents import Book
    from patternner.review.concordances.survey import Survey
    from patternner.rules.rule import Rule

Layer = Annotated[
    str | None,
    Option("--layer", metavar="LAYER", help="Only rules for entities, relations, triggers…"),
]
Type = Annotated[str | None, Option("--type", metavar="TYPE", help="Only rules that mark this.")]
Word = Annotated[
    str | None,
    Option("--word", metavar="WORD", help="Only rules that test this, as in mr, PROPN or @city."),
]
MinSupport = Annotated[
    int, Option("--min-support", "--support", metavar="N", help="Only rules this often right.")
]
Unreviewed = Annotated[bool, Option("--unreviewed", help="Only rules that have no verdict.")]
Limit = Annotated[int | None, Option("--limit", metavar="N", min=1, help="Only the first N.")]
Corpus = Annotated[
    list[Path] | None, Argument(metavar="CORPUS", help="Annotated text to take examples from.")
]
Examples = Annotated[
    int, Option("--examples", metavar="N", min=0, help="Examples, and as many counter-examples.")
]


def surveyed(
    book: "Book",
    rules: Sequence["Rule"],
    corpus: Sequence[Path] | None,
    examples: int,
    format: str | None,
    encoding: str | None,
    columns: str | None,
) -> "Survey | None":
    if not corpus:
        return None
    from patternner.review.concordances.survey import survey

    reader = InputReader(format, encoding, columns, book.language)
    result = survey(book, rules, reader.documents(corpus), examples)
    reader.summarise()
    return result
