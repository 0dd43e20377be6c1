"""A neural tagger labels raw text, and a book is mined from its labels: F1 kept, speed gained.

This needs the `packs` extra, and downloads the model.
"""

import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks.corpora.catalogue import CONLL, CORPORA
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, compare, mine
from scripts.label_with_model import MODEL, Labeller

HEADER = ("Tagger", "F1", "Share of the model's F1", "Tokens a second", "Times as fast")


def report(run: Run) -> Iterator[str]:
    # The model learned from the training split, so it would label that all but perfectly.
    raw = [document.unannotated() for document in CORPORA[CONLL].split(run.data, "dev")[1][::2]]
    gold = run.documents(CONLL)[1][::3]  # the model is slow
    label = Labeller(MODEL)
    progress(f"Labelling with {MODEL}")
    book = mine(label(raw), language="en")
    book.predict(raw[:1])  # compiles it
    model_f1, model_speed = _measure(label, gold)
    f1, speed = _measure(lambda texts: list(book.pipe(texts)), gold)
    yield "## Rules from a model's labels"
    yield (
        f"{MODEL} labels every second document of the dev split of {CONLL}, {_tokens(raw):,} "
        "tokens, and `mine` learns from those labels alone. Both are scored on every third "
        f"document of the {run.split} split, {_tokens(gold):,} tokens. Speed is in CPU time on one "
        "thread, without loading. The model reads sentences in batches, in 32-bit floats."
    )
    rows = [
        [MODEL, percent(model_f1), "", f"{model_speed:,.0f}", ""],
        [
            f"Its book of {len(book.rules)} rules",
            *(percent(f1), f"{f1 / model_f1:.0%}", f"{speed:,.0f}", f"{speed / model_speed:,.0f}"),
        ],
    ]
    yield table(HEADER, rows)


def _measure(
    annotate: Callable[[Sequence[Document]], list[Document]], gold: list[Document]
) -> tuple[float, float]:
    texts, start = [document.unannotated() for document in gold], time.process_time()
    found = annotate(texts)
    seconds = time.process_time() - start
    return compare(gold, found).overall.f1, _tokens(gold) / seconds


def _tokens(documents: list[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)
