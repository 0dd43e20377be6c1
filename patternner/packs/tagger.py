"""Training a part-of-speech tagger, and scoring it."""

from collections.abc import Callable

import numpy as np

from patternner.arrays.automaton import Slots, index, match, trie
from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.decode import Lattice
from patternner.arrays.items import word_items
from patternner.arrays.ragged import group, ints, offsets_of
from patternner.arrays.score import weights
from patternner.arrays.train import Examples, Regime, untrained
from patternner.document import Document, Tokens
from patternner.kernels.engine import NEAR_BEFORE, train_pass
from patternner.packs.treebanks import TaggedSentence
from patternner.rules.windows import is_possible, window_patterns
from patternner.text.batch import Batch, Splitter
from patternner.text.lexicon import number_items
from patternner.text.pack import Conventions
from patternner.text.places import TAGS
from patternner.text.tagger import Tagger
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.words import Words

_REGIME = Regime(
    row_rate=0.12,
    single_rate=0.0,
    row_dropout=0.25,
    single_dropout=0.0,
    margin=2.0,
    miss_margin=0.0,
)
_KINDS = ("form", "lower", "lemma", "shape", "is", "ending")
_PASSES = 20
_SMALLEST_WEIGHT = 0.06


def _as_batch(sentences: list[TaggedSentence]) -> tuple[Batch, np.ndarray]:
    """The sentences as they are tokenised, and the tag at each position."""
    forms, tags = zip(*(word for sentence in sentences for word in sentence), strict=True)
    bounds = offsets_of([len(form) + 1 for form in forms])
    firsts = offsets_of([len(sentence) for sentence in sentences])[:-1]
    tokens = Tokens(ints(bounds[:-1]), ints(bounds[1:] - 1), ints(firsts))
    batch = Splitter(Conventions()).split([Document(" ".join(forms), tokens=tokens)])
    gold = np.full(len(batch.words), TAGS.index("X"))
    gold[batch.words > 0] = list(map(TAGS.index, tags))
    return batch, gold


def train_tagger(
    sentences: list[TaggedSentence], language: str, progress: Callable[[float], None]
) -> Tagger:
    """`progress` is told what share of the passes is done."""
    batch, gold = _as_batch(sentences)
    words = Words(batch, language)
    vocabulary = Vocabulary(prefixes=(1, 2, 3), suffixes=(1, 2, 3, 4, 5))
    columns = list(number_items(words, vocabulary, _KINDS).values())
    items = word_items(batch.edges, words.at, item_rows(columns, len(words)))

    def reach(kind: str, value: str) -> int:
        if kind in ("prefix", "form") or (kind == "suffix" and len(value) > 3):
            return 0
        return 1 if kind in ("suffix", "ending", "is") else 2

    reaches = np.array([reach(*item) for item in vocabulary.items])
    item, offset = np.nonzero(np.abs(np.arange(-2, 3)) <= reaches[:, None])
    item, offset = (column[is_possible(item, offset - 2)] for column in (item, offset - 2))
    steps, slot_step = window_patterns(item, offset)
    firings = match(
        index(trie(steps), Slots(np.arange(len(item)), slot_step), len(vocabulary)), items
    )
    rows, none = group(firings.gap, firings.slot, len(gold) + 1), ints([])
    truth = ints(np.stack([gold, np.full(len(gold), -1)], axis=1))
    no_singles = group(none, none, len(gold) + 1), none, none
    no_spans = no_bonuses(), group(none, none, 0), np.zeros(0, np.bool_)
    examples = Examples(batch.edges, truth, rows, *no_singles, *no_spans)

    lattice = Lattice(0, len(TAGS))
    parameters = untrained(len(item), len(TAGS), 0, damping=0.5)
    mean = np.zeros((len(item), len(TAGS)), np.float32)
    random = np.random.default_rng(0)
    for number in range(_PASSES):
        progress(number / _PASSES)
        order = ints(random.permutation(len(sentences)))
        train_pass(lattice, examples, parameters, _REGIME, order, int(random.integers(1 << 60)))
        if number >= _PASSES // 2:
            mean += parameters.rows[:, 0, : len(TAGS)] * _REGIME.row_rate / (_PASSES // 2)

    row, tag = np.nonzero(np.abs(mean) >= _SMALLEST_WEIGHT)
    used = Vocabulary()
    numbers = np.array([used.add(vocabulary.items[i]) for i in item[row]])
    column = (offset[row] + NEAR_BEFORE) * len(TAGS) + tag
    return Tagger(used, weights(numbers, column, mean[row, tag].round(2), len(used)))


def accuracy(tagger: Tagger, sentences: list[TaggedSentence], language: str) -> float:
    batch, gold = _as_batch(sentences)
    return float((tagger.tag(Words(batch, language), batch.edges) == gold)[batch.words > 0].mean())
