"""Addresses such as `s3://bucket/key`, which fsspec reads and writes.

An address becomes a `UPath`, which has the methods of a `Path` and is passed around as one. Only
what a remote store does otherwise than a disk stands here.
"""

import os
import re
from pathlib import Path
from typing import Any, cast

from patternner.errors import PatternnerError

_ADDRESS = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
_CLIENT_LIBRARIES = ("aiobotocore", "aiohttp", "azure", "botocore", "gcsfs", "google", "paramiko")
_TAKES_NO_OPTIONS = ("sftp", "ssh")


def locate(path: Path | str) -> Path:
    """The path that a name stands for, here or at an address. This makes no request."""
    if not isinstance(path, str) or not _ADDRESS.match(path):
        return Path(path) if isinstance(path, str | os.PathLike) else path
    try:
        from fsspec import get_filesystem_class
        from upath import UPath
    except ImportError:
        raise PatternnerError(
            f"{path.partition('://')[0]}:// needs fsspec. Run: pip install 'patternner[remote]'"
        ) from None
    try:
        remote = UPath(path)
        get_filesystem_class(remote.protocol)
    except (ImportError, ValueError) as error:
        raise PatternnerError(f"{path.partition('://')[0]}:// cannot be used: {error}") from None
    if isinstance(remote, os.PathLike):  # file://
        return Path(remote.path)
    if remote.drive == remote.path == "":
        raise PatternnerError(f"{path} names nothing. Add a bucket or a path.")
    # Other machines write to the store too, so no listing may be remembered.
    return _with_options(remote, use_listings_cache=False)


def is_remote(path: object) -> bool:
    return hasattr(path, "storage_options")


def for_listing(path: Path) -> Path:
    """The same path. Below a remote one, files are described from their folder's listing, which
    saves several requests for each."""
    if not is_remote(path):
        return path
    listed = _with_options(path, use_listings_cache=True)
    cast(Any, listed).fs.invalidate_cache()
    return listed


def is_store_error(error: Exception) -> bool:
    """The clients of remote stores raise errors of their own, as for missing credentials."""
    return type(error).__module__.partition(".")[0] in _CLIENT_LIBRARIES


def cause_of(error: Exception) -> str:
    """Why a file could not be read or written, in a few words."""
    if cause := getattr(error, "strerror", None):
        return cause
    return "no such file or bucket" if isinstance(error, FileNotFoundError) else str(error)


def upload(draft: Path, target: Any) -> None:
    """Move a finished local file to an address, where it appears whole or not at all."""
    from upath.implementations.cloud import CloudPath

    # An object store shows only whole objects. It has no folders, and mkdir would make a bucket.
    if isinstance(target, CloudPath):
        target.fs.put_file(str(draft), target.path)
    else:
        beside = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.fs.put_file(str(draft), beside.path)
        target.fs.mv(beside.path, target.path)
    draft.unlink()


def _with_options(path: Any, **options: Any) -> Path:
    from upath import UPath

    if path.protocol in _TAKES_NO_OPTIONS:
        return path
    return cast(Path, UPath(path, **options))
