"""Derive from the TEI's schema which elements may stand where in running text.

    python scripts/build_tei_table.py tei_all.rng

tei_all.rng is the RELAX NG schema of all of TEI P5, from https://tei-c.org. The table goes to
data/tei.json. It has each element that may hold text, with the children that may stand anywhere
in that text, any number of times. A tag that is put around text and such children, and that is
such a child itself, cannot make a valid file invalid.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from patternner.files.resources import TEI_TABLE

RNG = "{http://relaxng.org/ns/structure/1.0}"
TEI = "http://www.tei-c.org/ns/1.0"
POINTERS = ("ref", "key")
Node = etree._Element


class Schema:
    def __init__(self, path: Path) -> None:
        self.root = etree.parse(path, etree.XMLParser(resolve_entities=False)).getroot()
        self._defines = {node.get("name"): node for node in self.root.iter(f"{RNG}define")}

    def elements(self) -> dict[str, Node]:
        """Those in the TEI's namespace."""
        return {name: node for node in self.root.iter(f"{RNG}element") if (name := _tei_name(node))}

    def parts(self, node: Node) -> Iterator[Node]:
        """A pattern's children, with the references followed."""
        if _kind(node) == "ref":
            node = self._defines[node.get("name")]
        return node.iterchildren(f"{RNG}*")

    def reached(self, node: Node, kind: str) -> Iterator[Node]:
        """The patterns of a kind that belong to this element, and not to one inside it."""
        for part in self.parts(node):
            if _kind(part) == kind:
                yield part
            elif _kind(part) not in ("element", "attribute"):
                yield from self.reached(part, kind)

    def alternatives(self, node: Node) -> Iterator[Node]:
        """What a repeated pattern can match alone, in one round."""
        parts = list(self.parts(node))
        if _kind(node) == "choice" or len(parts) == 1:
            for part in parts:
                if _kind(part) in ("element", "text"):
                    yield part
                elif _kind(part) != "attribute":
                    yield from self.alternatives(part)

    def beside_text(self, node: Node) -> Iterator[set[str]]:
        """For each place of text in an element's content, the elements that mix freely with it."""
        for part in self.parts(node):
            kind = _kind(part)
            free = list(self.alternatives(part)) if kind in ("zeroOrMore", "oneOrMore") else []
            if "text" in map(_kind, free):
                yield set(filter(None, map(_tei_name, free)))
            elif kind in ("text", "data", "value", "list"):
                yield set()
            elif kind not in ("element", "attribute"):
                yield from self.beside_text(part)


def table(schema: Schema) -> dict[str, object]:
    holders, without_text = defaultdict[str, list[str]](list), []
    pointers: dict[str, list[str]] = {name: [] for name in POINTERS}
    for name, node in sorted(schema.elements().items()):
        if places := list(schema.beside_text(node)):
            holders[" ".join(sorted(set.intersection(*places)))].append(name)
        else:
            without_text.append(name)
        for attribute in {part.get("name") for part in schema.reached(node, "attribute")}:
            pointers.get(attribute, []).append(name)
    comments = " ".join(schema.root.xpath("//comment()/self::node()[1]")[0].text.split())
    version = re.search(r"Version ([\d.]*\d)", comments)
    return {
        "source": f"tei_all.rng, TEI P5 {version[1] if version else ''}. See NOTICE.",
        "with text": [
            {"elements": " ".join(names), "children": children}
            for children, names in holders.items()
        ],
        "without text": " ".join(without_text),
        "attributes": {attribute: " ".join(names) for attribute, names in pointers.items()},
    }


def _kind(node: Node) -> str:
    return node.tag.removeprefix(RNG)


def _tei_name(node: Node) -> str | None:
    namespace = node.xpath("string(ancestor-or-self::*[@ns][1]/@ns)")
    return node.get("name") if _kind(node) == "element" and namespace == TEI else None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("schema", type=Path)
    text = json.dumps(table(Schema(parser.parse_args().schema)), indent=2)
    TEI_TABLE.write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
