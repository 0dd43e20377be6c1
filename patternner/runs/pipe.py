"""`RuleBook.pipe` with several processes, or with a handler for the documents that fail."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.workers import Pool, WorkerDied, left_out, salvaged

if TYPE_CHECKING:
    from patternner.rulebook import RuleBook

Outcome = Document | PatternnerError


def piped(
    book: "RuleBook",
    batches: Iterable[Sequence[Document]],
    min_score: float,
    jobs: int,
    on_error: Callable[[PatternnerError], None] | None,
) -> Iterator[Document]:
    with Pool(partial(copy, book), jobs) if jobs > 1 else Pool(lambda: book, 0) as pool:
        attempt = partial(pool.call, partial(_outcomes, min_score=min_score))
        work = partial(salvaged, attempt, fault=WorkerDied, give_up=_lost)
        for outcomes in pool.in_order(work, batches):
            for outcome in outcomes:
                if isinstance(outcome, Document):
                    yield outcome
                elif on_error:
                    on_error(outcome)
                else:
                    raise outcome


def _outcomes(book: "RuleBook", batch: Sequence[Document], min_score: float) -> list[Outcome]:
    _ = book.annotator  # a book that cannot be compiled is no document's fault
    return salvaged(partial(book.annotator.annotate, min_score=min_score), batch, Exception, _lost)


def _lost(document: Document, error: Exception) -> Outcome:
    return PatternnerError(left_out(document.id, error))
