"""Scores a book on the corpus in the background, so that no verdict has to wait."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from threading import Lock, Thread
from typing import NamedTuple

from patternner.book.layout import by_usefulness
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.review.verdicts import Review
from patternner.rulebook import RuleBook
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, ENTITIES, RELATIONS, TRIGGERS
from patternner.rules.rule import Rule
from patternner.scoring import Report, compare
from patternner.scoring.matches import TypedMatches

SHARES = (1 / 100, 1 / 30, 1 / 10, 1 / 4, 1 / 2, 1)
# Verdicts come in runs, and only the last of a run needs a score.
_PAUSE = 0.3


class Point(NamedTuple):
    lines: int
    f1: dict[str, float]
    """By layer."""


class Scores(NamedTuple):
    book: RuleBook | None = None
    """The state of the book that `after`, `curve` and `fault` are about."""
    before: Report | None = None
    after: Report | None = None
    curve: tuple[Point, ...] = ()
    fault: str = ""


class Scorer:
    def __init__(self, review: Review, documents: Sequence[Document]) -> None:
        self._review, self._documents = review, documents
        self._scores, self._wants_curve, self._working = Scores(), False, Lock()

    def latest(self, *, curve: bool = False) -> tuple[Scores, bool]:
        """The scores so far, and whether more are to come. Asking starts the work."""
        self._wants_curve, scores = curve, self._scores
        if (pending := self._pending(scores)) and self._working.acquire(blocking=False):
            Thread(target=self._work, daemon=True).start()
        return scores, pending

    def _pending(self, scores: Scores) -> bool:
        lacks_curve = self._wants_curve and not scores.fault and len(scores.curve) < len(SHARES)
        return scores.book is not self._review.book or lacks_curve

    def _work(self) -> None:
        try:
            while self._pending(self._scores):
                book = self._review.book
                if self._scores.after and book is not self._scores.book:
                    time.sleep(_PAUSE)
                if book is self._review.book:
                    self._scores = self._advanced(self._scores, book)
        finally:
            self._working.release()

    def _advanced(self, scores: Scores, book: RuleBook) -> Scores:
        """One step further: the scores of a changed book, or the next point of its curve."""
        try:
            if scores.book is book:
                rules = _most_useful(
                    by_usefulness(book.contents, book.rules), SHARES[len(scores.curve)]
                )
                layers = by_layer(self._score(_with_rules(book, rules)))
                point = Point(len(rules), {name: own.overall.f1 for name, own in layers.items()})
                return scores._replace(curve=(*scores.curve, point))
            if scores.book and scores.book.rules == book.rules:  # as after a note
                return scores._replace(book=book)
            after = self._score(book)
            before = scores.before or (
                self._score(_with_rules(book, book.contents.lines))
                if book.contents.verdicts
                else after
            )
            return Scores(book, before, after)
        except PatternnerError as error:
            return Scores(book, scores.before, fault=str(error))

    def _score(self, book: RuleBook) -> Report:
        return compare(self._documents, book.predict(self._documents))


def by_layer(report: Report) -> dict[str, TypedMatches]:
    """The scores of each layer that the corpus has."""
    events, descriptors = report.events, report.descriptors
    layers = {
        ENTITIES: TypedMatches(report.overall, report.by_type) if report.overall.gold else None,
        RELATIONS: report.relations,
        DESCRIPTORS: TypedMatches(descriptors.complete, {}) if descriptors else None,
        TRIGGERS: events.triggers if events else None,
        ARGUMENTS: events.roles if events else None,
    }
    return {name: own for name, own in layers.items() if own and own.overall.gold}


def _with_rules(book: RuleBook, rules: Sequence[Rule]) -> RuleBook:
    return RuleBook(replace(book.contents, rules=rules))


def _most_useful(rules: Sequence[Rule], share: float) -> list[Rule]:
    """The intercepts, and the top of each file and section: a book ranks its lines only there."""
    groups = defaultdict(list)
    for rule in rules:
        if rule.steps:
            groups[rule.file, rule.section].append(rule)
    tops = (rule for own in groups.values() for rule in own[: ceil(share * len(own))])
    return [*(rule for rule in rules if not rule.steps), *tops]
