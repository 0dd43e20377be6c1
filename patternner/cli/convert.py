"""The command `patternner convert`."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.inputs import InputReader, type_map, warn_of_idle_renames
from patternner.cli.output import format_name, output_format
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document


def convert(
    files: Annotated[
        list[options.Location], options.locations("FILE", "Files or folders; - is standard input.")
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
    from patternner.formats import refuse_overwriting, write

    if not (to := format_name(to, out)):
        raise PatternnerError(
            "give --to, or an --out whose name tells the format, such as a.conll."
        )
    refuse_overwriting(out, files)
    reader = InputReader(from_, encoding, columns, language, written_as=to)
    documents = reader.documents(files, go_on=True)
    if types := type_map(renames):
        documents = (document.renamed(types) for document in documents)
    if (output := output_format(to)).tokens:
        documents = _with_tokens(documents, reader, cut=output.tokens == "cut")
    write(
        documents,
        output,
        out,
        report=reader.note,
        on_error=reader.refuse,
        is_partial=lambda: reader.is_partial,
    )
    warn_of_idle_renames(types, reader.types)
    reader.finish()


def _with_tokens(
    documents: Iterator["Document"], reader: InputReader, *, cut: bool
) -> Iterator["Document"]:
    """Split the documents that come without tokens, for a format that needs them."""
    from patternner.document import batches
    from patternner.text.analysis import Analyser

    if not (first := next(documents, None)):
        return documents
    language, documents = "und", chain([first], documents)
    if reader.language or not first.tokens:  # only splitting text needs a language
        language, documents = reader.settle_language(documents)
    split = partial(Analyser(language).splitter.with_tokens, cut=cut)
    return chain.from_iterable(map(split, batches(documents)))
