"""What the TEI's schema allows in running text. scripts/build_tei_table.py derives the table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from patternner.files.resources import TEI_TABLE


@dataclass(frozen=True)
class TeiSchema:
    beside_text: Mapping[str, frozenset[str]]
    """For each element that may hold text, the children that may stand anywhere in that text."""
    without_text: frozenset[str]
    attributes: Mapping[str, frozenset[str]]
    """For some attributes, the elements that have them."""

    def knows(self, name: str) -> bool:
        return name in self.beside_text or name in self.without_text

    def admits(self, parent: str, child: str) -> bool:
        """An element of a later release, or a project's own, is taken for a phrase like `hi`."""
        allowed = self.beside_text.get(parent, self.beside_text["hi"])
        return (child if self.knows(child) else "hi") in allowed

    def has_attribute(self, name: str, attribute: str) -> bool:
        return name in self.attributes[attribute] or not self.knows(name)


@cache
def tei_schema() -> TeiSchema:
    table = json.loads(TEI_TABLE.read_bytes())
    beside_text: dict[str, frozenset[str]] = {}
    for group in table["with text"]:
        children = frozenset(group["children"].split())
        beside_text |= dict.fromkeys(group["elements"].split(), children)
    attributes = {key: frozenset(names.split()) for key, names in table["attributes"].items()}
    return TeiSchema(beside_text, frozenset(table["without text"].split()), attributes)
