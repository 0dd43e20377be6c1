"""The command `patternner annotate`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.colour import show_in_colour
from patternner.cli.commands import Option
from patternner.cli.console import count, progress_bar, say
from patternner.cli.inputs import (
    InputReader,
    open_book,
    stated_language,
    type_map,
    warn_of_idle_renames,
)
from patternner.cli.outcome import InputOutcome
from patternner.cli.output import format_name, output_format
from patternner.errors import EarlierOutputKept, PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document
    from patternner.runs.job import Explain
    from patternner.runs.stream import AnnotationRun


def annotate(
    files: Annotated[
        list[options.Location] | None,
        options.locations("FILE", "Files or folders. [default: standard input]"),
    ] = None,
    model: options.Model = None,
    language: options.Language = None,
    grammars: options.Grammars = None,
    renames: options.Renames = None,
    registers: options.Registers = None,
    facts: options.Facts = None,
    fact_score: options.FactScore = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="Any of convert's. [default: by the name of --out; colour on a terminal; jsonl]",
        ),
    ] = None,
    out: options.Out = None,
    in_place: Annotated[
        bool, Option("--in-place", help="Add the tags to the XML files themselves.")
    ] = False,
    min_score: options.MinScore = 0.0,
    replace: Annotated[
        bool,
        Option("--replace", help="Drop the annotation that the input has, instead of keeping it."),
    ] = False,
    given_entities: Annotated[
        bool, Option("--given-entities", help="Relate the input's entities, and find no others.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Give the rules behind each finding.")
    ] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="With --to conll, give each tag's probability.")
    ] = False,
    jobs: Annotated[
        int, Option(min=1, max=256, metavar="N", help="How many processes to use.")
    ] = 1,
    resume: Annotated[
        bool, Option("--resume", help="Go on from where a run with the same --out was stopped.")
    ] = False,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on this Dask cluster, into the folder --out."),
    ] = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Find the entities, relations and events in text."""
    from patternner.formats import refuse_overwriting
    from patternner.formats.source import ReadOptions
    from patternner.runs.job import JobSpec
    from patternner.runs.stream import NothingDone, RunListener, start_run

    to = format_name(to, out)
    if in_place and (out or replace or to not in (None, "tei", "xml")):
        raise PatternnerError("--in-place only adds XML tags. Leave out --out, --replace and --to.")
    if explain and (in_place or to not in (None, "jsonl")):
        raise PatternnerError("--explain goes to the terminal, or into JSON Lines: --to jsonl.")
    if probabilities and to != "conll":
        raise PatternnerError("--probabilities adds a column to CoNLL output. Give --to conll.")
    if to in ("course", "course-result"):  # the input's labels stay, in a column of their own
        to, replace = "course-result", True
    if scheduler and (jobs > 1 or in_place):
        raise PatternnerError("--scheduler goes with neither --jobs nor --in-place.")
    if given_entities and replace:
        raise PatternnerError("--replace would drop the entities that --given-entities needs.")
    if resume and not out:
        raise PatternnerError("--resume needs the --out of the run that was stopped.")
    paths, output = files or [Path("-")], output_format(to or "jsonl")
    refuse_overwriting(
        out, [*paths, *_grammar_paths(grammars), *filter(None, (model, facts)), *(registers or ())]
    )
    on_terminal = to is None and out is None and not in_place and sys.stdout.isatty()
    reader = InputReader(from_, encoding, columns, written_as=output.name)
    spec = JobSpec(
        open_book,
        model,
        stated_language(language, model, grammars) if grammars else language,
        grammars or (),
        type_map(renames),
        replace,
        min_score,
        _explainer(on_terminal=on_terminal) if explain else None,
        reader.facts(facts),
        fact_score,
        given_entities,
        probabilities,
        reader.register(registers) if registers else (),
    )
    # Either option says that the input is annotated, so whatever looks annotated is read so.
    types = None if replace or given_entities else frozenset(spec.renames)
    reading = ReadOptions(from_, encoding, None, reader.chosen_columns(), types)
    if is_typed := not files and sys.stdin.isatty():
        say("Type a text, then Ctrl-D.")
    shares_terminal = is_typed or (not out and not in_place and sys.stdout.isatty())
    reader.outcome = InputOutcome(paths)
    try:
        with progress_bar(wanted=not shares_terminal) as advance:
            listener = RunListener(reader.fail, say, advance, reader.skip)
            with start_run(paths, reading, spec, jobs, listener) as run:
                written = list[Path]()
                if scheduler:
                    from patternner.runs.cluster import annotate_shards

                    written = annotate_shards(run, scheduler, output.name, out, resume=resume)
                elif in_place:
                    changed = _tag_in_place(run, reader)
                elif on_terminal:
                    show_in_colour(
                        _with_explanations_after(run.documents()) if explain else run.documents()
                    )
                else:
                    written = run.write(output, out, resume=resume)
    except NothingDone:
        reader.outcome.is_finished = True
        raise
    except EarlierOutputKept as kept:
        _conclude(run, reader, output.name, kept.partial, [kept.partial])
        reader.summarise()
        raise
    _conclude(run, reader, output.name, out, written)
    if in_place:
        say(
            f"Changed the tags of {count(changed, 'file')}."
            if changed
            else "No file got a new tag."
        )
    else:
        _report_given_entities(run)
    registered = {entry.type for entry in spec.register}
    warn_of_idle_renames(spec.renames, run.book.types | run.totals.types | registered)
    reader.finish()


