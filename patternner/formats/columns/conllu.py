"""CoNLL-U, the format of Universal Dependencies, with entities as tags in the MISC column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from patternner.document import Document, Tokens
from patternner.formats.columns.rows import NEW_DOCUMENT, DocumentRows, build_documents
from patternner.formats.columns.tags import OUTSIDE, Tag, parse_tag
from patternner.formats.columns.tagsets import UNIVERSAL
from patternner.formats.columns.tokenised import TokenisedDocument, as_cell
from patternner.formats.notes import Remark
from patternner.formats.source import Source, split_lines

_COLUMNS = 10
_FORM, _LEMMA, _UPOS, _HEAD, _DEPREL, _MISC = 1, 2, 3, 6, 7, 9
_ENTITY_KEYS = ("NER", "NE", "ner", "ne", "name", "Name", "NamedEntity", "Entity")
_FIRST_WORD = re.compile(
    r"^1(?:\t[^\t\n]+){2}\t(?:[A-Z]+|_)(?:\t[^\t\n]+){2}\t(?:\d+|_)(?:\t[^\t\n]+){3}$", re.MULTILINE
)
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_BARE_TAG = re.compile(r"O|[BIESLU]-[^=]+")
_PARTS_OF_SPEECH = {tag: tag for tag in UNIVERSAL} | {"_": ""}
# Each opens with its letters, not with \b, which makes a search several times faster.
_NOT_READ = {
    "coreference brackets": re.compile(r"Entity(?<!\wEntity)=\("),
    "values": re.compile(r"NE(?<!\wNE)R?=(?![OBIESLU]\b)"),
}
_parse_id = lru_cache(maxsize=4096)(parse_id_value)


def recognise(source: Source) -> bool:
    return _FIRST_WORD.search(source.sample[:20_000]) is not None


_Word: TypeAlias = tuple[list[str], int]
"""A row's cells, and its line."""


@dataclass(slots=True)
class _ConlluSentence:
    tokens: list[_Word] = field(default_factory=list)
    """What stands in the text: a word, or a range such as `du`."""
    words: dict[int, list[_Word]] = field(default_factory=dict)
    """Those of each range, such as `de` and `le`, by its place among the tokens."""
    lines: list[list[str]] = field(default_factory=list)
    """Each token's, with the comments before it and the rows that it stands for."""
    text: tuple[str, int] | None = None


def read(source: Source) -> Iterator[Document]:
    parts, sentence = [DocumentRows()], _ConlluSentence()
    comments, last_of_range = list[str](), 0
    for number, line in enumerate([*split_lines(source.text()), ""], 1):
        line = line.lstrip(" \ufeff").rstrip(" \t")
        if not line:
            if sentence.tokens:
                _add_sentence(parts[-1], sentence, source)
                sentence, last_of_range = _ConlluSentence(), 0
        elif line[0] != "#":
            word = line.split("\t"), number
            index = _id(word, source)
            if isinstance(index, tuple) and index[1] == ".":  # an empty node: not in the text
                (sentence.lines[-1] if sentence.tokens else comments).append(line)
            elif isinstance(index, int) and index <= last_of_range and sentence.tokens:
                sentence.words.setdefault(len(sentence.tokens) - 1, []).append(word)
                sentence.lines[-1].append(line)
            else:
                sentence.tokens.append(word)
                sentence.lines.append([*comments, line])
                comments, last_of_range = [], 0 if isinstance(index, int) else index[2]
        elif new := NEW_DOCUMENT.match(line):
            parts.append(DocumentRows((new[1] or "").strip()))
        else:
            if given := _TEXT.match(line):
                sentence.text = given[1].strip(), number
            comments.append(line)
    _report_brackets(parts, source)
    return build_documents(parts, source, "conllu")


def _id(word: _Word, source: Source) -> int | tuple[int, str, int]:
    """A row's id, checked: a word's number, or the parts of a range (1-2) or an empty node
    (1.1)."""
    cells, line = word
    if len(cells) != _COLUMNS:
        raise source.error(
            f"this row has {len(cells)} columns, and CoNLL-U has {_COLUMNS}, divided by tabs. "
            "Correct it, or give --from conll for other columns.",
            line,
        )
    try:
        index = _parse_id(cells[0])
    except (ParseException, ValueError):
        index = None
    if index is None or not cells[_FORM].strip():
        cause = "a row opens with an id such as 1, 1-2 or 1.1, and then a word. Correct it."
        raise source.error(cause, line)
    return index


def _add_sentence(rows: DocumentRows, sentence: _ConlluSentence, source: Source) -> None:
    keys = (source.column_name,) if source.column_name else _ENTITY_KEYS
    rows.breaks.add(len(rows.words))
    if sentence.text:
        rows.texts[len(rows.words)] = sentence.text
    rows.lines += map("\n".join, sentence.lines)
    for token, (cells, line) in enumerate(sentence.tokens):
        rows.words.append(cells[_FORM].strip())
        rows.gaps.append(0 if "SpaceAfter=No" in cells[_MISC] else 1)
        if words := sentence.words.get(token):
            rows.tag_last(_contraction_tag([(cells, line), *words], keys, source), line, source)
            cells, line = words[0]  # a range takes after its first word: `du` is a preposition
        elif found := _tag_in(cells[_MISC], keys):
            rows.tag_last(found[1], line, source)
        lemma, tag = cells[_LEMMA], _PARTS_OF_SPEECH.get(cells[_UPOS])
        if tag is None:
            source.note("loss", "unknown part of speech", repr(cells[_UPOS]), line)
        rows.lemmas.append("" if lemma == "_" else lemma)
        rows.parts_of_speech.append(tag or "")


