"""TreeTagger's output: a token, its tag and its lemma on each line, and SGML tags on their own."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import NamedTuple

from patternner.document import Document
from patternner.formats.columns.rows import DocumentRows, build_documents
from patternner.formats.columns.tags import OUTSIDE, parse_tag
from patternner.formats.columns.tagsets import universal
from patternner.formats.columns.tokenised import TokenisedDocument, as_cell
from patternner.formats.nesting import writable_levels
from patternner.formats.notes import Remark
from patternner.formats.source import Source, split_lines

_SGML = re.compile(r"<(/?)([^\W\d][\w.:-]*+)([^<>\t]*)>")
_DOCUMENTS = {"doc", "text"}
_BREAKS = {"s", "p", "corpus", "body", "div", "head", "sentence"}
_UNKNOWN = "<unknown>"


def recognise(source: Source) -> bool:
    lines = [line for line in split_lines(source.sample[:10_000])[:200] if line.strip()]
    rows = [line.strip().split("\t") for line in lines if not _SGML.fullmatch(line.strip())]
    tagged = [
        row for row in rows if len(row) in (3, 4) and (universal(row[1]) or row[1] == _UNKNOWN)
    ]
    lemmas = sum(row[2] == _UNKNOWN or row[2][:2].lower() == row[0][:2].lower() for row in tagged)
    return bool(rows) and len(tagged) >= 0.7 * len(rows) and lemmas >= 0.4 * len(rows)


class _OpenElement(NamedTuple):
    name: str
    type: str
    first: int
    line: int


def read(source: Source) -> Iterator[Document]:
    parts = [DocumentRows()]
    stack: list[_OpenElement] = []
    lines = [line.strip(" \t") for line in split_lines(source.text())]
    marks_sentences = any(line == "</s>" for line in lines)
    for number, line in enumerate(lines, 1):
        rows = parts[-1]
        if tag := _SGML.fullmatch(line):
            if tag[2].lower() in _DOCUMENTS:
                _require_closed(stack, source)
                parts.append(DocumentRows(_attribute(tag, "id")))
            elif tag[2].lower() in _BREAKS:
                rows.breaks.add(len(rows.words))
            elif not tag[3].endswith("/"):
                _mark(tag, number, stack, rows, source)
        else:
            part_of_speech = _add_token(line, number, rows, source) if line else None
            if not line or (part_of_speech == "SENT" and not marks_sentences and not stack):
                rows.breaks.add(len(rows.words))
    _require_closed(stack, source)
    for rows in parts:
        rows.marked.sort(key=lambda marked: (marked[0], -marked[1]))
    return build_documents(parts, source, "treetagger")


def _attribute(tag: re.Match[str], name: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*(["'])(.*?)\1""", tag[3])
    return unescape(found[2]) if found else ""


def _mark(
    tag: re.Match[str], line: int, stack: list[_OpenElement], rows: DocumentRows, source: Source
) -> None:
    """Open or close an entity at an SGML tag."""
    if not tag[1]:
        name = (tag[2] == "entity" and _attribute(tag, "type")) or tag[2]
        stack.append(_OpenElement(tag[2], name, len(rows.words), line))
    elif not stack or stack[-1].name != tag[2]:
        raise source.error(f"</{tag[2]}> does not close the last open tag. Correct it.", line)
    elif (opened := stack.pop()).first < len(rows.words):
        source.check_type(opened.type, opened.line)
        rows.marked.append((opened.first, len(rows.words) - 1, opened.type))
    else:
        source.note("loss", "empty span dropped", line=line)


def _require_closed(stack: list[_OpenElement], source: Source) -> None:
    if stack:
        raise source.error(f"<{stack[-1].name}> is never closed. Close it.", stack[-1].line)


def _add_token(line: str, number: int, rows: DocumentRows, source: Source) -> str:
    """Add a row's token, and return its TreeTagger tag."""
    cells = [cell.strip() for cell in line.split("\t")]
    entity = parse_tag(cells[3]) if len(cells) == 4 else OUTSIDE
    if len(cells) not in (3, 4) or not cells[0] or not entity.place:
        raise source.error(
            "this is not a token, a tag and a lemma, divided by tabs, with at most a tag such as "
            "B-PER after them. Run TreeTagger with -token -lemma -sgml.",
            number,
        )
    word, tag, lemma = cells[:3]
    # It offers "suivre|être" where it cannot choose, and "@card@" for any number.
    lemma = "" if lemma in (_UNKNOWN, "@card@", "@ord@") else lemma.partition("|")[0]
    rows.words.append(word)
    rows.lemmas.append(lemma)
    rows.parts_of_speech.append(universal(tag, lemma))
    if not rows.parts_of_speech[-1] and tag != _UNKNOWN:
        source.note("loss", "unknown part of speech", repr(tag), number)
    rows.lines.append("\t".join(cells[1:3]))
    rows.tag_last(entity, number, source)
    return tag


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    tokens = TokenisedDocument(document, remark)
    cells = tokens.tokens.lines.get("treetagger") or [
        f"{tag or _UNKNOWN}\t{lemma or _UNKNOWN}"
        for tag, lemma in zip(tokens.parts_of_speech, tokens.lemmas, strict=True)
    ]
    lines = [f"{word}\t{rest}\n" for word, rest in zip(tokens.words, cells, strict=True)]
    inside: set[int] = set()
    for level in reversed(writable_levels(document.entities, remark)):
        for entity in level:
            if covered := tokens.covering(entity):
                name = opening = entity.type
                is_name = (tag := _SGML.fullmatch(f"<{name}>")) and tag[2] == name
                if not is_name or name.lower() in _DOCUMENTS | _BREAKS:
                    name, opening = "entity", f'entity type="{escape(as_cell(name))}"'
                lines[covered[0]] = f"<{opening}>\n{lines[covered[0]]}"
                lines[covered[-1]] += f"</{name}>\n"
                inside.update(covered[1:])
    sentences = tokens.sentences(inside.__contains__)
    body = "".join(f"<s>\n{''.join(lines[first:stop])}</s>\n" for first, stop in sentences)
    name = escape(as_cell(document.id or str(number or 1)))
    return f'<doc id="{name}">\n{body}</doc>\n'.encode()
