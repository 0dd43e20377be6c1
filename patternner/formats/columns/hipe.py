"""The columns of the HIPE shared tasks on historical text, 2020 and 2022."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from patternner.document import Document, Entity, Tokens
from patternner.formats.columns.joining import positions
from patternner.formats.columns.layout import splitter
from patternner.formats.columns.tags import OUTSIDE, Tag, parse_tag, spans
from patternner.formats.source import Source, split_lines
from patternner.formats.unannotated import wholly_unannotated

_HEADER = re.compile(r'([\t,;]) *"?NE[-_ ]COARSE[-_ ]LIT\b', re.IGNORECASE)
_METADATA = re.compile(r"#\s*([^\s=]+)\s*=(.*)")
_PARTIAL = re.compile(r"Partial-(\d+):(\d+)")
_COARSE, _NESTED = "NE-COARSE-LIT", "NE-NESTED"
_NO_VALUE = ("_", "-", "")
_NO_TAG = ("O", *_NO_VALUE)


@dataclass
class _HipeDocument:
    """One document's rows, each by the headings, with their lines and its sentences' first rows."""

    id: str
    metadata: dict[str, str]
    rows: list[dict[str, str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    breaks: set[int] = field(default_factory=lambda: {0})


def recognise(source: Source) -> bool:
    return _find_header(split_lines(source.sample[:5000])) is not None


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """The header's index, and the separator, which a spreadsheet may have changed."""
    for index, line in enumerate(lines[:20]):
        match = _HEADER.search(line)
        if match and re.search(rf'(?:^|{match[1]})[ "]*TOKEN\b', line, re.IGNORECASE):
            return index, match[1]
    return None


def read(source: Source) -> Iterator[Document]:
    lines = split_lines(text := source.text())
    if not (header := _find_header(lines)):
        raise source.error("no row names TOKEN and NE-COARSE-LIT. Put HIPE's header first.", 1)
    top, separator = header
    split = splitter(separator, lines)
    headings = [re.sub("[_ ]", "-", cell.strip().upper()) for cell in split(lines[top].rstrip())]
    rows = (
        (number, [cell.strip(" ") for cell in split(line.rstrip("\t "))])
        for number, line in enumerate(lines, 1)
        if number > top and line != lines[top]
    )
    if "TOKEN" not in headings:
        raise source.error("no column is headed TOKEN. Correct the header.", top + 1)
    for number, line in enumerate(lines[:top], 1):
        if line.strip(" \t,;"):
            source.note("repair", "row above the header skipped", line=number)
    column = _chosen_column(headings, source)
    source.note("read", "columns", f"tags under {column} and {_NESTED}")
    used = ("TOKEN", column, _NESTED, _link_column(column), "MISC")
    unread = [name for name in headings if name not in used]
    documents, filled = [], set[str]()
    for part in _parts(rows, headings, "document_id" in text, source):
        documents.append(_document(part, column, source))
        filled |= {name for row in part.rows for name in unread if row[name] not in _NO_TAG}
    for name in sorted(filled):
        advice = f"; give --columns {name} to read it" if name.startswith("NE-") else ""
        source.note("loss", "further tag column not read", name + advice)
    return iter(documents)


def _link_column(column: str) -> str:
    """The column with the Wikidata ids that go with a column of tags."""
    return "NEL-METO" if column.endswith("METO") else "NEL-LIT"


def _chosen_column(headings: list[str], source: Source) -> str:
    chosen = source.options.columns or _COARSE
    numbered = dict(enumerate(headings, 1))
    name = chosen.upper() if isinstance(chosen, str) else numbered.get(chosen[1])
    choices = [heading for heading in headings if heading.startswith("NE-")]
    if name is None or name not in choices:
        raise source.error(f"--columns names no column of tags. Give one of {', '.join(choices)}.")
    return name


