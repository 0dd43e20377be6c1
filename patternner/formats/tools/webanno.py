"""Reading WebAnno TSV 3, which INCEpTION exports: a column for each feature of each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from patternner.document import Document, Entity, Relation, Span, Tokens
from patternner.formats.offsets import check_entities, trim
from patternner.formats.source import Source, split_lines

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
TYPE_FEATURES = ("value", "label", "type", "entity", "category", "tag")
LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
ROW = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,10})-(\d{1,10})\t([^\t]*)\t?(.*)")
STACKED = re.compile(r"(?:\\.?|[^\\|])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)\[(\d+)\]")
_GOVERNOR = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnrf]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LONGEST_GAP = 1000

Key: TypeAlias = tuple[str, int]
"""An annotation's number and 0; or, if it has none, its row's address and its place there."""


def usual_relation_layer(span_layer: str) -> str:
    """The name for a new layer of relations. INCEpTION's basic ones go with its basic spans."""
    return "custom.Relation" if span_layer == "custom.Span" else "webanno.custom.Relation"


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda escape: _CONTROLS.get(escape[1], escape[1]), text)


class TsvLayer(NamedTuple):
    """A layer that the header declares: of spans (SP), chains (CH) or relations (RL)."""

    kind: str
    name: str
    first: int
    """Its first column, counting from the one after the token."""
    features: list[str]

    @property
    def columns(self) -> dict[str, int]:
        return {feature: self.first + index for index, feature in enumerate(self.features)}

    def is_slot(self, index: int) -> bool:
        """A feature that links to other spans takes two columns: its roles and its targets."""
        this_and_previous = self.features[max(index - 1, 0) : index + 1]
        return any(name.startswith("ROLE_") for name in this_and_previous)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def main_feature(self) -> str:
        named = (name for name in self.columns if name.lower() in TYPE_FEATURES)
        return next(named, next(iter(self.columns)))


@dataclass
class TsvFile:
    """A file's lines, and what was read from them. The writer edits it."""

    text: str
    lines: list[str]
    tokens: Tokens
    chosen: tuple[str, str] | None = None
    """The layer of the entities, and the feature that has their types."""
    entities: dict[Key, Entity] = field(default_factory=dict)
    relations: dict[tuple[str, str, int], tuple[str, Key, Key]] = field(default_factory=dict)
    """By layer, row and place in the row: the type, the head and the tail."""
    is_replaced: bool = False

    def unannotated(self) -> "TsvFile":
        return replace(self, is_replaced=True)


class _MarkedRow(NamedTuple):
    """A token, or a part of one, on which something is marked."""

    address: str
    span: Span
    cells: list[str]
    line: int


@dataclass
class _TextBuilder:
    """The text, put together from the sentences, and where each token lies in it."""

    source: Source
    pieces: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    """The #Text lines of a sentence that has had no token yet."""
    sentence: str = ""
    origin: int = 0
    """Where the current sentence starts in the text."""
    at: int = 0
    """Where its last token so far ends, in the sentence."""
    counted: int = 0
    """Where the last sentence ends, as the file counts."""
    token_offset: int = 0
    """Where the last token starts, as the file counts."""

    def open_sentence(self, offset: int) -> None:
        # The file says how far apart its sentences are, but not what stands between them.
        gap = min(max(offset - self.counted, 0), _LONGEST_GAP)
        self.origin += len(self.sentence) + gap
        self.sentence, self.at = _unescape("\n".join(self.pending)), 0
        self.pieces += ["\n"[:gap].ljust(gap), self.sentence]
        self.sentences.append(len(self.starts))
        self.pending = []

    def add_token(self, word: str, start: int, end: int, line: int) -> None:
        """Find a token in its sentence by its text, so that it does not matter what offsets
        count."""
        if self.pending:
            self.open_sentence(start)
        for spelling in (_unescape(word), word):
            if word and (found := self.sentence.find(spelling, self.at)) >= 0:
                self.at, self.token_offset = found + len(spelling), start
                self.counted = end + len(self.sentence) - self.at
                self.starts.append(self.origin + found)
                self.ends.append(self.origin + self.at)
                return
        cause = f"{word[:60]!r} is not next in the #Text line above it. Export the file again."
        raise self.source.error(cause, line)

    def part_of_token(self, start: int, end: int, line: int) -> Span:
        if not self.starts or self.pending or not self.token_offset <= start <= end:
            cause = "this part lies outside its token. Export the file again."
            raise self.source.error(cause, line)
        first, last = self.starts[-1], self.ends[-1]
        word = self.sentence[first - self.origin : last - self.origin].encode("utf-16-le")
        # What lies between a token and the next may be marked too, and is trimmed off anyway.
        before, upto = (word[: 2 * (offset - self.token_offset)] for offset in (start, end))
        return Span(*(first + len(part.decode("utf-16-le", "ignore")) for part in (before, upto)))


