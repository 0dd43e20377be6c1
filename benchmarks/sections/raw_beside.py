"""What raw text adds to a small annotated corpus."""

import random
from collections.abc import Iterator
from itertools import accumulate

from benchmarks.corpora.catalogue import CONLL, CORPORA
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import evaluate, mine
from patternner.learn.raw.sample import passages_of

NAMES, SIZES = (CONLL, "winer-fr", "ncbi-disease-en"), (10_000, 40_000)


def report(run: Run) -> Iterator[str]:
    yield "## Raw text beside a corpus"
    yield (
        "F1 of a book mined from some training documents, drawn at random; and then with the rest "
        "as `--raw` text, and no seeds."
    )
    yield table(
        ["Annotated words", *NAMES],
        ([f"{size:,}", *(_scores(run, name, size) for name in NAMES)] for size in SIZES),
    )


def _scores(run: Run, corpus: str, size: int) -> str:
    progress(f"Mining {size:,} words of {corpus}")
    (train, gold), language = run.documents(corpus), CORPORA[corpus].language
    train = [passage.document for passage in passages_of(train)] if len(train) < 10 else train
    train = random.Random(0).sample(train, len(train))
    count = sum(words < size for words in accumulate(len(own.text.split()) for own in train)) + 1
    books = (
        mine(train[:count], raw=raw, language=language)
        for raw in (None, [own.unannotated() for own in train[count:]])
    )
    return ", ".join(percent(evaluate(gold, book).overall.f1) for book in books)
