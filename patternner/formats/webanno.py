"""Reading WebAnno TSV 3, which INCEpTION exports: a column for each feature of each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Entity, Relation, Span, Tokens
from patternner.formats.offsets import check_entities, trim
from patternner.formats.source import Source, split_lines

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
_TYPE_FEATURES = ("value", "label", "type", "entity", "category", "tag")
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ROW = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,10})-(\d{1,10})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.?|[^\\|])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)\[(\d+)\]")
_GOVERNOR = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnrf]|->)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LONGEST_GAP = 1000


def recognise(source: Source) -> bool:
    return re.match(rb'\s*"?#FORMAT=WebAnno', source.head) is not None


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda escape: _CONTROLS.get(escape[1], escape[1]), text)


class _Layer(NamedTuple):
    kind: str
    name: str
    columns: dict[str, int]
    """By feature, counting from the first column after the token."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def main_feature(self) -> str:
        named = (name for name in self.columns if name.lower() in _TYPE_FEATURES)
        return next(named, next(iter(self.columns)))


class _Row(NamedTuple):
    address: str
    span: Span
    cells: list[str]
    line: int


@dataclass
class _Text:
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
    at: int = 0
    counted: int = 0
    """Where the last sentence ends, as the file counts."""
    token_offset: int = 0

    def open_sentence(self, offset: int) -> None:
        # The file says how far apart its sentences are, but not what stands between them.
        gap = min(max(offset - self.counted, 0), _LONGEST_GAP)
        self.origin += len(self.sentence) + gap
        self.sentence, self.at = _unescape("\n".join(self.pending)), 0
        self.pieces += ["\n"[:gap].ljust(gap), self.sentence]
        self.sentences.append(len(self.starts))
        self.pending = []

    def add_token(self, word: str, start: int, end: int, line: int) -> None:
        """Tokens are found by their text, so it does not matter what the offsets count."""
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
            raise self.source.error(
                "this part lies outside its token. Export the file again.", line
            )
        first, last = self.starts[-1], self.ends[-1]
        word = self.sentence[first - self.origin : last - self.origin].encode("utf-16-le")
        # What lies between a token and the next may be marked too, and is trimmed off anyway.
        before, upto = (word[: 2 * (offset - self.token_offset)] for offset in (start, end))
        return Span(*(first + len(part.decode("utf-16-le", "ignore")) for part in (before, upto)))


def read(source: Source) -> Iterator[Document]:
    lines = split_lines(source.text())
    if not re.match(r"\s*#FORMAT=WebAnno TSV 3", "".join(lines[:5])):
        raise source.error("this does not open with #FORMAT=WebAnno TSV 3. Export it as 3.x.", 1)
    layers, text, rows = _layers(lines), _Text(source), []
    width = sum(len(layer.columns) for layer in layers)
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            if line.startswith("#Text="):
                text.pending.append(line.removeprefix("#Text=").rstrip("\t"))
        elif line.strip() and (row := _row(line, number, width, text)):
            rows.append(row)
    whole = "".join(text.pieces)
    entities, relations = _annotation(whole, rows, layers, source)
    starts, ends = np.array([text.starts, text.ends], np.int32)
    tokens = Tokens(starts, ends, np.array(text.sentences, np.int32))
    yield Document(whole, entities, source.name, relations, tokens=tokens)


def _layers(lines: list[str]) -> list[_Layer]:
    layers, column = [], 0
    for header in filter(None, map(_LAYER.match, lines)):
        name, *features = header[2].strip().split("|")
        columns = {feature: column + i for i, feature in enumerate(features or [""])}
        layers.append(_Layer(header[1], name, columns))
        column += len(features) or 1
    return layers


def _row(line: str, number: int, width: int, text: _Text) -> _Row | None:
    """Adds the token to the text. None if nothing is marked on it."""
    row = _ROW.fullmatch(line)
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
        return _Row(address + part, span, cells, number)
    text.add_token(word, int(start), int(end), number)
    if cells.count("_") == len(cells):
        return None
    return _Row(address, Span(text.starts[-1], text.ends[-1]), cells, number)


