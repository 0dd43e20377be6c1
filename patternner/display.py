"""Lets a notebook show a value that knows nothing of HTML. The package supplies the renderer."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    __slots__ = ()
    renderer: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return Displayed.renderer(self)
