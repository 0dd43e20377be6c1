"""Cross-validation: each document is annotated by a book that was mined without it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from patternner.book.contents import Book
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.tables.facts import known_facts
from patternner.learn.api import CorpusSource, documents_of, language_of, mine
from patternner.settings import Progress, silently
from patternner.text.analysis import Analyser
from patternner.text.pack import pack_language


def held_out_predictions(
    corpus: CorpusSource, folds: int, **options: Any
) -> tuple[list[Document], list[Document]]:
    """The gold documents, and each as annotated by a book that was mined from the other folds.
    `options` go to `mine`. Pass the result to `compare`.

    A document is never shared between folds, unless there are fewer documents than folds; each
    is then cut into runs of sentences.
    """
    return cross_validate(corpus, folds, **options)[:2]


def cross_validate(
    corpus: CorpusSource, folds: int, *, progress: Progress = silently, **options: Any
) -> tuple[list[Document], list[Document], list[Book]]:
    """As `held_out_predictions`, with the book of each fold."""
    from sklearn.model_selection import KFold

    options["language"] = options.get("language") or pack_language(options.get("pack"))
    documents = documents_of(corpus, options.get("language"))
    options["language"] = language_of(
        documents, options.get("language"), options.get("grammars", ())
    )
    if options.get("facts") is not None:  # once, since they may come as an iterator
        options["facts"] = known_facts(options["facts"], options["language"])
    if len(documents) < folds and any(d.relations or d.events for d in documents):
        raise PatternnerError(
            f"relations and events are cross-validated by whole documents, and there are only "
            f"{len(documents)}. Give fewer --folds, or split the documents."
        )
    if len(documents) < folds:
        progress(f"Fewer documents than folds: cutting each into {folds} runs of sentences")
        documents = list(runs_of_sentences(documents, options["language"], folds))
    if not 2 <= folds <= len(documents):
        raise PatternnerError("--folds must be at least 2, and at most the number of sentences.")
    gold = [document.renamed(options.get("renames") or {}) for document in documents]
    predicted, books = list(gold), []
    splits = KFold(folds, shuffle=True, random_state=0).split(documents)
    for fold, (train, test) in enumerate(splits, 1):
        progress(f"Fold {fold} of {folds}")
        book = mine([documents[i] for i in train], **options)
        books.append(book.contents)
        found = book.predict([gold[i] for i in test], given_entities=book.settings.given_entities)
        for i, document in zip(test, found, strict=True):
            predicted[i] = document
    return gold, predicted, books


def runs_of_sentences(
    documents: Sequence[Document], language: str, count: int
) -> Iterator[Document]:
    """Each document as `count` runs of sentences. These do not keep the tokens that show where to
    cut, which were fitted to the gold entities and would help in finding them."""
    split = Analyser(language).splitter.with_tokens(documents)
    for document, tokens in zip(documents, (copy.tokens for copy in split), strict=True):
        assert tokens and tokens.sentences is not None
        total = len(tokens.sentences)
        cuts = np.unique(np.linspace(0, total, min(count, total) + 1).astype(int))[1:-1]
        offsets = [0, *tokens.starts[tokens.sentences[cuts]].tolist(), len(document.text)]
        for start, end in pairwise(offsets):
            yield replace(document.excerpt(start, end), id=f"{document.id}@{start}")
