"""Typed relations between the entities of one sentence: accuracy, and speed beside CRFsuite."""

from collections.abc import Iterator
from timeit import timeit

from benchmarks import crf, crf_fast, workload
from benchmarks.corpora.linked import RELATIONS
from benchmarks.official import semeval_macro_f1
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from benchmarks.timing import time_call
from patternner import RuleBook, compare, mine

TOKENS, CROWD = 200_000, 200


def report(run: Run) -> Iterator[str]:
    progress("Mining conll04 and semeval")
    train, gold = RELATIONS["conll04"].split(run.data, run.split)
    book = mine(train, language="en")
    found, given = (
        compare(gold, book.predict(gold, given_entities=own)).headlines for own in (False, True)
    )
    yield "## Typed relations"
    yield (
        "A strict relation has its type, its direction, both spans and both entity types right. "
        "SemEval has no dev split, so the book that is scored on test learns from all of train."
    )
    yield table(
        ["Corpus and measure", "F1"],
        [
            ["conll04: entities", percent(found["entities"].f1)],
            ["conll04: strict relations", percent(found["relations"].f1)],
            ["conll04: relations, entities given", percent(given["relations"].f1)],
            ["semeval2010-task8: official macro F1", percent(_semeval(run))],
        ],
    )
    yield from _speed(run, book)


def _semeval(run: Run) -> float:
    corpus = RELATIONS["semeval"]
    train, gold = corpus.split(run.data, run.split)
    train = corpus.documents(run.data, "train") if run.split == "test" else train
    book = mine(train, language="en", given_entities=True)
    return semeval_macro_f1(gold, book.predict(gold, given_entities=True))


def _speed(run: Run, book: RuleBook) -> Iterator[str]:
    tagger, tokens = crf.open_model(workload.learners(run).model), int(TOKENS * run.scale)
    names = ("Ada Quill of Acme Corp.", "Ben Marsh of Oslo")
    jobs = {
        f"{tokens:,} synthetic tokens of news": workload.texts(run, "en", tokens),
        f"One sentence with {CROWD} entities": [f"We met {', '.join(names * (CROWD // 4))}."],
    }
    rows = []
    for job, texts in jobs.items():
        both = (
            lambda texts=texts: list(book.pipe(texts)),
            lambda texts=texts: [list(crf_fast.entities(tagger, text)) for text in texts],
        )
        our_first, their_first = (timeit(own, number=1) for own in both)
        ours, theirs = map(time_call, both)
        ratios = f"{theirs / ours:.2f}", f"{their_first / our_first:.2f}"
        rows.append([job, f"{ours:.3f}", f"{theirs:.3f}", *ratios])
    yield (
        "Seconds from raw text in Python, with the conll04 book. CRFsuite finds entities alone. "
        "Each is the median of three passes over text whose words have been met; the last column "
        "is for the first pass."
    )
    yield table(["Job", "Entities and relations", "CRFsuite", "Ratio", "On a first pass"], rows)
