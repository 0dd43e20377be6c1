"""The lists of whole names: for each type, those that usually have it."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import compress

import numpy as np

from patternner.arrays.itemise import find_entries
from patternner.arrays.items import Pairs, marked
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, among, painted, same_extent
from patternner.kernels.engine import LONGEST_ENTRY, leftmost_longest
from patternner.learn.lists.roles import INSIDE, LearnedList, list_labels
from patternner.learn.lists.words import ListEntries
from patternner.text.analysis import Analysis
from patternner.text.english import with_article
from patternner.text.learned_lists import NAMES
from patternner.text.vocabulary import Vocabulary
from patternner.text.wordlists import WordLists

_PIECE = re.compile(r"[A-Za-z]+|\S")


class NameListLearner:
    def __init__(
        self, analysis: Analysis, spans: Spans, types: Sequence[str], part: np.ndarray
    ) -> None:
        """`part` says for each position which part of the corpus it is in."""
        self.lists = [
            LearnedList(
                f"known_{label}", f"is usually {with_article(name)} entity", INSIDE, name, NAMES
            )
            for name, label in zip(types, list_labels(types, "entity"), strict=True)
        ]
        self._size = len(part)
        self._names, self._found = _occurrences(analysis, spans)
        start, end, name = self._found
        inner_first = spans.take(np.argsort(spans.end - spans.start, kind="stable"))
        extent = painted(
            inner_first._replace(state=inner_first.end - inner_first.start), self._size, 0
        )
        # For each name in each part: how often it occurs, and then how often with each type.
        counts = np.zeros((len(self._names), part.max() + 1, len(types) + 1), np.float32)
        # Within a longer name it may have no chance to be one itself.
        counted = (extent[start] <= end - start) | same_extent(self._found, spans)
        np.add.at(counts[:, :, 0], (name, part[start]), counted)
        for state in range(1, len(types) + 1):
            np.add.at(
                counts[:, :, state], (name, part[start]), among(self._found.typed(state), spans)
            )
        self._totals = counts.sum(axis=1)
        self._left_out = _members(self._totals[name] - counts[name, part[start]])

    def evidence(self, vocabulary: Vocabulary) -> Iterator[Pairs]:
        """Where each list holds, as it would had it been learned from the rest of the corpus."""
        parts = vocabulary.parts("list", [learned.name for learned in self.lists])
        for number, is_member in enumerate(self._left_out.T):
            found = self._found.take(is_member)
            kept = found.take(leftmost_longest(found.start, found.end, found.state))
            items = marked(kept.typed(number), parts, self._size)
            yield items.row_numbers(), items.values

    def entries(self, wanted: Container[str]) -> dict[str, ListEntries]:
        """The names of some lists, the commonest first. All of them quote the corpus."""
        return {
            learned.name: ListEntries([], list(compress(self._names, is_member)))
            for learned, is_member in zip(self.lists, _members(self._totals).T, strict=True)
            if learned.name in wanted
        }


def _members(counts: np.ndarray) -> np.ndarray:
    """(names, types): whether a name has the type in most of its places."""
    return counts[:, 1:] > counts[:, :1] / 2


def _occurrences(analysis: Analysis, spans: Spans) -> tuple[list[str], Spans]:
    """The spans' texts, and every place that has one of them, with its number for a state."""
    batch = analysis.batch
    bounds = batch.starts[spans.start].tolist(), batch.ends[spans.end - 1].tolist()
    texts = (" ".join(batch.text[start:end].split()) for start, end in zip(*bounds, strict=True))
    counts = Counter(zip(texts, (spans.end - spans.start).tolist(), strict=True))
    # Entries of one list hide each other, so there is a list for each length.
    by_length: dict[int, list[str]] = {}
    for (text, length), _ in counts.most_common():
        if (
            text.isprintable()
            and text[:1] != "#"
            and len(_PIECE.findall(text)) < LONGEST_ENTRY // 2
        ):
            by_length.setdefault(length, []).append(text)
    lists = WordLists(
        {str(length): "\n".join(names) for length, names in by_length.items()},
        analysis.analyser.splitter.tokeniser,
    )
    layout = analysis.layout
    found, line = find_entries(lists.trie, layout, lists.listed(analysis.words), len(by_length))
    firsts = np.cumsum([0, *map(len, by_length.values())])
    names = [name for of_length in by_length.values() for name in of_length]
    return names, Spans(ints(found.start), ints(found.end), ints(firsts[found.state] + line))
