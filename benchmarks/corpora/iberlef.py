"""IberLEF 2019, task 2: a sentence, two names and a descriptor, all without offsets."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from patternner.document import RELATED, Document, Entity, Relation, Span

FILES = {
    "train": "IberLEFTask2-examples.tsv",
    "test": "Key_Task2Test1.tsv",
    "test2": "Key_Task2Test2.tsv",
}


def read(folder: Path, part: str) -> list[Document]:
    """A document for each pair. Train lacks the pairs of Test 1, and those whose descriptor is not
    in the sentence. `extra["descriptor"]` is the descriptor as the file words it."""
    rows = _rows(folder / FILES[part])
    if part != "train":
        return [_document(row, f"{part}-{number}") for number, row in enumerate(rows, 1)]
    tested = set(map(_pair, _rows(folder / FILES["test"])))
    documents = (
        _document(row, f"{part}-{number}")
        for number, row in enumerate(rows, 1)
        if _pair(row) not in tested
    )
    return [document for document in documents if document.relations[0].descriptor]


def _rows(path: Path) -> list[list[str]]:
    """The underscores that join a name's words become blanks, as in raw text."""
    lines = path.read_text("utf-8").replace("_", " ").splitlines()
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines if line]
    return [row[2:] for row in rows if row[0].isdigit()]


def _pair(row: Sequence[str]) -> tuple[str, str, str]:
    return row[0], row[1], row[4]


def _document(row: Sequence[str], name: str) -> Document:
    """The names are their two closest mentions. The descriptor is the first between them, or else
    the nearest."""
    text, first, first_type, words, second, second_type = row
    pairs = product(_places(first, text), _places(second, text))
    head, tail = min((pair for pair in pairs if _gap(*pair) >= 0), key=lambda pair: _gap(*pair))
    whole = Span(min(head.start, tail.start), max(head.end, tail.end))
    places = [own for own in _places(words, text) if _gap(own, head) >= 0 and _gap(own, tail) >= 0]
    descriptor = min(places, key=lambda own: max(_gap(own, whole), -1), default=None)
    pair = Entity(*head, first_type), Entity(*tail, second_type)
    entities = tuple(sorted(pair))
    relation = Relation(RELATED, entities.index(pair[0]), entities.index(pair[1]), descriptor)
    return Document(text, entities, name, (relation,), extra={"descriptor": words})


def _places(words: str, text: str) -> list[Span]:
    before, after = (r"\b" if end.isalnum() else "" for end in (words[0], words[-1]))
    return [Span(*found.span()) for found in re.finditer(before + re.escape(words) + after, text)]


def _gap(one: Span, other: Span) -> int:
    """Negative if they overlap."""
    return max(one.start, other.start) - min(one.end, other.end)
