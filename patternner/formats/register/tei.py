"""A register in TEI: the entries of any listPerson, listPlace and listOrg in a file."""

import re
from collections import defaultdict
from collections.abc import Iterator

from patternner.formats.register.entry import RegisterEntry, entry_of
from patternner.formats.source import Source
from patternner.formats.xml.markup import read_xml
from patternner.formats.xml.name_parts import PARTS
from patternner.formats.xml.tags import XmlTag, nearest_settings, type_of
from patternner.formats.xml.tei import TEI
from patternner.formats.xml.tree import Element, TextRun, parse

_ELEMENTS = {
    "person": "persName",
    "persona": "persName",
    "personGrp": "persName",
    "place": "placeName",
    "org": "orgName",
}
_NAME_ELEMENTS = ("persName", "placeName", "orgName", "geogName", "name")
_PLACE_PARTS = ("settlement", "district", "region", "country", "bloc")
_NOT_OF_THE_NAME = ("note", "date", "idno", "desc")


def tei_entries(source: Source) -> Iterator[tuple[int, RegisterEntry]]:
    root = parse(read_xml(source)[0].text, source.path, lambda name, line: None)
    tags = {**TEI.tags, **nearest_settings(source.path).tags}
    for element in root.descendants():
        if element.name not in _ELEMENTS:
            continue
        children = element.elements()
        named = [child for child in children if child.name in _NAME_ELEMENTS]
        if element.name == "place" and not named:  # the others then say where that one lies
            named = [child for child in children if child.name in _PLACE_PARTS][:1]
        surnames = (
            _text(part) for name in named for part in name.elements() if part.name == "surname"
        )
        stated = (
            child.attributes.get("value") or _text(child)
            for child in children
            if child.name == "sex"
        )
        sex = element.attributes.get("sex") or next(stated, "")
        kind = type_of(XmlTag(_ELEMENTS[element.name], {}), tags)
        variants = (variant for name in named for variant in _variants(name))
        yield element.line, entry_of(_tei_id(element), kind, variants, surnames, sex)


def _tei_id(element: Element) -> str:
    if name := element.attributes.get("xml:id"):
        return f"#{name}"
    children = element.elements()
    holders = [element, *(child for child in children if child.name in _NAME_ELEMENTS)]
    pointers = (
        holder.attributes.get(key)
        for holder in holders
        for key in ("ref", "sameAs", "key", "corresp")
    )
    numbers = (_text(child) for child in children if child.name == "idno")
    return next(filter(None, (*pointers, *numbers)), "")


def _variants(name: Element) -> Iterator[str]:
    """A name as it is written, or if it is made of parts, these in the order of running text."""
    parts = defaultdict[str, list[str]](list)
    for child in name.elements():
        parts[child.name].append(_text(child))
    if not parts["surname"] or re.search(r"\w", _bare_text(name)):
        yield _text(name)
    else:
        first = [*(parts["forename"] or parts["roleName"]), *parts["nameLink"]]
        yield " ".join([*first, *parts["surname"]])
        yield from (" ".join([*first, surname]) for surname in parts["surname"] if first)
    if parts["surname"] or parts["forename"]:
        yield from parts["addName"]


def _bare_text(element: Element) -> str:
    return "".join(child.text for child in element.children if isinstance(child, TextRun))


def _text(element: Element) -> str:
    pieces = []
    for child in element.children:
        if isinstance(child, TextRun):
            pieces.append(child.text)
        elif child.name not in _NOT_OF_THE_NAME:
            is_apart = child.name in PARTS or child.name == "lb"
            pieces.append(f" {_text(child)} " if is_apart else _text(child))
    return re.sub(r" (?=,)|(?<=['’]) ", "", " ".join("".join(pieces).split()))
