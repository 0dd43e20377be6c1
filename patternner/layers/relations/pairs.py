"""The pairs of entities that may be related, and a frame for each.

In a pair's frame every entity is one token. The head is ARG1 and the tail ARG2, whichever comes
first, so two entities that may be related either way have two frames. A document's subject is
also paired with the entities of other sentences, and then stands at the head of their frames.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import covered
from patternner.document import Document
from patternner.kernels.engine import leftmost_longest
from patternner.layers.frames import (
    Frames,
    Label,
    Mentions,
    PairKey,
    PairPaths,
    count_band,
    distance_band,
    end_to_end,
    entity_labels,
)
from patternner.layers.relations.subjects import Subjects, subject_of
from patternner.rules.layers import HEAD, TAIL
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES, ELSEWHERE, LIKENESSES
from patternner.text.vocabulary import PARTS, Item

# These two bounds keep time linear in a sentence that lists hundreds of entities.
MOST_BETWEEN = 12
"""How many entities may lie between a pair."""
FURTHEST = 80
"""How many tokens may lie between a pair."""
CONTEXT = 8
"""How many tokens a frame has before the pair, and after it."""
AT_ONCE = 20_000
"""How many pairs are judged at a time, so that memory stays flat."""


class Candidates(NamedTuple):
    """Ordered pairs of entities."""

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

    def keys(self) -> list[PairKey]:
        _, _, document, number = self.mentions
        columns = document[self.head], number[self.head], number[self.tail]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def are_apart(frames: Frames) -> np.ndarray:
    """For each pair's frame, whether it is of a subject and an entity of another sentence."""
    return frames.labels["distance"].column[frames.edges[:-1] + 1] == len(DISTANCES)


