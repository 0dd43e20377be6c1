"""Train a language pack's part-of-speech tagger on Universal Dependencies treebanks.

python scripts/train_tagger.py da da-train.conllu --test da-dev.conllu
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import conllu
import numpy as np

from patternner.arrays.automaton import Slots, index, match, trie
from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.decode import Lattice
from patternner.arrays.items import word_items
from patternner.arrays.ragged import group, ints, offsets_of
from patternner.arrays.score import weights
from patternner.arrays.train import Examples, Regime, untrained
from patternner.document import Document, Tokens
from patternner.files.resources import PACKS
from patternner.kernels.engine import NEAR_BEFORE, train_pass
from patternner.rules.windows import is_possible, window_patterns
from patternner.text.batch import Batch, Splitter
from patternner.text.lexicon import number_items
from patternner.text.pack import TAGGER, Conventions, Pack
from patternner.text.places import TAGS
from patternner.text.tagger import Tagger
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.words import Words

Sentence = list[tuple[str, str]]

REGIME = Regime(
    row_rate=0.12,
    single_rate=0.0,
    row_dropout=0.25,
    single_dropout=0.0,
    margin=2.0,
    miss_margin=0.0,
)
KINDS = ("form", "lower", "lemma", "shape", "is", "ending")
PASSES = 20
SMALLEST_WEIGHT = 0.06


def read_treebanks(paths: Iterable[Path], *, contractions: bool = False) -> Iterator[Sentence]:
    """Forms and tags. With `contractions`, a sentence that has `du` for `de le` comes both ways,
    since raw text has the one and tokenised corpora often the other."""
    for path in paths:
        for tokens in conllu.parse(path.read_text("utf-8")):
            words = {t["id"]: (t["form"], t["upos"]) for t in tokens if isinstance(t["id"], int)}
            yield list(words.values())
            surface = dict(words)
            for token in tokens:
                if isinstance(token["id"], tuple) and token["id"][1] == "-":
                    parts = range(token["id"][0], token["id"][2] + 1)
                    if "".join(words[part][0] for part in parts) != token["form"]:
                        surface = {i: word for i, word in surface.items() if i not in parts[1:]}
                        surface[parts[0]] = token["form"], words[parts[0]][1]
            if contractions and surface != words:
                yield list(surface.values())


def as_batch(sentences: list[Sentence]) -> tuple[Batch, np.ndarray]:
    """The sentences as they are tokenised, and the tag at each position."""
    forms, tags = zip(*(word for sentence in sentences for word in sentence), strict=True)
    bounds = offsets_of([len(form) + 1 for form in forms])
    firsts = offsets_of([len(sentence) for sentence in sentences])[:-1]
    tokens = Tokens(ints(bounds[:-1]), ints(bounds[1:] - 1), ints(firsts))
    batch = Splitter(Conventions()).split([Document(" ".join(forms), tokens=tokens)])
    gold = np.full(len(batch.words), TAGS.index("X"))
    gold[batch.words > 0] = list(map(TAGS.index, tags))
    return batch, gold


def train(sentences: list[Sentence], language: str) -> Tagger:
    batch, gold = as_batch(sentences)
    words = Words(batch, language)
    vocabulary = Vocabulary(prefixes=(1, 2, 3), suffixes=(1, 2, 3, 4, 5))
    columns = list(number_items(words, vocabulary, KINDS).values())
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
    for number in range(PASSES):
        order = ints(random.permutation(len(sentences)))
        train_pass(lattice, examples, parameters, REGIME, order, int(random.integers(1 << 60)))
        if number >= PASSES // 2:
            mean += parameters.rows[:, 0, : len(TAGS)] * REGIME.row_rate / (PASSES // 2)

    row, tag = np.nonzero(np.abs(mean) >= SMALLEST_WEIGHT)
    used = Vocabulary()
    numbers = np.array([used.add(vocabulary.items[i]) for i in item[row]])
    column = (offset[row] + NEAR_BEFORE) * len(TAGS) + tag
    return Tagger(used, weights(numbers, column, mean[row, tag].round(2), len(used)))


def accuracy(tagger: Tagger, sentences: list[Sentence], language: str) -> float:
    batch, gold = as_batch(sentences)
    return float((tagger.tag(Words(batch, language), batch.edges) == gold)[batch.words > 0].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--test", type=Path, nargs="*", default=[])
    parser.add_argument("--pack", type=Path, help="default: data/packs/LANGUAGE")
    options = parser.parse_args()
    path = (options.pack or PACKS / options.language) / TAGGER
    path.parent.mkdir(parents=True, exist_ok=True)
    train(list(read_treebanks(options.treebanks, contractions=True)), options.language).save(path)
    for test in options.test:
        tagger = Tagger.load(Pack.read(path.parent))
        share = accuracy(tagger, list(read_treebanks([test])), options.language)
        print(f"{test.name}: {share:.2%} of tags are right")


if __name__ == "__main__":
    main()
