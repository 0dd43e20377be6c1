"""Mining a book again, in a thread, whenever the answers have changed. No question waits for it."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Lock, Thread
from typing import NamedTuple

from patternner.book.folder.manifest import MANIFEST
from patternner.book.folder.overwriting import replaceable_book
from patternner.book.folder.saving import save_book
from patternner.book.folder.transaction import file_stamps
from patternner.errors import PatternnerError
from patternner.learn.raw.active import ActiveLearner
from patternner.review.teaching.answers import HELD_OUT, SEEDS, SENTENCES, Answers
from patternner.review.teaching.estimate import Estimate, estimate
from patternner.rulebook import RuleBook, load
from patternner.rules.spell import rule_id

# Answers come in runs, and a round for the first of a run is out of date before it ends.
PAUSE = 1.0
SENTENCES_PER_GUIDE = 10
"""The guide takes as long as a round, so it is mined anew only after so many more sentences."""


class MiningRound(NamedTuple):
    """The book as it is on disk, and what is known of it."""

    book: RuleBook | None = None
    new_rules: frozenset[str] = frozenset()
    """The ids of those that the book before it lacked."""
    estimate: Estimate | None = None
    fault: str = ""
    """Why the latest answers gave no book."""
    guide: RuleBook | None = None
    """A book from the sentences alone, which helps to choose the next ones."""
    guide_sentences: int = 0


class _Outdated(Exception):
    """A type has come or gone during a round, so its book would be of no use."""


class BackgroundMiner:
    def __init__(self, learner: ActiveLearner, answers: Answers, folder: Path) -> None:
        self._learner, self._answers, self._folder = learner, answers, folder
        self.round, self._working = MiningRound(), Lock()
        # The states of the files when the book was last mined, read and measured.
        self._mined: object = self._stamps(SEEDS, SENTENCES) if self._has_newer_book() else None
        self._read: object = None
        self._measured: object = None

    @property
    def has_new_answers(self) -> bool:
        return self._mined != self._stamps(SEEDS, SENTENCES)

    def catch_up(self) -> bool:
        """Start any work that is due, and say whether there is some."""
        if (is_due := self._is_due()) and self._working.acquire(blocking=False):
            Thread(target=self._work, daemon=True).start()
        return is_due

    def mine_again(self) -> None:
        """Even from the same answers, as after verdicts on the book."""
        self._mined = None
        self.catch_up()

    def _is_due(self) -> bool:
        return self.has_new_answers or self._measured != self._measured_stamps()

    def _work(self) -> None:
        try:
            while self._is_due():
                if self.has_new_answers:
                    time.sleep(PAUSE)
                    stamps = self._stamps(SEEDS, SENTENCES)
                    self.round = self._attempt(self._mine, self.round._replace(fault=""))
                    self._mined = stamps
                measured = self._measured_stamps()
                self.round = self._attempt(self._measure, self.round)
                self._measured = measured
                self.round = self._attempt(self._mine_guide, self.round)
        finally:
            self._working.release()

    def _attempt(
        self, step: Callable[[MiningRound], MiningRound], latest: MiningRound
    ) -> MiningRound:
        try:
            return step(latest)
        except _Outdated:
            return latest
        except (PatternnerError, OSError) as error:
            return latest._replace(fault=str(error))
        except Exception:  # or else it would be tried again without end
            logging.exception("a round of mining failed")
            return latest._replace(fault="a fault in patternner. The terminal has its details.")

    def _mine(self, latest: MiningRound) -> MiningRound:
        answers, folder = self._answers, self._folder
        if not (types := answers.types()):
            return latest

        def give_up_if_outdated(_: str) -> None:
            if set(answers.types()) != set(types):
                raise _Outdated

        # The user may have replaced every type since the last round.
        earlier = replaceable_book(folder, self._learner.language, None)
        sentences = answers.sentences(SENTENCES).values()
        book = self._learner.mine(
            answers.seeds(),
            sentences,
            earlier=earlier and RuleBook(earlier),
            progress=give_up_if_outdated,
        )
        saved = save_book(replace(book.contents, folder=folder.resolve()), folder, any_types=True)
        self._read = file_stamps(folder)
        known = _ids(latest.book) if latest.book else _ids(book)
        return latest._replace(book=RuleBook(saved), new_rules=_ids(book) - known)

    def _mine_guide(self, latest: MiningRound) -> MiningRound:
        sentences = self._answers.sentences(SENTENCES).values()
        if abs(len(sentences) - latest.guide_sentences) < SENTENCES_PER_GUIDE:
            return latest
        guide = self._learner.first_book(sentences)
        return latest._replace(guide=guide, guide_sentences=len(sentences))

    def _measure(self, latest: MiningRound) -> MiningRound:
        if (stamps := file_stamps(self._folder)) != self._read and self._manifest.is_file():
            latest, self._read = latest._replace(book=load(self._folder)), stamps
        if not latest.book:
            return latest
        learned = {sentence.text for sentence in self._answers.sentences(SENTENCES).values()}
        gold = [d for d in self._answers.sentences(HELD_OUT).values() if d.text not in learned]
        return latest._replace(estimate=estimate(gold, latest.book.predict(gold)) if gold else None)

    @property
    def _manifest(self) -> Path:
        return self._folder / MANIFEST

    def _has_newer_book(self) -> bool:
        """Whether it was saved after the last answer, so that starting again need not mine."""
        times = [modified for _, modified, _ in filter(None, self._stamps(SEEDS, SENTENCES))]
        return (
            self._manifest.is_file() and max(times, default=0) <= self._manifest.stat().st_mtime_ns
        )

    def _measured_stamps(self) -> object:
        return file_stamps(self._folder), self._stamps(SENTENCES, HELD_OUT)

    def _stamps(self, *files: str) -> list[tuple[int, int, int] | None]:
        return list(map(self._answers.stamp, files))


def _ids(book: RuleBook) -> frozenset[str]:
    return frozenset(map(rule_id, book.rules))
