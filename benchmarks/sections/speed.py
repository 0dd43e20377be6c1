"""Annotating, starting and learning, against CRFsuite's fastest form and spaCy's small model."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import crf, crf_fast, workload
from benchmarks.corpora.linked import RELATIONS
from benchmarks.output import mebibytes, table
from benchmarks.run import Run
from benchmarks.timing import LONG, REPEATS, Usage, time_module
from patternner import Document, load, mine, write

TOKENS, FEW_TOKENS, MORE_TOKENS = 1_000_000, 20_000, 100_000
GROWING_TEXT, GROWING_CORPUS = 500_000, 200_000
"""The tokens of the inputs that are then made ten times as large."""
CALLS, WARM_UP_CALLS = 2_000, 100
LAYOUTS = {"one text file": workload.text_file, "JSON Lines": workload.jsonl_file}


class Figures(NamedTuple):
    """Of one system on one language."""

    start: Usage
    few: Usage
    whole: Usage
    entities: int
    per_call: float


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
    spacy = time_module("benchmarks.spacy_small", _one_sentence(run, "en"), run.scratch / "out")
    books = {
        "CoNLL-2003 book": _ours(run, learners.book, "en", crfs["en"]),
        "Shipped en": _ours(run, None, "en", crfs["en"]),
        "Shipped fr": _ours(run, None, "fr", crfs["fr"]),
    }
    growing = round(run.scale * GROWING_TEXT)
    english, french = (workload.real_sentences(run, code, _size(run))[1] for code in crfs)
    yield (
        f"Whole commands, file to file, on real text that does not repeat: {english:,} tokens of "
        f"English and {french:,} of French, from several corpora end to end. Times are medians of "
        f"{REPEATS} runs, or one run where that takes over {LONG} s. CRFsuite learned from "
        f"{learners.corpus}. It has a regular-expression tokeniser, no lemmas or tags, and builds "
        "each word's features once; the same model reads the French text. Calls are timed on "
        f"{CALLS:,} sentences that neither system has met. spaCy is en_core_web_sm with only "
        f"`ner`, and starts in {spacy.seconds:.2f} s. The shipped books run their grammars too. "
        f"Ten times the text is {10 * growing:,} synthetic tokens against {growing:,}. A figure "
        "in bold misses its target, before rounding."
    )
    yield table(["Job", "Target", *books], _targets(list(books.values()), spacy))
    systems = {name: own.figures for name, own in books.items()}
    systems |= {f"CRFsuite, {language}": own for language, own in crfs.items()}
    yield table(
        ["System", "All the text", "Peak memory", "Entities", "20,000 tokens", "Start", "One call"],
        [[name, *_spelt(own)] for name, own in systems.items()],
    )
    yield from _other_jobs(run, learners, spacy)
    yield from _learning(run, learners)


def _size(run: Run) -> int:
    return round(run.scale * TOKENS)


def _one_sentence(run: Run, language: str) -> Path:
    path = run.scratch / f"sentence-{language}.txt"
    path.write_text(max(workload.real_sentences(run, language, 200)[0], key=len), "utf-8")
    return path


def _figures(
    run: Run,
    language: str,
    command: Callable[[Path, Path], Sequence[object]],
    annotate: Callable[[str], object],
) -> Figures:
    """`command` gives the arguments that annotate one file into another."""
    out, one_sentence = run.scratch / "found.jsonl", _one_sentence(run, language)
    time_module(*command(one_sentence, out), repeats=1)  # fills the caches that a user's runs have
    start, few, whole = (
        time_module(*command(text, out), unless_long=True)
        for text in (
            one_sentence,
            workload.real_file(run, language, FEW_TOKENS),
            workload.real_file(run, language, _size(run)),
        )
    )
    sentences = list(map(str.strip, workload.real_sentences(run, language, _size(run))[0]))
    workload.seconds_for_each(annotate, sentences[:WARM_UP_CALLS])
    per_call = workload.seconds_for_each(annotate, sentences[WARM_UP_CALLS:][:CALLS])
    return Figures(start, few, whole, len(json.loads(out.read_bytes())["entities"]), per_call)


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


def _targets(books: Sequence[Ours], spacy: Usage) -> Iterator[list[str]]:
    ratios = [own.crf.whole.seconds / own.figures.whole.seconds for own in books]
    yield [
        "All the text to JSON Lines, times as fast as CRFsuite",
        "≥ 10; shipped, 7",
        *(
            _marked(f"{ratio:.2f}", ratio >= bound)
            for ratio, bound in zip(ratios, (10, 7, 7), strict=True)
        ),
    ]
    yield _at_least(
        f"The same on {FEW_TOKENS:,} tokens",
        0.7,
        [own.crf.few.seconds / own.figures.few.seconds for own in books],
    )
    yield _at_least(
        "One sentence per Python call, times as fast as CRFsuite",
        4,
        [own.crf.per_call / own.figures.per_call for own in books],
    )
    yield _at_most(
        "Start and tag one sentence, share of spaCy's time",
        0.25,
        [own.figures.start.seconds / spacy.seconds for own in books],
    )
    for layout in LAYOUTS:
        job, pairs = f"Ten times the text, {layout}", [own.growth[layout] for own in books]
        yield _at_most(f"{job}: times the time", 11, [b.seconds / a.seconds for a, b in pairs])
        yield _at_most(f"{job}: MB", 250, [large.peak_bytes / 1e6 for _, large in pairs], ",.0f")


def _other_jobs(run: Run, learners: workload.Learners, spacy: Usage) -> Iterator[str]:
    """Explaining, relations and the commands of a review."""
    model, out = ("--model", learners.book), ("--out", run.scratch / "found.jsonl")
    documents = list(chain(*run.documents("gum-en")))
    corpus, text = run.scratch / "gum.jsonl", run.scratch / "gum.txt"
    write([Document(own.text, own.entities, own.id) for own in documents], "jsonl", corpus)
    text.write_text("\n\n".join(own.text for own in documents), "utf-8")
    linked = run.scratch / "linked"
    mine(RELATIONS["conll04"].split(run.data, run.split)[0], language="en").save(linked)
    whole = workload.real_file(run, "en", _size(run))

    def peer(path: Path) -> float:
        return time_module(
            "benchmarks.crf_fast", learners.model, path, out[1], unless_long=True
        ).seconds

    def ours(*arguments: object) -> float:
        return time_module("patternner", *arguments, unless_long=True).seconds

    renames = "--map", "person=PER,place=LOC,organization=ORG"
    explaining = ours("annotate", text, *model, *out, "--explain")
    errors, on_text = ours("evaluate", corpus, *model, *renames, "--errors"), peer(text)
    ours("annotate", _one_sentence(run, "en"), "--model", linked, *out)
    relating = peer(whole) / ours("annotate", whole, "--model", linked, *out)
    rules = time_module("patternner", "rules", "list", *model).output.splitlines()
    judged = shutil.copytree(learners.book, run.scratch / "judged")
    rejections = [
        time_module("patternner", "rules", "reject", line.split()[0], "--model", judged, repeats=1)
        for line in [line for line in rules if line[:1].isalnum()][:REPEATS]
    ]
    commands = {
        "`rules list`": ours("rules", "list", *model),
        "`rules reject`": median(usage.seconds for usage in rejections),
        "`explain`": ours("explain", "Ada Quill flew to Oslo.", *model),
    }
    yield (
        "With the CoNLL-2003 book, and for relations the default book from conll04. Explanations "
        f"and errors are of gum-en, about {MORE_TOKENS:,} tokens; relations are of all the text."
    )
    rows = [
        _at_least("`annotate --explain`, times as fast as CRFsuite", 1, [on_text / explaining]),
        _at_least("`evaluate --errors`, times as fast as CRFsuite", 1, [on_text / errors]),
        _at_least("Entities and relations, times as fast as CRFsuite's entities", 3, [relating]),
        *(
            _at_most(f"{name}, share of spaCy's start", 0.5, [seconds / spacy.seconds])
            for name, seconds in commands.items()
        ),
    ]
    yield table(["Job", "Target", "Measured"], rows)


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
        _at_least("`mine`, times as fast as CRFsuite's training", 4, [theirs / ours.seconds]),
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
    start, few, whole, entities, per_call = figures
    return [
        f"{whole.seconds:.2f} s",
        mebibytes(whole.peak_bytes),
        f"{entities:,}",
        f"{few.seconds:.2f} s",
        f"{start.seconds:.2f} s",
        f"{1e6 * per_call:.0f} µs",
    ]
