"""A tree of XML elements and text, each with its place in the file.

It is built with expat, because lxml keeps no offsets.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html.entities import html5
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from patternner.errors import InputError
from patternner.formats.xml.markup import DEEPEST, TOO_DEEP

SEALED = "#sealed"
"""The name of a reference or a CDATA section: a tag can go around one, but not inside."""
_SEPARATOR = "\x1f"
_MOST_EXPANSION, _FREE_EXPANSION = 10, 1_000_000
_COST_OF_A_NODE = 4


class TextRun(NamedTuple):
    """Some characters of text, and where they start in the file."""

    start: int
    text: str


@dataclass(slots=True, eq=False)
class Element:
    name: str
    parent: "Element | None"
    start: int
    line: int
    end: int = 0
    """`start` and `end` count characters of the file, and take in the element's own tags."""
    namespace: str = ""
    prefix: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[Element | TextRun]" = field(default_factory=list)

    def elements(self) -> "list[Element]":
        return [child for child in self.children if isinstance(child, Element)]

    def descendants(self) -> "Iterator[Element]":
        """The element and all those inside it, in the order of the file."""
        waiting = [self]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.elements())

    def inherited(self, attribute: str) -> str:
        """Its value here or on the nearest element around, or the empty string."""
        element: Element | None = self
        while element and attribute not in element.attributes:
            element = element.parent
        return element.attributes[attribute] if element else ""

    def has_text(self) -> bool:
        return any(isinstance(child, TextRun) and child.text.strip() for child in self.children)


def parse(markup: str, path: Path, unread: Callable[[str, int], None]) -> Element:
    """The root element. `unread` is told the name and line of each entity that has no text."""
    builder = _TreeBuilder(markup, path, unread)
    try:
        builder.parser.Parse(builder.data, True)
    except expat.ExpatError as error:
        cause = f"this XML cannot be read: {expat.ErrorString(error.code)}. Correct it."
        raise InputError(cause, path, error.lineno, error.offset + 1) from None
    return builder.open[0].elements()[0]


class _TreeBuilder:
    """Builds the tree from expat's events, and limits how far entities expand."""

    def __init__(self, markup: str, path: Path, unread: Callable[[str, int], None]) -> None:
        self.markup, self.data, self.path, self.unread = markup, markup.encode(), path, unread
        self.open = [Element("", None, 0, 0)]
        self.byte = self.character = 0
        self.room = _MOST_EXPANSION * len(markup) + _FREE_EXPANSION
        self.in_cdata = False
        self.parser = parser = expat.ParserCreate("utf-8", _SEPARATOR)
        parser.namespace_prefixes = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.StartCdataSectionHandler = self.start_cdata
        parser.EndCdataSectionHandler = self.end_cdata
        parser.CharacterDataHandler = self.text
        parser.SkippedEntityHandler = self.undeclared
        parser.ExternalEntityRefHandler = self.external

    def here(self) -> int:
        """Where the current event starts; within an entity, where the reference to it starts."""
        byte = self.parser.CurrentByteIndex
        self.character += len(self.data[self.byte : byte].decode())
        self.byte = byte
        return self.character

    def holder(self, at: int, size: int) -> Element:
        """The element to which what comes next belongs."""
        self.room -= size
        if self.room < 0:
            raise self.error(
                f"its entities expand to more than {_MOST_EXPANSION} times the file, which is the "
                "limit. Write their text out."
            )
        parent = self.open[-1]
        if self.in_cdata or self.markup[at] != "&" or parent.start == at:
            return parent
        last = parent.children[-1] if parent.children else None
        if isinstance(last, Element) and last.start == at:
            return last
        return self.add_element(SEALED, parent, at, self.markup.index(";", at) + 1)

    def add_element(self, name: str, parent: Element, start: int, end: int = 0) -> Element:
        line = self.parser.CurrentLineNumber
        parent.children.append(element := Element(name, parent, start, line, end, parent.namespace))
        return element

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.open) > DEEPEST:
            raise self.error(TOO_DEEP)
        at = self.here()
        namespace, local, prefix = _parts(name)
        size = _COST_OF_A_NODE + sum(map(len, attributes.values()))
        element = self.add_element(local, self.holder(at, size), at)
        element.namespace, element.prefix = namespace, prefix
        element.attributes = {_qualified_name(key): value for key, value in attributes.items()}
        self.open.append(element)

    def end(self, name: str) -> None:
        at, element = self.here(), self.open.pop()
        # Only an element with content is ever wrapped in a tag, so no other needs its end.
        if element.children and at > element.start:
            element.end = self.markup.index(">", at) + 1

    def start_cdata(self) -> None:
        at = self.here()
        self.open.append(self.add_element(SEALED, self.holder(at, _COST_OF_A_NODE), at))
        self.in_cdata = True

    def end_cdata(self) -> None:
        self.open.pop().end = self.here() + len("]]>")
        self.in_cdata = False

    def text(self, text: str) -> None:
        at = self.here()
        self.holder(at, _COST_OF_A_NODE + len(text)).children.append(TextRun(at, text))

    def undeclared(self, name: str, is_parameter: bool) -> None:
        """Its DTD is another file. Those of editions declare the ISO names, which HTML has too."""
        if is_parameter:
            return
        if f"{name};" not in html5:
            self.unread(name, self.parser.CurrentLineNumber)
        self.text(html5.get(f"{name};", "\ufffd"))

    def external(self, context: str, base: str | None, system: str | None, _: str | None) -> int:
        self.unread(system or "", self.parser.CurrentLineNumber)
        self.text(" ")
        return 1

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.parser.CurrentLineNumber)


@lru_cache(maxsize=1024)
def _parts(name: str) -> tuple[str, str, str]:
    """A name's namespace, local part and prefix with its colon."""
    if _SEPARATOR not in name:
        return "", name, ""
    namespace, local, *prefix = name.split(_SEPARATOR)
    return namespace, local, f"{prefix[0]}:" if prefix else ""


@lru_cache(maxsize=1024)
def _qualified_name(name: str) -> str:
    _, local, prefix = _parts(name)
    return prefix + local
