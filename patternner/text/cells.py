"""The user's own columns, whose cells rules test as `column2:NNS`."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.settings import Settings
from patternner.text.batch import Batch
from patternner.text.kinds import column_kind, is_column
from patternner.text.spelling import normal
from patternner.text.vocabulary import Vocabulary

COLUMN = "column"
_WORD = re.compile("[\u4e00-\u9fff]{2}")
Cells = tuple[tuple[str, str], ...]
"""One token's items, each as a kind and a value."""


def has_words(document: Document) -> bool:
    """Whether a document came with Chinese or Japanese words as tokens, and not characters."""
    if not (tokens := document.tokens):
        return False
    spans = zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)
    return any(_WORD.search(document.text, start, end) for start, end in spans)


def require_read(kinds: Iterable[str], settings: Settings) -> None:
    """Refuse rules that test a column which is not read, and so would never match."""
    if unread := sorted(set(filter(is_column, kinds)) - set(map(column_kind, settings.columns))):
        raise PatternnerError(
            f"a rule tests {unread[0]}:, but only a book that was mined with a --template reads "
            "columns, and only those that the template names. Mine with one, or drop the rule."
        )


def _require_rows(documents: Sequence[Document], settings: Settings) -> None:
    """Refuse a document that lacks what the book's template was applied to."""
    for document in documents:
        if not document.text.strip():
            continue
        own = document.tokens.cells if document.tokens else ()
        if lacking := [str(number) for number in settings.columns if number not in own]:
            raise PatternnerError(
                f"document {document.id!r} lacks column {' and '.join(lacking)} of the file that "
                "this book was mined from with --template. Give a token on each line, with the "
                "same columns. If one of them was taken for the tags, give --columns: the token's "
                "column and the tag's, or 0 for no tags."
            )
        if settings.given_tokens and not document.tokens:
            raise PatternnerError(
                f"document {document.id!r} is not split into words, as the corpus was that this "
                "book was mined from with --template. Give a word on each line."
            )


def given_cells(
    documents: Sequence[Document], batch: Batch, settings: Settings
) -> list[Cells] | None:
    """Those at each position, if the book tests any. The pieces of a token share its own."""
    if settings.features:
        _require_rows(documents, settings)
    if not (columns := settings.columns):
        return None
    kinds = list(map(column_kind, columns))
    given = [own.tokens if own.text.strip() else None for own in documents]
    rows = [
        row
        for tokens in filter(None, given)
        for row in zip(*(tokens.cells[number] for number in columns), strict=True)
    ]
    named = {row: tuple(zip(kinds, map(normal, row), strict=True)) for row in set(rows)}
    cells = [(), *map(named.__getitem__, rows)]
    return list(map(cells.__getitem__, batch.holders(given).tolist()))


def cell_columns(cells: Sequence[Cells], vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """By kind, the item of each word. Word 0 is the edge."""
    return {
        own[0][0]: vocabulary.numbers(own[0][0], ["", *(value for _, value in own)])
        for own in zip(*cells[1:], strict=True)
    }