def read(source: Source) -> Iterator[Document]:
    lines = split_lines(source.text())
    if not re.match(r"\s*#FORMAT=WebAnno TSV 3", "".join(lines[:5])):
        raise source.error("this does not open with #FORMAT=WebAnno TSV 3. Export it as 3.x.", 1)
    layers, text, rows = layers_of(lines), _TextBuilder(source), []
    width = sum(len(layer.features) for layer in layers)
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            if line.startswith("#Text="):
                text.pending.append(line.removeprefix("#Text=").rstrip("\t"))
        elif line.strip() and (row := _row(line, number, width, text)):
            rows.append(row)
    whole = "".join(text.pieces)
    starts, ends = np.array([text.starts, text.ends], np.int32)
    tokens = Tokens(starts, ends, np.array(text.sentences, np.int32))
    tsv = TsvFile(whole, lines, tokens)
    _read_annotation(tsv, rows, layers, source)
    indexes = {key: index for index, key in enumerate(tsv.entities)}
    relations = tuple(
        Relation(name, indexes[head], indexes[tail]) for name, head, tail in tsv.relations.values()
    )
    entities = tuple(tsv.entities.values())
    yield Document(whole, entities, source.name, relations, tokens=tokens, origin=tsv)


def layers_of(lines: list[str]) -> list[TsvLayer]:
    layers, column = [], 0
    for header in filter(None, map(LAYER.match, lines)):
        name, *features = header[2].strip().split("|")
        layers.append(TsvLayer(header[1], name, column, features or [""]))
        column += len(features) or 1
    return layers


def _row(line: str, number: int, width: int, text: _TextBuilder) -> _MarkedRow | None:
    """Add a line's token to the text. None if nothing is marked on it."""
    row = ROW.fullmatch(line)
    cells = rest.split("\t") if row and (rest := row[6].rstrip()) else []
    if not row or len(cells) < width:
        raise text.source.error(
            f"this is not a token's number, offsets and text and then {width} columns, divided by "
            "tabs. Export the file again.",
            number,
        )
    address, part, start, end, word, _ = row.groups("")
    if part:
        span = text.part_of_token(int(start), int(end), number)
        return _MarkedRow(address + part, span, cells, number)
    text.add_token(word, int(start), int(end), number)
    if cells.count("_") == len(cells):
        return None
    return _MarkedRow(address, Span(text.starts[-1], text.ends[-1]), cells, number)


def _entity_layer(layers: list[TsvLayer], source: Source) -> tuple[TsvLayer, str] | None:
    """The layer of entities, and the feature that gives their types."""
    spans = [layer for layer in layers if layer.kind == "SP"]
    if wanted := source.column_name:
        for layer in spans:
            if wanted == layer.short_name:
                return layer, layer.main_feature
            for feature in layer.columns:
                if wanted in (feature, f"{layer.short_name}.{feature}"):
                    return layer, feature
        names = (f"{layer.short_name}.{name}" for layer in spans for name in layer.columns)
        cause = f"there is no layer {wanted!r}. Give --columns one of: {', '.join(names)}."
        raise source.error(cause)
    # The other built-in layers hold parts of speech, lemmas and the like.
    usable = [layer for layer in spans if layer.name == NAMED_ENTITY]
    usable += [layer for layer in spans if "dkpro" not in layer.name]
    return (usable[0], usable[0].main_feature) if usable else None


