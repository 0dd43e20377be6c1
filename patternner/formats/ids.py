"""The ids of documents: where a record has its own, and how they are kept distinct."""

import sqlite3
from collections.abc import Container
from pathlib import Path

from patternner.formats.notes import Note, Report


def id_key(keys: Container[str]) -> str:
    """The key or heading under which a record has its id."""
    return next((key for key in ("id", "ID", "Id") if key in keys), "id")


def temporary_database() -> sqlite3.Connection:
    """A database that stays in memory while it is small, and then spills to a nameless file."""
    return sqlite3.connect("", check_same_thread=False)


class DocumentIds:
    """The ids that have come so far. They are in a database, so that memory stays flat."""

    def __init__(self, database: sqlite3.Connection, report: Report | None) -> None:
        self._run, self._report = database.cursor().execute, report
        self._run("CREATE TABLE IF NOT EXISTS ids (id TEXT PRIMARY KEY, copies INT) WITHOUT ROWID")

    def distinct(self, name: str, path: Path) -> str:
        """The id itself the first time, and then with ~2, ~3 and so on."""
        distinct = name
        while not self._run("INSERT OR IGNORE INTO ids VALUES (?, 1)", (distinct,)).rowcount:
            self._run("UPDATE ids SET copies = copies + 1 WHERE id = ?", (name,))
            [(copies,)] = self._run("SELECT copies FROM ids WHERE id = ?", (name,))
            distinct = f"{name}~{copies}"
        if distinct != name and self._report:
            self._report(Note(path, None, "repair", "repeated id numbered", repr(distinct)))
        return distinct
