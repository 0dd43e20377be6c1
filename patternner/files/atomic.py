"""Files that are read, and output that is either written whole or not at all."""

import gzip
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from patternner.errors import InputError, PatternnerError
from patternner.files.decoding import Undecodable, decoded
from patternner.files.overwrite import copy_attributes, put_in_place
from patternner.files.terminal import guarded


def decode(data: bytes, encoding: str | None = None, language: str | None = None) -> str:
    return decoded(data, encoding, language).text


def read_text(path: Path | str, encoding: str | None = None, language: str | None = None) -> str:
    """A file's text, with its line ends as they are."""
    with reading(path):
        return decode(Path(path).read_bytes(), encoding, language)


def is_compressed(path: Path) -> bool:
    return path.name.lower().endswith(".gz")


def plain_name(path: Path) -> Path:
    """The path that a file would have once decompressed."""
    return path.with_suffix("") if is_compressed(path) else path


def open_bytes(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if is_compressed(path) else path.open("rb")


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except InputError:
        raise
    except PatternnerError as error:
        line = error.line if isinstance(error, Undecodable) else None
        raise InputError(str(error), path, line) from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = f"this is not a whole gzip file ({error}). Copy it again, or drop the .gz."
        raise InputError(cause, path) from None
    except OSError as error:
        cause = f"cannot be read: {error.strerror or error}. Check the path and its permissions."
        raise InputError(cause, path) from None


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is written."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, as with `| head`; that calls for no message
    except OSError as error:
        raise PatternnerError(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check the path, its permissions and the free space."
        ) from None


def is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor, which cannot be replaced."""
    if str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: Path | str, is_partial: Callable[[], bool] = bool) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error, unless
    it then `is_partial`."""
    with writing(path):
        if is_stream(Path(path)):
            with Path(path).open("ab") as stream:
                yield guarded(stream)
            return
        target = target_of(path)
        if target.is_dir():
            raise PatternnerError(f"{path} is a folder. Name a file to write.")
        draft = _hidden_sibling(target)
        try:
            with draft.open("xb") as file:
                if target.exists():  # now, so that the draft of a private file is private
                    copy_attributes(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            put_in_place(draft, target, is_partial=is_partial())
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """A hidden folder inside `path`, for the while. After an error, a new `path` goes too."""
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


def folder_target(path: Path | str) -> Path:
    if (target := target_of(path)).exists() and not target.is_dir():
        raise PatternnerError(f"{path} is a file. Name a folder to write.")
    return target


def target_of(path: Path | str) -> Path:
    """What a link points at, so that the link itself survives."""
    refuse_address(path)
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PatternnerError(f"{path} is read-only. Make it writable, or name another path.")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def refuse_address(path: Path | str) -> None:
    """Raise for what only looks like a relative path, and would become a folder of that name."""
    first, *rest = Path(path).parts or [""]
    if rest and re.fullmatch(r"[A-Za-z][\w+.-]+:", first):
        raise PatternnerError(
            f"{first}//{'/'.join(rest)} is an address, and patternner writes only local files. "
            "Write to a local path, or to standard output, and upload that."
        )
    if first == "~":
        raise PatternnerError(f"the shell did not expand the ~ of {path}. Give the whole path.")


def drafts_of(targets: Iterable[Path]) -> Iterator[Path]:
    """Those that killed processes have left."""
    wanted = {(target.parent, target.name[:40]) for target in targets}
    for folder in {folder for folder, _ in wanted}:
        for path in folder.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
            if (folder, path.name[1:].rsplit(".", 2)[0]) in wanted:
                yield path


def _hidden_sibling(target: Path) -> Path:
    # Beside the target, because a rename is atomic only within one file system.
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
