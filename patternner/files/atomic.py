"""Replacing a file whole or not at all: write a draft beside it, and then put that in its place.

The file keeps its owner, mode and extended attributes. Output, the cache and a book's folder all
replace their files through this module. The draft for an address is a temporary file, and is
uploaded.
"""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from patternner.errors import EarlierOutputKept, PatternnerError
from patternner.files.addresses import cause_of, is_remote, is_store_error, locate, upload
from patternner.files.terminal import guard_terminal

_NAME_IN_DRAFT = 40
"""A draft's name keeps this many characters of its target's, so that it cannot be too long."""


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is written."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, as with `| head`; that calls for no message
    except Exception as error:
        if is_remote(path) and isinstance(error, NotImplementedError):
            raise PatternnerError(f"{path} is of a kind that can only be read.") from None
        if not (isinstance(error, OSError) or is_store_error(error)):
            raise
        raise PatternnerError(
            f"{path} cannot be written: {cause_of(error)}. "
            "Check the path, its permissions and the free space."
        ) from None


@contextmanager
def replacing(
    path: Path | str, is_partial: Callable[[], bool] = lambda: False
) -> Iterator[BinaryIO]:
    """Open an output file. It takes the place of `path` once the block has ended without an
    error. `is_partial` is asked then: see `put_in_place`. A stream is written directly."""
    with writing(path):
        if is_stream(path := locate(path)):
            with path.open("ab") as stream:
                yield guard_terminal(stream)
            return
        target = path if is_remote(path) else target_of(path)
        if target.is_dir():
            raise PatternnerError(f"{path} is a folder. Name a file to write.")
        if is_remote(target):
            with draft_folder(target) as drafts:
                with (drafts / "draft").open("xb") as local:
                    yield local
                put_in_place(drafts / "draft", target, is_partial=is_partial())
            return
        draft = _hidden_sibling(target)
        try:
            with open_draft(draft, target) as file:
                yield file
            put_in_place(draft, target, is_partial=is_partial())
        finally:
            draft.unlink(missing_ok=True)


def append(path: Path, data: bytes) -> None:
    """Add to the end of a small file. Most remote stores can only write it anew."""
    if not is_remote(path):
        with path.open("ab") as end:
            end.write(data)
        return
    with suppress(FileNotFoundError):
        data = path.read_bytes() + data
    with replacing(path) as file:
        file.write(data)


@contextmanager
def open_draft(draft: Path, target: Path) -> Iterator[BinaryIO]:
    """Create a file that is to replace `target`. It has the target's attributes from the start,
    so the draft of a private file is private, and it is on disk when the block ends."""
    is_replacement = target.exists()
    opener = partial(os.open, mode=0o600 if is_replacement else 0o666)
    with open(draft, "xb", opener=opener) as file:
        if is_replacement:
            _copy_attributes(target, draft)
        yield file
        sync(file)


def sync(file: BinaryIO) -> None:
    """Wait until what was written is on disk."""
    file.flush()
    os.fsync(file.fileno())


def replace_by_renaming(draft: Path, target: Path, *contents: bytes) -> None:
    """Write a draft and rename it. The target's other hard links keep the old contents."""
    try:
        with open_draft(draft, target) as file:
            file.writelines(contents)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, target: Path, *, is_partial: bool = False) -> None:
    """Give the target, and all of its hard links, the contents of a finished draft.

    A draft that `is_partial` replaces no earlier output. It goes beside that, and this raises.
    """
    would_lose_output = is_partial and target.exists() and target.stat().st_size
    if would_lose_output and checksum(draft) != checksum(target):
        put_in_place(draft, beside := _unused_name(target, "partial"))
        raise EarlierOutputKept(target, beside)
    if is_remote(target):
        upload(draft, target)
    # A rename is atomic, so it is used wherever it would lose no link and no attribute.
    elif target.exists() and (target.stat().st_nlink > 1 or not _copy_attributes(target, draft)):
        _write_over(draft, target)
    else:
        draft.replace(target)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_occupied(path: Path) -> bool:
    """Whether anything has this name, if only a broken link."""
    return path.exists() if is_remote(path) else os.path.lexists(path)


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """A temporary, hidden folder inside `path`. After an error, a new `path` is removed too."""
    if is_remote(path):
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="patternner-") as local:
            yield Path(local)
        return
    target = folder_target(path)
    is_new, drafts = not target.exists(), _hidden_sibling(target / "drafts")
    try:
        drafts.mkdir(parents=True)
        yield drafts
    except BaseException:
        shutil.rmtree(drafts, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                target.rmdir()
        raise
    shutil.rmtree(drafts, ignore_errors=True)


def remove_drafts(targets: Iterable[Path]) -> None:
    """Delete the drafts of these files that killed processes have left."""
    wanted = {(target.parent, target.name[:_NAME_IN_DRAFT]) for target in targets}
    for folder in {folder for folder, _ in wanted}:
        for path in folder.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
            if (folder, path.name[1:].rsplit(".", 2)[0]) in wanted:
                path.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor, which cannot be replaced."""
    if is_remote(path):
        return False
    if str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def target_of(path: Path | str) -> Path:
    """Where to write for a path, with the folders above it made. For a symbolic link this is what
    it points at, so that the link survives. Refuses what is read-only."""
    refuse_address(path)
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PatternnerError(f"{path} is read-only. Make it writable, or name another path.")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def folder_target(path: Path | str) -> Path:
    if (target := target_of(path)).exists() and not target.is_dir():
        raise PatternnerError(f"{path} is a file. Name a folder to write.")
    return target


def refuse_address(path: Path | str) -> None:
    """Raise for what only looks like a relative path, and would become a folder of that name."""
    first, *rest = Path(path).parts or [""]
    if rest and re.fullmatch(r"[A-Za-z][\w+.-]+:", first):
        raise PatternnerError(
            f"{first}//{'/'.join(rest)} is an address, and this is written only locally. "
            "Write to a local path, and upload that."
        )
    if first == "~":
        raise PatternnerError(f"the shell did not expand the ~ of {path}. Give the whole path.")


def _hidden_sibling(target: Path) -> Path:
    # Beside the target, because a rename is atomic only within one file system.
    return target.with_name(f".{target.name[:_NAME_IN_DRAFT]}.{os.urandom(4).hex()}.tmp")


def _copy_attributes(original: Path, copy: Path) -> bool:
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
    """Copy the draft into the target itself. No interruption leaves that half written."""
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
            sync(old)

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
    candidate, number = path.with_name(f"{stem}.{word}{dot}{suffixes}"), 1
    while is_occupied(candidate):
        number += 1
        candidate = path.with_name(f"{stem}.{word}-{number}{dot}{suffixes}")
    return candidate