@lru_cache(maxsize=4096)
def _tag_in(misc: str, keys: tuple[str, ...] = _ENTITY_KEYS) -> tuple[str, Tag] | None:
    """The part of a MISC cell that tags an entity, and its tag."""
    pairs = parse_dict_value(misc) or {}
    for key in keys:
        if (value := pairs.get(key)) and value[0] != "(" and (tag := parse_tag(value)).place:
            return f"{key}={value}", tag
    bare = next((key for key, value in pairs.items() if not value and _BARE_TAG.fullmatch(key)), "")
    return (bare, parse_tag(bare)) if bare else None


def _contraction_tag(words: list[_Word], keys: tuple[str, ...], source: Source) -> Tag:
    """One tag for a range, which comes first, and its words."""
    tags = [found[1] for cells, _ in words if (found := _tag_in(cells[_MISC], keys))]
    inside = [tag for tag in tags if tag != OUTSIDE]
    if not inside:
        return OUTSIDE
    _, line = words[0]
    if any(tag.type != inside[0].type for tag in inside):
        source.note("loss", "second entity in a contraction dropped", line=line)
    elif len(inside) < len(tags):
        source.note("repair", "entity widened to a whole contraction", line=line)
    return inside[0]


def _report_brackets(parts: list[DocumentRows], source: Source) -> None:
    for name, sign in _NOT_READ.items():
        if count := sum(sum(map(bool, map(sign.search, rows.lines))) for rows in parts):
            detail = f"on {count:,} tokens; entities are read from tags such as NER=B-PER"
            source.note("loss", f"{name} in MISC not read", detail)


def dependencies(tokens: Tokens) -> list[tuple[int, int | None, str]]:
    """For each token that has a HEAD: its index, its head's index or None for a root, and its
    DEPREL without the subtype. A range takes after its first word."""
    arcs: list[tuple[int, int | None, str]] = []
    lines = tokens.lines["conllu"]
    firsts = [0] if tokens.sentences is None else tokens.sentences.tolist()
    for first, stop in pairwise([*firsts, len(lines)]):
        token_of: dict[str, int] = {}
        first_words: dict[int, list[str]] = {}
        for token in range(first, stop):
            for line in lines[token].split("\n"):
                if (cells := line.split("\t"))[0].isdigit():
                    token_of[cells[0]] = token
                    first_words.setdefault(token, cells)
        arcs += [
            (token, token_of.get(cells[_HEAD]), cells[_DEPREL].partition(":")[0])
            for token, cells in first_words.items()
            if cells[_HEAD].isdigit()
        ]
    return arcs


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    tokens = TokenisedDocument(document, remark)
    tags = tokens.iob2()
    for name in {entity.type for entity in document.entities if "|" in entity.type}:
        remark("repair", "| in a type written as _", repr(name))
    tags = [tag.replace("|", "_") for tag in tags]
    lines = [f"# newdoc id = {as_cell(document.id)}"] if document.id else ["# newdoc"]
    if kept := tokens.tokens.lines.get("conllu"):
        # The sentences stay, since the rows are numbered by them.
        for first, stop in tokens.sentences():
            if tags[first].startswith("I-"):
                remark("loss", "entity cut at a sentence break", f"at {tokens.starts[first]}")
            lines += [_retag(kept[token], tags[token]) for token in range(first, stop)]
            lines.append("")
    else:
        name = re.sub(r"\s", "_", document.id or str(number or 1))
        rows = _new_rows(tokens, tags)
        for count, (first, stop, text) in enumerate(tokens.lines(tags), 1):
            lines += [f"# sent_id = {name}-{count}", f"# text = {text}"]
            for token in range(first, stop):
                is_glued = token + 1 < stop and tokens.ends[token] == tokens.starts[token + 1]
                lines.append(f"{token - first + 1}\t{rows[token]}{'|SpaceAfter=No' * is_glued}")
            lines.append("")
    return "\n".join([*lines, ""]).encode()


def _new_rows(tokens: TokenisedDocument, tags: list[str]) -> list[str]:
    """Each token's cells after its id."""
    return [
        f"{word}\t{lemma or '_'}\t{part or '_'}\t_\t_\t_\t_\t_\tNER={tag}"
        for word, lemma, part, tag in zip(
            tokens.words, tokens.lemmas, tokens.parts_of_speech, tags, strict=True
        )
    ]


def _retag(kept: str, tag: str) -> str:
    """A token's lines as they came, with this tag in place of any that they had."""
    lines = kept.split("\n")
    for index, line in enumerate(lines):
        key = line.partition("\t")[0]
        if line[0] == "#" or "." in key:
            continue
        before, _, misc = line.rpartition("\t")
        is_range = "-" in key
        lines[index] = f"{before}\t{_misc_with(misc, tag, is_range)}"
        if not is_range and tag != "O":
            tag = f"I{tag[1:]}"
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _misc_with(misc: str, tag: str, is_range: bool) -> str:
    """A MISC cell with this tag in place of its own. A range gets a tag only if it had one."""
    if found := _tag_in(misc):
        name, sign, _ = found[0].partition("=")
        new = f"{name}={tag}" if sign else tag
        return "|".join(new if part == found[0] else part for part in misc.split("|"))
    if is_range:
        return misc
    return f"NER={tag}" if misc == "_" else f"{misc}|NER={tag}"