def _chosen(layers: list[_Layer], source: Source) -> tuple[_Layer, str] | None:
    """The layer of entities, and the feature that gives their types."""
    spans = [layer for layer in layers if layer.kind == "SP"]
    if wanted := source.column_name:
        for layer in spans:
            if wanted == layer.short_name:
                return layer, layer.main_feature
            for feature in layer.columns:
                if wanted in (feature, f"{layer.short_name}.{feature}"):
                    return layer, feature
        names = ", ".join(f"{one.short_name}.{name}" for one in spans for name in one.columns)
        raise source.error(f"there is no layer {wanted!r}. Give --columns one of: {names}.")
    # The other built-in layers hold parts of speech, lemmas and the like.
    usable = [one for one in spans if one.name == NAMED_ENTITY]
    usable += [one for one in spans if "dkpro" not in one.name]
    return (usable[0], usable[0].main_feature) if usable else None


def _values(row: _Row, column: int) -> Iterator[tuple[tuple[str, int], str]]:
    """Each annotation on a row, as a key that its other rows share, and its value."""
    if (cell := row.cells[column]) != "_":
        for index, stacked in enumerate(_STACKED.findall(cell)):
            numbered = _NUMBERED.fullmatch(stacked)
            value = numbered[1] if numbered else stacked
            key = (numbered[2], 0) if numbered else (row.address, index)
            yield key, "" if value == "*" else _unescape(value).strip()


def _annotation(
    text: str, rows: list[_Row], layers: list[_Layer], source: Source
) -> tuple[tuple[Entity, ...], tuple[Relation, ...]]:
    chosen = _chosen(layers, source)
    if not chosen:
        _report_unread(rows, layers, set(), source)
        return (), ()
    layer, feature = chosen
    source.note("read", "layer", f"{layer.short_name}.{feature}")
    used = {layer.columns[feature], layer.columns.get("identifier", -1)}
    found: dict[tuple[str, int], tuple[Span, str, int]] = {}
    refs: dict[tuple[str, int], str] = {}
    for row in rows:
        for key, name in _values(row, layer.columns[feature]):
            span, _, line = found.get(key, (row.span, name, row.line))
            span = Span(min(span.start, row.span.start), max(span.end, row.span.end))
            found[key] = span, name if feature else layer.short_name, line
        if "identifier" in layer.columns:
            refs.update(_values(row, layer.columns["identifier"]))
    entities = {}
    for key, (span, name, line) in found.items():
        if not name:
            source.note("loss", "span without a type dropped", line=line)
        elif trimmed := trim(text, span, source, line):
            entities[key] = Entity(*trimmed, name, ref=refs.get(key) or None)
    check_entities(list(entities.values()), [found[key][2] for key in entities], source)
    indexes = {key: index for index, key in enumerate(entities)}
    relations: list[Relation] = []
    for other in layers:
        if other.kind == "RL" and (base := other.columns.get(f"BT_{layer.name}")) is not None:
            used |= {base, other.columns[other.main_feature]}
            relations += _relations(rows, other, base, indexes, source)
    _report_unread(rows, layers, used, source)
    return tuple(entities.values()), tuple(relations)


def _relations(
    rows: list[_Row], layer: _Layer, base: int, indexes: dict[tuple[str, int], int], source: Source
) -> Iterator[Relation]:
    """A relation stands on the row of its tail, and gives the address of its head."""
    column = layer.columns[layer.main_feature]
    for row in rows:
        if row.cells[base] == "_":
            continue
        names = [name for _, name in _values(row, column)] if column != base else []
        for index, cell in enumerate(row.cells[base].split("|")):
            head = tail = None
            if given := _GOVERNOR.fullmatch(cell):
                # The number 0 stands for an annotation that is alone on its token.
                head, tail = (
                    indexes.get((number if number not in (None, "0") else address, 0))
                    for number, address in ((given[2], given[1]), (given[3], row.address))
                )
            if head is None or tail is None:
                source.note("loss", "relation without two entities dropped", line=row.line)
            else:
                yield Relation("".join(names[index : index + 1]) or layer.short_name, head, tail)


def _report_unread(rows: list[_Row], layers: list[_Layer], used: set[int], source: Source) -> None:
    for layer in layers:
        for feature, column in layer.columns.items():
            cells = () if column in used else (row.cells[column] for row in rows)
            if filled := sum(cell[:1] not in "_*" for cell in cells):
                detail = f"{layer.short_name}.{feature}, on {filled:,} tokens"
                source.note("loss", "feature not read", detail)
