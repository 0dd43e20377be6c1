"""The counts and notes that a run reports at its end. They are stored as JSON, for resuming."""

from dataclasses import dataclass, field
from typing import Any

from patternner.formats.notes import Note


@dataclass
class RunTotals:
    documents: int = 0
    unwritten: int = 0
    """The documents that the output then refused."""
    kept: int = 0
    """The entities that the input had."""
    notes: dict[tuple[str, ...], tuple[Note, int]] = field(default_factory=dict)
    """The first of each kind, and how many there were."""
    types: set[str] = field(default_factory=set)
    """The types of the input's entities, before any is renamed."""

    @property
    def written(self) -> int:
        return self.documents - self.unwritten

    def note(self, note: Note, times: int = 1) -> None:
        first, earlier = self.notes.get(note.topic, (note, 0))
        self.notes[note.topic] = first, earlier + times

    def add(self, part: "RunTotals") -> None:
        self.documents += part.documents
        self.unwritten += part.unwritten
        self.kept += part.kept
        self.types |= part.types
        for note, times in part.notes.values():
            self.note(note, times)

    def as_dict(self) -> dict[str, Any]:
        notes = [[times, str(note.path), *note[1:]] for note, times in self.notes.values()]
        return vars(self) | {"notes": notes, "types": sorted(self.types)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "RunTotals":
        totals = cls(
            stored["documents"], stored["unwritten"], stored["kept"], {}, set(stored["types"])
        )
        for times, *note in stored["notes"]:
            totals.note(Note(*note), times)
        return totals
