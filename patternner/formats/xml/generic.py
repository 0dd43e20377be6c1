"""The dialect of XML of no known kind, told from where its elements stand."""

from patternner.formats.xml.dialect import AGENT, Dialect, names
from patternner.formats.xml.tags import Tags
from patternner.formats.xml.tree import SEALED, Element

_STYLES = names("a b i u em strong span hi emph sub sup small q tt code font ref link italic bold")
_SPACES = names("br lb pb")
_ASIDES = names("note fn footnote")
_TYPED = names("entity ne enamex timex numex")
_BLOCKS = names("p s div head title text body para sentence")


def dialect(root: Element, user_tags: Tags) -> Dialect:
    """An element that stands anywhere beside text is an entity, unless the user's tags say which
    are."""
    elements = [element for element in root.descendants() if element.name != SEALED]
    inline = {
        child.name
        for element in elements
        if element.has_text() or any(map(_stands_for_text, element.elements()))
        for child in element.elements()
        if not _stands_for_text(child)
    } - _BLOCKS
    found = {element.name for element in elements if not _stands_for_text(element)}
    documents = frozenset(name for name in found if name.lower() in ("doc", "document"))
    typed = {name: "@TYPE" if name.isupper() else "@type" for name in sorted(found)}
    typed = {name: to for name, to in typed.items() if name.lower() in _TYPED}
    plain = {name: name for name in sorted(inline - _STYLES - _SPACES - _ASIDES - documents)}
    named = {selector.partition("[")[0] for selector, to in user_tags.items() if to}
    tags = {} if named else plain | typed
    return Dialect(
        name="inline XML",
        namespace=root.namespace,
        tags=tags | {"entity": "@type"},
        documents=documents,
        ids=("id", "xml:id"),
        blocks=frozenset(found - inline - named - typed.keys() - _STYLES - _SPACES),
        spaces=_SPACES,
        line_ends=_SPACES,
        asides=_ASIDES,
    )


def _stands_for_text(element: Element) -> bool:
    """An added tag counts as the text that it holds, so that a file reads the same once tagged."""
    return element.name == SEALED or element.attributes.get("resp") == AGENT
