"""Counting, filtering and clustering for the default method, against obvious versions."""

import numpy as np
import pytest

from patternner.arrays.items import word_items
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.kernels.engine import NO_STEP
from patternner.learn.cues import classes
from patternner.learn.cues.candidates import candidate_cues
from patternner.learn.training_set import TrainingSet, first_copies
from patternner.rules.columns import Columns
from patternner.text.vocabulary import Vocabulary, item_rows

seeds = pytest.mark.parametrize("seed", range(5))


def random_corpus(seed):
    """Sentences over five words. Runs of the first two are mostly entities."""
    random = np.random.default_rng(seed)
    words = ints(
        [w for _ in range(60) for w in (0, *random.integers(1, 6, random.integers(1, 7)))] + [0]
    )
    named = np.isin(words, (1, 2)) & (random.random(len(words)) < 0.9)
    start, end = (np.flatnonzero(np.diff(named.astype(int)) == step) + 1 for step in (1, -1))
    vocabulary = Vocabulary()
    lemmas = vocabulary.numbers("lemma", ["", *"abcde"])
    shapes = vocabulary.numbers("shape", ["", "Xx", "Xx", "Xx", "x", "x"])
    items = word_items(ints(np.flatnonzero(words == 0)), words, item_rows([lemmas, shapes], 6))
    attributes = {"spelling": lemmas[words], "shape": shapes[words]}
    return TrainingSet(
        items, attributes, vocabulary, Spans(ints(start), ints(end), words[start]), Columns("ST")
    )


def occurrences(corpus, steps):
    words, of_word = corpus.items.words, corpus.items.of_word
    return [
        start
        for start in range(len(words) - len(steps) + 1)
        if all(step in of_word.row(words[start + i]) for i, step in enumerate(steps))
    ]


@seeds
def test_cues_are_counted_at_each_gap(seed):
    corpus = random_corpus(seed)
    cues = candidate_cues(corpus)
    for cue, (steps, slot) in enumerate(zip(cues.steps.tolist(), cues.slot, strict=True)):
        gaps = [at + slot for at in occurrences(corpus, [s for s in steps if s != NO_STEP])]
        gaps = [gap for gap in gaps if 0 < gap < len(corpus.items.words)]
        assert cues.occurrences[cue] == len(gaps)
        assert cues.support[cue].tolist() == [
            sum(k in corpus.gold[g] for g in gaps) for k in range(7)
        ]


@seeds
def test_first_copies(seed):
    edges, words = random_corpus(seed).items[:2]
    sentences = [tuple(each) for each in np.split(words[:-1], edges[1:-1])]
    firsts = list(map(sentences.index, sentences))
    assert first_copies(edges, words).tolist() == firsts != list(range(len(sentences)))


@seeds
def test_a_word_is_guessed_as_if_it_had_been_left_out(seed):
    random = np.random.default_rng(seed)
    points, counts = (
        random.normal(size=(30, 4)).astype("f"),
        random.integers(0, 4, (30, 3)).astype("f"),
    )
    _, left_out = classes._regress(points, counts)
    for word in range(30):
        regression, _ = classes._regress(np.delete(points, word, 0), np.delete(counts, word, 0))
        assert left_out[word] == pytest.approx(np.append(points[word], 1) @ regression, abs=1e-4)
