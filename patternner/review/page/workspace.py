"""All that one server works on: a book's folder, the texts, and what the page has changed."""

from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from os import fsencode
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from patternner.book.folder.manifest import MANIFEST
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.formats.register import Register
from patternner.render.markup import Palette
from patternner.review.page.history import History
from patternner.review.page.session import ReviewSession
from patternner.review.verdicts import Review

if TYPE_CHECKING:
    from patternner.review.teaching.teacher import Teacher


class Workspace:
    def __init__(
        self,
        folder: Path,
        corpus: Iterable[Document],
        *,
        texts: Iterable[Document] = (),
        register: Register = (),
        teacher: "Teacher | None" = None,
    ) -> None:
        """Names are reviewed in the `texts`, or else in the corpus. With a `teacher`, the folder
        need not have a book yet."""
        self.folder, self.teacher = folder, teacher
        self._corpus, self._texts, self._register = list(corpus), list(texts), register
        path = folder.resolve()
        self.name, self.book_id = path.name, sha256(fsencode(path)).hexdigest()[:16]
        self.history, self.palette = History(), Palette()
        self.session_lock = Lock()
        """A request holds it while it uses the session, and so sees the book in one state."""

    @property
    def has_book(self) -> bool:
        return not self.teacher or (self.folder / MANIFEST).is_file()

    @cached_property
    def session(self) -> ReviewSession:
        if not self.has_book:
            raise PatternnerError("there is no book yet. Give a few names first.")
        review = Review(self.folder)
        return ReviewSession(review, self._corpus, self.palette, self._texts, self._register)
