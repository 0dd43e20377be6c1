"""From a CAS to a document: which of its layers hold the entities, and which the relations."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from patternner.document import Document, Entity, Relation, Span, Tokens
from patternner.formats.columns.joining import sentence_openers
from patternner.formats.offsets import check_entities, trim
from patternner.formats.source import Source
from patternner.formats.standoff.records import parse_json
from patternner.formats.tools.uima.structures import (
    SENTENCE,
    TOKEN,
    Cas,
    Structure,
    from_json,
    from_xmi,
)
from patternner.formats.tools.webanno import NAMED_ENTITY, TYPE_FEATURES
from patternner.formats.unicode import Utf16
from patternner.formats.xml.markup import read_xml

_BUILT_IN = re.compile(r"(?:de\.tudarmstadt\.ukp|org\.dkpro)\.|uima\.(?!tcas\.Annotation$|noName)")
_NO_ANNOTATION = re.compile(
    r"\.api\.(?:metadata|xml|pdf)\.|\.(?:Token|Sentence|Paragraph|Heading|Div|DocumentAnnotation)$"
    r"|\.ukp\.(?:clarin|inception)\."
)
_DAMAGE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_PLACE = {"sofa", "begin", "end"}
_ENDS = ("Governor", "Dependent")
_NO_NAME = re.compile(r"[-\d. ]*|true|false")


class CasLayer(NamedTuple):
    """A type of annotation in a CAS."""

    name: str
    feature: str
    """The one that gives an annotation's type. Without one, the layer's name does."""


NAMED_ENTITIES = CasLayer(NAMED_ENTITY, "value")


@dataclass(frozen=True)
class OriginalCas:
    """The CAS that a document was read from, so that a writer can add to it."""

    span_layer: CasLayer = NAMED_ENTITIES
    relation_layer: CasLayer | None = None
    format: str = ""
    markup: str = ""
    sofa: int = 1
    last_id: int = 1
    entities: list[tuple[int, Entity]] = field(default_factory=list)
    """Each with its structure's id."""
    relations: list[tuple[str, int, int]] = field(default_factory=list)
    """Each with the ids of its ends."""
    type_features: dict[int, str] = field(default_factory=dict)
    """By a span's id, the feature that a new name for its type can be written to."""

    def unannotated(self) -> "OriginalCas":
        return OriginalCas(self.span_layer, self.relation_layer)


def read_xmi(source: Source, usual: CasLayer = NAMED_ENTITIES) -> Iterator[Document]:
    markup, root = read_xml(source)
    yield document_of(lambda: from_xmi(root), source, OriginalCas(usual, None, "xmi", markup.text))


def read_json(source: Source, usual: CasLayer = NAMED_ENTITIES) -> Iterator[Document]:
    value = parse_json(markup := source.text(), 1, source)
    yield document_of(
        lambda: from_json(value), source, OriginalCas(usual, None, "cas-json", markup)
    )


def document_of(load: Callable[[], Cas], source: Source, original: OriginalCas) -> Document:
    """Read the CAS that `load` gives. A damaged one may fail in any way, and is refused."""
    try:
        return _CasReader(load(), source, original).document()
    except _DAMAGE as error:
        cause = f"this is not a CAS, or a damaged one ({str(error)[:80]}). Export it again."
        raise source.error(cause) from None


