"""Keeping the ids of documents distinct, in flat memory."""

import sqlite3
from pathlib import Path

from patternner.formats.notes import Note, Report


def temporary_database() -> sqlite3.Connection:
    """It stays in memory while it is small, and then spills to a file that has no name."""
    return sqlite3.connect("", check_same_thread=False)


class DocumentIds:
    """The ids that have come so far."""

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
