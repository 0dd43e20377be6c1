"""Annotated text in colour, for a terminal."""

from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING

from patternner.cli.console import safe

if TYPE_CHECKING:
    from patternner.document import Document

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red", "bright_cyan", "bright_magenta")


def show_in_colour(documents: Iterable["Document"]) -> None:
    from rich.console import Console
    from rich.text import Text

    from patternner.document import nesting_levels

    console, colours, unused = Console(), dict[str, str](), cycle(_COLOURS)
    for document in documents:
        brackets = []
        for depth, level in enumerate(nesting_levels(document.entities)):
            for start, end, name, *_ in level:
                brackets += [(start, 1, depth, name), (end, 0, -depth, name)]
        text, done, styles = Text(), 0, [""]
        for offset, opens, _, name in sorted(brackets):
            text.append(safe(document.text[done:offset]), styles[-1])
            done = offset
            if opens:
                colours[name] = colours.get(name) or next(unused)
                styles.append(f"bold {colours[name]}")
            else:
                styles.pop()
            text.append("[" if opens else f" {safe(name)}]", f"dim {colours[name]}")
        console.print(text.append(safe(document.text[done:].rstrip())))
