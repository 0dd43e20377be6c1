"""Writing a command's documents."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from patternner.cli.inputs import InputReader
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document
    from patternner.formats.table import Format
    from patternner.text.batch import Splitter

_NEVER_WRITTEN = (".ann", ".doc", ".ods", ".odt", ".rtf", ".xls", ".xlsx", ".zip")


def output_format(name: str) -> "Format":
    from patternner.formats.table import format_named, writable_format

    if name == "html":
        from patternner.render.html import PAGE

        return PAGE
    if name == "course-result":
        from patternner.formats.columns.course import dump_result

        return format_named("course")._replace(dump=dump_result)
    return writable_format(name)


def format_name(to: str | None, out: Path | None) -> str | None:
    """The one that --to gives, or else the one that the name of --out promises."""
    from patternner.files.reading import plain_name
    from patternner.formats.table import format_named, formats_for_path

    if to or not out or out.is_dir():
        return to
    if (suffix := plain_name(out).suffix.lower()) in (".html", ".htm"):
        return "html"
    names = formats_for_path(out)
    if suffix in _NEVER_WRITTEN or (names and not format_named(names[0]).is_written):
        raise PatternnerError(
            f"patternner writes no {suffix} file. Name another kind, such as .html, .csv or "
            ".jsonl, or give --to."
        )
    return names[0] if names else None


def write_documents(
    documents: Iterable["Document"],
    to: str,
    out: Path | None,
    reader: InputReader,
    splitter: "Splitter | None",
) -> None:
    """Some formats need a `splitter`, for the documents that come without tokens."""
    from patternner.formats import write

    row = output_format(to)
    if (tokens := row.tokens) and splitter:
        from patternner.rulebook import batches

        split = partial(splitter.with_tokens, cut=tokens == "cut")
        documents = chain.from_iterable(map(split, batches(documents)))
    write(
        documents,
        row,
        out,
        report=reader.note,
        on_error=reader.refuse,
        is_partial=lambda: reader.is_partial,
    )
