"""Building HTML elements. Any string that was not built here is escaped."""

from collections.abc import Iterable
from html import escape

from patternner.document import Entity

_COLOURS = 10


class Html(str):
    """Markup that is safe as it stands."""

    def __html__(self) -> str:
        """Tells a template engine not to escape it again."""
        return self


def join_html(parts: Iterable[str], between: str = "") -> Html:
    """Join pieces of markup and of text, which is escaped."""
    return Html(between.join(part if isinstance(part, Html) else escape(part) for part in parts))


def element(selector: str, *children: str, **attributes: str) -> Html:
    """`element("span.a.b", data_type="x")` is `<span class="a b" data-type="x">`."""
    name, *classes = selector.split(".")
    pairs = {"class": " ".join(classes), **attributes}.items()
    listed = "".join(f' {key.replace("_", "-")}="{escape(text)}"' for key, text in pairs if text)
    return Html(f"<{name}{listed}>{join_html(children)}</{name}>")


class Palette(dict[str, str]):
    """A style class for each type, given as types are met. The first colours differ most."""

    def __init__(self, types: Iterable[str] = ()) -> None:
        super().__init__({"": "plain"})
        self.add(types)

    def add(self, types: Iterable[str]) -> None:
        for name in types:
            self.__missing__(name)

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, f"colour{(len(self) - 1) % _COLOURS}")


def tooltip(what: str, score: float | None, ref: str | None = None) -> str:
    return " · ".join(filter(None, [what, None if score is None else f"{score:.2f}", ref]))


def cut_sides(entity: Entity, start: int, end: int) -> list[str]:
    """The style classes for the part of an entity that lies between two offsets."""
    return ["continued"] * (entity.start < start) + ["unfinished"] * (end < entity.end)


def entity_html(entity: Entity, inside: Iterable[str], palette: Palette, *classes: str) -> Html:
    # The style sheet shows the type, so that selecting and copying give the text alone.
    return element(
        ".".join(["mark", palette[entity.type], *classes]),
        *inside,
        title=tooltip(entity.type, entity.score, entity.ref),
        data_type=entity.type,
        data_start=str(entity.start),
        data_end=str(entity.end),
    )
