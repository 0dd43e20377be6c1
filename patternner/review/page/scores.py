"""The scores that the page shows. A thread works them out, so that no verdict has to wait."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log
from threading import Lock, Thread
from typing import NamedTuple

from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.list_files import read_mined_lists
from patternner.book.layout import by_usefulness
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.review.verdicts import Review
from patternner.rulebook import RuleBook
from patternner.rules.rule import Rule
from patternner.scoring import Report, compare

SHARES = (1 / 100, 1 / 30, 1 / 10, 1 / 4, 1 / 2, 1)
"""Of the book's lines, at each point of the curve."""
# Verdicts come in runs, and only the last of a run needs a score.
_PAUSE = 0.3
INTERNAL_FAULT = "This is a fault in patternner. The terminal has its details."


class CurvePoint(NamedTuple):
    """What the book scores when it is cut down to so many lines."""

    lines: int
    f1: dict[str, float]
    """By layer."""


class PageScores(NamedTuple):
    book: RuleBook | None = None
    """The state of the book that `after`, `curve` and `fault` are about."""
    before: Report | None = None
    after: Report | None = None
    """Without the verdicts, and with them."""
    curve: tuple[CurvePoint, ...] = ()
    fault: str = ""


class BackgroundScorer:
    def __init__(self, review: Review, documents: Sequence[Document]) -> None:
        self._review, self._documents = review, documents
        self._scores, self._wants_curve, self._working = PageScores(), False, Lock()

    def latest(self, *, curve: bool = False) -> tuple[PageScores, bool]:
        """The scores so far, and whether more are to come. Asking starts the work."""
        self._wants_curve, scores = curve, self._scores
        if (pending := self._pending(scores)) and self._working.acquire(blocking=False):
            Thread(target=self._work, daemon=True).start()
        return scores, pending

    def _pending(self, scores: PageScores) -> bool:
        lacks_curve = self._wants_curve and not scores.fault and len(scores.curve) < len(SHARES)
        return scores.book is not self._review.book or lacks_curve

    def _work(self) -> None:
        try:
            while self._pending(self._scores):
                book = self._review.book
                if self._scores.after and book is not self._scores.book:
                    time.sleep(_PAUSE)
                if book is not self._review.book:
                    continue
                try:
                    self._scores = self._next_step(self._scores, book)
                except PatternnerError as error:
                    self._scores = PageScores(book, self._scores.before, fault=str(error))
                except Exception:  # or else it would be tried again without end
                    logging.exception("scoring failed")
                    self._scores = PageScores(book, self._scores.before, fault=INTERNAL_FAULT)
        finally:
            self._working.release()

    def _next_step(self, scores: PageScores, book: RuleBook) -> PageScores:
        """The scores of a changed book, or else the next point of its curve."""
        if scores.book is book:
            ranked = by_usefulness(book.contents, book.rules)
            rules = _most_useful(ranked, SHARES[len(scores.curve)])
            layers = self._score(_with_rules(book, rules)).by_layer
            f1 = {layer: matches.overall.f1 for layer, matches in layers.items()}
            return scores._replace(curve=(*scores.curve, CurvePoint(len(rules), f1)))
        if scores.book and _finds_the_same(scores.book, book):  # as after a note
            return scores._replace(book=book)
        before, after, contents = scores.before, self._score(book), book.contents
        if not before and (contents.verdicts or contents.entry_verdicts or contents.name_tables):
            lists = read_mined_lists(BookFolder(self._review.folder))
            unreviewed = replace(contents, rules=contents.lines, lists=lists, name_tables={})
            before = self._score(RuleBook(unreviewed))
        return PageScores(book, before or after, after)

    def _score(self, book: RuleBook) -> Report:
        return compare(self._documents, book.predict(self._documents))


def curve_positions(scores: PageScores) -> list[tuple[float, CurvePoint]]:
    """Each point's place from 0 to 1, on a logarithmic scale that ends at the whole book."""
    if not (scores.book and scores.curve):
        return []
    fewest = scores.curve[0].lines + 1
    width = log((len(scores.book.rules) + 1) / fewest) or 1
    return [(log((point.lines + 1) / fewest) / width, point) for point in scores.curve]


def has_same_rules(one: RuleBook, other: RuleBook) -> bool:
    """And the same word lists."""
    return one.rules == other.rules and one.contents.lists == other.contents.lists


def _finds_the_same(one: RuleBook, other: RuleBook) -> bool:
    return has_same_rules(one, other) and one.contents.name_tables == other.contents.name_tables


def _with_rules(book: RuleBook, rules: Sequence[Rule]) -> RuleBook:
    return RuleBook(replace(book.contents, rules=rules))


def _most_useful(rules: Sequence[Rule], share: float) -> list[Rule]:
    """The intercepts, and the top of each file and section: a book ranks its lines only there."""
    groups = defaultdict(list)
    for rule in rules:
        if rule.steps:
            groups[rule.file, rule.section].append(rule)
    tops = (rule for ranked in groups.values() for rule in ranked[: ceil(share * len(ranked))])
    return [*(rule for rule in rules if not rule.steps), *tops]