class _CasReader:
    """Reads one CAS, and keeps track of the layers that it has not read."""

    def __init__(self, cas: Cas, source: Source, original: OriginalCas) -> None:
        self.cas, self.source, self.original = cas, source, original
        if not cas.has_views:  # a writer would not know what to add to
            self.original = replace(original, format="")
        self.from_units = Utf16(cas.text).from_units
        self.by_type = defaultdict[str, list[Structure]](list)
        for structure in cas.members:
            self.by_type[structure.type].append(structure)
        self.unread = {name for name in self.by_type if not _NO_ANNOTATION.search(name)}

    def document(self) -> Document:
        layers = self.span_layers()
        found = [pair for layer in layers for pair in self.entities(layer)]
        found.sort(key=lambda pair: (pair[1].start, -pair[1].end))
        entities = tuple(entity for _, entity in found)
        check_entities(entities, self.source)
        indexes = {number: index for index, (number, _) in reversed(list(enumerate(found)))}
        links = {layer: list(self.links(layer, indexes)) for layer in self.relation_layers(indexes)}
        for name in sorted(self.unread):
            self.set_aside("layer not read", f"{_short(name)} ({len(self.by_type[name]):,})")
        if self.cas.other_texts:
            self.set_aside("other views not read", str(self.cas.other_texts))
        original = replace(
            self.original,
            span_layer=next((layer for layer in layers if layer.feature), self.original.span_layer),
            relation_layer=next((layer for layer in links if layer.feature), None),
            sofa=self.cas.sofa,
            last_id=self.cas.last_id,
            entities=found,
            type_features={
                structure.id: layer.feature
                for layer in layers
                for structure in self.by_type[layer.name]
                if layer.feature and not isinstance(structure.features.get(layer.feature), list)
            },
            relations=[link for of_layer in links.values() for link in of_layer],
        )
        relations = tuple(
            Relation(name, indexes[head], indexes[tail]) for name, head, tail in original.relations
        )
        text, name = self.cas.text, self.source.name
        return Document(text, entities, name, relations, tokens=self.tokens(), origin=original)

    def set_aside(self, what: str, detail: str) -> None:
        """Report a loss that does not apply if findings are written into the same CAS."""
        self.source.note("loss", what, detail, kept_by=self.original.format)

    def span_layers(self) -> list[CasLayer]:
        """The one that --columns names, or else named entities, or else the custom layers."""
        names = [name for name in sorted(self.unread) if all(map(_is_span, self.by_type[name]))]
        if wanted := self.source.column_name:
            layer, _, feature = wanted.rpartition(".")
            layers = [self.layer(name) for name in names if f".{name}".endswith(f".{wanted}")]
            layers = layers or [
                CasLayer(name, feature) for name in names if f".{name}".endswith(f".{layer}")
            ]
            # A document that has nothing on a layer does not mention it.
            return layers or [CasLayer(layer, feature)] * ("." in layer)
        package = NAMED_ENTITY.rpartition(".")[0]
        layers = [CasLayer(name, "value") for name in names if name.rpartition(".")[0] == package]
        # A layer of coreference is a pair of types, such as RefChain and RefLink.
        chains = [name for name in self.by_type if name.endswith("Chain")]
        chains += [name.removesuffix("Chain") + "Link" for name in chains]
        custom = (name for name in names if name not in chains and not _BUILT_IN.match(name))
        return layers or list(map(self.layer, custom))

    def relation_layers(self, indexes: dict[int, int]) -> list[CasLayer]:
        return [
            self.layer(name)
            for name in sorted(self.unread)
            if any(int(link.features.get(_ENDS[0], 0)) in indexes for link in self.by_type[name])
        ]

    def layer(self, name: str) -> CasLayer:
        """A type with the feature that most likely names its annotations."""
        keys = [
            key
            for structure in self.by_type[name]
            for key, value in structure.features.items()
            if key not in _PLACE and (key.lower() in TYPE_FEATURES or _is_name(value))
        ]
        if name == NAMED_ENTITY:
            return NAMED_ENTITIES
        if name == self.original.span_layer.name and not keys:
            return self.original.span_layer
        return CasLayer(
            name, min(keys, key=lambda key: key.lower() not in TYPE_FEATURES, default="")
        )

    def read_layer(self, layer: CasLayer, *read: str) -> Iterator[tuple[Structure, list[str]]]:
        """Its annotations, each with its types. Features that are not `read` are reported."""
        short_name, structures = _short(layer.name), self.by_type.get(layer.name, [])
        self.unread.discard(layer.name)
        self.source.note("read", "layer", ".".join(filter(None, (short_name, layer.feature))))
        filled = Counter(
            key
            for annotation in structures
            for key, value in annotation.features.items()
            if value not in ("", "false", False, [])
        )
        for key in sorted(filled.keys() - {*_PLACE, layer.feature, *read}):
            self.set_aside("feature not read", f"{short_name}.{key} ({filled[key]:,})")
        for structure in structures:
            value = structure.features.get(layer.feature)
            values = value if isinstance(value, list) else [value]
            names = [str(name).strip() for name in values if name]
            yield structure, list(filter(None, names))

    def span(self, structure: Structure) -> Span:
        start = self.from_units(int(structure.features.get("begin", 0)))
        end = self.from_units(int(structure.features.get("end", 0)))
        if not 0 <= start <= end <= len(self.cas.text):
            raise ValueError(f"{_describe(structure)} is no span of its text")
        return Span(start, end)

    def entities(self, layer: CasLayer) -> Iterator[tuple[int, Entity]]:
        # DKPro's Person and Location are kinds of NamedEntity, and need no value.
        is_typed = not layer.feature or (layer.name != NAMED_ENTITY and ".ner.type." in layer.name)
        for structure, names in self.read_layer(layer, "identifier"):
            if not (names := names or [_short(layer.name)] * is_typed):
                self.set_aside("span without a type dropped", _describe(structure))
            elif span := trim(self.cas.text, self.span(structure), self.source, None):
                ref = str(structure.features.get("identifier") or "") or None
                yield from ((structure.id, Entity(*span, name, ref=ref)) for name in names)

    def links(self, layer: CasLayer, indexes: dict[int, int]) -> Iterator[tuple[str, int, int]]:
        for structure, names in self.read_layer(layer, *_ENDS):
            head, tail = (int(structure.features.get(end, 0)) for end in _ENDS)
            if head in indexes and tail in indexes:
                yield from ((name, head, tail) for name in names or [_short(layer.name)])
            else:
                self.set_aside("relation without two entities dropped", _describe(structure))

    def tokens(self) -> Tokens | None:
        """The CAS's tokens, if they follow one another and cover the text, as INCEpTION's do."""
        spans, text = sorted(set(map(self.span, self.by_type[TOKEN]))), self.cas.text
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        gaps = (text[end:start] for end, start in zip(edges[::2], edges[1::2], strict=True))
        if not spans or edges != sorted(edges) or any(gap.strip() for gap in gaps):
            return None
        filled = [span for span in spans if span.start < span.end]
        starts, ends = np.array(filled, np.int32).T.copy()
        if not self.by_type[SENTENCE]:
            return Tokens(starts, ends)
        openings = [0, *(self.span(sentence).start for sentence in self.by_type[SENTENCE])]
        return Tokens(starts, ends, sentence_openers(starts, openings))


def _short(type_name: str) -> str:
    return type_name.rpartition(".")[2]


def _describe(structure: Structure) -> str:
    return f"{_short(structure.type)} {structure.id}"


def _is_span(structure: Structure) -> bool:
    return "sofa" in structure.features and _ENDS[0] not in structure.features


def _is_name(value: Any) -> bool:
    """Whether a value is a name, and not a number, a truth value or the ids of structures."""
    if isinstance(value, list):
        return bool(value)
    return isinstance(value, str) and not _NO_NAME.fullmatch(value)
