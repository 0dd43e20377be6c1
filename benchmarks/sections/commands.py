"""Every task and command on real text, small and large, against CRFsuite's fastest form."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.corpora.catalogue import CONLL_SAMPLE, CORPORA, WINER_SAMPLE
from benchmarks.corpora.linked import EVENTS, RELATIONS
from benchmarks.output import against, mebibytes, table
from benchmarks.run import Run
from benchmarks.timing import time_command, time_module
from patternner import Document, read, write
from patternner.text.analysis import Analyser

TEXT = "gum-en"
TEMPLATE = "U0:%x[-1,0]\nU1:%x[0,0]\nU2:%x[1,0]\nU3:%x[-1,0]/%x[0,0]\nU4:%x[0,0]/%x[1,0]\nB\n"


class Input(NamedTuple):
    tokens: int
    text: Path
    corpus: Path
    """The same documents, with their entities."""


class Task(NamedTuple):
    corpus: str
    options: Sequence[object] = ()


def report(run: Run) -> Iterator[str]:
    yield "## Each task and command"
    learners = workload.learners(run)
    train, test = run.documents(TEXT)
    inputs = [_input(run, own) for own in (train[:1], train + test)]
    out = run.scratch / "peer.jsonl"
    texts = [own.text.with_suffix(".txt") for own in inputs]
    peer = [time_module("benchmarks.crf_fast", learners.model, text, out).seconds for text in texts]
    sizes = [f"{own.tokens:,} tokens" for own in inputs]

    def cells(arguments: Callable[[Input], Sequence[object]]) -> list[str]:
        time_command(*arguments(inputs[0]))  # fills the caches that a user's runs have
        return against((time_command(*arguments(own)).seconds for own in inputs), peer)

    yield (
        f"Whole commands on one document of {TEXT} and on all of it: real text that no book "
        "learned from. Each cell has the seconds of one run and, in brackets, how many times as "
        f"fast as CRFsuite that is. Its command takes {peer[0]:.2f} s and {peer[1]:.2f} s, from "
        "raw text to JSON Lines, and finds entities alone. Mining is set against its training on "
        f"{learners.corpus}, token for token."
    )
    yield table(
        ["Task", "`mine`", "Peak memory", *(f"`annotate`, {size}" for size in sizes)],
        _tasks(run, learners, cells),
    )
    yield f"The book is the default one from {learners.corpus}, unless a row names another."
    jobs = _commands(run, learners.book)
    yield table(["Command", *sizes], ([name, *cells(job)] for name, job in jobs.items()))


def _input(run: Run, documents: list[Document]) -> Input:
    text, corpus = (run.scratch / f"{name}-{len(documents)}.jsonl" for name in ("text", "corpus"))
    write([Document(own.text, id=own.id) for own in documents], "jsonl", text)
    write([Document(own.text, own.entities, own.id) for own in documents], "jsonl", corpus)
    text.with_suffix(".txt").write_text("\n\n".join(own.text for own in documents), "utf-8")
    return Input(_tokens(list(read(text)), "en"), text, corpus)


def _tokens(documents: list[Document], language: str) -> int:
    return sum(len(own.starts) for own in Analyser(language).splitter.split(documents).tokens())


def _tasks(
    run: Run, learners: workload.Learners, cells: Callable[..., list[str]]
) -> Iterator[list[str]]:
    template = run.scratch / "template"
    template.write_text(TEMPLATE)
    tasks = {
        "Entities": Task(CONLL_SAMPLE),
        "Entities, `--preset paper`": Task(CONLL_SAMPLE, ("--preset", "paper")),
        "Entities, `--template`": Task(CONLL_SAMPLE, ("--template", template)),
        "Nested entities": Task(WINER_SAMPLE),
        "Relations, `--pipeline`": Task("conll04", ("--pipeline",)),
        "Relations, `--joint`": Task("conll04", ("--joint",)),
        "Descriptors": Task("descriptors-nyt"),
        "Relations, `--paths`": Task("culotta", ("--paths",)),
        "Events": Task("phee"),
    }
    corpora = CORPORA | RELATIONS | EVENTS
    each_token = learners.training_seconds / _tokens(run.documents(learners.corpus)[0], "en")
    for number, (name, (corpus, options)) in enumerate(tasks.items()):
        train, language = corpora[corpus].split(run.data, run.split)[0], corpora[corpus].language
        path, book = run.scratch / "train.jsonl", run.scratch / f"task-{number}"
        write(train, "jsonl", path)
        mining = time_command("mine", path, "--lang", language, "--out", book, *options)
        yield [
            f"{name}: {corpus}",
            *against([mining.seconds], [each_token * _tokens(train, language)]),
            mebibytes(mining.peak_bytes),
            *cells(lambda own, book=book: (*_annotate(run, own), "--model", book)),
        ]


def _annotate(run: Run, own: Input) -> Sequence[object]:
    return "annotate", own.text, "--out", run.scratch / "found.jsonl"


def _commands(run: Run, book: Path) -> dict[str, Callable[[Input], Sequence[object]]]:
    model, grammar = ("--model", book), ("--grammar", "en")
    reviewed = shutil.copytree(book, run.scratch / "changed")
    rule = _first_rule(book)
    time_command("rules", "reject", rule, "--model", reviewed)
    scoring = (*model, "--map", "person=PER,place=LOC,organization=ORG")
    blaming = (*scoring, "--errors", "--repairs", 0)
    sheet = ("--out", run.scratch / "rules.csv")
    annotating = {
        "`annotate`": model,
        "`annotate`, the shipped English book": ("--lang", "en"),
        "`annotate`, that book and no `--lang`": (),
        "`annotate --grammar en`, no book": grammar,
        "`annotate --grammar en`": (*model, *grammar),
        "`annotate --map`": (*model, "--map", "PER=pers"),
        "`annotate --explain`": (*model, "--explain"),
    }
    return {
        name: lambda own, options=options: (*_annotate(run, own), *options)
        for name, options in annotating.items()
    } | {
        "`evaluate`": lambda own: ("evaluate", own.corpus, *scoring),
        "`evaluate --errors`": lambda own: ("evaluate", own.corpus, *scoring, "--errors"),
        "`evaluate --errors --repairs 0`": lambda own: ("evaluate", own.corpus, *blaming),
        "`convert`": lambda own: ("convert", own.corpus, "--to", "inline"),
        "`check`, a corpus": lambda own: ("check", own.corpus),
        "`check`, a grammar on text": lambda own: ("check", "en", own.text),
        "`rules show`": lambda own: ("rules", "show", rule, own.corpus, *model),
        "`rules export`": lambda own: ("rules", "export", own.corpus, *model, *sheet),
        "`rules diff`": lambda own: ("rules", "diff", book, reviewed, own.corpus),
    }


def _first_rule(book: Path) -> str:
    return time_command("rules", "list", "--model", book, "--limit", 1).output.split()[0]
