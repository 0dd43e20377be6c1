"""Giving a file new contents while it keeps its owner, mode, extended attributes and links."""

import filecmp
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from patternner.errors import EarlierOutputKept, PatternnerError


def put_in_place(draft: Path, target: Path, *, is_partial: bool = False) -> None:
    """A draft that `is_partial` goes beside an earlier file, and does not replace it."""
    is_earlier = is_partial and target.exists() and target.stat().st_size
    if is_earlier and not filecmp.cmp(draft, target, shallow=False):
        raise EarlierOutputKept(target, draft.replace(_unused_name(target, "partial")))
    # A rename is atomic, so it is used wherever it would lose nothing.
    if target.exists() and (target.stat().st_nlink > 1 or not copy_attributes(target, draft)):
        _write_over(draft, target)
    else:
        draft.replace(target)


def copy_attributes(original: Path, copy: Path) -> bool:
    """Copy what can be copied, and say whether that was all."""
    status, is_all = original.stat(), True
    if hasattr(os, "chown"):
        with suppress(OSError):  # the group alone may be allowed
            os.chown(copy, -1, status.st_gid)
            os.chown(copy, status.st_uid, -1)
    try:
        wanted, present = _extended_attributes(original), _extended_attributes(copy)
        for name in present.keys() - wanted.keys():  # an access list inherited from the folder
            os.removexattr(copy, name)
        for name, value in wanted.items() - present.items():
            os.setxattr(copy, name, value)
    except (OSError, AttributeError):  # Python reaches them only on Linux
        is_all = False
    with suppress(PermissionError):  # some file systems have no modes
        copy.chmod(stat.S_IMODE(status.st_mode))
    now = copy.stat()
    return is_all and (now.st_uid, now.st_gid) == (status.st_uid, status.st_gid)


def _extended_attributes(path: Path) -> dict[str, bytes]:
    try:
        names = os.listxattr(path)
    except OSError:
        return {}  # its file system has none
    return {name: os.getxattr(path, name) for name in names}


def _write_over(draft: Path, target: Path) -> None:
    with draft.open("rb") as new, target.open("r+b") as old:
        # What the file grows by goes first, so that a full disk finds the old contents untouched.
        size = old.seek(0, os.SEEK_END)
        try:
            new.seek(size)
            with target.open("ab") as end:
                shutil.copyfileobj(new, end)
        except BaseException:
            old.truncate(size)
            raise

        def copy() -> None:
            new.seek(0)
            old.seek(0)
            shutil.copyfileobj(new, old)
            old.truncate()
            old.flush()
            os.fsync(old.fileno())

        try:
            copy()
        except (KeyboardInterrupt, SystemExit):
            copy()  # there is no way back now
            raise
        except OSError as error:
            kept = draft.replace(_unused_name(target, "whole"))
            raise PatternnerError(
                f"{target} was left half written: {error.strerror}. Copy {kept} over it."
            ) from None
    draft.unlink()


def _unused_name(path: Path, word: str) -> Path:
    """A path beside it, such as found.partial.jsonl.gz, that nothing has yet."""
    stem, dot, suffixes = path.name.partition(".")
    other, number = path.with_name(f"{stem}.{word}{dot}{suffixes}"), 1
    while os.path.lexists(other):
        number += 1
        other = path.with_name(f"{stem}.{word}-{number}{dot}{suffixes}")
    return other
