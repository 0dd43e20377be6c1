"""Annotating, starting and learning, against CRFsuite's fastest form and spaCy's small model."""

import json
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from benchmarks import crf, crf_fast, workload
from benchmarks.output import mebibytes, table
from benchmarks.run import Run
from benchmarks.timing import LONG, REPEATS, Usage, time_module
from patternner import load

TOKENS = 1_000_000
GROWING_TEXT, GROWING_CORPUS = 500_000, 200_000
"""The tokens of the inputs that are then made ten times as large."""
CALLS, WARM_UP_CALLS = 2_000, 100
LAYOUTS = {"one text file": workload.text_file, "JSON Lines": workload.jsonl_file}


class Figures(NamedTuple):
    """Of one system on one language."""

    start: Usage
    whole: Usage
    entities: int
    per_call: float | None


class Ours(NamedTuple):
    figures: Figures
    crf: Figures
    """The peer on the same text."""
    growth: dict[str, list[Usage]]
    """For each layout, on a text and on ten times as much."""


def report(run: Run) -> Iterator[str]:
    yield "## Speed"
    if not find_spec("en_core_web_sm"):
        raise SystemExit("Install spaCy's en_core_web_sm, or leave out the section `speed`.")
    learners = workload.learners(run)
    crfs = {language: _crf(run, language, learners.model) for language in workload.SOURCES}
    spacy = _figures(run, "en", lambda text, out: ("benchmarks.spacy_small", text, out), None)
    books = {
        "CoNLL-2003 book": _ours(run, learners.book, "en", crfs["en"]),
        "Shipped en": _ours(run, None, "en", crfs["en"]),
        "Shipped fr": _ours(run, None, "fr", crfs["fr"]),
    }
    tokens, growing = (round(run.scale * size) for size in (TOKENS, GROWING_TEXT))
    yield (
        f"Whole commands, file to file, on {tokens:,} synthetic tokens that do not repeat. Times "
        f"are medians of {REPEATS} runs, or one run where that takes over {LONG} s. CRFsuite "
        f"learned from {learners.corpus}. It has a regular-expression tokeniser, no lemmas or "
        "tags, and builds each word's features once; the same model reads the French text. spaCy "
        "is en_core_web_sm with only `ner`, on the English text. The shipped books run their "
        f"grammars too. Ten times the text is {10 * growing:,} tokens against {growing:,}. A "
        "figure in bold misses its target."
    )
    usage_of_help = time_module("patternner", "--help")
    yield table(["Job", "Target", *books], _targets(list(books.values()), spacy, usage_of_help))
    systems = {name: own.figures for name, own in books.items()}
    systems |= {f"CRFsuite, {language}": own for language, own in crfs.items()} | {"spaCy": spacy}
    yield table(
        ["System", "Whole command", "Peak memory", "Entities", "Start-up", "One call"],
        [[name, *_spelt(own)] for name, own in systems.items()],
    )
    yield from _learning(run, learners)


def _figures(
    run: Run,
    language: str,
    command: Callable[[Path, Path], Sequence[object]],
    annotate: Callable[[str], object] | None,
) -> Figures:
    """`command` gives the arguments that annotate one file into another."""
    tokens, out = round(run.scale * TOKENS), run.scratch / "found.jsonl"
    one_sentence = run.scratch / "sentence.txt"
    sentences = workload.sentences(run, language, tokens)
    one_sentence.write_text(max(sentences[:10], key=len), "utf-8")
    time_module(*command(one_sentence, out), repeats=1)  # fills the caches that a user's runs have
    start = time_module(*command(one_sentence, out))
    whole = time_module(*command(workload.text_file(run, language, tokens), out), unless_long=True)
    per_call = None
    if annotate:
        workload.seconds_for_each(annotate, sentences[:WARM_UP_CALLS])
        per_call = workload.seconds_for_each(annotate, sentences[WARM_UP_CALLS:][:CALLS])
    return Figures(start, whole, len(json.loads(out.read_bytes())["entities"]), per_call)


def _crf(run: Run, language: str, model: Path) -> Figures:
    tagger = crf.open_model(model)
    return _figures(
        run,
        language,
        lambda text, out: ("benchmarks.crf_fast", model, text, out),
        lambda text: list(crf_fast.entities(tagger, text)),
    )


