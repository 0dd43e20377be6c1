"""GraphML: one graph for all the documents, in which the mentions of an entity are one node."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape

from patternner.document import Document, Entity
from patternner.formats.notes import Remark
from patternner.formats.unicode import normalise
from patternner.formats.xml.markup import NOT_XML

_SHARED = {"label": "string", "type": "string", "count": "int", "score": "double"}
_KEYS = {"node": _SHARED | {"ref": "string"}, "edge": _SHARED}


@dataclass(slots=True)
class _Mentions:
    """The mentions of one entity, or of one relation between two."""

    wordings: Counter[tuple[str, str]] = field(default_factory=Counter)
    best: float | None = None

    def add(self, label: str, name: str, score: float | None) -> None:
        self.wordings[label, name] += 1
        if score is not None and (self.best is None or score > self.best):
            self.best = score

    def data(self) -> dict[str, str | float | None]:
        [((label, name), _)] = self.wordings.most_common(1)
        return {"label": label, "type": name, "count": self.wordings.total(), "score": self.best}


def dump_all(documents: Iterable[Document], remark: Remark) -> Iterator[bytes]:
    numbers: dict[tuple[str, str, str], int] = {}
    nodes: defaultdict[int, _Mentions] = defaultdict(_Mentions)
    edges: defaultdict[tuple[int, int, str, str], _Mentions] = defaultdict(_Mentions)
    for document in documents:
        identities = (_identity(entity, document) for entity in document.entities)
        node_of = [numbers.setdefault(identity, len(numbers)) for identity in identities]
        for number, entity in zip(node_of, document.entities, strict=True):
            nodes[number].add(document.words(entity), entity.type, entity.score)
        for relation in document.relations:
            _, label, _ = document.triple(relation)
            key = (
                node_of[relation.head],
                node_of[relation.tail],
                relation.type,
                _comparable_name(label),
            )
            edges[key].add(label, relation.type, relation.score)
    yield _opening().encode()
    for (ref, _, _), number in numbers.items():
        data = _data("node", nodes[number].data() | {"ref": ref or None})
        yield f'<node id="n{number}">{data}</node>\n'.encode()
    for number, ((head, tail, _, _), mentions) in enumerate(edges.items()):
        data = _data("edge", mentions.data())
        yield f'<edge id="e{number}" source="n{head}" target="n{tail}">{data}</edge>\n'.encode()
    yield b"</graph>\n</graphml>\n"


def _identity(entity: Entity, document: Document) -> tuple[str, str, str]:
    """What the mentions of one entity share: their ref, or else their name and type."""
    if entity.ref:
        return entity.ref, "", ""
    return "", _comparable_name(document.words(entity)), entity.type


def _comparable_name(name: str) -> str:
    return normalise("NFKC", name).casefold().replace("’", "'")


def _opening() -> str:
    keys = "".join(
        f'<key id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{value_type}"/>\n'
        for kind, attributes in _KEYS.items()
        for name, value_type in attributes.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{keys}<graph id="facts" edgedefault="directed">\n'
    )


def _data(kind: str, values: dict[str, str | float | None]) -> str:
    return "".join(
        f'<data key="{kind}_{name}">{escape(NOT_XML.sub(" ", str(value)), quote=False)}</data>'
        for name, value in values.items()
        if value is not None
    )
