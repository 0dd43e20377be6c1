"""Which element stands for which type, and the file in which a user changes that."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from patternner.errors import InputError
from patternner.files.reading import read_text

Tags: TypeAlias = Mapping[str, str]
"""From `name` or `name[attribute=value]` to a type, to `@attribute` for the type that an attribute
gives, or to nothing."""

SETTINGS = ".patternner-tags.toml"
NAME = r"[^\W\d][\w.\-]*"
SKIP = "skip"
_SELECTOR = re.compile(rf"({NAME})(?:\[({NAME})=([^\]]*)\])?")
_SKIPPED = re.compile(rf"""({NAME}|\*)(?:\[@?((?:{NAME}:)?{NAME})(?:=["']?([^\]"']*)["']?)?\])?""")
_ONE_WORD = re.compile(r"\S+")


class XmlTag(NamedTuple):
    """An element's name and attributes."""

    name: str
    attributes: dict[str, str]


class Selector(NamedTuple):
    """`note`, `note[type]`, `note[type=editorial]` or `*[xml:lang=la]`."""

    name: str
    attribute: str | None
    value: str | None

    def matches(self, name: str, attributes: Mapping[str, str]) -> bool:
        if self.name not in (name, "*") or (self.attribute and self.attribute not in attributes):
            return False
        given = attributes.get(self.attribute or "", "")
        return self.value is None or self.value in (given, *given.split())


class TagSettings(NamedTuple):
    """What a `.patternner-tags.toml` says."""

    file: Path | None
    tags: Tags
    left_out: tuple[Selector, ...]


def nearest_settings(path: Path) -> TagSettings:
    """The settings in an XML file's folder, or in the nearest above it that has any."""
    nearby = (folder / SETTINGS for folder in path.absolute().parents)
    if not (file := next((file for file in nearby if file.is_file()), None)):
        return TagSettings(None, {}, ())
    advice = 'Write lines such as persName = "pers" or "rs[type=ship]" = "prod".'
    try:
        tags = tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{error}. {advice}", file) from None
    left_out = _left_out(tags.pop(SKIP, []), file)
    for selector, name in tags.items():
        is_type = isinstance(name, str) and re.fullmatch(f"@{NAME}|(?!@).*", name)
        if not (_SELECTOR.fullmatch(selector) and is_type):
            raise InputError(f"{selector!r} is not an element with its type. {advice}", file)
    return TagSettings(file, tags, left_out)


def _left_out(listed: object, file: Path) -> tuple[Selector, ...]:
    selectors = []
    for entry in listed if isinstance(listed, list) else [listed]:
        if not (isinstance(entry, str) and (parts := _SKIPPED.fullmatch(entry))):
            advice = f'Write a line such as {SKIP} = ["note", "quote[xml:lang=la]"].'
            raise InputError(f"{entry!r} is not an element to skip. {advice}", file)
        selectors.append(Selector(*parts.groups()))
    return tuple(selectors)


def type_of(tag: XmlTag, tags: Tags) -> str:
    """The tag's type, or the empty string if it is not that of an entity."""
    selectors = (f"{tag.name}[{key}={value}]" for key, value in tag.attributes.items())
    found = tags.get(next(filter(tags.__contains__, selectors), tag.name), "")
    if found.startswith("@"):
        return tag.attributes.get(found[1:]) or tag.name
    return found


def tags_for(name: str, tags: Tags) -> list[XmlTag]:
    """The tags that would be read back as this type, the usual one first."""
    return [tag for tag in _candidates(name, tags) if type_of(tag, tags) == name]


def _candidates(name: str, tags: Tags) -> Iterator[XmlTag]:
    for selector, to in sorted(tags.items(), key=lambda pair: pair[1].startswith("@")):
        if to != name and not to.startswith("@"):
            continue
        parts = _SELECTOR.fullmatch(selector)
        assert parts
        attributes = {parts[2]: parts[3]} if parts[2] else {}
        if not to.startswith("@"):
            yield XmlTag(parts[1], attributes)
        elif to != "@type" or (_ONE_WORD.fullmatch(name) and name.isprintable()):  # as TEI asks
            yield XmlTag(parts[1], attributes | {to[1:]: name})
