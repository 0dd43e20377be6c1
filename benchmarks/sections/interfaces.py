"""Every format and Python call, on a small and a large input, against CRFsuite's fastest form."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from timeit import timeit
from typing import NamedTuple

import spacy

import patternner
from benchmarks import crf, crf_fast, workload
from benchmarks.output import against, progress, table
from benchmarks.run import Run
from benchmarks.timing import time_command, time_module
from patternner.adapters.nltk import Chunker, from_trees, to_trees
from patternner.adapters.sklearn import EntityTagger
from patternner.adapters.spacy import EntityComponent
from patternner.files.resources import GRAMMARS
from patternner.formats import FORMATS
from patternner.formats.table import format_named

SMALL, LARGE = 1_000, 200_000


class Input(NamedTuple):
    """The same sentences, in each form that a job takes."""

    tokens: int
    text: Path
    records: Path
    texts: list[str]
    sentences: list[str]


def report(run: Run) -> Iterator[str]:
    yield "## Each interface"
    learners = workload.learners(run)
    inputs = [_input(run, tokens) for tokens in (SMALL, round(run.scale * LARGE))]
    out = run.scratch / "peer.jsonl"
    peer = [
        time_module("benchmarks.crf_fast", learners.model, own.text, out).seconds for own in inputs
    ]
    sizes = [f"{own.tokens:,} tokens" for own in inputs]
    yield (
        "Each cell has the seconds of one run on synthetic English and, in brackets, how many "
        "times as fast as CRFsuite that is. The book is the default one from "
        f"{learners.corpus} unless a row names another. For commands, the peer's command takes "
        f"{peer[0]:.2f} s and {peer[1]:.2f} s, from raw text to JSON Lines."
    )
    yield "`annotate` from each format to JSON Lines, and from JSON Lines to each format."
    header = [f"{way}, {size}" for way in ("From", "To") for size in sizes]
    yield table(["Format", *header], _formats(run, learners.book, inputs, peer))
    yield (
        "In Python, with the book open and the peer's model too. Each job has had other text "
        "first, and starts from its own copy of the book."
    )
    yield table(["Call", *sizes], _calls(run, learners, inputs))


def _input(run: Run, tokens: int) -> Input:
    return Input(
        tokens,
        workload.text_file(run, "en", tokens),
        workload.jsonl_file(run, "en", tokens),
        workload.texts(run, "en", tokens),
        workload.sentences(run, "en", tokens),
    )


def _formats(
    run: Run, book: Path, inputs: Sequence[Input], peer: Sequence[float]
) -> Iterator[list[str]]:
    """What one run writes, the next reads."""
    annotate = ("annotate", "--model", book, "--replace")
    back = ("--out", run.scratch / "found.jsonl")
    time_command(*annotate, inputs[0].records, *back)  # fills the caches that a user's runs have
    for name in (*FORMATS, "html"):
        is_read = name in FORMATS
        row = format_named(name) if is_read else None
        if row and not row.is_written:
            continue
        paths = [run.scratch / f"{name}-{number}" for number in range(len(inputs))]
        writing = [
            time_command(*annotate, own.records, "--to", name, "--out", path).seconds
            for own, path in zip(inputs, paths, strict=True)
        ]
        reading = (time_command(*annotate, path, "--from", name, *back).seconds for path in paths)
        yield [name, *(against(reading, peer) if is_read else ["", ""]), *against(writing, peer)]


def _calls(run: Run, learners: workload.Learners, inputs: Sequence[Input]) -> Iterator[list[str]]:
    tagger = crf.open_model(learners.model)
    # The small input is the start of the large one, so the text that goes first is from the end
    # of a still larger one.
    more = workload.sentences(run, "en", inputs[-1].tokens + SMALL)[len(inputs[-1].sentences) :]
    first = inputs[0]._replace(texts=more, sentences=more)

    def timed(job: Callable[[Input], Iterable[object]]) -> list[float]:
        deque(job(first), 0)
        return [timeit(lambda own=own: deque(job(own), 0), number=1) for own in inputs]

    peer = timed(lambda own: (list(crf_fast.entities(tagger, text)) for text in own.texts))
    yield ["CRFsuite", *against(peer, peer)]
    for name, job in _JOBS.items():
        progress(f"Timing {name}")
        yield [name, *against(timed(job(patternner.load(learners.book))), peer)]
    for name, book in (
        ("the English grammar alone", patternner.load_grammar(GRAMMARS / "en" / "main.rules")),
        ("the shipped hybrid book", patternner.load("en")),
    ):
        for call in (_SENTENCES, _BATCHES):
            yield [f"{call}, {name}", *against(timed(_JOBS[call](book)), peer)]


Job = Callable[[Input], Iterable[object]]


def _estimator(book: patternner.RuleBook) -> Job:
    tagger = EntityTagger()
    tagger.book_ = book
    return lambda own: tagger.predict(own.texts)


def _pipeline(book: patternner.RuleBook) -> Job:
    nlp = spacy.blank("en")
    component = nlp.add_pipe("patternner")
    assert isinstance(component, EntityComponent)
    component.book = book
    return lambda own: nlp.pipe(own.texts)


def _through_trees(book: patternner.RuleBook) -> Job:
    return lambda own: (from_trees(to_trees(found, "en")) for found in book.pipe(own.texts))


_SENTENCES, _BATCHES = "`book(sentence)`", "`book.pipe(texts)`"
_JOBS: dict[str, Callable[[patternner.RuleBook], Job]] = {
    _SENTENCES: lambda book: lambda own: map(book, own.sentences),
    "`book(text)`": lambda book: lambda own: map(book, own.texts),
    _BATCHES: lambda book: lambda own: book.pipe(own.texts),
    "`book.explain(text).explanations()`": (
        lambda book: lambda own: (book.explain(text).explanations() for text in own.texts)
    ),
    "scikit-learn's `predict`": _estimator,
    "spaCy's `nlp.pipe`, its tokeniser included": _pipeline,
    "NLTK's `parse_sents`": (
        lambda book: lambda own: Chunker(book).parse_sents(map(str.split, own.sentences))
    ),
    "`book.pipe`, `to_trees` and `from_trees`": _through_trees,
}
