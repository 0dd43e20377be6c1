"""Writing WebAnno TSV 3: a folder with a file for each document.

Annotation is written into the file that the document was read from, whose layers keep their names
and their other features, or else into a new one that has only tokens.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document, Entity
from patternner.errors import PatternnerError
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.folders import output_folder
from patternner.formats.notes import Remark, describe_entity
from patternner.formats.originals import match_entities, match_originals
from patternner.formats.reporter import WriteReporter
from patternner.formats.tools.webanno import (
    LAYER,
    NAMED_ENTITY,
    ROW,
    STACKED,
    Key,
    TsvFile,
    TsvLayer,
    annotations_in,
    layers_of,
    link_ends,
    usual_relation_layer,
)
from patternner.formats.unicode import Utf16

_IN_VALUES = re.compile(r"[\\\[\]|_;*\t\n\r]|->")
_IN_TEXT = re.compile(r"[\\\t\r\f]")
_LETTERS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f"}
_BEFORE_CELLS = 3
"""A row opens with its address, its offsets and its text."""


def write_folder(documents: Iterable[Document], out: Path, reporter: WriteReporter) -> None:
    with output_folder(out, reporter) as folder:
        for document in documents:
            tsv = document.origin
            if not isinstance(tsv, TsvFile) or tsv.text != document.text:
                tsv = _new_file(TokenisedDocument(document, reporter.remark))
            with reporter.attempt(document.id):
                data = _TsvEditor(tsv, document, reporter.remark).text().encode()
                folder.add_document(document, {".tsv": data})


def _escape(text: str, reserved: re.Pattern[str] = _IN_VALUES) -> str:
    return reserved.sub(lambda found: "\\" + _LETTERS.get(found[0], found[0]), text)


def _new_file(tokens: TokenisedDocument) -> TsvFile:
    text, lines = tokens.document.text, ["#FORMAT=WebAnno TSV 3.3", ""]
    units = Utf16(text).to_units
    starts, ends = (list(map(units, offsets)) for offsets in (tokens.starts, tokens.ends))
    for number, (first, stop) in enumerate(tokens.sentences(), 1):
        sentence = _escape(text[tokens.starts[first] : tokens.ends[stop - 1]], _IN_TEXT)
        lines += ["", *(f"#Text={line}" for line in sentence.split("\n"))]
        for token in range(first, stop):
            word = _escape(text[tokens.starts[token] : tokens.ends[token]])
            lines.append(f"{number}-{token - first + 1}\t{starts[token]}-{ends[token]}\t{word}\t")
    return TsvFile(text, [*lines, ""], tokens.tokens)


class _TsvRelation(NamedTuple):
    head: Key
    tail: Key
    values: list[str]


class _TsvEditor:
    """Writes a document into a file's lines. Only cells whose annotation has changed are
    touched."""

    def __init__(self, tsv: TsvFile, document: Document, remark: Remark) -> None:
        self.tsv, self.document, self.remark = tsv, document, remark
        self.lines = [line.split("\t") for line in tsv.lines]
        self.rows = {
            cells[0]: cells
            for line, cells in zip(tsv.lines, self.lines, strict=True)
            if ROW.fullmatch(line)
        }
        self.layers = layers_of(tsv.lines)
        name, self.feature = tsv.chosen or (NAMED_ENTITY, "value")
        declared = next((layer for layer in self.layers if layer.name == name), None)
        self.layer = declared or self.add_layer("SP", f"{NAMED_ENTITY}|identifier|value")
        self.stacks = defaultdict[str, dict[Key, list[str]]](dict)
        """On each row, each annotation of the layer with its features' values."""
        self.homes: dict[Key, str] = {}
        """The address of each annotation's first row."""
        self.changed: set[str] = set()
        self.numbers: dict[Key, str] = {}
        """Those that tell an annotation from others on its rows, where they are new."""
        used = (int(n) for line in tsv.lines for n in re.findall(r"\[(\d{1,18})\]", line))
        self.unused_numbers = map(str, count(max(used, default=0) + 1))

    def text(self) -> str:
        originals = {} if self.tsv.is_replaced else self.tsv.entities
        old_keys = match_entities(originals, self.document.entities)
        gone = self.tsv.entities.keys() - set(old_keys)
        self.read_spans(gone, dict(zip(old_keys, self.document.entities, strict=True)))
        keys = self.add_spans(old_keys)
        self.write_spans()
        if gone or not self.numbers.keys().isdisjoint(self.tsv.entities):
            self.refuse_broken_slots()
        self.write_links(keys, gone)
        return "\n".join(map("\t".join, self.lines))

    def add_layer(self, kind: str, declaration: str) -> TsvLayer:
        """Declare a new layer and give it columns. Span layers go first, as in WebAnno's own
        files."""
        place = 1 + max(
            number
            for number, (first, *_) in enumerate(self.lines)
            if "#FORMAT=" in first[:20]
            or ((header := LAYER.match(first)) and kind in ("RL", header[1]))
        )
        self.lines.insert(place, [f"#T_{kind}={declaration}"])
        self.layers = layers_of([cells[0] for cells in self.lines])
        layer = next(new for new in self.layers if new.name == declaration.partition("|")[0])
        at = _BEFORE_CELLS + layer.first
        for cells in self.rows.values():
            cells[at:at] = "_" * len(layer.features)
        return layer

    def read_spans(self, gone: set[Key], entities: dict[Key | None, Entity]) -> None:
        """Fill `stacks` from the rows, without the annotations that are gone, and with new
        types."""
        layer = self.layer
        for address, row in self.rows.items():
            cells = row[_columns(layer)]
            if cells.count("_") == len(cells):
                continue
            stack = self.read_stack(cells, address)
            for key, values in stack.items():
                self.homes.setdefault(key, address)
                new, old = entities.get(key), self.tsv.entities.get(key)
                if new and old and (new.type, new.ref) != (old.type, old.ref):
                    self.fill(values, new)
                    self.changed.add(address)
            if not gone.isdisjoint(stack):
                self.changed.add(address)
            self.stacks[address] = {key: stack[key] for key in stack if key not in gone}

    def read_stack(self, cells: list[str], address: str) -> dict[Key, list[str]]:
        """The annotations in one row's cells, each with its features' values."""
        layer, stack = self.layer, dict[Key, list[str]]()
        main = layer.features.index(self.feature)  # read first, as it lists them all
        for column in sorted(range(len(cells)), key=lambda column: column != main):
            cell = cells[column].strip()
            if layer.is_slot(column):  # its numbers are those of its targets
                pairs = list(zip(stack, STACKED.findall(cell), strict=False))
            else:
                pairs = list(annotations_in(cell, address))
            for key, value in pairs:
                stack.setdefault(key, _blank(layer))[column] = value
        return stack

    def fill(self, values: list[str], entity: Entity) -> list[str]:
        features = self.layer.features
        if self.feature:
            values[features.index(self.feature)] = _escape(entity.type)
        if entity.ref and "identifier" in features:
            values[features.index("identifier")] = _escape(entity.ref)
        elif entity.ref:
            self.remark(
                "loss", "id not written, as the layer has no identifier", describe_entity(entity)
            )
        return values

    def add_spans(self, old_keys: list[Key | None]) -> list[Key | None]:
        """Put new entities on the rows that they cover, and return the key of every entity."""
        tokens = TokenisedDocument(replace(self.document, tokens=self.tsv.tokens), self.remark)
        addresses = [address for address in self.rows if "." not in address]  # of whole tokens
        keys = list(old_keys)
        for index, entity in enumerate(self.document.entities):
            if keys[index]:
                continue
            if not self.feature and entity.type != self.layer.short_name:
                self.remark(
                    "loss", "not written, as the layer has no types", describe_entity(entity)
                )
            elif covered := [addresses[token] for token in tokens.covering(entity)]:
                keys[index] = key = ("new", index)
                self.homes[key], values = covered[0], self.fill(_blank(self.layer), entity)
                self.changed.update(covered)
                for address in covered:
                    self.stacks[address][key] = values
                if covered[1:]:
                    self.numbers[key] = next(self.unused_numbers)
        return keys

    def number(self, key: Key) -> str:
        """The number that an annotation is written with. Empty for one that is alone on one
        token."""
        return key[0] if key[0].isdigit() else self.numbers.get(key, "")

    def write_spans(self) -> None:
        for address in filter(self.changed.__contains__, self.rows):
            stack, written = self.stacks[address], []
            for key, values in stack.items():
                if len(stack) > 1 and not self.number(key):
                    self.numbers[key] = next(self.unused_numbers)
                tail = f"[{number}]" if (number := self.number(key)) else ""
                written.append(
                    [v + tail * (not self.layer.is_slot(i)) for i, v in enumerate(values)]
                )
            self.rows[address][_columns(self.layer)] = _cells(written, self.layer)

    def refuse_broken_slots(self) -> None:
        """Slots point at spans by address and number, and are not rewritten here."""
        for layer in self.layers:
            if self.layer.name in layer.features:
                raise PatternnerError(
                    f"{self.document.id!r} cannot be written: the links of its layer "
                    f"{layer.short_name} lead to entities that were dropped or overlaid. "
                    "Leave out --replace and --map, or write another format."
                )

    def write_links(self, keys: list[Key | None], gone: set[Key]) -> None:
        base = f"BT_{self.layer.name}"
        shapes = [(r.type, keys[r.head], keys[r.tail]) for r in self.document.relations]
        places = match_originals(self.tsv.relations, shapes)
        dropped = self.tsv.relations.keys() - set(places)
        new = [shape for shape, place in zip(shapes, places, strict=True) if not place]
        layers = [layer for layer in self.layers if layer.kind == "RL" and base in layer.features]
        if new and not layers:
            layers = [self.add_layer("RL", f"{self.unused_relation_name()}|label|{base}")]
        for layer in layers:
            added = self.new_links(layer, new if layer is layers[0] else [])
            for address, row in self.rows.items():
                old = list(_links(row[_columns(layer)], address, layer.features.index(base)))
                links = [
                    link
                    for index, link in enumerate(old)
                    if (layer.name, address, index) not in dropped and gone.isdisjoint(link[:2])
                ] + added[address]
                if links != old or any(end in self.numbers for link in old for end in link[:2]):
                    written = [self.link_values(link, layer.features.index(base)) for link in links]
                    row[_columns(layer)] = _cells(written, layer)

    def unused_relation_name(self) -> str:
        name = usual_relation_layer(self.layer.name)
        is_used = any(layer.name == name for layer in self.layers)
        return name + self.layer.short_name * is_used

    def new_links(
        self, layer: TsvLayer, shapes: list[tuple[str, Key | None, Key | None]]
    ) -> defaultdict[str, list[_TsvRelation]]:
        """By the address of the tail, on whose row a relation stands."""
        links = defaultdict[str, list[_TsvRelation]](list)
        for name, head, tail in shapes:
            if head and tail:
                values = _blank(layer)
                values[layer.features.index(layer.main_feature)] = _escape(name)
                links[self.homes[tail]].append(_TsvRelation(head, tail, values))
                if len(values) == 1 and name != layer.short_name:
                    self.remark("loss", "type not written, as the layer has none", repr(name))
        return links

    def link_values(self, link: _TsvRelation, base: int) -> list[str]:
        """A relation's values, with its head's present address and the numbers of both ends."""
        head, tail, values = self.number(link.head), self.number(link.tail), list(link.values)
        if link.head in self.homes:
            ends = f"[{head or 0}_{tail or 0}]" if head or tail else ""
            values[base] = self.homes[link.head] + ends
        return values


def _columns(layer: TsvLayer) -> slice:
    first = _BEFORE_CELLS + layer.first
    return slice(first, first + len(layer.features))


def _blank(layer: TsvLayer) -> list[str]:
    return ["_" if layer.is_slot(column) else "*" for column in range(len(layer.features))]


def _cells(stack: list[list[str]], layer: TsvLayer) -> list[str]:
    return list(map("|".join, zip(*stack, strict=True))) or ["_"] * len(layer.features)


def _links(cells: list[str], address: str, base: int) -> Iterator[_TsvRelation]:
    if cells[base].strip() == "_":
        return
    stacks = [[] if cell == "_" else STACKED.findall(cell) for cell in map(str.strip, cells)]
    for index, cell in enumerate(stacks[base]):
        values = [stack[index] if index < len(stack) else "*" for stack in stacks]
        head, tail = link_ends(cell, address)
        yield _TsvRelation(head, tail, values)
