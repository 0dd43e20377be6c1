"""Firings that count for a whole sentence, wherever in it they fall."""

import numpy as np

from patternner.kernels.items import Items
from patternner.kernels.kernel import kernel
from patternner.kernels.match import Firings, match
from patternner.kernels.ragged import group, ints
from patternner.kernels.score import Scorer, add_firings
from patternner.kernels.skipping import SkipTrie, add_skipping


def sentence_scores(scorer: Scorer, plain: SkipTrie, items: Items) -> np.ndarray:
    """The score of each column for each sentence: (sentences, columns)."""
    scores = np.tile(scorer.intercepts, (len(items.edges), 1))
    add_skipping(scores[1:], plain, items)
    if slot_count := len(scorer.automaton.slots):
        firings = by_sentence(match(scorer.automaton, items), items.edges, slot_count)
        add_firings(scores, firings, scorer.by_slot)
    return scores[1:]


def by_sentence(firings: Firings, edges: np.ndarray, slot_count: int) -> Firings:
    """Each slot once for each sentence in which it fires, at the gap that has the sentence's
    number, counted from 1."""
    sentence = np.repeat(
        np.arange(len(edges) + 1), np.diff(edges, prepend=-1, append=edges[-1] + 1)
    )
    offsets, slots = group(sentence[firings.gap], firings.slot, len(edges) + 1)
    return _once(offsets, ints(slots), slot_count)


@kernel
def _once(offsets: np.ndarray, slots: np.ndarray, slot_count: int) -> Firings:
    fired_in = np.zeros(slot_count, np.int32)
    gaps, kept = np.empty(len(slots), np.int32), 0
    for sentence in range(1, len(offsets) - 2):
        for i in range(offsets[sentence], offsets[sentence + 1]):
            if fired_in[slots[i]] != sentence:
                fired_in[slots[i]] = sentence
                gaps[kept], slots[kept] = sentence, slots[i]
                kept += 1
    return Firings(gaps[:kept], slots[:kept])
