"""What a repair gains and loses on a corpus."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property

import numpy as np

from patternner.arrays.spans import Spans
from patternner.document import Document, Entity
from patternner.repair.candidates import RepairCandidate
from patternner.repair.corrections import by_level
from patternner.repair.documents import ReadDocuments
from patternner.repair.repairs import Difference, Repair
from patternner.repair.trial import Change, Place
from patternner.rulebook import RuleBook
from patternner.scoring.report import scorable
from patternner.scoring.slots import overlapping_groups

_FEWEST_MATCHES, _MOST_MATCHES, _LEAST_PRECISION, _MOST_GENERAL = 4, 1000, 0.8, 2


class CorpusJudge:
    """A corpus that a book has read, with the entities that it should have found."""

    def __init__(self, book: RuleBook, corpus: Sequence[Document], learned: Container[str]) -> None:
        self._corpus, self._learned = corpus, learned
        self._documents = ReadDocuments(book, corpus)
        self._is_annotated = any(document.entities for document in corpus)

    def prepare(self) -> None:
        self._documents.prepare()
        _ = self._gold

    def changes(
        self, candidates: Sequence[RepairCandidate], level: int
    ) -> dict[RepairCandidate, Change]:
        """What the rules of some candidates would change."""
        if not self._corpus or not (trial := self._documents.trial(level)):
            return {}
        changes = self._documents.changes_by_rules(candidates, trial)
        return dict(zip(candidates, changes, strict=True))

    def worth_trying(
        self, family: Sequence[RepairCandidate], changes: Mapping[RepairCandidate, Change]
    ) -> Sequence[RepairCandidate]:
        """Of new rules that are general, only the few that the corpus bears out best."""
        if not (family and family[0].is_general and family[0].needs_weight):
            return family
        shares = {c: self._share_right(c, changes[c]) for c in family if c in changes}
        good = [candidate for candidate, share in shares.items() if share >= _LEAST_PRECISION]
        return sorted(good, key=lambda candidate: -shares[candidate])[:_MOST_GENERAL]

    def _share_right(self, candidate: RepairCandidate, change: Change) -> float:
        """Of a new rule's matches; 0 if they are too few to tell, or too many to try at once."""
        assert candidate.new
        level, shift = candidate.new.level, change.shift
        trial, matches = self._documents.trial(level), len(np.unique(change.gaps))
        if not (trial and self._is_annotated and _FEWEST_MATCHES <= matches <= _MOST_MATCHES):
            return 0.0
        if not candidate.new.whole:  # only the trial can tell, and the narrower goes first
            return _LEAST_PRECISION + 1 / _MOST_MATCHES / matches
        share = len(trial.as_places(Spans(*shift.spans[:3])) & self._gold[level]) / matches
        return share if candidate.kind == "rule" else 1 - share

    def judged(self, repair: Repair, change: Change | None, level: int) -> Repair:
        """The repair with its gains and losses. An edit of lists comes with no `change`."""
        if not self._corpus or not (trial := self._documents.trial(level)):
            return repair
        change = change or self._documents.change_by_entries(repair.entries, trial)
        outer, gold = self._documents.outer(level), self._gold[level]
        by_document = defaultdict[int, tuple[list[Entity], list[Entity]]](lambda: ([], []))
        for side, places in enumerate(trial.outcome(change)):
            for number, start, end, name in places - outer:
                by_document[number][side].append(Entity(start, end, name))
        gains, losses, unjudged = list[Difference](), list[Difference](), list[Difference]()
        for number, sides in sorted(by_document.items()):
            document = self._corpus[number]
            for before, after in overlapping_groups(*sides):
                gain = self._credit(number, after, gold) - self._credit(number, before, gold)
                kind = gains if gain > 0 else losses if gain < 0 else unjudged
                kind.append(Difference(document, before, after))
        return repair._replace(gains=gains, losses=losses, unjudged=unjudged)

    def _credit(self, number: int, entities: Sequence[Entity], gold: set[Place]) -> int:
        """How many more are right than wrong. Where nobody looked for them, none is either."""
        if not self._is_annotated:
            return 0
        judged = scorable(Document("", tuple(entities)), self._corpus[number]).entities
        return sum(1 if (number, *entity[:3]) in gold else -1 for entity in judged)

    @cached_property
    def _gold(self) -> Mapping[int, set[Place]]:
        """By level."""
        gold = defaultdict[int, set[Place]](set)
        for number, document in enumerate(self._corpus):
            levels = by_level(document.entities, self._learned, nested=True)
            for level, entities in enumerate(levels):
                gold[level].update((number, start, end, name) for start, end, name, *_ in entities)
        return gold
