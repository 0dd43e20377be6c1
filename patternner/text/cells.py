"""The values that come with the tokens of an input that has a token on each line.

Those are lemmas, parts of speech, and the user's own columns, which rules test as `column2:NNS`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.lazy import np
from patternner.settings import Settings
from patternner.text.batch import Batch
from patternner.text.kinds import column_kind, is_column
from patternner.text.spelling import normal

_WORD = re.compile("[\u4e00-\u9fff]{2}")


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


def given_values(
    documents: Sequence[Document], batch: Batch, settings: Settings
) -> dict[str, list[str]]:
    """By kind, the value at each position: the input's `lemma` and `tag` if the book reads those,
    and the columns that it tests. The pieces of a token that was cut share its values."""
    if not (settings.given_tags or settings.features or settings.columns):
        return {}
    given = [document.tokens if document.text.strip() else None for document in documents]
    filled = [document for document in documents if document.text.strip()]
    holders = batch.given_token_numbers(given)
    tokens = list(filter(None, given))

    def at_positions(by_document: Iterable[Iterable[str]]) -> list[str]:
        return np.array(["", *chain.from_iterable(by_document)], object)[holders].tolist()

    by_kind = {}
    if settings.given_tags:
        _require_tags(filled)
        by_kind["lemma"] = at_positions(part.lemmas or () for part in tokens)
        by_kind["tag"] = at_positions(part.tags or () for part in tokens)
    if settings.features:
        _require_rows(filled, settings)
    for number in settings.columns:
        cells = at_positions(part.cells[number] for part in tokens)
        by_kind[column_kind(number)] = list(map(cache(normal), cells))
    return by_kind


def _require_tags(documents: Iterable[Document]) -> None:
    for document in documents:
        if not (document.tokens and document.tokens.lemmas and document.tokens.tags):
            raise PatternnerError(
                f"document {document.id!r} lacks lemmas or parts of speech, which a book mined "
                "with --given-tags needs. Give CoNLL-U, TreeTagger output or a DocBin that has "
                "both, or mine without --given-tags."
            )


def _require_rows(documents: Iterable[Document], settings: Settings) -> None:
    """Refuse a document that lacks what the book's template was applied to."""
    for document in documents:
        present = document.tokens.cells if document.tokens else ()
        if lacking := [str(number) for number in settings.columns if number not in present]:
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