class EntityPairs:
    """Pairs the entities of a batch, and makes the pairs' frames.

    It works on a shortened batch, in which each outer entity is one token. A *place* is a position
    of that batch. Any other entity stands in for the places that it overlaps.
    """

    def __init__(
        self, batch: Batch, mentions: Mentions, outer: np.ndarray, subjects: Subjects | None = None
    ) -> None:
        """`outer` indexes the mentions that become tokens. They must not overlap."""
        self.mentions, self._words, spans = mentions, batch.words, mentions.spans
        is_dropped = covered(spans.start[outer], spans.end[outer] - 1, len(batch.words))
        self._source = np.flatnonzero(~is_dropped)
        """For each place, its position in the batch."""
        self.edges = np.flatnonzero(batch.words[self._source] == 0)
        self.first_place = np.searchsorted(self._source, spans.start)
        self.last_place = np.searchsorted(self._source, spans.end - 1)
        self.sentence = np.searchsorted(self.edges, self.first_place)
        """For each mention, the number of the edge that ends its sentence."""
        self.unit = np.full(len(self._source), -1)
        """For each place, the outer mention that it is, or -1."""
        self.unit[self.first_place[outer]] = outer
        self._subjects = [
            subject_of(mentions, self.sentence, name, way) for name, way in (subjects or {}).items()
        ]

    @classmethod
    def of(
        cls, batch: Batch, documents: Sequence[Document], subjects: Subjects | None = None
    ) -> "EntityPairs":
        mentions = Mentions.of(batch, [document.entities for document in documents])
        start, end, _ = mentions.spans
        return cls(batch, mentions, leftmost_longest(start, end, np.arange(len(start))), subjects)

    def candidates(self) -> Candidates:
        """Every two entities of a sentence that are close enough, and every entity with its
        subjects. Each pair is followed by its reverse."""
        firsts, seconds = [ints([])], [ints([])]
        for shift in range(1, MOST_BETWEEN + 2):
            is_near = self.sentence[shift:] == self.sentence[:-shift]
            is_near &= self.first_place[shift:] - self.first_place[:-shift] <= FURTHEST + 1
            first = np.flatnonzero(is_near)
            if not len(first):
                break
            firsts.append(first)
            seconds.append(first + shift)
        for subject in self._subjects:
            entity = np.flatnonzero(subject >= 0)
            # Two that are each other's subjects are paired once.
            entity = entity[(subject[entity] < entity) | ~self._is_subject(entity, subject[entity])]
            firsts.append(subject[entity])
            seconds.append(entity)
        head, tail = np.concatenate(firsts + seconds), np.concatenate(seconds + firsts)
        order = np.lexsort((head, np.maximum(head, tail), np.minimum(head, tail)))
        return Candidates(self.mentions, head[order], tail[order])

    def frames(self, pairs: Candidates, paths: PairPaths | None = None) -> Frames:
        """Each frame has some context, an entity, the tokens between, the other, and context."""
        first, second = np.minimum(pairs.head, pairs.tail), np.maximum(pairs.head, pairs.tail)
        is_apart = self.sentence[first] != self.sentence[second]
        is_swapped = is_apart & ~self._is_subject(first, second)  # a subject always stands first
        first, second = np.where(is_swapped, second, first), np.where(is_swapped, first, second)
        left, right, past = (
            self.first_place[first],
            self.first_place[second],
            self.last_place[second] + 1,
        )
        opening, closing = self.edges[self.sentence[second] - 1], self.edges[self.sentence[second]]
        # After a subject comes the other entity's sentence, from its start if that is near enough.
        in_sentence = np.maximum(opening + 1, right - FURTHEST)
        middle = np.where(is_apart, in_sentence, self.last_place[first] + 1)
        before = np.where(is_apart, 0, np.minimum(left - opening - 1, CONTEXT))
        between = np.maximum(right - middle, 0)
        # An anchor may lie inside another entity, so mention `i` gets the extra place `size + i`.
        one, size, spans = np.ones_like(left), len(self._source), self.mentions.spans
        edges, places = end_to_end(
            [
                (left - before, before),
                (size + first, one),
                (middle, between),
                (size + second, one),
                (past, np.minimum(closing - past, CONTEXT)),
            ]
        )
        source = np.concatenate((self._source, spans.end - 1, [0]))[places]
        unit = np.concatenate((self.unit, np.arange(len(spans.end)), [-1]))[places]
        frames = Frames(edges, source, {}, spans, unit)
        distance = np.where(is_apart, len(DISTANCES), distance_band(between))
        of_pair = {
            "distance": ((*DISTANCES, ELSEWHERE.value), distance),
            "name": (LIKENESSES, self._likeness(first, second)),
            "between": (COUNTS, count_band(self.unit >= 0, middle, right)),
        }
        types, state, is_anchor = (
            self.mentions.types,
            np.append(spans.state, -1)[unit],
            places >= size,
        )
        anchor = np.where(is_anchor, unit == frames.spread(pairs.tail), -1)
        typed_anchors = [Item(kind, name) for kind in (HEAD, TAIL) for name in types]
        bystander = np.where(is_anchor, -1, state)
        labels = {
            "anchor": Label([Item(HEAD), Item(TAIL)], anchor),
            "typed anchor": Label(
                typed_anchors, np.where(is_anchor, anchor * len(types) + state, -1)
            ),
            "other": Label.of("other", types, bystander),
        }
        for kind, (values, column) in of_pair.items():
            labels[kind] = Label.of(kind, values, np.where(is_anchor, frames.spread(column), -1))
        frames = frames._replace(labels=labels | entity_labels(types, [bystander] * len(PARTS)))
        return paths.add_to(frames, pairs.keys()) if paths else frames

    def _likeness(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For the names of each pair, an index into LIKENESSES, or -1."""
        start, end, _ = self.mentions.spans
        same_start, same_end, same_length = (
            column[first] == column[second]
            for column in (self._words[start], self._words[end - 1], end - start)
        )
        return np.where(same_start | same_end, same_start & same_end & same_length, -1)

    def _is_subject(self, mentions: np.ndarray, of: np.ndarray) -> np.ndarray:
        return np.any([subject[of] == mentions for subject in self._subjects], axis=0)
