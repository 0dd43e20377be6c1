"""CoNLL-U, the format of Universal Dependencies, with entities as tags in the MISC column."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from patternner.document import Document, Tokens
from patternner.formats.joining import align
from patternner.formats.notes import Remark
from patternner.formats.rows import NEW_DOCUMENT, Rows, documents
from patternner.formats.source import Source, split_lines
from patternner.formats.tags import OUTSIDE, Tag, parse_tag
from patternner.formats.tagsets import UNIVERSAL
from patternner.formats.tokenised import Tokenised, unbroken

_COLUMNS = 10
_FORM, _LEMMA, _UPOS, _HEAD, _DEPREL, _MISC = 1, 2, 3, 6, 7, 9
_ENTITY_KEYS = ("NER", "NE", "ner", "ne", "name", "Name", "NamedEntity", "Entity")
_FIRST_WORD = re.compile(
    r"^1(?:\t[^\t\n]+){2}\t(?:[A-Z]+|_)(?:\t[^\t\n]+){2}\t(?:\d+|_)(?:\t[^\t\n]+){3}$", re.MULTILINE
)
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_BARE_TAG = re.compile(r"O|[BIESLU]-[^=]+")
_parse_id = lru_cache(maxsize=4096)(parse_id_value)


def recognise(source: Source) -> bool:
    return _FIRST_WORD.search(source.sample[:20_000]) is not None


class _Word(NamedTuple):
    cells: list[str]
    line: int


class _Token(NamedTuple):
    """What stands in the text: one word, or a range such as `du` with its words `de` and `le`."""

    words: list[_Word]
    """The range comes first."""
    lines: list[str]


def read(source: Source) -> Iterator[Document]:
    parts = [Rows()]
    sentence: list[_Token] = []
    comments: list[str] = []
    text, last_of_range = ("", 0), 0
    for number, line in enumerate([*split_lines(source.text()), ""], 1):
        line = line.lstrip(" \ufeff").rstrip(" \t")
        if line.startswith("#"):
            if new := NEW_DOCUMENT.match(line):
                parts.append(Rows((new[1] or "").strip()))
                continue
            if given := _TEXT.match(line):
                text = given[1].strip(), number
            comments.append(line)
            continue
        if not line:
            if sentence:
                _add_sentence(parts[-1], sentence, text, source)
                sentence, text, last_of_range = [], ("", 0), 0
            continue
        word = _Word(line.split("\t"), number)
        match _id(word, source):
            case (int(), ".", int()):  # an empty node, which is not in the text
                (sentence[-1].lines if sentence else comments).append(line)
            case int(index) if sentence and index <= last_of_range:
                sentence[-1].words.append(word)
                sentence[-1].lines.append(line)
            case other:
                last_of_range = other[2] if isinstance(other, tuple) else 0
                sentence.append(_Token([word], [*comments, line]))
                comments = []
    _report_brackets(parts, source)
    return documents(parts, source, "conllu")


def _id(word: _Word, source: Source) -> int | tuple[int, str, int]:
    if len(word.cells) != _COLUMNS:
        raise source.error(
            f"this row has {len(word.cells)} columns, and CoNLL-U has {_COLUMNS}, divided by tabs. "
            "Correct it, or give --from conll for other columns.",
            word.line,
        )
    try:
        index = _parse_id(word.cells[0])
    except (ParseException, ValueError):
        index = None
    if index is None or not word.cells[_FORM].strip():
        cause = "a row opens with an id such as 1, 1-2 or 1.1, and then a word. Correct it."
        raise source.error(cause, word.line)
    return index


def _add_sentence(
    rows: Rows, sentence: list[_Token], text: tuple[str, int], source: Source
) -> None:
    first, spelt = len(rows.words), []
    for token in sentence:
        surface = token.words[0]
        # A range takes after its first word: `du` is a preposition.
        head = token.words[1:2] or token.words
        lemma, tag = head[0].cells[_LEMMA], head[0].cells[_UPOS]
        rows.words.append(surface.cells[_FORM].strip())
        rows.lemmas.append("" if lemma == "_" else lemma)
        rows.parts_of_speech.append(tag if tag in UNIVERSAL else "")
        if tag not in UNIVERSAL and tag != "_":
            source.note("loss", "unknown part of speech", repr(tag), head[0].line)
        rows.lines.append("\n".join(token.lines))
        rows.tag_last(_entity_tag(token, source), surface.line, source)
        spelt += [rows.words[-1], "" if "SpaceAfter=No" in surface.cells[_MISC] else " "]
    if not text[1] or align(rows.words[first:], text[0]) is None:
        if text[1]:
            source.note("repair", "# text differs from its tokens", "the tokens are used", text[1])
        text = "".join(spelt[:-1]), sentence[0].words[0].line
    rows.breaks.add(first)
    rows.texts[first] = text


@lru_cache(maxsize=4096)
def _tag_in(misc: str, keys: tuple[str, ...] = _ENTITY_KEYS) -> tuple[str, Tag] | None:
    """The part of a MISC cell that tags an entity, and its tag."""
    pairs = parse_dict_value(misc) or {}
    for key in keys:
        if (value := pairs.get(key)) and value[0] != "(" and (tag := parse_tag(value)).place:
            return f"{key}={value}", tag
    bare = next((key for key, value in pairs.items() if not value and _BARE_TAG.fullmatch(key)), "")
    return (bare, parse_tag(bare)) if bare else None


def _entity_tag(token: _Token, source: Source) -> Tag:
    keys = (source.column_name,) if source.column_name else _ENTITY_KEYS
    tags = [found[1] for word in token.words if (found := _tag_in(word.cells[_MISC], keys))]
    inside = [tag for tag in tags if tag != OUTSIDE]
    if not inside:
        return OUTSIDE
    line = token.words[0].line
    if any(tag.type != inside[0].type for tag in inside):
        source.note("loss", "second entity in a contraction dropped", line=line)
    elif len(inside) < len(tags):
        source.note("repair", "entity widened to a whole contraction", line=line)
    return inside[0]


def _report_brackets(parts: list[Rows], source: Source) -> None:
    for name, sign in (
        ("coreference brackets", r"\bEntity=\("),
        ("values", r"\bNER?=(?![OBIESLU]\b)"),
    ):
        pattern = re.compile(sign)
        if count := sum(bool(pattern.search(lines)) for rows in parts for lines in rows.lines):
            detail = f"on {count:,} tokens; entities are read from tags such as NER=B-PER"
            source.note("loss", f"{name} in MISC not read", detail)


def dependencies(tokens: Tokens) -> list[tuple[int, int | None, str]]:
    """Each token that has a HEAD, the token that it hangs on or None for a root, and how: its
    DEPREL without the subtype. A range takes after its first word."""
    arcs: list[tuple[int, int | None, str]] = []
    lines = tokens.lines["conllu"]
    firsts = [0] if tokens.sentences is None else tokens.sentences.tolist()
    for first, stop in pairwise([*firsts, len(lines)]):
        rows = [(i, own.split("\t")) for i in range(first, stop) for own in lines[i].split("\n")]
        words = [(token, cells) for token, cells in rows if cells[0].isdigit()]
        holder = {cells[0]: token for token, cells in words}
        arcs += [
            (token, holder.get(cells[_HEAD]), cells[_DEPREL].partition(":")[0])
            for token, cells in dict(reversed(words)).items()
            if cells[_HEAD].isdigit()
        ][::-1]
    return arcs


def dump(document: Document, number: int | None, remark: Remark) -> bytes:
    tokens = Tokenised(document, remark)
    tags = tokens.iob2()
    for name in {entity.type for entity in document.entities if "|" in entity.type}:
        remark("repair", "| in a type written as _", repr(name))
    tags = [tag.replace("|", "_") for tag in tags]
    lines = [f"# newdoc id = {unbroken(document.id)}"] if document.id else ["# newdoc"]
    if kept := tokens.tokens.lines.get("conllu"):
        # The sentences stay, since the rows are numbered by them.
        for first, stop in tokens.sentences():
            if tags[first].startswith("I-"):
                remark("loss", "entity cut at a sentence break", f"at {tokens.starts[first]}")
            lines += [_retagged(kept[token], tags[token]) for token in range(first, stop)]
            lines.append("")
    else:
        for count, (first, stop, text) in enumerate(tokens.lines(tags), 1):
            name = re.sub(r"\s", "_", document.id or str(number or 1))
            lines += [f"# sent_id = {name}-{count}", f"# text = {text}"]
            lines += [_row(tokens, token, first, stop, tags[token]) for token in range(first, stop)]
            lines.append("")
    return "".join(f"{line}\n" for line in lines).encode()


def _row(tokens: Tokenised, token: int, first: int, stop: int, tag: str) -> str:
    is_glued = token + 1 < stop and tokens.ends[token] == tokens.starts[token + 1]
    analysis = [tokens.lemma(token) or "_", tokens.part_of_speech(token) or "_"]
    misc = f"NER={tag}" + "|SpaceAfter=No" * is_glued
    return "\t".join([str(token - first + 1), tokens.words[token], *analysis, *"_____", misc])


def _retagged(kept: str, tag: str) -> str:
    """A token's lines as they came, with this tag in place of any that they had."""
    lines = kept.split("\n")
    for index, line in enumerate(lines):
        before, _, misc = line.rpartition("\t")
        key = line.partition("\t")[0]
        if line[0] == "#" or "." in key:
            continue
        old = found[0] if (found := _tag_in(misc)) else ""
        name, sign, _ = old.partition("=")
        new = f"{name}={tag}" if sign else tag if old else f"NER={tag}"
        if old:
            misc = "|".join(new if part == old else part for part in misc.split("|"))
        elif "-" not in key:
            misc = new if misc == "_" else f"{misc}|{new}"
        lines[index] = f"{before}\t{misc}"
        if "-" not in key and tag != "O":
            tag = f"I{tag[1:]}"
    return "\n".join(lines)
