"""CoNLL columns: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from sys import intern

from patternner.document import Document
from patternner.formats.columns.joining import join
from patternner.formats.columns.layout import DOCUMENT_START, ColumnLayout, find_layout
from patternner.formats.columns.rows import NEW_DOCUMENT, DocumentRows, build_documents
from patternner.formats.columns.tags import OUTSIDE, Tag, parse_tag
from patternner.formats.columns.tokenised import BEFORE_TAG, TokenisedDocument, as_cell
from patternner.formats.notes import Remark
from patternner.formats.source import Source, split_lines

_METADATA = re.compile(r"#\s*(\w[\w. ]*+)=(?:\s(.*))?")
# Japanese and Chinese corpora give the space that indents a paragraph a row and a tag.
_WIDE_SPACE = "\u3000"


def read(source: Source) -> Iterator[Document]:
    lines = split_lines(source.text())
    layout = find_layout(lines, source)
    source.note("read", "columns", str(layout))
    return build_documents(_parse(lines, layout, source), source)


def _parse(lines: list[str], layout: ColumnLayout, source: Source) -> list[DocumentRows]:
    """The rows of each document. The loop is written for speed, as corpora have millions of
    rows."""
    split, width, token_column, tag_column = layout.split, layout.width, layout.token, layout.tag
    extra_columns = [index + 1 for index in range(width) if index not in (token_column, tag_column)]

    def new_document(name: str = "") -> DocumentRows:
        return DocumentRows(
            name, column=token_column + 1, cells={column: [] for column in extra_columns}
        )

    parts = [rows := new_document()]
    header, known = layout.header, {"_": OUTSIDE}
    sentence, above_header = "", lines.index(header) if header else 0
    for number, line in enumerate(lines, 1):
        # Letters open most rows, and only the other lines need a closer look.
        if not "A" <= line < "{" or line[0] == "D" or line == header:
            if line == header:
                continue
            if _is_blank(line, layout):
                if layout.sentence is None:  # or else a table's empty row would cut one
                    rows.breaks.add(len(rows.words))
                continue
            if DOCUMENT_START.match(line):
                parts.append(rows := new_document())
                continue
            if line[0] == "#" and _is_comment(line, layout, len(rows.words) in rows.breaks):
                if match := NEW_DOCUMENT.match(line):
                    parts.append(rows := new_document((match[1] or "").strip()))
                elif (match := _METADATA.fullmatch(line)) and match[1].strip() == "text":
                    rows.texts[len(rows.words)] = (match[2] or "").strip(), number
                continue
        cells = split(line)
        if len(cells) != width or tag_column is None:
            if number <= above_header:
                source.note("repair", "row above the header skipped", line=number)
                continue
            cells = _mend(line, cells, layout, source, number)
        if layout.document is not None and cells[layout.document].strip() not in ("", rows.id):
            parts.append(rows := new_document(cells[layout.document].strip()))
        if layout.sentence is not None and cells[layout.sentence].strip() not in ("", sentence):
            sentence = cells[layout.sentence].strip()
            rows.breaks.add(len(rows.words))
        word = cells[token_column].strip()
        if not word and cells[token_column] == _WIDE_SPACE:
            word = _WIDE_SPACE
        elif not word:
            detail = f"with the tag {cells[tag_column]!r}" if tag_column is not None else ""
            source.note("repair", "row without a token dropped", detail, number)
            continue
        if tag_column is not None and (cell := cells[tag_column]) != "O":
            tag = known.get(cell) or known.setdefault(cell, _tag(cell, layout, source, number))
            if tag is not OUTSIDE:
                rows.tags[len(rows.words)] = tag
                rows.tag_lines[len(rows.words)] = number
        rows.words.append(word)
        for column in extra_columns:
            rows.cells[column].append(intern(cells[column - 1].strip()))
    return parts


def _is_blank(line: str, layout: ColumnLayout) -> bool:
    return not line.strip() or not line.strip(layout.separator)


def _is_comment(line: str, layout: ColumnLayout, between_sentences: bool) -> bool:
    """Tell a comment from the row of a token such as # or #tag."""
    if "\t" not in line.rstrip() and (_METADATA.fullmatch(line) or NEW_DOCUMENT.match(line)):
        return True
    cells = layout.split(line)
    if layout.width == 1:
        return " " in line.strip()
    if layout.token == 0 and len(cells) == layout.width:
        if layout.tag is None or parse_tag(cells[layout.tag]).place:
            return False
        if layout.types_alone and parse_tag(cells[layout.tag]).type.isupper():
            return False
    return between_sentences or (line.startswith("# ") and len(cells) != layout.width)


def _mend(
    line: str, cells: list[str], layout: ColumnLayout, source: Source, number: int
) -> list[str]:
    """The cells of a row that may be ragged, if there is no doubt about its token and tag."""
    if layout.width == 1:
        *before, last = line.split()
        if len(cells) == 1 and not (before and len(last) != 1 and parse_tag(last).place):
            return cells
        cells = line.split()
    elif len(cells) == layout.width:
        return cells
    elif layout.separator == "\t":
        if len(padded := line.split("\t")) == layout.width:
            return padded
        if len(spaced := line.split()) == layout.width:
            source.note("repair", "spaces read as a tab", line=number)
            return spaced
    elif len(cells) == layout.width - 1 and layout.token == 0 and line[0] == " ":
        return ["", *cells]
    raise source.error(
        f"this row has {len(cells)} column{'s' * (len(cells) != 1)} where the others have "
        f"{layout.width}: {line[:60]!r}. Give it the same columns, or make it a comment with '# '.",
        number,
    )


def _tag(cell: str, layout: ColumnLayout, source: Source, number: int) -> Tag:
    tag = parse_tag(cell)
    if tag is OUTSIDE:
        return tag
    if not tag.place and not (layout.types_alone and tag.type[:1].isalpha()):
        raise source.error(
            f"{cell!r} is not a tag such as O, B-PER or I-PER. "
            "Correct it, or give --columns if the tags are in another column.",
            number,
        )
    source.check_type(tag.type, number)
    return tag


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    tokens = TokenisedDocument(document, remark)
    tags, between = tokens.iob2(), tokens.tokens.lines.get(BEFORE_TAG)
    lines = [] if number is None else ["-DOCSTART-\tO", ""]
    # Many scripts cannot read comments, so none is written that would add nothing.
    is_implied = number is None or document.id.endswith(f"-{number}")
    if document.id and not (tags and is_implied):
        lines.append(f"# newdoc id = {as_cell(document.id)}")
    for first, stop, sentence in tokens.lines(tags):
        words = tokens.words[first:stop]
        if sentence != join(words)[0]:
            lines.append(f"# text = {sentence}")
        columns = [words, *([between[first:stop]] if between else []), tags[first:stop]]
        lines += map("\t".join, zip(*columns, strict=True))
        lines.append("")
    if lines and lines[0].startswith("\ufeff"):
        lines.insert(0, "")  # or the token would be taken for a byte-order mark
    return "".join(f"{line}\n" for line in lines).encode()
