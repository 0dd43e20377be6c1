"""Changing a book's folder: one writer at a time, and all of the files or none.

New files are written to a draft folder inside the book. Renaming that commits them, and they are
then moved to their places. If the writer dies before the renaming, the next one deletes its draft;
if after, the next reader or writer finishes the moves. No other file in the folder is touched.

A file is never written over, so its hard links keep the old contents: they may be those of a copy
of the book. A symbolic link stays, and the file that it points at is replaced.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from patternner.book.folder.manifest import (
    GRAMMAR,
    MANIFEST,
    RULE_VERDICT_FILE,
    is_inside,
    quotes_names,
)
from patternner.errors import PatternnerError
from patternner.files.atomic import open_draft, replace_by_renaming, writing
from patternner.text.pack import LISTS

T = TypeVar("T")

LOCK = ".lock"
# Both may hold names, so they are called as such files are, and only their owner can read them.
DRAFT, COMMITTED = "names.draft", "names.committed"
_OBSOLETE = ".obsolete"
LOCK_TIMEOUT = 60
"""Seconds to wait for another writer."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Take turns with other writers. The system frees the lock when its holder dies."""
    from filelock import FileLock, Timeout  # slow to import, and readers seldom need it

    # Whoever may write to the folder must be able to open the lock.
    lock = FileLock(folder / LOCK, timeout=LOCK_TIMEOUT, mode=0o666)
    with writing(folder):
        try:
            lock.acquire()
        except Timeout:
            raise PatternnerError(
                f"another program is still writing to {folder}. Try again when it has ended."
            ) from None
        try:
            shutil.rmtree(folder / DRAFT, ignore_errors=True)
            _move_into_place(folder)
            yield
        finally:
            lock.release()


def replace_files(folder: Path, files: Mapping[str, bytes], obsolete: Iterable[str]) -> None:
    """Write some files and delete others, as one change. The caller holds the lock."""
    draft = folder / DRAFT
    draft.mkdir(0o700)
    try:
        (draft / _OBSOLETE).write_bytes("\n".join(obsolete).encode())
        for name in sorted(files, key=quotes_names):  # names last, to lie here the shortest time
            path, target = draft / name, folder / name
            if not (target.is_file() and target.read_bytes() == files[name]):
                path.parent.mkdir(parents=True, exist_ok=True)
                with open_draft(path, target) as file:
                    file.write(files[name])
        draft.rename(folder / COMMITTED)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        _move_into_place(folder)


def read_whole(folder: Path, read: Callable[[], T]) -> T:
    """The result of `read`, which is called again if a new book was saved meanwhile."""
    while True:
        version = _version(folder)
        try:
            result = read()
        except PatternnerError:
            if _version(folder) == version:
                raise
        else:
            if _version(folder) == version:
                return result


def finish_saving(folder: Path) -> None:
    """Wait for a change that is under way, or complete one whose writer died."""
    if (folder / COMMITTED).is_dir():
        with locked(folder):
            pass


def file_stamps(folder: Path) -> dict[Path, tuple[int, int, int]]:
    """What changes whenever one of a book's files does, by a command or by hand."""
    stamps = {}
    for pattern in ("[!.]*", f"{LISTS}/*", f"{GRAMMAR}/**/*"):
        for path in filter(Path.is_file, folder.glob(pattern)):
            with suppress(FileNotFoundError):
                status = path.stat()
                stamps[path] = status.st_ino, status.st_mtime_ns, status.st_size
    return stamps


def _version(folder: Path) -> tuple[int, int] | None:
    """What changes when a new book is saved in the folder."""
    finish_saving(folder)
    if not (path := folder / MANIFEST).is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


def _move_into_place(folder: Path) -> None:
    """Carry out a committed change. Any step may be done twice, so this can follow a kill."""
    if not (committed := folder / COMMITTED).is_dir():
        return
    if (listing := committed / _OBSOLETE).exists():
        for name in filter(is_inside, listing.read_bytes().decode().splitlines()):
            (folder / name).unlink(missing_ok=True)
        listing.unlink()
    for path in sorted(filter(Path.is_file, committed.rglob("*"))):
        target = folder / path.relative_to(committed)
        target.parent.mkdir(parents=True, exist_ok=True)
        if linked := _linked_file(folder, target):
            # It may be on another file system, which no rename reaches.
            draft = linked.with_name(f"{DRAFT}.{linked.name}")
            draft.unlink(missing_ok=True)
            replace_by_renaming(draft, linked, path.read_bytes())
        else:
            path.replace(target)
    shutil.rmtree(committed)


def _linked_file(folder: Path, path: Path) -> Path | None:
    """What a symbolic link points at, if this book may replace that."""
    # `cp -al` gives a link a second name, and then both books read the same file.
    if not (path.is_symlink() and path.is_file()) or path.lstat().st_nlink > 1:
        return None
    linked = path.resolve()
    book = next((above for above in linked.parents if (above / MANIFEST).is_file()), None)
    # Books may share their verdicts, but any other file must agree with its book's manifest.
    is_verdicts = path.name.endswith(RULE_VERDICT_FILE)  # as all four such names do
    is_of_another_book = book not in (None, folder.resolve()) and not is_verdicts
    is_writable = os.access(linked, os.W_OK) and os.access(linked.parent, os.W_OK)
    return linked if is_writable and not is_of_another_book else None
