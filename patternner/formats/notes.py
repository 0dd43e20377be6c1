"""Notes: what a reader or writer has to tell the user that is not an error."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeAlias

from patternner.document import Entity
from patternner.files.terminal import safe

Kind: TypeAlias = Literal["read", "skip", "repair", "doubt", "loss", "omission"]
"""How a file was read; why one was not; what was put right; what looks like a slip but was left
alone; annotation or data that was dropped; tokens, scores or layout that the output has no place
for."""


class Note(NamedTuple):
    """One message about a file, such as a repair or a loss."""

    path: Path | str
    line: int | None
    kind: Kind
    what: str
    """A constant phrase, by which notes can be counted."""
    detail: str = ""
    kept_by: str = ""
    """The format whose writer puts back what the document has no place for."""

    @property
    def topic(self) -> tuple[str, str, str]:
        """What notes are counted by."""
        return self.kind, self.what, self.kept_by

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else str(self.path)
        message = ": ".join(filter(None, (place, self.what, self.detail)))
        # File names and ids come from the input, and must not be able to drive a terminal.
        return safe(message).replace("\n", r"\n").replace("\t", r"\t")


Report: TypeAlias = Callable[[Note], None]


class Remark(Protocol):
    """How a writer makes a note on the document that it is writing."""

    def __call__(self, kind: Kind, what: str, detail: str = "") -> None: ...


def describe_entity(entity: Entity) -> str:
    """Point at an entity without quoting it, since notes end up in logs."""
    return f"{entity.type!r} at {entity.start}-{entity.end}"
