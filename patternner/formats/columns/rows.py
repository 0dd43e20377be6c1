"""Building documents from the rows of a file with a token on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from patternner.document import Document, Entity, Tokens
from patternner.formats.columns.joining import align, join, join_with_gaps, positions
from patternner.formats.columns.tags import OUTSIDE, Tag, name_scheme, spans
from patternner.formats.source import Source

NEW_DOCUMENT = re.compile(r"#\s*(?:newdoc|begin document)\b(?:\s*id\s*=\s*(.*))?")


@dataclass
class DocumentRows:
    """What a reader has gathered for one document. Tokens are named by their index in `words`."""

    id: str = ""
    words: list[str] = field(default_factory=list)
    tags: dict[int, Tag] = field(default_factory=dict)
    tag_lines: dict[int, int] = field(default_factory=dict)
    breaks: set[int] = field(default_factory=lambda: {0})
    texts: dict[int, tuple[str, int]] = field(default_factory=dict)
    """Each `# text` and its line, by the sentence's first token."""
    gaps: list[int] = field(default_factory=list)
    """How many blanks follow each token, if the rows say. A `# text` that fits comes first."""
    marked: list[tuple[int, int, str]] = field(default_factory=list)
    """The first token, last token and type of entities that are not given by tags."""
    lemmas: list[str] = field(default_factory=list)
    parts_of_speech: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    column: int = 1
    cells: dict[int, list[str]] = field(default_factory=dict)

    def sentences(self) -> list[int]:
        """The first token of each."""
        return sorted(self.breaks - {len(self.words)})

    def tag_last(self, tag: Tag, line: int, source: Source) -> None:
        """Give the token that was added last its tag."""
        if tag != OUTSIDE:
            source.check_type(tag.type, line)
            self.tags[len(self.words) - 1], self.tag_lines[len(self.words) - 1] = tag, line


def build_documents(
    parts: list[DocumentRows], source: Source, format: str = ""
) -> Iterator[Document]:
    """A document from each part. `format` is the name under which the rows' `lines` are kept."""
    parts = [rows for rows in parts if rows.words or rows.id]
    entities = [list(spans(rows.tags.items(), rows.breaks)) for rows in parts]
    _report_scheme(parts, entities, source)
    has_sentences = bool(format) or any(rows.texts or len(rows.sentences()) > 1 for rows in parts)
    for number, (rows, found) in enumerate(zip(parts, entities, strict=True), 1):
        sentences = rows.sentences()
        text, gaps = _text(rows, sentences, source)
        starts, ends = positions(rows.words, gaps)
        yield Document(
            text,
            tuple(
                Entity(starts.item(first), ends.item(last), name)
                for first, last, name in found + rows.marked
            ),
            rows.id or source.document_id(number, len(parts)),
            tokens=Tokens(
                starts,
                ends,
                np.array(sentences, np.int32) if has_sentences else None,
                tuple(rows.lemmas) if any(rows.lemmas) else None,
                tuple(rows.parts_of_speech) if any(rows.parts_of_speech) else None,
                {format: tuple(rows.lines)} if format else {},
                rows.column,
                rows.cells,
            ),
        )


def _report_scheme(
    parts: list[DocumentRows], entities: list[list[tuple[int, int, str]]], source: Source
) -> None:
    openings = [
        (rows.tags[first].place, rows.tag_lines[first])
        for rows, found in zip(parts, entities, strict=True)
        for first, _, _ in found
    ]
    if not openings:
        return
    counts = Counter(place for place, _ in openings)
    places = {tag.place for rows in parts for tag in rows.tags.values()}
    scheme = name_scheme(places, counts["B"], counts["I"])
    source.note("read", "tag scheme", scheme)
    if scheme not in ("IO", "IOB1", "IOE"):
        for place, line in openings:
            if place not in ("B", "S", "U"):
                source.note("repair", "entity opens without B-", "read as a new entity", line)


def _text(rows: DocumentRows, sentences: list[int], source: Source) -> tuple[str, list[int]]:
    """The document's text, and how many characters follow each token."""
    texts: list[str] = []
    gaps: list[int] = []
    for first, stop in pairwise([*sentences, len(rows.words)]):
        words = rows.words[first:stop]
        text, line = rows.texts.get(first, ("", 0))
        spacing = align(words, text) if line else None
        if spacing is None:
            if line:
                source.note("repair", "# text differs from its tokens", "the tokens are used", line)
            text, spacing = (
                join_with_gaps(words, rows.gaps[first:stop]) if rows.gaps else join(words)
            )
        texts.append(text)
        gaps += spacing
    return "\n".join(texts), gaps
