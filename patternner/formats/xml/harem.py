"""The elements of HAREM's golden collections."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest

from patternner.document import RELATED, Relation
from patternner.formats.source import Source
from patternner.formats.unannotated import UNANNOTATED
from patternner.formats.xml.dialect import Dialect, names
from patternner.formats.xml.tree import Element

HAREM = Dialect(
    name="HAREM",
    namespace="",
    tags={"EM": "@CATEG", "OMITIDO": UNANNOTATED},
    documents=names("DOC"),
    ids=("DOCID",),
    blocks=names("P"),
    barred=names("ALT"),
    closed=names("EM"),
    # The first collections have no P, and divide paragraphs by blank lines.
    verbatim=names("DOC"),
    mark="COMENT",
    required_id="ID",
    has_vague_types=True,
)


def recognise(root: Element) -> bool:
    return root.name == "colHAREM" or any(
        element.name == "EM" and "CATEG" in element.attributes for element in root.descendants()
    )


def relations(
    elements: Iterable[Element], indexes: Mapping[Element, int], source: Source
) -> tuple[Relation, ...]:
    """ReRelEM's relations in one document. `indexes` has the elements that became entities."""
    targets = {element.attributes.get("ID"): index for element, index in indexes.items()}
    found: dict[Relation, None] = {}  # the categories of a vague entity often repeat one
    for element in elements:
        for name, target in _links(element):
            head, tail = indexes.get(element), targets.get(target)
            if head is None or tail is None or head == tail:
                source.note("loss", "relation without two entities dropped", name, element.line)
            else:
                found[Relation(name, head, tail)] = None
    return tuple(found)


def _links(element: Element) -> Iterator[tuple[str, str]]:
    """COREL lists the targets' ids, and TIPOREL the types in the same order."""
    targets, types = (element.attributes.get(key, "").split() for key in ("COREL", "TIPOREL"))
    for target, name in zip_longest(targets, types, fillvalue=""):
        match name.split("**"):
            case [_, vague_name, vague_target, _]:  # CATEG**type**ID**CATEG, for vague entities
                yield vague_name, vague_target
            case _:
                yield name or RELATED, target
