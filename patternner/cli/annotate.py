"""patternner annotate"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from patternner.cli import options
from patternner.cli.colour import show_in_colour
from patternner.cli.console import count, say
from patternner.cli.inputs import Reader, open_book, stated_language, type_map
from patternner.cli.output import write_documents
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document


def annotate(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Files or folders. [default: standard input]"),
    ] = None,
    model: options.Model = None,
    language: options.Language = None,
    grammars: options.Grammars = None,
    renames: options.Renames = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT", help="Any of convert's. [default: colour on a terminal, else jsonl]"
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
    explain: Annotated[
        bool, Option("--explain", help="Give the rules behind each entity.")
    ] = False,
    jobs: Annotated[
        int, Option(min=1, max=256, metavar="N", help="How many processes to use.")
    ] = 1,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Find the entities in text."""
    from patternner.formats import refuse_overwriting
    from patternner.formats.writing import write_in_place
    from patternner.rulebook import unannotated
    from patternner.rules.grammar_files import grammar_path
    from patternner.text.analysis import Analyser

    if in_place and (out or replace or to not in (None, "tei", "xml")):
        raise PatternnerError("--in-place only adds XML tags. Leave out --out, --replace and --to.")
    if explain and (in_place or to not in (None, "jsonl")):
        raise PatternnerError("--explain goes to the terminal, or into JSON Lines: --to jsonl.")
    if explain and jobs > 1:
        raise PatternnerError("--explain runs in one process. Leave out --jobs.")
    if to in ("course", "course-result"):  # the input's labels stay, in a column of their own
        to, replace = "course-result", True
    paths = files or [Path("-")]
    refuse_overwriting(
        out, [*paths, *map(grammar_path, grammars or ()), *([model] if model else [])]
    )
    types = type_map(renames)
    language = stated_language(language, model, grammars)
    book = open_book(model, language, grammars) if model or language else None
    reader = Reader(from_, encoding, columns, book.language if book else None)
    if not files and sys.stdin.isatty():
        say("Type a text, then Ctrl-D.")
    documents = reader.documents(paths, go_on=True)
    if not book:
        language, documents = reader.settle_language(documents)
        book = open_book(None, language, grammars)
    if types:
        book, documents = book.renamed(types), (document.renamed(types) for document in documents)
    documents = map(unannotated, documents) if replace else _kept(documents)
    on_terminal = to is None and out is None and sys.stdout.isatty()
    if explain:
        from patternner.cli.reasons import explained

        annotated = explained(book, documents, min_score, on_terminal=on_terminal)
    else:
        annotated = book.pipe(documents, min_score=min_score, jobs=jobs, on_error=reader.fail)
    if in_place:
        write_in_place(annotated, report=reader.note)
    elif on_terminal:
        show_in_colour(annotated)
    else:
        write_documents(
            annotated,
            to or "jsonl",
            out,
            reader,
            Analyser(book.language, book.contents.pack, book.contents.settings).splitter,
        )
    reader.finish()


def _kept(documents: Iterable["Document"]) -> Iterator["Document"]:
    kept = 0
    for document in documents:
        kept += len(document.entities)
        yield document
    if kept:
        say(f"Kept {count(kept, 'entity', 'entities')} that the input had; --replace drops them.")
