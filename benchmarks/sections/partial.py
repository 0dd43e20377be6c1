"""What it gains to say that a type was not annotated in some documents."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.corpora.catalogue import WINER_SAMPLE
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, evaluate, mine

TYPES = ("Location", "Person", "Organization")
HEADER = ("Type removed", "Not marked", "Those documents discarded", "Marked as unannotated")


def report(run: Run) -> Iterator[str]:
    train, gold = run.documents(WINER_SAMPLE)
    yield "## Partly annotated text"
    yield (
        f"One type is removed from every other document of {WINER_SAMPLE}. Each cell has F1 on all "
        "types and, in brackets, on that type. With nothing removed, F1 is "
        f"{percent(run.mined(WINER_SAMPLE).outcome.f1())}."
    )
    yield table(HEADER, ([name, *_row(train, gold, name)] for name in TYPES))


def _row(train: list[Document], gold: list[Document], name: str) -> Iterator[str]:
    progress(f"Mining without half of the annotation of {name}")
    whole, stripped = train[::2], [own.renamed({name: ""}) for own in train[1::2]]
    marked = [replace(own, unannotated_types=(name,)) for own in stripped]
    for rest in (stripped, [], marked):
        scores = evaluate(gold, mine(whole + rest, language="fr"))
        yield f"{percent(scores.overall.f1)} ({percent(scores.by_type[name].f1)})"
