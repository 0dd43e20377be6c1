"""What verdicts on rules and on list entries share: their files, and which of two holds.

A verdict comes from a command, and is stored in a table, or from a hand edit of the book's files.
Where a rule or an entry has both, the later holds. Files have no reliable times, so a stored
verdict records the hand edit that it came after, under `over`.
"""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from patternner.book.cells import tsv_text, unescape_formula
from patternner.errors import InputError
from patternner.files.reading import read_text

NOTE = "note"
"""The kind of verdict that decides nothing, and only carries a note."""


class StoredVerdict(Protocol):
    """Whatever is a row of a table of verdicts."""

    @property
    def private(self) -> bool: ...
    def _replace(self, *_: Any, **changes: Any) -> Self: ...


class AnyVerdict(StoredVerdict, Protocol):
    """A `Verdict` or an `EntryVerdict`, which a hand edit can also give."""

    @property
    def kind(self) -> str: ...
    @property
    def note(self) -> str: ...
    @property
    def over(self) -> str: ...
    @property
    def decision(self) -> tuple[str, object]: ...
    @property
    def state(self) -> str: ...


K = TypeVar("K")
V = TypeVar("V", bound=AnyVerdict)
S = TypeVar("S", bound=StoredVerdict)


@dataclass(frozen=True)
class VerdictFiles(Generic[K, S]):
    """The two tables that store one sort of verdict. Those that may quote names stand apart."""

    public: str
    private: str
    header: Sequence[str]
    parse_row: Callable[[list[str], Path, int], tuple[K, S]]
    """Takes a cell for each column, and the file and line for errors."""
    format_row: Callable[[K, S], Iterable[str]]

    def read(self, folder: Path, language: str) -> dict[K, S]:
        verdicts = {}
        for name in (self.public, self.private):
            for line, cells in self._rows(folder / name, language):
                key, verdict = self.parse_row(cells, folder / name, line)
                verdicts[key] = verdict._replace(private=name == self.private)
        return verdicts

    def texts(self, verdicts: Mapping[K, S]) -> dict[str, str]:
        """The text of both files, by name."""
        rows: dict[str, list[Iterable[str]]] = {self.public: [], self.private: []}
        for key, verdict in verdicts.items():
            name = self.private if verdict.private else self.public
            rows[name].append(self.format_row(key, verdict))
        return {name: tsv_text(self.header, rows[name]) for name in rows}

    def _rows(self, path: Path, language: str) -> Iterator[tuple[int, list[str]]]:
        text = read_text(path, None, language) if path.exists() else ""
        rows, width = csv.reader(io.StringIO(text, newline=""), "excel-tab"), len(self.header)
        try:
            for row in rows:
                cells = [unescape_formula(cell).strip() for cell in row[:width]]
                cells += [""] * (width - len(cells))
                if any(cells) and [cell.lower() for cell in cells[:2]] != list(self.header[:2]):
                    yield rows.line_num, cells
        except csv.Error as error:
            raise InputError(f"{error}.", path, rows.line_num) from None


def apply_hand_edits(stored: Mapping[K, V], edits: Mapping[K, V]) -> dict[K, V]:
    """The verdicts that stand. Where there are two, the later holds, with the notes of both."""
    verdicts = dict(stored)
    for key, edit in edits.items():
        verdict = stored.get(key, edit)
        later = edit if is_decided_by_edit(verdict, edit) else verdict
        verdicts[key] = later._replace(
            note=join_notes(verdict.note, edit.note), private=verdict.private or edit.private
        )
    return verdicts


def is_decided_by_edit(verdict: V, edit: V) -> bool:
    """Whether the hand edit decides anything, and came after the verdict."""
    return edit.kind != NOTE and verdict.over != edit.state


def supersede(verdict: V, note: str | None, earlier: V | None, edit: V | None) -> V:
    """A command's verdict, as it is stored in place of any `earlier` one and over any hand `edit`.
    It stays in the earlier one's file and, if it comes with no `note`, keeps that one's."""
    earlier = earlier or verdict
    return verdict._replace(
        note=earlier.note if note is None else note,
        private=earlier.private,
        over=edit.state if edit else "",
    )


def forget_hand_edits(verdicts: Mapping[K, V]) -> dict[K, V]:
    """The verdicts for a book whose files are written anew, and so have no edits to overrule."""
    return {key: verdict._replace(over="") for key, verdict in verdicts.items()}


def join_notes(first: str, second: str) -> str:
    return first if second in first else f"{first} {second}".strip()
