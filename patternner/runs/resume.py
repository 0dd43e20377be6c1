"""Resuming a run: a draft of its output, and a journal of how much of that is sound.

The journal is an SQLite database, for its atomic commits and its lock, which a kill releases.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from patternner.errors import EarlierOutputKept, Failure, InputError, PatternnerError
from patternner.files.addresses import is_remote
from patternner.files.atomic import put_in_place, sync, target_of, writing
from patternner.files.reading import plain_name, reading
from patternner.formats.reading import File
from patternner.formats.source import companion_file
from patternner.runs.totals import RunTotals

CHECKPOINT_SECONDS = 1.0

Fingerprint = Mapping[str, str]
"""All that the output depends on, under the names by which a change is reported."""


def input_digest(files: Iterable[File]) -> str:
    """A digest of the files' names, order, sizes and times of modification."""
    digest = hashlib.sha256()
    for path, name in files:
        is_text = plain_name(path).suffix == ".txt"
        stamps = map(_stamp, [path, companion_file(path, ".ann")] if is_text else [path])
        digest.update(ascii((name, path.name, *stamps)).encode())
    return digest.hexdigest()


def _stamp(path: Path) -> tuple[object, ...] | None:
    try:
        with reading(path):
            status: Any = path.stat()
    except InputError:
        return None
    if is_remote(path):  # whose time is often in whole seconds
        return status.st_size, status.as_info().get("ETag") or status.st_mtime
    return status.st_size, status.st_mtime_ns


def refuse_changes(then: Fingerprint, now: Fingerprint, advice: str) -> None:
    if changed := [name for name in now if now[name] != then.get(name)]:
        raise PatternnerError(
            f"the run cannot be resumed, because {' and '.join(changed)} changed since it began. "
            f"Undo that, or {advice}."
        )


class Journal:
    """How far a run has come. What it writes after the last checkpoint, to the draft or the
    database, does not count."""

    def __init__(self, database: sqlite3.Connection, draft: BinaryIO, now: Fingerprint) -> None:
        self.database, self.draft, self._fingerprint = database, draft, now
        self.batches, self.totals = 0, RunTotals()
        self._saved_at = time.monotonic()
        database.execute("CREATE TABLE IF NOT EXISTS checkpoint (state TEXT)")
        database.execute("CREATE TABLE IF NOT EXISTS failures (message TEXT)")

    def checkpoint(self) -> dict | None:
        row = self.database.execute("SELECT state FROM checkpoint").fetchone()
        return json.loads(row[0]) if row else None

    def restore(self, state: dict) -> None:
        advice = "leave out --resume to start again"
        refuse_changes(state["fingerprint"], self._fingerprint, advice)
        if self.draft.seek(0, os.SEEK_END) < state["bytes"]:
            raise PatternnerError(f"the draft has been cut short, so {advice}.")
        self.draft.truncate(state["bytes"])
        self.draft.seek(state["bytes"])
        self.batches, self.totals = state["batches"], RunTotals.from_dict(state["totals"])

    def clear(self) -> None:
        self.database.execute("DROP TABLE IF EXISTS ids")
        self.database.execute("DELETE FROM failures")
        if self.database.execute("DELETE FROM checkpoint").rowcount:
            self.database.commit()  # before the draft that it describes is gone
        self.draft.truncate(0)

    def fail(self, error: PatternnerError) -> None:
        self.database.execute(
            "INSERT INTO failures VALUES (?)", (json.dumps(Failure.of(error).args),)
        )

    def failures(self) -> Iterator[PatternnerError]:
        for (message,) in self.database.execute("SELECT message FROM failures ORDER BY rowid"):
            yield Failure(*json.loads(message))

    def end_batch(self) -> None:
        """Count a batch as written, and make a checkpoint if one is due."""
        self.batches += 1
        if time.monotonic() - self._saved_at < CHECKPOINT_SECONDS:
            return
        sync(self.draft)
        state = {
            "fingerprint": self._fingerprint,
            "batches": self.batches,
            "bytes": self.draft.tell(),
            "totals": self.totals.as_dict(),
        }
        self.database.execute("DELETE FROM checkpoint")
        self.database.execute("INSERT INTO checkpoint VALUES (?)", (json.dumps(state),))
        self.database.commit()
        self._saved_at = time.monotonic()


@contextmanager
def open_journal(
    out: Path, now: Fingerprint, *, resume: bool, is_partial: Callable[[], bool] = lambda: False
) -> Iterator[Journal]:
    """A new journal for `out` or, with `resume`, the one that a stopped run left.

    Its draft takes the place of `out` once the block has ended without an error. After an error,
    as after a kill, it stays if there is a checkpoint to go on from. It stands beside `out` or, for
    an address, in the current folder.
    """
    with writing(out):
        target = out if is_remote(out) else target_of(out)
        parent, name = (Path(), str(out)) if is_remote(out) else (target.parent, target.name)
        tag = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]  # names are cut short
        folder = parent / f".{target.name[:40]}.{tag}.resume"
        folder.mkdir(mode=0o700, exist_ok=True)
        draft, can_discard = folder / "draft", False
        try:
            with closing(_connect_exclusively(folder / "journal")) as database:
                with draft.open("ab") as file:
                    journal = Journal(database, file, now)
                    if resume and (state := journal.checkpoint()):
                        journal.restore(state)
                    else:
                        journal.clear()
                    try:
                        yield journal
                        sync(file)
                    except BaseException:
                        can_discard = not journal.checkpoint()
                        raise
                put_in_place(draft, target, is_partial=is_partial())
                can_discard = True
        except EarlierOutputKept:
            can_discard = True
            raise
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise PatternnerError(
                    f"another run is writing {out}. Wait for it, or name another file."
                ) from None
            raise PatternnerError(
                f"the journal in {folder} failed: {error}. Check the free space, or delete it."
            ) from None
        finally:
            if can_discard:
                shutil.rmtree(folder, ignore_errors=True)


def _connect_exclusively(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=0)
    try:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        database.close()
        raise
    return database
