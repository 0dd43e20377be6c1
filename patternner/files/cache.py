"""The user's folder of things that are slow to make: compiled kernels and compiled books.

An entry is named by a digest of all that went into it, so it is never out of date. Any of it may
be deleted at any time. A compiled book quotes its names, so only the user can read the folder.
"""

import hashlib
import os
import re
import warnings
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from patternner.files.serialisation import deserialise, serialise

T = TypeVar("T")

VARIABLE = "PATTERNNER_CACHE"
MOST_BYTES = 500_000_000
"""In each folder. Books have their own, so that many of them do not push out the kernels."""
_CHECKSUM_BYTES = 4
_ENTRY = re.compile(r"(?:.+-)?[0-9a-f]{32}(?:\.[0-9a-f]{8})?")
"""The name of an entry or its draft. The variable may name a folder that holds other files."""


def folder() -> Path:
    named = os.environ.get(VARIABLE)
    return (Path(named) if named else user_cache_path("patternner", appauthor=False)) / "compiled"


def key(parts: Iterable[bytes | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:32]


@cache
def code_digest() -> str:
    """Of patternner's source, since two copies with one version number can differ."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return key(source.read_text("utf-8") for source in sources)


def fetch(name: str) -> memoryview | None:
    """An entry, unless it is missing or damaged."""
    path = folder() / name
    try:
        stored = memoryview(path.read_bytes())
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # those that have not been used for longest are dropped first
    data = stored[:-_CHECKSUM_BYTES]
    return data if data and stored[-_CHECKSUM_BYTES:] == _checksum(data) else None


def keep(name: str, data: bytes) -> None:
    """Store an entry whole or not at all."""
    home, path = folder(), folder() / name
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        with draft.open("xb") as file:
            file.writelines((data, _checksum(data)))
        draft.replace(path)
    except OSError as error:
        _warn_once(home, error.strerror)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
    with suppress(OSError):  # another process may be trimming too
        _trim(path.parent)


def fetch_or_make(name: str, make: Callable[[], T]) -> T:
    """A value that can be packed, made only if there is no entry for it."""
    if data := fetch(name):
        return deserialise(data)
    keep(name, serialise(value := make()))
    return value


def entries() -> list[Path]:
    return list(filter(_is_entry, folder().rglob("*")))


def clear() -> list[int]:
    """Delete every entry. Returns their sizes."""
    sizes = []
    for path in entries():
        with suppress(FileNotFoundError):
            sizes.append(path.stat().st_size)
            path.unlink()
    return sizes


def _is_entry(path: Path) -> bool:
    return _ENTRY.fullmatch(path.name) is not None and path.is_file()


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _trim(home: Path) -> None:
    total = 0
    for entry in sorted(filter(_is_entry, home.iterdir()), key=lambda path: -path.stat().st_mtime):
        total += entry.stat().st_size
        if total > MOST_BYTES:
            entry.unlink()


@cache
def _warn_once(home: Path, cause: str) -> None:
    warnings.warn(
        f"{home} cannot be written ({cause}), so every run will compile again. "
        f"Set {VARIABLE} to a folder of your own.",
        stacklevel=1,
    )
