"""Annotated text in colour, for a terminal."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from patternner.files.terminal import safe

if TYPE_CHECKING:
    from patternner.document import Document

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red", "bright_cyan", "bright_magenta")

_StyledLine: TypeAlias = list[tuple[str, str]]
"""Pieces of text, each with its style."""


class _Colours(dict[str, str]):
    """A colour for each type, given as types are met."""

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, _COLOURS[len(self) % len(_COLOURS)])


def show_in_colour(documents: Iterable["Document"]) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    def styled(line: _StyledLine) -> Text:
        return Text.assemble(*((safe(words), style) for words, style in line))

    console, colours = Console(), _Colours()
    for document in documents:
        console.print(styled(_text_with_brackets(document, colours)))
        for depth, line in (*_relations(document, colours), *_events(document, colours)):
            console.print(Padding.indent(styled(line), 2 * depth))


def _text_with_brackets(document: "Document", colours: _Colours) -> _StyledLine:
    """The text, with each entity as in: [Ada pers]."""
    from patternner.document import nesting_levels

    brackets = []
    for depth, level in enumerate(nesting_levels(document.entities)):
        for start, end, name, *_ in level:
            brackets += [(start, 1, depth, name), (end, 0, -depth, name)]
    line, done, styles = [], 0, [""]
    for offset, opens, _, name in sorted(brackets):
        line.append((document.text[done:offset], styles[-1]))
        done = offset
        if opens:
            styles.append(f"bold {colours[name]}")
        else:
            styles.pop()
        line.append(("[" if opens else f" {name}]", f"dim {colours[name]}"))
    return [*line, (document.text[done:].rstrip(), "")]


def _relations(document: "Document", colours: _Colours) -> Iterator[tuple[int, _StyledLine]]:
    for relation in document.relations:
        head, name, tail = document.triple(relation)
        line = [("(", "dim"), (head, colours[document.entities[relation.head].type])]
        line += [(", ", "dim"), (name, "bold"), (", ", "dim")]
        line += [(tail, colours[document.entities[relation.tail].type]), (")", "dim")]
        if relation.descriptor and name == relation.type:
            line.append((f" “{document.words(relation.descriptor)}”", "italic"))
        yield 1, line + _score(relation.score)


def _events(document: "Document", colours: _Colours) -> Iterator[tuple[int, _StyledLine]]:
    for name, trigger, arguments, score in document.events:
        words = (f" “{document.words(trigger)}”", "italic")
        yield 1, [(name, f"bold {colours[name]}"), words, *_score(score)]
        for argument in arguments:
            role = (f"{argument.role}: ", colours[name])
            yield 2, [role, (document.words(argument), ""), *_score(argument.score)]


def _score(score: float | None) -> _StyledLine:
    return [] if score is None else [(f"  {score:.2f}", "dim")]
