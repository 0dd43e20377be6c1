"""The candidate names of a text: their mentions, and what a classifier may know of each name."""

import numpy as np

from patternner.arrays.ragged import ints, ranges
from patternner.arrays.spans import Spans
from patternner.kernels.engine import fold
from patternner.learn.raw.phrases import heads_come_last
from patternner.learn.raw.text import RawText
from patternner.learn.raw.word_vectors import normalised, sums


class CandidateNames:
    """Arrays have a value for each name. Mentions are of one name if they have the same words."""

    def __init__(self, text: RawText, spans: Spans) -> None:
        self.text = text
        self._extents = np.unique(self._extents_of(spans))
        start, end = map(ints, np.divmod(self._extents, text.size))
        numbers: dict[tuple[int, ...], int] = {}
        at, pairs = text.at.tolist(), zip(start.tolist(), end.tolist(), strict=True)
        name = ints([numbers.setdefault(tuple(at[s:e]), len(numbers)) for s, e in pairs])
        self.mentions = Spans(start, end, name)
        """Each has its name's number for a state."""
        self.counts = np.bincount(name)
        self.examples = self.mentions.take(np.unique(name, return_index=True)[1])
        start, end, _ = self.examples
        self.length, self.first, self.last = end - start, text.at[start], text.at[end - 1]
        self.head = self.last if heads_come_last(text) else self.first
        self.is_capitalised = text.is_capital[start]
        pairs = zip(start.tolist(), end.tolist(), strict=True)
        self.keys = [fold("".join(text.written[s:e])) for s, e in pairs]

    def __len__(self) -> int:
        return len(self.counts)

    def numbers(self, spans: Spans) -> np.ndarray:
        """For some spans that are mentions, their numbers among the mentions."""
        return self._extents.searchsorted(self._extents_of(spans))

    def of(self, spans: Spans) -> np.ndarray:
        """For some spans that are mentions, their names."""
        return self.mentions.state[self.numbers(spans)]

    def listed(self, *names: str) -> np.ndarray:
        """Whether a name is in one of some of the pack's lists."""
        return self.text.in_lists(self.keys, *names)

    def over_words(self, by_word: np.ndarray) -> np.ndarray:
        """The mean of a table's rows for a name's words."""
        words = self.text.at[ranges(self.examples.start, self.length)]
        owner = np.repeat(np.arange(len(self)), self.length)
        return sums(owner, words, by_word.astype(np.float32)) / self.length[:, None].astype("f")

    def features(self) -> np.ndarray:
        """A name's words, its neighbours and documents in all its mentions, and some flags. The
        factors were chosen on training and dev splits."""
        text, (start, end, name) = self.text, self.mentions
        vectors, at = text.vectors, text.at
        topics = normalised(sums(text.document, at, vectors - text.counts @ vectors / text.size))
        word_flags = np.column_stack(
            [
                *(text.is_common, text.has_digit, text.ranks < 5_000, text.ranks < 30_000),
                *(text.listed("given_name"), text.listed("surname")),
                [word.isupper() for word in text.words],
                [word[:1].isupper() for word in text.words],
            ]
        )
        flags = [*map(self.listed, text.lists), self.length == 1, self.length == 2]
        # The neighbours of a frequent name are surer evidence, so their mean is a little longer.
        per_mention = (1.2 / self.counts[:, None] ** 0.9).astype(np.float32)
        parts = [
            normalised(self.over_words(vectors)),
            0.7 * vectors[self.head],
            0.5 * vectors[self.first + self.last - self.head],
            per_mention * sums(name, at[start - 1], vectors),
            per_mention * sums(name, at[end], vectors),
            0.5 * normalised(sums(name, text.document[start], topics)),
            0.3 * np.column_stack([word_flags[self.first], word_flags[self.last], *flags]),
            np.zeros((len(self), 1)),
        ]
        features = np.hstack(parts, dtype=np.float32)
        features -= features.mean(axis=0)
        features[:, -1] = 1  # the intercept
        return features

    def _extents_of(self, spans: Spans) -> np.ndarray:
        return spans.start * np.int64(self.text.size) + spans.end
