"""CRF++ feature templates, which say what cells around a token are tested together."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document
from patternner.errors import InputError
from patternner.files.reading import read_text
from patternner.formats.source import split_lines

FARTHEST = 8
"""Rows from the token, as in CRF++."""

_MACRO = re.compile(r"%(?:x\[\s*([-+]?\d{1,9})\s*,\s*(\d{1,9})\s*\])?")
_COMMENT = re.compile(r"(?:^|\s)#.*")


class Cell(NamedTuple):
    """What `%x[row,column]` names."""

    row: int
    """From the token."""
    column: int
    """From 1, as in `--columns` and in rules. A template counts from 0."""


class TemplateFeature(NamedTuple):
    """One line of a template. Its name and its other text only keep it apart from the others."""

    cells: tuple[Cell, ...]
    bigram: bool = False

    def __str__(self) -> str:
        macros = "/".join(f"%x[{row},{column - 1}]" for row, column in self.cells)
        return "UB"[self.bigram] + ":" * bool(macros) + macros

    @classmethod
    def parse(
        cls, line: str, path: Path | str = "book.toml", number: int | None = None
    ) -> "TemplateFeature":
        if line[:1] not in ("U", "B"):
            cause = f"{line[:60]!r} is not a feature. Open it with U or B, as in U01:%x[-1,0]"
            raise InputError(f"{cause}, or make it a comment with #.", path, number)
        cells = set()
        for macro in _MACRO.finditer(line):
            if not macro[1]:
                cause = f"{line[macro.start() :][:20]!r} is not a cell. Write %x[row,column]"
                raise InputError(f"{cause}, as in %x[-1,0].", path, number)
            if abs(int(macro[1])) > FARTHEST:
                cause = f"{macro[0]} is too far away. Give a row from -{FARTHEST} to {FARTHEST}."
                raise InputError(cause, path, number)
            cells.add(Cell(int(macro[1]), int(macro[2]) + 1))
        if not cells and "[" in line:
            cause = f"{line[:60]!r} names no cell. Write %x[row,column], as in %x[-1,0]."
            raise InputError(cause, path, number)
        return cls(tuple(sorted(cells)), line[0] == "B")


class Template(NamedTuple):
    """A template file."""

    path: Path
    features: Mapping[TemplateFeature, int]
    """Each with its line."""

    @classmethod
    def read(cls, path: Path | str) -> "Template":
        features: dict[TemplateFeature, int] = {}
        for number, line in enumerate(split_lines(read_text(path)), 1):
            if line := _COMMENT.sub("", line).strip():
                features.setdefault(TemplateFeature.parse(line, path, number), number)
        if not features:
            raise InputError("this template has no features. Add one such as U01:%x[-1,0].", path)
        return cls(Path(path), features)

    def columns_in(self, documents: Sequence[Document]) -> tuple[int, ...]:
        """The columns that it tests, other than the token's. Each document must have them."""
        filled = [document for document in documents if document.text.strip()]
        token = filled[0].tokens.column if filled and filled[0].tokens else 1
        lines: dict[int, int] = {}
        for feature, line in self.features.items():
            for cell in feature.cells:
                if cell.column != token:
                    lines.setdefault(cell.column, line)
        for document in filled:
            for column, line in lines.items():
                if not (document.tokens and column in document.tokens.cells):
                    raise InputError(_lacking(column, document), self.path, line)
        return tuple(sorted(lines))


def _lacking(column: int, document: Document) -> str:
    present = sorted([document.tokens.column, *document.tokens.cells]) if document.tokens else [1]
    listed = ", ".join(str(number - 1) for number in present)
    return (
        f"there is no column {column - 1} to test in document {document.id!r}. Counted from 0, as "
        f"in a template, its columns without the tags are: {listed}. "
        "Correct the line, or give --columns if the wrong column was taken for the tags."
    )
