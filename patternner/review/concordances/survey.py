"""How some rules fare on a corpus: their precision, and a few of their matches to read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from patternner.book.contents import Book
from patternner.document import Document
from patternner.layers.summary import fingerprint
from patternner.review.concordances.quotations import Quotation, quote_match
from patternner.review.concordances.search import Concordance
from patternner.rules.rule import Rule, lists_in
from patternner.text.learned_lists import is_learned


class Usage(NamedTuple):
    """How one rule fares."""

    matches: int
    right: int
    """The matches at which the corpus has all the rule's markers."""
    examples: list[Quotation]
    counter_examples: list[Quotation]

    @property
    def precision(self) -> float | None:
        return self.right / self.matches if self.matches else None


class Survey(NamedTuple):
    usages: list[Usage]
    """For each rule."""
    caveat: str
    """What the precisions are worth."""


def survey(book: Book, rules: Sequence[Rule], corpus: Iterable[Document], most: int) -> Survey:
    """At most `most` examples and as many counter-examples of each rule, from all over."""
    documents = [document.renamed(book.settings.renames) for document in corpus]
    concordance, usages = Concordance(book, documents), {}
    # A joint line has no pattern, and a rejected rule may name a list that the book has lost.
    runnable = [
        rule
        for rule in rules
        if not rule.is_joint and book.lists.keys() >= set(lists_in(rule.steps))
    ]
    for hits in concordance.find(runnable):
        right, wrong = np.flatnonzero(hits.right), np.flatnonzero(~hits.right)
        examples, counter_examples = (
            list(map(quote_match, concordance.lines(hits, _evenly_spaced(matches, most))))
            for matches in (right, wrong)
        )
        usages[hits.rule] = Usage(len(hits.right), len(right), examples, counter_examples)
    nothing = Usage(0, 0, [], [])
    return Survey([usages.get(rule, nothing) for rule in rules], _caveat(book, documents))


def _evenly_spaced(matches: np.ndarray, most: int) -> np.ndarray:
    return matches[np.linspace(0, len(matches) - 1, min(most, len(matches))).astype(int)]


def _caveat(book: Book, documents: Sequence[Document]) -> str:
    if not any(document.entities or document.events for document in documents):
        return "This text has no annotation, so precision means nothing here."
    if fingerprint(documents) != book.summary.fingerprint:
        return "This is not the corpus that was mined. Precision is fair if the two share no text."
    caveat = "The book was mined from this very corpus, so precision here is too kind."
    if any(map(is_learned, book.lists.values())):
        caveat += " Its word lists know this text, which they did not when support was counted."
    return caveat
