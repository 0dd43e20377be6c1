"""Examples: passages that a reviewer has said how to tag. A book is held to them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from patternner.book.cells import escape_formula
from patternner.book.folder.manifest import EXAMPLE_FILE
from patternner.book.verdicts.common import VerdictFiles
from patternner.document import Document
from patternner.errors import InputError

_OUTERMOST, _NESTED = "outermost", "nested"


class PassageVerdict(NamedTuple):
    """A passage with all the entities that it should have, and no others."""

    passage: Document
    nested: bool = False
    """Whether that also holds of the entities inside others."""
    note: str = ""
    private: bool = True
    place: str = ""
    """Its file and line, once it is stored."""


Examples = Mapping[str, PassageVerdict]
"""By the passage's text."""


def _parse_row(cells: list[str], path: Path, line: int) -> tuple[str, PassageVerdict]:
    from patternner.formats.documents.inline import parse_inline  # most books have no example

    markup, levels, note = cells
    if not markup or levels.lower() not in (_OUTERMOST, _NESTED):
        cause = f"expected, between tabs: a tagged passage, and {_OUTERMOST} or {_NESTED}."
        raise InputError(cause, path, line)
    try:
        tagged = parse_inline(markup)
    except InputError as error:
        raise InputError(error.cause, path, line) from None
    passage, nested = Document(tagged.text, tagged.entities), levels.lower() == _NESTED
    return passage.text, PassageVerdict(passage, nested, note, place=f"{path}:{line}")


def inline_markup(passage: Document) -> str:
    from patternner.formats.documents.inline import dump

    return dump(passage, None, lambda *_: None).decode().replace("\r", "&#13;")


def _format_row(_: str, example: PassageVerdict) -> Iterable[str]:
    markup = inline_markup(example.passage)
    note = escape_formula(example.note.replace("\r", ""))
    return escape_formula(markup), _NESTED if example.nested else _OUTERMOST, note


EXAMPLES = VerdictFiles(
    EXAMPLE_FILE, f"names.{EXAMPLE_FILE}", ("passage", "entities", "note"), _parse_row, _format_row
)
