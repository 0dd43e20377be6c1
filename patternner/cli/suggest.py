"""The command `patternner suggest`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.console import count, say, stages
from patternner.cli.inputs import InputReader, open_book
from patternner.cli.output import format_name, output_format
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.learn.raw.questions import NameSuggestion


def suggest(
    files: Annotated[
        list[options.Location],
        options.locations("TEXT", "Raw text, and any sentences annotated so far."),
    ],
    model: options.Model = None,
    seeds: options.SeedFiles = None,
    names: Annotated[
        int | None, Option(metavar="N", min=1, help="List N names, as a sheet for --seeds.")
    ] = None,
    sentences: Annotated[
        int | None, Option(metavar="N", min=1, help="Write N sentences, already tagged.")
    ] = None,
    at_random: Annotated[
        bool, Option("--random", help="Draw the sentences at random, to evaluate a book on.")
    ] = False,
    as_json: options.AsJson = False,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="For sentences: any of convert's. [default: jsonl]"),
    ] = None,
    out: options.Out = None,
    language: options.Language = None,
    pack: options.PackFolder = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Choose the names or the sentences that are most worth your time."""
    if bool(names) == bool(sentences):
        raise PatternnerError("give either --names N or --sentences N.")
    if names and (to or at_random):
        raise PatternnerError("--to and --random go with --sentences.")
    if as_json and to not in (None, "jsonl"):
        raise PatternnerError("give either --json or --to.")
    from patternner.formats import refuse_overwriting, write
    from patternner.learn.raw.active import ActiveLearner
    from patternner.text.analysis import Analyser
    from patternner.text.pack import pack_language

    language = language or pack_language(pack)
    output = output_format((None if as_json or names else format_name(to, out)) or "jsonl")
    refuse_overwriting(out, [*files, *(seeds or ()), *filter(None, [model])])
    if out and out.exists() and (any(out.iterdir()) if out.is_dir() else out.stat().st_size):
        raise PatternnerError(f"{out} exists, and may hold your answers. Name another --out.")
    book = open_book(model, language) if model else None
    reader = InputReader(from_, encoding, columns, book.language if book else language)
    with stages() as progress:
        progress("Reading the text")
        annotated, texts = reader.annotated_and_raw(files)
        if not texts:
            raise PatternnerError("all of this text is annotated. Name some raw text too.")
        if not (book or seeds or annotated):
            raise PatternnerError("give a few names of each type with --seeds, or a --model.")
        language, _ = reader.settle_language(texts)
        known = reader.seeds(seeds or (), texts, language)
        progress("Labelling the text")
        learner = ActiveLearner(texts, language, pack)
        if names:
            found = learner.suggest_names(names, known, annotated, book=book)
        else:
            choose = learner.random_sentences if at_random else learner.suggest_sentences
            book = book if at_random else learner.first_book(annotated) or book
            chosen = choose(sentences or 0, known, annotated, book=book)
    if names:
        _write_names(found, out, as_json=as_json)
    else:
        if output.tokens:
            chosen = Analyser(language).splitter.with_tokens(chosen, cut=output.tokens == "cut")
        write(chosen, output, out, report=reader.note)
        say(
            f"Correct the tags of these {count(len(chosen), 'sentence')}, and give the file to "
            f"{'evaluate' if at_random else 'mine beside the text'}."
        )
    reader.finish()


def _write_names(found: Sequence["NameSuggestion"], out: Path | None, *, as_json: bool) -> None:
    from patternner.formats.writing import output_stream
    from patternner.learn.raw.seeds import sheet_text

    rows = [
        (s.name, s.type, s.count, f"{s.before}[{s.name}]{s.after}", round(s.score, 3))
        for s in found
    ]
    if as_json:
        keys = "name", "type", "mentions", "example", "score"
        records = (dict(zip(keys, row, strict=True)) for row in rows)
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        text = sheet_text(([*map(str, row[:4])] for row in rows), ("mentions", "example"))
        text = "\ufeff" * bool(out) + text  # or Excel would not read it as UTF-8
    with output_stream(out) as stream:
        stream.write(text.encode())
    if not as_json:
        say("Correct the types (- is not an entity), and give the sheet to mine as more --seeds.")
