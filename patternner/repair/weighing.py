"""Try candidates on a passage: whether each mends a mistake, and with which least weight."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from patternner.arrays.ragged import ints
from patternner.document import Entity
from patternner.repair.candidates import Sentence, TokenSpan
from patternner.repair.corrections import PassageMistake, PassageSite
from patternner.repair.documents import ReadDocuments
from patternner.repair.trial import NO_SHIFT, Change, Place, Trial, bonuses_of

_CEILINGS = (256, 1024, 8192)
"""Weights to search below, in the hundredths that a book's files have."""
_MARGINS = (2.0, 4.0, 8.0, 16.0, 32.0)


class MistakeTrial:
    """One mistake at each site of its passage, beside the book's examples."""

    def __init__(
        self,
        mistake: PassageMistake,
        sites: Sequence[PassageSite],
        wanted: Sequence[set[Entity]],
        documents: ReadDocuments,
        trial: Trial,
        outer: set[Place],
    ) -> None:
        """The `sites` are those of the documents, the passage's first. For each, `wanted` has what
        it should have at the mistake's level. No entity there may repeat an `outer` one."""
        self.mistake, self._sites, self._documents, self.trial = mistake, sites, documents, trial
        self._outer = outer
        self._wanted = {
            place for number, entities in enumerate(wanted) for place in self._at(number, entities)
        }
        self._at_passage = [n for n, site in enumerate(sites) if site.example is sites[0].example]
        self._ignored: set[int] = set()
        self._unchanged = Change(ints([]), trial.items)
        self._before = self._errors(self._unchanged)

    def sentence(self, types: dict[str, str]) -> tuple[Sentence, dict[TokenSpan, str], int] | None:
        """The mistake among the tokens of the first site that has it; the words of each of its
        spans; and the site's number. None if it cannot be marked at all sites. `types` has the
        names that the rules use."""
        erring = [place[0] for place in self._before if self._is_of_mistake(place)]
        wanted = [self._spans(number, self.mistake.wanted) for number in self._at_passage]
        if any(len(spans) < len(self.mistake.wanted) for spans in wanted):
            return None
        number = min(erring, default=0)
        errors = [
            entity
            for entity in self.mistake.found
            if not erring or set(self._at(number, [entity])) <= self._before
        ]
        sides = wanted[number], self._spans(number, errors)
        positions = [position for side in sides for span in side.values() for position in span]
        edges = self.trial.items.edges
        if len(after := set(edges.searchsorted(positions).tolist())) != 1:
            return None
        left, right = edges[min(after) - 1 :][:2].tolist()
        words, at = self.trial.analysis.words, self.trial.items.words[left : right + 1].tolist()
        forms, shapes = ([words.values(kind)[word] for word in at] for kind in ("form", "shape"))
        ours, theirs = (
            {
                (start - left, end - left, types[entity.type]): entity
                for entity, (start, end) in side.items()
            }
            for side in sides
        )
        passage = self._sites[0].example.passage
        phrases = {span: passage.words(entity) for span, entity in (ours | theirs).items()}
        return (
            Sentence(forms, shapes, list(ours), list(theirs), self.mistake.level),
            phrases,
            number,
        )

    def demand_margin(self, types: Sequence[str]) -> None:
        """Where a joint search has the last word, the markers must do better than just agree.
        `types` are those of the states from 1 on."""
        rows = [
            (*span, types.index(entity.type) + 1, sign)
            for number in self._at_passage
            for sign, side in ((-1, self.mistake.wanted), (1, self.mistake.found))
            for entity, span in self._spans(number, side).items()
        ]
        bonuses = bonuses_of(np.array(rows).reshape(-1, 4).T)
        for margin in _MARGINS:
            self.trial.handicap = NO_SHIFT._replace(spans=bonuses).times(margin)
            self._before = self._errors(self._unchanged)
            if self.is_of_weights:
                return

    @property
    def is_of_weights(self) -> bool:
        """Whether the weights make the mistake. A verdict on a name has its say after them."""
        return any(map(self._is_of_mistake, self._before))

    def settle_for(self, site: int) -> None:
        """From now on, only the mistake itself counts in the passage, and only at this site."""
        self._ignored, self._at_passage = set(self._at_passage), [site]

    def is_mended_by(self, change: Change) -> bool:
        """And whether nothing else in the passage or in an example gets worse."""
        if not len(change.gaps):
            return False
        errors = self._errors(change)
        is_harmless = all(place[0] in self._ignored for place in errors - self._before)
        return is_harmless and not any(map(self._is_of_mistake, errors))

    def least_weight(self, change: Change) -> float | None:
        """The least multiple of the change's weights that mends the mistake, by bisection."""

        def is_enough(hundredths: int) -> bool:
            # The compiled book adds in another order, so a bare tie would not be safe.
            errors = self._errors(scaled(change, hundredths / 100 - 0.001))
            return not any(map(self._is_of_mistake, errors))

        if not len(change.gaps) or not (high := next(filter(is_enough, _CEILINGS), 0)):
            return None
        low = max((ceiling for ceiling in _CEILINGS if ceiling < high), default=0)
        while high - low > 1:
            middle = ceil((low + high) / 2)
            low, high = (low, middle) if is_enough(middle) else (middle, high)
        return high / 100 if self.is_mended_by(scaled(change, high / 100)) else None

    def _errors(self, change: Change) -> set[Place]:
        """What is missing or wrong in any passage under a change."""
        errors = (self.trial.reading(change) - self._outer) ^ self._wanted
        return {place for place in errors if self._is_judged(place)}

    def _is_judged(self, place: Place) -> bool:
        number, start, end, _ = place
        (passage, nested, *_), _, offset = self._sites[number]
        is_inside = start < offset + len(passage.text) and offset < end
        return is_inside and (nested or self.mistake.level == 1)

    def _is_of_mistake(self, place: Place) -> bool:
        number, start, end, _ = place
        offset = self._sites[number].offset
        return number in self._at_passage and self.mistake.touches(start - offset, end - offset)

    def _at(self, number: int, entities: Sequence[Entity] | set[Entity]) -> Iterator[Place]:
        offset = self._sites[number].offset
        return ((number, e.start + offset, e.end + offset, e.type) for e in entities)

    def _spans(self, number: int, entities: Sequence[Entity]) -> dict[Entity, tuple[int, int]]:
        """The positions, in the level, of those that are whole tokens of one of its sentences."""
        batch, source = self.trial.analysis.batch, self.trial.source
        origin = int(batch.origins[number]) + self._sites[number].offset
        is_token, spans = source > 0, {}
        is_token &= self.trial.items.words > 0
        for entity in entities:
            first = np.flatnonzero(is_token & (batch.starts[source] == origin + entity.start))
            last = np.flatnonzero(is_token & (batch.ends[source] == origin + entity.end))
            if len(first) and len(last) and is_token[first[0] : last[-1]].all():
                spans[entity] = int(first[0]), int(last[-1]) + 1
        return spans


def scaled(change: Change, factor: float) -> Change:
    return change._replace(shift=change.shift.times(factor))
