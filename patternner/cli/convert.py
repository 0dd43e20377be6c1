"""patternner convert"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from patternner.cli import options
from patternner.cli.inputs import InputReader, type_map, warn_of_idle_renames
from patternner.cli.output import format_name, output_format, write_documents
from patternner.errors import PatternnerError


def convert(
    files: Annotated[
        list[Path], Argument(metavar="FILE", help="Files or folders; - is standard input.")
    ],
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="text, jsonl, conll, brat, inline, xml, tei, conllu, treetagger, webanno, "
            "xmi, cas-json, label-studio, doccano, prodigy, docbin, huggingface, parquet, course, "
            "csv, tsv, html, facts, events or graphml.",
        ),
    ] = None,
    out: options.Out = None,
    language: options.Language = None,
    renames: options.Renames = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Write annotated text in another format."""
    from patternner.formats import refuse_overwriting

    if not (to := format_name(to, out)):
        raise PatternnerError(
            "give --to, or an --out whose name tells the format, such as a.conll."
        )
    refuse_overwriting(out, files)
    reader = InputReader(from_, encoding, columns, language, written_as=to)
    documents, splitter = reader.documents(files, go_on=True), None
    if types := type_map(renames):
        documents = (document.renamed(types) for document in documents)
    if output_format(to).tokens and (first := next(documents, None)):
        from patternner.text.analysis import Analyser

        documents = chain([first], documents)
        if language or not first.tokens:  # only splitting text needs a language
            language, documents = reader.settle_language(documents)
        splitter = Analyser(language or "und").splitter
    write_documents(documents, to, out, reader, splitter)
    warn_of_idle_renames(types, reader.types)
    reader.finish()
