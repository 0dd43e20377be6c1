"""The cache: a folder of the user's for what is slow to make, such as compiled books.

An entry is named by a digest of all that went into it, so it is never out of date. Any of it may
be deleted at any time. A compiled book quotes its names, so only the user can read the folder.
A wheel brings the entries of the books that ship, which are looked for first.
"""

import hashlib
import mmap
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest

from patternner.files.atomic import replace_by_renaming
from patternner.files.resources import PACKAGE, PRECOMPILED
from patternner.files.serialisation import FORMAT, deserialise, serialise

T = TypeVar("T")

VARIABLE = "PATTERNNER_CACHE"
MOST_BYTES = 500_000_000
"""In each folder. Books have their own, so that many of them do not push out the rest."""
_CHECKSUM_BYTES = 8
_NO_SOURCE = {"__pycache__", "data", "grammars", "mined_rules", PRECOMPILED.name}
_ENTRY = re.compile(r"(?:.+-)?[0-9a-f]{32}(?:\.[0-9a-f]{8})?")
"""The name of an entry or its draft. The variable may name a folder that holds other files."""


def folder() -> Path:
    named = os.environ.get(VARIABLE)
    return (Path(named) if named else user_cache_path("patternner", appauthor=False)) / "compiled"


def key(parts: Iterable[bytes | str]) -> str:
    """A digest of all the parts, to end an entry's name."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()[:32]


@cache
def code_digest() -> str:
    """A digest of patternner's source, since two copies with one version number can differ."""
    root = os.fspath(PACKAGE)  # pathlib would take longer than the reading
    sources = []
    for home, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _NO_SOURCE)
        for name in sorted(names):
            if name.endswith(".py"):
                with open(f"{home}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                    sources.append(file.read().replace(b"\r\n", b"\n"))
    return key(sources)


def installed_version(name: str) -> str | None:
    """That of a distribution, from the name of its metadata's folder. `importlib.metadata` gives
    the same, but takes a tenth of a start to import."""
    for place in filter(os.path.isdir, sys.path):
        for entry in os.listdir(place):  # noqa: PTH208
            if entry.lower().startswith(f"{name}-") and entry.endswith(".dist-info"):
                return entry.removesuffix(".dist-info").partition("-")[2]
    return None


def fetch(name: str) -> memoryview | None:
    """An entry's bytes, unless it is missing or damaged."""
    return _mapped(PRECOMPILED / name) or _mapped(folder() / name, is_used=True)


def _mapped(path: Path, *, is_used: bool = False) -> memoryview | None:
    try:
        with path.open("rb") as file:  # writable, so that kernels can use its arrays where they lie
            stored = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except (OSError, ValueError):  # an empty file cannot be mapped
        return None
    if is_used:
        with suppress(OSError):
            os.utime(path)  # those that have not been used for longest are dropped first
    data = stored[:-_CHECKSUM_BYTES]
    return data if data and stored[-_CHECKSUM_BYTES:] == xxh3_64_digest(data) else None


def keep(name: str, data: bytes) -> None:
    """Store an entry whole or not at all."""
    home, path = folder(), folder() / name
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        replace_by_renaming(draft, path, data, xxh3_64_digest(data))
    except OSError as error:
        _warn_once(home, error.strerror)
    with suppress(OSError):  # another process may be trimming too
        _trim(path.parent)


def fetch_value(name: str) -> Any:
    """What `keep_value` stored under the name, or None."""
    data = fetch(_with_format(name))
    return deserialise(data) if data else None


def keep_value(name: str, value: Any) -> None:
    keep(_with_format(name), serialise(value))


def fetch_or_make(name: str, make: Callable[[], T]) -> T:
    if (value := fetch_value(name)) is None:
        value = make()
        keep_value(name, value)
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


def _with_format(name: str) -> str:
    """Another version of patternner may share the folder, and serialise in another way."""
    path = PurePosixPath(name)
    return str(path.with_name(f"v{FORMAT}-{path.name}"))


def _trim(home: Path) -> None:
    """Delete the entries that were used longest ago, until the rest fit."""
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