def _parts(
    rows: Iterable[tuple[int, list[str]]], headings: list[str], has_ids: bool, source: Source
) -> Iterator[_HipeDocument]:
    """A document starts at a `document_id` comment or, in a file without any, after a blank
    line."""
    part, count = None, 1
    metadata: dict[str, str] = {}
    after_blank = False
    for number, cells in rows:
        filled = [cell for cell in cells if cell]
        if not filled:
            after_blank = True
        elif filled[0][0] == "#" and len(filled) < len(headings):  # a token may open with # too
            if match := _METADATA.match(" ".join(filled)):
                metadata[match[1]] = match[2].strip()
        elif len(cells) != len(headings):
            raise source.error(
                f"this row has {len(cells)} columns where the header has {len(headings)}: "
                f"{filled[0][:60]!r}. Give it the same columns, or make it a comment with '# '.",
                number,
            )
        elif not cells[headings.index("TOKEN")].strip():
            source.note("repair", "row without a token dropped", line=number)
        else:
            id_key = next((key for key in metadata if key.endswith("document_id")), None)
            if id_key or not part or (after_blank and not has_ids):
                name = metadata.pop(id_key or "", f"{source.name}-{count}")
                if part:
                    yield part
                part, count = _HipeDocument(name, metadata), count + 1
            row = dict(zip(headings, cells, strict=True))
            if after_blank:
                part.breaks.add(len(part.rows))
            part.rows.append(row)
            part.lines.append(number)
            if "EndOfSentence" in row.get("MISC", ""):
                part.breaks.add(len(part.rows))
            metadata, after_blank = {}, False
    if part:
        yield part


def _gap(flags: str) -> str:
    """What follows a token. A word broken at a line's end has both of the first two flags."""
    if "EndOfLine" in flags:
        return "\n"
    if "NoSpaceAfter" in flags:
        return ""
    return "\n" if "EndOfSentence" in flags else " "


def _document(part: _HipeDocument, column: str, source: Source) -> Document:
    words = [row["TOKEN"] for row in part.rows]
    gaps = [*(_gap(row.get("MISC", "")) for row in part.rows[:-1]), ""]
    starts, ends = positions(words, list(map(len, gaps)))
    found = [
        (first, last, name, part.rows[first].get(_link_column(column), "_"))
        for first, last, name in _tagged_spans(part, column, source)
    ]
    if column != _NESTED and _NESTED in part.rows[0]:
        # Some corpora give fine types there, such as pers.author.
        found += [
            (first, last, name.partition(".")[0] if "COARSE" in column else name, "_")
            for first, last, name in _tagged_spans(part, _NESTED, source)
        ]
    # Only the innermost entity at a token is cut to the part that MISC names.
    innermost = {at: n for n, (first, last, *_) in enumerate(found) for at in (first, last)}
    entities = []
    for number, (first, last, name, link) in enumerate(found):
        start, end = starts.item(first), ends.item(last)
        if innermost[first] == number:
            start += _covered_part(part.rows[first])[0]
        if innermost[last] == number:
            end = starts.item(last) + _covered_part(part.rows[last])[1]
        entities.append(Entity(start, end, name, ref=None if link in (*_NO_VALUE, "NIL") else link))
    entities.sort(key=lambda entity: (entity.start, -entity.end))
    sentences = np.array(sorted(part.breaks - {len(words)}), np.int32)
    document = Document(
        "".join(word + gap for word, gap in zip(words, gaps, strict=True)),
        tuple(entities),
        part.id,
        tokens=Tokens(starts, ends, sentences if len(part.breaks) > 1 else None),
        extra=part.metadata,
    )
    is_masked = all(row[column] in _NO_VALUE for row in part.rows)
    return wholly_unannotated(document) if is_masked else document


def _tagged_spans(
    part: _HipeDocument, column: str, source: Source
) -> Iterator[tuple[int, int, str]]:
    """The first token, last token and type of each entity in a column."""
    tags: list[tuple[int, Tag]] = []
    for index, (row, line) in enumerate(zip(part.rows, part.lines, strict=True)):
        if row[column] in _NO_VALUE or (tag := parse_tag(row[column])) is OUTSIDE:
            continue
        if not tag.place:
            cause = f"{row[column]!r} under {column} is not a tag such as O or B-loc. Correct it."
            raise source.error(cause, line)
        source.check_type(tag.type, line)
        tags.append((index, tag))
    return spans(tags)


def _covered_part(row: dict[str, str]) -> tuple[int, int]:
    """The part of a token that its entity takes in, as in a German compound."""
    length = len(row["TOKEN"])
    if match := _PARTIAL.search(row.get("MISC", "")):
        start, end = int(match[1]), min(int(match[2]), length)
        if start < end:
            return start, end
    return 0, length
