"""An inverted index from each item to where it holds in a corpus, so that a rule can be tried
without reading the corpus again."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import compress
from typing import NamedTuple

import numpy as np

from patternner.arrays.items import Items, Pairs
from patternner.arrays.layout import borrow, related_positions
from patternner.arrays.nesting import Interior
from patternner.arrays.ragged import Ragged, distinct, group, ints, side_by_side
from patternner.arrays.spans import Spans
from patternner.rules.rule import Both, Choice, Pattern, Repeat, Whole, is_test
from patternner.text.analysis import Analysis
from patternner.text.classes import ClassTable
from patternner.text.itemise import WORD_KINDS, itemise
from patternner.text.lexicon import WordItems
from patternner.text.places import RELATIVES
from patternner.text.vocabulary import END, PARTS, START, Item, Vocabulary
from patternner.text.wordlists import WordLists


class Postings(NamedTuple):
    """Where the items of a closed vocabulary hold."""

    vocabulary: Vocabulary
    edges: np.ndarray
    words: np.ndarray
    of_word: Ragged
    positions: dict[int, np.ndarray]
    """For each item that depends on the context."""

    def items(self, sentences: Interior | None = None) -> Items:
        """What `itemise` would give, for the whole corpus or for some of its sentences."""
        edges, words, positions = self.edges, self.words, list(self.positions.values())
        if sentences:
            edges, words = sentences.edges, words.take(sentences.source)
            copy = np.zeros(len(self.words), np.int32)
            copy[sentences.source] = np.arange(len(words))
            copies = map(copy.take, positions)
            positions = [copied[copied > 0] for copied in copies]
        held = np.repeat(ints(list(self.positions)), ints(list(map(len, positions))))
        of_position = group(np.concatenate([ints([]), *positions]), held, len(words))
        return Items(edges, words, self.of_word, of_position)

    def likely_sentences(self, steps: Sequence[Pattern]) -> Interior | None:
        """The sentences in which a pattern matches, and maybe others; or None if that is most of
        them, since copying them would then cost more than it saves."""
        likely = np.ones(len(self.edges), np.bool_)  # by the edge that follows
        for run in _runs(steps):
            starts = np.ones(len(self.words), np.bool_)
            for shift, test in enumerate(run):
                starts[: max(len(starts) - shift, 0)] &= self._may_hold(test)[shift:]
            has_run = np.zeros_like(likely)
            has_run[np.searchsorted(self.edges, ints(np.flatnonzero(starts)))] = True
            likely &= has_run
        after = np.flatnonzero(likely[1:]) + 1
        if len(after) > len(self.edges) // 2:
            return None
        return Interior.of(Spans(self.edges[after - 1] + 1, self.edges[after], ints(after)))

    def _may_hold(self, test: Pattern) -> np.ndarray:
        """True at least where the test holds."""
        match test:
            case Item(kind, value):
                return self._holds(self.vocabulary.of_kind(kind)[value])
            case Both(tests):
                return reduce(np.logical_and, map(self._may_hold, tests))
            case Choice(options):
                return reduce(np.logical_or, (self._may_hold(option[0]) for option in options))
        return np.ones(len(self.words), np.bool_)

    def _holds(self, item: int) -> np.ndarray:
        if item in self.positions:
            holds = np.zeros(len(self.words), np.bool_)
            holds.put(self.positions[item], True)
            return holds
        offsets, values = self.of_word
        has_item = np.zeros(len(offsets), np.bool_)
        has_item[np.searchsorted(offsets, np.flatnonzero(values == item), side="right") - 1] = True
        return has_item.take(self.words)


def _runs(steps: Sequence[Pattern]) -> list[list[Pattern]]:
    """Runs of tests that neighbouring tokens pass in every match of a pattern. Edges are left
    out, since two sentences share one."""
    runs: list[list[Pattern]] = [[]]
    for step in steps:
        if isinstance(step, Whole):
            runs[-1].append(Item(step.kind, step.name + PARTS[1]))
            runs.append([])
        elif isinstance(step, Repeat) and step.least and is_test(step.pattern):
            runs[-1].append(step.pattern)
            runs.append([step.pattern])
        elif not is_test(step):
            runs.append([])
        elif step not in (START, END):
            runs[-1].append(step)
    return list(filter(None, runs))


class ItemIndex:
    """The words or the positions that have each item of a corpus."""

    def __init__(
        self,
        analysis: Analysis,
        lists: WordLists,
        classes: ClassTable | None,
        evidence: Callable[[Vocabulary], Iterable[Pairs]],
    ) -> None:
        """`evidence` gives the items of a grammar's entities."""
        self._analysis, self._known = analysis, Vocabulary()
        items = itemise(analysis, self._known, lists, classes, (*WORD_KINDS, "chunk")).items
        items = items.adding(evidence(self._known))
        self._words, self._positions = (
            group(rows.values, rows.row_numbers(), len(self._known))
            for rows in (items.of_word, items.of_position)
        )

    def look_up(self, vocabulary: Vocabulary) -> Postings:
        words = self._analysis.words
        known = ints([self._known.of_kind(kind).get(value, -1) for kind, value in vocabulary.items])
        wanted = ints(np.flatnonzero(known >= 0))
        holders = self._words.take(known[wanted])
        indexed = group(holders.values, np.repeat(wanted, holders.lengths), len(words))
        # Affixes, regular expressions and borrowed items are too many to list beforehand.
        unlisted = {item.kind for item in compress(vocabulary.items, known < 0)}
        looked_up = WordItems(vocabulary, kinds=unlisted).of(words)
        of_word = distinct(side_by_side(indexed, looked_up), len(vocabulary))
        positions = {item: self._positions.row(known[item]) for item in wanted.tolist()}
        if relatives := list(filter(vocabulary.wants, RELATIVES)):
            borrowed = borrow(self._related, words.at, of_word, vocabulary.link_table(RELATIVES))
            by_item = group(borrowed.values, borrowed.row_numbers(), len(vocabulary))
            items = (item for kind in relatives for item in vocabulary.of_kind(kind).values())
            positions |= {item: by_item.row(item) for item in items}
        positions = {item: places for item, places in positions.items() if len(places)}
        return Postings(vocabulary, self._analysis.batch.edges, words.at, of_word, positions)

    @cached_property
    def _related(self) -> Ragged:
        return related_positions(self._analysis.layout)
