"""The pairs of entities that may be related, and a frame for each.

In a pair's frame every entity is one token. The head is ARG1 and the tail ARG2, whichever comes
first, so two entities that may be related either way have two frames. A document's subject is
also paired with the entities of other sentences, and then stands at the head of theirs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document
from patternner.kernels.ragged import ints
from patternner.kernels.spans import covered, leftmost_longest
from patternner.layers.frames import (
    Frames,
    Label,
    Mentions,
    distance_band,
    end_to_end,
    entity_labels,
)
from patternner.layers.relations.subjects import Subjects, subject_of
from patternner.rules.layers import HEAD, TAIL
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES, ELSEWHERE, LIKENESSES
from patternner.text.vocabulary import PARTS, Item

# These bounds keep time linear in a sentence that lists hundreds of entities.
MOST_BETWEEN, FURTHEST = 12, 80
"""The entities, and the tokens, that may lie between a pair."""
CONTEXT = 8
"""The tokens that a frame has before the pair, and after it."""


class Candidates(NamedTuple):
    mentions: Mentions
    head: np.ndarray
    tail: np.ndarray
    """For each pair, indices into `mentions`."""

    def take(self, which: np.ndarray) -> "Candidates":
        return Candidates(self.mentions, self.head[which], self.tail[which])

    def signatures(self) -> np.ndarray:
        """For each pair, one number for the types of its head and its tail."""
        state = self.mentions.spans.state
        return state[self.head] * len(self.mentions.types) + state[self.tail]

    def keys(self) -> list[tuple[int, int, int]]:
        """For each pair, its document, and the numbers of its head and its tail there."""
        _, _, document, number = self.mentions
        columns = document[self.head], number[self.head], number[self.tail]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def are_apart(frames: Frames) -> np.ndarray:
    """For each pair's frame, whether it is of a subject and an entity of another sentence."""
    return frames.labels["distance"].column[frames.edges[:-1] + 1] == len(DISTANCES)


class EntityPairs:
    """A batch as it reads when each outermost entity is one token."""

    _subjects: Sequence[np.ndarray] = ()
    """For each type that can be a subject, each mention's subject in another sentence, or -1."""

    def __init__(
        self, batch: Batch, documents: Sequence[Document], subjects: Subjects | None = None
    ) -> None:
        mentions = Mentions.of(batch, [document.entities for document in documents])
        start, end, _ = mentions.spans
        self._lay_out(batch, mentions, leftmost_longest(start, end, np.arange(len(start))))
        ways = (subjects or {}).items()
        self._subjects = [subject_of(mentions, self._sentence, *own) for own in ways]

    def _lay_out(self, batch: Batch, mentions: Mentions, outer: np.ndarray) -> None:
        """The `outer` mentions are the tokens. Any other stands in for those that it overlaps."""
        self.mentions, spans, size = mentions, mentions.spans, len(batch.words)
        self._words = batch.words
        shown = ~covered(spans.start[outer], spans.end[outer] - 1, size)
        self._source = np.flatnonzero(shown)
        self._unit = np.full(len(self._source), -1)
        self._place = np.searchsorted(self._source, spans.start)
        self._last = np.searchsorted(self._source, spans.end - 1)
        self._unit[self._place[outer]] = outer
        self._edges = np.flatnonzero(batch.words[self._source] == 0)
        self._sentence = np.searchsorted(self._edges, self._place)

    def candidates(self) -> Candidates:
        """Every two entities of a sentence that are close enough, and every entity with its
        subjects, both ways round."""
        firsts, seconds = [ints([])], [ints([])]
        for shift in range(1, MOST_BETWEEN + 2):
            near = self._sentence[shift:] == self._sentence[:-shift]
            near &= self._place[shift:] - self._place[:-shift] <= FURTHEST + 1
            if not len(first := np.flatnonzero(near)):
                break
            firsts.append(first)
            seconds.append(first + shift)
        for subject in self._subjects:
            other = np.flatnonzero(subject >= 0)
            other = other[(subject[other] < other) | ~self._is_subject(other, subject[other])]
            firsts.append(subject[other])
            seconds.append(other)
        head, tail = np.concatenate(firsts + seconds), np.concatenate(seconds + firsts)
        order = np.lexsort((head, np.maximum(head, tail), np.minimum(head, tail)))
        return Candidates(self.mentions, head[order], tail[order])

    def _is_subject(self, mentions: np.ndarray, of: np.ndarray) -> np.ndarray:
        return np.any([subject[of] == mentions for subject in self._subjects], axis=0)

    def frames(self, pairs: Candidates) -> Frames:
        spans, types = self.mentions.spans, self.mentions.types
        first, second = np.minimum(pairs.head, pairs.tail), np.maximum(pairs.head, pairs.tail)
        apart = self._sentence[first] != self._sentence[second]
        late = apart & ~self._is_subject(first, second)
        first, second = np.where(late, second, first), np.where(late, first, second)
        left, right, sentence = self._place[first], self._place[second], self._sentence[second]
        edge = self._edges[sentence - 1]
        last = np.where(apart, np.maximum(edge, right - FURTHEST - 1), self._last[first])
        before = np.where(apart, 0, np.minimum(left - edge - 1, CONTEXT))
        after = np.minimum(self._edges[sentence] - self._last[second] - 1, CONTEXT)
        between = np.maximum(right - last - 1, 0)
        one, size = np.ones_like(left), len(self._source)
        edges, places = end_to_end(
            [
                (left - before, before),
                (size + first, one),  # the entity itself, though it may lie inside another
                (last + 1, between),
                (size + second, one),
                (self._last[second] + 1, after),
            ]
        )
        source = np.concatenate((self._source, spans.end - 1, [0]))[places]
        unit = np.concatenate((self._unit, np.arange(len(spans.end)), [-1]))[places]
        frames = Frames(edges, source, {}, spans, unit)
        state, is_anchor = np.append(spans.state, -1)[unit], places >= size
        is_tail = is_anchor & (unit == frames.spread(pairs.tail))
        anchors = [Item(kind, name) for kind in (HEAD, TAIL) for name in types]
        other = np.where(is_anchor, -1, state)
        entities = np.cumsum(self._unit >= 0)
        crowd = np.clip(entities[right - 1] - entities[last], 0, len(COUNTS) - 1)
        distance = np.where(apart, len(DISTANCES), distance_band(between))
        ends = self._words[spans.start], self._words[spans.end - 1], spans.end - spans.start
        opening, closing, length = (own[first] == own[second] for own in ends)
        likeness = np.where(opening | closing, opening & closing & length, -1)

        def on_anchors(values: np.ndarray) -> np.ndarray:
            return np.where(is_anchor, values, -1)

        labels = {
            "anchor": Label([Item(HEAD), Item(TAIL)], on_anchors(is_tail)),
            "typed anchor": Label(anchors, on_anchors(is_tail * len(types) + state)),
            "other": Label.of("other", types, other),
            "distance": Label.of(
                "distance", (*DISTANCES, ELSEWHERE.value), on_anchors(frames.spread(distance))
            ),
            "name": Label.of("name", LIKENESSES, on_anchors(frames.spread(likeness))),
            "between": Label.of("between", COUNTS, on_anchors(frames.spread(crowd))),
        }
        return frames._replace(labels=labels | entity_labels(types, [other] * len(PARTS)))
