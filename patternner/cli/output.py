"""Choosing the format of a command's output."""

from pathlib import Path
from typing import TYPE_CHECKING

from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.formats.table import Format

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
    """The format that --to gives, or else the one that the name of --out promises."""
    from patternner.files.atomic import writing
    from patternner.files.reading import plain_name
    from patternner.formats.table import format_named, formats_for_path

    if to or not out:
        return to
    with writing(out):
        if out.is_dir():
            return None
    if (suffix := plain_name(out).suffix.lower()) in (".html", ".htm"):
        return "html"
    names = formats_for_path(out)
    if suffix in _NEVER_WRITTEN or (names and not format_named(names[0]).is_written):
        raise PatternnerError(
            f"patternner writes no {suffix} file. Name another kind, such as .html, .csv or "
            ".jsonl, or give --to."
        )
    return names[0] if names else None
