"""What it gains to know that a type, or a stretch of the text, was not annotated."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import crf_analysed
from benchmarks.corpora.catalogue import CORPORA, WINER_SAMPLE
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, compare, evaluate, mine
from patternner.learn.partial import without_passages
from patternner.learn.unannotated import marked, unannotated_stretches
from patternner.text.analysis import Analyser

PATCHY = "newseye-de"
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
    yield (
        f"Long stretches of {PATCHY} were never annotated, in the file that is learned from and in "
        "the one that is scored, and nothing marks them. `mine` finds them and leaves them out. "
        "The second column scores only outside the stretches that the same test finds in the gold."
    )
    yield table(("System", "F1", "F1 where the gold is annotated"), _patchy_rows(run))


def _patchy_rows(run: Run) -> Iterator[list[str]]:
    (train, gold), analyser = run.documents(PATCHY), Analyser(CORPORA[PATCHY].language)
    cleaned = without_passages(marked(train, unannotated_stretches(train)), analyser.splitter)
    crf_analysed.train(cleaned, analyser, None, model := run.scratch / "patchy.crfsuite")
    as_it_is = mine(train, language=analyser.language, first_mentions=False)
    systems = {
        "patternner": run.mined(PATCHY).outcome.predicted,
        "patternner, `--all-mentions`": as_it_is.predict(gold),
        "CRFsuite": run.crf(PATCHY).outcome.predicted,
        "CRFsuite, without those stretches": crf_analysed.predict(gold, analyser, None, model),
    }
    golds = gold, marked(gold, unannotated_stretches(gold))
    for name, found in systems.items():
        yield [name, *(percent(compare(each, found).overall.f1) for each in golds)]


def _row(train: list[Document], gold: list[Document], name: str) -> Iterator[str]:
    progress(f"Mining without half of the annotation of {name}")
    whole, stripped = train[::2], [own.renamed({name: ""}) for own in train[1::2]]
    marked = [replace(own, unannotated_types=(name,)) for own in stripped]
    for rest in (stripped, [], marked):
        scores = evaluate(gold, mine(whole + rest, language="fr"))
        yield f"{percent(scores.overall.f1)} ({percent(scores.by_type[name].f1)})"
