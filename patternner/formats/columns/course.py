"""The files of Fudan University's course on event extraction.

Each line has a word and its label, `O`, `T_Type` or `A_Role`, and a blank line ends an instance.
A result file has the predicted label in a third column.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from patternner.document import Document, Entity, Tokens
from patternner.formats.columns.joining import is_unspaced, join, join_unspaced, positions
from patternner.formats.columns.tokenised import TokenisedDocument, as_cell
from patternner.formats.columns.word_labels import (
    ARGUMENT,
    TRIGGER,
    argument_marks,
    attach_arguments,
    trigger_marks,
    word_labels,
)
from patternner.formats.notes import Remark, describe_entity
from patternner.formats.source import Source, split_lines

_LABEL = re.compile(r"O|[TA]_\S.*")
_ROW = re.compile(r"[^\t]*(?:\t *(?:O|[TA]_[^\t]+) *){1,2}\s*|\S+(?: +(?:O|[TA]_\S+)){1,2}\s*")
_MARKED = re.compile(r"[\t ][TA]_\S")
_AS_CELLS = re.compile(r'^(?:"[^"\n]*"|[^\s,;]+)(?:([,;])"?|(\t)")[TA]_\S', re.MULTILINE)
_GOLD, _PREDICTED = "course", "course predictions"
"""The keys of a file's own labels in `Tokens.lines`."""


def recognise(source: Source) -> bool:
    """Whether most lines are such rows. A few bad ones are left for `read` to name."""
    if not _MARKED.search(source.sample) and not _AS_CELLS.search(source.sample):
        return False
    lines = list(filter(str.strip, _lines(source.sample)))
    rows = list(filter(_ROW.fullmatch, lines))
    is_prefixed = re.search(r"[\t ][BI]-\S+\s*$", source.sample, re.MULTILINE)
    return len(rows) > len(lines) / 2 and any(map(_MARKED.search, rows)) and not is_prefixed


def read(source: Source) -> Iterator[Document]:
    """A document for each instance, annotated from the second column or the one in `columns`."""
    columns = source.options.columns or (1, 2)
    if columns not in ((1, 2), (1, 3)):
        raise source.error("the labels are in column 2 or 3. Give --columns 1,3, or leave it out.")
    instances = list(_instances(source, least_width=int(columns[1])))
    unspaced = is_unspaced([row[0] for _, rows in instances for row in rows])
    documents = []
    for number, (_, rows) in enumerate(instances, 1):
        words, *labels = zip(*rows, strict=True)
        text, gaps = join_unspaced(words) if unspaced else join(words)
        lines = dict(zip((_GOLD, _PREDICTED), labels, strict=False))
        tokens = Tokens(*positions(words, gaps), np.zeros(1, np.int32), lines=lines)
        name = source.document_id(number, len(instances))
        chosen = labels[int(columns[1]) - 2]
        documents.append(_apply_labels(Document(text, id=name, tokens=tokens), chosen))
    has_triggers = any(document.events for document in documents)
    for (line, _), document in zip(instances, documents, strict=True):
        if has_triggers and document.entities:
            source.note("doubt", "arguments without a trigger read as entities", line=line)
        yield document


def predictions(document: Document) -> Document:
    """The document as its third column has it, if it was read from a result file."""
    labels = document.tokens.lines.get(_PREDICTED) if document.tokens else None
    return _apply_labels(document, labels) if labels else document


def _lines(text: str) -> list[str]:
    """The lines with tabs between cells, though a spreadsheet saved commas, semicolons or
    quotes."""
    lines = list(split_lines(text))
    if not (saved := _AS_CELLS.search(text)):
        return lines
    rows = (next(csv.reader([line], delimiter=saved[1] or saved[2]), []) for line in lines)
    return ["\t".join(row) for row in rows]


def _instances(source: Source, least_width: int) -> Iterator[tuple[int, list[list[str]]]]:
    """Each instance's first line and its rows."""
    width = 0
    numbered = enumerate(_lines(source.text()), 1)
    for is_filled, lines in groupby(numbered, lambda pair: bool(pair[1].strip())):
        rows, first = [], 0
        for number, line in lines if is_filled else ():
            cells = [cell.strip() for cell in line.rstrip().split("\t")]
            if len(cells) == 1:
                cells = line.split()
            width = width or min(max(len(cells), least_width), 3)
            if len(cells) != width or not all(map(_LABEL.fullmatch, cells[1:])):
                labels = "a label" if width == 2 else "two labels"
                raise source.error(
                    f"{line[:60]!r} is not a word and {labels} such as O, T_Type or A_Role, "
                    "with tabs between them. Correct the row.",
                    number,
                )
            if not cells[0]:
                source.note("repair", "row without a token dropped", line=number)
                continue
            for label in cells[1:]:
                source.check_type(label, number)
            rows.append(cells)
            first = first or number
        if rows:
            yield first, rows


def _apply_labels(document: Document, labels: Sequence[str]) -> Document:
    """The document annotated from a label for each word. Neighbours with one label are one span.
    With no trigger, the arguments are entities."""
    assert document.tokens
    starts, ends = document.tokens.starts.tolist(), document.tokens.ends.tolist()
    marks = []
    for label, run in groupby(range(len(labels)), labels.__getitem__):
        words = list(run)
        marks.append(Entity(starts[words[0]], ends[words[-1]], label))

    def marks_with(prefix: str) -> list[Entity]:
        found = (mark for mark in marks if mark.type.startswith(prefix))
        return [mark._replace(type=mark.type.removeprefix(prefix)) for mark in found]

    events = attach_arguments(document.text, marks_with(TRIGGER), marks_with(ARGUMENT))
    loose = () if events else tuple(mark for mark in marks if mark.type != "O")
    return replace(document, entities=loose, events=events)


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    """The words and their labels. A document is one instance."""
    tokens = TokenisedDocument(document, remark)
    return _rows(tokens.words, _labels(tokens))


def dump_result(document: Document, number: int | None, remark: Remark) -> bytes:
    """As `dump`, with the labels that the input file had before the document's own."""
    tokens = TokenisedDocument(document, remark)
    gold = tokens.tokens.lines.get(_GOLD)
    return _rows(tokens.words, *([gold] if gold else []), _labels(tokens))


def _labels(tokens: TokenisedDocument) -> list[str]:
    """A label for each word. What they would not give back when read is reported."""
    document, remark = tokens.document, tokens.remark
    triggers, arguments = trigger_marks(document), argument_marks(document)
    found = word_labels(arguments, tokens.starts, tokens.ends)
    found |= word_labels(triggers, tokens.starts, tokens.ends)
    labels = [as_cell(found.get(word, "O")) for word in range(len(tokens.starts))]
    for entity in document.entities:
        if not entity.type.startswith(ARGUMENT):
            remark("loss", "entity not written", describe_entity(entity))
    again = _apply_labels(document, labels)
    kept = {mark[:3] for mark in trigger_marks(again) + argument_marks(again)}
    for mark in dict.fromkeys(triggers + arguments):
        if mark[:3] not in kept:
            remark("loss", "span changed to fit one label on each word", describe_entity(mark))
    if len(document.events) > 1 and arguments:
        remark("loss", "which trigger an argument has not written")
    return labels


def _rows(*columns: Sequence[str]) -> bytes:
    rows = "".join("\t".join(cells) + "\n" for cells in zip(*columns, strict=True))
    return f"{rows}\n".encode() if rows else b""
