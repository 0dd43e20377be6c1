"""A review session: a book, and what is worked out from it and the texts when a view needs it."""

from collections.abc import Iterable, Mapping, Sequence
from threading import Thread

from patternner.book.contents import Book
from patternner.document import Document
from patternner.formats.register import Register
from patternner.layers.findings import findings_of
from patternner.layers.summary import fingerprint
from patternner.render.markup import Palette
from patternner.repair.repairer import Repairer
from patternner.review.concordances.search import Concordance
from patternner.review.names import NameReview
from patternner.review.page.catalogue import Catalogue
from patternner.review.page.list_index import ListIndex
from patternner.review.page.scores import BackgroundScorer, has_same_rules
from patternner.review.verdicts import Review
from patternner.rulebook import RuleBook
from patternner.rules.layers import DESCRIPTOR, ENTITIES, LAYER_NAMES


class ReviewSession:
    _concordance: tuple[Concordance, Mapping[str, str]] | None
    _names: tuple[NameReview, RuleBook] | None
    """Each with what it was made from."""
    _repairer: Repairer | None

    def __init__(
        self,
        review: Review,
        corpus: Sequence[Document],
        palette: Palette,
        texts: Sequence[Document],
        register: Register,
    ) -> None:
        self.review, self.palette, self.list_index = review, palette, ListIndex()
        self._documents, self._texts, self._register = corpus, texts or corpus, register
        self.is_annotated = is_annotated(corpus)
        self.edition = 0
        """Goes up when the book is mined again."""
        self._open()

    def refresh(self) -> None:
        """Take in what commands, editors and mining have done to the book's files."""
        earlier = self.review.book.contents
        if self.review.refresh() and _as_mined(earlier) != _as_mined(self.review.book.contents):
            self.edition += 1
            self._open()

    @property
    def concordance(self) -> Concordance:
        """It indexes the word lists, and so is made anew once one has changed."""
        book = self.review.book
        if not self._concordance or self._concordance[1] != book.contents.lists:
            # In raw text, the pairs and triggers that rules need are those that the book finds.
            corpus = self.corpus if self.is_annotated else book.predict(self.corpus)
            self._concordance = Concordance(book.contents, corpus), book.contents.lists
        return self._concordance[0]

    @property
    def names(self) -> NameReview:
        book = self.review.book
        if not self._names:
            names = NameReview(self.review.folder, self._texts, register=self._register)
        elif has_same_rules(book, self._names[1]):
            (names := self._names[0]).refresh()
        else:
            (names := self._names[0]).reload(book)
        self._names = names, book
        return names

    @property
    def repairer(self) -> Repairer:
        """A new one starts reading the corpus at once, while the user is still choosing words."""
        if not self._repairer or self._repairer.book is not self.review.book:
            self._repairer = Repairer(self.review.book, self.corpus)
            Thread(target=self._repairer.prepare, daemon=True).start()
        return self._repairer

    def _open(self) -> None:
        book = self.review.book.contents
        self.corpus = [document.renamed(book.settings.renames) for document in self._documents]
        if not self.is_annotated:
            self.corpus = [document.unannotated() for document in self.corpus]
        self.layers = _types_by_layer(book, self.corpus)
        self.types = list(dict.fromkeys(name for names in self.layers.values() for name in names))
        self.palette.add(self.types)
        self.mined_from_corpus = fingerprint(self.corpus) == book.summary.fingerprint
        self.catalogue = Catalogue(self.review)
        self.scorer = BackgroundScorer(self.review, self.corpus) if self.is_annotated else None
        self._concordance = self._names = self._repairer = None


def is_annotated(corpus: Iterable[Document]) -> bool:
    """The tags that an earlier run has added do not count."""
    return any(document.without_automatic().entities or document.events for document in corpus)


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