def _tag_in_place(run: "AnnotationRun", reader: InputReader) -> int:
    """Add tags to the XML files, and count those that changed. Their folders get a record, also if
    the run is cut short."""
    from patternner.formats.writing import write_in_place

    changed = list[Path]()
    try:
        write_in_place(
            run.documents(), report=run.totals.note, on_error=run.refuse, changed=changed
        )
    finally:
        by_folder = defaultdict[Path, list[Path]](list)
        for path in changed:
            by_folder[path.parent].append(path)
        for folder, paths in by_folder.items():
            _record(run, reader.outcome, "in-place", folder, paths)
    return len(changed)


def _conclude(
    run: "AnnotationRun", reader: InputReader, to: str, out: Path | None, written: list[Path]
) -> None:
    """Hand the run's notes and counts to the reader, and leave its record with the output."""
    for note, times in run.totals.notes.values():
        reader.count(note, times)
    outcome = reader.outcome
    outcome.done, outcome.is_finished = run.totals.written, True
    if run.book.fingerprint:
        outcome.remark = f"Book: {run.book.fingerprint}"
    if out and written:
        _record(run, outcome, to, out, written)


def _record(
    run: "AnnotationRun", outcome: InputOutcome, to: str, out: Path, written: list[Path]
) -> None:
    from patternner.runs.record import add_record

    counts = {"done": run.totals.written, "skipped": len(outcome.skipped), "failed": outcome.failed}
    add_record(run, to, out, written, counts)


def _report_given_entities(run: "AnnotationRun") -> None:
    kept = run.totals.kept
    if kept and not run.book.needs_entities:
        say(f"Kept {count(kept, 'entity', 'entities')} that the input had; --replace drops them.")
    elif run.book.needs_entities and run.totals.documents and not kept:
        cause = "--given-entities finds" if run.spec.given_entities else "this book finds"
        say(
            f"warning: no entities were given, and {cause} none, so there was nothing to relate. "
            "Give it text whose entities are marked, such as the output of another book."
        )


def _grammar_paths(grammars: list[Path] | None) -> list[Path]:
    if not grammars:
        return []  # without importing the engine, which only the workers may need
    from patternner.rules.grammar_files import grammar_path

    return list(map(grammar_path, grammars))


def _explainer(*, on_terminal: bool) -> "Explain":
    from patternner.explain.json import ExplanationRecords
    from patternner.explain.text import as_text

    return as_text if on_terminal else ExplanationRecords


def _with_explanations_after(documents: Iterable["Document"]) -> Iterator["Document"]:
    """Print each document's explanations once the caller has shown the document."""
    for document in documents:
        yield document
        print(f"\n{document.extra['explanations']}", end="")