def _ours(run: Run, folder: Path | None, language: str, peer: Figures) -> Ours:
    def command(text: Path, out: Path) -> Sequence[object]:
        book = ("--model", folder) if folder else ("--lang", language)
        return "patternner", "annotate", text, *book, "--out", out

    figures = _figures(run, language, command, load(folder or language))
    tokens, out = round(run.scale * GROWING_TEXT), run.scratch / "grown.jsonl"
    growth = {
        name: [
            time_module(*command(layout(run, language, size), out), repeats=1)
            for size in (tokens, 10 * tokens)
        ]
        for name, layout in LAYOUTS.items()
    }
    return Ours(figures, peer, growth)


def _targets(books: Sequence[Ours], spacy: Figures, usage_of_help: Usage) -> Iterator[list[str]]:
    yield _at_least(
        "Text to JSON Lines, times as fast as CRFsuite",
        4,
        [own.crf.whole.seconds / own.figures.whole.seconds for own in books],
    )
    yield _at_least(
        "The same, times as fast as spaCy",
        25,
        [spacy.whole.seconds / own.figures.whole.seconds for own in books],
    )
    yield _at_least(
        "One sentence per Python call, times as fast as CRFsuite",
        1.5,
        [own.crf.per_call / own.figures.per_call for own in books],
    )
    yield _at_most(
        "Start and tag one sentence, share of spaCy's time",
        0.7,
        [own.figures.start.seconds / spacy.start.seconds for own in books],
    )
    share = usage_of_help.seconds / spacy.start.seconds
    yield _at_most("`--help`, share of spaCy's time", 0.2, [share] * len(books))
    for layout in LAYOUTS:
        job, pairs = f"Ten times the text, {layout}", [own.growth[layout] for own in books]
        yield _at_most(f"{job}: times the time", 11, [b.seconds / a.seconds for a, b in pairs])
        yield _at_most(
            f"{job}: times the memory", 1.2, [b.peak_bytes / a.peak_bytes for a, b in pairs]
        )
        yield _at_most(f"{job}: MB", 500, [large.peak_bytes / 1e6 for _, large in pairs], ",.0f")


def _learning(run: Run, learners: workload.Learners) -> Iterator[str]:
    tokens = round(run.scale * GROWING_CORPUS)
    small, large = (
        time_module(
            *("patternner", "mine", workload.corpus_file(run, times * tokens), "--lang", "en"),
            *("--support", 5 * times, "--out", run.scratch / f"synthetic-{times}"),
            repeats=1,
        )
        for times in (1, 10)
    )
    ours, theirs = learners.mining, learners.training_seconds
    yield (
        f"`mine` on {learners.corpus} takes {ours.seconds:.1f} s from start-up to the written "
        f"book (median of {REPEATS}), and peaks at {mebibytes(ours.peak_bytes)}. CRFsuite takes "
        f"{theirs:.1f} s (one run), from a corpus that is already in memory. Mining {tokens:,} "
        f"synthetic tokens at support 5 takes {small.seconds:.1f} s, and {10 * tokens:,} at "
        f"support 50 take {large.seconds:.1f} s (one run each)."
    )
    rows = [
        _at_least("`mine`, times as fast as CRFsuite's training", 3, [theirs / ours.seconds]),
        _at_most("Ten times the corpus: times the time", 13, [large.seconds / small.seconds]),
        _at_most("Ten times the corpus: GB", 6, [large.peak_bytes / 1e9]),
    ]
    yield table(["Job", "Target", "Measured"], rows)


def _at_least(job: str, bound: float, values: Sequence[float]) -> list[str]:
    return [job, f"≥ {bound}", *(_marked(f"{own:.2f}", own >= bound) for own in values)]


def _at_most(job: str, bound: float, values: Sequence[float], style: str = ".2f") -> list[str]:
    return [job, f"≤ {bound}", *(_marked(format(own, style), own <= bound) for own in values)]


def _marked(figure: str, is_met: bool) -> str:
    return figure if is_met else f"**{figure}**"


def _spelt(figures: Figures) -> list[str]:
    start, whole, entities, per_call = figures
    return [
        f"{whole.seconds:.2f} s",
        mebibytes(whole.peak_bytes),
        f"{entities:,}",
        f"{start.seconds:.2f} s",
        f"{1000 * per_call:.2f} ms" if per_call else "",
    ]
