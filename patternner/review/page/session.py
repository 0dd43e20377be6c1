"""A review session, which is all that the page works on: a book, a corpus, and what was changed."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from os import fsencode

from patternner.book.contents import Book
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.layers.findings import findings_of
from patternner.layers.summary import fingerprint
from patternner.render.markup import Palette
from patternner.review.concordances.search import Concordance
from patternner.review.page.catalogue import Catalogue
from patternner.review.page.history import History
from patternner.review.page.list_index import ListIndex
from patternner.review.page.scores import BackgroundScorer
from patternner.review.verdicts import Review
from patternner.rules.layers import DESCRIPTOR, ENTITIES, LAYER_NAMES


class ReviewSession:
    _indexed_lists: Mapping[str, str]

    def __init__(self, review: Review, documents: Iterable[Document]) -> None:
        self.review, self._documents = review, list(documents)
        if not any(document.entities or document.events for document in self._documents):
            raise PatternnerError(
                "this corpus has no entities or events to judge rules by. Name annotated text; "
                "`patternner check` shows how a file is read."
            )
        folder = review.folder.resolve()
        self.name, self.book_id = folder.name, sha256(fsencode(folder)).hexdigest()[:16]
        self.history, self.palette, self.list_index = History(review), Palette(), ListIndex()
        self._open()

    def refresh(self) -> None:
        """Take in what commands, editors and mining have done to the book's files."""
        earlier = self.review.book.contents
        if self.review.refresh() and _as_mined(earlier) != _as_mined(self.review.book.contents):
            self._open()

    @property
    def concordance(self) -> Concordance:
        """It indexes the word lists, and so is made anew once one has changed."""
        book = self.review.book.contents
        if book.lists != self._indexed_lists:
            self._concordance, self._indexed_lists = Concordance(book, self.corpus), book.lists
        return self._concordance

    def _open(self) -> None:
        book = self.review.book.contents
        self.corpus = [document.renamed(book.settings.renames) for document in self._documents]
        self.layers = _types_by_layer(book, self.corpus)
        self.types = list(dict.fromkeys(name for names in self.layers.values() for name in names))
        self.palette.add(self.types)
        self.mined_from_corpus = fingerprint(self.corpus) == book.summary.fingerprint
        self.catalogue = Catalogue(self.review)
        self.scorer = BackgroundScorer(self.review, self.corpus)
        self._concordance, self._indexed_lists = Concordance(book, self.corpus), book.lists


def _as_mined(book: Book) -> tuple[object, ...]:
    """The parts of a book that no verdict changes."""
    return book.summary, book.settings, book.lines, book.grammar, book.classes


def _types_by_layer(book: Book, corpus: Iterable[Document]) -> dict[str, list[str]]:
    """The types of each layer that the book or the corpus has."""
    learned = {ENTITIES: book.summary.entities, **book.summary.layers}
    types = {layer: set(names) for layer, names in learned.items() if names}
    for document in corpus:
        for finding in findings_of(document):
            types.setdefault(finding.layer, set()).add(finding.type)
    return {name: sorted(types[name] - {"", DESCRIPTOR}) for name in LAYER_NAMES if name in types}
