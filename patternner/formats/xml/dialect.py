"""Dialects: what the elements of one kind of XML mean to a reader of its text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from patternner.formats.xml.schema import TeiSchema
from patternner.formats.xml.tags import Selector, Tags
from patternner.formats.xml.tree import SEALED, Element

AGENT = "#patternner"


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The roles that elements play in TEI, HAREM or other XML. Most fields are sets of names."""

    name: str
    namespace: str
    """Elements of any other are read through, and get no tags."""
    tags: Tags
    documents: frozenset[str]
    ids: tuple[str, ...]
    """The attributes that may give a document's id."""
    blocks: frozenset[str]
    """No sentence runs over their edges."""
    spaces: frozenset[str] = frozenset()
    """Their edges divide words."""
    line_ends: frozenset[str] = frozenset()
    """Those of them at which a word may be broken."""
    fields: frozenset[str] = frozenset()
    """Two of them in a row are two words, even with no space between."""
    asides: frozenset[str] = frozenset()
    """They interrupt the text, and are read after it."""
    skipped: frozenset[str] = frozenset()
    left_out: tuple[Selector, ...] = ()
    """What the user wants skipped."""
    schema: TeiSchema | None = None
    closed: frozenset[str] = frozenset()
    """They may not hold the tag of an entity."""
    choices: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Elements of which one child is read: the first that has one of these names, or the first."""
    barred: frozenset[str] = frozenset()
    """Elements that hold readings with a | between them, of which the first is read."""
    verbatim: frozenset[str] = frozenset()
    """Their white space is kept, if they hold no block."""
    mark: str = "resp"
    """The attribute that says that a tag was added by patternner."""
    required_id: str = ""
    """An attribute that each added tag must have."""
    has_vague_types: bool = False

    def name_of(self, element: Element) -> str:
        """An element's name, or the empty string for one of another namespace."""
        return element.name if element.namespace == self.namespace else ""

    def is_left_out(self, element: Element) -> bool:
        return any(
            selector.matches(element.name, element.attributes) and not self.is_automatic(element)
            for selector in self.left_out
        )

    def is_record(self, element: Element) -> bool:
        """Whether it holds only elements, each of which is read alone, as `imprint` does. Where a
        file has text against the schema, the file is believed."""
        name = self.name_of(element)
        if not self.schema or name not in self.schema.without_text or name in self.choices:
            return False
        return not element.has_text() and not any(
            (child.name == SEALED and child.has_text()) or self.is_automatic(child)
            for child in element.elements()
        )

    def is_automatic(self, element: Element) -> bool:
        return element.attributes.get(self.mark) == AGENT