def annotations_in(cell: str, address: str) -> Iterator[tuple[Key, str]]:
    """Each annotation in a cell, as a key that its other rows share, and its value as written."""
    if cell != "_":
        for index, stacked in enumerate(STACKED.findall(cell)):
            numbered = _NUMBERED.fullmatch(stacked)
            yield ((numbered[2], 0), numbered[1]) if numbered else ((address, index), stacked)


def _values(row: _MarkedRow, column: int) -> Iterator[tuple[Key, str]]:
    for key, value in annotations_in(row.cells[column], row.address):
        yield key, "" if value == "*" else _unescape(value).strip()


def link_ends(cell: str, address: str) -> tuple[Key, Key]:
    """The keys of a relation's head and tail. It stands on the row of its tail, and its cell gives
    the address of its head."""
    home, head, tail = given.groups("0") if (given := _GOVERNOR.fullmatch(cell)) else ("", "0", "0")
    # The number 0 stands for an annotation that is alone on its token.
    return (home if head == "0" else head, 0), (address if tail == "0" else tail, 0)


def _read_annotation(
    tsv: TsvFile, rows: list[_MarkedRow], layers: list[TsvLayer], source: Source
) -> None:
    chosen = _entity_layer(layers, source)
    if not chosen:
        _report_unread(rows, layers, set(), source)
        return
    layer, feature = chosen
    tsv.chosen, columns, entities = (layer.name, feature), layer.columns, tsv.entities
    source.note("read", "layer", f"{layer.short_name}.{feature}")
    used = {columns[feature], columns.get("identifier", -1)}
    found: dict[Key, tuple[Span, str, int]] = {}
    refs: dict[Key, str] = {}
    for row in rows:
        for key, name in _values(row, columns[feature]):
            span, _, line = found.get(key, (row.span, name, row.line))
            span = Span(min(span.start, row.span.start), max(span.end, row.span.end))
            found[key] = span, name if feature else layer.short_name, line
        if "identifier" in columns:
            refs.update(_values(row, columns["identifier"]))
    for key, (span, name, line) in found.items():
        if not name:
            source.note("loss", "span without a type dropped", line=line, kept_by="webanno")
        elif trimmed := trim(tsv.text, span, source, line):
            entities[key] = Entity(*trimmed, name, ref=refs.get(key) or None)
    check_entities(list(entities.values()), source, [found[key][2] for key in entities])
    for links in layers:
        if links.kind == "RL" and (base := links.columns.get(f"BT_{layer.name}")) is not None:
            used |= {base, links.columns[links.main_feature]}
            _read_relations(tsv, rows, links, base, source)
    _report_unread(rows, layers, used, source)


def _read_relations(
    tsv: TsvFile, rows: list[_MarkedRow], layer: TsvLayer, base: int, source: Source
) -> None:
    column = layer.columns[layer.main_feature]
    for row in rows:
        if row.cells[base] == "_":
            continue
        names = [name for _, name in _values(row, column)] if column != base else []
        for index, cell in enumerate(row.cells[base].split("|")):
            head, tail = link_ends(cell, row.address)
            if head in tsv.entities and tail in tsv.entities:
                name = "".join(names[index : index + 1]) or layer.short_name
                tsv.relations[layer.name, row.address, index] = name, head, tail
            else:
                what = "relation without two entities dropped"
                source.note("loss", what, line=row.line, kept_by="webanno")


def _report_unread(
    rows: list[_MarkedRow], layers: list[TsvLayer], used: set[int], source: Source
) -> None:
    for layer in layers:
        for feature, column in layer.columns.items():
            cells = () if column in used else (row.cells[column] for row in rows)
            if filled := sum(cell[:1] not in "_*" for cell in cells):
                detail = f"{layer.short_name}.{feature}, on {filled:,} tokens"
                source.note("loss", "feature not read", detail, kept_by="webanno")
